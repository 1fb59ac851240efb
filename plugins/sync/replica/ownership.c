/* What on the source is this sync's to remove. A name proves nothing: the URL may lead to another
 * server by now, anyone can make a publication, and a restored home has the names of the old one.
 */
#include "replica.h"

char *
dup_replica_name (const HwJson *record)
{
  const char *name = hw_json_get_string (hw_json_get (record, "made"), "name");

  return name != NULL ? g_strdup (name)
                      : g_strconcat ("howdah_", hw_json_get_string (record, "project_id"), NULL);
}

static gboolean
is_as_made (const Look *look, const char *member)
{
  const char *made = hw_json_get_string (hw_json_get (look->record, "made"), member);

  return made != NULL && hw_json_has_string (look->slot, member, made);
}

gboolean
is_same_source (const Look *look)
{
  return is_as_made (look, "origin");
}

gboolean
owns_publication (const Look *look)
{
  return is_same_source (look) && is_as_made (look, "publication");
}

gboolean
has_foreign_publication (const Look *look)
{
  return hw_json_get (look->slot, "publication") != NULL && !owns_publication (look);
}

gboolean
is_restored (const Look *look)
{
  return hw_json_get_boolean (look->record, "restored")
         || hw_json_get_boolean (look->subscription, "detached");
}

/* On a profile that no backup covers, both homes have the same subscription. */
gboolean
may_feed_another_home (const Look *look)
{
  return is_restored (look)
         && (hw_json_length (look->subscription) == 0
             || hw_json_get_boolean (look->subscription, "detached"));
}

/* A slot has no identity but its name. Beside a publication of somebody else's, so may its reader
 * be. */
gboolean
release_slots (const Look *look, GError **error)
{
  const char *copy_slots = hw_json_get_string (look->subscription, "copy_slots")
                               ?: hw_json_get_string (look->record, "copy_slots");
  gboolean evict = !has_foreign_publication (look) && !may_feed_another_home (look);

  if (!is_same_source (look))
    return TRUE;
  return drop_slots (look->source, look->name, copy_slots, evict, error);
}

gboolean
release_source (const Look *look, GError **error)
{
  if (!release_slots (look, error))
    return FALSE;
  return !owns_publication (look) || unpublish (look->source, look->name, NULL, error);
}

gboolean
take_new_name (Look *look, GError **error)
{
  g_autoptr (HwJson) changes = hw_json_new_object ();
  g_autofree char *name = g_strdup_printf ("howdah_%s_%08x", look->project_id, g_random_int ());

  hw_json_set_string (hw_json_set_object (changes, "made"), "name", name);
  hw_json_set_nullable (changes, "copy_slots", NULL);
  hw_json_set_boolean (changes, "restored", FALSE);
  if (!record_save (look, changes, "made", error))
    return FALSE;
  g_free (look->name);
  look->name = g_steal_pointer (&name);
  return TRUE;
}

/* The names and oids in it were made by Howdah and by PostgreSQL, and need no quoting. */
char *
dup_release_sql (const Look *look)
{
  const HwJson *made = hw_json_get (look->record, "made");
  const char *origin = hw_json_get_string (made, "origin");
  const char *publication = hw_json_get_string (made, "publication");
  GString *sql = g_string_new ("DO $$ BEGIN ");

  if (origin != NULL)
    g_string_append_printf (sql,
                            "IF (SELECT format('%%s/%%s', (pg_control_system()).system_identifier, "
                            "oid) FROM pg_database "
                            "WHERE datname = current_database()) <> '%s' THEN RAISE 'this is not "
                            "the database that was synced'; END IF; ",
                            origin);
  g_string_append_printf (
      sql,
      "PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
      "current_database() AND (slot_name = '%s' OR slot_name ~ '%s'); ",
      look->name, hw_json_get_string (look->record, "copy_slots") ?: "^$");
  g_string_append_printf (sql, "IF EXISTS (SELECT FROM pg_publication WHERE pubname = '%s'",
                          look->name);
  if (made != NULL)
    g_string_append_printf (sql, " AND oid = %s", publication ?: "0");
  g_string_append_printf (sql, ") THEN DROP PUBLICATION %s; END IF; END $$;", look->name);
  return g_string_free (sql, FALSE);
}
