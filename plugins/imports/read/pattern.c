#include "pattern.h"
#include "remarks.h"
#include "values/words.h"

static const char *const placeholders[] = { "pending", "tba", "tbc", "tbd", "unknown", NULL };

static gboolean
is_among_rows (const GPtrArray *sample, const Layout *layout, const Record *header, guint column)
{
  for (guint i = layout->first_data; i < sample->len; i++) {
    const Record *row = sample->pdata[i];
    guint same = 0;

    for (guint j = 0; j < MIN (row->count, header->count); j++)
      same += strcmp (row->cells[j].text, header->cells[j].text) == 0;
    if (same < layout_measure_extent (header) && column < row->count
        && strcmp (row->cells[column].text, header->cells[column].text) == 0)
      return TRUE;
  }
  return FALSE;
}

/* As 0,1 does above numbers, or yes,no above answers. */
static gboolean
header_fits (const Pattern *pattern, const GPtrArray *sample, const Layout *layout)
{
  const Record *header = sample->pdata[layout->header];

  for (guint i = 0; i < pattern->named_width; i++) {
    ValueClass own = layout_classify_cell (&header->cells[i]);

    if (own != CLASS_EMPTY && own != pattern->classes[i])
      return FALSE;
  }
  for (guint i = 0; i < pattern->named_width; i++)
    if (header->cells[i].length > 0 && layout_classify_cell (&header->cells[i]) == CLASS_TEXT
        && is_among_rows (sample, layout, header, i))
      return TRUE;
  for (guint i = 0; i < pattern->named_width; i++)
    if (layout_classify_cell (&header->cells[i]) == CLASS_TEXT)
      return FALSE;
  return TRUE;
}

/* What lies below a blank line may be another table, unless every row has one above it. */
static GPtrArray *
take_first_block (const GPtrArray *sample, guint first)
{
  GPtrArray *block = g_ptr_array_new ();
  gboolean spaced = first + 1 < sample->len && ((Record *) sample->pdata[first + 1])->after_gap
                    && ((Record *) sample->pdata[first])->after_gap;

  for (guint i = first; i < sample->len; i++) {
    if (i > first && !spaced && ((Record *) sample->pdata[i])->after_gap)
      break;
    g_ptr_array_add (block, sample->pdata[i]);
  }
  return block;
}

void
pattern_init (Pattern *pattern, const GPtrArray *sample, const Layout *layout)
{
  g_autoptr (GPtrArray) block = take_first_block (sample, layout->first_data);
  gboolean has_header = layout->header >= 0;
  const Record *first = sample->pdata[has_header ? (guint) layout->header : layout->first_data];

  *pattern = (Pattern){ .named_width = has_header ? layout_measure_extent (first) : first->count };
  for (guint i = 0; i < pattern->named_width; i++)
    pattern->classes[i] = layout_classify_column (block, 0, i);
  pattern->header_fits = has_header && header_fits (pattern, sample, layout);
}

void
pattern_learn (Pattern *pattern, const Record *row)
{
  const char *first = row->cells[0].text;

  pattern->usual_filled = layout_count_filled (row);
  pattern->most_words = MAX (pattern->most_words, remarks_count_words (first));
  pattern->has_remarks =
      pattern->has_remarks || (strchr (first, ' ') != NULL && remarks_is_evident (first));
}

gboolean
pattern_allows_remark (const Pattern *pattern, const Record *record)
{
  return pattern->named_width > 1 && record->fault == NULL && layout_measure_extent (record) == 1
         && !layout_is_typed (&record->cells[0]) && strchr (record->cells[0].text, ' ') != NULL;
}

gboolean
pattern_proves_remark (const Pattern *pattern, const Record *record)
{
  const char *text = record->cells[0].text;

  if (pattern->classes[0] > CLASS_TEXT)
    return remarks_is_evident (text) || remarks_is_sentence (text) || strstr (text, ": ") != NULL;
  if (remarks_is_evident (text))
    return !pattern->has_remarks && !remarks_may_be_value (text);
  return remarks_is_sentence (text) && remarks_is_about_data (text)
         && remarks_count_words (text) > 2 * pattern->most_words;
}

gboolean
pattern_names_columns (const Record *record)
{
  guint names;

  for (guint i = 0; i < record->count; i++)
    if (layout_is_typed (&record->cells[i]))
      return FALSE;
  names = layout_count_column_names (record);
  return names > 1 && names * 2 > layout_count_filled (record);
}

gboolean
pattern_suggests_header (const Pattern *pattern, const Record *record, const Record *next)
{
  const char *first = NULL;
  guint standing_out = 0, alike = 0;

  if (layout_count_filled (record) < 2)
    return FALSE;
  for (guint i = 0; i < record->count; i++) {
    const Cell *cell = &record->cells[i];

    if (layout_is_typed (cell))
      return FALSE;
    if (cell->length == 0 || words_is_missing (cell->text)
        || words_contain (placeholders, cell->text))
      continue;
    if (i >= pattern->named_width || pattern->classes[i] > CLASS_TEXT
        || (i < next->count && layout_is_typed (&next->cells[i]))) {
      first = first ?: cell->text;
      standing_out++;
      alike += strcmp (first, cell->text) == 0;
    }
  }
  /* One word in place of every number stands in for them, and names none. */
  if (alike > 1 && alike == standing_out)
    return FALSE;
  return standing_out > 0 && layout_count_filled (next) > 1;
}
