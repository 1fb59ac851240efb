/* A description of a project. */
#include "private/extension-private.h"

static const char *const state_names[] = {
  [HW_PROJECT_PROVISIONING] = "provisioning",
  [HW_PROJECT_SYNCING] = "syncing",
  [HW_PROJECT_READY] = "ready",
  [HW_PROJECT_FAILED] = "failed",
  [HW_PROJECT_DELETING] = "deleting",
  [HW_PROJECT_DELETED] = "deleted",
  [HW_PROJECT_SUSPENDED] = "suspended",
  [HW_PROJECT_READ_ONLY] = "read_only",
};

HwProjectMode
hw_project_mode_parse (const char *name)
{
  return strcmp (name, "synced") == 0 ? HW_PROJECT_SYNCED : HW_PROJECT_STANDARD;
}

const char *
hw_project_mode_get_name (HwProjectMode mode)
{
  return mode == HW_PROJECT_SYNCED ? "synced" : "standard";
}

/* The store's constraint allows no other name. */
HwProjectState
hw_project_state_parse (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (state_names); i++)
    if (strcmp (name, state_names[i]) == 0)
      return (HwProjectState) i;
  g_return_val_if_reached (HW_PROJECT_FAILED);
}

const char *
hw_project_state_get_name (HwProjectState state)
{
  return state_names[state];
}

HwProject *
hw_project_new (void)
{
  return g_atomic_rc_box_new0 (HwProject);
}

HwProject *
hw_project_ref (const HwProject *project)
{
  return g_atomic_rc_box_acquire ((HwProject *) project);
}

static void
clear_project (gpointer data)
{
  HwProject *project = data;

  g_free (project->id);
  g_free (project->name);
  g_free (project->status_reason);
  g_free (project->profile);
  g_free (project->created_at);
  g_clear_pointer (&project->pool, hw_pool_unref);
}

void
hw_project_unref (HwProject *project)
{
  if (project != NULL)
    g_atomic_rc_box_release_full (project, clear_project);
}

const char *
hw_project_get_id (const HwProject *project)
{
  return project->id;
}

const char *
hw_project_get_name (const HwProject *project)
{
  return project->name;
}

gboolean
hw_project_is_synced (const HwProject *project)
{
  return project->mode == HW_PROJECT_SYNCED;
}

HwProjectState
hw_project_get_state (const HwProject *project)
{
  return project->state;
}

const char *
hw_project_get_status (const HwProject *project)
{
  return state_names[project->state];
}

const char *
hw_project_get_status_reason (const HwProject *project)
{
  return project->status_reason;
}

const char *
hw_project_get_profile (const HwProject *project)
{
  return project->profile;
}

const char *
hw_project_get_created_at (const HwProject *project)
{
  return project->created_at;
}

HwConnection *
hw_project_connect (const HwProject *project, GCancellable *cancellable, GError **error)
{
  return hw_pool_acquire (project->pool, cancellable, error);
}

char *
hw_project_dup_url (const HwProject *project, GError **error)
{
  return hw_pool_dup_url (project->pool, error);
}

HwJson *
hw_project_describe (const HwProject *project)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "id", hw_project_get_id (project));
  hw_json_set_string (description, "external_id", hw_project_get_id (project));
  hw_json_set_string (description, "name", hw_project_get_name (project));
  hw_json_set_string (description, "status", hw_project_get_status (project));
  hw_json_set_string (description, "status_reason", hw_project_get_status_reason (project));
  hw_json_set_string (description, "project_mode", hw_project_mode_get_name (project->mode));
  hw_json_set_boolean (description, "attached", hw_project_get_profile (project) == NULL);
  hw_json_set_string (description, "region", hw_project_get_profile (project));
  hw_json_set_string (description, "created_at", hw_project_get_created_at (project));
  return description;
}
