/* Completes a record that release 1.1 made, with what only the sync's two servers can tell. */
#include "replica.h"

/* A publication that was made anew has other entries for all of its tables. */
static gboolean
was_republished (const Replica *replica)
{
  const HwJson *mirror = replica->record->mirror;
  gboolean contradicted = FALSE;

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i);
    const HwJson *published = hw_json_get (find_successor (replica->tables, entry), "published");

    if (published != NULL && hw_json_equal (published, hw_json_get (entry, "published")))
      return FALSE;
    contradicted |= published != NULL;
  }
  return contradicted && !is_snapshot_due (replica);
}

/* Row-level security that is there already leaves the project open, and the status names it. */
static gboolean
upgrade_source (Replica *replica, GError **error)
{
  g_autoptr (HwJson) protected = list_protected (replica->tables);
  Ownership made = { .origin = replica->slot.origin };
  Record changes = { .made = &made, .accepted.row_security = protected };

  if (!was_republished (replica))
    made.publication = replica->slot.publication;
  return save_record (replica, &changes, FIELD_MADE | FIELD_ACCEPTED, FIELD_MADE, error);
}

static gboolean
upgrade_copies (Replica *replica, GError **error)
{
  g_autofree char *mirror = hw_json_to_string (replica->record->mirror, HW_JSON_COMPACT);
  g_autoptr (HwJson) parts = NULL;
  Record changes = { .copies_known = TRUE };
  g_autoptr (HwConnection) admin = replica_administer (replica, error);

  if (admin == NULL)
    return FALSE;
  parts = query_json (admin, hw_plugin_get_sql (replica->plugin, "list-subscribed.sql"),
                      HW_PARAMETERS (replica->name, mirror), error);
  g_clear_pointer (&admin, hw_connection_release);
  if (parts == NULL)
    return FALSE;
  if (!claim_parts (replica->plugin, replica->project_id, parts, error))
    return FALSE;
  return save_record (replica, &changes, FIELD_COPIES_KNOWN, FIELD_BEGUN, error);
}

static gboolean
can_upgrade_source (const Replica *replica)
{
  return replica->tables != NULL && replica->record->made == NULL;
}

static gboolean
can_upgrade_copies (const Replica *replica)
{
  return replica->subscription.answered && !replica->record->copies_known;
}

gboolean
can_upgrade_record (const Replica *replica)
{
  return can_upgrade_source (replica) || can_upgrade_copies (replica);
}

gboolean
upgrade_record (Replica *replica, GError **error)
{
  if (can_upgrade_source (replica) && !upgrade_source (replica, error))
    return FALSE;
  if (!can_upgrade_copies (replica))
    return TRUE;
  return upgrade_copies (replica, error);
}
