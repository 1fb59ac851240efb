/* Statements that change rows, and the foreign keys and triggers that follow them. */
#include "forecast.h"

/* As the bits of pg_trigger's tgtype. */
typedef enum {
  EVENT_INSERT = 4,
  EVENT_DELETE = 8,
  EVENT_UPDATE = 16,
  EVENT_TRUNCATE = 32,
} Event;

static void
write_table (DdlForecast *forecast, DdlRelation *table, Event event)
{
  g_autoptr (HwResult) code = NULL;

  ddl_forecast_lock_family (forecast, table, event != EVENT_INSERT, DDL_LOCK_ROW_EXCLUSIVE);
  table->written = TRUE;
  if (table->kind == 'v' || table->kind == 'f')
    ddl_forecast_doubt (forecast, "writes through %s, and what that reaches is not known",
                        table->label);
  if (table->oid != 0 && (table->quiet_events & event) == 0)
    code = ddl_model_query (forecast->model, "ddl-list-triggers.sql",
                            HW_PARAMETERS (HW_DIGITS (table->oid), HW_DIGITS (event)));
  if (code == NULL)
    table->quiet_events |= event;
  if (code != NULL || table->has_new_code)
    ddl_forecast_doubt (forecast, "sets off %s on %s, whose effect is not known",
                        code != NULL ? hw_result_get_text (code, 0, "names") : "a new trigger",
                        table->label);
}

/* Whatever changes a table's rows, columns or name has locked it. */
static gboolean
reads_changed_table (DdlForecast *forecast, const HwJson *tree)
{
  g_autoptr (GPtrArray) ranges = ddl_tree_find (tree, "relname");

  for (guint i = 0; i < ranges->len; i++) {
    const DdlRelation *table = ddl_forecast_find (forecast, ranges->pdata[i], TRUE);

    if (table == NULL || table->oid == 0 || table->kind == 'v')
      return TRUE;
    if (hw_json_get (forecast->locks, table->label) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* Nothing has been confirmed yet, so a condition is tried only if it calls none but PostgreSQL's
 * own harmless functions. */
static gboolean
is_safe_to_try (DdlForecast *forecast, const HwJson *condition)
{
  g_autoptr (GPtrArray) names = ddl_tree_list_possible_calls (condition);

  for (guint i = 0; i < names->len; i++) {
    const DdlFunction *function = ddl_model_find_function (forecast->model, names->pdata[i]);

    if (function->is_volatile || function->is_risky || function->source != NULL)
      return FALSE;
  }
  return !ddl_tree_has (condition, "lockingClause");
}

static const char *
write_count (DdlForecast *forecast, const HwJson *node)
{
  const char *sql = forecast->statement->sql;
  const HwJson *range = hw_json_get (node, "relation"), *filter = hw_json_get (node, "whereClause");
  g_autofree char *count = NULL;

  if (!forecast->may_filter || node != forecast->statement->node || filter == NULL)
    return NULL;
  if (ddl_tree_has (node, "withClause") || ddl_tree_has (node, "returningList")
      || hw_json_get (node, "usingClause") != NULL)
    return NULL;
  if (hw_json_length (forecast->unknown) > 0)
    return NULL;
  if (!ddl_model_has_own_path (forecast->model) || reads_changed_table (forecast, node))
    return NULL;
  /* The server may be set to read a backslash otherwise than the parser does. */
  if (!is_safe_to_try (forecast, filter) || strchr (sql, '\\') != NULL)
    return NULL;
  count = g_strconcat ("SELECT count (*) FROM ", hw_json_get_boolean (range, "inh") ? "" : "ONLY ",
                       sql + hw_json_get_integer (range, "location"), NULL);
  return ddl_model_keep (forecast->model, count);
}

static void
overwrite_related (DdlForecast *forecast, const DdlRelation *table, DdlKinship kinship,
                   const char *name)
{
  g_autoptr (GPtrArray) others = ddl_model_list_related (forecast->model, table, kinship, name);

  for (guint i = 0; i < others->len; i++) {
    write_table (forecast, others->pdata[i], EVENT_UPDATE);
    ddl_forecast_lose (forecast,
                       (DdlLoss){ .kind = DDL_LOSS_OVERWRITTEN, .table = others->pdata[i] });
  }
}

/* Adds to @tables, which grows meanwhile, all that they lead to. */
static void
close_over (DdlForecast *forecast, GPtrArray *tables, DdlKinship kinship)
{
  for (guint i = 0; i < tables->len; i++) {
    g_autoptr (GPtrArray) others =
        ddl_model_list_related (forecast->model, tables->pdata[i], kinship, NULL);

    for (guint other = 0; other < others->len; other++)
      if (!g_ptr_array_find (tables, others->pdata[other], NULL))
        g_ptr_array_add (tables, others->pdata[other]);
  }
}

static void
delete_rows (DdlForecast *forecast, DdlRelation *table, DdlLossKind kind, const char *count_sql)
{
  g_autoptr (GPtrArray) tables = ddl_forecast_list_family (forecast, table, FALSE);
  g_autoptr (GPtrArray) next =
      ddl_model_list_related (forecast->model, table, DDL_DELETED_WITH, NULL);

  ddl_forecast_lose (forecast, (DdlLoss){ .kind = kind, .table = table, .count_sql = count_sql });
  /* A table that leads back to itself loses more than the condition says. */
  close_over (forecast, next, DDL_DELETED_WITH);
  for (guint i = 0; i < next->len; i++)
    ddl_forecast_lose (forecast, (DdlLoss){ .kind = DDL_LOSS_SOME_ROWS, .table = next->pdata[i] });
  g_ptr_array_extend (tables, next, NULL, NULL);
  for (guint i = 0; i < tables->len; i++) {
    write_table (forecast, tables->pdata[i], EVENT_DELETE);
    overwrite_related (forecast, tables->pdata[i], DDL_CLEARED_BY_DELETE, NULL);
  }
  if (forecast->has_new_key)
    ddl_forecast_doubt (forecast, "may cascade through a foreign key that is not there yet");
}

static void
update_columns (DdlForecast *forecast, DdlRelation *table, const HwJson *targets)
{
  write_table (forecast, table, EVENT_UPDATE);
  for (guint i = 0; i < hw_json_length (targets); i++) {
    const char *name = hw_json_as_string (ddl_tree_get (hw_json_at (targets, i), "ResTarget.name"));
    const DdlColumn *column = ddl_model_find_column (forecast->model, table, name);

    if (column == NULL && table->oid != 0)
      ddl_forecast_doubt (forecast, "sets the column \"%s\", which is not known to exist", name);
    if (column == NULL || column->catalog_name == NULL)
      continue;
    ddl_forecast_lose (forecast,
                       (DdlLoss){ DDL_LOSS_OVERWRITTEN, table, column->catalog_name, NULL, NULL });
    overwrite_related (forecast, table, DDL_UPDATED_WITH, column->catalog_name);
  }
}

static void
foresee_merge (DdlForecast *forecast, DdlRelation *table, const HwJson *node)
{
  const HwJson *clauses = hw_json_get (node, "mergeWhenClauses");

  for (guint i = 0; i < hw_json_length (clauses); i++) {
    const HwJson *clause = hw_json_get (hw_json_at (clauses, i), "MergeWhenClause");

    if (hw_json_has_string (clause, "commandType", "CMD_DELETE"))
      delete_rows (forecast, table, DDL_LOSS_SOME_ROWS, NULL);
    else if (hw_json_has_string (clause, "commandType", "CMD_UPDATE"))
      update_columns (forecast, table, hw_json_get (clause, "targetList"));
    else
      write_table (forecast, table, EVENT_INSERT);
  }
}

static void
foresee_write (DdlForecast *forecast, const char *type, const HwJson *node)
{
  const HwJson *range = hw_json_get (node, "relation");
  const HwJson *upserted = ddl_tree_get (node, "onConflictClause.targetList");
  DdlRelation *table = ddl_forecast_find (forecast, range, FALSE);
  gboolean filtered = hw_json_get (node, "whereClause") != NULL
                      || hw_json_get (node, "usingClause") != NULL
                      || !hw_json_get_boolean (range, "inh");

  if (table == NULL)
    return;
  if (strcmp (type, "DeleteStmt") == 0)
    delete_rows (forecast, table, filtered ? DDL_LOSS_SOME_ROWS : DDL_LOSS_ALL_ROWS,
                 write_count (forecast, node));
  else if (strcmp (type, "UpdateStmt") == 0)
    update_columns (forecast, table, hw_json_get (node, "targetList"));
  else if (strcmp (type, "MergeStmt") == 0)
    foresee_merge (forecast, table, node);
  else
    write_table (forecast, table, EVENT_INSERT);
  if (upserted != NULL)
    update_columns (forecast, table, upserted);
}

static void
add_filled_table (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *range = ddl_tree_get (node, "into.rel") ?: ddl_tree_get (node, "intoClause.rel");
  DdlRelation *table = ddl_foresee_new_relation (
      forecast, range, hw_json_has_string (node, "objtype", "OBJECT_MATVIEW") ? 'm' : 'r');

  if (table != NULL)
    table->written = TRUE;
}

/* A write may also lie in a WITH clause. */
void
ddl_foresee_query (DdlForecast *forecast, const HwJson *node)
{
  static const char *const types[] = { "DeleteStmt", "UpdateStmt", "MergeStmt", "InsertStmt" };

  ddl_forecast_evaluate (forecast, node);
  for (gsize type = 0; type < G_N_ELEMENTS (types); type++) {
    g_autoptr (GPtrArray) writes = ddl_tree_find (forecast->statement->tree, types[type]);

    for (guint i = 0; i < writes->len; i++)
      foresee_write (forecast, types[type], hw_json_get (writes->pdata[i], types[type]));
  }
  add_filled_table (forecast, node);
}

static void
empty_table (DdlForecast *forecast, DdlRelation *table, gboolean descend)
{
  g_autoptr (GPtrArray) family = ddl_forecast_list_family (forecast, table, descend);

  write_table (forecast, table, EVENT_TRUNCATE);
  if (!table->emptied)
    ddl_forecast_lose (
        forecast,
        (DdlLoss){ .kind = descend ? DDL_LOSS_ALL_ROWS : DDL_LOSS_SOME_ROWS, .table = table });
  for (guint i = 0; i < family->len; i++) {
    DdlRelation *member = family->pdata[i];

    ddl_forecast_lock (forecast, member, DDL_LOCK_ACCESS_EXCLUSIVE);
    member->emptied = TRUE;
    if (member->oid != 0)
      hw_json_set_boolean (forecast->emptied, member->label, TRUE);
  }
}

void
ddl_foresee_truncate (DdlForecast *forecast, const HwJson *node)
{
  const HwJson *ranges = hw_json_get (node, "relations");
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();
  guint named;

  for (guint i = 0; i < hw_json_length (ranges); i++) {
    const HwJson *range = hw_json_get (hw_json_at (ranges, i), "RangeVar");
    DdlRelation *table = ddl_forecast_find (forecast, range, FALSE);
    gboolean descend = hw_json_get_boolean (range, "inh");

    if (table == NULL)
      continue;
    empty_table (forecast, table, descend);
    g_ptr_array_extend_and_steal (tables, ddl_forecast_list_family (forecast, table, descend));
  }
  if (!hw_json_has_string (node, "behavior", "DROP_CASCADE"))
    return;
  named = tables->len;
  close_over (forecast, tables, DDL_REFERENCING);
  for (guint i = named; i < tables->len; i++)
    empty_table (forecast, tables->pdata[i], TRUE);
  if (forecast->has_new_key)
    ddl_forecast_doubt (forecast, "may cascade through a foreign key that is not there yet");
}
