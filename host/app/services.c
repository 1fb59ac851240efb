/* The table through which the SDK's hw_host functions reach this host. */
#include "app/services.h"
#include "app/daemon.h"
#include "doors/http/presence.h"
#include "doors/mcp/subscriptions.h"
#include "loader/loader.h"
#include "loader/registry.h"
#include "pipeline/approvals.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/statistics.h"
#include "pipeline/waiters.h"
#include "postgres/profile.h"
#include "store/callers.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/store.h"
#include "store/tenants.h"

static gconstpointer
get_interface (HwHost *host, const char *name, guint version)
{
  return hw_registry_find_interface (HW_SERVER (host)->registry, name, version);
}

static char *
prepare_state_file (HwHost *host, const char *name, GError **error)
{
  return hw_home_prepare_file (HW_SERVER (host)->home, name, error);
}

static const char *
get_folder (HwHost *host, HwFolder folder)
{
  const HwHome *home = HW_SERVER (host)->home;

  return folder == HW_FOLDER_CACHE ? home->cache_folder : home->state_folder;
}

static HwConfiguration *
read_configuration (HwHost *host, GError **error)
{
  const HwServer *server = HW_SERVER (host);
  g_autoptr (HwConfig) config = hw_config_load (server->home->config_file, error);

  if (config == NULL
      || !hw_declarations_check_config (server->registry->declarations, config, error))
    return NULL;
  return g_steal_pointer (&config->source);
}

static HwJson *
describe_declarations (HwHost *host, const char *word)
{
  return hw_declarations_describe (HW_SERVER (host)->registry->declarations, word);
}

static char *
dup_url (HwHost *host, GError **error)
{
  return hw_presence_dup_client_base (HW_SERVER (host)->config, HW_SERVER (host)->home, error);
}

static char *
sign (HwHost *host, guint key, const char *text, GError **error)
{
  return hw_secrets_sign (HW_SERVER (host)->secrets, key, text, error);
}

static void
audit (HwHost *host, const HwAuditRecord *record)
{
  hw_audit_record (HW_SERVER (host)->pipeline, record);
}

static void
forget_rights (HwHost *host, gboolean everywhere)
{
  hw_directory_forget (HW_SERVER (host)->directory);
  if (everywhere)
    hw_directory_outwait_caches ();
}

static char *
resolve_project (HwHost *host, const char *id_or_name, GError **error)
{
  return hw_projects_resolve (HW_SERVER (host)->store, id_or_name, error);
}

static HwProject *
find_project (HwHost *host, const char *id, GCancellable *cancellable, GError **error)
{
  return hw_directory_find_project (HW_SERVER (host)->directory, id, HW_LOOKUP_RECENT, cancellable,
                                    error);
}

static HwProject *
read_project (HwHost *host, const char *id, GCancellable *cancellable, GError **error)
{
  return hw_directory_find_project (HW_SERVER (host)->directory, id, HW_LOOKUP_CURRENT, cancellable,
                                    error);
}

static gboolean
has_store (HwHost *host)
{
  return hw_store_exists (HW_SERVER (host)->store);
}

static HwConnection *
connect_store (HwHost *host, GCancellable *cancellable, GError **error)
{
  return hw_store_connect (HW_SERVER (host)->store, cancellable, error);
}

static HwJson *
list_profiles (HwHost *host)
{
  return hw_profile_list (HW_SERVER (host)->profiles);
}

static HwJson *
describe_profile (HwHost *host, const char *profile, GError **error)
{
  return hw_profile_describe (HW_SERVER (host)->profiles, profile, error);
}

static char *
dup_profile_url (HwHost *host, const char *profile, GError **error)
{
  return hw_profile_dup_url (HW_SERVER (host)->profiles, profile, NULL, NULL, NULL, error);
}

static gboolean
wake_profile (HwHost *host, const char *profile, GError **error)
{
  return hw_profile_wake (HW_SERVER (host)->profiles, profile, error);
}

static HwConnection *
administer (HwHost *host, const char *profile, const HwProject *project, GCancellable *cancellable,
            GError **error)
{
  return hw_projects_administer (HW_SERVER (host)->store, profile, project, cancellable, error);
}

static GPtrArray *
list_projects (HwHost *host, const HwView *view, const char *after, guint limit,
               GCancellable *cancellable, GError **error)
{
  return hw_projects_list (HW_SERVER (host)->directory, view, after, limit, cancellable, error);
}

static gint64
count_projects (HwHost *host, const HwView *view, GCancellable *cancellable, GError **error)
{
  return hw_projects_count (HW_SERVER (host)->directory, view, cancellable, error);
}

static HwProject *
create_project (HwHost *host, const HwView *view, const char *name, const char *mode,
                const char *profile, GCancellable *cancellable, GError **error)
{
  return hw_projects_create (HW_SERVER (host)->directory, view, name, mode, profile, cancellable,
                             error);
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

static HwJson *
count_calls (HwHost *host)
{
  return hw_statistics_describe (HW_SERVER (host)->registry);
}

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

static const char *
get_remote_caller (const HwView *view)
{
  return view->remote ? view->caller->member_id ?: view->caller->id : NULL;
}

static HwProject *
reach_project (HwHost *host, const HwView *view, const char *id, GCancellable *cancellable,
               GError **error)
{
  if (hw_caller_reaches (view->caller, id)
      && (view->project_id == NULL || strcmp (view->project_id, id) == 0))
    return read_project (host, id, cancellable, error);
  hw_fail_no_project (error);
  return NULL;
}

static char *
seal (HwHost *host, const char *secret, GError **error)
{
  return hw_secrets_seal (HW_SERVER (host)->secrets, secret, error);
}

static char *
unseal (HwHost *host, const char *sealed, GError **error)
{
  return hw_secrets_unseal (HW_SERVER (host)->secrets, sealed, error);
}

static HwJson *
describe_view (HwHost *host, const HwView *view)
{
  return hw_catalog_describe_view (HW_SERVER (host)->registry, view);
}

static HwJson *
list_scopes (HwHost *host)
{
  const GPtrArray *tools = HW_SERVER (host)->registry->tools;
  HwJson *scopes = hw_json_new_array ();

  for (const char *const *scope = hw_contract_scopes; *scope != NULL; scope++)
    hw_json_append_string (scopes, *scope);
  for (guint i = 0; i < tools->len; i++) {
    const HwTool *tool = tools->pdata[i];

    hw_scopes_add (scopes, tool->scopes);
    hw_scopes_add (scopes, tool->any_scopes);
  }
  return scopes;
}

static gboolean
unseal_approval (HwHost *host, HwJson *approval, GError **error)
{
  return hw_approvals_unseal (HW_SERVER (host)->pipeline, approval, error);
}

static void
wake (HwHost *host, const char *topic)
{
  hw_waiters_wake (HW_SERVER (host)->pipeline->waiters, topic);
}

/* A one-off command has nobody to tell. */
static void
announce (HwHost *host, HwListing listing, const char *uri)
{
  if (HW_SERVER (host)->mcp != NULL)
    hw_subscriptions_announce (HW_SERVER (host)->mcp, listing, uri);
}

const HwHostServices hw_host_services = {
  .get_interface = get_interface,
  .prepare_state_file = prepare_state_file,
  .get_folder = get_folder,
  .read_configuration = read_configuration,
  .describe_declarations = describe_declarations,
  .dup_url = dup_url,
  .sign = sign,
  .audit = audit,
  .forget_rights = forget_rights,
  .resolve_project = resolve_project,
  .mark_background_thread = hw_profiles_mark_background_thread,
  .find_project = find_project,
  .read_project = read_project,
  .has_store = has_store,
  .connect_store = connect_store,
  .list_profiles = list_profiles,
  .administer = administer,
  .describe_profile = describe_profile,
  .dup_profile_url = dup_profile_url,
  .wake_profile = wake_profile,
  .find_daemon = find_daemon,
  .stop_daemon = stop_daemon,
  .seal = seal,
  .unseal = unseal,
  .list_projects = list_projects,
  .count_projects = count_projects,
  .create_project = create_project,
  .attach_project = attach_project,
  .provision_project = provision_project,
  .set_project_state = set_project_state,
  .owns_database = owns_database,
  .delete_project = delete_project,
  .count_calls = count_calls,
  .describe_view = describe_view,
  .get_remote_caller = get_remote_caller,
  .reach_project = reach_project,
  .find_project_for = find_project_for,
  .list_called_projects = list_called_projects,
  .require_scope = hw_catalog_require_scope,
  .start_daemon = hw_daemon_request,
  .list_scopes = list_scopes,
  .unseal_approval = unseal_approval,
  .dup_plugin_path = hw_loader_find,
  .wake = wake,
  .announce = announce,
};
