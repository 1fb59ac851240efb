/* A description of a project. */
#include "private/extension-private.h"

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
  g_free (project->mode);
  g_free (project->status);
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

const char *
hw_project_get_mode (const HwProject *project)
{
  return project->mode;
}

const char *
hw_project_get_status (const HwProject *project)
{
  return project->status;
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
  hw_json_set_string (description, "project_mode", hw_project_get_mode (project));
  hw_json_set_boolean (description, "attached", hw_project_get_profile (project) == NULL);
  hw_json_set_string (description, "region", hw_project_get_profile (project));
  hw_json_set_string (description, "created_at", hw_project_get_created_at (project));
  return description;
}
