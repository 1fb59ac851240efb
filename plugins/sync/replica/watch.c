/* While a server runs, it looks at every sync: it keeps the source from harm, which needs neither
 * the store nor the project's server, and starts the reconciler when there is a step to take. */
#include "replica.h"

char *
dup_retention_warning (const State *state, const HwJson *slot)
{
  gint64 retained = hw_json_get_integer (slot, "retained") / MEBIBYTE;

  if (state->warning_mib == 0 || retained < state->warning_mib)
    return NULL;
  return g_strdup_printf (
      "The source keeps %s MiB of WAL for this sync. Resume or mend it%s%s%s.",
      HW_DIGITS (retained), state->limit_mib > 0 ? " before its slot is released at " : "",
      state->limit_mib > 0 ? HW_DIGITS (state->limit_mib) : "", state->limit_mib > 0 ? " MiB" : "");
}

/* Returns whether the slot must go. */
static gboolean
weigh_retention (State *state, const char *project_id, const HwJson *slot)
{
  g_autofree char *warning = dup_retention_warning (state, slot);

  if (warning == NULL)
    g_hash_table_remove (state->warned, project_id);
  else if (g_hash_table_add (state->warned, g_strdup (project_id)))
    g_message ("sync of %s: %s", project_id, warning);
  return state->limit_mib > 0
         && hw_json_get_integer (slot, "retained") >= state->limit_mib * MEBIBYTE;
}

static void
release_slots (HwConnection *source, const HwJson *record)
{
  const char *project_id = hw_json_get_string (record, "project_id");
  g_autofree char *name = dup_replica_name (project_id);
  g_autoptr (GError) failure = NULL;

  if (drop_slots (source, name, hw_json_get_string (record, "copy_slots"), &failure))
    g_message ("sync of %s: its slot kept too much WAL and was released; it needs a resnapshot",
               project_id);
  else
    g_message ("sync of %s: its slot keeps too much WAL and cannot be released: %s", project_id,
               failure->message);
}

static void
guard_wal (State *state, Look *look)
{
  g_autoptr (GError) cause = NULL, refusal = NULL;
  g_autoptr (HwJson) failure = NULL;

  if (!weigh_retention (state, hw_project_get_id (look->project), look->slot))
    return;
  hw_fail (&cause, CODE_RESNAPSHOT,
           "Call resnapshot_synchronization, which copies the tables again.",
           "the source kept more than %s MiB of WAL for this sync, so its slot was released",
           HW_DIGITS (state->limit_mib));
  failure = describe_failure ("retention", cause);
  /* After a conflict, the slot may already be a new one. */
  if (is_snapshot_due (look) || record_failure (look, failure, &refusal)
      || !hw_error_is (refusal, CODE_GENERATION))
    release_slots (look->source, look->record);
}

/* While a table without a replica identity is published, the source refuses to update it. */
static void
guard_writes (const Look *look)
{
  for (guint i = 0; i < hw_json_length (look->tables); i++) {
    const HwJson *table = hw_json_at (look->tables, i),
                 *entry = find_successor (hw_json_get (look->record, "mirror"), table);
    g_autoptr (HwJson) again = NULL;

    if (entry == NULL || hw_json_get (table, "published") == NULL
        || (again = mirror_again (table, entry, NULL)) != NULL)
      continue;
    if (unpublish (look->source, look->name, table, NULL))
      g_message ("sync of %s: %s.%s has lost its key, and is no longer published",
                 hw_project_get_id (look->project), NAME_OF (table));
  }
}

static void
guard_without_store (State *state, const HwJson *record, GCancellable *cancellable)
{
  g_autoptr (GError) ignored = NULL;
  g_autoptr (HwConnection) source =
      source_connect_sealed (state->plugin, record, cancellable, &ignored);
  g_autoptr (HwJson) slot =
      source != NULL ? observe_slots (state->plugin, source, record, NULL) : NULL;

  if (weigh_retention (state, hw_json_get_string (record, "project_id"), slot))
    release_slots (source, record);
}

static void
watch_one (State *state, const HwJson *record, GCancellable *cancellable)
{
  g_auto (Look) look = { 0 };

  if (!look_take (&look, state->plugin, hw_json_get_string (record, "project_id"), cancellable,
                  NULL)) {
    guard_without_store (state, record, cancellable);
    return;
  }
  guard_wal (state, &look);
  guard_writes (&look);
  if (look.step != STEP_NONE
      && (has_project_status (&look, "ready") || has_project_status (&look, "syncing")
          || has_project_status (&look, "read_only")))
    hw_json_free (start_reconciling (state->plugin, look.project, NULL));
}

static gboolean
watch (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  HwJson *records;

  if (!hw_host_has_store (hw_plugin_get_host (plugin)))
    return TRUE;
  records = ask_store (plugin, hw_plugin_get_sql (plugin, "begin-round.sql"),
                       HW_PARAMETERS (HW_DIGITS (state->check_seconds)), NULL);
  if (records != NULL) {
    hw_json_free (state->records);
    state->records = records;
  }
  for (guint i = 0; i < hw_json_length (state->records); i++)
    if (records == NULL)
      guard_without_store (state, hw_json_at (state->records, i), cancellable);
    else if (hw_json_get_boolean (hw_json_at (records, i), "due"))
      watch_one (state, hw_json_at (records, i), cancellable);
  return TRUE;
}

static gboolean
start_watching (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  g_atomic_int_set (&((State *) hw_plugin_get_data (plugin))->watching, TRUE);
  return TRUE;
}

static void
stop_watching (HwPlugin *plugin)
{
  g_atomic_int_set (&((State *) hw_plugin_get_data (plugin))->watching, FALSE);
}

void
add_watch (HwPlugin *plugin)
{
  const State *state = hw_plugin_get_data (plugin);

  hw_plugin_add_service (plugin, "watch", start_watching, stop_watching);
  hw_plugin_add_task (plugin, "watch", (guint) state->check_seconds * 1000, watch);
}
