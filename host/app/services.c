/* The table through which the SDK's hw_host functions reach this host. */
#include "app/services.h"
#include "app/daemon.h"
#include "app/interfaces.h"
#include "doors/http/presence.h"
#include "doors/mcp/subscriptions.h"
#include "loader/registry.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/waiters.h"
#include "postgres/profile.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/store.h"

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
  g_autoptr (HwConfig) config = hw_config_load (HW_SERVER (host)->home->config_file, error);
  g_autoptr (HwDeclarations) declarations = NULL;

  if (config == NULL)
    return NULL;
  /* Afresh, since the file may have a group for a plugin that was installed after the start. */
  declarations = hw_declarations_read (error);
  if (declarations == NULL || !hw_declarations_check_config (declarations, config, error))
    return NULL;
  return g_steal_pointer (&config->source);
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
  .get_interface = hw_interfaces_find,
  .prepare_state_file = prepare_state_file,
  .get_folder = get_folder,
  .read_configuration = read_configuration,
  .dup_url = dup_url,
  .sign = sign,
  .audit = audit,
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
  .seal = seal,
  .unseal = unseal,
  .list_projects = list_projects,
  .count_projects = count_projects,
  .describe_view = describe_view,
  .get_remote_caller = get_remote_caller,
  .reach_project = reach_project,
  .require_scope = hw_catalog_require_scope,
  .start_daemon = hw_daemon_request,
  .wake = wake,
  .announce = announce,
};
