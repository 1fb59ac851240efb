/* The table that a collection made in the mode new_table. It holds the user's rows, so it is known
 * by its identity: the collection follows it to another name, and has nothing to do with another
 * table that takes its name. It passes to the other collections on it, and goes with the last. */
#include "collection.h"
#include "made.h"

static gboolean
record_owners (HwPlugin *plugin, HwConnection *connection, const HwJson *names, const char *oid,
               const char *mark, GError **error)
{
  g_autofree char *list = hw_json_to_string (names, HW_JSON_COMPACT);
  g_autoptr (HwResult) done =
      hw_connection_query (connection, hw_plugin_get_sql (plugin, "record-table.sql"),
                           HW_PARAMETERS (list, oid, mark), error);

  return done != NULL;
}

gboolean
own_table_mark (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                const Origin *origin, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *oid = dup_oid (connection, origin->sql, error);
  g_autofree char *mark = g_strconcat ("howdah:", collection->id, NULL);
  g_autofree char *comment =
      g_strconcat ("Made for a collection, which knows it by this mark: ", mark, NULL);

  if (oid == NULL
      || !hw_connection_execute (connection, error, "COMMENT ON TABLE %S IS %L", origin->sql,
                                 comment))
    return FALSE;
  hw_json_append_string (names, collection->name);
  return record_owners (plugin, connection, names, oid, mark, error);
}

gboolean
own_table_identify (HwJson *record, HwPlugin *plugin, HwConnection *connection, GError **error)
{
  const HwJson *made = hw_json_get (record, "made_table");
  g_autofree char *made_text = NULL, *points = NULL;
  g_autoptr (HwResult) found = NULL;

  if (!hw_json_get_boolean (record, "owns_source_table")
      || hw_json_get (record, "mapped_point_count") == NULL)
    return TRUE;
  made_text = made != NULL ? hw_json_to_string (made, HW_JSON_COMPACT) : NULL;
  points = g_strconcat (POINTS_PREFIX, HW_DIGITS (hw_json_get_integer (record, "number")), NULL);
  found = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "identify-table.sql"),
      HW_PARAMETERS (made_text, points, hw_json_get_string (record, "source_mode")), error);
  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0) {
    hw_json_set_boolean (record, "table_is_gone", TRUE);
  } else if (hw_result_get_text (found, 0, "oid") != NULL) {
    hw_json_set_string (record, "table_oid", hw_result_get_text (found, 0, "oid"));
    hw_json_set_string (record, "schema_name", hw_result_get_text (found, 0, "schema_name"));
    hw_json_set_string (record, "table_name", hw_result_get_text (found, 0, "table_name"));
    hw_json_set_boolean (record, "table_is_adopted", hw_result_get_boolean (found, 0, "adopted"));
  }
  return TRUE;
}

static gboolean
is_heir (const Collection *collection, const HwJson *other)
{
  if (hw_json_has_string (other, "id", collection->id)
      || hw_json_get_boolean (other, "table_is_gone"))
    return FALSE;
  /* One whose creation failed has yet to make a table of its own. */
  if (hw_json_has_string (other, "source_mode", "new_table")
      && hw_json_get (other, "mapped_point_count") == NULL)
    return FALSE;
  return hw_json_has_string (other, "schema_name", collection->schema)
         && hw_json_has_string (other, "table_name", collection->table);
}

static HwJson *
list_heirs (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
            GError **error)
{
  g_autoptr (HwJson) records = collections_list (plugin, connection, NULL, error);
  HwJson *names;

  if (records == NULL)
    return NULL;
  names = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (records); i++)
    if (is_heir (collection, hw_json_at (records, i)))
      hw_json_append_string (names, hw_json_get_string (hw_json_at (records, i), "name"));
  return names;
}

gboolean
own_table_foresee (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                   TableFate *fate, GError **error)
{
  g_autoptr (HwJson) heirs = NULL;

  *fate = hw_json_get_boolean (collection->record, "table_is_gone") ? TABLE_GONE : TABLE_STAYS;
  if (hw_json_get (collection->record, "table_oid") == NULL
      || hw_json_get_boolean (collection->record, "table_is_adopted"))
    return TRUE;
  heirs = list_heirs (collection, plugin, connection, error);
  if (heirs == NULL)
    return FALSE;
  *fate = hw_json_length (heirs) > 0 ? TABLE_PASSES_ON : TABLE_DROPPED;
  return TRUE;
}

gboolean
own_table_give_up (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                   gboolean may_drop, GError **error)
{
  const char *oid = hw_json_get_string (collection->record, "table_oid");
  const char *mark = hw_json_get_string (hw_json_get (collection->record, "made_table"), "mark");
  g_autoptr (HwQuery) name = hw_query_new ("%I.%I", collection->schema, collection->table);
  g_autoptr (HwJson) heirs = NULL;
  TableFate fate;

  if (!own_table_foresee (collection, plugin, connection, &fate, error))
    return FALSE;
  if (fate == TABLE_DROPPED && may_drop)
    return drop_exactly (connection, "TABLE", hw_query_get_sql (name), oid, error);
  if (fate != TABLE_PASSES_ON)
    return TRUE;
  heirs = list_heirs (collection, plugin, connection, error);
  return heirs != NULL && record_owners (plugin, connection, heirs, oid, mark, error);
}
