/* Completes a record that release 1.1 made, with what only the sync's two servers can tell. */
#include "replica.h"

/* A publication that was made anew has other entries for all of its tables. */
static gboolean
was_republished (const Look *look)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");
  gboolean contradicted = FALSE;

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i);
    const HwJson *published = hw_json_get (find_successor (look->tables, entry), "published");

    if (published != NULL && hw_json_equal (published, hw_json_get (entry, "published")))
      return FALSE;
    contradicted |= published != NULL;
  }
  return contradicted && !is_snapshot_due (look);
}

/* Row-level security that is there already leaves the project open, and the status names it. */
static gboolean
adopt_source (Look *look, GError **error)
{
  g_autoptr (HwJson) changes = hw_json_new_object ();

  hw_json_carry (hw_json_set_object (changes, "made"), look->slot,
                 was_republished (look) ? "origin" : "origin publication");
  hw_json_set (hw_json_set_object (changes, "accepted"), "row_security",
               list_protected (look->tables));
  return record_save (look, changes, "made", error);
}

static gboolean
adopt_copies (Look *look, GError **error)
{
  g_autofree char *mirror =
      hw_json_to_string (hw_json_get (look->record, "mirror"), HW_JSON_COMPACT);
  g_autoptr (HwJson) changes = hw_json_new_object (), parts = NULL;
  g_autoptr (HwConnection) admin = look_administer (look, error);

  if (admin == NULL)
    return FALSE;
  parts = ask_one (admin, hw_plugin_get_sql (look->plugin, "list-subscribed.sql"),
                   HW_PARAMETERS (look->name, mirror), error);
  g_clear_pointer (&admin, hw_connection_release);
  if (parts == NULL)
    return FALSE;
  if (!claim_parts (look->plugin, look->project_id, parts, error))
    return FALSE;
  hw_json_set_boolean (changes, "copies_known", TRUE);
  return record_save (look, changes, "begun", error);
}

static gboolean
can_adopt_source (const Look *look)
{
  return look->tables != NULL && hw_json_get (look->record, "made") == NULL;
}

static gboolean
can_adopt_copies (const Look *look)
{
  return look->subscription != NULL && !hw_json_get_boolean (look->record, "copies_known");
}

gboolean
can_adopt (const Look *look)
{
  return can_adopt_source (look) || can_adopt_copies (look);
}

gboolean
adopt (Look *look, GError **error)
{
  if (can_adopt_source (look) && !adopt_source (look, error))
    return FALSE;
  return !can_adopt_copies (look) || adopt_copies (look, error);
}
