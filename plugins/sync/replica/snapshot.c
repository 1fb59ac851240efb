/* Sets a copy up from the start, whatever an earlier one has left. PostgreSQL makes the copy. */
#include "replica.h"

static gboolean
observe_again (Look *look, GError **error)
{
  HwJson *slot = observe_slots (look, look->source, error);

  if (slot == NULL)
    return FALSE;
  hw_json_free (look->slot);
  look->slot = slot;
  return TRUE;
}

static gboolean
drop_subscription (const Look *look, GError **error)
{
  g_autoptr (HwConnection) admin = look_administer (look, error);

  if (admin == NULL)
    return FALSE;
  if (!unsubscribe (admin, look->name, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

/* A restored sync never keeps its name: the old home's subscription would read from the new slot,
 * and take changes that this one then misses. */
gboolean
tear_down (Look *look, GError **error)
{
  gboolean in_use = may_feed_another_home (look) && hw_json_get_boolean (look->slot, "active");
  g_autoptr (GError) failure = NULL;

  if (!drop_subscription (look, error))
    return FALSE;
  if (!in_use && !release_source (look, &failure)) {
    if (!hw_error_is (failure, CODE_SLOT_IN_USE) || !has_foreign_publication (look)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
  if (!observe_again (look, error))
    return FALSE;
  if (!is_restored (look) && !hw_json_get_boolean (look->slot, "name_taken")
      && hw_json_get (look->slot, "publication") == NULL)
    return TRUE;
  return take_new_name (look, error);
}

/* It is noted before its commit, so that no crash leaves one that counts as somebody else's. */
static gboolean
make_publication (Look *look, const HwJson *planned, GError **error)
{
  g_autoptr (HwJson) oid = publish (look->source, look->name, planned, error);
  g_autoptr (HwJson) changes = hw_json_new_object ();
  HwJson *made = hw_json_set_object (changes, "made");

  if (oid == NULL)
    return FALSE;
  hw_json_set_string (made, "name", look->name);
  hw_json_carry (made, look->slot, "origin");
  hw_json_set_copy (made, "publication", oid);
  if (!record_save (look, changes, "made", error))
    return FALSE;
  return hw_connection_commit (look->source, error);
}

/* Described again afterwards, since only then does each table have its place in the publication. */
static HwJson *
publish_anew (Look *look, const HwJson *planned, GError **error)
{
  g_autoptr (HwJson) tables = NULL;

  if (!make_publication (look, planned, error)) {
    hw_connection_rollback (look->source);
    return NULL;
  }
  if (!observe_again (look, error))
    return NULL;
  tables = source_describe (look->plugin, look->source, planned, look->name,
                            hw_json_get (look->record, "accepted"), error);
  return tables != NULL ? mirror_renew (planned, tables, error) : NULL;
}

static gboolean
make_tables (const Target *target, const HwJson *mirror, const HwJson *old, GError **error)
{
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (!make_table (target, hw_json_at (mirror, i), find_table (old, hw_json_at (mirror, i)),
                     error))
      return FALSE;
  return TRUE;
}

static gboolean
reset_tables (const Target *target, const HwJson *mirror, const HwJson *old, GError **error)
{
  for (guint i = 0; i < hw_json_length (old); i++)
    if (find_table (mirror, hw_json_at (old, i)) == NULL
        && !drop_table (target, hw_json_at (old, i), error))
      return FALSE;
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (!reset_table (target, hw_json_at (mirror, i), find_table (old, hw_json_at (mirror, i)),
                      error))
      return FALSE;
  return TRUE;
}

/* Returns the subscription, as observed. */
static HwJson *
subscribe_anew (const Look *look, GError **error)
{
  g_autofree char *url = hw_host_unseal (hw_plugin_get_host (look->plugin),
                                         hw_json_get_string (look->record, "secret"), error);
  g_autoptr (HwConnection) admin = url != NULL ? look_administer (look, error) : NULL;
  g_autoptr (HwJson) subscription =
      admin != NULL && subscribe (admin, look->name, url, error)
          ? ask_one (admin, hw_plugin_get_sql (look->plugin, "observe-subscription.sql"),
                     HW_PARAMETERS (look->name), error)
          : NULL;

  return subscription != NULL && hw_connection_commit (admin, error)
             ? g_steal_pointer (&subscription)
             : NULL;
}

/* The tables are emptied last. By then the subscription marks them as being copied, which tells
 * those who follow them to wait. */
gboolean
begin_snapshot (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *old = hw_json_get (look->record, "mirror");
  g_autoptr (HwJson) planned = mirror_renew (old, look->tables, error);
  g_autoptr (HwJson) mirror = NULL, subscription = NULL, changes = hw_json_new_object ();
  g_auto (Target) target = { 0 };
  g_auto (Losses) losses = { 0 };

  if (planned == NULL)
    return FALSE;
  if (!look_enter (look, operation, &target, error))
    return FALSE;
  if (!foresee_losses (&target, planned, old, &losses, error))
    return FALSE;
  if (!tear_down (look, error))
    return FALSE;
  mirror = publish_anew (look, planned, error);
  if (mirror == NULL)
    return FALSE;
  if (!make_tables (&target, mirror, old, error))
    return FALSE;
  hw_operation_set_stage (operation, "creating_slot");
  if (!create_slot (look->source, look->name, error))
    return FALSE;
  subscription = subscribe_anew (look, error);
  if (subscription == NULL)
    return FALSE;
  if (!reset_tables (&target, mirror, old, error))
    return FALSE;

  hw_json_set_copy (changes, "begun", hw_json_get (look->record, "wanted"));
  hw_json_set_copy (changes, "mirror", mirror);
  hw_json_set_array (changes, "chores");
  hw_json_set_object (changes, "progress");
  hw_json_carry (changes, subscription, "copy_slots");
  return record_save (look, changes, "begun", error);
}
