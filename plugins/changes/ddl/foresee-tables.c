/* Statements that make and maintain tables, and which function foresees which statement. */
#include "forecast.h"

static DdlRelation *
find_subject (DdlForecast *forecast, const HwJson *node)
{
  return ddl_forecast_find (forecast, hw_json_get (node, "relation") ?: hw_json_get (node, "table"),
                            hw_json_get_boolean (node, "missing_ok"));
}

DdlRelation *
ddl_foresee_new_relation (DdlForecast *forecast, const HwJson *range, char kind)
{
  DdlName name = ddl_name_from_range (range);

  if (hw_json_has_string (range, "relpersistence", "t"))
    name.schema = "pg_temp";
  return ddl_model_add_relation (forecast->model, name, kind);
}

static void
join_parent (DdlForecast *forecast, DdlRelation *parent, gboolean as_partition)
{
  g_autoptr (GPtrArray) fallback =
      ddl_model_list_related (forecast->model, parent, DDL_DEFAULT_PARTITION, NULL);

  ddl_forecast_lock (forecast, parent,
                     as_partition ? DDL_LOCK_ACCESS_EXCLUSIVE : DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
  if (!as_partition)
    return;
  for (guint i = 0; i < fallback->len; i++) {
    ddl_forecast_lock (forecast, fallback->pdata[i], DDL_LOCK_ACCESS_EXCLUSIVE);
    ddl_forecast_scan (forecast, fallback->pdata[i]);
  }
  ddl_forecast_lock_related (forecast, parent, DDL_REFERENCED, NULL, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
  ddl_forecast_lock_related (forecast, parent, DDL_REFERENCING, NULL, DDL_LOCK_SHARE_ROW_EXCLUSIVE);
}

static void
create_table (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *parents = hw_json_get (node, "inhRelations");
  g_autoptr (GPtrArray) columns = ddl_tree_find (node, "ColumnDef");
  DdlRelation *table = ddl_foresee_new_relation (forecast, hw_json_get (node, "relation"),
                                                 hw_json_get (node, "partspec") ? 'p' : 'r');

  if (table == NULL)
    return;
  for (guint i = 0; i < columns->len; i++)
    ddl_foresee_definition (forecast, table, hw_json_get (columns->pdata[i], "ColumnDef"));
  for (guint i = 0; i < hw_json_length (parents); i++) {
    DdlRelation *parent =
        ddl_forecast_find (forecast, hw_json_get (hw_json_at (parents, i), "RangeVar"), FALSE);

    if (parent != NULL)
      join_parent (forecast, parent, hw_json_get (node, "partbound") != NULL);
  }
  ddl_foresee_foreign_keys (forecast, node);
}

static void
create_view (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *range = hw_json_get (node, "view");

  if (ddl_foresee_new_relation (forecast, range, 'v') == NULL)
    ddl_forecast_lock (forecast, ddl_forecast_find (forecast, range, TRUE),
                       DDL_LOCK_ACCESS_EXCLUSIVE);
}

static void
create_sequence (DdlForecast *forecast, const HwJson *node)
{
  ddl_foresee_new_relation (forecast, hw_json_get (node, "sequence"), 'S');
}

static void
lock_and_scan (DdlForecast *forecast, DdlRelation *table, gboolean descend, DdlLockMode mode)
{
  g_autoptr (GPtrArray) family = ddl_forecast_list_family (forecast, table, descend);

  if (forecast->statement->placement == DDL_CONCURRENT)
    mode = DDL_LOCK_SHARE_UPDATE_EXCLUSIVE;
  for (guint i = 0; i < family->len; i++) {
    ddl_forecast_lock (forecast, family->pdata[i], mode);
    ddl_forecast_scan (forecast, family->pdata[i]);
  }
}

static void
create_index (DdlForecast *forecast, const HwJson *node)
{
  DdlRelation *table = find_subject (forecast, node), *index;

  if (table == NULL)
    return;
  lock_and_scan (forecast, table,
                 table->kind == 'p' && hw_json_as_boolean (ddl_tree_get (node, "relation.inh")),
                 DDL_LOCK_SHARE);
  index = ddl_model_add_relation (
      forecast->model, (DdlName){ table->schema, hw_json_get_string (node, "idxname") }, 'i');
  if (index != NULL)
    index->table = table;
}

/* PostgreSQL takes a partitioned table's partitions one by one, each in a transaction. */
static DdlRelation *
find_maintained (DdlForecast *forecast, const HwJson *node)
{
  DdlRelation *relation = find_subject (forecast, node);

  if (hw_json_get (node, "relation") == NULL)
    ddl_forecast_doubt (forecast, "works on many tables, which are not listed here");
  if (relation == NULL)
    return NULL;
  relation = relation->table ?: relation;
  if (relation->kind == 'p' && forecast->statement->placement == DDL_JOINS)
    forecast->statement->placement = DDL_ALONE;
  return relation;
}

static void
reindex (DdlForecast *forecast, const HwJson *node)
{
  DdlRelation *table = find_maintained (forecast, node);

  lock_and_scan (forecast, table, table != NULL && table->kind == 'p', DDL_LOCK_SHARE);
  if (forecast->statement->placement != DDL_CONCURRENT)
    ddl_forecast_note (forecast, "REINDEX also locks the index, which blocks nearly all reads.");
}

static void
rewrite_family (DdlForecast *forecast, DdlRelation *table)
{
  g_autoptr (GPtrArray) family =
      ddl_forecast_list_family (forecast, table, table != NULL && table->kind == 'p');

  for (guint i = 0; i < family->len; i++) {
    ddl_forecast_lock (forecast, family->pdata[i], DDL_LOCK_ACCESS_EXCLUSIVE);
    ddl_forecast_rewrite (forecast, family->pdata[i]);
  }
}

static void
cluster (DdlForecast *forecast, const HwJson *node)
{
  rewrite_family (forecast, find_maintained (forecast, node));
}

static void
vacuum (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *relations = hw_json_get (node, "rels");

  if (relations == NULL)
    ddl_forecast_doubt (forecast, "works on many tables, which are not listed here");
  for (guint i = 0; i < hw_json_length (relations); i++) {
    DdlRelation *table =
        find_subject (forecast, hw_json_get (hw_json_at (relations, i), "VacuumRelation"));

    ddl_forecast_lock_partitions (forecast, table, DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
    if (ddl_tree_has_option (hw_json_get (node, "options"), "full"))
      rewrite_family (forecast, table);
  }
}

static void
refresh (DdlForecast *forecast, const HwJson *node)
{
  DdlRelation *view = find_subject (forecast, node);

  if (hw_json_get_boolean (node, "concurrent"))
    ddl_forecast_lock (forecast, view, DDL_LOCK_EXCLUSIVE);
  else
    rewrite_family (forecast, view);
  if (hw_json_get_boolean (node, "skipData"))
    ddl_forecast_lose (forecast, (DdlLoss){ .kind = DDL_LOSS_ALL_ROWS, .table = view });
}

static void
lock_tables (DdlForecast *forecast, const HwJson *node)
{
  g_autoptr (GPtrArray) ranges = ddl_tree_find (node, "relname");
  gint64 mode = hw_json_get_integer (node, "mode");

  for (guint i = 0; mode >= DDL_LOCK_ROW_EXCLUSIVE && i < ranges->len; i++)
    ddl_forecast_lock_family (forecast, ddl_forecast_find (forecast, ranges->pdata[i], FALSE),
                              hw_json_get_boolean (ranges->pdata[i], "inh"), (DdlLockMode) mode);
}

static void
create_trigger (DdlForecast *forecast, const HwJson *node)
{
  DdlRelation *table = find_subject (forecast, node);

  if (table == NULL)
    return;
  table->has_new_code = TRUE;
  if (strcmp (forecast->statement->type, "RuleStmt") == 0)
    ddl_forecast_lock (forecast, table, DDL_LOCK_ACCESS_EXCLUSIVE);
  ddl_forecast_lock_family (forecast, table,
                            table->kind == 'p' && hw_json_get_boolean (node, "row"),
                            DDL_LOCK_SHARE_ROW_EXCLUSIVE);
}

static void
change_policy (DdlForecast *forecast, const HwJson *node)
{
  ddl_forecast_lock (forecast, find_subject (forecast, node), DDL_LOCK_ACCESS_EXCLUSIVE);
}

static void
create_statistics (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *range = hw_json_get (hw_json_at (hw_json_get (node, "relations"), 0), "RangeVar");

  ddl_forecast_lock (forecast, ddl_forecast_find (forecast, range, FALSE),
                     DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
}

static void
comment (DdlForecast *forecast, const HwJson *node)
{
  const char *type = hw_json_get_string (node, "objtype");
  guint skipped = strcmp (type, "OBJECT_COLUMN") == 0 ? 1 : 0;
  DdlName name = ddl_name_from_list (ddl_tree_get (node, "object.List.items"), skipped);

  if (ddl_is_among (type, "OBJECT_TABLE OBJECT_VIEW OBJECT_MATVIEW OBJECT_COLUMN"))
    ddl_forecast_lock (forecast, ddl_model_find_relation (forecast->model, name),
                       DDL_LOCK_SHARE_UPDATE_EXCLUSIVE);
}

static const struct {
  const char *types;
  DdlForeseeFunc func;
} kinds[] = {
  { "SelectStmt InsertStmt UpdateStmt DeleteStmt MergeStmt CreateTableAsStmt", ddl_foresee_query },
  { "AlterTableStmt", ddl_foresee_alter_table },
  { "DropStmt", ddl_foresee_drop },
  { "TruncateStmt", ddl_foresee_truncate },
  { "CreateStmt", create_table },
  { "ViewStmt", create_view },
  { "CreateSeqStmt", create_sequence },
  { "IndexStmt", create_index },
  { "ReindexStmt", reindex },
  { "ClusterStmt", cluster },
  { "VacuumStmt", vacuum },
  { "RefreshMatViewStmt", refresh },
  { "LockStmt", lock_tables },
  { "CreateTrigStmt RuleStmt", create_trigger },
  { "CreatePolicyStmt AlterPolicyStmt", change_policy },
  { "CreateStatsStmt", create_statistics },
  { "CommentStmt", comment },
};

DdlForeseeFunc
ddl_foresee_choose (const char *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (ddl_is_among (type, kinds[i].types))
      return kinds[i].func;
  return ddl_foresee_choose_definition (type);
}
