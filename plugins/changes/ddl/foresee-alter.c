/* ALTER TABLE, and its kin for views, indexes and sequences. */
#include "forecast.h"

typedef enum {
  REACH_TABLE,
  REACH_PARTITIONS,
  REACH_DESCENDANTS,
} Reach;

/* Called for each table that the command reaches. */
typedef void (*CommandFunc) (DdlForecast *forecast, DdlRelation *table, const HwJson *command);

typedef struct {
  const char *subtypes;
  DdlLockMode mode;
  Reach reach;
  CommandFunc func;
} Rule;

void
ddl_foresee_foreign_keys (DdlForecast *forecast, const HwJson *tree)
{
  g_autoptr (GPtrArray) keys = ddl_tree_find (tree, "pktable");

  for (guint i = 0; i < keys->len; i++) {
    DdlRelation *other =
        ddl_forecast_find (forecast, hw_json_get (keys->pdata[i], "pktable"), TRUE);

    if (other != NULL)
      ddl_forecast_lock_partitions (forecast, other, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
  }
}

static void
rewrite (DdlForecast *forecast, DdlRelation *table, G_GNUC_UNUSED const HwJson *command)
{
  ddl_forecast_rewrite (forecast, table);
}

static void
scan (DdlForecast *forecast, DdlRelation *table, G_GNUC_UNUSED const HwJson *command)
{
  ddl_forecast_scan (forecast, table);
}

static void
set_logging (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  gboolean unlogged = hw_json_has_string (command, "subtype", "AT_SetUnLogged");

  if (table->unlogged != unlogged)
    ddl_forecast_rewrite (forecast, table);
  if (unlogged)
    ddl_forecast_note (forecast, "A crash of PostgreSQL empties an unlogged table.");
  table->unlogged = unlogged;
}

static void
set_nullability (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  DdlColumn *column =
      ddl_model_find_column (forecast->model, table, hw_json_get_string (command, "name"));
  gboolean not_null = hw_json_has_string (command, "subtype", "AT_SetNotNull");

  if (column == NULL)
    return;
  if (not_null && !column->not_null)
    ddl_forecast_scan (forecast, table);
  column->not_null = not_null;
}

static void
add_constraint (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  const HwJson *constraint = ddl_tree_get (command, "def.Constraint");

  if (!hw_json_get_boolean (constraint, "skip_validation")
      && hw_json_get (constraint, "indexname") == NULL)
    ddl_forecast_scan (forecast, table);
}

static void
attach (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  DdlRelation *partition =
      ddl_forecast_find (forecast, ddl_tree_get (command, "def.PartitionCmd.name"), FALSE);
  g_autoptr (GPtrArray) checked = ddl_forecast_list_family (forecast, partition, TRUE);

  g_ptr_array_extend_and_steal (
      checked, ddl_model_list_related (forecast->model, table, DDL_DEFAULT_PARTITION, NULL));
  for (guint i = 0; i < checked->len; i++) {
    ddl_forecast_lock (forecast, checked->pdata[i], DDL_LOCK_ACCESS_EXCLUSIVE);
    ddl_forecast_scan (forecast, checked->pdata[i]);
  }
  ddl_forecast_lock_related (forecast, table, DDL_REFERENCED, NULL, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
  ddl_forecast_lock_related (forecast, table, DDL_REFERENCING, NULL, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
  if (partition != NULL)
    partition->parent = table;
  table->has_adopted = TRUE;
  forecast->rearranged = TRUE;
}

static void
detach (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  DdlRelation *partition =
      ddl_forecast_find (forecast, ddl_tree_get (command, "def.PartitionCmd.name"), FALSE);

  ddl_forecast_lock_family (forecast, partition, TRUE, DDL_LOCK_ACCESS_EXCLUSIVE);
  ddl_forecast_lock_related (forecast, table, DDL_DEFAULT_PARTITION, NULL,
                             DDL_LOCK_ACCESS_EXCLUSIVE);
  ddl_forecast_lock_related (forecast, table, DDL_REFERENCED, NULL, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
  ddl_forecast_lock_related (forecast, table, DDL_REFERENCING, NULL, DDL_LOCK_ACCESS_EXCLUSIVE);
  if (partition != NULL)
    partition->parent = NULL;
  forecast->rearranged = TRUE;
}

static void
inherit (DdlForecast *forecast, G_GNUC_UNUSED DdlRelation *table, const HwJson *command)
{
  DdlRelation *parent = ddl_forecast_find (forecast, ddl_tree_get (command, "def.RangeVar"), FALSE);

  if (parent != NULL && hw_json_has_string (command, "subtype", "AT_AddInherit")) {
    ddl_forecast_lock (forecast, parent, DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
    parent->has_adopted = TRUE;
  }
  forecast->rearranged = TRUE;
}

/* Any other command takes ACCESS EXCLUSIVE on its table, and changes only the catalog. */
static const Rule rules[] = {
  { "AT_AddColumn", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS, ddl_foresee_new_column },
  { "AT_DropColumn", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS, ddl_foresee_drop_column },
  { "AT_AlterColumnType", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS, ddl_foresee_new_type },
  { "AT_SetNotNull AT_DropNotNull", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS, set_nullability },
  { "AT_ColumnDefault AT_SetStorage AT_DropExpression", DDL_LOCK_ACCESS_EXCLUSIVE,
    REACH_DESCENDANTS, NULL },
  { "AT_AddConstraint", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS, add_constraint },
  { "AT_DropConstraint", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_DESCENDANTS,
    ddl_foresee_drop_constraint },
  { "AT_ValidateConstraint", DDL_LOCK_SHARE_UPDATE_EXCLUSIVE, REACH_DESCENDANTS, scan },
  { "AT_SetStatistics", DDL_LOCK_SHARE_UPDATE_EXCLUSIVE, REACH_DESCENDANTS, NULL },
  { "AT_SetOptions AT_ResetOptions AT_SetRelOptions AT_ResetRelOptions AT_ClusterOn AT_DropCluster",
    DDL_LOCK_SHARE_UPDATE_EXCLUSIVE, REACH_TABLE, NULL },
  { "AT_EnableTrig AT_EnableAlwaysTrig AT_EnableReplicaTrig AT_EnableTrigAll AT_EnableTrigUser "
    "AT_DisableTrig AT_DisableTrigAll AT_DisableTrigUser",
    DDL_LOCK_SHARE_ROW_EXCLUSIVE, REACH_PARTITIONS, NULL },
  { "AT_SetTableSpace AT_SetAccessMethod", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_TABLE, rewrite },
  { "AT_SetLogged AT_SetUnLogged", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_TABLE, set_logging },
  { "AT_AttachPartition", DDL_LOCK_SHARE_UPDATE_EXCLUSIVE, REACH_TABLE, attach },
  { "AT_DetachPartition", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_TABLE, detach },
  { "AT_DetachPartitionFinalize", DDL_LOCK_SHARE_UPDATE_EXCLUSIVE, REACH_TABLE, detach },
  { "AT_AddInherit AT_DropInherit", DDL_LOCK_ACCESS_EXCLUSIVE, REACH_TABLE, inherit },
};

static Rule
choose_rule (const DdlRelation *table, const HwJson *command)
{
  const char *subtype = hw_json_get_string (command, "subtype");
  const char *constraint = hw_json_as_string (ddl_tree_get (command, "def.Constraint.contype"));
  Rule rule = { subtype, DDL_LOCK_ACCESS_EXCLUSIVE, REACH_TABLE, NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (ddl_is_among (subtype, rules[i].subtypes))
      rule = rules[i];
  if (ddl_is_among (constraint, "CONSTR_FOREIGN CONSTR_UNIQUE CONSTR_EXCLUSION"))
    rule.reach = REACH_PARTITIONS;
  if (g_strcmp0 (constraint, "CONSTR_FOREIGN") == 0)
    rule.mode = DDL_LOCK_SHARE_ROW_EXCLUSIVE;
  if (ddl_tree_has (command, "concurrent"))
    rule.mode = DDL_LOCK_SHARE_UPDATE_EXCLUSIVE;
  /* A view's options decide who may see its rows. */
  if (table->kind == 'v')
    rule.mode = DDL_LOCK_ACCESS_EXCLUSIVE;
  return rule;
}

void
ddl_foresee_alter_table (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *range = hw_json_get (node, "relation"), *commands = hw_json_get (node, "cmds");
  DdlRelation *table =
      ddl_forecast_find (forecast, range, hw_json_get_boolean (node, "missing_ok"));

  if (hw_json_has_string (node, "objtype", "OBJECT_TYPE")) {
    ddl_forecast_doubt (forecast,
                        "changes a composite type, and its effect on values is not known");
    return;
  }
  if (table == NULL)
    return;
  for (guint i = 0; i < hw_json_length (commands); i++) {
    const HwJson *command = hw_json_get (hw_json_at (commands, i), "AlterTableCmd");
    Rule rule = choose_rule (table, command);
    gboolean descends =
        rule.reach == REACH_DESCENDANTS || (rule.reach == REACH_PARTITIONS && table->kind == 'p');
    g_autoptr (GPtrArray) family =
        ddl_forecast_list_family (forecast, table, descends && hw_json_get_boolean (range, "inh"));

    for (guint member = 0; member < family->len; member++) {
      ddl_forecast_lock (forecast, family->pdata[member], rule.mode);
      if (rule.func != NULL)
        rule.func (forecast, family->pdata[member], command);
    }
  }
  ddl_foresee_foreign_keys (forecast, commands);
  forecast->has_new_key |= table->oid != 0 && ddl_tree_has (commands, "pktable");
}
