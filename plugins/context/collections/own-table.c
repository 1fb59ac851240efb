/* The table that a collection made in the mode new_table. It holds the user's rows, so it is known
 * by its identity: the collection follows it to another name, and has nothing to do with another
 * table that takes its name. It passes to the other collections on it, and goes with the last. */
#include "collection.h"
#include "marked-relation.h"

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
                const Source *source, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *oid = dup_oid (connection, source->sql, error);
  g_autofree char *mark = g_strconcat ("howdah:", collection->id, NULL);
  g_autofree char *comment =
      g_strconcat ("Made for a collection, which knows it by this mark: ", mark, NULL);

  if (oid == NULL)
    return FALSE;
  if (!hw_connection_execute (connection, error, "COMMENT ON TABLE %S IS %L", source->sql, comment))
    return FALSE;
  hw_json_append_string (names, collection->name);
  return record_owners (plugin, connection, names, oid, mark, error);
}

gboolean
own_table_identify (Collection *collection, HwPlugin *plugin, HwConnection *connection,
                    GError **error)
{
  OwnTable *own = &collection->own_table;
  g_autofree char *identity = NULL;
  g_autoptr (HwResult) found = NULL;

  if (!collection->owns_table || !collection->built)
    return TRUE;
  if (own->identity != NULL)
    identity = hw_json_to_string (own->identity, HW_JSON_COMPACT);
  found = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "identify-table.sql"),
      HW_PARAMETERS (identity, collection->points, source_mode_name (collection->source_mode)),
      error);
  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0) {
    own->state = OWN_TABLE_GONE;
    return TRUE;
  }
  if (hw_result_get_text (found, 0, "oid") == NULL)
    return TRUE;
  own->state = hw_result_get_boolean (found, 0, "adopted") ? OWN_TABLE_ADOPTED : OWN_TABLE_FOUND;
  own->oid = collection_keep_string (collection, hw_result_get_text (found, 0, "oid"));
  collection->vector_table.schema =
      collection_keep_string (collection, hw_result_get_text (found, 0, "schema_name"));
  collection->vector_table.name =
      collection_keep_string (collection, hw_result_get_text (found, 0, "table_name"));
  collection_locate_source (collection);
  return TRUE;
}

static gboolean
is_heir (const Collection *collection, const Collection *other)
{
  if (strcmp (other->id, collection->id) == 0 || other->own_table.state == OWN_TABLE_GONE)
    return FALSE;
  /* One whose creation failed has yet to make a table of its own. */
  if (other->source_mode == SOURCE_NEW_TABLE && !other->built)
    return FALSE;
  return g_strcmp0 (other->vector_table.schema, collection->schema) == 0
         && g_strcmp0 (other->vector_table.name, collection->table) == 0;
}

static HwJson *
list_heirs (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
            GError **error)
{
  g_autoptr (GPtrArray) others = collections_list (plugin, connection, NULL, error);
  HwJson *names;

  if (others == NULL)
    return NULL;
  names = hw_json_new_array ();
  for (guint i = 0; i < others->len; i++) {
    const Collection *other = others->pdata[i];

    if (is_heir (collection, other))
      hw_json_append_string (names, other->name);
  }
  return names;
}

gboolean
own_table_predict_fate (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                        TableFate *fate, GError **error)
{
  g_autoptr (HwJson) heirs = NULL;

  *fate = collection->own_table.state == OWN_TABLE_GONE ? TABLE_GONE : TABLE_STAYS;
  if (collection->own_table.state != OWN_TABLE_FOUND)
    return TRUE;
  heirs = list_heirs (collection, plugin, connection, error);
  if (heirs == NULL)
    return FALSE;
  *fate = hw_json_length (heirs) > 0 ? TABLE_PASSES_ON : TABLE_DROPPED;
  return TRUE;
}

gboolean
own_table_release (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                   gboolean may_drop, GError **error)
{
  const char *oid = collection->own_table.oid;
  const char *mark = collection->own_table.mark;
  g_autoptr (HwQuery) name = hw_query_new ("%I.%I", collection->schema, collection->table);
  g_autoptr (HwJson) heirs = NULL;
  TableFate fate;

  if (!own_table_predict_fate (collection, plugin, connection, &fate, error))
    return FALSE;
  if (fate == TABLE_DROPPED && may_drop)
    return drop_exactly (connection, "TABLE", hw_query_get_sql (name), oid, error);
  if (fate != TABLE_PASSES_ON)
    return TRUE;
  heirs = list_heirs (collection, plugin, connection, error);
  if (heirs == NULL)
    return FALSE;
  return record_owners (plugin, connection, heirs, oid, mark, error);
}
