/* What other plugins ask of a sync: howdah/sync.h. */
#include "replica.h"

#define STOP_ATTEMPTS 100
#define STOP_PAUSE_MILLISECONDS 100

static Record *
load_for_call (const State *state, HwCall *call, GError **error)
{
  return load_record (state->plugin, hw_project_get_id (hw_call_get_project (call)), error);
}

static HwJson *
list_foreign_keys (const HwSyncInterface *self, HwCall *call, GError **error)
{
  g_autoptr (Record) record = load_for_call ((const State *) self, call, error);
  HwJson *all;

  if (record == NULL)
    return NULL;
  all = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (record->mirror); i++) {
    const HwJson *keys = hw_json_get (hw_json_at (record->mirror, i), "foreign_keys");

    for (guint k = 0; k < hw_json_length (keys); k++)
      hw_json_append (all, hw_json_copy (hw_json_at (keys, k)));
  }
  return all;
}

static HwJson *
summarize (const HwSyncInterface *self, HwCall *call, GError **error)
{
  g_autoptr (Record) record = load_for_call ((const State *) self, call, error);
  HwJson *summary;

  if (record == NULL)
    return NULL;
  summary = hw_json_new_object ();
  if (record->project_id == NULL)
    return summary;
  hw_json_set_string (summary, "state", get_state_name (record->progress.state));
  hw_json_set_string (summary, "desired_state", get_desired_state_name (record->desired_state));
  return summary;
}

/* It stops once it learns of the project's status, and until then could make a slot anew. */
static void
await_reconciler (HwCall *call)
{
  for (guint attempt = 0; attempt < STOP_ATTEMPTS; attempt++) {
    g_autoptr (HwJson) latest =
        hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call), FAMILY, NULL,
                               hw_call_get_cancellable (call), NULL);

    if (latest == NULL || hw_operation_read_state (latest) != HW_OPERATION_RUNNING
        || hw_json_get_boolean (latest, "unattended")
        || !sleep_unless_cancelled (STOP_PAUSE_MILLISECONDS, hw_call_get_cancellable (call), NULL))
      return;
  }
}

static gboolean
clean_target (const State *state, HwCall *call, const char *name, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  const char *profile = hw_project_get_profile (project);
  GCancellable *cancellable = hw_call_get_cancellable (call);
  g_autoptr (HwConnection) server = target_begin (state->plugin, profile, NULL, cancellable, error),
                           admin = NULL;

  /* The project's database may never have been made, or be gone already. */
  if (server == NULL || !has_subscription (server, name, error))
    return *error == NULL;
  admin = target_begin (state->plugin, profile, project, cancellable, error);
  if (admin == NULL)
    return FALSE;
  if (!unsubscribe (admin, name, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

static void
report_leftovers (HwCall *call, const Replica *replica, const char *cause)
{
  HwJson *left = hw_json_set_object (hw_call_get_result (call), "left_on_source");
  g_autofree char *source = dup_source_name (replica->record->source);
  g_autofree char *fix = dup_release_sql (replica);
  g_autofree char *message = g_strdup_printf ("The slot and the publication %s are left in %s, "
                                              "where the slot keeps WAL until it is dropped: %s",
                                              replica->name, source, cause);

  hw_json_set_string (left, "message", message);
  hw_json_set_string (left, "slot", replica->name);
  hw_json_set_string (left, "publication", replica->name);
  hw_json_set_string (left, "fix", fix);
}

static void
clean_source (HwCall *call, const Replica *replica)
{
  const Ownership *made = replica->record->made;
  g_autoptr (GError) failure = NULL;

  if (made != NULL && made->origin == NULL)
    return;
  if (may_feed_another_home (replica))
    report_leftovers (call, replica,
                      "this home was restored from a backup, and they may still feed the original");
  else if (replica->source_failure != NULL && !is_same_source (replica))
    report_leftovers (call, replica, replica->source_failure->message);
  else if (!is_same_source (replica))
    report_leftovers (call, replica,
                      "the sync's URL leads to another server than the one where they were made");
  else if (!release_source (replica, &failure))
    report_leftovers (call, replica, failure->message);
}

static gboolean
dismantle (const HwSyncInterface *self, HwCall *call, GError **error)
{
  const State *state = (const State *) self;
  const char *project_id = hw_project_get_id (hw_call_get_project (call));
  GCancellable *cancellable = hw_call_get_cancellable (call);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) deleted = NULL;
  g_auto (Replica) replica = { 0 };

  await_reconciler (call);
  if (!replica_observe (&replica, state->plugin, project_id, cancellable, &failure)) {
    /* The record is made before anything else, and removed after it. */
    if (hw_error_is (failure, CODE_NOT_FOUND))
      return TRUE;
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (!clean_target (state, call, replica.name, error))
    return FALSE;
  clean_source (call, &replica);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  deleted = query_store (state->plugin, "DELETE FROM howdah.syncs WHERE project_id = $1",
                         HW_PARAMETERS (project_id), error);
  return deleted != NULL;
}

void
add_interface (HwPlugin *plugin)
{
  State *state = hw_plugin_get_data (plugin);

  state->interface = (HwSyncInterface){ list_foreign_keys, summarize, dismantle };
  hw_plugin_add_interface (plugin, HW_SYNC_INTERFACE, 1, &state->interface);
}
