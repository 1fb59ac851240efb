/* A test plugin that consumes the change feed through the public SDK. */
#include "follower-resources.h"

#include <howdah/howdah.h>

#define CONST_STRV(strv) ((const char *const *) (strv))

typedef gboolean (*Step) (HwCall *call, HwConnection *connection, GError **error);

static GStrv
dup_texts (HwCall *call, const char *name)
{
  const HwJson *array = hw_call_get (call, name);
  GStrv texts = array != NULL ? g_new0 (char *, hw_json_length (array) + 1) : NULL;

  for (guint i = 0; array != NULL && i < hw_json_length (array); i++)
    texts[i] = g_strdup (hw_json_as_string (hw_json_at (array, i)));
  return texts;
}

static HwFeed *
watch (HwCall *call, HwConnection *connection, GError **error)
{
  g_auto (GStrv) key = dup_texts (call, "key");
  g_auto (GStrv) columns = dup_texts (call, "columns");

  return hw_feed_watch (connection, hw_call_get_string (call, "name"),
                        hw_call_get_string (call, "schema"), hw_call_get_string (call, "table"),
                        CONST_STRV (key), CONST_STRV (columns),
                        (guint) hw_call_get_integer (call, "retained"), error);
}

/* The key and the text of the rows that have one of @keys, or of all rows. */
static void
append_rows (HwCall *call, const HwFeed *feed, GStrv keys, HwQuery *query)
{
  hw_query_append (query, "SELECT ");
  hw_feed_append_key (feed, query, "the row");
  hw_query_append (query, ", ROW (%I.*)::text FROM %I.%I AS %I", "the row",
                   hw_call_get_string (call, "schema"), hw_call_get_string (call, "table"),
                   "the row");
  if (keys != NULL) {
    hw_query_append (query, " WHERE ");
    hw_feed_append_match (feed, query, "the row", CONST_STRV (keys));
  }
}

static gboolean
answer_rows (HwCall *call, HwConnection *connection, const HwFeed *feed, GStrv keys, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new (NULL);
  g_autoptr (HwResult) result = NULL;
  HwJson *rows = hw_json_set_array (hw_call_get_result (call), "rows");

  append_rows (call, feed, keys, query);
  result = hw_connection_run (connection, query, error);
  if (result == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (result); row++) {
    HwJson *pair = hw_json_append (rows, hw_json_new_array ());

    hw_json_append (pair, hw_json_new_string (hw_result_get_text_at (result, row, 0)));
    hw_json_append (pair, hw_json_new_string (hw_result_get_text_at (result, row, 1)));
  }
  return TRUE;
}

static gboolean
answer_position (HwCall *call, HwConnection *connection, const HwFeed *feed, GError **error)
{
  g_autofree char *position = hw_feed_take_position (feed, connection, error);

  if (position != NULL)
    hw_json_set_string (hw_call_get_result (call), "position", position);
  return position != NULL;
}

static gboolean
step_watch (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = watch (call, connection, error);

  return feed != NULL && answer_position (call, connection, feed, error);
}

static gboolean
step_unwatch (HwCall *call, HwConnection *connection, GError **error)
{
  return hw_feed_unwatch (connection, hw_call_get_string (call, "name"), error);
}

/* As a graph is built: the rows and their position in one snapshot. */
static gboolean
step_scan (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = watch (call, connection, error);

  return feed != NULL && hw_connection_begin (connection, HW_ACCESS_SNAPSHOT, error)
         && answer_rows (call, connection, feed, NULL, error)
         && answer_position (call, connection, feed, error)
         && hw_connection_commit (connection, error);
}

static gboolean
step_fetch (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = watch (call, connection, error);
  g_auto (GStrv) keys = dup_texts (call, "keys");

  return feed != NULL && answer_rows (call, connection, feed, keys, error);
}

static gboolean
step_read (HwCall *call, HwConnection *connection, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  HwJson *listed = hw_json_set_array (result, "keys");
  g_autofree char *next = NULL;
  gboolean more = FALSE;
  g_auto (GStrv) keys =
      hw_feed_read (connection, hw_call_get_string (call, "position"),
                    (guint) hw_call_get_integer (call, "limit"), &next, &more, error);

  if (keys == NULL)
    return FALSE;
  for (guint i = 0; keys[i] != NULL; i++)
    hw_json_append (listed, hw_json_new_string (keys[i]));
  hw_json_set_string (result, "position", next);
  hw_json_set_boolean (result, "more", more);
  return TRUE;
}

static gboolean
step_poll (HwCall *call, HwConnection *connection, GError **error)
{
  g_auto (GStrv) positions = dup_texts (call, "positions");
  g_autofree gboolean *changed = g_new0 (gboolean, g_strv_length (positions));
  HwJson *listed = hw_json_set_array (hw_call_get_result (call), "changed");

  if (!hw_feed_poll (connection, CONST_STRV (positions), changed, error))
    return FALSE;
  for (guint i = 0; positions[i] != NULL; i++)
    hw_json_append (listed, hw_json_new_boolean (changed[i]));
  return TRUE;
}

static gboolean
step_split (HwCall *call, G_GNUC_UNUSED HwConnection *connection, G_GNUC_UNUSED GError **error)
{
  g_auto (GStrv) keys = dup_texts (call, "keys");
  HwJson *listed = hw_json_set_array (hw_call_get_result (call), "parts");

  for (guint i = 0; keys[i] != NULL; i++) {
    HwJson *parts = hw_feed_split_key (keys[i]);

    hw_json_append (listed, parts != NULL ? parts : hw_json_new_null ());
  }
  return TRUE;
}

static gboolean
run_hook (HwCall *call, HwConnection *connection, const char *name, GError **error)
{
  const char *sql = hw_call_get_string (call, name);

  return sql == NULL || hw_connection_execute (connection, error, "%S", sql);
}

/* Copies the rows of @keys, or all, into the test's table "mirror", and commits with @position. */
static gboolean
finish_mirror (HwCall *call, HwConnection *connection, const HwFeed *feed, GStrv keys,
               const char *position, GError **error)
{
  g_autoptr (HwQuery) forget = hw_query_new ("DELETE FROM mirror");
  g_autoptr (HwQuery) copy = hw_query_new ("INSERT INTO mirror ");
  g_autoptr (HwResult) forgotten = NULL;
  g_autoptr (HwResult) copied = NULL;

  if (keys != NULL) {
    hw_query_append (forget, " WHERE key IN (NULL");
    for (guint i = 0; keys[i] != NULL; i++)
      hw_query_append (forget, ", %V", keys[i]);
    hw_query_append (forget, ")");
  }
  append_rows (call, feed, keys, copy);
  forgotten = hw_connection_run (connection, forget, error);
  if (forgotten == NULL)
    return FALSE;
  copied = hw_connection_run (connection, copy, error);
  if (copied == NULL)
    return FALSE;
  if (!hw_connection_execute (connection, error, "UPDATE mirror_state SET position = %V", position))
    return FALSE;
  if (!run_hook (call, connection, "after", error))
    return FALSE;
  return hw_connection_commit (connection, error);
}

static gboolean
rebuild_mirror (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = watch (call, connection, error);
  g_autofree char *position = NULL;

  hw_json_set_boolean (hw_call_get_result (call), "more", TRUE);
  if (feed == NULL || !hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  position = hw_feed_take_position (feed, connection, error);
  if (position == NULL)
    return FALSE;
  return finish_mirror (call, connection, feed, NULL, position, error);
}

/* As an index is kept: one batch, and its position, in one transaction. */
static gboolean
step_mirror (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwFeed) feed = watch (call, connection, error);
  g_autoptr (HwResult) state = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *next = NULL;
  g_auto (GStrv) keys = NULL;
  gboolean more = FALSE;

  if (feed == NULL || !hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  state = hw_connection_query (connection, "SELECT position FROM mirror_state FOR UPDATE",
                               HW_NO_PARAMETERS, error);
  if (state == NULL || !run_hook (call, connection, "before", error))
    return FALSE;
  keys = hw_feed_read (connection, hw_result_get_text (state, 0, "position"),
                       (guint) hw_call_get_integer (call, "limit"), &next, &more, &failure);
  if (keys != NULL) {
    hw_json_set_boolean (hw_call_get_result (call), "more", more);
    return finish_mirror (call, connection, feed, keys, next, error);
  }
  if (!hw_error_is (failure, HW_CODE_FEED_RESCAN)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  hw_connection_rollback (connection);
  hw_json_set_string (hw_call_get_result (call), "rescan",
                      hw_json_get_string (hw_error_get_details (failure), "reason"));
  return rebuild_mirror (call, connection, error);
}

static gboolean
follow (HwCall *call, GError **error)
{
  static const struct {
    const char *name;
    Step take;
  } steps[] = {
    { "fetch", step_fetch },     { "mirror", step_mirror }, { "poll", step_poll },
    { "read", step_read },       { "scan", step_scan },     { "split", step_split },
    { "unwatch", step_unwatch }, { "watch", step_watch },
  };
  HwConnection *connection = hw_call_get_connection (call, error);
  gsize i = 0;

  while (strcmp (steps[i].name, hw_call_get_string (call, "step")) != 0)
    i++;
  return connection != NULL && steps[i].take (call, connection, error);
}

static const HwHandler handlers[] = { { "follow", follow }, { NULL, NULL } };

HW_DEFINE_PLUGIN (.name = "follower", .get_resource = follower_get_resource, .handlers = handlers)
