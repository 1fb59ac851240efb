/* Reads from the catalog what columns and functions are made from. */
#include "catalog.h"

#include <fnmatch.h>

/* Where PostgreSQL itself repeats users' values. These are masked as soon as anything is. */
static const struct {
  const char *table, *column;
} value_columns[] = {
  { "pg_stat_activity", "query" },         { "pg_stat_statements", "query" },
  { "pg_stats*", "most_common_*" },        { "pg_stats*", "*histogram*" },
  { "pg_statistic", "stavalues?" },        { "pg_statistic_ext_data", "stxdmcv" },
  { "pg_statistic_ext_data", "stxdexpr" },
};

static void
clear_attribute (gpointer attribute)
{
  g_free (((HwAttribute *) attribute)->name);
}

void
hw_relation_free (HwRelation *relation)
{
  g_array_unref (relation->attributes);
  g_free (relation->blocked);
  g_free (relation->name);
  g_free (relation->schema);
  g_free (relation);
}

const HwAttribute *
hw_relation_find_attribute (const HwRelation *relation, const char *name)
{
  for (guint i = 0; i < relation->attributes->len; i++)
    if (strcmp (HW_ATTRIBUTE (relation, i)->name, name) == 0)
      return HW_ATTRIBUTE (relation, i);
  return NULL;
}

gboolean
hw_catalog_find_names (HwConnection *connection, const HwWord *words, gboolean anywhere,
                       GArray *parts, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autoptr (HwResult) found = NULL;
  g_autofree char *text = NULL;

  for (const HwWord *word = words; word->kind != HW_WORD_END; word++)
    if (word->kind == HW_WORD_NAME) {
      HwJson *name = hw_json_append (names, hw_json_new_object ());

      hw_json_set_string (name, "schema", hw_word_get_qualifier (word));
      hw_json_set_string (name, "name", word->name);
      hw_json_set_boolean (name, "call", word[1].kind == '(');
    }
  text = hw_json_to_string (names, HW_JSON_COMPACT);
  found = hw_connection_query_catalog (connection, "find-names.sql",
                                       HW_PARAMETERS (text, anywhere ? "true" : "false"), error);
  for (guint row = 0; found != NULL && row < hw_result_count_rows (found); row++) {
    HwPart part = { (Oid) hw_result_get_integer (found, row, "oid"),
                    hw_result_get_boolean (found, row, "function") ? HW_PART_FUNCTION
                                                                   : HW_PART_ANY };

    g_array_append_val (parts, part);
  }
  return found != NULL;
}

static gboolean
is_named (const HwLineage *lineage, const HwRelation *relation, const HwNode *node)
{
  g_autofree char *table = hw_mask_fold (relation->name), *column = hw_mask_fold (node->name);
  HwMaskSet *masks = hw_pool_get_masks (lineage->connection->pool);
  const HwMaskedColumn candidate = { { relation->oid, node->part.number },
                                     { relation->schema, relation->name, node->name } };

  for (gsize i = 0; i < G_N_ELEMENTS (value_columns); i++)
    if (fnmatch (value_columns[i].table, table, 0) == 0
        && fnmatch (value_columns[i].column, column, 0) == 0)
      return TRUE;
  /* Or `*.*.name` would take the catalog and Howdah's own tables away from every plugin. */
  return !relation->system && masks != NULL && hw_mask_set_covers (masks, &candidate);
}

static HwRelation *
add_relation (HwLineage *lineage, const HwResult *rows, guint row)
{
  HwRelation *relation = g_new0 (HwRelation, 1);

  relation->oid = (Oid) hw_result_get_integer (rows, row, "oid");
  relation->schema = g_strdup (hw_result_get_text (rows, row, "schema"));
  relation->name = g_strdup (hw_result_get_text (rows, row, "table"));
  relation->system = hw_result_get_boolean (rows, row, "system");
  relation->view = hw_result_get_boolean (rows, row, "view");
  relation->attributes = g_array_new (FALSE, FALSE, sizeof (HwAttribute));
  g_array_set_clear_func (relation->attributes, clear_attribute);
  g_ptr_array_add (lineage->relations, relation);
  hw_lineage_get_node (lineage, (HwPart){ relation->oid, HW_PART_ANY })->relation = relation;
  return relation;
}

static void
add_sources (HwNode *node, const char *pairs)
{
  for (char *next = (char *) pairs; *next != '\0';) {
    HwPart source;

    source.oid = (Oid) g_ascii_strtoull (next, &next, 10);
    source.number = (int) g_ascii_strtoll (next, &next, 10);
    g_array_append_val (node->sources, source);
  }
}

/* Reads one relation's rows, and returns the number of the row after them. */
static guint
read_relation (HwLineage *lineage, const HwResult *rows, guint row)
{
  HwRelation *relation = add_relation (lineage, rows, row);
  HwNode *whole = hw_lineage_get_node (lineage, (HwPart){ relation->oid, HW_PART_ANY });
  const char *query = hw_result_get_text (rows, row, "query");
  g_autoptr (HwJson) tree = query != NULL ? hw_node_tree_parse (query) : NULL;
  g_autoptr (HwJson) keys =
      hw_json_parse (hw_result_get_text (rows, row, "keys") ?: "{}", -1, NULL);

  for (; row < hw_result_count_rows (rows)
         && hw_result_get_integer (rows, row, "oid") == relation->oid;
       row++) {
    int number = (int) hw_result_get_integer (rows, row, "number");
    HwNode *node = hw_lineage_get_node (lineage, (HwPart){ relation->oid, number });

    node->name = g_strdup (hw_result_get_text (rows, row, "name"));
    g_array_append_val (whole->sources, node->part);
    add_sources (node, hw_result_get_text (rows, row, "sources"));
    if ((query != NULL && !hw_view_find_sources (hw_json_at (tree, 0), keys, number, node->sources))
        || (node->name != NULL && is_named (lineage, relation, node)))
      node->cause = node;
    if (node->name != NULL) {
      HwAttribute attribute = { .name = g_strdup (node->name),
                                .number = number,
                                .expanded = hw_result_get_boolean (rows, row, "expanded") };

      g_array_append_val (relation->attributes, attribute);
    }
  }
  return row;
}

gboolean
hw_catalog_read_relations (HwLineage *lineage, const char *oids, GError **error)
{
  g_autoptr (HwResult) rows = hw_connection_query_catalog (
      lineage->connection, "trace-relations.sql", HW_PARAMETERS (oids), error);

  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows);)
    row = read_relation (lineage, rows, row);
  return rows != NULL;
}

/* A body is only text, so a function is taken to return all that it mentions. */
gboolean
hw_catalog_read_functions (HwLineage *lineage, const char *oids, GError **error)
{
  g_autoptr (HwResult) rows = hw_connection_query_catalog (
      lineage->connection, "trace-functions.sql", HW_PARAMETERS (oids), error);

  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    HwNode *node = hw_lineage_get_node (
        lineage, (HwPart){ (Oid) hw_result_get_integer (rows, row, "oid"), HW_PART_FUNCTION });
    g_autoptr (HwWord) body = hw_words_split (hw_result_get_text (rows, row, "body") ?: "");

    node->name = g_strdup (hw_result_get_text (rows, row, "name"));
    if (hw_result_get_boolean (rows, row, "opaque") || hw_words_contain (body, "execute"))
      node->cause = node;
    else if (body->kind != HW_WORD_END
             && !hw_catalog_find_names (lineage->connection, body, TRUE, node->sources, error))
      return FALSE;
  }
  return rows != NULL;
}
