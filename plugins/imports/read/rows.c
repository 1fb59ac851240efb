#include "rows.h"
#include "names.h"
#include "normalize.h"
#include "pattern.h"
#include "preamble.h"
#include "totals.h"

#define SAMPLE_ROWS 200
#define SAMPLE_BYTES ((gsize) 1024 * 1024)
#define MAX_FOOTER_ROWS 10

#define LAST_LINE_ADVICE                                                                           \
  "give --last-line the line before it to leave it out, or the file's last to import it"
#define FAULT_TOTALS "the row may be one of totals; " LAST_LINE_ADVICE
#define FAULT_HEADER "the row may be the header of another table; " LAST_LINE_ADVICE

struct Rows {
  Input *input;
  Reader *reader;
  Normalizer normalizer;
  Heading heading;
  GHashTable *expected;
  Pattern pattern;
  gboolean ended;

  GQueue ahead; /* copies of records that were read before their turn */
  Record current;
  Record *owned;
  Cell cells[MAX_COLUMNS];

  guint64 delivered;
  guint64 breaks; /* blank lines and lone cells among the rows, each run counted once */
  gboolean after_break;
};

/* Reads the next record that is not blank. */
static gboolean
read_record (Rows *rows, Record *record, GError **error)
{
  const Options *options = rows->input->options;
  gboolean after_gap = FALSE;

  while (!rows->ended && rows->reader->next (rows->reader, record, error)
         && (options->last_line == 0 || record->line <= options->last_line)) {
    after_gap = after_gap || record->after_gap;
    if (record->line >= options->header_line
        && (normalize_record (&rows->normalizer, record) || rows->heading.keyed)) {
      record->after_gap = after_gap;
      return TRUE;
    }
    after_gap = TRUE;
  }
  rows->ended = TRUE;
  return FALSE;
}

static gboolean
read_ahead (Rows *rows, GError **error)
{
  Record record;

  if (!read_record (rows, &record, error))
    return FALSE;
  g_queue_push_tail (&rows->ahead, record_copy (&record));
  return TRUE;
}

static gsize
measure_record (const Record *record)
{
  gsize size = record->count * sizeof (Cell);

  for (guint i = 0; i < record->count; i++)
    size += record->cells[i].length;
  return size;
}

static gboolean
is_all_quoted (const Record *record)
{
  for (guint i = 0; i < record->count; i++)
    if (record->cells[i].kind != CELL_QUOTED
        && (record->cells[i].length > 0 || i + 1 < record->count))
      return FALSE;
  return TRUE;
}

static void
add_header (Heading *heading, const char *header)
{
  g_ptr_array_add (heading->names, names_make_unique (header, heading->names->len, heading->names));
  g_ptr_array_add (heading->headers, g_utf8_make_valid (header, (gssize) strnlen (header, 200)));
}

static const char *
find_fault (const Record *record)
{
  for (guint i = 0; i < record->count; i++)
    if (cell_get_fault (&record->cells[i]) != NULL)
      return cell_get_fault (&record->cells[i]);
  return record->fault;
}

static gboolean
adopt_layout (Rows *rows, const GPtrArray *sample, const Layout *layout, GError **error)
{
  const Record *header = layout->header >= 0 ? sample->pdata[layout->header] : NULL;
  const Record *first = header ?: sample->pdata[layout->first_data];
  gboolean all_quoted = header != NULL && is_all_quoted (header);
  guint width = first->count;

  if (header != NULL && find_fault (header) != NULL)
    return hw_fail (error, CODE_FILE_INVALID, "Mend the header, and import the file again.",
                    "line %" G_GUINT64_FORMAT ": %s", header->line, find_fault (header));
  rows->heading.has_header = header != NULL;
  rows->heading.means_empty = !all_quoted;
  pattern_init (&rows->pattern, sample, layout);
  for (guint i = layout->first_data; i < sample->len; i++) {
    all_quoted = all_quoted && is_all_quoted (sample->pdata[i]);
    /* A sheet's header ends with its last name, even if the table does not. */
    if (!rows->reader->counted)
      width = MAX (width, layout_measure_extent (sample->pdata[i]));
  }
  rows->normalizer.empty_is_null = all_quoted && !rows->input->options->verbatim;
  for (guint i = 0; i < width; i++)
    add_header (&rows->heading, header != NULL && i < header->count ? header->cells[i].text : "");
  if (header != NULL)
    hw_json_set_integer (rows->input->findings, "header_line", (gint64) header->line);

  for (guint i = 0; i < layout->first_data; i++)
    g_free (g_queue_pop_head (&rows->ahead));
  for (GList *link = rows->ahead.head; link != NULL && rows->normalizer.empty_is_null;
       link = link->next)
    for (guint i = 0; i < ((Record *) link->data)->count; i++)
      if (((Record *) link->data)->cells[i].length == 0)
        ((Record *) link->data)->cells[i] = empty_cell;
  return TRUE;
}

static gboolean
find_table (Rows *rows, GError **error)
{
  g_autoptr (GPtrArray) sample = g_ptr_array_new ();
  guint wanted = rows->heading.keyed ? 1 : SAMPLE_ROWS;
  GError *failure = NULL;
  Layout layout;

  for (gsize size = 0; sample->len < wanted && (size < SAMPLE_BYTES || sample->len < 2)
                       && read_ahead (rows, &failure);
       size += measure_record (rows->ahead.tail->data))
    g_ptr_array_add (sample, rows->ahead.tail->data);
  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (sample->len == 0)
    return hw_fail (error, "IMPORT_CSV_EMPTY", "Check that the export that made it succeeded.",
                    "the file holds no rows");
  if (rows->heading.keyed)
    return TRUE;
  if (!layout_find (&layout, rows->input, sample, rows->expected, error))
    return FALSE;
  if (!preamble_check (sample, &layout, !rows->reader->counted || rows->input->options->pad_rows,
                       error))
    return FALSE;
  return adopt_layout (rows, sample, &layout, error);
}

Rows *
rows_open (Input *input, GHashTable *expected, GError **error)
{
  g_autoptr (Rows) rows = g_new0 (Rows, 1);

  rows->input = input;
  rows->expected = expected;
  rows->normalizer = (Normalizer){ input, .texts = g_ptr_array_new_with_free_func (g_free) };
  rows->heading = (Heading){ g_ptr_array_new_with_free_func (g_free),
                             g_ptr_array_new_with_free_func (g_free), .has_header = TRUE };
  rows->reader = reader_open (input, error);
  if (rows->reader == NULL)
    return NULL;
  rows->normalizer.delimited = rows->reader->counted;
  rows->heading.keyed = rows->reader->keys != NULL;
  rows->heading.means_empty = rows->heading.keyed;
  rows->heading.delimiter = rows->reader->delimiter;
  if (!find_table (rows, error))
    return NULL;
  return g_steal_pointer (&rows);
}

void
rows_free (Rows *rows)
{
  if (rows == NULL)
    return;
  reader_free (rows->reader);
  g_queue_clear_full (&rows->ahead, g_free);
  g_ptr_array_unref (rows->normalizer.texts);
  g_ptr_array_unref (rows->heading.headers);
  g_ptr_array_unref (rows->heading.names);
  g_free (rows->owned);
  g_free (rows);
}

const Heading *
rows_get_heading (const Rows *rows)
{
  return &rows->heading;
}

static gboolean
take_record (Rows *rows, GError **error)
{
  g_clear_pointer (&rows->owned, g_free);
  rows->owned = g_queue_pop_head (&rows->ahead);
  if (rows->owned == NULL)
    return read_record (rows, &rows->current, error);
  rows->current = *rows->owned;
  rows->current.cells =
      memcpy (rows->cells, rows->owned->cells, rows->owned->count * sizeof (Cell));
  return TRUE;
}

/* Files that were joined, and reports with pages, repeat it. */
static gboolean
repeats_header (const Rows *rows, const Record *record)
{
  guint width = rows->pattern.named_width;

  if (!rows->heading.has_header || width < 2 || record->count < width)
    return FALSE;
  for (guint i = 0; i < width; i++)
    if (strcmp (record->cells[i].text, rows->heading.headers->pdata[i]) != 0)
      return FALSE;
  return layout_measure_extent (record) == width;
}

static gboolean
skips_header (Rows *rows, Record *record)
{
  if (!repeats_header (rows, record))
    return FALSE;
  if (!rows->pattern.header_fits) {
    input_note (rows->input, "Lines that repeat the header were left out.");
    return TRUE;
  }
  if (!rows->input->options->verbatim)
    record_set_fault (record, -1,
                      "the row repeats the header, and may as well be data; remove it, or give "
                      "--verbatim to import it");
  return FALSE;
}

/* The record that comes @index places after the next, or NULL. */
static const Record *
peek (Rows *rows, guint index, GError **error)
{
  /* Reading on reuses the memory of the current record. */
  if (rows->owned == NULL) {
    g_queue_push_head (&rows->ahead, record_copy (&rows->current));
    take_record (rows, NULL);
  }
  if (index == rows->ahead.length)
    read_ahead (rows, error);
  return g_queue_peek_nth (&rows->ahead, index);
}

/* Whether only what may be totals and remarks follows. */
static gboolean
is_near_end (Rows *rows, GError **error)
{
  for (guint i = 0; i < MAX_FOOTER_ROWS; i++) {
    const Record *next = peek (rows, i, error);

    if (next == NULL)
      return *error == NULL;
    if (measure_record (next) > SAMPLE_BYTES
        || (!pattern_allows_remark (&rows->pattern, next) && totals_find_label (next) < 0))
      break;
  }
  return FALSE;
}

/* Returns the doubt about the totals in @record, or NULL. */
static const char *
find_totals_fault (Rows *rows, const Record *record, GError **error)
{
  gboolean proven = rows->pattern.classes[totals_find_label (record)] > CLASS_TEXT;
  gboolean stands_out = record != &rows->current || record->after_gap
                        || layout_count_filled (record) < rows->pattern.usual_filled
                        || find_fault (record) != NULL;

  if (!proven && stands_out)
    totals_prove (rows->input, rows->expected, record, &proven, error);
  return proven ? NULL : FAULT_TOTALS;
}

/* Returns why the current record and all that follow may yet be data, or NULL. */
static const char *
find_footer_fault (Rows *rows, GError **error)
{
  gboolean after_totals = FALSE;

  for (guint i = 0; i <= rows->ahead.length; i++) {
    const Record *record = i == 0 ? &rows->current : g_queue_peek_nth (&rows->ahead, i - 1);
    gboolean totals = totals_find_label (record) >= 0;
    const char *doubt = NULL;

    /* A table ends at its totals. */
    if (totals && !after_totals)
      doubt = find_totals_fault (rows, record, error);
    else if (!after_totals && !pattern_proves_remark (&rows->pattern, record))
      doubt = "the row may begin a footer; " LAST_LINE_ADVICE;
    if (doubt != NULL)
      return doubt;
    after_totals = after_totals || totals;
  }
  return NULL;
}

/* Whether the table has ended before the current record. */
static gboolean
meets_footer (Rows *rows, GError **error)
{
  Record *record = &rows->current;
  const char *doubt;

  if (totals_find_label (record) < 0
      && !(record->after_gap && pattern_allows_remark (&rows->pattern, record)))
    return FALSE;
  if (!is_near_end (rows, error))
    return FALSE;
  doubt = find_footer_fault (rows, error);
  if (doubt != NULL) {
    record_set_fault (record, -1, doubt);
    return FALSE;
  }
  input_note (rows->input,
              "The lines from %" G_GUINT64_FORMAT " on were taken for totals or a "
              "footer and left out; --last-line names the last one to import.",
              record->line);
  g_queue_clear_full (&rows->ahead, g_free);
  return TRUE;
}

/* Totals may close a block of rows that others follow. */
static void
watch_for_totals (Rows *rows, GError **error)
{
  const Record *next;

  if (totals_find_label (&rows->current) < 0)
    return;
  next = peek (rows, 0, error);
  if (next == NULL)
    return;
  if (next->after_gap || repeats_header (rows, next) || pattern_names_columns (next))
    record_set_fault (&rows->current, -1, FAULT_TOTALS);
}

/* A second table begins at a blank line or a title among the rows. After the first of those, which
 * may as well part groups of rows, it takes the names of columns to show one. */
static void
watch_for_header (Rows *rows, GError **error)
{
  Record *record = &rows->current;
  gboolean lone =
      (record->count < 2 || record->cells[1].length == 0) && layout_count_filled (record) == 1;
  gboolean after_break = rows->after_break || record->after_gap;
  const Record *next;

  rows->after_break = lone;
  if (lone || !after_break)
    return;
  if (pattern_names_columns (record))
    record_set_fault (record, -1, FAULT_HEADER);
  if (rows->breaks++ > 0)
    return;
  next = peek (rows, 0, error);
  if (next != NULL && pattern_suggests_header (&rows->pattern, record, next))
    record_set_fault (record, -1, FAULT_HEADER);
}

/* Whether the table has ended. If the current record may be no row, it gets a fault. */
static gboolean
meets_end (Rows *rows, GError **error)
{
  GError *failure = NULL;
  gboolean ended;

  if (rows->delivered == 0 || rows->input->options->last_line > 0)
    return FALSE;
  ended = meets_footer (rows, &failure);
  if (!ended && failure == NULL)
    watch_for_totals (rows, &failure);
  if (!ended && failure == NULL)
    watch_for_header (rows, &failure);
  if (failure == NULL)
    return ended;
  g_propagate_error (error, failure);
  return TRUE;
}

static void
fit_to_header (Rows *rows, Record *record)
{
  guint width = rows->heading.headers->len;

  if (record->count > width && layout_measure_extent (record) > width)
    record_set_fault (record, -1,
                      "the row has more values than the header has names; a value that holds the "
                      "delimiter must be in quotes");
  if (record->count < rows->pattern.named_width && rows->reader->counted
      && !rows->input->options->pad_rows)
    record_set_fault (record, (int) record->count,
                      "the row ends before this column; --pad-rows reads what is missing as empty");
  for (guint i = record->count; i < width; i++)
    record->cells[i] = empty_cell;
  record->count = width;
}

const Record *
rows_next (Rows *rows, GError **error)
{
  Record *record = &rows->current;

  do {
    if (!take_record (rows, error))
      return NULL;
  } while (!rows->heading.keyed && skips_header (rows, record));
  if (rows->heading.keyed) {
    while (rows->heading.headers->len < rows->reader->keys->len)
      add_header (&rows->heading, rows->reader->keys->pdata[rows->heading.headers->len]);
  } else if (meets_end (rows, error)) {
    return NULL;
  }
  if (G_UNLIKELY (record->count != rows->heading.headers->len))
    fit_to_header (rows, record);
  if (rows->delivered++ < SAMPLE_ROWS && record->count > 0)
    pattern_learn (&rows->pattern, record);
  return record;
}
