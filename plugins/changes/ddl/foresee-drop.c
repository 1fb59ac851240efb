/* DROP, and all that PostgreSQL's dependencies take along. */
#include "forecast.h"

/* An object as ddl-list-dependents.sql finds it: by its relation, its schema or both, and a name.
 */
typedef struct {
  const char *kind;
  gint64 owner;
  const char *schema;
  const char *name;
} Root;

static void
drop_relation (DdlForecast *forecast, DdlRelation *relation)
{
  ddl_forecast_lock (forecast, relation, DDL_LOCK_ACCESS_EXCLUSIVE);
  if (relation->parent != NULL && !relation->parent->dropped) {
    ddl_forecast_lock (forecast, relation->parent, DDL_LOCK_ACCESS_EXCLUSIVE);
    ddl_forecast_lock_related (forecast, relation->parent, DDL_DEFAULT_PARTITION, NULL,
                               DDL_LOCK_ACCESS_EXCLUSIVE);
  }
  /* A partition's rows are counted with its parent's. */
  if (strchr ("rpm", relation->kind) != NULL
      && (relation->parent == NULL || !relation->parent->dropped))
    ddl_forecast_lose (forecast, (DdlLoss){ .kind = DDL_LOSS_TABLE, .table = relation });
  if (relation->oid == 0 && relation->written && strchr ("rp", relation->kind) != NULL
      && strcmp (relation->schema, "pg_temp") != 0)
    ddl_forecast_doubt (forecast, "drops \"%s\", and with it what earlier statements put there",
                        relation->name);
  relation->dropped = TRUE;
}

static void
drop_dependent_column (DdlForecast *forecast, DdlRelation *table, const char *name)
{
  const DdlColumn *column = ddl_model_find_column (forecast->model, table, name);

  if (column != NULL && column->retyped)
    return;
  ddl_forecast_lock (forecast, table, DDL_LOCK_ACCESS_EXCLUSIVE);
  if (strchr ("rpmc", table->kind) != NULL && table->parent == NULL)
    ddl_forecast_lose (forecast, (DdlLoss){ DDL_LOSS_COLUMN, table,
                                            ddl_model_keep (forecast->model, name), NULL, NULL });
  ddl_model_move_column (forecast->model, table, name, NULL);
}

static void
drop_dependent (DdlForecast *forecast, const HwResult *rows, guint row)
{
  DdlRelation *relation =
      ddl_model_get_relation (forecast->model, hw_result_get_integer (rows, row, "relation"));
  const char *column = hw_result_get_text (rows, row, "column");
  const char *description = hw_result_get_text (rows, row, "description");
  gboolean is_whole = hw_result_get_boolean (rows, row, "is_whole");

  if (relation != NULL && relation->dropped)
    return;
  if (description != NULL && !hw_json_contains (forecast->objects, description))
    hw_json_append_string (forecast->objects, description);
  if (relation != NULL && is_whole)
    drop_relation (forecast, relation);
  else if (relation != NULL && column != NULL)
    drop_dependent_column (forecast, relation, column);
  else
    ddl_forecast_lock (forecast, relation, DDL_LOCK_ACCESS_EXCLUSIVE);
}

static void
drop_dependents (DdlForecast *forecast, Root root, const HwJson *node)
{
  gboolean cascades = hw_json_has_string (node, "behavior", "DROP_CASCADE");
  g_autoptr (HwResult) rows =
      ddl_model_query (forecast->model, "ddl-list-dependents.sql",
                       HW_PARAMETERS (root.kind, HW_DIGITS (root.owner), root.schema, root.name,
                                      cascades ? "t" : "f"));

  if (cascades && forecast->rearranged)
    ddl_forecast_doubt (forecast, "cascades, and earlier statements may change what that reaches");
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++)
    drop_dependent (forecast, rows, row);
}

void
ddl_foresee_drop_column (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  const char *name = hw_json_get_string (command, "name");
  const DdlColumn *column = ddl_model_find_column (forecast->model, table, name);

  if (column == NULL && table->oid != 0 && !hw_json_get_boolean (command, "missing_ok"))
    ddl_forecast_doubt (forecast, "drops the column \"%s\", which is not known to exist", name);
  if (column == NULL)
    return;
  if (column->catalog_name != NULL && table->parent == NULL)
    ddl_forecast_lose (forecast,
                       (DdlLoss){ DDL_LOSS_COLUMN, table, column->catalog_name, NULL, NULL });
  if (column->catalog_name != NULL)
    drop_dependents (forecast, (Root){ "column", table->oid, NULL, column->catalog_name }, command);
  ddl_model_move_column (forecast->model, table, name, NULL);
}

void
ddl_foresee_drop_constraint (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  drop_dependents (forecast,
                   (Root){ "constraint", table->oid, NULL, hw_json_get_string (command, "name") },
                   command);
}

static void
drop_named_relation (DdlForecast *forecast, DdlName name, const HwJson *node)
{
  DdlRelation *relation =
      ddl_forecast_find_named (forecast, name, hw_json_get_boolean (node, "missing_ok"));

  if (relation == NULL)
    return;
  if (relation->kind == 'p' && forecast->rearranged)
    ddl_forecast_doubt (forecast, "drops partitions that earlier statements may have changed");
  drop_relation (forecast, relation);
  if (hw_json_get_boolean (node, "concurrent")) {
    ddl_forecast_lock (forecast, relation->table, DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
    return;
  }
  ddl_forecast_lock (forecast, relation->table, DDL_LOCK_ACCESS_EXCLUSIVE);
  drop_dependents (forecast, (Root){ "relation", relation->oid, NULL, NULL }, node);
}

static void
drop_schema (DdlForecast *forecast, const char *name, const HwJson *node)
{
  const char *catalog_name = ddl_model_find_schema (forecast->model, name);

  drop_dependents (forecast, (Root){ "schema", 0, catalog_name, NULL }, node);
  ddl_model_move_schema (forecast->model, name, NULL);
}

/* Without CASCADE, PostgreSQL refuses while anything uses the function. */
static void
drop_function (DdlForecast *forecast, const HwJson *object, const HwJson *node)
{
  DdlName name = ddl_name_from_list (ddl_tree_get (object, "ObjectWithArgs.objname"), 0);

  if (hw_json_has_string (node, "behavior", "DROP_CASCADE"))
    drop_dependents (forecast, (Root){ "function", 0, name.schema, name.name }, node);
}

static void
drop_object (DdlForecast *forecast, const HwJson *object, const HwJson *node)
{
  const char *type = hw_json_get_string (node, "removeType");
  const HwJson *names = ddl_tree_get (object, "List.items");

  if (ddl_is_among (type, DDL_RELATION_TYPES)) {
    drop_named_relation (forecast, ddl_name_from_list (names, 0), node);
  } else if (ddl_is_among (type, "OBJECT_TRIGGER OBJECT_POLICY OBJECT_RULE")) {
    DdlRelation *table = ddl_forecast_find_named (forecast, ddl_name_from_list (names, 1),
                                                  hw_json_get_boolean (node, "missing_ok"));

    ddl_forecast_lock_partitions (forecast, table, DDL_LOCK_ACCESS_EXCLUSIVE);
  } else if (ddl_is_among (type, "OBJECT_TYPE OBJECT_DOMAIN")) {
    const DdlType *found = ddl_model_find_type (forecast->model, hw_json_get (object, "TypeName"));

    drop_dependents (forecast, (Root){ "type", found != NULL ? found->oid : 0, NULL, NULL }, node);
  } else if (ddl_is_among (type, "OBJECT_FUNCTION OBJECT_PROCEDURE OBJECT_ROUTINE")) {
    drop_function (forecast, object, node);
  } else if (strcmp (type, "OBJECT_SCHEMA") == 0) {
    drop_schema (forecast, ddl_tree_get_text (object), node);
  } else if (strcmp (type, "OBJECT_EXTENSION") == 0) {
    drop_dependents (forecast, (Root){ "extension", 0, NULL, ddl_tree_get_text (object) }, node);
  } else {
    ddl_forecast_doubt (forecast, "drops an object, and what goes with it is not known");
  }
}

void
ddl_foresee_drop (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *objects = hw_json_get (node, "objects");

  for (guint i = 0; i < hw_json_length (objects); i++)
    drop_object (forecast, hw_json_at (objects, i), node);
}
