/* The host's services, as plugins call them. */
#include "private/extension-private.h"

const char *
hw_host_get_version (G_GNUC_UNUSED HwHost *host)
{
  return HOWDAH_VERSION;
}

gboolean
hw_host_is_read_only (HwHost *host)
{
  return host->read_only;
}

gboolean
hw_host_tends_project (HwHost *host, const char *id)
{
  return !host->read_only
         && (host->only_project_id == NULL || strcmp (host->only_project_id, id) == 0);
}

gconstpointer
hw_host_get_interface (HwHost *host, const char *name, guint version)
{
  return host->services->get_interface (host, name, version);
}

const char *
hw_host_get_cache_folder (HwHost *host)
{
  return hw_host_get_folder (host, HW_FOLDER_CACHE);
}

HwProject *
hw_host_find_project (HwHost *host, const char *id, GCancellable *cancellable, GError **error)
{
  return host->services->find_project (host, id, cancellable, error);
}

HwProject *
hw_host_read_project (HwHost *host, const char *id, GCancellable *cancellable, GError **error)
{
  return host->services->read_project (host, id, cancellable, error);
}

gboolean
hw_host_has_store (HwHost *host)
{
  return host->services->has_store (host);
}

HwConnection *
hw_host_connect_store (HwHost *host, GCancellable *cancellable, GError **error)
{
  return host->services->connect_store (host, cancellable, error);
}

HwResult *
hw_host_query_store (HwHost *host, GCancellable *cancellable, const char *sql, gsize n_parameters,
                     const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (host, cancellable, error);

  if (store == NULL)
    return NULL;
  return hw_connection_query (store, sql, n_parameters, parameters, error);
}

HwResult *
hw_host_write_store (HwHost *host, GCancellable *cancellable, const char *sql, gsize n_parameters,
                     const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (host, cancellable, error);

  if (store == NULL)
    return NULL;
  return hw_connection_write (store, sql, n_parameters, parameters, error);
}

HwJson *
hw_host_list_profiles (HwHost *host)
{
  return host->services->list_profiles (host);
}

HwConnection *
hw_host_administer (HwHost *host, const char *profile, const HwProject *project,
                    GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return host->services->administer (host, profile, project, cancellable, error);
}

char *
hw_host_seal (HwHost *host, const char *secret, GError **error)
{
  return host->services->seal (host, secret, error);
}

char *
hw_host_unseal (HwHost *host, const char *sealed, GError **error)
{
  return host->services->unseal (host, sealed, error);
}

GPtrArray *
hw_host_list_projects (HwHost *host, const char *after, guint limit, GCancellable *cancellable,
                       GError **error)
{
  return host->services->list_projects (host, NULL, after, limit, cancellable, error);
}

gint64
hw_host_count_projects (HwHost *host, GCancellable *cancellable, GError **error)
{
  return host->services->count_projects (host, NULL, cancellable, error);
}

HwProject *
hw_host_create_project (HwHost *host, const char *name, const char *mode, const char *profile,
                        GCancellable *cancellable, GError **error)
{
  return host->services->create_project (host, NULL, name, mode, profile, cancellable, error);
}

HwProject *
hw_host_attach_project (HwHost *host, const char *name, const char *url, GCancellable *cancellable,
                        GError **error)
{
  return host->services->attach_project (host, name, url, cancellable, error);
}

HwProject *
hw_host_provision_project (HwHost *host, const HwProject *project, GCancellable *cancellable,
                           GError **error)
{
  return host->services->provision_project (host, project, cancellable, error);
}

HwProject *
hw_host_set_project_status (HwHost *host, const HwProject *project, const char *status,
                            const char *reason, GCancellable *cancellable, GError **error)
{
  return hw_host_set_project_state (host, project, hw_project_state_parse (status), reason,
                                    cancellable, error);
}

HwProject *
hw_host_set_project_state (HwHost *host, const HwProject *project, HwProjectState state,
                           const char *reason, GCancellable *cancellable, GError **error)
{
  return host->services->set_project_state (host, project, state, reason, cancellable, error);
}

gboolean
hw_host_owns_database (HwHost *host, const HwProject *project, gboolean *owns,
                       GCancellable *cancellable, GError **error)
{
  return host->services->owns_database (host, project, owns, cancellable, error);
}

gboolean
hw_host_delete_project (HwHost *host, const HwProject *project, GCancellable *cancellable,
                        GError **error)
{
  return host->services->delete_project (host, project, cancellable, error);
}

void
hw_host_wake (HwHost *host, const char *topic)
{
  host->services->wake (host, topic);
}

void
hw_host_announce_listing (HwHost *host, HwListing listing)
{
  g_return_if_fail (listing <= HW_LISTING_RESOURCES);

  host->services->announce (host, listing, NULL);
}

void
hw_host_announce_resource (HwHost *host, const char *uri)
{
  g_return_if_fail (uri != NULL);

  host->services->announce (host, HW_LISTING_RESOURCES, uri);
}

HwJson *
hw_host_count_calls (HwHost *host)
{
  return host->services->count_calls (host);
}

HwJson *
hw_host_describe_declarations (HwHost *host, const char *word)
{
  return host->services->describe_declarations (host, word);
}

char *
hw_host_dup_url (HwHost *host, GError **error)
{
  return host->services->dup_url (host, error);
}

char *
hw_host_resolve_project (HwHost *host, const char *id_or_name, GError **error)
{
  return host->services->resolve_project (host, id_or_name, error);
}

void
hw_host_audit (HwHost *host, const HwAuditRecord *record)
{
  g_return_if_fail (record->action != NULL);

  host->services->audit (host, record);
}

void
hw_host_forget_rights (HwHost *host, gboolean everywhere)
{
  host->services->forget_rights (host, everywhere);
}

HwJson *
hw_host_list_scopes (HwHost *host)
{
  return host->services->list_scopes (host);
}

gboolean
hw_host_unseal_approval (HwHost *host, HwJson *approval, GError **error)
{
  return host->services->unseal_approval (host, approval, error);
}

char *
hw_host_dup_plugin_path (HwHost *host, const char *name)
{
  return host->services->dup_plugin_path (name);
}
