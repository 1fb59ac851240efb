/* The interfaces that the host itself offers to plugins. */
#include "app/interfaces.h"
#include "app/daemon.h"
#include "app/services.h"
#include "loader/loader.h"
#include "loader/registry.h"
#include "pipeline/approvals.h"
#include "pipeline/catalog.h"
#include "pipeline/statistics.h"
#include "private/mask-private.h"
#include "store/callers.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/tenants.h"

#include <howdah/daemon.h>
#include <howdah/inventory.h>
#include <howdah/lifecycle.h>
#include <howdah/rights.h>

static HwProject *
create_project (HwCall *call, const char *name, HwProjectMode mode, const char *profile,
                GError **error)
{
  HwDirectory *directory = HW_SERVER (hw_call_get_host (call))->directory;
  HwProject *project =
      hw_projects_create (directory, call->view, name, hw_project_mode_get_name (mode), profile,
                          call->cancellable, error);

  if (project != NULL)
    hw_grounds_add_project (&call->grounds, project);
  return project;
}

static HwProject *
attach_project (HwHost *host, const char *name, const char *url, GCancellable *cancellable,
                GError **error)
{
  return hw_projects_attach (HW_SERVER (host)->directory, name, url, cancellable, error);
}

static HwProject *
provision_project (HwHost *host, const HwProject *project, GCancellable *cancellable,
                   GError **error)
{
  return hw_projects_provision (HW_SERVER (host)->directory, project, cancellable, error);
}

static HwProject *
set_project_state (HwHost *host, const HwProject *project, HwProjectState state, const char *reason,
                   GCancellable *cancellable, GError **error)
{
  return hw_projects_set_state (HW_SERVER (host)->directory, project, state, reason, cancellable,
                                error);
}

static gboolean
owns_database (HwHost *host, const HwProject *project, gboolean *owns, GCancellable *cancellable,
               GError **error)
{
  return hw_tenants_owns_database (HW_SERVER (host)->store, project, owns, cancellable, error);
}

static gboolean
delete_project (HwHost *host, const HwProject *project, GCancellable *cancellable, GError **error)
{
  return hw_projects_delete (HW_SERVER (host)->directory, project, cancellable, error);
}

static const HwLifecycleInterface lifecycle = {
  .create_project = create_project,
  .attach_project = attach_project,
  .provision_project = provision_project,
  .set_state = set_project_state,
  .owns_database = owns_database,
  .delete_project = delete_project,
};

static void
forget_rights (HwHost *host, gboolean everywhere)
{
  hw_directory_forget (HW_SERVER (host)->directory);
  if (everywhere)
    hw_directory_outwait_caches ();
}

static HwJson *
list_scopes (HwHost *host)
{
  const GPtrArray *tools = HW_SERVER (host)->registry->tools;
  g_auto (GStrv) contract = hw_loader_list_contract_scopes ();
  HwJson *scopes = hw_json_new_array ();

  for (GStrv scope = contract; *scope != NULL; scope++)
    hw_json_append_string (scopes, *scope);
  for (guint i = 0; i < tools->len; i++) {
    const HwTool *tool = tools->pdata[i];

    hw_scopes_add (scopes, tool->scopes);
    hw_scopes_add (scopes, tool->any_scopes);
  }
  return scopes;
}

static char *
resolve_project (HwHost *host, const char *id_or_name, GError **error)
{
  return hw_projects_resolve (HW_SERVER (host)->store, id_or_name, error);
}

static HwProject *
find_project_for (HwHost *host, const char *caller, const char *id, GCancellable *cancellable,
                  GError **error)
{
  return hw_callers_find_project (HW_SERVER (host)->directory, caller, id, cancellable, error);
}

static HwJson *
list_called_projects (HwHost *host, const char *caller, const char *tool, const char *before,
                      GCancellable *cancellable, GError **error)
{
  return hw_callers_list_called_projects (HW_SERVER (host)->directory, caller, tool, before,
                                          cancellable, error);
}

static gboolean
unseal_approval (HwHost *host, HwJson *approval, GError **error)
{
  return hw_approvals_unseal (HW_SERVER (host)->pipeline, approval, error);
}

static const HwRightsInterface rights = {
  .forget_cached = forget_rights,
  .list_scopes = list_scopes,
  .resolve_project = resolve_project,
  .find_project_for = find_project_for,
  .list_called_projects = list_called_projects,
  .unseal_approval = unseal_approval,
};

static char *
dup_plugin_path (G_GNUC_UNUSED HwHost *host, const char *name)
{
  return hw_loader_find (name);
}

static HwJson *
describe_declarations (HwHost *host, const char *word)
{
  return hw_declarations_describe (HW_SERVER (host)->registry->declarations, word);
}

static HwJson *
count_calls (HwHost *host)
{
  return hw_statistics_describe (HW_SERVER (host)->registry);
}

static const HwInventoryInterface inventory = {
  .dup_plugin_path = dup_plugin_path,
  .describe_declarations = describe_declarations,
  .count_calls = count_calls,
};

static pid_t
find_daemon (HwHost *host)
{
  return hw_daemon_find_process (HW_SERVER (host)->home);
}

static void
stop_daemon (HwHost *host)
{
  hw_daemon_stop (HW_SERVER (host)->home);
}

static const HwDaemonInterface daemon_control = {
  .find_process = find_daemon,
  .stop = stop_daemon,
};

static const HwInterface interfaces[] = {
  { HW_DAEMON_INTERFACE, 1, &daemon_control },
  { HW_INVENTORY_INTERFACE, 1, &inventory },
  { HW_LIFECYCLE_INTERFACE, 1, &lifecycle },
  { HW_RIGHTS_INTERFACE, 1, &rights },
};

gconstpointer
hw_interfaces_find (HwHost *host, const char *name, guint version)
{
  for (gsize i = 0; i < G_N_ELEMENTS (interfaces); i++)
    if (strcmp (interfaces[i].name, name) == 0 && interfaces[i].version >= version)
      return interfaces[i].table;
  return hw_registry_find_interface (HW_SERVER (host)->registry, name, version);
}
