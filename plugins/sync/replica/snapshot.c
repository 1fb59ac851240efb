/* Sets a copy up from the start, whatever an earlier one has left. PostgreSQL makes the copy. */
#include "replica.h"

static gboolean
drop_subscription (const Replica *replica, GError **error)
{
  g_autoptr (HwConnection) admin = replica_administer (replica, error);

  if (admin == NULL)
    return FALSE;
  if (!unsubscribe (admin, replica->name, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

/* A restored sync never keeps its name: the old home's subscription would read from the new slot,
 * and take changes that this one then misses. */
gboolean
tear_down (Replica *replica, GError **error)
{
  gboolean in_use = may_feed_another_home (replica) && replica->slot.active;
  g_autoptr (GError) failure = NULL;

  if (!drop_subscription (replica, error))
    return FALSE;
  if (!in_use && !release_source (replica, &failure)) {
    if (!hw_error_is (failure, CODE_SLOT_IN_USE) || !has_foreign_publication (replica)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
  if (!observe_slot (replica, replica->source, &replica->slot, error))
    return FALSE;
  if (!is_restored (replica) && !replica->slot.name_taken && replica->slot.publication == NULL)
    return TRUE;
  return take_new_name (replica, error);
}

/* It is noted before its commit, so that no crash leaves one that counts as somebody else's. */
static gboolean
make_publication (Replica *replica, const HwJson *planned, GError **error)
{
  g_autoptr (HwJson) oid = publish (replica->source, replica->name, planned, error);
  g_autofree char *publication = g_strdup (hw_json_as_string (oid));
  Ownership made = { .name = replica->name,
                     .origin = replica->slot.origin,
                     .publication = publication };
  Record changes = { .made = &made };

  if (oid == NULL)
    return FALSE;
  if (!save_record (replica, &changes, FIELD_MADE, FIELD_MADE, error))
    return FALSE;
  return hw_connection_commit (replica->source, error);
}

/* Described again afterwards, since only then does each table have its place in the publication. */
static HwJson *
publish_anew (Replica *replica, const HwJson *planned, GError **error)
{
  g_autoptr (HwJson) tables = NULL;

  if (!make_publication (replica, planned, error)) {
    hw_connection_rollback (replica->source);
    return NULL;
  }
  if (!observe_slot (replica, replica->source, &replica->slot, error))
    return NULL;
  tables = source_describe (replica->plugin, replica->source, planned, replica->name,
                            replica->record->accepted.row_security, error);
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

static gboolean
subscribe_anew (const Replica *replica, Subscription *subscription, GError **error)
{
  g_autofree char *url =
      hw_host_unseal (hw_plugin_get_host (replica->plugin), replica->record->secret, error);
  g_autoptr (HwConnection) admin = NULL;

  if (url == NULL)
    return FALSE;
  admin = replica_administer (replica, error);
  if (admin == NULL)
    return FALSE;
  if (!subscribe (admin, replica->name, url, error))
    return FALSE;
  if (!observe_subscription (replica, admin, subscription, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

/* The deferred work and the progress were those of the last copy. */
static gboolean
save_begun_snapshot (Replica *replica, HwJson *mirror, const Subscription *subscription,
                     GError **error)
{
  g_autoptr (GPtrArray) none = deferred_list_new ();
  Record changes = { .begun = replica->record->wanted,
                     .mirror = mirror,
                     .deferred = none,
                     .copy_slots = subscription->copy_slots };
  Fields changed = FIELD_BEGUN | FIELD_MIRROR | FIELD_DEFERRED | FIELD_PROGRESS | FIELD_COPY_SLOTS;

  return save_record (replica, &changes, changed, FIELD_BEGUN, error);
}

/* The tables are emptied last. By then the subscription marks them as being copied, which tells
 * those who follow them to wait. */
gboolean
begin_snapshot (Replica *replica, HwOperation *operation, GError **error)
{
  const HwJson *old = replica->record->mirror;
  g_autoptr (HwJson) planned = mirror_renew (old, replica->tables, error);
  g_autoptr (HwJson) mirror = NULL;
  g_auto (Subscription) subscription = { 0 };
  g_auto (Target) target = { 0 };
  g_auto (Losses) losses = { 0 };

  if (planned == NULL)
    return FALSE;
  if (!replica_open_target (replica, operation, &target, error))
    return FALSE;
  if (!predict_losses (&target, planned, old, &losses, error))
    return FALSE;
  if (!tear_down (replica, error))
    return FALSE;
  mirror = publish_anew (replica, planned, error);
  if (mirror == NULL)
    return FALSE;
  if (!make_tables (&target, mirror, old, error))
    return FALSE;
  hw_operation_set_stage (operation, "creating_slot");
  if (!create_slot (replica->source, replica->name, error))
    return FALSE;
  if (!subscribe_anew (replica, &subscription, error))
    return FALSE;
  if (!reset_tables (&target, mirror, old, error))
    return FALSE;
  return save_begun_snapshot (replica, mirror, &subscription, error);
}
