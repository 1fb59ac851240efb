/* Positions, and what has changed since one. */
#include "internal.h"

static const struct {
  const char *name;
  const char *message;
} reasons[] = {
  { "capture_failed", "a write to the table could not be recorded" },
  { "columns_changed", "a watched column was altered, renamed or dropped" },
  { "fell_behind", "changes were pruned before they were read" },
  { "log_lost", "the watch was removed, or its log was lost in a crash or a failover" },
  { "partitions_changed", "a partition, child or parent of the table came or went" },
  { "policies_changed", "the table's row-level security changed" },
  { "position_unknown", "the position is damaged" },
  { "redefined", "the watch was given another table, key, columns or retention" },
  { "restored", "the database was restored from a backup" },
  { "table_dropped", "the table was dropped" },
  { "table_renamed", "the table was renamed or moved to another schema" },
  { "triggers_changed", "the feed's triggers were disabled, altered or dropped" },
  { "truncated", "the table was truncated, or a partition or child was truncated or rewritten" },
};

static void
demand_rescan (const char *reason, GError **error)
{
  const char *message = reason;

  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++)
    if (strcmp (reasons[i].name, reason) == 0)
      message = reasons[i].message;
  hw_fail (error, HW_CODE_FEED_RESCAN, "Watch the table again, and read all of it.", "%s", message);
  hw_error_set_detail (error, "reason", hw_json_new_string (reason));
}

static HwResult *
query_log (HwConnection *connection, const char *sql, gsize n_parameters,
           const char *const *parameters, GError **error)
{
  g_autoptr (GError) failure = NULL;
  HwResult *result = hw_connection_query (connection, sql, n_parameters, parameters, &failure);

  if (result != NULL)
    return result;
  /* PostgreSQL parses the position, and finds nothing to call once the schema has been dropped. */
  if (hw_error_has_sqlstate (failure, "22"))
    demand_rescan ("position_unknown", error);
  else if (hw_error_has_sqlstate (failure, "3F000") || hw_error_has_sqlstate (failure, "42704")
           || hw_error_has_sqlstate (failure, "42883"))
    demand_rescan ("log_lost", error);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

/* The last row of an answer has the reason for a rescan, if there is one. */
static gboolean
check_answer (const HwResult *answer, GError **error)
{
  const char *reason = hw_result_get_text (answer, hw_result_count_rows (answer) - 1, "reason");

  if (reason != NULL)
    demand_rescan (reason, error);
  return reason == NULL;
}

char *
hw_feed_take_position (const HwFeed *feed, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) answer = query_log (connection, hw_feed_get_sql ("take-position.sql"),
                                           HW_PARAMETERS (feed->id, feed->epoch), error);

  if (answer == NULL || !check_answer (answer, error))
    return NULL;
  return g_strdup (hw_result_get_text (answer, 0, "place"));
}

static GStrv
collect_keys (const HwResult *answer, guint n_rows)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();

  for (guint row = 0; row < n_rows; row++) {
    const char *key = hw_result_get_text_at (answer, row, 0);

    if (g_hash_table_add (seen, (gpointer) key))
      g_strv_builder_add (keys, key);
  }
  return g_strv_builder_end (keys);
}

GStrv
hw_feed_read (HwConnection *connection, const char *position, guint limit, char **next,
              gboolean *more, GError **error)
{
  g_autofree char *room = g_strdup_printf ("%u", limit);
  g_autoptr (HwResult) answer = NULL;
  guint last;

  g_return_val_if_fail (limit > 0 && next != NULL, NULL);

  answer = query_log (connection,
                      "SELECT key, reason, next_place::text, more"
                      " FROM howdah.feed_read ($1::text::howdah.feed_position, $2)",
                      HW_PARAMETERS (position, room), error);
  if (answer == NULL || !check_answer (answer, error))
    return NULL;
  last = hw_result_count_rows (answer) - 1;
  *next = g_strdup (hw_result_get_text (answer, last, "next_place"));
  if (more != NULL)
    *more = hw_result_get_boolean (answer, last, "more");
  return collect_keys (answer, last);
}

gboolean
hw_feed_poll (HwConnection *connection, const char *const *positions, gboolean *changed,
              GError **error)
{
  g_autofree char *literal = hw_feed_format_array (positions);
  g_autoptr (HwResult) answer =
      query_log (connection, hw_feed_get_sql ("poll.sql"), HW_PARAMETERS (literal), error);

  if (answer == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (answer); row++)
    changed[row] = hw_result_get_boolean (answer, row, "changed");
  return TRUE;
}
