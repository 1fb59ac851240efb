#include "layout.h"
#include "names.h"
#include "remarks.h"
#include "values/moment.h"
#include "values/number.h"
#include "values/words.h"

/* How far down a header is looked for, and how many rows below it show what a column holds. */
#define MAX_PREAMBLE 50
#define TELLING_ROWS 20

static const char *const units[] = {
  "-",  "%",  "$",  "€", "£",  "usd", "eur", "gbp", "chf", "pcs", "mg",  "g",   "kg",   "t",
  "lb", "mm", "cm", "m", "km", "in",  "ft",  "ml",  "l",   "ms",  "s",   "min", "h",    "°c",
  "°f", "k",  "v",  "w", "kw", "kwh", "hz",  "pa",  "hpa", "kpa", "bar", "m/s", "km/h", NULL,
};

static const Record *
get_row (const GPtrArray *sample, guint index)
{
  return sample->pdata[index];
}

static const Cell *
get_cell (const Record *record, guint index)
{
  return index < record->count ? &record->cells[index] : &empty_cell;
}

ValueClass
layout_classify_cell (const Cell *cell)
{
  Number number;
  Moment moment;

  if (cell->length == 0)
    return CLASS_EMPTY;
  if (number_parse (&number, cell->text, cell->length))
    return CLASS_NUMBER;
  if (moment_parse (&moment, cell->text, cell->length))
    return CLASS_MOMENT;
  return words_parse_boolean (cell->text) != BOOLEAN_NONE ? CLASS_BOOLEAN : CLASS_TEXT;
}

gboolean
layout_is_typed (const Cell *cell)
{
  return layout_classify_cell (cell) > CLASS_TEXT;
}

guint
layout_measure_extent (const Record *record)
{
  guint extent = record->count;

  while (extent > 0 && record->cells[extent - 1].length == 0)
    extent--;
  return extent;
}

guint
layout_count_filled (const Record *record)
{
  guint filled = 0;

  for (guint i = 0; i < record->count; i++)
    filled += record->cells[i].length > 0;
  return filled;
}

guint
layout_count_column_names (const Record *record)
{
  guint count = 0;

  for (guint i = 0; i < record->count; i++)
    count += remarks_is_column_name (record->cells[i].text);
  return count;
}

ValueClass
layout_classify_column (const GPtrArray *sample, guint first, guint column)
{
  guint counts[N_CLASSES] = { 0 };
  ValueClass usual = CLASS_TEXT;

  for (guint i = first; i < MIN (sample->len, first + TELLING_ROWS); i++)
    counts[layout_classify_cell (get_cell (get_row (sample, i), column))]++;
  for (ValueClass kind = CLASS_NUMBER; kind <= CLASS_BOOLEAN; kind++)
    if (counts[kind] > counts[usual])
      usual = kind;
  return counts[usual] > 0 ? usual : CLASS_EMPTY;
}

static gboolean
is_year (const Cell *cell)
{
  return cell->length == 4 && g_ascii_string_to_unsigned (cell->text, 10, 1900, 2100, NULL, NULL);
}

/* How a row compares with those below it. */
typedef struct {
  guint filled;
  guint typed;   /* without years, which head the columns of many a statistic */
  guint labels;  /* cells that are of another class than their column of numbers or dates */
  guint unnamed; /* empty cells, after the first, above columns that hold something */
} Contrast;

static Contrast
contrast_row (const GPtrArray *sample, guint row)
{
  const Record *record = get_row (sample, row);
  guint width = MAX (record->count, get_row (sample, MIN (row + 1, sample->len - 1))->count);
  Contrast contrast = { 0 };

  for (guint i = 0; i < width; i++) {
    ValueClass own = layout_classify_cell (get_cell (record, i)),
               below = layout_classify_column (sample, row + 1, i);

    contrast.filled += own != CLASS_EMPTY;
    contrast.typed += own > CLASS_TEXT && !is_year (get_cell (record, i));
    contrast.labels += own != CLASS_EMPTY && below > CLASS_TEXT && own != below;
    contrast.unnamed += own == CLASS_EMPTY && below != CLASS_EMPTY && i > 0;
  }
  return contrast;
}

/* The number of filled cells that accounts for the most of them. */
static guint
find_usual_fill (const GPtrArray *sample)
{
  g_autofree guint *rows = g_new0 (guint, MAX_COLUMNS + 1);
  guint usual = 0;

  for (guint i = 0; i < sample->len; i++)
    rows[layout_count_filled (get_row (sample, i))]++;
  for (guint fill = 1; fill <= MAX_COLUMNS; fill++)
    if (rows[fill] > (sample->len > 3) && rows[fill] * fill >= rows[usual] * usual)
      usual = fill;
  return usual;
}

/* A title, a comment, a bank's account details or a row of group names is followed by a row that
 * makes a better header: a fuller one, without values, that stands out from what is below it. */
static gboolean
has_better_header_below (const GPtrArray *sample, guint row, const Contrast *own)
{
  gboolean remark = get_cell (get_row (sample, row), 0)->text[0] == '#';

  for (guint i = row + 1; i + 1 < MIN (sample->len, MAX_PREAMBLE); i++) {
    const Record *record = get_row (sample, i);
    guint filled = layout_count_filled (record);
    Contrast other;

    if (filled < own->filled + (!remark && (own->filled > 1 || !record->after_gap))
        || get_cell (record, 0)->text[0] == '#')
      continue;
    other = contrast_row (sample, i);
    if (other.typed > 0)
      return FALSE;
    if (other.labels > 0 || (record->after_gap && filled > own->filled && other.unnamed == 0))
      return own->unnamed > 0 || own->typed > 0 || record->after_gap || remark || i > row + 1;
  }
  return FALSE;
}

static guint
find_first_row (const GPtrArray *sample)
{
  guint usual = find_usual_fill (sample);

  for (guint row = 0; row + 1 < MIN (sample->len, MAX_PREAMBLE); row++) {
    Contrast own = contrast_row (sample, row);
    gboolean sparse = own.filled * 2 <= usual && (own.unnamed > 0 || own.filled == 1);

    /* A data frame's index has no name. */
    if (own.unnamed == 0 && get_cell (get_row (sample, row), 0)->length == 0 && own.labels > 0)
      sparse = FALSE;
    /* Above plain data even a header with many gaps is the header. */
    if (sparse && own.filled > 1 && contrast_row (sample, row + 1).typed > 0 && own.typed == 0)
      sparse = FALSE;
    if (!sparse && !has_better_header_below (sample, row, &own))
      return row;
  }
  return sample->len > MAX_PREAMBLE || usual == 0 ? 0 : sample->len - 1;
}

/* The first of the rows that name the most of the expected columns, or -1. */
static int
find_expected_header (const GPtrArray *sample, GHashTable *expected)
{
  guint most = 0;
  int header = -1;

  for (guint row = 0; row < MIN (sample->len, MAX_PREAMBLE); row++) {
    const Record *record = get_row (sample, row);
    guint named = 0;

    for (guint i = 0; i < record->count; i++) {
      g_autofree char *match_key = names_dup_match_key (record->cells[i].text);

      named += *match_key != '\0' && g_hash_table_contains (expected, match_key);
    }
    if (named > most && named * 2 > layout_count_filled (record)) {
      most = named;
      header = (int) row;
    }
  }
  return header;
}

static gboolean
is_unit (const Cell *cell)
{
  char last = cell->text[cell->length - 1];

  return (((cell->text[0] == '(' && last == ')') || (cell->text[0] == '[' && last == ']'))
          && layout_classify_cell (cell) == CLASS_TEXT)
         || words_contain (units, cell->text);
}

/* Units above all the numbers, and nothing above anything else. */
static gboolean
is_row_of_units (const GPtrArray *sample, guint row)
{
  const Record *record = get_row (sample, row);

  for (guint i = 0; i < record->count; i++) {
    const Cell *cell = &record->cells[i];
    ValueClass below = layout_classify_column (sample, row + 1, i);

    if (cell->length == 0)
      continue;
    if (!is_unit (cell) || below <= CLASS_TEXT || below == CLASS_BOOLEAN)
      return FALSE;
  }
  return layout_count_filled (record) > 0 && record->count > 1;
}

static gboolean
find_line (const GPtrArray *sample, guint64 line, int *row, GError **error)
{
  *row = 0;
  if (get_row (sample, 0)->line != line)
    return hw_fail_field (error, "CSV_VALIDATION_FAILED", "header_line",
                          "Give --header-line the number of the line with the columns' names.",
                          "no row begins on line %" G_GUINT64_FORMAT, line);
  return TRUE;
}

static gboolean
guess_header (const GPtrArray *sample, GHashTable *expected, Layout *layout, GError **error)
{
  Contrast contrast;

  if (expected != NULL) {
    layout->header = find_expected_header (sample, expected);
    if (layout->header >= 0)
      return TRUE;
  }
  layout->first_data = find_first_row (sample);
  layout->header = (int) layout->first_data;
  contrast = contrast_row (sample, layout->first_data);
  layout->like_rows = contrast.typed == 0 && contrast.labels == 0;
  if (contrast.typed == 0 || contrast.labels > 0)
    return TRUE;
  layout->header = -1;
  if (expected != NULL)
    return TRUE;
  hw_fail_field (error, "CSV_VALIDATION_FAILED", "has_header", NULL,
                 "line %" G_GUINT64_FORMAT " looks like values rather than the columns' names",
                 get_row (sample, layout->first_data)->line);
  hw_error_set_hint (error, "Add --no-header if the file has no header, or --header-line with "
                            "the number of the line that is the header.");
  return FALSE;
}

gboolean
layout_find (Layout *layout, Input *input, const GPtrArray *sample, GHashTable *expected,
             GError **error)
{
  const Options *options = input->options;

  *layout = (Layout){ .header = -1 };
  if (options->no_header)
    return TRUE;
  if (options->header_line > 0 ? !find_line (sample, options->header_line, &layout->header, error)
                               : !guess_header (sample, expected, layout, error))
    return FALSE;
  if (layout->header > 0 || layout->first_data > 0)
    input_note (
        input,
        "The lines above line %" G_GUINT64_FORMAT " were taken for a title and left "
        "out; --header-line names the header.",
        get_row (sample, layout->header >= 0 ? (guint) layout->header : layout->first_data)->line);
  if (layout->header < 0) {
    input_note (input, "The file has no header, so its columns were taken in the table's order.");
    return TRUE;
  }
  layout->first_data = layout->header + 1;
  if (options->header_line == 0 && layout->first_data < sample->len
      && is_row_of_units (sample, layout->first_data))
    input_note (input,
                "Line %" G_GUINT64_FORMAT " was taken for a row of units and left out; "
                "with --header-line it is kept.",
                get_row (sample, layout->first_data++)->line);
  return TRUE;
}
