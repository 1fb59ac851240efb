#include "sheet.h"
#include "cells.h"

/* A sheet of notes has one column, and fewer rows than this. */
#define TELLING_ROWS 20

typedef struct {
  Reader reader;
  Input *input;
  Workbook *workbook;
  Cells *cells;
} Sheet;

static gboolean
read_next (Reader *reader, Record *record, GError **error)
{
  return cells_read_row (((Sheet *) reader)->cells, record, error);
}

static void
free_reader (Reader *reader)
{
  Sheet *self = (Sheet *) reader;

  cells_free (self->cells);
  workbook_free (self->workbook);
  g_free (self);
}

static gboolean
select_sheet (Sheet *self, const SheetEntry *entry, GError **error)
{
  cells_free (self->cells);
  self->cells = cells_open (self->input, self->workbook, entry, error);
  return self->cells != NULL;
}

typedef enum {
  SHEET_UNKNOWN,
  SHEET_NOTHING,
  SHEET_TEXT,
  SHEET_TABLE,
} SheetContent;

static SheetContent
inspect (Sheet *self, const SheetEntry *entry, GError **error)
{
  GError *failure = NULL;
  guint rows = 0, wide_rows = 0;
  Record record;

  if (!select_sheet (self, entry, error))
    return SHEET_UNKNOWN;
  while (rows < TELLING_ROWS && wide_rows < 2 && read_next (&self->reader, &record, &failure)) {
    guint filled = 0;

    for (guint i = 0; i < record.count; i++)
      filled += record.cells[i].length > 0;
    rows += filled > 0;
    wide_rows += filled > 1;
  }
  if (failure != NULL) {
    g_propagate_error (error, failure);
    return SHEET_UNKNOWN;
  }
  return rows == TELLING_ROWS || wide_rows == 2 ? SHEET_TABLE
         : rows > 0                             ? SHEET_TEXT
                                                : SHEET_NOTHING;
}

/* Workbooks often open with a sheet of notes, or with Numbers' summary of its export. */
static const SheetEntry *
find_first_table (Sheet *self, GError **error)
{
  const GPtrArray *sheets = self->workbook->sheets;
  const SheetEntry *chosen = sheets->pdata[0];
  SheetContent best = SHEET_NOTHING;

  for (guint i = 0; sheets->len > 1 && i < sheets->len && best != SHEET_TABLE; i++) {
    const SheetEntry *entry = sheets->pdata[i];
    SheetContent content = entry->hidden || strcmp (entry->name, "Export Summary") == 0
                               ? SHEET_NOTHING
                               : inspect (self, entry, error);

    if (content == SHEET_UNKNOWN)
      return NULL;
    if (content > best) {
      best = content;
      chosen = entry;
    }
  }
  if (sheets->len > 1)
    input_note (self->input, "Of %u sheets, \"%s\" was read; --sheet names another.", sheets->len,
                chosen->name);
  return chosen;
}

static const SheetEntry *
find_named (const Sheet *self, const char *name, GError **error)
{
  const GPtrArray *sheets = self->workbook->sheets;
  g_autofree char *wanted = g_utf8_casefold (name, -1);
  g_autoptr (GString) names = g_string_new (NULL);
  guint64 number;

  for (guint i = 0; i < sheets->len; i++) {
    const SheetEntry *entry = sheets->pdata[i];
    g_autofree char *folded = g_utf8_casefold (entry->name, -1);

    if (strcmp (folded, wanted) == 0)
      return entry;
    if (names->len < 1000)
      g_string_append_printf (names, "%s\"%s\"", i > 0 ? ", " : "", entry->name);
  }
  if (g_ascii_string_to_unsigned (name, 10, 1, sheets->len, &number, NULL))
    return sheets->pdata[number - 1];
  hw_fail_field (error, CODE_FILE_INVALID, "sheet", NULL, "the workbook has no such sheet");
  hw_error_set_hint (error, "Give --sheet a number, or one of %s.", names->str);
  return NULL;
}

Reader *
sheet_open (Input *input, GError **error)
{
  Sheet *self = g_new0 (Sheet, 1);
  g_autoptr (Reader) reader = &self->reader;
  const SheetEntry *entry;
  HwJson *names;

  reader->next = read_next;
  reader->free = free_reader;
  self->input = input;
  self->workbook = workbook_open (input, error);
  if (self->workbook == NULL)
    return NULL;
  entry = input->options->sheet != NULL ? find_named (self, input->options->sheet, error)
                                        : find_first_table (self, error);
  if (entry == NULL)
    return NULL;
  if (!select_sheet (self, entry, error))
    return NULL;

  hw_json_set_string (input->findings, "sheet", entry->name);
  names = hw_json_set_array (input->findings, "sheets");
  for (guint i = 0; i < MIN (self->workbook->sheets->len, 100); i++)
    hw_json_append_string (names, ((SheetEntry *) self->workbook->sheets->pdata[i])->name);
  return g_steal_pointer (&reader);
}
