/* Finds the order of a view in its stored query. */
#include "internal.h"
#include "mask/internal.h"
#include "view-volatility.h"

/* PostgreSQL lets views refer to each other in a circle. */
#define MAX_NESTING 100

/* PostgreSQL's RTEKind. */
enum {
  FROM_RELATION = 0,
  FROM_SUBQUERY = 1,
  FROM_FUNCTION = 3,
  FROM_CTE = 6,
};

typedef struct {
  gint64 place; /* among the query's columns, from 1 */
  gboolean descending;
  gboolean nulls_first;
} Term;

typedef struct {
  HwConnection *connection;
  GArray *terms;
  gboolean hidden;
  guint nesting;
} Search;

static gboolean search_view (Search *search, const char *view, GError **error);

static gint64
get_number (const HwJson *node, const char *field)
{
  return g_ascii_strtoll (hw_json_get_string (node, field) ?: "-1", NULL, 10);
}

static const HwJson *
find_member (const HwJson *list, const char *field, const char *value)
{
  for (guint i = 0; value != NULL && i < hw_json_length (list); i++)
    if (hw_json_has_string (hw_json_at (list, i), field, value))
      return hw_json_at (list, i);
  return NULL;
}

/* @directions is `descending` of describe-view.sql. */
static void
read_terms (Search *search, const HwJson *query, const HwJson *directions)
{
  const HwJson *clauses = hw_json_get (query, "sortClause");

  for (guint i = 0; i < hw_json_length (clauses); i++) {
    const HwJson *clause = hw_json_at (clauses, i);
    const HwJson *descending = hw_json_get (directions, hw_json_get_string (clause, "sortop"));
    const HwJson *target = find_member (hw_json_get (query, "targetList"), "ressortgroupref",
                                        hw_json_get_string (clause, "tleSortGroupRef"));
    Term term = { get_number (target, "resno"), hw_json_as_boolean (descending),
                  hw_json_has_string (clause, "nulls_first", "true") };

    if (descending == NULL || !hw_json_has_string (target, "resjunk", "false"))
      search->hidden = TRUE;
    g_array_append_val (search->terms, term);
  }
}

/* The one source of a query that only picks among its rows and columns, or NULL. */
static const HwJson *
find_only_source (const HwJson *query)
{
  const HwJson *from = hw_json_get (hw_json_get (query, "jointree"), "fromlist");

  if (hw_json_length (from) != 1 || !hw_json_has_string (hw_json_at (from, 0), "", "RANGETBLREF"))
    return NULL;
  if (hw_json_length (hw_json_get (query, "groupClause")) > 0
      || hw_json_length (hw_json_get (query, "distinctClause")) > 0
      || hw_json_has_string (query, "hasAggs", "true"))
    return NULL;
  return hw_json_at (hw_json_get (query, "rtable"),
                     (guint) get_number (hw_json_at (from, 0), "rtindex") - 1);
}

/* As in a report whose sorted lines are followed by their total. */
static gboolean
appends_sorted_parts (const HwJson *query)
{
  const HwJson *parts = hw_json_get (query, "rtable");

  if (!hw_json_has_string (hw_json_get (query, "setOperations"), "all", "true"))
    return FALSE;
  for (guint i = 0; i < hw_json_length (parts); i++)
    if (hw_json_length (hw_json_get (hw_json_get (hw_json_at (parts, i), "subquery"), "sortClause"))
        > 0)
      return TRUE;
  return FALSE;
}

/* Turns the places of the source's columns into those at which @query returns them. */
static void
pass_terms_on (Search *search, const HwJson *query)
{
  const HwJson *targets = hw_json_get (query, "targetList");

  for (guint i = 0; i < search->terms->len; i++) {
    Term *term = &g_array_index (search->terms, Term, i);
    gint64 place = 0;

    for (guint j = 0; place == 0 && j < hw_json_length (targets); j++) {
      const HwJson *target = hw_json_at (targets, j);
      const HwJson *expression = hw_json_get (target, "expr");

      if (hw_json_has_string (target, "resjunk", "false")
          && hw_json_has_string (expression, "", "VAR")
          && get_number (expression, "varattno") == term->place)
        place = get_number (target, "resno");
    }
    term->place = place;
    search->hidden |= place == 0;
  }
}

static gboolean
search_query (Search *search, const HwJson *query, const HwJson *directions, GError **error)
{
  const HwJson *source = find_only_source (query);
  const HwJson *inner = hw_json_get (source, "subquery");
  gint64 kind = get_number (source, "rtekind");

  read_terms (search, query, directions);
  if (search->terms->len > 0 || ++search->nesting > MAX_NESTING)
    return TRUE;
  if (kind == FROM_CTE)
    inner = hw_json_get (find_member (hw_json_get (query, "cteList"), "ctename",
                                      hw_json_get_string (source, "ctename")),
                         "ctequery");

  if (kind == FROM_RELATION && !search_view (search, hw_json_get_string (source, "relid"), error))
    return FALSE;
  if ((kind == FROM_SUBQUERY || kind == FROM_CTE)
      && !search_query (search, inner, directions, error))
    return FALSE;
  /* A function may sort its rows, and nothing here tells. */
  search->hidden |= kind == FROM_FUNCTION || appends_sorted_parts (query);
  pass_terms_on (search, query);
  return TRUE;
}

static gboolean
search_view (Search *search, const char *view, GError **error)
{
  g_autoptr (HwResult) result = hw_connection_query_catalog (
      search->connection, "describe-view.sql", HW_PARAMETERS (view), error);
  g_autoptr (HwJson) queries = NULL, directions = NULL;

  if (result == NULL)
    return FALSE;
  if (hw_result_count_rows (result) == 0)
    return TRUE;
  queries = hw_node_tree_parse (hw_result_get_text (result, 0, "query"));
  directions = hw_result_get_json (result, 0, "descending");
  search->hidden |= queries == NULL;
  return search_query (search, hw_json_at (queries, 0), directions, error);
}

static const HwColumn *
find_sortable_column (const HwTable *table, gint64 place)
{
  const HwColumn *column;

  if (place < 1 || place > table->n_columns)
    return NULL;
  column = &table->columns[place - 1];
  return hw_column_is (column, HW_COLUMN_SORTABLE) && hw_column_is (column, HW_COLUMN_READABLE)
             ? column
             : NULL;
}

/* An order that changes with each read is none to keep. Where a column changes, the steady ones are
 * added as terms, so that it decides nothing between rows that they tell apart. */
static gboolean
keep_repeatable_terms (Search *search, const HwTable *table, GError **error)
{
  g_autoptr (HwVolatility) volatility = hw_volatility_read (search->connection, table->sql, error);
  g_autoptr (GArray) steady = g_array_new (FALSE, FALSE, sizeof (Term));
  gboolean has_changing_column = FALSE;

  if (volatility == NULL)
    return FALSE;
  if (search->hidden && hw_volatility_changes_order (volatility)) {
    search->hidden = FALSE;
    g_array_set_size (search->terms, 0);
  }
  if (search->hidden)
    return TRUE;
  for (guint i = 0; i < search->terms->len; i++)
    if (hw_volatility_changes_column (volatility, g_array_index (search->terms, Term, i).place))
      g_array_set_size (search->terms, i);
  for (Term term = { .place = 1 }; term.place <= table->n_columns; term.place++) {
    if (hw_volatility_changes_column (volatility, term.place))
      has_changing_column = TRUE;
    else if (find_sortable_column (table, term.place) != NULL)
      g_array_append_val (steady, term);
  }
  if (has_changing_column)
    g_array_append_vals (search->terms, steady->data, steady->len);
  return TRUE;
}

GArray *
hw_table_find_order (const HwTable *table, HwConnection *connection, gboolean *hidden,
                     GError **error)
{
  g_autoptr (GArray) terms = g_array_new (FALSE, FALSE, sizeof (Term));
  Search search = { .connection = connection, .terms = terms };
  gboolean is_view = table->kind == HW_TABLE_VIEW || table->kind == HW_TABLE_MATERIALIZED_VIEW;
  GArray *keys;

  if (is_view && !search_view (&search, table->sql, error))
    return NULL;
  for (guint i = 0; i < terms->len; i++)
    search.hidden |= find_sortable_column (table, g_array_index (terms, Term, i).place) == NULL;
  if (table->kind == HW_TABLE_VIEW && !keep_repeatable_terms (&search, table, error))
    return NULL;
  keys = g_array_new (FALSE, FALSE, sizeof (HwSortKey));
  for (guint i = 0; !search.hidden && i < terms->len; i++) {
    const Term *term = &g_array_index (terms, Term, i);
    HwSortKey key = { find_sortable_column (table, term->place), term->descending,
                      term->nulls_first };

    g_array_append_val (keys, key);
  }
  *hidden = search.hidden;
  return keys;
}
