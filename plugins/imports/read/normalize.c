#include "normalize.h"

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
trim_side (Cell *cell, gboolean at_end)
{
  while (cell->length > 0) {
    guint space = measure_space (cell->text, cell->length, at_end);

    if (space == 0)
      return;
    cut (cell, at_end ? 0 : space, at_end ? space : 0);
  }
}

static void
trim (Normalizer *normalizer, Cell *cell)
{
  guint length = cell->length;

  trim_side (cell, FALSE);
  trim_side (cell, TRUE);
  if (cell->length > 0 && cell->length < length && !normalizer->trimmed) {
    normalizer->trimmed = TRUE;
    input_note (normalizer->input,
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
compose (Normalizer *normalizer, Cell *cell)
{
  char *composed = g_utf8_normalize (cell->text, cell->length, G_NORMALIZE_NFC);

  if (!normalizer->composed && strcmp (composed, cell->text) != 0) {
    normalizer->composed = TRUE;
    input_note (normalizer->input,
                "Accents that were stored apart from their letters were joined to "
                "them; --verbatim keeps them apart.");
  }
  g_ptr_array_add (normalizer->texts, composed);
  cell->text = composed;
  cell->length = (guint32) strlen (composed);
}

static void
normalize_unusual (Normalizer *normalizer, Record *record, Cell *cell)
{
  /* Fixed-width exports pad with NUL, and files that were joined keep their byte-order marks. */
  while (cell->length > 0 && cell->text[cell->length - 1] == '\0')
    cell->length--;
  if (cell == record->cells && normalizer->delimited
      && g_str_has_prefix (cell->text, BYTE_ORDER_MARK))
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
    g_ptr_array_add (normalizer->texts, cell->text);
  } else if (!normalizer->input->options->verbatim && cell->kind != CELL_JSON
             && may_be_decomposed (cell)) {
    compose (normalizer, cell);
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
normalize_record (Normalizer *normalizer, Record *record)
{
  const Options *options = normalizer->input->options;
  gboolean filled = FALSE;

  if (normalizer->texts->len > 0)
    g_ptr_array_set_size (normalizer->texts, 0);
  for (Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
    if (G_UNLIKELY (!cell->plain))
      normalize_unusual (normalizer, record, cell);
    if (cell->length > 0 && !options->verbatim) {
      if (cell->kind == CELL_BARE && may_be_padded (cell)) {
        record->spaced |= normalizer->delimited && cell > record->cells && cell->text[0] == ' ';
        trim (normalizer, cell);
      }
      if (G_UNLIKELY (cell->text[0] == '=') && normalizer->delimited)
        unwrap_formula (cell);
    }
    filled = filled || cell->length > 0 || (cell->kind == CELL_QUOTED && record->count == 1);
    if ((cell->length == 0 && normalizer->empty_is_null)
        || (options->null_values != NULL && cell->kind != CELL_UNCALCULATED
            && hw_json_contains (options->null_values, cell->text)))
      *cell = empty_cell;
  }
  return filled || record->fault != NULL;
}
