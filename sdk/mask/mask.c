/* Masks as plugins and table descriptions see them. */
#include "internal.h"
#include "private/extension-private.h"

static HwMaskSet *
get_masks (const HwProject *project)
{
  return project->pool != NULL ? hw_pool_get_masks (project->pool) : NULL;
}

gboolean
hw_project_has_masks (const HwProject *project)
{
  return get_masks (project) != NULL;
}

static GPtrArray *
ref_patterns (const HwProject *project)
{
  HwMaskSet *masks = get_masks (project);

  return masks != NULL ? hw_mask_set_ref_patterns (masks) : NULL;
}

char *
hw_project_record_masks (const HwProject *project)
{
  g_autoptr (GPtrArray) patterns = ref_patterns (project);

  return hw_masks_record (patterns);
}

gboolean
hw_project_masks_more (const HwProject *project, const char *record)
{
  g_autoptr (GPtrArray) patterns = ref_patterns (project);

  return patterns != NULL && hw_masks_exceed (patterns, record);
}

guint
hw_project_get_masks_serial (const HwProject *project)
{
  return hw_mask_set_get_serial (get_masks (project));
}

gboolean
hw_relation_check (const HwRelation *relation, GError **error)
{
  g_autoptr (HwQuery) name = NULL;

  if (relation->blocked == NULL)
    return TRUE;
  name = hw_query_new ("%I.%I", relation->schema, relation->name);
  hw_fail (error, HW_CODE_MASKED,
           relation->blocked_by_key
               ? "Ask the operator to narrow the mask; `howdah doctor` lists such masks."
               : "Read the tables that it is made from.",
           "%s cannot be used: %s", hw_query_get_sql (name), relation->blocked);
  hw_error_set_variant (error, relation->blocked_by_key ? "key" : "view");
  return FALSE;
}

static gboolean
has_masked_column (const HwTable *table, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (hw_table_find_column (table, hw_json_string_at (names, i))->type.masked)
      return TRUE;
  return FALSE;
}

gboolean
hw_table_apply_masks (HwTable *table, HwConnection *connection, Oid oid, GError **error)
{
  g_autoptr (HwLineage) lineage = hw_lineage_new (connection);
  g_autoptr (HwJson) keys = NULL;
  const HwRelation *relation;

  table->masks_serial = hw_mask_set_get_serial (hw_pool_get_masks (connection->pool));
  hw_lineage_add_relation (lineage, oid);
  if (!hw_lineage_trace (lineage, error))
    return FALSE;
  relation = hw_lineage_find_relation (lineage, oid);
  if (relation == NULL)
    return hw_fail (error, HW_CODE_TABLE_CHANGED, "Call again.",
                    "the table's definition changed during the call");
  if (!hw_relation_check (relation, error))
    return FALSE;

  for (HwColumn *column = table->columns; column < table->columns + table->n_columns; column++) {
    const HwAttribute *attribute = hw_relation_find_attribute (relation, column->name);

    column->type.masked = attribute == NULL || attribute->masked;
    if (column->type.masked)
      column->traits = (column->traits | HW_COLUMN_MASKED) & ~(guint) HW_COLUMN_SORTABLE;
  }
  keys = g_steal_pointer (&table->keys);
  table->keys = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (keys); i++)
    if (!has_masked_column (table, hw_json_get (hw_json_at (keys, i), "columns")))
      hw_json_append (table->keys, hw_json_copy (hw_json_at (keys, i)));
  table->stamp_sql = hw_lineage_dup_stamp_sql (lineage);
  g_hash_table_replace (connection->masked_tables, table->sql, g_atomic_rc_box_acquire (table));
  return TRUE;
}

gboolean
hw_column_check_unmasked (const HwColumn *column, const char *use, const char *field,
                          GError **error)
{
  if (!column->type.masked)
    return TRUE;
  hw_fail (error, HW_CODE_MASKED,
           "Use another column; the operator keeps this one's values hidden.",
           "column \"%s\" is masked, and cannot be used for %s", column->name, use);
  hw_error_set_detail (error, "column", hw_json_new_string (column->name));
  if (field != NULL)
    hw_error_set_detail (error, "field", hw_json_new_string (field));
  return FALSE;
}

gboolean
hw_masks_check_built (HwConnection *connection, const char *what, const char *schema,
                      const char *table, const HwJson *columns, GError **error)
{
  g_autoptr (HwTable) source = NULL;

  if (hw_pool_get_masks (connection->pool) == NULL)
    return TRUE;
  source = hw_table_recall (connection, schema, table, error);
  if (source == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (columns); i++) {
    const char *name = hw_json_string_at (columns, i) ?: "";
    const HwColumn *column = hw_table_find_column (source, name);

    if (column != NULL && !column->type.masked)
      continue;
    hw_fail (error, HW_CODE_MASKED,
             "Build it again without that column, or ask the operator to lift the mask.",
             "%s is blocked: it was built on column \"%s\" of %s, which %s", what, name,
             source->sql, column != NULL ? "is now masked" : "may be masked under another name");
    hw_error_set_variant (error, "built");
    hw_error_set_detail (error, "column", hw_json_new_string (name));
    return FALSE;
  }
  return TRUE;
}

static HwJson *
describe_relation (const HwRelation *relation)
{
  HwJson *description = hw_json_new_object (), *columns;

  hw_json_set_string (description, "schema_name", relation->schema);
  hw_json_set_string (description, "table_name", relation->name);
  hw_json_set_string (description, "blocked", relation->blocked);
  if (relation->blocked_by_key)
    hw_json_set_boolean (description, "key", TRUE);
  columns = hw_json_set_array (description, "columns");
  for (guint i = 0; i < relation->attributes->len; i++)
    if (HW_ATTRIBUTE (relation, i)->masked)
      hw_json_append_string (columns, HW_ATTRIBUTE (relation, i)->name);
  return description;
}

HwJson *
hw_masks_list (HwConnection *connection, const HwJson *tables, GError **error)
{
  g_autoptr (HwJson) list = hw_json_new_array ();
  g_autoptr (HwLineage) lineage = NULL;
  g_autoptr (HwResult) found = NULL;
  g_autofree char *wanted = NULL;
  const GPtrArray *relations;

  if (hw_pool_get_masks (connection->pool) == NULL)
    return g_steal_pointer (&list);
  wanted = tables != NULL ? hw_json_to_string (tables, HW_JSON_COMPACT) : NULL;
  found =
      hw_connection_query_catalog (connection, "find-tables.sql", HW_PARAMETERS (wanted), error);
  if (found == NULL)
    return NULL;
  lineage = hw_lineage_new (connection);
  for (guint row = 0; row < hw_result_count_rows (found); row++)
    hw_lineage_add_relation (lineage, (Oid) hw_result_get_integer (found, row, "oid"));
  if (!hw_lineage_trace (lineage, error))
    return NULL;

  relations = hw_lineage_get_relations (lineage);
  for (guint i = 0; i < relations->len; i++) {
    const HwRelation *relation = relations->pdata[i];

    if (relation->requested && relation->has_masks)
      hw_json_append (list, describe_relation (relation));
  }
  return g_steal_pointer (&list);
}

void
hw_query_vouch (HwQuery *query)
{
  query->vouched = TRUE;
}

HwJson *
hw_value_new_masked (void)
{
  return hw_json_parse (HW_MASKED_TEXT, -1, NULL);
}
