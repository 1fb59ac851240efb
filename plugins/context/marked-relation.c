#include "marked-relation.h"

static char *
dup_mark (const MarkedRelation *relation)
{
  return g_strdup_printf ("Made by Howdah as the %s of %s, with the OID ", relation->role,
                          relation->owner);
}

char *
dup_oid (HwConnection *connection, const char *name, GError **error)
{
  g_autoptr (HwResult) found = hw_connection_query (connection, "SELECT $1::text::regclass::oid",
                                                    HW_PARAMETERS (name), error);

  return found != NULL ? g_strdup (hw_result_get_text_at (found, 0, 0)) : NULL;
}

gboolean
marked_relation_mark (const MarkedRelation *relation, HwConnection *connection, GError **error)
{
  g_autofree char *oid = dup_oid (connection, relation->name, error);
  g_autofree char *mark = dup_mark (relation);
  g_autofree char *comment = g_strconcat (mark, oid, NULL);

  if (oid == NULL)
    return FALSE;
  return hw_connection_execute (connection, error, "COMMENT ON %S %S IS %L", relation->kind,
                                relation->name, comment);
}

/* PostgreSQL drops only by name, and cannot lock an index beforehand. */
gboolean
drop_exactly (HwConnection *connection, const char *kind, const char *name, const char *oid,
              GError **error)
{
  gboolean remains;

  if (!hw_connection_execute (connection, error, "DROP %S %S", kind, name))
    return FALSE;
  if (!hw_connection_has_row (connection, "SELECT FROM pg_catalog.pg_class WHERE oid = $1", oid,
                              &remains, error))
    return FALSE;
  if (remains)
    return hw_fail (error, HW_CODE_TABLE_CHANGED, "Nothing was dropped. Try again.",
                    "%s was renamed just as it was to be dropped", name);
  return TRUE;
}

gboolean
marked_relation_drop (const MarkedRelation *relation, HwPlugin *plugin, HwConnection *connection,
                      GError **error)
{
  g_autofree char *mark = dup_mark (relation);
  g_autoptr (HwResult) found =
      hw_connection_query (connection, hw_plugin_get_sql (plugin, "find-marked-relation.sql"),
                           HW_PARAMETERS (mark, relation->name, relation->signature), error);

  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  return drop_exactly (connection, relation->kind, hw_result_get_text (found, 0, "name"),
                       hw_result_get_text (found, 0, "oid"), error);
}
