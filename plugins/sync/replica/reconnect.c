/* Another URL for the same source. */
#include "handlers.h"
#include "replica.h"

#define ANOTHER_PROJECT "For another database, create another project."

static gboolean
accepts_unlimited_wal (HwCall *call, const Look *look)
{
  return hw_call_get_boolean (call, "accept_unlimited_wal")
         || hw_json_get_boolean (hw_json_get (look->record, "accepted"), "unlimited_wal");
}

/* A clone has the publication too. If the sync went there, nothing would guard or remove the slot
 * that it leaves behind. */
static gboolean
check_not_forsaking (const Look *look, const HwJson *slot, GError **error)
{
  if (!is_same_source (look) || hw_json_get (look->slot, "sound") == NULL)
    return TRUE;
  if (hw_json_equal (hw_json_get (slot, "origin"), hw_json_get (look->slot, "origin"))
      && hw_json_equal (hw_json_get (slot, "started"), hw_json_get (look->slot, "started")))
    return TRUE;
  return hw_fail (
      error, CODE_URL_INVALID,
      ANOTHER_PROJECT " If the database has moved, first stop the old server or drop that slot.",
      "that is another database than the source, which still answers and has this sync's slot, %s",
      look->name);
}

static gboolean
check_new_source (HwCall *call, const Look *look, const char *url, GError **error)
{
  g_autoptr (HwJson) settings = hw_url_describe (url, NULL), slot = NULL;
  g_autoptr (HwConnection) source = source_connect (url, look->cancellable, error);

  if (source == NULL)
    return FALSE;
  slot = observe_slots (look, source, error);
  if (slot == NULL)
    return FALSE;
  if (hw_json_get (slot, "publication") == NULL && !is_snapshot_due (look)
      && !hw_json_equal (hw_json_get (slot, "origin"),
                         hw_json_get (hw_json_get (look->record, "made"), "origin")))
    return hw_fail (error, CODE_URL_INVALID, ANOTHER_PROJECT,
                    "that database does not have this sync's publication, %s", look->name);
  if (!check_not_forsaking (look, slot, error))
    return FALSE;
  if (is_local (settings) || !hw_json_get_boolean (slot, "unlimited")
      || accepts_unlimited_wal (call, look))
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
redirect (const Look *look, const char *url, GError **error)
{
  g_autoptr (HwConnection) admin = look_administer (look, error);

  if (admin == NULL)
    return FALSE;
  if (!redirect_subscription (admin, look->name, url, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

gboolean
reconnect_synchronization (HwCall *call, GError **error)
{
  const char *url = hw_call_get_url (call, "url", error);
  g_autoptr (HwJson) settings = NULL, changes = hw_json_new_object ();
  g_autofree char *secret = NULL;
  g_auto (Look) look = { 0 };
  HwJson *source;

  if (url == NULL)
    return FALSE;
  if (!look_for_call (&look, call, error))
    return FALSE;
  if (!check_new_source (call, &look, url, error))
    return FALSE;
  secret = hw_host_seal (hw_call_get_host (call), url, error);
  if (secret == NULL)
    return FALSE;
  if (!redirect (&look, url, error))
    return FALSE;

  settings = hw_url_describe (url, NULL);
  source = hw_json_set_object (changes, "source");
  hw_json_carry (source, hw_json_get (look.record, "source"), "dbname version");
  hw_json_carry (source, settings, "host hostaddr port dbname");
  hw_json_set_string (changes, "secret", secret);
  hw_json_carry (changes, look.record, "accepted");
  hw_json_set_boolean (hw_json_ensure_object (changes, "accepted"), "unlimited_wal",
                       accepts_unlimited_wal (call, &look));
  return change_course (call, &look, changes, "generation", error);
}
