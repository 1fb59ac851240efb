#include "replica.h"

gboolean
has_project_status (const Look *look, const char *status)
{
  return strcmp (hw_project_get_status (look->project), status) == 0;
}

HwConnection *
look_administer (const Look *look, GError **error)
{
  return target_begin (look->plugin, hw_project_get_profile (look->project), look->project,
                       look->cancellable, error);
}

gboolean
look_enter (const Look *look, HwOperation *operation, Target *target, GError **error)
{
  *target = (Target){ .plugin = look->plugin, .project_id = look->project_id };
  target->connection = operation != NULL
                           ? hw_operation_connect (operation, error)
                           : hw_project_connect (look->project, look->cancellable, error);
  return target->connection != NULL;
}

HwJson *
observe_slots (const Look *look, HwConnection *source, GError **error)
{
  return ask_one (
      source, hw_plugin_get_sql (look->plugin, "observe-slots.sql"),
      HW_PARAMETERS (look->name, hw_json_get_string (look->record, "copy_slots"), look->project_id),
      error);
}

/* The slots come first, so that the source is guarded even if its catalog cannot be read. */
static void
observe_source (Look *look, GError **error)
{
  HwJson *position = NULL;

  if ((look->source = source_connect_sealed (look->plugin, look->record, look->cancellable, error))
          != NULL
      && (look->slot = observe_slots (look, look->source, error)) != NULL)
    look->tables =
        source_describe (look->plugin, look->source, hw_json_get (look->record, "mirror"),
                         look->name, hw_json_get (look->record, "accepted"), error);
  if (look->tables != NULL)
    position = ask_one (look->source, "SELECT (pg_current_wal_lsn () - '0/0')::text",
                        HW_NO_PARAMETERS, error);
  if (position != NULL)
    hw_json_set (look->slot, "described_at", position);
  else
    g_clear_pointer (&look->tables, hw_json_free);
}

static void
observe_target (Look *look, GError **error)
{
  g_autoptr (HwConnection) admin = look_administer (look, error);

  if (admin != NULL)
    look->subscription =
        ask_one (admin, hw_plugin_get_sql (look->plugin, "observe-subscription.sql"),
                 HW_PARAMETERS (look->name), error);
}

void
look_at_source (Look *look, HwPlugin *plugin, HwJson *record, GCancellable *cancellable)
{
  *look = (Look){ .plugin = plugin,
                  .cancellable = cancellable,
                  .project_id = hw_json_get_string (record, "project_id"),
                  .name = dup_replica_name (record),
                  .record = record };
  observe_source (look, &look->source_failure);
}

static gboolean
observe (Look *look, HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
         GError **error)
{
  g_autoptr (HwJson) record = record_load (plugin, project_id, error);
  g_autoptr (HwProject) project = NULL;

  if (record == NULL)
    return FALSE;
  project = hw_host_read_project (hw_plugin_get_host (plugin), project_id, cancellable, error);
  if (project == NULL)
    return FALSE;
  if (hw_json_length (record) == 0)
    return hw_fail (error, CODE_NOT_FOUND,
                    "Have an operator delete the project, and create it again.",
                    "the project's creation or deletion was interrupted, so it has no sync");
  look_at_source (look, plugin, g_steal_pointer (&record), cancellable);
  look->project = g_steal_pointer (&project);
  observe_target (look, &look->target_failure);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
look_take (Look *look, HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!observe (look, plugin, project_id, cancellable, error))
    return FALSE;
  if (can_adopt (look)) {
    /* After a conflict, another look has done it. */
    if (!adopt (look, &failure) && !hw_error_is (failure, CODE_GENERATION)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    look_clear (look);
    if (!observe (look, plugin, project_id, cancellable, error))
      return FALSE;
  }
  /* If this is not stored, neither is the progress, so the next look finds the same. */
  if (was_slot_disturbed (look))
    record_doubt (look, NULL, NULL);
  judge (look);
  record_progress (look);
  return TRUE;
}

gboolean
look_for_call (Look *look, HwCall *call, GError **error)
{
  return look_take (look, hw_call_get_plugin (call), hw_project_get_id (hw_call_get_project (call)),
                    hw_call_get_cancellable (call), error);
}

void
look_clear (Look *look)
{
  hw_project_unref (look->project);
  g_free (look->name);
  hw_json_free (look->record);
  hw_connection_release (look->source);
  hw_json_free (look->slot);
  hw_json_free (look->tables);
  hw_json_free (look->subscription);
  g_clear_error (&look->source_failure);
  g_clear_error (&look->target_failure);
  hw_json_free (look->changes);
  hw_json_free (look->withheld);
  hw_json_free (look->progress);
  hw_json_free (look->failure);
  *look = (Look){ 0 };
}
