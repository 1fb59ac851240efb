#include "follower.h"

#define KEYS_AT_ONCE 2000
/* Under a steady stream of writes there would be no end. What is left brings the next round. */
#define MAX_STEPS 50

gboolean
follower_stop (HwConnection *connection, const char *id, GError **error)
{
  g_autofree char *name = g_strconcat ("context/", id, NULL);

  return hw_feed_unwatch (connection, name, error);
}

static gboolean
watch (const Follower *follower, HwConnection *connection, HwFeed **feed, GError **error)
{
  const Source *source = follower->source;
  g_autofree char *name = g_strconcat ("context/", follower->id, NULL);
  g_autofree const char **key = g_new0 (const char *, hw_json_length (source->key_columns) + 1);
  g_autoptr (GError) failure = NULL;

  if (follower->columns == NULL)
    return follower_stop (connection, follower->id, error);
  for (guint i = 0; i < hw_json_length (source->key_columns); i++)
    key[i] = hw_json_string_at (source->key_columns, i);
  *feed = hw_feed_watch (connection, name, hw_table_get_schema (source->table),
                         hw_table_get_name (source->table), key, follower->columns, 0, &failure);
  if (*feed != NULL || hw_error_is (failure, HW_CODE_FEED_PRIVILEGE)
      || hw_error_is (failure, HW_CODE_FEED_UNSUPPORTED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* A subscription empties a table before it copies it again, and to follow that would throw away
 * embeddings that were paid for. Naming the table locks it against being emptied meanwhile. */
static gboolean
check_whole (const Source *source, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) copying = fetch (
      connection,
      hw_query_new ("SELECT FROM pg_catalog.pg_subscription_rel WHERE srrelid = %V::regclass "
                    "AND srsubstate IN ('i', 'd') UNION ALL (SELECT FROM %S LIMIT 0)",
                    source->sql, source->sql),
      error);

  if (copying == NULL)
    return FALSE;
  if (hw_result_count_rows (copying) > 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again once the copy has ended.",
                    "a subscription is still copying %s", source->sql);
  return TRUE;
}

static gboolean
begin (const Follower *follower, HwConnection *connection, GError **error)
{
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!lock_subject (connection, follower->id, error))
    return FALSE;
  return check_whole (follower->source, connection, error);
}

/* With NULL @keys, every row is applied. */
static gboolean
apply_and_commit (const Follower *follower, HwConnection *connection, const HwJson *keys,
                  const char *position, GError **error)
{
  gboolean has_rows = keys == NULL || hw_json_length (keys) > 0;

  if (has_rows && !follower->apply (keys, follower->data, error))
    return FALSE;
  if (!hw_connection_execute (connection, error, "UPDATE %S SET feed_position = %V WHERE id = %V",
                              follower->record_table, position, follower->id))
    return FALSE;
  return hw_connection_commit (connection, error);
}

gboolean
follower_rescan (const Follower *follower, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = NULL;
  g_autofree char *position = NULL;

  if (!watch (follower, connection, &feed, error))
    return FALSE;
  if (!begin (follower, connection, error))
    return FALSE;
  if (feed != NULL) {
    position = hw_feed_take_position (feed, connection, error);
    if (position == NULL)
      return FALSE;
  }
  return apply_and_commit (follower, connection, NULL, position, error);
}

gboolean
follower_is_behind (HwConnection *connection, const char *position)
{
  const char *positions[] = { position, NULL };
  gboolean changed = FALSE;

  if (position == NULL)
    return FALSE;
  /* A feed that cannot tell calls for a rescan. */
  if (!hw_feed_poll (connection, positions, &changed, NULL))
    return TRUE;
  return changed;
}

static gboolean
step (const Follower *follower, HwConnection *connection, gboolean *more, GError **error)
{
  g_autoptr (HwJson) keys = hw_json_new_array ();
  g_autoptr (HwResult) record = NULL;
  g_auto (GStrv) changed = NULL;
  g_autofree char *next = NULL;
  const char *position;

  *more = FALSE;
  if (!begin (follower, connection, error))
    return FALSE;
  record = fetch (connection,
                  hw_query_new ("SELECT max (feed_position) FROM %S WHERE id = %V",
                                follower->record_table, follower->id),
                  error);
  if (record == NULL)
    return FALSE;
  position = hw_result_get_text_at (record, 0, 0);
  if (position == NULL)
    return hw_connection_commit (connection, error);
  changed = hw_feed_read (connection, position, KEYS_AT_ONCE, &next, more, error);
  if (changed == NULL)
    return FALSE;
  for (GStrv key = changed; *key != NULL; key++)
    hw_json_append (keys, hw_feed_split_key (*key) ?: hw_json_new_array ());
  return apply_and_commit (follower, connection, keys, next, error);
}

gboolean
follower_catch_up (const Follower *follower, HwConnection *connection, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean more = TRUE;

  for (guint steps = 0; more && failure == NULL && steps < MAX_STEPS; steps++)
    step (follower, connection, &more, &failure);
  if (failure == NULL)
    return TRUE;
  hw_connection_rollback (connection);
  if (hw_error_is (failure, HW_CODE_FEED_RESCAN))
    return follower_rescan (follower, connection, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
