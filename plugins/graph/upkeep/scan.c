/* Watches the tables, and streams them into a base. */
#include "upkeep.h"

/* About what libpq takes for each cell of a batch. */
#define CELL_BYTES 48

typedef struct {
  HwOperation *operation;
  HwConnection *connection;
  Base *base;
  gint64 batch_size, rows;
  gsize limit;
} Scan;

typedef struct {
  Base *base;
  guint space;
  const HwResult *rows;
} Batch;

static GStrv
dup_names (const HwJson *names, guint first)
{
  GStrv list = g_new0 (char *, hw_json_length (names) + 1);

  for (guint i = first; i < hw_json_length (names); i++)
    list[i - first] = g_strdup (hw_json_string_at (names, i));
  return list;
}

gboolean
drop_watches (HwConnection *connection, const HwJson *kept, GError **error)
{
  g_autoptr (HwJson) record = record_load (connection, error);
  const HwJson *names = hw_json_get (record, "watches");

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    g_autoptr (HwResult) done = NULL;

    if (hw_json_contains (kept, name))
      continue;
    if (!hw_feed_unwatch (connection, name, error))
      return FALSE;
    done = hw_connection_write (connection,
                                "UPDATE howdah.graph SET watches = array_remove (watches, $1)",
                                HW_PARAMETERS (name), error);
    if (done == NULL)
      return FALSE;
  }
  return record != NULL;
}

/* Its name is recorded first, so that no crash can leave triggers that nothing knows of. */
static HwFeed *
watch (HwConnection *connection, const Inspection *inspection, const Space *space, const char *name,
       GError **error)
{
  g_autoptr (HwJson) used =
      list_used_columns (inspection->configuration, space->registration, FALSE);
  g_auto (GStrv) key = dup_names (space->id_columns, 0),
                 columns = dup_names (used, hw_json_length (space->id_columns));
  g_autoptr (HwResult) noted = hw_connection_write (
      connection, "UPDATE howdah.graph SET watches = watches || $1::text WHERE $1 <> ALL (watches)",
      HW_PARAMETERS (name), error);
  HwFeed *feed = noted != NULL ? hw_feed_watch (connection, name, space->schema, space->table,
                                                (const char *const *) key,
                                                (const char *const *) columns, 0, error)
                               : NULL;

  if (hw_error_is (*error, HW_CODE_FEED_PRIVILEGE))
    hw_error_set_code (error, CODE_PRIVILEGE);
  return feed;
}

static GPtrArray *
watch_all (HwConnection *connection, const Inspection *inspection, const Layout *layout,
           GError **error)
{
  g_autoptr (GPtrArray) feeds = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_feed_free);
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < layout->n_tables; i++) {
    g_autofree char *name = g_strconcat ("graph/", layout->spaces[i].sql, NULL);
    HwFeed *feed = watch (connection, inspection, &layout->spaces[i], name, error);

    if (feed == NULL)
      return NULL;
    g_ptr_array_add (feeds, feed);
    hw_json_append_string (names, name);
  }
  return drop_watches (connection, names, error) ? g_steal_pointer (&feeds) : NULL;
}

static gboolean
check_memory (const Scan *scan, const Space *space, GError **error)
{
  if (base_measure (scan->base) <= scan->limit)
    return TRUE;
  hw_fail (error, CODE_BUILD_FAILED,
           "Register fewer tables, or raise graph_memory_limit_mb with update_graph_system.",
           "the graph would take more than its %d MB of memory; that was reached in %s",
           (int) (scan->limit / MEBIBYTE), space->sql);
  hw_error_set_variant (error, "memory_limit_exceeded");
  return FALSE;
}

/* Takes @query, which has only columns that the inspection has checked. */
static HwResult *
fetch (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  hw_query_vouch (query);
  return hw_connection_run (connection, query, error);
}

static gpointer
put_batch (gpointer data)
{
  const Batch *batch = data;
  guint width = batch->base->layout->spaces[batch->space].links->len + 1,
        n_rows = hw_result_count_rows (batch->rows);
  g_autofree const char **ids = g_new (const char *, (gsize) KEYS_AHEAD *width);

  for (guint first = 0; first < n_rows; first += KEYS_AHEAD) {
    guint count = MIN (KEYS_AHEAD, n_rows - first);

    for (guint row = 0; row < count; row++)
      for (guint i = 0; i < width; i++)
        ids[row * width + i] = hw_result_get_text_at (batch->rows, first + row, i);
    base_put_rows (batch->base, batch->space, ids, count);
  }
  return NULL;
}

/* A second thread puts each batch into the base while PostgreSQL reads the next. */
static gboolean
scan_table (Scan *scan, guint number, GError **error)
{
  const Space *space = &scan->base->layout->spaces[number];
  /* Two batches are in memory beside the graph, and get an eighth of the limit at most. */
  guint batch_size = (guint) CLAMP (scan->limit / 16 / CELL_BYTES / (space->links->len + 1), 1,
                                    (gsize) scan->batch_size);
  HwQuery *query = hw_query_new ("DECLARE rows NO SCROLL CURSOR FOR SELECT ");
  g_autoptr (HwResult) next = NULL;

  append_id (space, query);
  append_targets (space, query);
  hw_query_append (query, " FROM %S AS t", space->sql);
  hw_result_free (fetch (scan->connection, query, error));
  if (*error == NULL)
    next = fetch (scan->connection, hw_query_new ("FETCH %d FROM rows", batch_size), error);
  while (next != NULL && hw_result_count_rows (next) > 0 && *error == NULL) {
    g_autoptr (HwResult) rows = next;
    Batch batch = { scan->base, number, rows };
    GThread *thread = g_thread_new ("graph-build", put_batch, &batch);

    next = fetch (scan->connection, hw_query_new ("FETCH %d FROM rows", batch_size), error);
    g_thread_join (thread);
    scan->rows += hw_result_count_rows (rows);
    hw_operation_set_progress (scan->operation, scan->rows, -1);
    if (next != NULL)
      check_memory (scan, space, error);
  }
  return *error == NULL && hw_connection_execute (scan->connection, error, "CLOSE rows");
}

Base *
scan_tables (HwOperation *operation, HwConnection *connection, const Inspection *inspection,
             GError **error)
{
  g_autoptr (Base) base = base_new (inspection->definition);
  g_autoptr (GPtrArray) feeds = watch_all (connection, inspection, base->layout, error);
  HwJson *positions = hw_json_set_array (base->facts, "positions");
  Scan scan = { operation, connection,
                base,      get_setting (inspection->record, "graph_build_batch_size"),
                0,         get_setting (inspection->record, "graph_memory_limit_mb") * MEBIBYTE };

  if (feeds == NULL || !hw_connection_begin (connection, HW_ACCESS_SNAPSHOT, error))
    return NULL;
  hw_operation_set_stage (operation, "reading");
  for (guint i = 0; i < feeds->len; i++) {
    g_autofree char *position = hw_feed_take_position (feeds->pdata[i], connection, error);

    if (position == NULL || !scan_table (&scan, i, error))
      return NULL;
    hw_json_append_string (positions, position);
  }
  hw_connection_rollback (connection);
  hw_operation_set_progress (operation, scan.rows, scan.rows);
  hw_operation_set_stage (operation, "linking");
  base_finish (base);
  return g_steal_pointer (&base);
}
