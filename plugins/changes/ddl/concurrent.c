#include "concurrent.h"

#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define MAX_HOLDERS 5

static char *
quote_name (DdlName name)
{
  g_autoptr (HwQuery) text = NULL;

  if (name.name == NULL)
    return NULL;
  text = name.schema != NULL ? hw_query_new ("%I.%I", name.schema, name.name)
                             : hw_query_new ("%I", name.name);
  return g_strdup (hw_query_get_sql (text));
}

static char *
quote_range (const HwJson *range)
{
  return quote_name (ddl_name_from_range (range));
}

char *
ddl_concurrent_note_indexes (const DdlTarget *target, const DdlStatement *statement, GError **error)
{
  gboolean creates = strcmp (statement->type, "IndexStmt") == 0;
  g_autofree char *table = creates ? quote_range (hw_json_get (statement->node, "relation")) : NULL;
  g_autoptr (HwResult) note = ddl_target_query (
      target, "ddl-note-indexes.sql",
      HW_PARAMETERS (table, hw_json_get_string (statement->node, "idxname")), error);

  return note != NULL ? g_strdup (hw_result_get_text_at (note, 0, 0)) : NULL;
}

gboolean
ddl_concurrent_clean_up (const DdlTarget *target, const char *note, GError **error)
{
  g_autoptr (HwResult) indexes =
      ddl_target_query (target, "ddl-list-new-indexes.sql", HW_PARAMETERS (note), error);

  if (indexes == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (indexes); row++) {
    const char *name = hw_result_get_text (indexes, row, "name");

    if (hw_result_get_boolean (indexes, row, "valid")
        || hw_result_get_boolean (indexes, row, "building"))
      continue;
    if (!hw_connection_execute_alone (target->connection, error, "DROP INDEX CONCURRENTLY %S",
                                      name)) {
      g_prefix_error (error, "the invalid index %s could not be dropped: ", name);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
settle_build (const DdlTarget *target, const char *note, gboolean *finished, GError **error)
{
  g_autoptr (HwResult) indexes =
      ddl_target_query (target, "ddl-list-new-indexes.sql", HW_PARAMETERS (note), error);

  if (indexes == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (indexes); row++) {
    /* Behind a pooler, a build can outlive the turn of the process that began it. */
    if (hw_result_get_boolean (indexes, row, "building"))
      return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again when that has ended.",
                      "PostgreSQL is still building the index %s",
                      hw_result_get_text (indexes, row, "name"));
    *finished |= hw_result_get_boolean (indexes, row, "valid");
  }
  return TRUE;
}

static gboolean
settle_drop (const DdlTarget *target, const HwJson *node, gboolean *finished, GError **error)
{
  const HwJson *names = ddl_tree_get (hw_json_at (hw_json_get (node, "objects"), 0), "List.items");
  g_autofree char *index = quote_name (ddl_name_from_list (names, 0));

  return hw_connection_has_row (target->connection, "SELECT WHERE to_regclass ($1) IS NULL", index,
                                finished, error);
}

static gboolean
settle_detachment (const DdlTarget *target, const HwJson *node, gboolean *finished, GError **error)
{
  g_autofree char *table = quote_range (hw_json_get (node, "relation"));
  g_autofree char *partition = quote_range (ddl_tree_get (
      hw_json_at (hw_json_get (node, "cmds"), 0), "AlterTableCmd.def.PartitionCmd.name"));
  g_autoptr (HwResult) link = hw_connection_query (
      target->connection,
      "SELECT inhdetachpending FROM pg_catalog.pg_inherits WHERE inhrelid = $1::regclass",
      HW_PARAMETERS (partition), error);

  if (link == NULL)
    return FALSE;
  *finished =
      hw_result_count_rows (link) == 0 || hw_result_get_boolean (link, 0, "inhdetachpending");
  if (hw_result_count_rows (link) == 0 || !*finished)
    return TRUE;
  return hw_connection_execute_alone (
      target->connection, error, "ALTER TABLE %S DETACH PARTITION %S FINALIZE", table, partition);
}

gboolean
ddl_concurrent_settle (const DdlTarget *target, const DdlStatement *statement, const char *note,
                       gboolean *finished, GError **error)
{
  *finished = FALSE;
  if (strcmp (statement->type, "IndexStmt") == 0)
    return settle_build (target, note, finished, error);
  if (strcmp (statement->type, "DropStmt") == 0)
    return settle_drop (target, statement->node, finished, error);
  if (strcmp (statement->type, "AlterTableStmt") == 0)
    return settle_detachment (target, statement->node, finished, error);
  if (ddl_is_among (statement->type, "ReindexStmt VacuumStmt ClusterStmt"))
    return TRUE;
  return hw_fail (error, "MIGRATION_IN_DOUBT",
                  "Check what it has done. Then change that statement, or take it out, and apply "
                  "the migration again under the same name.",
                  "it began outside a transaction and did not end well, so some or all of its "
                  "work may have been committed");
}

/* @transactions narrows the list to those of an earlier one. */
static HwResult *
list_holders (const DdlTarget *target, const DdlStatement *statement, guint milliseconds,
              const char *transactions, GError **error)
{
  g_autofree char *locks =
      statement != NULL ? hw_json_to_string (statement->locks, HW_JSON_COMPACT) : g_strdup ("{}");
  gboolean drops = statement != NULL
                   && ddl_is_among (statement->type, "DropStmt ReindexStmt AlterTableStmt")
                   && statement->placement == DDL_CONCURRENT;

  return ddl_target_query (
      target, "ddl-list-lock-holders.sql",
      HW_PARAMETERS (locks, drops ? "t" : "f", HW_DIGITS (milliseconds), transactions), error);
}

/* Once such a statement has begun, giving up would leave an invalid index, whose removal would wait
 * for the same transactions. */
gboolean
ddl_concurrent_await_tables (const DdlTarget *target, const DdlStatement *statement, GError **error)
{
  gint64 deadline =
      g_get_monotonic_time () + target->settings.lock_milliseconds * G_TIME_SPAN_MILLISECOND;
  g_autofree char *transactions = NULL;

  while (hw_json_length (statement->locks) > 0) {
    g_autoptr (HwResult) holders = list_holders (target, statement, 0, transactions, error);

    if (holders == NULL)
      return FALSE;
    if (hw_result_count_rows (holders) == 0)
      break;
    if (g_get_monotonic_time () > deadline) {
      hw_fail (error, HW_CODE_DATABASE, NULL, "other transactions are using the table");
      hw_error_set_detail (error, "sqlstate", hw_json_new_string ("55P03"));
      return FALSE;
    }
    if (transactions == NULL)
      transactions = g_strdup (hw_result_get_text (holders, 0, "transactions"));
    g_usleep (POLL_INTERVAL);
  }
  return TRUE;
}

void
ddl_error_name_lock_holders (GError **error, const DdlTarget *target, const DdlStatement *statement)
{
  guint milliseconds = target->settings.lock_milliseconds;
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) rows = list_holders (target, statement, milliseconds / 2, NULL, &failure);
  g_autoptr (GString) message = g_string_new (NULL);
  HwJson *holders = hw_json_new_array ();

  g_string_printf (message, "a lock was not free within the lock_timeout of %u ms", milliseconds);
  for (guint row = 0; rows != NULL && row < MIN (hw_result_count_rows (rows), MAX_HOLDERS); row++) {
    HwJson *holder = hw_json_append (holders, hw_result_get_object (rows, row));

    g_string_append_printf (message, "; %s", hw_json_get_string (holder, "words"));
    hw_json_free (hw_json_steal (holder, "words"));
    hw_json_free (hw_json_steal (holder, "transactions"));
  }
  if (failure != NULL)
    g_string_append_printf (message, ", and its holder is not known: %s", failure->message);
  g_clear_error (error);
  hw_fail (error, "MIGRATION_LOCK_TIMEOUT",
           "It gave up so that others need not queue behind it. Try again when that transaction "
           "has ended.",
           "%s", message->str);
  hw_error_set_retryable (error, TRUE);
  hw_error_set_detail (error, "sqlstate", hw_json_new_string ("55P03"));
  hw_error_set_detail (error, "held_by", holders);
}
