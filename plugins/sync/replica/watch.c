/* In the daemon and in every server, it looks at every sync: it keeps the source from harm, which
 * needs neither the store nor the project's server, and starts the reconciler when there is a step
 * to take. */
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

/* Returns FALSE if the sync was changed meanwhile, so that the slot may already be a new one. */
static gboolean
record_release (const State *state, Look *look)
{
  g_autoptr (GError) cause = NULL, refusal = NULL;
  g_autoptr (HwJson) failure = NULL;

  if (look->project == NULL || is_snapshot_due (look))
    return TRUE;
  hw_fail (&cause, CODE_RESNAPSHOT, COPY_AGAIN,
           "the source kept more than %s MiB of WAL for this sync, so its slot was released",
           HW_DIGITS (state->limit_mib));
  failure = describe_failure ("retention", cause);
  return record_failure (look, failure, &refusal) || !hw_error_is (refusal, CODE_GENERATION);
}

static void
guard_wal (State *state, Look *look)
{
  g_autoptr (GError) failure = NULL;

  if (!weigh_retention (state, look->project_id, look->slot) || !record_release (state, look))
    return;
  if (release_slots (look, &failure))
    g_message ("sync of %s: its slot kept too much WAL and was released; it needs a resnapshot",
               look->project_id);
  else
    g_message ("sync of %s: its slot keeps too much WAL and cannot be released: %s",
               look->project_id, failure->message);
}

/* While a table without a replica identity is published, the source refuses to update it. */
static void
guard_writes (const Look *look)
{
  for (guint i = 0; i < hw_json_length (look->tables); i++) {
    const HwJson *table = hw_json_at (look->tables, i);
    const HwJson *entry = find_successor (hw_json_get (look->record, "mirror"), table);
    g_autoptr (HwJson) again = NULL;
    g_autoptr (GError) failure = NULL;

    if (entry == NULL || hw_json_get (table, "published") == NULL)
      continue;
    again = mirror_again (table, entry, NULL);
    if (again != NULL)
      continue;
    if (unpublish (look->source, look->name, table, &failure))
      g_message ("sync of %s: %s.%s has lost its key, and is no longer published", look->project_id,
                 NAME_OF (table));
    else
      g_message (
          "sync of %s: %s.%s has lost its key, and cannot be taken out of the publication: %s",
          look->project_id, NAME_OF (table), failure->message);
  }
}

static void
guard_source (State *state, Look *look)
{
  if (is_restored (look) || !is_same_source (look))
    return;
  guard_wal (state, look);
  if (owns_publication (look))
    guard_writes (look);
}

static void
guard_without_store (State *state, const HwJson *record, GCancellable *cancellable)
{
  g_auto (Look) look = { 0 };

  look_at_source (&look, state->plugin, hw_json_copy (record), cancellable);
  guard_source (state, &look);
}

static void
watch_one (State *state, const HwJson *record, GCancellable *cancellable)
{
  g_auto (Look) look = { 0 };
  g_autoptr (HwJson) operation = NULL;
  g_autoptr (GError) failure = NULL;

  if (!look_take (&look, state->plugin, hw_json_get_string (record, "project_id"), cancellable,
                  NULL)) {
    guard_without_store (state, record, cancellable);
    return;
  }
  guard_source (state, &look);
  if (look.step == STEP_NONE)
    return;
  if (!has_project_status (&look, "ready") && !has_project_status (&look, "syncing")
      && !has_project_status (&look, "read_only"))
    return;
  operation = start_reconciling (state->plugin, look.project, &failure);
  if (operation == NULL)
    g_message ("sync of %s: its next step cannot be started: %s", look.project_id,
               failure->message);
}

/* Renews the state's records, and returns the ids of the projects that this round is to look at. */
static HwJson *
begin_round (State *state, GError **error)
{
  HwPlugin *plugin = state->plugin;
  g_autoptr (HwJson) all =
      ask_store (plugin, hw_plugin_get_sql (plugin, "list-syncs.sql"), HW_NO_PARAMETERS, error);
  g_autoptr (HwJson) ids = hw_json_new_array ();
  g_autofree char *tended = NULL;

  if (all == NULL)
    return NULL;
  hw_json_free (state->records);
  state->records = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (all); i++) {
    const char *id = hw_json_get_string (hw_json_at (all, i), "project_id");

    if (!hw_host_tends_project (hw_plugin_get_host (plugin), id))
      continue;
    hw_json_append (state->records, hw_json_copy (hw_json_at (all, i)));
    hw_json_append_string (ids, id);
  }
  tended = hw_json_to_string (ids, HW_JSON_COMPACT);
  return ask_store (plugin, hw_plugin_get_sql (plugin, "begin-round.sql"),
                    HW_PARAMETERS (HW_DIGITS (state->check_seconds), tended), error);
}

static gboolean
watch (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  HwHost *host = hw_plugin_get_host (plugin);
  g_autoptr (HwJson) due = NULL;

  if (hw_host_is_read_only (host) || !hw_host_has_store (host))
    return TRUE;
  /* That the store is away is told by those who need it. */
  due = begin_round (state, NULL);
  for (guint i = 0; i < hw_json_length (state->records); i++) {
    const HwJson *record = hw_json_at (state->records, i);

    if (due == NULL)
      guard_without_store (state, record, cancellable);
    else if (hw_json_contains (due, hw_json_get_string (record, "project_id")))
      watch_one (state, record, cancellable);
  }
  return TRUE;
}

static gboolean
has_syncs (HwPlugin *plugin, gboolean *found, GError **error)
{
  g_autoptr (HwJson) answer =
      ask_store (plugin, "SELECT EXISTS (SELECT FROM howdah.syncs)::text", HW_NO_PARAMETERS, error);

  *found = hw_json_as_boolean (answer);
  return answer != NULL;
}

void
start_daemon (HwPlugin *plugin)
{
  g_autoptr (GError) failure = NULL;

  if (!hw_plugin_start_daemon (plugin, &failure))
    g_message ("syncs are watched only while a server runs: %s", failure->message);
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

  hw_plugin_set_daemon_check (plugin, has_syncs);
  hw_plugin_add_service (plugin, "watch", start_watching, stop_watching);
  hw_plugin_add_task (plugin, "watch", (guint) state->check_seconds * 1000, watch);
}
