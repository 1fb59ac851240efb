/* Another URL for the same source. */
#include "handlers.h"
#include "replica.h"

#define ANOTHER_PROJECT "For another database, create another project."

static gboolean
accepts_unlimited_wal (HwCall *call, const Replica *replica)
{
  return hw_call_get_boolean (call, "accept_unlimited_wal")
         || replica->record->accepted.unlimited_wal;
}

/* A clone has the publication too. If the sync went there, nothing would guard or remove the slot
 * that it leaves behind. */
static gboolean
check_leaves_no_slot (const Replica *replica, const Slot *slot, GError **error)
{
  if (!is_same_source (replica) || !replica->slot.exists)
    return TRUE;
  if (g_strcmp0 (slot->origin, replica->slot.origin) == 0
      && g_strcmp0 (slot->server_started, replica->slot.server_started) == 0)
    return TRUE;
  return hw_fail (
      error, CODE_URL_INVALID,
      ANOTHER_PROJECT " If the database has moved, first stop the old server or drop that slot.",
      "that is another database than the source, which still answers and has this sync's slot, %s",
      replica->name);
}

static gboolean
check_new_source (HwCall *call, const Replica *replica, const char *url, GError **error)
{
  const Ownership *made = replica->record->made;
  g_autoptr (HwJson) settings = hw_url_describe (url, NULL);
  g_autoptr (HwConnection) source = source_connect (url, replica->cancellable, error);
  g_auto (Slot) slot = { 0 };
  gboolean is_origin;

  if (source == NULL)
    return FALSE;
  if (!observe_slot (replica, source, &slot, error))
    return FALSE;
  is_origin = made != NULL && g_strcmp0 (slot.origin, made->origin) == 0;
  if (slot.publication == NULL && !is_snapshot_due (replica) && !is_origin)
    return hw_fail (error, CODE_URL_INVALID, ANOTHER_PROJECT,
                    "that database does not have this sync's publication, %s", replica->name);
  if (!check_leaves_no_slot (replica, &slot, error))
    return FALSE;
  if (is_local (settings) || !slot.unlimited_wal || accepts_unlimited_wal (call, replica))
    return TRUE;
  return hw_fail (
      error, "SOURCE_WAL_RETENTION_UNLIMITED",
      "Set max_slot_wal_keep_size on the source, or accept the risk with --accept-unlimited-wal.",
      "the source has no max_slot_wal_keep_size, so a stalled sync could fill its disk with WAL");
}

gboolean
check_reconnection (HwCall *call, GError **error)
{
  g_autofree char *source = dup_given_source_name (call, error);

  if (source == NULL)
    return FALSE;
  hw_call_summarize (call, "Make the project \"%s\" follow %s, by a new URL.",
                     hw_project_get_name (hw_call_get_project (call)), source);
  if (hw_call_get_boolean (call, "accept_unlimited_wal"))
    hw_call_summarize (call, ACCEPT_UNLIMITED_WAL);
  return TRUE;
}

static gboolean
redirect (const Replica *replica, const char *url, GError **error)
{
  g_autoptr (HwConnection) admin = replica_administer (replica, error);

  if (admin == NULL)
    return FALSE;
  if (!redirect_subscription (admin, replica->name, url, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

gboolean
reconnect_synchronization (HwCall *call, GError **error)
{
  const char *url = hw_call_get_url (call, "url", error);
  g_autoptr (HwJson) settings = NULL;
  g_autoptr (HwJson) source = hw_json_new_object ();
  g_autofree char *secret = NULL;
  g_auto (Replica) replica = { 0 };
  Record changes = { 0 };

  if (url == NULL)
    return FALSE;
  if (!replica_observe_for_call (&replica, call, error))
    return FALSE;
  if (!check_new_source (call, &replica, url, error))
    return FALSE;
  secret = hw_host_seal (hw_call_get_host (call), url, error);
  if (secret == NULL)
    return FALSE;
  if (!redirect (&replica, url, error))
    return FALSE;

  settings = hw_url_describe (url, NULL);
  hw_json_carry (source, replica.record->source, "dbname version");
  hw_json_carry (source, settings, "host hostaddr port dbname");
  changes.source = source;
  changes.secret = secret;
  changes.accepted.unlimited_wal = accepts_unlimited_wal (call, &replica);
  changes.accepted.row_security = replica.record->accepted.row_security;
  return reconfigure (call, &replica, &changes, FIELD_SOURCE | FIELD_SECRET | FIELD_ACCEPTED,
                      FIELD_GENERATION, error);
}
