/* Reads what hits show of their rows. There is no cursor, so no hit is left out for want of room:
 * the more there are, the sooner their long cells are shortened. */
#include "search.h"

/* Escaping can triple it, and a result may have 1 MiB. */
#define TOTAL_BYTES ((gsize) 280 * 1024)
/* What an HwPage keeps for a cursor. */
#define PAGE_RESERVE 3200
/* The result, its list, a hit, its properties and their source_record. */
#define CELL_DEPTH 5

typedef struct {
  const Search *search;
  const HwJson *names;
  GPtrArray *record; /* the HwColumns of the source that are shown */
  gsize bytes;       /* for those, and as many for a chunk's text */
  HwPage *page;
  Lane *lane;
} PropertyReader;

/* The cells that follow those of the record. */
enum {
  CELL_POINT,
  CELL_KEY,
  CELL_SCORE,
  CELL_CONTENT,
  CELL_CHUNK_INDEX
};

static gboolean
shows (const PropertyReader *reader, const char *name)
{
  return reader->search->collection.chunks != NULL && hw_json_contains (reader->names, name);
}

/* A column that has been dropped since is left out, and verify_context_collection tells of it. */
static GPtrArray *
choose_columns (const Search *search)
{
  const HwJson *names = search->collection.result_columns;
  gboolean whole = search->collection.chunks != NULL && hw_json_contains (names, "source_record");
  /* Without the right to read rows, the whole record is only what was named of it. */
  g_autoptr (HwJson) open = whole && !hw_call_require_scope (search->call, SCOPE_ROWS, NULL)
                                ? collection_list_open_columns (&search->collection)
                                : NULL;
  GPtrArray *record = g_ptr_array_new ();

  for (guint i = 0; i < hw_table_count_columns (search->source.table); i++) {
    const HwColumn *column = hw_table_get_column (search->source.table, i);
    const char *name = hw_column_get_name (column);
    gboolean named = hw_json_contains (names, name) && !is_chunk_column (&search->collection, name);

    if (open != NULL && !hw_json_contains (open, name))
      continue;
    if (hw_column_is (column, HW_COLUMN_READABLE)
        && (named || (whole && !hw_column_is (column, HW_COLUMN_VECTOR))))
      g_ptr_array_add (record, (gpointer) column);
  }
  return record;
}

/* Takes @record. */
static HwJson *
describe_chunk (const PropertyReader *reader, const HwResult *result, guint row, HwJson *record)
{
  guint first = reader->record->len;
  const char *content = hw_result_get_text_at (result, row, first + CELL_CONTENT);
  HwJson *properties = hw_json_new_object ();

  for (guint i = 0; i < hw_json_length (reader->names); i++)
    if (!is_chunk_column (&reader->search->collection, hw_json_string_at (reader->names, i)))
      hw_json_set_copy (properties, hw_json_string_at (reader->names, i),
                        hw_json_get (record, hw_json_string_at (reader->names, i)));
  if (shows (reader, "content") && strlen (content) > reader->bytes) {
    g_autofree char *start =
        g_strndup (content, g_utf8_find_prev_char (content, content + reader->bytes) - content);

    hw_json_set_string (hw_json_set_object (properties, "content"), "$truncated", start);
  } else if (shows (reader, "content")) {
    hw_json_set_string (properties, "content", content);
  }
  if (shows (reader, "source_key"))
    hw_json_set_string (properties, "source_key",
                        hw_result_get_text_at (result, row, first + CELL_KEY));
  if (shows (reader, "chunk_index"))
    hw_json_set_integer (
        properties, "chunk_index",
        g_ascii_strtoll (hw_result_get_text_at (result, row, first + CELL_CHUNK_INDEX), NULL, 10));
  if (shows (reader, "source_record"))
    hw_json_set (properties, "source_record", record);
  else
    hw_json_free (record);
  return properties;
}

static gboolean
take_row (const HwResult *result, guint row, gpointer data)
{
  const PropertyReader *reader = data;
  Hit *hit = lane_add (reader->lane, result, row, reader->record->len);
  HwJson *record;

  if (hit == NULL)
    return TRUE;
  /* A page for which nothing was selected would give every cell. */
  record = reader->record->len > 0 ? hw_page_read_row (reader->page, result, row, CELL_DEPTH)
                                   : hw_json_new_object ();
  hit->properties = reader->search->collection.chunks != NULL
                        ? describe_chunk (reader, result, row, record)
                        : record;
  return TRUE;
}

HwQuery *
properties_begin (const Search *search)
{
  return hw_query_new ("SELECT shown.*, point_id, key, score%S FROM (SELECT p.point_id, %S, ",
                       search->collection.chunks != NULL ? ", content, chunk_index" : "",
                       source_key_text (&search->source, "p"));
}

/* The cells are cut only outside, and so only for the rows that come out on top. */
void
properties_append_cells (const Search *search, HwQuery *query)
{
  g_autoptr (GPtrArray) record = choose_columns (search);

  if (search->collection.chunks != NULL)
    hw_query_append (query, ", c.content, c.chunk_index");
  for (guint i = 0; i < record->len; i++)
    hw_query_append (query, ", s.%I AS cell_%d", hw_column_get_name (record->pdata[i]), i);
}

gboolean
properties_finish (const Search *search, HwQuery *query, guint count, Lane *lane, GError **error)
{
  g_autoptr (GPtrArray) record = choose_columns (search);
  gsize share = TOTAL_BYTES / MAX (count, 1) / (search->collection.chunks != NULL ? 2 : 1);
  gsize bytes = MIN (share, hw_call_get_page_bytes (search->call) / 4);
  g_autoptr (HwPage) page = hw_page_new (count, bytes + PAGE_RESERVE);
  PropertyReader reader = { search, search->collection.result_columns, record, bytes, page, lane };

  /* A page's columns have no alias, so they are selected where they have their own names again. */
  hw_query_append (query, ") AS hit (point_id, key, score), LATERAL (SELECT ");
  for (guint i = 0; i < record->len; i++)
    hw_page_select (page, record->pdata[i], query);
  hw_query_append (query, " FROM (SELECT");
  for (guint i = 0; i < record->len; i++)
    hw_query_append (query, "%S hit.cell_%d AS %I", i > 0 ? "," : "", i,
                     hw_column_get_name (record->pdata[i]));
  hw_query_append (query, ") AS own) AS shown");
  return search_stream (search, query, take_row, &reader, error);
}

gboolean
properties_fill (const Search *search, Lane *lane, GError **error)
{
  g_autoptr (HwJson) ids = hw_json_new_array ();
  g_autoptr (Lane) found = lane_new (FALSE);
  g_autofree char *list = NULL;
  HwQuery *query;

  for (guint i = 0; i < lane->hits->len; i++)
    if (lane_get (lane, i)->properties == NULL)
      hw_json_append (ids, hw_json_new_integer (lane_get (lane, i)->point));
  if (hw_json_length (ids) == 0)
    return TRUE;
  list = format_ids (ids);
  query = properties_begin (search);
  hw_query_append (query, "0");
  properties_append_cells (search, query);
  search_append_from (search, query, NULL, NULL);
  hw_query_append (query, " WHERE p.point_id = ANY (%V)", list);
  if (!properties_finish (search, query, lane->hits->len, found, error))
    return FALSE;
  for (guint i = 0; i < found->hits->len; i++)
    for (guint j = 0; j < lane->hits->len; j++)
      if (lane_get (lane, j)->point == lane_get (found, i)->point
          && lane_get (lane, j)->properties == NULL)
        lane_get (lane, j)->properties = hw_json_copy (lane_get (found, i)->properties);
  return TRUE;
}
