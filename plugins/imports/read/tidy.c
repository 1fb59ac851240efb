#include "tidy.h"

#define NO_BREAK_SPACE "\xC2\xA0"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void
cut (Cell *cell, guint front, guint back)
{
  cell->text += front;
  cell->length -= front + back;
  cell->text[cell->length] = '\0';
}

static guint
measure_space (const char *text, guint length, gboolean at_end)
{
  char edge = text[at_end ? length - 1 : 0];

  if (edge == ' ' || edge == '\t')
    return 1;
  return length >= 2 && memcmp (text + (at_end ? length - 2 : 0), NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void
trim (Tidier *tidier, Cell *cell)
{
  guint length = cell->length, space;

  while (cell->length > 0 && (space = measure_space (cell->text, cell->length, FALSE)) > 0)
    cut (cell, space, 0);
  while (cell->length > 0 && (space = measure_space (cell->text, cell->length, TRUE)) > 0)
    cut (cell, 0, space);
  if (cell->length > 0 && cell->length < length && !tidier->trimmed) {
    tidier->trimmed = TRUE;
    input_note (tidier->input,
                "Spaces around unquoted values were removed; --verbatim keeps them.");
  }
}

/* Whether it has a combining accent, a kana's voicing mark or a Hangul vowel on its own. */
static gboolean
may_be_decomposed (const Cell *cell)
{
  for (const guchar *byte = (const guchar *) cell->text; *byte != '\0'; byte++)
    if (*byte >= 0xCC
        && (*byte == 0xCC || (*byte == 0xCD && byte[1] < 0xB0) || (*byte == 0xE1 && byte[1] == 0x85)
            || (*byte == 0xE3 && byte[1] == 0x82 && (byte[2] == 0x99 || byte[2] == 0x9A))))
      return TRUE;
  return FALSE;
}

/* macOS stores é as e and an accent, which looks the same and yet equals no é that is typed. */
static void
compose (Tidier *tidier, Cell *cell)
{
  char *composed = g_utf8_normalize (cell->text, cell->length, G_NORMALIZE_NFC);

  if (!tidier->composed && strcmp (composed, cell->text) != 0) {
    tidier->composed = TRUE;
    input_note (tidier->input, "Accents that were stored apart from their letters were joined to "
                               "them; --verbatim keeps them apart.");
  }
  g_ptr_array_add (tidier->texts, composed);
  cell->text = composed;
  cell->length = (guint32) strlen (composed);
}

static void
tidy_unusual (Tidier *tidier, Record *record, Cell *cell)
{
  /* Fixed-width exports pad with NUL, and files that were joined keep their byte-order marks. */
  while (cell->length > 0 && cell->text[cell->length - 1] == '\0')
    cell->length--;
  if (cell == record->cells && tidier->delimited && g_str_has_prefix (cell->text, BYTE_ORDER_MARK))
    cut (cell, strlen (BYTE_ORDER_MARK), 0);

  if (!g_utf8_validate_len (cell->text, cell->length, NULL)) {
    gboolean has_nul =
        strlen (cell->text) < cell->length || cell->kind == CELL_STRING || cell->kind == CELL_JSON;

    record_set_fault (record, (int) (cell - record->cells),
                      has_nul ? "the value holds a NUL character, which PostgreSQL cannot store"
                              : "the value is not in the encoding of the rest of the file; "
                                "--encoding names another");
    cell->text = g_utf8_make_valid (cell->text, cell->length);
    cell->length = (guint32) strlen (cell->text);
    g_ptr_array_add (tidier->texts, cell->text);
  } else if (!tidier->input->options->verbatim && cell->kind != CELL_JSON
             && may_be_decomposed (cell)) {
    compose (tidier, cell);
  }
}

/* Exports write ="007" so that Excel keeps the zeros. */
static void
unwrap_formula (Cell *cell)
{
  if (cell->length > 2 && cell->text[1] == '"'
      && strchr (cell->text + 2, '"') == cell->text + cell->length - 1)
    cut (cell, 2, 1);
}

static gboolean
may_be_padded (const Cell *cell)
{
  return !cell->plain || cell->text[0] == ' ' || cell->text[cell->length - 1] == ' ';
}

gboolean
tidy_record (Tidier *tidier, Record *record)
{
  const Options *options = tidier->input->options;
  gboolean filled = FALSE;

  if (tidier->texts->len > 0)
    g_ptr_array_set_size (tidier->texts, 0);
  for (Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
    if (G_UNLIKELY (!cell->plain))
      tidy_unusual (tidier, record, cell);
    if (cell->length > 0 && !options->verbatim) {
      if (cell->kind == CELL_BARE && may_be_padded (cell)) {
        record->spaced |= tidier->delimited && cell > record->cells && cell->text[0] == ' ';
        trim (tidier, cell);
      }
      if (G_UNLIKELY (cell->text[0] == '=') && tidier->delimited)
        unwrap_formula (cell);
    }
    filled = filled || cell->length > 0 || (cell->kind == CELL_QUOTED && record->count == 1);
    if ((cell->length == 0 && tidier->empty_is_null)
        || (options->null_values != NULL && cell->kind != CELL_UNCALCULATED
            && hw_json_contains (options->null_values, cell->text)))
      *cell = empty_cell;
  }
  return filled || record->fault != NULL;
}
