#include "cells.h"
#include "formulas.h"
#include "part.h"
#include "zip.h"

typedef enum {
  TYPE_NUMBER,
  TYPE_BOOLEAN,
  TYPE_MOMENT,
  TYPE_SHARED_STRING,
  TYPE_INLINE_STRING,
  TYPE_TEXT, /* a formula's, or an error such as #N/A */
} Type;

/* What the text that the parser meets belongs to. */
typedef enum {
  TARGET_NOTHING,
  TARGET_VALUE,
  TARGET_INLINE_STRING,
} TextTarget;

struct Cells {
  const Workbook *workbook;
  Part *part;
  Formulas *formulas;

  Record record;
  GString *texts; /* of the row's cells, each ending in NUL */
  gsize starts[MAX_COLUMNS];
  Cell cells[MAX_COLUMNS];

  /* The cell that is being read. */
  guint column; /* from 1 */
  gsize start;
  Type type;
  guint64 style;
  GString *inline_string;
  gboolean has_value;
  gboolean in_phonetics;
  TextTarget within;
};

/* Rows and cells that are empty are left out, and the others need not say where they are. */
static void
begin_row (Cells *self, const char **attributes)
{
  guint64 previous = self->record.line;
  guint64 line = g_ascii_strtoull (part_find_attribute (attributes, "r") ?: "", NULL, 10);

  self->record = (Record){ .cells = self->cells, .line = line > 0 ? line : previous + 1 };
  self->record.after_gap = self->record.line > previous + 1;
  self->column = 0;
  self->start = 0;
  g_string_truncate (self->texts, 0);
}

static Type
read_type (const char *name)
{
  switch (name[0]) {
  case '\0':
  case 'n':
    return TYPE_NUMBER;
  case 'b':
    return TYPE_BOOLEAN;
  case 'd':
    return TYPE_MOMENT;
  case 'i':
    return TYPE_INLINE_STRING;
  default:
    return strcmp (name, "s") == 0 ? TYPE_SHARED_STRING : TYPE_TEXT;
  }
}

static void
begin_cell (Cells *self, const char **attributes)
{
  guint column = 0;

  self->start = self->texts->len;
  self->type = TYPE_NUMBER;
  self->style = 0;
  self->has_value = FALSE;
  g_string_truncate (self->inline_string, 0);
  for (; *attributes != NULL; attributes += 2)
    if (strcmp (*attributes, "r") == 0)
      column = formulas_read_column (attributes[1]);
    else if (strcmp (*attributes, "t") == 0)
      self->type = read_type (attributes[1]);
    else if (strcmp (*attributes, "s") == 0)
      self->style = g_ascii_strtoull (attributes[1], NULL, 10);
  self->column = column > 0 ? column : self->column + 1;
}

static gboolean
holds_string (const Cells *self)
{
  return self->type == TYPE_INLINE_STRING || self->type == TYPE_TEXT;
}

/* Some writers store a value twice, as `v` and as `is`. The cell's type says which counts. */
static void
choose_stored_text (Cells *self)
{
  GString *texts = self->texts;

  if (!holds_string (self))
    g_string_truncate (texts, self->start + strlen (g_strstrip (texts->str + self->start)));
  if (self->inline_string->len == 0)
    return;
  if (self->type == TYPE_INLINE_STRING || texts->len == self->start) {
    g_string_append (g_string_truncate (texts, self->start), self->inline_string->str);
    self->type = TYPE_INLINE_STRING;
  }
}

static gboolean
is_zero (const char *text)
{
  return text[strspn (text, "0.")] == '\0';
}

/* Libraries such as XlsxWriter calculate nothing, and store 0 for each formula that they are given
 * no result for. Nothing tells that from a true 0 in the same workbook. */
static gboolean
has_result (const Cells *self)
{
  const char *stored = self->texts->str + self->start;

  if (*stored == '\0')
    return holds_string (self) && self->has_value;
  if (!self->workbook->awaits_calculation || self->type == TYPE_BOOLEAN
      || self->type == TYPE_SHARED_STRING)
    return TRUE;
  return !is_zero (stored);
}

static void
look_up_string (Cells *self)
{
  GError *error = NULL;
  guint64 number;

  if (!g_ascii_string_to_unsigned (self->texts->str + self->start, 10, 0, G_MAXUINT64, &number,
                                   NULL))
    zip_fail_damaged (&error);
  else
    shared_strings_append (self->workbook->strings, number,
                           g_string_truncate (self->texts, self->start), &error);
  if (error != NULL)
    part_fail (self->part, error);
}

/* Replaces what the cell stores with what it means. */
static CellKind
interpret (Cells *self)
{
  GString *texts = self->texts;
  const char *stored = texts->str + self->start;
  const char *boolean;

  switch (self->type) {
  case TYPE_NUMBER:
    return styles_interpret (self->workbook->styles, self->style, texts, self->start);
  case TYPE_BOOLEAN:
    boolean = is_zero (stored) || g_ascii_strcasecmp (stored, "false") == 0 ? "false" : "true";
    g_string_append (g_string_truncate (texts, self->start), boolean);
    return CELL_BARE;
  case TYPE_MOMENT:
    styles_round_moment (texts, self->start);
    return CELL_BARE;
  case TYPE_SHARED_STRING:
    look_up_string (self);
    return CELL_BARE;
  default:
    shared_strings_unescape (texts, self->start);
    return CELL_BARE;
  }
}

static void
add_cell (Cells *self, CellKind kind)
{
  Record *record = &self->record;
  guint index = self->column - 1;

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
end_cell (Cells *self)
{
  gboolean is_formula = formulas_end_cell (self->formulas, self->column, self->record.line);

  choose_stored_text (self);
  if (is_formula && !has_result (self)) {
    g_string_append_c (g_string_truncate (self->texts, self->start), '0');
    add_cell (self, CELL_UNCALCULATED);
  } else if (self->texts->len > self->start) {
    add_cell (self, interpret (self));
  }
}

static void
on_start (G_GNUC_UNUSED Part *part, const char *name, const char **attributes, gpointer data)
{
  Cells *self = data;

  self->within = TARGET_NOTHING;
  if (strcmp (name, "c") == 0) {
    begin_cell (self, attributes);
  } else if (strcmp (name, "v") == 0) {
    self->within = TARGET_VALUE;
    self->has_value = TRUE;
  } else if (strcmp (name, "t") == 0 && !self->in_phonetics) {
    self->within = TARGET_INLINE_STRING;
    self->has_value = TRUE;
  } else if (strcmp (name, "f") == 0) {
    formulas_begin (self->formulas, attributes);
  } else if (strcmp (name, "row") == 0) {
    begin_row (self, attributes);
  } else if (strcmp (name, "rPh") == 0) {
    self->in_phonetics = TRUE;
  }
}

static void
on_end (Part *part, const char *name, gpointer data)
{
  Cells *self = data;

  self->within = TARGET_NOTHING;
  if (strcmp (name, "c") == 0)
    end_cell (self);
  else if (strcmp (name, "rPh") == 0)
    self->in_phonetics = FALSE;
  else if (strcmp (name, "row") == 0)
    part_pause (part);
}

static void
on_text (G_GNUC_UNUSED Part *part, const char *text, gsize length, gpointer data)
{
  Cells *self = data;
  GString *target = self->within == TARGET_VALUE ? self->texts : self->inline_string;

  if (self->within != TARGET_NOTHING && target->len <= MAX_ROW_BYTES)
    g_string_append_len (target, text, (gssize) length);
}

Cells *
cells_open (Input *input, const Workbook *workbook, const SheetEntry *entry, GError **error)
{
  static const PartHandlers handlers = { on_start, on_end, on_text };
  g_autoptr (Cells) self = g_new0 (Cells, 1);
  GError *failure = NULL;

  self->workbook = workbook;
  self->formulas = formulas_new ();
  self->record.cells = self->cells;
  self->texts = g_string_new (NULL);
  self->inline_string = g_string_new (NULL);
  self->part = part_open (input, entry->part_name, &handlers, self, &failure);
  if (self->part != NULL)
    return g_steal_pointer (&self);
  if (failure != NULL)
    g_propagate_error (error, failure);
  else
    zip_fail_damaged (error);
  return NULL;
}

void
cells_free (Cells *cells)
{
  if (cells == NULL)
    return;
  part_free (cells->part);
  formulas_free (cells->formulas);
  g_string_free (cells->texts, TRUE);
  g_string_free (cells->inline_string, TRUE);
  g_free (cells);
}

gboolean
cells_read_row (Cells *cells, Record *record, GError **error)
{
  if (!part_parse (cells->part, error))
    return FALSE;
  *record = cells->record;
  for (guint i = 0; i < record->count; i++)
    if (record->cells[i].text == NULL)
      record->cells[i].text = cells->texts->str + cells->starts[i];
  return TRUE;
}
