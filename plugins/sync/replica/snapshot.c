/* Sets a copy up from the start, whatever an earlier one has left. PostgreSQL makes the copy. */
#include "replica.h"

static gboolean
tear_down (const Look *look, GError **error)
{
  g_autoptr (HwConnection) admin = look_administer (look, error);
  const char *copy_slots = hw_json_get_string (look->subscription, "copy_slots")
                               ?: hw_json_get_string (look->record, "copy_slots");

  return admin != NULL && unsubscribe (admin, look->name, error)
         && hw_connection_commit (admin, error)
         && drop_slots (look->source, look->name, copy_slots, error);
}

/* Described again afterwards, since only then does each table have its place in the publication. */
static HwJson *
publish_anew (const Look *look, const HwJson *planned, GError **error)
{
  g_autoptr (HwJson) tables =
      publish (look->source, look->name, planned, error)
          ? source_describe (look->plugin, look->source, planned, look->name, error)
          : NULL;

  return tables != NULL ? mirror_renew (planned, tables, error) : NULL;
}

static gboolean
make_tables (HwConnection *connection, const HwJson *mirror, const HwJson *old, GError **error)
{
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (!make_table (connection, hw_json_at (mirror, i), find_table (old, hw_json_at (mirror, i)),
                     error))
      return FALSE;
  return TRUE;
}

static gboolean
reset_tables (const Look *look, HwConnection *connection, const HwJson *mirror, GError **error)
{
  const HwJson *old = hw_json_get (look->record, "mirror");

  for (guint i = 0; i < hw_json_length (old); i++)
    if (find_table (mirror, hw_json_at (old, i)) == NULL
        && !drop_from_table (connection, hw_json_at (old, i), NULL, error))
      return FALSE;
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (!reset_table (look->plugin, connection, hw_json_at (mirror, i),
                      find_table (old, hw_json_at (mirror, i)), error))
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
  g_autoptr (HwJson) planned = mirror_renew (old, look->tables, error), mirror = NULL,
                     subscription = NULL, changes = hw_json_new_object ();
  g_autoptr (HwConnection) connection =
      planned != NULL ? hw_operation_connect (operation, error) : NULL;

  if (connection == NULL || !tear_down (look, error)
      || (mirror = publish_anew (look, planned, error)) == NULL
      || !make_tables (connection, mirror, old, error))
    return FALSE;
  hw_operation_set_stage (operation, "creating_slot");
  if (!create_slot (look->source, look->name, error)
      || (subscription = subscribe_anew (look, error)) == NULL
      || !reset_tables (look, connection, mirror, error))
    return FALSE;
  hw_json_set_copy (changes, "begun", hw_json_get (look->record, "wanted"));
  hw_json_set_copy (changes, "mirror", mirror);
  hw_json_set_array (changes, "chores");
  hw_json_set_object (changes, "progress");
  hw_json_carry (changes, subscription, "copy_slots");
  return record_save (look, changes, "begun", error);
}
