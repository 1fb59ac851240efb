/* Statements that mainly change what a name means: renames, schemas, types and functions. */
#include "forecast.h"

static void
move_type (DdlForecast *forecast, const HwJson *node, DdlName to)
{
  DdlName name = ddl_name_from_list (ddl_tree_get (node, "object.List.items"), 0);
  const DdlType *type = ddl_model_find_named_type (forecast->model, name, FALSE);

  if (type != NULL)
    ddl_model_add_type (forecast->model,
                        (DdlName){ to.schema ?: name.schema, to.name ?: name.name }, type);
}

static void
rename_part (DdlForecast *forecast, DdlRelation *table, const HwJson *node)
{
  gboolean is_column = hw_json_has_string (node, "renameType", "OBJECT_COLUMN");
  g_autoptr (GPtrArray) family = ddl_forecast_list_family (forecast, table, is_column);

  for (guint i = 0; i < family->len; i++) {
    ddl_forecast_lock (forecast, family->pdata[i], DDL_LOCK_ACCESS_EXCLUSIVE);
    if (is_column)
      ddl_model_move_column (forecast->model, family->pdata[i],
                             hw_json_get_string (node, "subname"),
                             hw_json_get_string (node, "newname"));
  }
}

/* RENAME or SET SCHEMA. */
static void
move (DdlForecast *forecast, const HwJson *node)
{
  const char *type =
      hw_json_get_string (node, "renameType") ?: hw_json_get_string (node, "objectType");
  DdlName to = { hw_json_get_string (node, "newschema"), hw_json_get_string (node, "newname") };
  DdlRelation *relation = ddl_forecast_find (forecast, hw_json_get (node, "relation"),
                                             hw_json_get_boolean (node, "missing_ok"));

  forecast->rearranged |= to.schema != NULL;
  if (relation != NULL && ddl_is_among (type, DDL_RELATION_TYPES)) {
    ddl_forecast_lock (forecast, relation, DDL_LOCK_ACCESS_EXCLUSIVE);
    ddl_model_move_relation (forecast->model, relation, to);
  } else if (relation != NULL) {
    rename_part (forecast, relation, node);
  } else if (ddl_is_among (type, "OBJECT_TYPE OBJECT_DOMAIN")) {
    move_type (forecast, node, to);
  } else if (strcmp (type, "OBJECT_SCHEMA") == 0) {
    ddl_model_move_schema (forecast->model, hw_json_get_string (node, "subname"), to.name);
  } else {
    forecast->rearranged = TRUE;
  }
}

static void
create_schema (DdlForecast *forecast, const HwJson *node)
{
  const char *name = hw_json_get_string (node, "schemaname");

  if (name != NULL)
    ddl_model_move_schema (forecast->model, NULL, name);
  if (hw_json_get (node, "schemaElts") != NULL)
    ddl_forecast_doubt (forecast, "has statements inside it, whose effect is not known");
}

static void
create_enum (DdlForecast *forecast, const HwJson *node)
{
  ddl_model_add_type (forecast->model, ddl_name_from_list (hw_json_get (node, "typeName"), 0),
                      &(DdlType){ .base_name = "anyenum", .base_modifier = DDL_NO_MODIFIER });
}

static void
create_domain (DdlForecast *forecast, const HwJson *node)
{
  const DdlType *base = ddl_model_find_type (forecast->model, hw_json_get (node, "typeName"));
  g_autoptr (GPtrArray) constraints = ddl_tree_find (node, "contype");
  DdlType domain = base != NULL ? *base : (DdlType){ .base_name = "unknown" };

  domain.oid = 0;
  if (base == NULL || ddl_tree_get (node, "typeName.typmods") != NULL)
    domain.base_modifier = DDL_UNKNOWN_MODIFIER;
  for (guint i = 0; i < constraints->len; i++)
    domain.constrained |= ddl_is_among (hw_json_get_string (constraints->pdata[i], "contype"),
                                        "CONSTR_CHECK CONSTR_NOTNULL");
  ddl_model_add_type (forecast->model, ddl_name_from_list (hw_json_get (node, "domainname"), 0),
                      &domain);
}

/* The subtypes are C for a new check, O for NOT NULL, and V for VALIDATE. */
static void
alter_domain (DdlForecast *forecast, const HwJson *node)
{
  const DdlType *domain = ddl_model_find_named_type (
      forecast->model, ddl_name_from_list (hw_json_get (node, "typeName"), 0), FALSE);
  g_autoptr (HwResult) users = NULL;

  if (domain == NULL || !ddl_is_among (hw_json_get_string (node, "subtype"), "C O V")
      || ddl_tree_has (node, "skip_validation"))
    return;
  users = ddl_model_query (forecast->model, "ddl-list-domain-users.sql",
                           HW_PARAMETERS (HW_DIGITS (domain->oid)));
  for (guint row = 0; users != NULL && row < hw_result_count_rows (users); row++) {
    DdlRelation *table =
        ddl_model_get_relation (forecast->model, hw_result_get_integer (users, row, "oid"));

    ddl_forecast_lock (forecast, table, DDL_LOCK_SHARE);
    ddl_forecast_scan (forecast, table);
  }
}

static void
create_function (DdlForecast *forecast, const HwJson *node)
{
  const char *name = ddl_name_from_list (hw_json_get (node, "funcname"), 0).name;
  DdlFunction *function = ddl_model_find_function (forecast->model, name);
  const HwJson *options = hw_json_get (node, "options");
  const char *volatility = ddl_tree_get_text (ddl_tree_get_option (options, "volatility"));
  g_autofree char *source = g_strjoin (";\n", ddl_function_get_body (node), function->source, NULL);

  function->exists = TRUE;
  function->takes_rows = TRUE;
  function->is_volatile |= !ddl_is_among (volatility, "immutable stable");
  function->acts |= !ddl_is_among (volatility, "immutable stable");
  function->source = ddl_model_keep (forecast->model, source);
}

static void
call (DdlForecast *forecast, const HwJson *node)
{
  const char *name = ddl_name_from_list (ddl_tree_get (node, "funccall.funcname"), 0).name;
  const DdlFunction *procedure = ddl_model_find_function (forecast->model, name);

  if (procedure->source != NULL && ddl_code_commits (procedure->source))
    forecast->statement->placement = DDL_ALONE;
  forecast->rearranged = TRUE;
  ddl_forecast_doubt (forecast, "calls %s(), whose effect is not known", name);
}

static void
control_transaction (DdlForecast *forecast, const HwJson *node)
{
  if (hw_json_has_string (node, "kind", "TRANS_STMT_ROLLBACK_TO"))
    ddl_forecast_doubt (forecast,
                        "undoes earlier ones, so later ones may not do what is said here");
}

static void
change_only_catalog (G_GNUC_UNUSED DdlForecast *forecast, G_GNUC_UNUSED const HwJson *node)
{
}

static const struct {
  const char *types;
  DdlForeseeFunc func;
} kinds[] = {
  { "RenameStmt AlterObjectSchemaStmt", move },
  { "CreateSchemaStmt", create_schema },
  { "CreateEnumStmt", create_enum },
  { "CreateDomainStmt", create_domain },
  { "AlterDomainStmt", alter_domain },
  { "CreateFunctionStmt", create_function },
  { "CallStmt", call },
  { "TransactionStmt", control_transaction },
  { "AlterEnumStmt CompositeTypeStmt CreateRangeStmt DefineStmt CreateCastStmt AlterSeqStmt "
    "CreateExtensionStmt GrantStmt GrantRoleStmt AlterDefaultPrivilegesStmt AlterOwnerStmt "
    "CreateRoleStmt AlterRoleStmt AlterRoleSetStmt AlterDatabaseSetStmt ConstraintsSetStmt "
    "NotifyStmt",
    change_only_catalog },
};

DdlForeseeFunc
ddl_foresee_choose_definition (const char *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (ddl_is_among (type, kinds[i].types))
      return kinds[i].func;
  return NULL;
}
