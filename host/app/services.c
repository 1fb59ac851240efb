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
#include "pipeline/tally.h"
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
  return hw_presence_dup_client_base (HW_SERVER (host), error);
}

static char *
sign (HwHost *host, guint key, const char *text, GError **error)
{
  return hw_secrets_sign (HW_SERVER (host)->secrets, key, text, error);
}

static void
audit (HwHost *host, const HwAuditRecord *record)
{
  hw_audit_record (HW_SERVER (host), record);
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
  return hw_projects_resolve (HW_SERVER (host), id_or_name, error);
}

static HwJson *
describe_groups (HwHost *host, const char *word)
{
  const HwConfig *config = HW_SERVER (host)->config;
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);
  HwJson *description = hw_json_new_object ();

  for (GStrv group = groups; *group != NULL; group++) {
    gsize length = strcspn (*group, " ");
    g_auto (GStrv) keys = g_key_file_get_keys (config->file, *group, NULL, NULL);
    HwJson *settings;

    if (length != strlen (word) || !g_str_has_prefix (*group, word))
      continue;
    settings = hw_json_set_object (description, *group + length + ((*group)[length] == ' '));
    for (GStrv key = keys; *key != NULL; key++) {
      g_autofree char *value = hw_config_dup_value (config, *group, *key);

      hw_json_set_string (settings, *key, value);
    }
  }
  return description;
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
  return hw_approvals_unseal (HW_SERVER (host), approval, error);
}

static void
wake (HwHost *host, const char *topic)
{
  hw_waiters_wake (HW_SERVER (host)->waiters, topic);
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
  .describe_groups = describe_groups,
  .find_project = find_project,
  .read_project = read_project,
  .has_store = has_store,
  .connect_store = connect_store,
  .list_profiles = list_profiles,
  .administer = hw_projects_administer,
  .describe_profile = describe_profile,
  .dup_profile_url = dup_profile_url,
  .wake_profile = wake_profile,
  .find_daemon = find_daemon,
  .stop_daemon = stop_daemon,
  .seal = seal,
  .unseal = unseal,
  .list_projects = hw_projects_list,
  .count_projects = hw_projects_count,
  .create_project = hw_projects_create,
  .attach_project = hw_projects_attach,
  .provision_project = hw_projects_provision,
  .set_project_state = hw_projects_set_state,
  .owns_database = hw_tenants_owns_database,
  .delete_project = hw_projects_delete,
  .count_calls = hw_tally_describe,
  .describe_view = describe_view,
  .get_remote_caller = get_remote_caller,
  .reach_project = reach_project,
  .find_project_for = hw_callers_find_project,
  .list_called_projects = hw_callers_list_called_projects,
  .require_scope = hw_catalog_require_scope,
  .start_daemon = hw_daemon_request,
  .list_scopes = list_scopes,
  .unseal_approval = unseal_approval,
  .dup_plugin_path = hw_loader_find,
  .wake = wake,
  .announce = announce,
};
