#include "pipeline/provenance.h"
#include "pipeline/catalog.h"
#include "private/mask-private.h"
#include "store/directory.h"

void
hw_provenance_begin (HwInvocation *invocation)
{
  const HwProject *project = invocation->project;

  g_clear_pointer (&invocation->grounds, hw_json_free);
  if (project != NULL && hw_project_has_masks (project))
    hw_grounds_add_project (&invocation->grounds, project);
}

/* If the store cannot say, the answer is yes. */
static gboolean
masks_more (HwPipeline *pipeline, const char *id, const HwJson *records)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwProject) project =
      hw_directory_find_project (pipeline->directory, id, HW_LOOKUP_RECENT, NULL, &error);

  if (project == NULL)
    return !hw_error_is (error, "PROJECT_NOT_FOUND");
  return hw_project_masks_more (project, hw_json_get_string (records, id));
}

gboolean
hw_provenance_lack_masks (HwPipeline *pipeline, const HwJson *grounds, const HwProject *project)
{
  const HwJson *records = hw_json_get (grounds, "projects");
  const char *own = project != NULL ? project->id : "";

  if (project != NULL && hw_project_masks_more (project, hw_json_get_string (records, own)))
    return TRUE;
  for (guint i = 0; i < hw_json_length (records); i++) {
    const char *id = hw_json_key_at (records, i);

    if (strcmp (id, own) != 0 && masks_more (pipeline, id, records))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_provenance_check_rights (const HwInvocation *invocation, const HwJson *grounds, GError **error)
{
  const HwView *view = invocation->view;
  const HwJson *scopes = hw_json_get (grounds, "scopes");
  const HwJson *projects = hw_json_get (grounds, "projects");

  for (guint i = 0; i < hw_json_length (scopes); i++)
    if (!hw_catalog_require_scope (view, invocation->tool->name, hw_json_key_at (scopes, i), error))
      return FALSE;
  for (guint i = 0; i < hw_json_length (projects); i++) {
    const char *id = hw_json_key_at (projects, i);

    if (!hw_caller_reaches (view->caller, id)
        || (view->project_id != NULL && strcmp (view->project_id, id) != 0))
      return hw_fail_no_project (error);
  }
  return TRUE;
}

gboolean
hw_provenance_withhold_result (HwInvocation *invocation, GError **error)
{
  g_autoptr (HwJson) result = g_steal_pointer (&invocation->result);
  const char *operation_id = hw_json_get_string (hw_json_get (result, "operation"), "id");

  hw_fail (error, HW_CODE_MASKED,
           "Do not make the call again: it has taken effect. Read the present state instead.",
           "the call succeeded, but its result is withheld: it is older than one of the project's "
           "masks, and may hold a masked value");
  hw_error_set_variant (error, "stored");
  if (operation_id != NULL)
    hw_error_set_detail (error, "operation_id", hw_json_new_string (operation_id));
  return FALSE;
}

void
hw_provenance_screen_approval (HwPipeline *pipeline, HwJson *approval)
{
  g_autoptr (HwJson) grounds = hw_json_steal (approval, "grounds");
  const char *id = hw_json_get_string (approval, "project_id");

  if (hw_json_get (approval, "preview") == NULL)
    return;
  if (hw_provenance_lack_masks (pipeline, grounds, NULL)
      || (id != NULL && masks_more (pipeline, id, hw_json_get (grounds, "projects"))))
    hw_json_set_string (hw_json_set_object (approval, "preview"), "withheld",
                        "It is older than one of the project's masks, and may hold a masked "
                        "value. Deny this, and the agent can propose it afresh.");
}
