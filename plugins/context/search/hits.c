/* Turns a lane into a result. There is no cursor, so no hit is left out for want of room: the more
 * there are, the sooner their long cells are shortened. */
#include "search.h"

/* Escaping can triple it, and a result may have 1 MiB. */
#define TOTAL_BYTES ((gsize) 280 * 1024)
/* What an HwPage keeps for a cursor. */
#define PAGE_RESERVE 3200
/* A result may have 12 levels, and a cell of a source_record lies under 5. */
#define MAX_CELL_DEPTH 7

typedef struct {
  const Search *search;
  GPtrArray *record;  /* the HwColumns of the origin that are shown */
  gsize bytes;        /* for those, and as many for a chunk's text */
  HwJson *properties; /* by point */
} Reader;

static gboolean
shows (const Search *search, const char *name)
{
  return is_chunk_column (&search->collection, name)
         && hw_json_contains (hw_json_get (search->collection.record, "result_columns"), name);
}

/* A column that has been dropped since is left out, and verify_context_collection tells of it. */
static void
choose_columns (Reader *reader)
{
  const Search *search = reader->search;
  const HwJson *names = hw_json_get (search->collection.record, "result_columns");

  for (guint i = 0; i < hw_table_count_columns (search->origin.table); i++) {
    const HwColumn *column = hw_table_get_column (search->origin.table, i);
    const char *name = hw_column_get_name (column);
    gboolean named = hw_json_contains (names, name) && !is_chunk_column (&search->collection, name);

    if (hw_column_is (column, HW_COLUMN_READABLE)
        && (named
            || (shows (search, "source_record")
                && count_dimensions (hw_column_get_type_sql (column), NULL) < 0)))
      g_ptr_array_add (reader->record, (gpointer) column);
  }
}

/* A page for one row. Making it appends the columns to @query. */
static HwPage *
new_page (const Reader *reader, HwQuery *query)
{
  HwPage *page = hw_page_new (1, reader->bytes + PAGE_RESERVE);

  for (guint i = 0; i < reader->record->len; i++)
    hw_page_select (page, reader->record->pdata[i], query);
  return page;
}

static guint
measure_depth (const HwJson *value)
{
  guint deepest = 0;

  for (guint i = 0; i < hw_json_length (value); i++)
    deepest = MAX (deepest, measure_depth (hw_json_at (value, i)));
  return deepest
         + (hw_json_kind (value) == HW_JSON_ARRAY || hw_json_kind (value) == HW_JSON_OBJECT);
}

/* A page's row is rendered already, and is read again to be taken apart. */
static HwJson *
read_record (const Reader *reader, const HwResult *result, guint row)
{
  g_autoptr (HwQuery) unused = hw_query_new ("");
  g_autoptr (HwPage) page = new_page (reader, unused);
  g_autofree char *text = NULL;
  HwJson *record;

  if (reader->record->len == 0 || !hw_page_add_row (page, result, row))
    return hw_json_new_object ();
  text = hw_json_to_string (hw_json_at (hw_page_get_items (page), 0), HW_JSON_COMPACT);
  record = hw_json_parse (text, -1, NULL);
  for (guint i = 0; i < hw_json_length (record); i++)
    if (measure_depth (hw_json_at (record, i)) > MAX_CELL_DEPTH)
      hw_json_set_string (
          hw_json_set_object (record, hw_column_get_name (reader->record->pdata[i])), "$json",
          hw_result_get_text_at (result, row, i));
  return record;
}

static HwJson *
describe_chunk (const Reader *reader, const HwResult *result, guint row, const HwJson *record)
{
  const Search *search = reader->search;
  const HwJson *names = hw_json_get (search->collection.record, "result_columns");
  const char *content = hw_result_get_text_at (result, row, reader->record->len + 2);
  HwJson *properties = hw_json_new_object ();

  for (guint i = 0; i < hw_json_length (names); i++)
    if (!is_chunk_column (&search->collection, get_item (names, i)))
      set_copy (properties, get_item (names, i), hw_json_get (record, get_item (names, i)));
  if (shows (search, "content") && strlen (content) > reader->bytes) {
    g_autofree char *start =
        g_strndup (content, g_utf8_find_prev_char (content, content + reader->bytes) - content);

    hw_json_set_string (hw_json_set_object (properties, "content"), "$truncated", start);
  } else if (shows (search, "content")) {
    hw_json_set_string (properties, "content", content);
  }
  if (shows (search, "source_key"))
    hw_json_set_string (properties, "source_key",
                        hw_result_get_text_at (result, row, reader->record->len + 1));
  if (shows (search, "chunk_index"))
    hw_json_set_integer (
        properties, "chunk_index",
        g_ascii_strtoll (hw_result_get_text_at (result, row, reader->record->len + 3), NULL, 10));
  if (shows (search, "source_record"))
    set_copy (properties, "source_record", record);
  return properties;
}

static gboolean
take_row (const HwResult *result, guint row, gpointer data)
{
  const Reader *reader = data;
  g_autoptr (HwJson) record = read_record (reader, result, row);

  hw_json_set (reader->properties, hw_result_get_text_at (result, row, reader->record->len),
               reader->search->collection.chunks != NULL
                   ? describe_chunk (reader, result, row, record)
                   : g_steal_pointer (&record));
  return TRUE;
}

static gboolean
read_properties (Reader *reader, const Lane *lane, GError **error)
{
  const Search *search = reader->search;
  g_autoptr (HwJson) ids = hw_json_new_array ();
  g_autofree char *list = NULL;
  HwQuery *query = hw_query_new ("SELECT shown.*, p.point_id");

  for (guint i = 0; i < lane->hits->len; i++)
    hw_json_append (ids, hw_json_new_integer (lane_get (lane, i)->point));
  if (search->collection.chunks != NULL)
    hw_query_append (query, ", %S, pg_catalog.left (c.content, %d), c.chunk_index",
                     origin_key_text (&search->origin, "p"), (int) reader->bytes + 1);
  search_append_from (search, query, NULL, NULL);
  /* A page's columns have no alias, so they are selected where the origin's come first. */
  hw_query_append (query, ", LATERAL (SELECT ");
  hw_page_free (new_page (reader, query));
  hw_query_append (query, " FROM (SELECT");
  for (guint i = 0; i < reader->record->len; i++)
    hw_query_append (query, "%S s.%I", i > 0 ? "," : "",
                     hw_column_get_name (reader->record->pdata[i]));
  hw_query_append (query, ") AS own) AS shown WHERE p.point_id = ANY (%V)",
                   list = format_ids (ids));
  return search_stream (search, query, take_row, reader, error);
}

static HwJson *
describe_hit (const Search *search, const Hit *hit, guint rank, const char *score_kind,
              const char *metric)
{
  HwJson *shown = hw_json_new_object (), *source;

  hw_json_set_integer (shown, "point_id", hit->point);
  source = hw_json_set_object (shown, "source");
  hw_json_set_string (source, "schema", search->collection.schema);
  hw_json_set_string (source, "table", search->collection.table);
  hw_json_set_string (source, "id", hit->key);
  hw_json_set_integer (shown, "rank", rank);
  hw_json_set (shown, "score", hw_json_new_double (hit->score));
  hw_json_set_string (shown, "score_kind", score_kind);
  hw_json_set_string (shown, "metric", metric);
  if (strcmp (score_kind, "rrf") == 0)
    hw_json_set_integer (shown, "rrf_k", RRF_K);
  if (hit->group != NULL) {
    hw_json_set_string (shown, "group_value", hit->group);
    hw_json_set_integer (shown, "group_rank", hit->group_rank);
  }
  return shown;
}

static HwJson *
begin_answer (const Search *search)
{
  HwJson *collection = hw_json_set_object (search->result, "collection");

  hw_json_set_string (collection, "id", search->collection.id);
  hw_json_set_string (collection, "name", search->collection.name);
  return hw_json_set_array (search->result, "results");
}

gboolean
answer_ranked (const Search *search, const Lane *lane, const char *mode, const char *score_kind,
               const char *metric, GError **error)
{
  g_autoptr (GPtrArray) record = g_ptr_array_new ();
  g_autoptr (HwJson) properties = hw_json_new_object ();
  gboolean bare = hw_json_length (hw_json_get (search->collection.record, "result_columns")) == 0;
  gsize share =
      TOTAL_BYTES / MAX (lane->hits->len, 1) / (search->collection.chunks != NULL ? 2 : 1);
  Reader reader = { search, record, MIN (share, hw_call_get_page_bytes (search->call) / 4),
                    properties };
  HwJson *results = begin_answer (search);

  choose_columns (&reader);
  if (!bare && lane->hits->len > 0 && !read_properties (&reader, lane, error))
    return FALSE;
  for (guint i = 0; i < lane->hits->len; i++) {
    HwJson *own = bare ? hw_json_new_object ()
                       : hw_json_steal (properties, DIGITS (lane_get (lane, i)->point));

    /* Without any, it has changed in the moment since it was ranked. */
    if (own != NULL)
      hw_json_set (
          hw_json_append (results, describe_hit (search, lane_get (lane, i),
                                                 hw_json_length (results) + 1, score_kind, metric)),
          "properties", own);
  }
  hw_json_set_string (search->result, "mode", mode);
  hw_json_set_array (search->result, "warnings");
  return TRUE;
}

void
answer_scored (const Search *search, const Lane *lane)
{
  HwJson *results = begin_answer (search);

  for (guint i = 0; i < lane->hits->len; i++) {
    HwJson *shown = hw_json_append (results, hw_json_new_object ());

    hw_json_set_integer (shown, "point_id", lane_get (lane, i)->point);
    hw_json_set_string (shown, "source_key", lane_get (lane, i)->key);
    hw_json_set (shown, "score", hw_json_new_double (lane_get (lane, i)->score));
  }
}
