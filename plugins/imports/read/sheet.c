#include "sheet.h"
#include "part.h"
#include "workbook.h"
#include "zip.h"

/* A sheet of notes has one column, and fewer rows than this. */
#define TELLING_ROWS 20

typedef struct {
  Reader reader;
  Input *input;
  Workbook *workbook;
  Part *part;

  Record record;
  GString *texts; /* of the row's cells, each ending in NUL */
  gsize starts[MAX_COLUMNS];

  /* The cell that is being read. */
  guint column; /* from 1 */
  gsize start;
  char type[4];
  guint64 style;
  gboolean has_formula;
  gboolean in_value;
  gboolean in_phonetics;
} Sheet;

static guint
read_column (const char *reference)
{
  guint column = 0;

  for (; g_ascii_isalpha (*reference) && column <= MAX_COLUMNS; reference++)
    column = column * 26 + (g_ascii_toupper (*reference) - 'A' + 1);
  return column;
}

/* Rows and cells that are empty are left out, and the others need not say where they are. */
static void
begin_row (Sheet *self, const char **attributes)
{
  guint64 previous = self->record.line;
  guint64 line = g_ascii_strtoull (part_find_attribute (attributes, "r") ?: "", NULL, 10);

  self->record = (Record){ .cells = self->reader.cells, .line = line > 0 ? line : previous + 1 };
  self->record.after_gap = self->record.line > previous + 1;
  self->column = 0;
  self->start = 0;
  g_string_truncate (self->texts, 0);
}

static void
begin_cell (Sheet *self, const char **attributes)
{
  guint column = 0;

  self->start = self->texts->len;
  self->type[0] = '\0';
  self->style = 0;
  self->has_formula = FALSE;
  for (; *attributes != NULL; attributes += 2)
    if (strcmp (*attributes, "r") == 0)
      column = read_column (attributes[1]);
    else if (strcmp (*attributes, "t") == 0)
      g_strlcpy (self->type, attributes[1], sizeof self->type);
    else if (strcmp (*attributes, "s") == 0)
      self->style = g_ascii_strtoull (attributes[1], NULL, 10);
  self->column = column > 0 ? column : self->column + 1;
}

/* Replaces what the cell stores with what it means. */
static CellKind
interpret (Sheet *self, Part *part)
{
  GString *texts = self->texts;
  guint64 number = g_ascii_strtoull (texts->str + self->start, NULL, 10);
  gboolean truth = number != 0 || texts->str[self->start] == 't';
  GError *error = NULL;

  if (self->type[0] == '\0' || self->type[0] == 'n')
    return styles_interpret (self->workbook->styles, self->style, texts, self->start);
  if (self->type[0] == 'b')
    g_string_append (g_string_truncate (texts, self->start), truth ? "true" : "false");
  else if (strcmp (self->type, "s") != 0)
    shared_strings_unescape (texts, self->start);
  else if (!shared_strings_append (self->workbook->strings, number,
                                   g_string_truncate (texts, self->start), &error))
    part_fail (part, error);
  return CELL_BARE;
}

static void
end_cell (Sheet *self, Part *part)
{
  Record *record = &self->record;
  guint index = self->column - 1;
  CellKind kind;

  if (self->texts->len == self->start) {
    if (self->has_formula && strcmp (self->type, "str") != 0)
      record_set_fault (record, (int) index,
                        "the formula was never calculated; open the workbook and save it again");
    return;
  }
  kind = interpret (self, part);
  if (index >= MAX_COLUMNS || self->texts->len > MAX_ROW_BYTES) {
    record_set_fault (record, -1, index >= MAX_COLUMNS ? FAULT_TOO_WIDE : FAULT_TOO_LONG);
    g_string_truncate (self->texts, self->start);
    return;
  }
  while (record->count <= index)
    record->cells[record->count++] = empty_cell;
  record->cells[index] =
      (Cell){ NULL, (guint32) (self->texts->len - self->start), kind, kind == CELL_NUMBER };
  self->starts[index] = self->start;
  self->start = g_string_append_c (self->texts, '\0')->len;
}

static void
on_start (G_GNUC_UNUSED Part *part, const char *name, const char **attributes, gpointer data)
{
  Sheet *self = data;

  self->in_value = !self->in_phonetics && (strcmp (name, "v") == 0 || strcmp (name, "t") == 0);
  if (strcmp (name, "c") == 0)
    begin_cell (self, attributes);
  else if (strcmp (name, "row") == 0)
    begin_row (self, attributes);
  else if (strcmp (name, "f") == 0)
    self->has_formula = TRUE;
  else if (strcmp (name, "rPh") == 0)
    self->in_phonetics = TRUE;
}

static void
on_end (Part *part, const char *name, gpointer data)
{
  Sheet *self = data;

  self->in_value = FALSE;
  if (strcmp (name, "c") == 0)
    end_cell (self, part);
  else if (strcmp (name, "rPh") == 0)
    self->in_phonetics = FALSE;
  else if (strcmp (name, "row") == 0)
    part_pause (part);
}

static void
on_text (G_GNUC_UNUSED Part *part, const char *text, gsize length, gpointer data)
{
  Sheet *self = data;

  if (self->in_value && self->texts->len <= MAX_ROW_BYTES)
    g_string_append_len (self->texts, text, (gssize) length);
}

static gboolean
read_next (Reader *reader, Record *record, GError **error)
{
  Sheet *self = (Sheet *) reader;

  if (!part_parse (self->part, error))
    return FALSE;
  *record = self->record;
  for (guint i = 0; i < record->count; i++)
    if (record->cells[i].text == NULL)
      record->cells[i].text = self->texts->str + self->starts[i];
  return TRUE;
}

static void
free_reader (Reader *reader)
{
  Sheet *self = (Sheet *) reader;

  part_free (self->part);
  workbook_free (self->workbook);
  g_string_free (self->texts, TRUE);
  g_free (self);
}

static gboolean
turn_to (Sheet *self, const SheetEntry *entry, GError **error)
{
  static const PartHandlers handlers = { on_start, on_end, on_text };
  GError *failure = NULL;

  part_free (self->part);
  self->record = (Record){ .cells = self->reader.cells };
  if ((self->part = part_open (self->input, entry->part_name, &handlers, self, &failure)) != NULL)
    return TRUE;
  if (failure == NULL)
    return zip_fail_damaged (error);
  g_propagate_error (error, failure);
  return FALSE;
}

typedef enum {
  HOLDS_UNKNOWN,
  HOLDS_NOTHING,
  HOLDS_TEXT,
  HOLDS_TABLE,
} Holds;

static Holds
inspect (Sheet *self, const SheetEntry *entry, GError **error)
{
  GError *failure = NULL;
  guint rows = 0, wide_rows = 0;
  Record record;

  if (!turn_to (self, entry, error))
    return HOLDS_UNKNOWN;
  while (rows < TELLING_ROWS && wide_rows < 2 && read_next (&self->reader, &record, &failure)) {
    guint filled = 0;

    for (guint i = 0; i < record.count; i++)
      filled += record.cells[i].length > 0;
    rows += filled > 0;
    wide_rows += filled > 1;
  }
  if (failure != NULL) {
    g_propagate_error (error, failure);
    return HOLDS_UNKNOWN;
  }
  return rows == TELLING_ROWS || wide_rows == 2 ? HOLDS_TABLE
         : rows > 0                             ? HOLDS_TEXT
                                                : HOLDS_NOTHING;
}

/* Workbooks often open with a sheet of notes, or with Numbers' summary of its export. */
static const SheetEntry *
find_first_table (Sheet *self, GError **error)
{
  const GPtrArray *sheets = self->workbook->sheets;
  const SheetEntry *chosen = sheets->pdata[0];
  Holds best = HOLDS_NOTHING;

  for (guint i = 0; sheets->len > 1 && i < sheets->len && best != HOLDS_TABLE; i++) {
    const SheetEntry *entry = sheets->pdata[i];
    Holds holds = entry->hidden || strcmp (entry->name, "Export Summary") == 0
                      ? HOLDS_NOTHING
                      : inspect (self, entry, error);

    if (holds == HOLDS_UNKNOWN)
      return NULL;
    if (holds > best) {
      best = holds;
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
  self->texts = g_string_new (NULL);
  if ((self->workbook = workbook_open (input, error)) == NULL)
    return NULL;
  entry = input->options->sheet != NULL ? find_named (self, input->options->sheet, error)
                                        : find_first_table (self, error);
  if (entry == NULL || !turn_to (self, entry, error))
    return NULL;

  hw_json_set_string (input->findings, "sheet", entry->name);
  names = hw_json_set_array (input->findings, "sheets");
  for (guint i = 0; i < MIN (self->workbook->sheets->len, 100); i++)
    hw_json_append_string (names, ((SheetEntry *) self->workbook->sheets->pdata[i])->name);
  return g_steal_pointer (&reader);
}
