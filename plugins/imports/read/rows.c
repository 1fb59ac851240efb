#include "rows.h"
#include "layout.h"
#include "names.h"
#include "tidy.h"

#define SAMPLE_ROWS 200
#define SAMPLE_BYTES ((gsize) 1024 * 1024)
#define MAX_FOOTER_ROWS 10

struct Rows {
  Input *input;
  Reader *reader;
  Tidier tidier;
  Heading heading;
  guint named_width; /* up to the last column that has a header */
  gboolean ended;

  GQueue ahead; /* copies of records that were read before their turn */
  Record current;
  Record *owned;
  Cell cells[MAX_COLUMNS];

  /* Of an earlier row, to tell totals by. */
  guint usual_filled;
  gboolean begins_typed;
  guint64 delivered;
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
        && (tidy_record (&rows->tidier, record) || rows->heading.keyed)) {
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
weigh (const Record *record)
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

static gboolean
adopt_layout (Rows *rows, const GPtrArray *sample, const Layout *layout, GError **error)
{
  const Record *header = layout->header >= 0 ? sample->pdata[layout->header] : NULL;
  const Record *first = header ?: sample->pdata[layout->first_data];
  gboolean all_quoted = header != NULL && is_all_quoted (header);
  guint width = first->count;

  if (header != NULL && header->fault != NULL)
    return hw_fail (error, CODE_FILE_INVALID, "Mend the header, and import the file again.",
                    "line %" G_GUINT64_FORMAT ": %s", header->line, header->fault);
  rows->heading.has_header = header != NULL;
  rows->heading.means_empty = !all_quoted;
  rows->named_width = header != NULL ? layout_measure_extent (header) : width;
  for (guint i = layout->first_data; i < sample->len; i++) {
    all_quoted = all_quoted && is_all_quoted (sample->pdata[i]);
    /* A sheet's header ends with its last name, even if the table does not. */
    if (!rows->reader->counted)
      width = MAX (width, layout_measure_extent (sample->pdata[i]));
  }
  rows->tidier.empty_is_null = all_quoted && !rows->input->options->verbatim;
  for (guint i = 0; i < width; i++)
    add_header (&rows->heading, header != NULL && i < header->count ? header->cells[i].text : "");
  if (header != NULL)
    hw_json_set_integer (rows->input->findings, "header_line", (gint64) header->line);

  for (guint i = 0; i < layout->first_data; i++)
    g_free (g_queue_pop_head (&rows->ahead));
  for (GList *link = rows->ahead.head; link != NULL && rows->tidier.empty_is_null;
       link = link->next)
    for (guint i = 0; i < ((Record *) link->data)->count; i++)
      if (((Record *) link->data)->cells[i].length == 0)
        ((Record *) link->data)->cells[i] = empty_cell;
  return TRUE;
}

static gboolean
find_table (Rows *rows, GHashTable *expected, GError **error)
{
  g_autoptr (GPtrArray) sample = g_ptr_array_new ();
  guint wanted = rows->heading.keyed ? 1 : SAMPLE_ROWS;
  GError *failure = NULL;
  Layout layout;

  for (gsize size = 0; sample->len < wanted && (size < SAMPLE_BYTES || sample->len < 2)
                       && read_ahead (rows, &failure);
       size += weigh (rows->ahead.tail->data))
    g_ptr_array_add (sample, rows->ahead.tail->data);
  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (sample->len == 0)
    return hw_fail (error, "IMPORT_CSV_EMPTY", "Check that the export that made it succeeded.",
                    "the file holds no rows");
  return rows->heading.keyed
         || (layout_find (&layout, rows->input, sample, expected, error)
             && adopt_layout (rows, sample, &layout, error));
}

Rows *
rows_open (Input *input, GHashTable *expected, GError **error)
{
  g_autoptr (Rows) rows = g_new0 (Rows, 1);

  rows->input = input;
  rows->tidier = (Tidier){ input, .texts = g_ptr_array_new_with_free_func (g_free) };
  rows->heading = (Heading){ g_ptr_array_new_with_free_func (g_free),
                             g_ptr_array_new_with_free_func (g_free), .has_header = TRUE };
  if ((rows->reader = reader_open (input, error)) == NULL)
    return NULL;
  rows->tidier.delimited = rows->reader->counted;
  rows->heading.keyed = rows->heading.means_empty = rows->reader->keys != NULL;
  rows->heading.delimiter = rows->reader->delimiter;
  return find_table (rows, expected, error) ? g_steal_pointer (&rows) : NULL;
}

void
rows_free (Rows *rows)
{
  if (rows == NULL)
    return;
  reader_free (rows->reader);
  g_queue_clear_full (&rows->ahead, g_free);
  g_ptr_array_unref (rows->tidier.texts);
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
  if ((rows->owned = g_queue_pop_head (&rows->ahead)) == NULL)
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
  if (!rows->heading.has_header || rows->named_width < 2 || record->count < rows->named_width)
    return FALSE;
  for (guint i = 0; i < rows->named_width; i++)
    if (strcmp (record->cells[i].text, rows->heading.headers->pdata[i]) != 0)
      return FALSE;
  return TRUE;
}

/* "Generated on ...", below a blank line. */
static gboolean
is_remark (const Rows *rows, const Record *record)
{
  return rows->named_width > 1 && record->fault == NULL && layout_measure_extent (record) == 1
         && !layout_is_typed (&record->cells[0]) && strchr (record->cells[0].text, ' ') != NULL;
}

/* Whether only totals and remarks follow. */
static gboolean
is_near_end (Rows *rows, GError **error)
{
  /* Reading on reuses the memory of the current record. */
  if (rows->owned == NULL) {
    g_queue_push_head (&rows->ahead, record_copy (&rows->current));
    take_record (rows, NULL);
  }
  for (guint i = 0; i < MAX_FOOTER_ROWS; i++) {
    const Record *next;

    if (i == rows->ahead.length && !read_ahead (rows, error))
      return TRUE;
    next = g_queue_peek_nth (&rows->ahead, i);
    if (weigh (next) > SAMPLE_BYTES
        || (!is_remark (rows, next) && !layout_looks_like_totals (next)))
      break;
  }
  return FALSE;
}

/* Whether the table has ended before the current record. */
static gboolean
meets_footer (Rows *rows, GError **error)
{
  Record *record = &rows->current;
  gboolean totals = layout_looks_like_totals (record);

  if ((!totals && !(record->after_gap && is_remark (rows, record))) || rows->delivered == 0
      || rows->input->options->last_line > 0 || !is_near_end (rows, error))
    return FALSE;
  /* There is a company called Total. */
  if (totals && !record->after_gap && !rows->begins_typed
      && layout_count_filled (record) >= rows->usual_filled) {
    record_set_fault (record, -1,
                      "the row may be one of totals; give --last-line the line before it to leave "
                      "it out, or its own to import it");
    return FALSE;
  }
  input_note (rows->input,
              "The lines from %" G_GUINT64_FORMAT " on were taken for totals or a "
              "footer and left out; --last-line names the last one to import.",
              record->line);
  g_queue_clear_full (&rows->ahead, g_free);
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
  if (record->count < rows->named_width && rows->reader->counted && !rows->input->options->pad_rows)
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

  for (;;) {
    if (!take_record (rows, error))
      return NULL;
    if (rows->heading.keyed || !repeats_header (rows, record))
      break;
    input_note (rows->input, "Lines that repeat the header were left out.");
  }
  if (rows->heading.keyed) {
    while (rows->heading.headers->len < rows->reader->keys->len)
      add_header (&rows->heading, rows->reader->keys->pdata[rows->heading.headers->len]);
  } else if (meets_footer (rows, error)) {
    return NULL;
  }
  if (G_UNLIKELY (record->count != rows->heading.headers->len))
    fit_to_header (rows, record);
  if (rows->delivered++ < SAMPLE_ROWS && record->count > 0) {
    rows->usual_filled = layout_count_filled (record);
    rows->begins_typed = layout_is_typed (&record->cells[0]);
  }
  return record;
}
