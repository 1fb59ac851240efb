/* Follows a view's columns and sort terms, through its subqueries and the views under it, to the
 * functions that they are made from. */
#include "view-volatility.h"
#include "mask/internal.h"

#define MAX_DEPTH 2000

struct HwVolatility {
  HwJson *views;       /* the stored queries of each, by its number; the outermost is first */
  HwJson *functions;   /* the numbers of the volatile ones */
  GHashTable *visited; /* for the question in hand, since queries can refer to themselves */
  guint depth;
};

typedef struct Scope {
  const HwJson *query;
  const struct Scope *outer;
} Scope;

static gboolean varies (HwVolatility *volatility, const Scope *scope, const HwJson *node);

static guint
get_number (const HwJson *node, const char *field)
{
  return (guint) g_ascii_strtoull (hw_json_get_string (node, field) ?: "0", NULL, 10);
}

static const Scope *
climb (const Scope *scope, guint levels)
{
  for (; levels > 0 && scope->outer != NULL; levels--)
    scope = scope->outer;
  return scope;
}

/* The query behind an entry of a range table, which is NULL for a table or a function. */
static Scope
enter (const HwVolatility *volatility, const Scope *scope, const HwJson *source)
{
  const char *name = hw_json_get_string (source, "ctename");
  const char *relation = hw_json_get_string (source, "relid");
  const Scope *owner = climb (scope, get_number (source, "ctelevelsup"));
  const HwJson *named = hw_json_get (owner->query, "cteList");

  for (guint i = 0; name != NULL && i < hw_json_length (named); i++)
    if (hw_json_has_string (hw_json_at (named, i), "ctename", name))
      return (Scope){ hw_json_get (hw_json_at (named, i), "ctequery"), owner };
  if (hw_json_get (source, "subquery") != NULL || relation == NULL)
    return (Scope){ hw_json_get (source, "subquery"), scope };
  return (Scope){ hw_json_at (hw_json_get (volatility->views, relation), 0), NULL };
}

static gboolean
column_varies (HwVolatility *volatility, const Scope *scope, guint place)
{
  const HwJson *targets = hw_json_get (scope->query, "targetList");
  const HwJson *parts = hw_json_get (scope->query, "rtable");

  /* Place 0 is the whole row. */
  if (hw_json_get_string (hw_json_get (scope->query, "setOperations"), "") == NULL)
    return varies (volatility, scope, place > 0 ? hw_json_at (targets, place - 1) : targets);
  for (guint i = 0; i < hw_json_length (parts); i++) {
    Scope part = { hw_json_get (hw_json_at (parts, i), "subquery"), scope };

    if (column_varies (volatility, &part, place))
      return TRUE;
  }
  return FALSE;
}

static gboolean
reference_varies (HwVolatility *volatility, const Scope *scope, const HwJson *reference)
{
  const Scope *owner = climb (scope, get_number (reference, "varlevelsup"));
  const HwJson *source =
      hw_json_at (hw_json_get (owner->query, "rtable"), get_number (reference, "varno") - 1);
  const HwJson *expressions =
      hw_json_get (source, "joinaliasvars") ?: hw_json_get (source, "groupexprs");
  guint place = get_number (reference, "varattno");
  Scope inner = enter (volatility, owner, source);

  if (expressions != NULL)
    return varies (volatility, owner, hw_json_at (expressions, place - 1));
  return column_varies (volatility, &inner, place);
}

static gboolean
order_varies (HwVolatility *volatility, const Scope *scope)
{
  const HwJson *targets = hw_json_get (scope->query, "targetList");
  const HwJson *sources = hw_json_get (scope->query, "rtable");

  if (sources == NULL || !g_hash_table_add (volatility->visited, (gpointer) sources))
    return FALSE;
  for (guint i = 0; i < hw_json_length (targets); i++)
    if (get_number (hw_json_at (targets, i), "ressortgroupref") != 0
        && column_varies (volatility, scope, i + 1))
      return TRUE;
  for (guint i = 0; i < hw_json_length (sources); i++) {
    const HwJson *source = hw_json_at (sources, i);
    Scope inner = enter (volatility, scope, source);

    if (varies (volatility, scope, hw_json_get (source, "functions"))
        || order_varies (volatility, &inner))
      return TRUE;
  }
  return FALSE;
}

static gboolean
node_varies (HwVolatility *volatility, const Scope *scope, const HwJson *node)
{
  const char *function =
      hw_json_get_string (node, "funcid") ?: hw_json_get_string (node, "opfuncid");
  Scope inner = { node, scope };

  if (function != NULL && hw_json_contains (volatility->functions, function))
    return TRUE;
  if (hw_json_has_string (node, "", "VAR"))
    return reference_varies (volatility, scope, node);
  if (hw_json_has_string (node, "", "WINDOWFUNC") && order_varies (volatility, scope))
    return TRUE;
  if (hw_json_has_string (node, "", "QUERY"))
    scope = &inner;
  for (guint i = 0; i < hw_json_length (node); i++)
    if (varies (volatility, scope, hw_json_at (node, i)))
      return TRUE;
  return FALSE;
}

static gboolean
varies (HwVolatility *volatility, const Scope *scope, const HwJson *node)
{
  gboolean found;

  if (hw_json_length (node) == 0 || !g_hash_table_add (volatility->visited, (gpointer) node))
    return FALSE;
  found = ++volatility->depth > MAX_DEPTH || node_varies (volatility, scope, node);
  volatility->depth--;
  return found;
}

static Scope
begin_question (HwVolatility *volatility)
{
  g_hash_table_remove_all (volatility->visited);
  return (Scope){ hw_json_at (hw_json_at (volatility->views, 0), 0), NULL };
}

gboolean
hw_volatility_changes_column (HwVolatility *volatility, gint64 place)
{
  Scope scope = begin_question (volatility);

  return column_varies (volatility, &scope, (guint) place);
}

gboolean
hw_volatility_changes_order (HwVolatility *volatility)
{
  Scope scope = begin_question (volatility);

  return order_varies (volatility, &scope);
}

HwVolatility *
hw_volatility_read (HwConnection *connection, const char *view, GError **error)
{
  g_autoptr (HwResult) result =
      hw_connection_query_catalog (connection, "find-volatility.sql", HW_PARAMETERS (view), error);
  HwVolatility *volatility;

  if (result == NULL)
    return NULL;
  volatility = g_new0 (HwVolatility, 1);
  volatility->views = hw_json_new_object ();
  volatility->visited = g_hash_table_new (NULL, NULL);
  if (hw_result_count_rows (result) > 0)
    volatility->functions = hw_result_get_json (result, 0, "functions");
  for (guint row = 0; row < hw_result_count_rows (result); row++)
    hw_json_set (volatility->views, hw_result_get_text (result, row, "oid"),
                 hw_node_tree_parse (hw_result_get_text (result, row, "query"))
                     ?: hw_json_new_null ());
  return volatility;
}

void
hw_volatility_free (HwVolatility *volatility)
{
  hw_json_free (volatility->views);
  hw_json_free (volatility->functions);
  g_hash_table_unref (volatility->visited);
  g_free (volatility);
}
