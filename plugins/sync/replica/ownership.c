/* What on the source is this sync's to remove. A name proves nothing: the URL may lead to another
 * server by now, anyone can make a publication, and a restored home has the names of the old one.
 */
#include "replica.h"

char *
dup_replica_name (const Record *record)
{
  if (record->made != NULL && record->made->name != NULL)
    return g_strdup (record->made->name);
  return g_strconcat ("howdah_", record->project_id, NULL);
}

gboolean
is_same_source (const Replica *replica)
{
  const Ownership *made = replica->record->made;

  if (made == NULL || made->origin == NULL)
    return FALSE;
  return g_strcmp0 (made->origin, replica->slot.origin) == 0;
}

gboolean
owns_publication (const Replica *replica)
{
  if (!is_same_source (replica) || replica->slot.publication == NULL)
    return FALSE;
  return g_strcmp0 (replica->record->made->publication, replica->slot.publication) == 0;
}

gboolean
has_foreign_publication (const Replica *replica)
{
  return replica->slot.publication != NULL && !owns_publication (replica);
}

gboolean
is_restored (const Replica *replica)
{
  return replica->record->restored || replica->subscription.detached;
}

/* On a profile that no backup covers, both homes have the same subscription. */
gboolean
may_feed_another_home (const Replica *replica)
{
  return is_restored (replica) && (!replica->subscription.exists || replica->subscription.detached);
}

/* A slot has no identity but its name. Beside a publication of somebody else's, so may its reader
 * be. */
gboolean
release_slots (const Replica *replica, GError **error)
{
  const char *copy_slots = replica->subscription.copy_slots ?: replica->record->copy_slots;
  gboolean evict = !has_foreign_publication (replica) && !may_feed_another_home (replica);

  if (!is_same_source (replica))
    return TRUE;
  return drop_slots (replica->source, replica->name, copy_slots, evict, error);
}

gboolean
release_source (const Replica *replica, GError **error)
{
  if (!release_slots (replica, error))
    return FALSE;
  if (!owns_publication (replica))
    return TRUE;
  return unpublish (replica->source, replica->name, NULL, error);
}

gboolean
take_new_name (Replica *replica, GError **error)
{
  g_autofree char *name = g_strdup_printf ("howdah_%s_%08x", replica->project_id, g_random_int ());
  Ownership made = { .name = name };
  Record changes = { .made = &made, .copy_slots = NULL, .restored = FALSE };

  if (!save_record (replica, &changes, FIELD_MADE | FIELD_COPY_SLOTS | FIELD_RESTORED, FIELD_MADE,
                    error))
    return FALSE;
  g_free (replica->name);
  replica->name = g_steal_pointer (&name);
  return TRUE;
}

/* The names and oids in it were made by Howdah and by PostgreSQL, and need no quoting. */
char *
dup_release_sql (const Replica *replica)
{
  const Ownership *made = replica->record->made;
  GString *sql = g_string_new ("DO $$ BEGIN ");

  if (made != NULL && made->origin != NULL)
    g_string_append_printf (sql,
                            "IF (SELECT format('%%s/%%s', (pg_control_system()).system_identifier, "
                            "oid) FROM pg_database "
                            "WHERE datname = current_database()) <> '%s' THEN RAISE 'this is not "
                            "the database that was synced'; END IF; ",
                            made->origin);
  g_string_append_printf (
      sql,
      "PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
      "current_database() AND (slot_name = '%s' OR slot_name ~ '%s'); ",
      replica->name, replica->record->copy_slots ?: "^$");
  g_string_append_printf (sql, "IF EXISTS (SELECT FROM pg_publication WHERE pubname = '%s'",
                          replica->name);
  if (made != NULL)
    g_string_append_printf (sql, " AND oid = %s", made->publication ?: "0");
  g_string_append_printf (sql, ") THEN DROP PUBLICATION %s; END IF; END $$;", replica->name);
  return g_string_free (sql, FALSE);
}
