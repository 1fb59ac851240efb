/* Fills the overlay from the change feed. All tables are read in one snapshot and applied at once,
 * so that no walk sees half of a transaction. */
#include "upkeep.h"

typedef struct {
  HwConnection *connection;
  const Layout *layout;
  gint64 batch_size, keys_left;
  GPtrArray *batches; /* HwResults */
  GArray *spaces;     /* of each of those */
} ChangeReader;

static gboolean
require_rebuild (GError **error, const char *cause)
{
  return hw_fail (error, CODE_REBUILD_REQUIRED, "Call build_graph.", "%s", cause);
}

/* Each row has the id, whether it is still there, and the targets. */
static gboolean
read_rows (ChangeReader *reader, guint number, GStrv changed, GError **error)
{
  const Space *space = &reader->layout->spaces[number];
  g_autoptr (HwJson) keys = hw_json_new_array ();
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");
  HwResult *rows;

  for (GStrv key = changed; *key != NULL; key++)
    hw_json_append (keys, hw_feed_split_key (*key) ?: hw_json_new_array ());
  reader->keys_left -= hw_json_length (keys);
  if (reader->keys_left < 0)
    return require_rebuild (
        error, "more rows have changed at once than graph_maintenance_ingest_max_rows");
  append_wanted_id (space, query);
  hw_query_append (query, ", found.*");
  append_wanted (space, query, keys);
  hw_query_append (query, " LEFT JOIN LATERAL (SELECT true");
  append_targets (space, query);
  append_lookup (space, query);
  hw_query_append (query, " LIMIT 1) AS found ON true");
  hw_query_vouch (query);
  rows = hw_connection_run (reader->connection, query, error);
  if (rows == NULL)
    return FALSE;
  g_ptr_array_add (reader->batches, rows);
  g_array_append_val (reader->spaces, number);
  return TRUE;
}

static gboolean
read_changes (ChangeReader *reader, guint space, char **position, GError **error)
{
  for (gboolean more = TRUE; more;) {
    char *next = NULL;
    g_auto (GStrv) changed = hw_feed_read (reader->connection, *position,
                                           (guint) reader->batch_size, &next, &more, error);

    if (changed == NULL)
      return FALSE;
    g_free (*position);
    *position = next;
    if (*changed != NULL && !read_rows (reader, space, changed, error))
      return FALSE;
  }
  return TRUE;
}

static void
apply (Overlay *overlay, guint space, const HwResult *rows)
{
  guint count = hw_result_count_columns (rows) - 1;
  g_autofree const char **ids = g_new (const char *, count);

  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    for (guint i = 0; i < count; i++)
      ids[i] = hw_result_get_text_at (rows, row, i + (i > 0));
    overlay_put (overlay, space, ids, hw_result_get_text_at (rows, row, 1) != NULL);
  }
}

static GStrv
dup_positions (Live *live)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&live->mutex);

  return g_strdupv (live->positions);
}

/* Returns the positions, and sets which of them have changes and whether any does. */
static GStrv
poll_feed (Live *live, HwConnection *connection, gboolean *changed, gboolean *any, GError **error)
{
  g_auto (GStrv) positions = dup_positions (live);

  *any = FALSE;
  if (!hw_feed_poll (connection, (const char *const *) positions, changed, error))
    return NULL;
  for (guint i = 0; positions[i] != NULL; i++)
    *any = *any || changed[i];
  return g_steal_pointer (&positions);
}

static gboolean
catch_up (Live *live, HwConnection *connection, const HwJson *record, gboolean *changed,
          GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&live->following);
  g_autoptr (GPtrArray) batches = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_result_free);
  g_autoptr (GArray) spaces = g_array_new (FALSE, FALSE, sizeof (guint));
  ChangeReader reader = { connection,
                          live->overlay.layout,
                          get_setting (record, "graph_sync_batch_size"),
                          get_setting (record, "graph_maintenance_ingest_max_rows"),
                          batches,
                          spaces };
  gboolean any;
  g_auto (GStrv) positions = hw_connection_begin (connection, HW_ACCESS_SNAPSHOT, error)
                                 ? poll_feed (live, connection, changed, &any, error)
                                 : NULL;
  gboolean done = positions != NULL;

  reader.batch_size = MIN (reader.batch_size, reader.keys_left + 1);
  for (guint i = 0; done && positions[i] != NULL; i++)
    done = !changed[i] || read_changes (&reader, i, &positions[i], error);
  hw_connection_rollback (connection);
  if (!done || !any)
    return done;
  g_rw_lock_writer_lock (&live->lock);
  for (guint i = 0; i < batches->len; i++)
    apply (&live->overlay, g_array_index (spaces, guint, i), batches->pdata[i]);
  g_rw_lock_writer_unlock (&live->lock);
  g_mutex_lock (&live->mutex);
  g_strfreev (live->positions);
  live->positions = g_steal_pointer (&positions);
  g_mutex_unlock (&live->mutex);
  return TRUE;
}

static gboolean
check_room (Live *live, const HwJson *record, GError **error)
{
  g_autoptr (GRWLockReaderLocker) lock = g_rw_lock_reader_locker_new (&live->lock);

  if (live->overlay.bytes <= get_setting (record, "graph_max_overlay_memory_mb") * MEBIBYTE)
    return TRUE;
  return require_rebuild (error, "the pending changes take more than graph_max_overlay_memory_mb");
}

/* The first poll needs neither a lock nor a transaction, and mostly finds nothing. */
static gboolean
follow_feed (Live *live, HwConnection *connection, const Inspection *inspection, GError **error)
{
  g_autofree gboolean *changed = g_new0 (gboolean, hw_json_length (inspection->tables) + 1);
  gboolean any;
  g_auto (GStrv) positions = poll_feed (live, connection, changed, &any, error);

  if (positions == NULL)
    return FALSE;
  if (!any)
    return TRUE;
  if (!catch_up (live, connection, inspection->record, changed, error))
    return FALSE;
  return check_room (live, inspection->record, error);
}

gboolean
live_refresh (Live *live, HwConnection *connection, const Inspection *inspection, GError **error)
{
  if (!check_built (inspection, error))
    return FALSE;
  if (live == NULL || !hw_json_equal (live->overlay.layout->definition, inspection->definition))
    return require_rebuild (
        error, "the graph's file is missing, damaged, or of earlier settings or policies");
  if (!check_room (live, inspection->record, error))
    return FALSE;
  if (follow_feed (live, connection, inspection, error))
    return TRUE;
  if (hw_error_is (*error, HW_CODE_FEED_RESCAN))
    hw_error_set_code (error, CODE_REBUILD_REQUIRED);
  return FALSE;
}
