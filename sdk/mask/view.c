/* Works out from a view's stored query what each column is made from, and what chooses its rows.
 *
 * Only the nodes that lead somewhere else are known by name. All others are searched whole, so an
 * expression of a kind that a later PostgreSQL adds is followed too. */
#include "internal.h"

/* PostgreSQL's RTEKind, SetOperation and SubLinkType. */
enum {
  FROM_RELATION = 0,
  FROM_SUBQUERY = 1,
  FROM_JOIN = 2,
  FROM_FUNCTION = 3,
  FROM_TABLE_FUNCTION = 4,
  FROM_CTE = 6,
  FROM_GROUP = 9,
  SET_UNION = 1,
  SUBLINK_EXISTS = 0,
};

typedef struct Scope {
  const HwJson *query;
  const struct Scope *outer;
} Scope;

typedef struct {
  const HwJson *keys;
  GArray *sources;
  GHashTable *seen;
  gboolean lost;
} Search;

static void follow (Search *search, const Scope *scope, const HwJson *tree);
static void follow_query (Search *search, const Scope *outer, const HwJson *query, int number);

static gint64
get_number (const HwJson *node, const char *field)
{
  return g_ascii_strtoll (hw_json_get_string (node, field) ?: "-1", NULL, 10);
}

static const HwJson *
get_nth (const HwJson *node, const char *list, gint64 number)
{
  return hw_json_at (hw_json_get (node, list), (guint) (number - 1));
}

/* The member of one of @node's lists in which @field is @value. */
static const HwJson *
find (const HwJson *node, const char *list, const char *field, const char *value)
{
  const HwJson *items = hw_json_get (node, list);

  for (guint i = 0; i < hw_json_length (items); i++)
    if (hw_json_has_string (hw_json_at (items, i), field, value))
      return hw_json_at (items, i);
  return NULL;
}

static const Scope *
climb (const Scope *scope, gint64 levels)
{
  for (; scope != NULL && levels > 0; levels--)
    scope = scope->outer;
  return scope;
}

static void
add_source (Search *search, gint64 oid, int number)
{
  HwPart part = { (Oid) oid, number };

  g_array_append_val (search->sources, part);
}

static gboolean
returns_set (const HwJson *tree)
{
  gboolean found = hw_json_has_string (tree, "funcretset", "true")
                   || hw_json_has_string (tree, "opretset", "true");

  for (guint i = 0; !found && !hw_json_has_string (tree, "", "QUERY") && i < hw_json_length (tree);
       i++)
    found = returns_set (hw_json_at (tree, i));
  return found;
}

/* Follows a column of something in FROM, or its HW_PART_ANY or HW_PART_ROWS. */
static void
follow_entry (Search *search, const Scope *scope, const HwJson *entry, int number)
{
  gint64 kind = get_number (entry, "rtekind");
  const char *list = kind == FROM_JOIN ? "joinaliasvars" : "groupexprs";
  const Scope *owner = climb (scope, get_number (entry, "ctelevelsup"));

  if (kind < 0 || owner == NULL) {
    search->lost = TRUE;
  } else if (kind == FROM_RELATION) {
    add_source (search, get_number (entry, "relid"), number);
  } else if (kind == FROM_SUBQUERY) {
    follow_query (search, scope, hw_json_get (entry, "subquery"), number);
  } else if (kind == FROM_CTE) {
    const HwJson *cte =
        find (owner->query, "cteList", "ctename", hw_json_get_string (entry, "ctename"));

    follow_query (search, owner, hw_json_get (cte, "ctequery"), number);
    /* SEARCH and CYCLE order and stop the recursion by columns that they give by name. */
    if (hw_json_length (hw_json_get (cte, "search_clause")) > 0
        || hw_json_length (hw_json_get (cte, "cycle_clause")) > 0)
      follow_query (search, owner, hw_json_get (cte, "ctequery"), HW_PART_ANY);
  } else if (number > 0 && (kind == FROM_JOIN || kind == FROM_GROUP)) {
    follow (search, scope, get_nth (entry, list, number));
  } else if (number != HW_PART_ROWS || kind == FROM_TABLE_FUNCTION || kind > FROM_GROUP
             || (kind == FROM_FUNCTION && returns_set (entry))) {
    follow (search, scope, entry);
  }
}

static void
follow_variable (Search *search, const Scope *scope, const HwJson *variable)
{
  const Scope *owner = climb (scope, get_number (variable, "varlevelsup"));
  gint64 number = get_number (variable, "varattno");

  if (owner == NULL)
    search->lost = TRUE;
  else if (number >= 0) /* the others are system columns */
    follow_entry (search, owner, get_nth (owner->query, "rtable", get_number (variable, "varno")),
                  (int) number);
}

/* The expression that a member of ORDER BY, GROUP BY or the like refers to. */
static const HwJson *
get_clause_expression (const HwJson *query, const HwJson *clause)
{
  return hw_json_get (
      find (query, "targetList", "ressortgroupref", hw_json_get_string (clause, "tleSortGroupRef")),
      "expr");
}

static void
follow_clauses (Search *search, const Scope *scope, const HwJson *clauses)
{
  for (guint i = 0; i < hw_json_length (clauses); i++)
    follow (search, scope, get_clause_expression (scope->query, hw_json_at (clauses, i)));
}

static void
follow (Search *search, const Scope *scope, const HwJson *tree)
{
  static const char *const calls[] = { "funcid", "opfuncid", "aggfnoid", "winfnoid" };

  if (hw_json_has_string (tree, "", "VAR")) {
    follow_variable (search, scope, tree);
    return;
  }
  if (hw_json_has_string (tree, "", "QUERY")) {
    follow_query (search, scope, tree, HW_PART_ANY);
    follow_query (search, scope, tree, HW_PART_ROWS);
    return;
  }
  if (hw_json_has_string (tree, "", "SUBLINK")
      && get_number (tree, "subLinkType") == SUBLINK_EXISTS) {
    follow_query (search, scope, hw_json_get (tree, "subselect"), HW_PART_ROWS);
    return;
  }
  if (hw_json_has_string (tree, "", "WINDOWFUNC")) {
    const HwJson *window =
        find (scope->query, "windowClause", "winref", hw_json_get_string (tree, "winref"));

    follow_clauses (search, scope, hw_json_get (window, "partitionClause"));
    follow_clauses (search, scope, hw_json_get (window, "orderClause"));
    follow (search, scope, window);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    if (get_number (tree, calls[i]) > 0)
      add_source (search, get_number (tree, calls[i]), HW_PART_FUNCTION);
  for (guint i = 0; i < hw_json_length (tree); i++)
    follow (search, scope, hw_json_at (tree, i));
}

/* The plain column that a member of GROUP BY is, or NULL. */
static const HwJson *
get_grouped_variable (const HwJson *query, guint index)
{
  const HwJson *value = get_clause_expression (query, get_nth (query, "groupClause", index + 1));
  const HwJson *entry = get_nth (query, "rtable", get_number (value, "varno"));

  if (get_number (entry, "rtekind") == FROM_GROUP)
    value = get_nth (entry, "groupexprs", get_number (value, "varattno"));
  return hw_json_has_string (value, "", "VAR") && hw_json_has_string (value, "varlevelsup", "0")
             ? value
             : NULL;
}

/* Beside its table's whole primary key, a column makes no difference to the groups. */
static gboolean
is_implied (const Search *search, const HwJson *query, const HwJson *variable)
{
  const HwJson *entry = get_nth (query, "rtable", get_number (variable, "varno"));
  const HwJson *key = hw_json_get (search->keys, hw_json_get_string (entry, "relid") ?: "");
  guint n_clauses = hw_json_length (hw_json_get (query, "groupClause"));

  for (guint i = 0; i < hw_json_length (key); i++) {
    gboolean grouped = FALSE;

    for (guint j = 0; !grouped && j < n_clauses; j++) {
      const HwJson *other = get_grouped_variable (query, j);

      grouped = get_number (other, "varno") == get_number (variable, "varno")
                && get_number (other, "varattno") == hw_json_as_integer (hw_json_at (key, i), 0);
    }
    if (!grouped)
      return FALSE;
  }
  return key != NULL && hw_json_length (hw_json_get (query, "groupingSets")) == 0;
}

static gboolean
compares_rows (const HwJson *operation)
{
  return hw_json_has_string (operation, "", "SETOPERATIONSTMT")
         && (get_number (operation, "op") != SET_UNION
             || compares_rows (hw_json_get (operation, "larg"))
             || compares_rows (hw_json_get (operation, "rarg")));
}

static void
follow_rows (Search *search, const Scope *scope)
{
  static const char *const conditions[] = { "jointree", "havingQual", "limitOffset", "limitCount" };
  const HwJson *query = scope->query;
  const HwJson *entries = hw_json_get (query, "rtable");
  const HwJson *targets = hw_json_get (query, "targetList");
  const HwJson *groups = hw_json_get (query, "groupClause");

  for (gsize i = 0; i < G_N_ELEMENTS (conditions); i++)
    follow (search, scope, hw_json_get (query, conditions[i]));
  for (guint i = 0; i < hw_json_length (entries); i++)
    follow_entry (search, scope, hw_json_at (entries, i), HW_PART_ROWS);
  for (guint i = 0; i < hw_json_length (targets); i++)
    if (returns_set (hw_json_at (targets, i)))
      follow (search, scope, hw_json_at (targets, i));
  for (guint i = 0; i < hw_json_length (groups); i++)
    if (!is_implied (search, query, get_grouped_variable (query, i)))
      follow (search, scope, get_clause_expression (query, hw_json_at (groups, i)));
  follow_clauses (search, scope, hw_json_get (query, "sortClause"));
  if (hw_json_has_string (query, "hasDistinctOn", "true"))
    follow_clauses (search, scope, hw_json_get (query, "distinctClause"));
  if (compares_rows (hw_json_get (query, "setOperations")))
    follow_query (search, scope->outer, query, HW_PART_ANY);
}

static void
follow_query (Search *search, const Scope *outer, const HwJson *query, int number)
{
  const Scope scope = { query, outer };
  const HwJson *entries = hw_json_get (query, "rtable");
  const HwJson *targets = hw_json_get (query, "targetList");

  /* A recursive CTE leads back to itself. */
  if (!g_hash_table_add (search->seen, g_strdup_printf ("%p %d", (gconstpointer) query, number)))
    return;
  if (!hw_json_has_string (query, "", "QUERY") || entries == NULL || targets == NULL) {
    search->lost = TRUE;
  } else if (number == HW_PART_ROWS) {
    follow_rows (search, &scope);
  } else if (hw_json_length (hw_json_get (query, "setOperations")) > 0) {
    /* Its own targets point at the first branch alone. */
    for (guint i = 0; i < hw_json_length (entries); i++)
      if (get_number (hw_json_at (entries, i), "rtekind") == FROM_SUBQUERY)
        follow_entry (search, &scope, hw_json_at (entries, i), number);
  } else {
    follow (search, &scope, get_nth (query, "targetList", number) ?: targets);
  }
}

gboolean
hw_view_find_sources (const HwJson *query, const HwJson *keys, int number, GArray *sources)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Search search = { keys, sources, seen, FALSE };

  follow_query (&search, NULL, query, number);
  return !search.lost;
}
