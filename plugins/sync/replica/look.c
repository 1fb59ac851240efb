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

HwJson *
observe_slots (HwPlugin *plugin, HwConnection *source, const HwJson *record, GError **error)
{
  g_autofree char *name = dup_replica_name (hw_json_get_string (record, "project_id"));

  return ask_one (source, hw_plugin_get_sql (plugin, "observe-slots.sql"),
                  HW_PARAMETERS (name, hw_json_get_string (record, "copy_slots")), error);
}

/* The slots come first, so that the source is guarded even if its catalog cannot be read. */
static void
observe_source (Look *look, GError **error)
{
  HwJson *position = NULL;

  if ((look->source = source_connect_sealed (look->plugin, look->record, look->cancellable, error))
          != NULL
      && (look->slot = observe_slots (look->plugin, look->source, look->record, error)) != NULL)
    look->tables = source_describe (look->plugin, look->source,
                                    hw_json_get (look->record, "mirror"), look->name, error);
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

gboolean
look_take (Look *look, HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
           GError **error)
{
  *look =
      (Look){ .plugin = plugin, .cancellable = cancellable, .name = dup_replica_name (project_id) };
  if ((look->record = record_load (plugin, project_id, error)) == NULL
      || (look->project =
              hw_host_find_project (hw_plugin_get_host (plugin), project_id, cancellable, error))
             == NULL)
    return FALSE;
  if (hw_json_length (look->record) == 0)
    return hw_fail (error, "SYNC_NOT_FOUND",
                    "Have an operator delete the project, and create it again.",
                    "the project's creation or deletion was interrupted, so it has no sync");
  observe_source (look, &look->source_failure);
  observe_target (look, &look->target_failure);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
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
  hw_json_free (look->progress);
  hw_json_free (look->failure);
  *look = (Look){ 0 };
}
