/* The model's tables, views and indexes, and their columns. */
#include "model-private.h"

static const char *
keep_cell (DdlModel *model, const HwResult *rows, guint row, const char *column)
{
  return ddl_model_keep (model, hw_result_get_text (rows, row, column));
}

static DdlRelation *
read_relation (DdlModel *model, const HwResult *row)
{
  const char *oid = keep_cell (model, row, 0, "oid");
  DdlRelation *relation = g_hash_table_lookup (model->relations, oid);

  if (relation != NULL)
    return relation;
  relation = ddl_model_allocate (model, sizeof *relation);
  g_hash_table_insert (model->relations, (gpointer) oid, relation);
  relation->oid = hw_result_get_integer (row, 0, "oid");
  relation->kind = *hw_result_get_text (row, 0, "kind");
  relation->label = keep_cell (model, row, 0, "label");
  relation->catalog_schema = keep_cell (model, row, 0, "schema");
  relation->catalog_name = keep_cell (model, row, 0, "name");
  relation->schema = relation->catalog_schema;
  relation->name = relation->catalog_name;
  relation->unlogged = hw_result_get_boolean (row, 0, "unlogged");
  relation->table = ddl_model_get_relation (model, hw_result_get_integer (row, 0, "indexed"));
  relation->parent = ddl_model_get_relation (model, hw_result_get_integer (row, 0, "parent"));
  return relation;
}

DdlRelation *
ddl_model_get_relation (DdlModel *model, gint64 oid)
{
  DdlRelation *known = g_hash_table_lookup (model->relations, HW_DIGITS (oid));
  g_autoptr (HwResult) row = NULL;

  if (known != NULL || oid == 0)
    return known;
  row =
      ddl_model_query (model, "ddl-find-relation.sql", HW_PARAMETERS (HW_DIGITS (oid), NULL, NULL));
  return row != NULL ? read_relation (model, row) : NULL;
}

static void
put_relation (DdlModel *model, const char *schema_name, const char *name, DdlRelation *relation)
{
  const DdlSchema *schema = g_hash_table_lookup (model->schemas, schema_name);

  if (schema != NULL)
    g_hash_table_insert (schema->relations, (gpointer) ddl_model_keep (model, name), relation);
}

static DdlRelation *
find_in_schema (DdlModel *model, const char *schema_name, const char *name)
{
  const DdlSchema *schema = g_hash_table_lookup (model->schemas, schema_name);
  DdlRelation *relation;

  if (schema->catalog_name != NULL && !g_hash_table_contains (schema->relations, name)) {
    g_autoptr (HwResult) row = ddl_model_query (model, "ddl-find-relation.sql",
                                                HW_PARAMETERS (NULL, schema->catalog_name, name));

    put_relation (model, schema_name, name, row != NULL ? read_relation (model, row) : NULL);
  }
  relation = g_hash_table_lookup (schema->relations, name);
  if (relation == NULL || relation->dropped)
    return NULL;
  /* The schema may have been renamed. */
  relation->schema = ddl_model_keep (model, schema_name);
  return relation;
}

DdlRelation *
ddl_model_find_relation (DdlModel *model, DdlName name)
{
  g_autoptr (GPtrArray) path = ddl_model_list_path (model, name);
  DdlRelation *relation = NULL;

  for (guint i = 0; relation == NULL && i < path->len; i++)
    relation = find_in_schema (model, path->pdata[i], name.name);
  return relation;
}

DdlRelation *
ddl_model_add_relation (DdlModel *model, DdlName name, char kind)
{
  const char *schema = ddl_model_choose_schema (model, name);
  DdlRelation *relation;

  if (schema == NULL || name.name == NULL || find_in_schema (model, schema, name.name) != NULL)
    return NULL;
  relation = ddl_model_allocate (model, sizeof *relation);
  relation->kind = kind;
  relation->schema = ddl_model_keep (model, schema);
  relation->name = ddl_model_keep (model, name.name);
  relation->label = relation->name;
  put_relation (model, schema, name.name, relation);
  return relation;
}

void
ddl_model_move_relation (DdlModel *model, DdlRelation *relation, DdlName name)
{
  put_relation (model, relation->schema, relation->name, NULL);
  relation->schema = ddl_model_keep (model, name.schema ?: relation->schema);
  relation->name = ddl_model_keep (model, name.name ?: relation->name);
  put_relation (model, relation->schema, relation->name, relation);
}

GPtrArray *
ddl_model_list_related (DdlModel *model, const DdlRelation *relation, DdlKinship kinship,
                        const char *name)
{
  static const char *const kinships[] = {
    [DDL_DESCENDANTS] = "descendants",
    [DDL_DEFAULT_PARTITION] = "default partition",
    [DDL_REFERENCED] = "referenced",
    [DDL_REFERENCING] = "referencing",
    [DDL_KEY_PARTNERS] = "key partners",
    [DDL_DELETED_WITH] = "deleted with",
    [DDL_CLEARED_BY_DELETE] = "cleared by delete",
    [DDL_UPDATED_WITH] = "updated with",
  };
  GPtrArray *related = g_ptr_array_new ();
  g_autoptr (HwResult) rows = NULL;

  if (relation->oid != 0)
    rows = ddl_model_query (model, "ddl-list-related.sql",
                            HW_PARAMETERS (HW_DIGITS (relation->oid), kinships[kinship], name));
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    DdlRelation *other = ddl_model_get_relation (model, hw_result_get_integer (rows, row, "oid"));

    if (other != NULL && !other->dropped)
      g_ptr_array_add (related, other);
  }
  return related;
}

static GHashTable *
ensure_columns (DdlModel *model, DdlRelation *relation)
{
  g_autoptr (HwResult) rows = NULL;

  if (relation->columns != NULL)
    return relation->columns;
  relation->columns = ddl_model_new_table (model);
  if (relation->oid != 0)
    rows =
        ddl_model_query (model, "ddl-list-columns.sql", HW_PARAMETERS (HW_DIGITS (relation->oid)));
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    DdlColumn *column = ddl_model_allocate (model, sizeof *column);

    column->catalog_name = keep_cell (model, rows, row, "name");
    column->type = ddl_model_get_type (model, hw_result_get_integer (rows, row, "type"));
    column->type_label = keep_cell (model, rows, row, "type_label");
    column->modifier = (int) hw_result_get_integer (rows, row, "modifier");
    column->not_null = hw_result_get_boolean (rows, row, "not_null");
    column->checked = hw_result_get_boolean (rows, row, "checked");
    column->indexed = hw_result_get_boolean (rows, row, "indexed");
    g_hash_table_insert (relation->columns, (gpointer) column->catalog_name, column);
  }
  return relation->columns;
}

DdlColumn *
ddl_model_find_column (DdlModel *model, DdlRelation *relation, const char *name)
{
  return name != NULL ? g_hash_table_lookup (ensure_columns (model, relation), name) : NULL;
}

DdlColumn *
ddl_model_add_column (DdlModel *model, DdlRelation *relation, const char *name)
{
  DdlColumn *column = ddl_model_allocate (model, sizeof *column);

  column->modifier = DDL_NO_MODIFIER;
  g_hash_table_insert (ensure_columns (model, relation), (gpointer) ddl_model_keep (model, name),
                       column);
  return column;
}

void
ddl_model_move_column (DdlModel *model, DdlRelation *relation, const char *name,
                       const char *new_name)
{
  DdlColumn *column = ddl_model_find_column (model, relation, name);

  if (column == NULL)
    return;
  g_hash_table_remove (relation->columns, name);
  if (new_name != NULL)
    g_hash_table_insert (relation->columns, (gpointer) ddl_model_keep (model, new_name), column);
}
