/* Which statements are ordinary. A function here returns what makes one otherwise, in words that
 * follow "it", or NULL. */
#include "guard.h"

static const char ordinary_statements[] =
    "SelectStmt InsertStmt UpdateStmt DeleteStmt MergeStmt TruncateStmt CreateStmt "
    "CreateTableAsStmt AlterTableStmt IndexStmt ViewStmt RefreshMatViewStmt CreateSeqStmt "
    "AlterSeqStmt CreateSchemaStmt CreateEnumStmt AlterEnumStmt CompositeTypeStmt CreateDomainStmt "
    "AlterDomainStmt CreateTrigStmt CreatePolicyStmt AlterPolicyStmt CreateStatsStmt DropStmt "
    "RenameStmt AlterObjectSchemaStmt AlterOwnerStmt CommentStmt GrantStmt "
    "AlterDefaultPrivilegesStmt CreateExtensionStmt ReindexStmt ClusterStmt VacuumStmt LockStmt "
    "TransactionStmt ConstraintsSetStmt VariableSetStmt NotifyStmt";

static const char ordinary_objects[] =
    "OBJECT_TABLE OBJECT_VIEW OBJECT_MATVIEW OBJECT_INDEX OBJECT_SEQUENCE OBJECT_COLUMN "
    "OBJECT_TABCONSTRAINT OBJECT_DOMCONSTRAINT OBJECT_ATTRIBUTE OBJECT_TRIGGER OBJECT_POLICY "
    "OBJECT_TYPE OBJECT_DOMAIN OBJECT_SCHEMA OBJECT_STATISTIC_EXT";

DdlGuard *
ddl_guard_new (HwCall *call, const DdlTarget *target, GError **error)
{
  g_autoptr (DdlGuard) guard = g_new0 (DdlGuard, 1);
  HwConnection *masked;

  guard->renamed = hw_json_new_array ();
  if (!hw_host_allows_privileged_login (hw_call_get_host (call)))
    hw_connection_check_unprivileged (target->connection, HW_ACCESS_WRITE, &guard->privilege);
  if (guard->privilege != NULL && !hw_error_is (guard->privilege, HW_CODE_PRIVILEGED_LOGIN)) {
    g_propagate_error (error, g_steal_pointer (&guard->privilege));
    return NULL;
  }
  if (!hw_project_has_masks (target->project))
    return g_steal_pointer (&guard);
  masked = hw_call_get_connection (call, error);
  if (masked == NULL)
    return NULL;
  guard->masks = hw_masks_list (masked, NULL, error);
  return guard->masks != NULL ? g_steal_pointer (&guard) : NULL;
}

void
ddl_guard_free (DdlGuard *guard)
{
  g_clear_error (&guard->privilege);
  hw_json_free (guard->masks);
  hw_json_free (guard->renamed);
  g_free (guard);
}

static char *
examine_kind (const DdlGuard *guard, DdlModel *model, const DdlStatement *statement)
{
  const HwJson *node = statement->node;
  const HwJson *language = ddl_tree_get_option (hw_json_get (node, "options"), "language");

  if (statement->tree == NULL)
    return g_strdup ("is too new or too deep for Howdah's parser");
  if (strcmp (statement->type, "CreateFunctionStmt") == 0 && guard->privilege == NULL) {
    if (ddl_is_among (ddl_tree_get_text (language), "sql plpgsql")
        && ddl_code_is_blind (model, ddl_function_get_body (node)))
      return NULL;
    return g_strdup ("defines a function that may read a table or a row");
  }
  if (guard->masks != NULL && strcmp (statement->type, "AlterDomainStmt") == 0
      && ddl_tree_has (node, "raw_expr"))
    return g_strdup ("reads every column of a domain");
  if (ddl_is_among (statement->type, "CreateFunctionStmt DoStmt CallStmt"))
    return g_strdup ("defines or runs code");
  if (!ddl_is_among (statement->type, ordinary_statements) || ddl_tree_has (node, "schemaElts"))
    return g_strdup ("is no ordinary change to tables or their rows");
  return NULL;
}

static char *
examine_object (const DdlStatement *statement)
{
  static const char *const keys[] = { "removeType", "renameType", "objectType", "objtype" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    const char *type = hw_json_get_string (statement->node, keys[i]);

    if (type == NULL || ddl_is_among (type, ordinary_objects))
      continue;
    if (ddl_is_among (statement->type, "DropStmt CommentStmt")
        && ddl_is_among (type, "OBJECT_FUNCTION OBJECT_PROCEDURE OBJECT_RULE OBJECT_EXTENSION"))
      continue;
    return g_strdup ("changes something other than tables, types and schemas");
  }
  return NULL;
}

/* Their views and tables hold passwords, files and samples of every column. */
static gboolean
is_internal (const char *schema)
{
  return schema != NULL && strcmp (schema, "pg_temp") != 0 && hw_schema_name_is_system (schema);
}

static char *
examine_relations (DdlModel *model, const DdlStatement *statement)
{
  g_autoptr (GPtrArray) ranges = ddl_tree_find (statement->node, "relname");
  g_autoptr (GPtrArray) names = ddl_tree_find (statement->node, "String");

  for (guint i = 0; i < ranges->len; i++) {
    DdlName name = ddl_name_from_range (ranges->pdata[i]);
    const DdlRelation *relation = ddl_model_find_relation (model, name);

    if (is_internal (relation != NULL ? relation->schema : name.schema))
      return g_strdup_printf ("uses \"%s\", which belongs to PostgreSQL or Howdah", name.name);
    if (strcmp (statement->type, "AlterTableStmt") == 0 && relation != NULL
        && relation->kind == 'f')
      return g_strdup ("changes a foreign table");
  }
  if (!ddl_is_among (statement->type, "GrantStmt DropStmt AlterOwnerStmt"))
    return NULL;
  for (guint i = 0; i < names->len && !ddl_tree_has (statement->node, "objargs"); i++)
    if (ddl_is_among (ddl_tree_get_text (names->pdata[i]),
                      "pg_catalog pg_toast information_schema"))
      return g_strdup ("changes a schema of PostgreSQL's own");
  return NULL;
}

/* No mask holds in those schemas. */
static char *
examine_move (const HwJson *node)
{
  gboolean renames_schema = hw_json_has_string (node, "renameType", "OBJECT_SCHEMA");
  const char *from = renames_schema ? hw_json_get_string (node, "subname") : NULL;
  const char *to = hw_json_get_string (node, renames_schema ? "newname" : "newschema");

  if (is_internal (from) || is_internal (to))
    return g_strdup ("changes a schema that belongs to PostgreSQL or Howdah");
  return NULL;
}

/* Policies read an application's own settings, which have a dot in their names. */
static gboolean
reads_only_custom_settings (const HwJson *tree)
{
  g_autoptr (GPtrArray) calls = ddl_tree_find (tree, "funcname");
  g_autoptr (GPtrArray) names = ddl_tree_list_possible_calls (tree);
  guint unexplained = 0;

  for (guint i = 0; i < names->len; i++)
    unexplained += strcmp (names->pdata[i], "current_setting") == 0;
  for (guint i = 0; i < calls->len; i++) {
    const char *name = ddl_name_from_list (hw_json_get (calls->pdata[i], "funcname"), 0).name;
    const char *setting = ddl_tree_get_text (hw_json_at (hw_json_get (calls->pdata[i], "args"), 0));

    unexplained -= strcmp (name, "current_setting") == 0 && strchr (setting ?: "", '.') != NULL;
  }
  return unexplained == 0;
}

static gboolean
is_ordinary_call (const DdlGuard *guard, DdlModel *model, const DdlStatement *statement,
                  const char *name)
{
  const DdlFunction *function = ddl_model_find_function (model, name);
  gboolean is_trigger = strcmp (statement->type, "CreateTrigStmt") == 0
                        && !ddl_tree_has (statement->node, "FuncCall")
                        && hw_json_get (statement->node, "args") == NULL;

  if (strcmp (name, "set_config") == 0)
    return statement->sets;
  /* In a constraint, they could carry a value out of its table. */
  if (ddl_is_among (name, "setval pg_notify"))
    return strcmp (statement->type, "SelectStmt") == 0;
  if (strcmp (name, "current_setting") == 0)
    return reads_only_custom_settings (statement->node);
  if (function->is_risky)
    return FALSE;
  if (function->source == NULL || strcmp (statement->type, "CreateFunctionStmt") == 0)
    return TRUE;
  if (guard->masks != NULL && !ddl_code_is_blind (model, function->source))
    return FALSE;
  if (guard->privilege == NULL || is_trigger)
    return TRUE;
  return !function->acts && !ddl_matches (function->source, "execute|_to_xml");
}

static char *
examine_calls (const DdlGuard *guard, DdlModel *model, const DdlStatement *statement)
{
  g_autoptr (GPtrArray) names = ddl_tree_list_possible_calls (statement->node);

  for (guint i = 0; i < names->len; i++)
    if (!is_ordinary_call (guard, model, statement, names->pdata[i]))
      return g_strdup_printf ("calls %s()", (const char *) names->pdata[i]);
  return NULL;
}

static gboolean
is_ordinary_setting (DdlModel *model, const char *name, const char *value)
{
  g_autoptr (HwResult) restricted = NULL;

  /* With these, the server would read later statements otherwise than the parser has. */
  if (ddl_matches (name, "^(standard_conforming_strings|client_encoding)$"))
    return ddl_matches (value ?: "", "^(on|true|utf-?8)$");
  restricted = ddl_model_query (model, "ddl-find-restricted-setting.sql", HW_PARAMETERS (name));
  return restricted == NULL;
}

static char *
examine_environment (DdlModel *model, const DdlStatement *statement)
{
  const char *extension = hw_json_get_string (statement->node, "extname"), *name, *value;
  g_autoptr (HwResult) trusted = NULL;

  if (ddl_statement_get_setting (statement, &name, &value)
      && !is_ordinary_setting (model, name, value))
    return g_strdup_printf ("changes the setting %s", name);
  if (strcmp (statement->type, "CreateExtensionStmt") != 0)
    return NULL;
  /* What the extension brings is not in the catalog yet, so calls of it cannot be judged. */
  trusted = ddl_model_query (model, "ddl-find-harmless-extension.sql", HW_PARAMETERS (extension));
  if (trusted == NULL)
    return g_strdup_printf ("installs the extension %s, which may run SQL or read files",
                            extension);
  return NULL;
}

static char *
examine (const DdlGuard *guard, DdlModel *model, const DdlStatement *statement)
{
  char *reason = examine_kind (guard, model, statement);

  if (reason == NULL)
    reason = examine_object (statement);
  if (reason == NULL)
    reason = examine_relations (model, statement);
  if (reason == NULL)
    reason = examine_move (statement->node);
  if (reason == NULL)
    reason = examine_calls (guard, model, statement);
  if (reason == NULL)
    reason = examine_environment (model, statement);
  return reason;
}

gboolean
ddl_guard_check (DdlGuard *guard, DdlModel *model, const DdlStatement *statement, GError **error)
{
  g_autofree char *reason = NULL;

  if (guard->privilege == NULL && guard->masks == NULL)
    return TRUE;
  reason = examine (guard, model, statement);
  if (!ddl_model_check (model, error))
    return FALSE;
  if (reason != NULL && guard->privilege != NULL)
    return hw_fail (error, HW_CODE_PRIVILEGED_LOGIN, hw_error_get_hint (guard->privilege),
                    "it %s, and %s", reason, guard->privilege->message);
  if (reason != NULL)
    return hw_fail (error, HW_CODE_MASKED, DDL_MASKED_HINT,
                    "it %s, which could reveal the project's masked values", reason);
  if (guard->masks == NULL)
    return TRUE;
  return ddl_guard_check_columns (guard, model, statement, error);
}
