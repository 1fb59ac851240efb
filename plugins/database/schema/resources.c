/* A table's description as a resource, and the choice among them. */
#include "database.h"
#include "schema.h"

#define MAX_CHOICES 1000

gboolean
database_read_schema (HwCall *call, GError **error)
{
  Selection selection = { .schema = hw_call_get_string (call, "schema"),
                          .table = hw_call_get_string (call, "table"),
                          .partitions = TRUE,
                          .limit = 1 };
  g_autoptr (GPtrArray) relations = NULL;
  g_autoptr (HwJson) tables = NULL, table = NULL;
  g_autofree char *text = NULL;
  Catalog catalog;

  if (!catalog_open (&catalog, call, error))
    return FALSE;
  relations = relations_select (&catalog, &selection, error);
  if (relations == NULL)
    return FALSE;
  tables = describe_relations (&catalog, relations, DETAIL_WHOLE, NULL, error);
  if (tables == NULL)
    return FALSE;
  if (hw_json_get (hw_json_at (tables, 0), "table_name") == NULL)
    return hw_fail (error, HW_CODE_RESOURCE_NOT_FOUND, "list_tables shows those that there are.",
                    "the project has no such table");
  table = hw_json_copy (hw_json_at (tables, 0));
  /* Subscribers would hear of every insert. */
  hw_json_free (hw_json_steal (table, "estimated_rows"));
  text = hw_json_to_string (table, HW_JSON_COMPACT);
  hw_call_add_text (call, text);
  return TRUE;
}

gboolean
database_choose_table (HwCall *call, GError **error)
{
  Selection selection = { .search = hw_call_get_string (call, "table")
                                        ?: hw_call_get_string (call, "schema"),
                          .limit = MAX_CHOICES };
  g_autoptr (GPtrArray) relations = NULL;
  Catalog catalog;

  if (!catalog_open (&catalog, call, error))
    return FALSE;
  relations = relations_select (&catalog, &selection, error);
  if (relations == NULL)
    return FALSE;
  for (guint i = 0; i < relations->len; i++) {
    const Relation *relation = relations->pdata[i];
    g_autofree char *title = g_strconcat (relation->schema, ".", relation->name, NULL);

    hw_call_add_choice (call, title, "schema", relation->schema, "table", relation->name, NULL);
  }
  return TRUE;
}
