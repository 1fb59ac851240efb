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
hw_host_allows_privileged_login (HwHost *host)
{
  return host->allows_privileged_login;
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

char *
hw_host_dup_url (HwHost *host, GError **error)
{
  return host->services->dup_url (host, error);
}

void
hw_host_audit (HwHost *host, const HwAuditRecord *record)
{
  g_return_if_fail (record->action != NULL);

  host->services->audit (host, record);
}
