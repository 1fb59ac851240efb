/* A title has lines of one cell, and details such as "Account,12345". Anything that may as well be
 * a table, a list or a row of the table below is refused, since only a person can tell. */
#include "preamble.h"
#include "remarks.h"

/* So many lines make a list: of one word or value each, or of a few words. */
#define LISTED_VALUES 3
#define LISTED_NAMES 5
#define MAX_NAME_WORDS 3

/* Some of the lines. */
typedef struct {
  guint count;
  guint64 first, last;
} Lines;

typedef struct {
  Lines rows;          /* would fit the table below, or follow a header of their own */
  Lines unexplained;   /* have several values, and no label of a detail */
  Lines values, names; /* have one */
  Lines several;       /* have several values */
  guint details;
  gboolean opens_with_names; /* the first of the several has only usual names of columns */
  gboolean opens_with_words; /* it is a detail, but may be a header: "Region,Widgets" */
  gboolean wide;             /* one of the unexplained has more than a label and a value */
  guint classes[N_CLASSES];  /* of the second cells, without that of a possible header */
} Findings;

static void
add_line (Lines *lines, const Record *record)
{
  if (lines->count++ == 0)
    lines->first = record->line;
  lines->last = record->line;
}

static const Cell *
find_filled (const Record *record, guint skipped)
{
  for (guint i = 0; i < record->count; i++)
    if (record->cells[i].length > 0 && skipped-- == 0)
      return &record->cells[i];
  return &empty_cell;
}

/* A table with another delimiter is read as lines of one cell. */
static guint
count_values (const Record *record)
{
  guint count = layout_count_filled (record);

  if (count != 1)
    return count;
  for (const char *byte = find_filled (record, 0)->text; *byte != '\0'; byte++)
    count += strchr (",;|\t", *byte) != NULL && byte[1] != ' ' && byte[1] != '\0';
  return count;
}

static gboolean
is_explained (const Record *record, guint count)
{
  const char *label = find_filled (record, 0)->text, *second = find_filled (record, 1)->text;

  if (g_str_has_suffix (label, ":") || g_str_has_suffix (label, "="))
    return TRUE;
  if (strstr (label, ": ") != NULL && (*second == '\0' || strstr (second, ": ") != NULL))
    return TRUE;
  if (*label == '#')
    return label[1] == ' ' || label[1] == '#' || (count <= 2 && !g_ascii_isdigit (label[1]));
  if (count == 1)
    return remarks_is_label (label) || remarks_is_evident (label);
  /* Two labels are a header. */
  return count == 2 && remarks_is_label (label) && !remarks_is_label (second);
}

/* Whether it could be a row of the table that @layout describes. */
static gboolean
fits_table (const GPtrArray *sample, const Layout *layout, const Record *record)
{
  guint filled = layout_count_filled (record), typed = 0, misfits = 0, width;

  for (guint i = 0; i < record->count; i++) {
    ValueClass own = layout_classify_cell (&record->cells[i]);

    typed += own > CLASS_TEXT;
    misfits += own != CLASS_EMPTY && own != layout_classify_column (sample, layout->first_data, i);
  }
  if (layout->header < 0)
    return misfits == 0 || (typed > 0 && filled > 1);
  width = layout_count_filled (sample->pdata[layout->header]);
  if (filled < 2 || filled > width)
    return FALSE;
  return filled == width ? typed > 0 || misfits == 0 : typed > 0 && misfits == 0;
}

static void
add_lone (Findings *findings, const Record *record)
{
  const Cell *cell = find_filled (record, 0);
  guint words = layout_is_typed (cell) ? 1 : remarks_count_words (cell->text);

  if (words == 1)
    add_line (&findings->values, record);
  if (words <= MAX_NAME_WORDS)
    add_line (&findings->names, record);
}

static void
add_record (Findings *findings, const Record *record)
{
  guint count = count_values (record);
  gboolean explained = is_explained (record, count);
  gboolean follows_another = findings->details + findings->unexplained.count > 0;
  ValueClass first = layout_classify_cell (find_filled (record, 0));
  ValueClass second = layout_classify_cell (find_filled (record, 1));

  if (count < 2) {
    if (!explained)
      add_lone (findings, record);
    return;
  }
  if (!follows_another) {
    findings->opens_with_names = layout_count_column_names (record) == count;
    findings->opens_with_words =
        explained && second == CLASS_TEXT && strpbrk (find_filled (record, 0)->text, ":=#") == NULL;
  }
  add_line (&findings->several, record);
  findings->classes[second] += follows_another || second > CLASS_TEXT;
  if (explained) {
    findings->details++;
    return;
  }
  add_line (&findings->unexplained, record);
  findings->wide = findings->wide || count > 2;
  if (first == CLASS_NUMBER || (first > CLASS_TEXT && follows_another))
    add_line (&findings->rows, record);
}

/* A column holds values of one class, and the details of a report do not. */
static gboolean
are_details (const Findings *findings)
{
  guint all = 0, most = 0;

  for (ValueClass kind = CLASS_TEXT; kind < N_CLASSES; kind++) {
    all += findings->classes[kind];
    most = MAX (most, findings->classes[kind]);
  }
  return !findings->wide && findings->details > 0 && most * 3 <= all * 2;
}

static const Lines *
find_data (const Findings *findings)
{
  if (findings->unexplained.count > 1 && !are_details (findings))
    return &findings->unexplained;
  if (findings->rows.count > 0)
    return &findings->rows;
  if (findings->several.count > 1
      && (findings->opens_with_names || (findings->opens_with_words && findings->details == 1)))
    return &findings->several;
  if (findings->values.count >= LISTED_VALUES || findings->names.count >= LISTED_NAMES)
    return &findings->names;
  return NULL;
}

static gboolean
refuse (const Lines *lines, guint64 table_line, gboolean has_header, GError **error)
{
  g_autofree char *place =
      lines->first == lines->last
          ? g_strdup_printf ("line %" G_GUINT64_FORMAT " looks", lines->first)
          : g_strdup_printf ("lines %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " look",
                             lines->first, lines->last);

  hw_fail_field (error, "CSV_VALIDATION_FAILED", "header_line", NULL,
                 "%s like data, above a table that begins on line %" G_GUINT64_FORMAT, place,
                 table_line);
  hw_error_set_hint (error,
                     has_header ? "Give --header-line %" G_GUINT64_FORMAT " to leave out all that "
                                  "is above that line. To import an upper table, give its "
                                  "--header-line and --last-line."
                                : "Give --no-header to import every line, and --header-line "
                                  "%" G_GUINT64_FORMAT " with it to leave out those above.",
                     table_line);
  return FALSE;
}

/* Whether @above may be a header with gaps, and @header the first of its rows. */
static gboolean
may_be_header (const Record *above, const Record *header, gboolean may_be_short)
{
  const Cell *first = find_filled (above, 0);
  guint names = layout_count_column_names (header);

  if (layout_count_column_names (above) == layout_count_filled (above))
    return names * 2 < layout_count_filled (header);
  if (names > 0 || header->after_gap || (!may_be_short && above->count < header->count))
    return FALSE;
  return !layout_is_typed (first) && strpbrk (first->text, ":#") == NULL
         && remarks_count_words (first->text) <= MAX_NAME_WORDS;
}

static gboolean
refuse_headers (guint64 upper, guint64 lower, GError **error)
{
  hw_fail_field (error, "CSV_VALIDATION_FAILED", "header_line", NULL,
                 "line %" G_GUINT64_FORMAT
                 " may be the header, or a title above line %" G_GUINT64_FORMAT,
                 upper, lower);
  hw_error_set_hint (error,
                     "Give --header-line %" G_GUINT64_FORMAT " or --header-line %" G_GUINT64_FORMAT
                     ", whichever has the columns' names.",
                     upper, lower);
  return FALSE;
}

gboolean
preamble_check (const GPtrArray *sample, const Layout *layout, gboolean may_be_short,
                GError **error)
{
  guint length = layout->header >= 0 ? (guint) layout->header : layout->first_data;
  const Record *start = sample->pdata[length];
  Findings findings = { 0 };
  const Record *above;
  const Lines *data;

  for (guint i = 0; i < length; i++) {
    const Record *record = sample->pdata[i];

    /* The commas of a sentence part no values. */
    if (record->spaced && !start->spaced) {
      add_line (&findings.names, record);
      continue;
    }
    add_record (&findings, record);
    if ((may_be_short || record->count > 1) && !is_explained (record, count_values (record))
        && fits_table (sample, layout, record))
      add_line (&findings.rows, record);
  }
  data = find_data (&findings);
  if (data != NULL)
    return refuse (data, start->line, layout->header >= 0, error);
  if (length == 0 || !layout->like_rows)
    return TRUE;
  above = sample->pdata[length - 1];
  if (may_be_header (above, start, may_be_short))
    return refuse_headers (above->line, start->line, error);
  return TRUE;
}
