/* Learns from a statement's plan what it does with masked columns.
 *
 * EXPLAIN VERBOSE writes every expression in terms of the tables that are scanned, at each step
 * that uses it. So it is enough to look for masked names: in the last step's output they mask a
 * column of the result, and in a condition or a key they refuse the statement. They also refuse it
 * in the output of a step whose columns go on under other names. */
#include "internal.h"

/* An index can order and filter without the plan saying by what. */
#define PLAIN_SCANS                                                                                \
  "SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off;"                        \
  " SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"

/* The members of a step that hold no expression, or that are looked at apart. */
static const char *const labels[] = { "Alias",
                                      "CTE Name",
                                      "Command",
                                      "Conflict Arbiter Indexes",
                                      "Conflict Resolution",
                                      "Function Name",
                                      "Index Name",
                                      "Join Type",
                                      "Node Type",
                                      "Operation",
                                      "Output",
                                      "Parent Relationship",
                                      "Partial Mode",
                                      "Plans",
                                      "Relation Name",
                                      "Scan Direction",
                                      "Schema",
                                      "Strategy",
                                      "Subplan Name",
                                      "Target Tables",
                                      NULL };
/* The steps that store, compare or rename whatever they are given. */
static const char *const consumers[] = { "ModifyTable",   "Recursive Union", "SetOp",
                                         "Subquery Scan", "Unique",          NULL };

typedef struct {
  const GPtrArray *relations;
  GHashTable *scans; /* alias to HwRelation, or to NULL for what has no masks of its own */
  HwPlanFindings *findings;
  char *masked_name;
} PlanCheck;

static void
gather_scans (PlanCheck *check, const HwJson *step)
{
  const char *alias = hw_json_get_string (step, "Alias");
  const HwJson *children = hw_json_get (step, "Plans");
  HwRelation *scanned = NULL;

  for (guint i = 0; alias != NULL && scanned == NULL && i < check->relations->len; i++) {
    HwRelation *relation = check->relations->pdata[i];

    if (relation->has_masks && hw_json_has_string (step, "Schema", relation->schema)
        && hw_json_has_string (step, "Relation Name", relation->name))
      scanned = relation;
  }
  if (alias != NULL)
    g_hash_table_insert (check->scans, (gpointer) alias, scanned);
  for (guint i = 0; i < hw_json_length (children); i++)
    gather_scans (check, hw_json_at (children, i));
}

/* @name is NULL for the whole row. */
static gboolean
is_masked (const PlanCheck *check, const char *alias, const char *name)
{
  static const char *const system_columns[] = { "cmax", "cmin", "ctid", "tableoid",
                                                "xmax", "xmin", NULL };
  const HwAttribute *attribute;
  HwRelation *relation;

  if (alias != NULL
      && g_hash_table_lookup_extended (check->scans, alias, NULL, (gpointer *) &relation)) {
    if (relation == NULL || name == NULL)
      return relation != NULL;
    /* A name that the table lacks is an alias, for who knows which column. */
    attribute = hw_relation_find_attribute (relation, name);
    return attribute != NULL ? attribute->masked : !g_strv_contains (system_columns, name);
  }
  /* A lone table's columns have no alias, and that of a partitioned one belongs to no scan. */
  for (guint i = 0; i < check->relations->len; i++) {
    relation = check->relations->pdata[i];
    if (!relation->has_masks)
      continue;
    if (name == NULL)
      return TRUE;
    attribute = hw_relation_find_attribute (relation, name);
    if (attribute != NULL && attribute->masked && !attribute->expanded)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_column (const HwWord *word)
{
  if (word->kind == '*')
    return word[-1].kind == '.';
  return word->kind == HW_WORD_NAME && word[-1].kind != HW_WORD_CAST && word[1].kind != '('
         && word[1].kind != '.';
}

/* Whether an expression, or any in a list, has a masked column. It notes the name of that. */
static gboolean
has_masked (PlanCheck *check, const HwJson *expressions)
{
  g_autoptr (HwWord) words = hw_words_split (hw_json_as_string (expressions) ?: "");
  gboolean found = FALSE;

  for (const HwWord *word = words; word->kind != HW_WORD_END; word++) {
    if (hw_word_is (word, "row") || (word->kind == '*' && is_column (word)))
      check->findings->builds_rows = TRUE;
    if (!found && is_column (word) && is_masked (check, hw_word_get_qualifier (word), word->name)) {
      g_free (check->masked_name);
      check->masked_name = g_strdup (word->name);
      found = TRUE;
    }
  }
  for (guint i = 0; !found && i < hw_json_length (expressions); i++)
    found = has_masked (check, hw_json_at (expressions, i));
  return found;
}

static gboolean
has_masked_condition (PlanCheck *check, const HwJson *step)
{
  for (guint i = 0; i < hw_json_length (step); i++)
    if (!g_strv_contains (labels, hw_json_key_at (step, i))
        && has_masked (check, hw_json_at (step, i)))
      return TRUE;
  return FALSE;
}

static gboolean
is_subplan (const HwJson *step)
{
  return hw_json_get (step, "Subplan Name") != NULL;
}

/* Returns FALSE to refuse the statement. Otherwise @masked describes the step's output. */
static gboolean
examine_step (PlanCheck *check, const HwJson *step, GString *masked)
{
  const char *type = hw_json_get_string (step, "Node Type") ?: "";
  const HwJson *children = hw_json_get (step, "Plans"), *output = hw_json_get (step, "Output");
  gboolean has_branch = FALSE;

  /* Before PostgreSQL 17, the left side of IN (SELECT ...) is nowhere in the plan. */
  if (hw_json_has_string (step, "Parent Relationship", "SubPlan")
      || strcmp (type, "Values Scan") == 0)
    check->findings->hides_uses = TRUE;
  if (has_masked_condition (check, step))
    return FALSE;

  for (guint i = 0; i < hw_json_length (children); i++) {
    const HwJson *child = hw_json_at (children, i);
    g_autoptr (GString) given = g_string_new (NULL);

    if (!examine_step (check, child, given)
        || ((is_subplan (child) || g_strv_contains (consumers, type))
            && strchr (given->str, HW_CELL_MASKED) != NULL))
      return FALSE;
    if (is_subplan (child) || !g_str_has_suffix (type, "Append"))
      continue;
    /* Later steps speak of all branches by the first one's names. */
    if (has_branch && !g_string_equal (masked, given))
      return FALSE;
    g_string_assign (masked, given->str);
    has_branch = TRUE;
  }

  for (guint i = 0; !has_branch && i < hw_json_length (output); i++)
    g_string_append_c (masked,
                       has_masked (check, hw_json_at (output, i)) ? HW_CELL_MASKED : HW_CELL_SHOWN);
  /* How many rows a set-returning function makes tells of its argument. */
  return strcmp (type, "ProjectSet") != 0 || strchr (masked->str, HW_CELL_MASKED) == NULL;
}

/* Leaves a transaction or a savepoint for the caller to roll back. */
static gboolean
run_with_plain_scans (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  gboolean begun;

  if (connection->in_transaction)
    begun = hw_round_trip_say (connection, "SAVEPOINT howdah_plan", connection->cancellable, error);
  else
    begun = hw_connection_begin (connection, HW_ACCESS_READ, error);
  if (!begun || !hw_round_trip_say (connection, PLAIN_SCANS, connection->cancellable, error))
    return FALSE;
  return hw_round_trip_run (connection, trip, error);
}

static HwJson *
explain (HwConnection *connection, const HwRoundTrip *statement, GError **error)
{
  g_autofree char *sql =
      g_strconcat ("EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) ", statement->sql, NULL);
  g_auto (HwRoundTrip) trip = { .sql = sql,
                                .n_parameters = statement->n_parameters,
                                .parameters = statement->parameters };
  gboolean nested = connection->in_transaction;
  gboolean succeeded = run_with_plain_scans (connection, &trip, error);

  /* After a failure the caller's transaction stays failed, as the statement would have left it. */
  if (!nested)
    hw_connection_rollback (connection);
  else if (succeeded)
    succeeded = hw_round_trip_say (connection, "ROLLBACK TO howdah_plan; RELEASE howdah_plan",
                                   connection->cancellable, error);
  return succeeded ? hw_json_parse (PQgetvalue (trip.rows, 0, 0), -1, error) : NULL;
}

gboolean
hw_plan_examine (HwConnection *connection, const HwLineage *lineage, const HwRoundTrip *statement,
                 HwPlanFindings *findings, GError **error)
{
  g_autoptr (HwJson) plans = explain (connection, statement, error);
  g_autoptr (GHashTable) scans = g_hash_table_new (g_str_hash, g_str_equal);
  PlanCheck check = { hw_lineage_get_relations (lineage), scans, findings, NULL };
  gboolean allowed = plans != NULL;

  /* Rules can make several statements of one. */
  for (guint i = 0; allowed && i < hw_json_length (plans); i++) {
    const HwJson *plan = hw_json_get (hw_json_at (plans, i), "Plan");
    g_autoptr (GString) masked = g_string_new (NULL);

    g_hash_table_remove_all (scans);
    gather_scans (&check, plan);
    allowed = examine_step (&check, plan, masked);
    findings->makes_columns |= masked->len > 0;
    if (!allowed)
      hw_masks_refuse_use (check.masked_name, error);
    for (gsize column = 0; column < MIN (masked->len, findings->masked->len); column++)
      if (masked->str[column] == HW_CELL_MASKED)
        findings->masked->str[column] = HW_CELL_MASKED;
  }
  g_free (check.masked_name);
  return allowed;
}
