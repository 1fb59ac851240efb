/* Reads an expansion's filters, and works out which table they are for. */
#include "query.h"

#define CODE_SCOPE_INVALID "GRAPH_FILTER_SCOPE_INVALID"
#define SEE_CONFIGURATION "get_graph_configuration shows the tables and their filter_columns."

/* Returns its filter type, if it is registered in @space, or with -1 in any. */
static const char *
find_filter (const Layout *layout, int space, const char *name)
{
  const HwJson *filters =
      hw_json_get (hw_json_get (layout->definition, "configuration"), "filter_columns");

  for (guint i = 0; i < hw_json_length (filters); i++) {
    const HwJson *filter = hw_json_at (filters, i);

    if (hw_json_has_string (filter, "column", name)
        && (space < 0
            || space
                   == layout_find_table (layout, hw_json_get_string (filter, "schema"),
                                         hw_json_get_string (filter, "table"))))
      return hw_json_get_string (filter, "type");
  }
  return NULL;
}

static gboolean
names_tenant (const Layout *layout, const char *name)
{
  for (guint i = 0; i < layout->n_tables; i++)
    if (hw_json_has_string (layout->spaces[i].registration, "tenant_column", name))
      return TRUE;
  return FALSE;
}

static gboolean
refuse_value (GError **error, const char *problem)
{
  return hw_fail_field (error, CODE_FILTER_INVALID, "filters",
                        "Give each column one value to equal, or an object with contains or "
                        "starts_with. For more, give must, should or must_not, as in "
                        "{\"must\":[{\"key\":\"total\",\"range\":{\"gte\":5}}]}.",
                        "a value of filters %s", problem);
}

static gboolean
check_registered (const Layout *layout, const char *name, GError **error)
{
  if (find_filter (layout, -1, name) != NULL)
    return TRUE;
  return hw_fail_field (
      error, "GRAPH_FILTER_NOT_REGISTERED", "filters",
      "Give {column: value}, or lists in must, should and must_not. " SEE_CONFIGURATION,
      "\"%.64s\" in filters is no registered filter column", name);
}

/* Returns the condition, which still lacks its operator. */
static HwJson *
add_test (HwJson *conditions, const char *name)
{
  HwJson *condition = hw_json_append (conditions, hw_json_new_object ());

  hw_json_set_string (condition, "key", name);
  return condition;
}

/* @tests is such as {"contains": "ann"}. */
static gboolean
add_tests (HwJson *conditions, const char *name, const HwJson *tests, GError **error)
{
  static const char *const known[] = { "contains", "starts_with", NULL };

  for (guint i = 0; i < hw_json_length (tests); i++) {
    const char *test = hw_json_key_at (tests, i);

    if (hw_json_kind (hw_json_at (tests, i)) == HW_JSON_NULL)
      continue;
    if (!g_strv_contains (known, test))
      return refuse_value (error, "has an unknown operator");
    hw_json_set_copy (add_test (conditions, name), test, hw_json_at (tests, i));
  }
  return TRUE;
}

static gboolean
add_condition (Scope *scope, const View *view, const char *name, const HwJson *value,
               HwJson *conditions, GError **error)
{
  HwJsonKind kind = hw_json_kind (value);

  if (kind == HW_JSON_ARRAY)
    return refuse_value (error, "is a list");
  if (kind != HW_JSON_OBJECT && names_tenant (view->layout, name)) {
    if (scope->tenant != NO_NODE && scope->tenant != find_tenant (view, value))
      return hw_fail_field (error, "GRAPH_TENANT_AMBIGUOUS", "filters", "Name one.",
                            "the request names several tenants");
    scope->tenant = find_tenant (view, value);
    if (scope->space < 0 || find_filter (view->layout, scope->space, name) == NULL)
      return TRUE;
  }
  if (!check_registered (view->layout, name, error))
    return FALSE;
  if (kind == HW_JSON_OBJECT)
    return add_tests (conditions, name, value, error);
  if (kind == HW_JSON_NULL)
    hw_json_set_boolean (add_test (conditions, name), "is_null", TRUE);
  else
    hw_json_set_copy (add_test (conditions, name), "match", value);
  return TRUE;
}

/* A column may have the name of a clause, but is never given a list. */
static gboolean
is_clause (const Layout *layout, const char *name, const HwJson *value)
{
  static const char *const clauses[] = { "must", "should", "must_not", NULL };

  if (!g_strv_contains (clauses, name))
    return FALSE;
  if (hw_json_kind (value) == HW_JSON_NULL)
    return find_filter (layout, -1, name) == NULL;
  return hw_json_kind (value) == HW_JSON_ARRAY;
}

/* Only the keys matter here; hw_filter_append() checks the rest. */
static gboolean
add_clause (const Layout *layout, const HwJson *given, HwJson *conditions, GError **error)
{
  for (guint i = 0; i < hw_json_length (given); i++) {
    const char *key = hw_json_get_string (hw_json_at (given, i), "key");

    if (key == NULL)
      return refuse_value (error, "has a condition with no key");
    if (!check_registered (layout, key, error))
      return FALSE;
    hw_json_append (conditions, hw_json_copy (hw_json_at (given, i)));
  }
  return TRUE;
}

/* Returns the call's filters in the form that hw_filter_append() takes. */
static HwJson *
read_filters (Scope *scope, const View *view, GError **error)
{
  const HwJson *filters = hw_call_get (view->call, "filters");
  g_autoptr (HwJson) filter = hw_json_new_object ();

  for (guint i = 0; i < hw_json_length (filters); i++) {
    const char *name = hw_json_key_at (filters, i);
    const HwJson *value = hw_json_at (filters, i);
    gboolean added;

    if (is_clause (view->layout, name, value))
      added = add_clause (view->layout, value, hw_json_ensure_array (filter, name), error);
    else
      added =
          add_condition (scope, view, name, value, hw_json_ensure_array (filter, "must"), error);
    if (!added)
      return NULL;
  }
  return g_steal_pointer (&filter);
}

static HwJson *
list_keys (const HwJson *filter)
{
  HwJson *keys = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (filter); i++) {
    const HwJson *conditions = hw_json_at (filter, i);

    for (guint j = 0; j < hw_json_length (conditions); j++)
      hw_json_append_string (keys, hw_json_get_string (hw_json_at (conditions, j), "key"));
  }
  return keys;
}

/* Returns the filter types that @keys have in @space, or NULL if it lacks one. */
static HwJson *
list_types (const Layout *layout, int space, const HwJson *keys)
{
  g_autoptr (HwJson) types = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (keys); i++) {
    const char *type = find_filter (layout, space, hw_json_string_at (keys, i));

    if (type == NULL)
      return NULL;
    hw_json_append_string (types, type);
  }
  return g_steal_pointer (&types);
}

static gboolean
refuse (GError **error, const char *field, const char *variant, const char *message)
{
  hw_fail_field (error, CODE_SCOPE_INVALID, field, SEE_CONFIGURATION, "%s", message);
  hw_error_set_variant (error, variant);
  return FALSE;
}

static gboolean
choose_table (Scope *scope, const Layout *layout, const HwJson *keys, GError **error)
{
  g_autoptr (HwJson) candidates = hw_json_new_array (), first = NULL;
  gboolean alike = TRUE;
  int target = scope->space;

  for (int space = 0; space < (int) layout->n_tables; space++) {
    g_autoptr (HwJson) types =
        target < 0 || space == target ? list_types (layout, space, keys) : NULL;

    if (types == NULL)
      continue;
    scope->space = space;
    hw_json_carry (hw_json_append (candidates, hw_json_new_object ()),
                   layout->spaces[space].registration, "schema table");
    alike = alike && (first == NULL || hw_json_equal (first, types));
    if (first == NULL)
      first = g_steal_pointer (&types);
  }
  if (first == NULL)
    return target >= 0 ? refuse (error, "filters", "filters_not_registered_requested_target",
                                 "not all of the filters are registered for target_table")
                       : refuse (error, "filters", "filters_do_not_share_target_table",
                                 "no one table has all of the filters");
  if (hw_json_length (candidates) == 1)
    return TRUE;
  hw_fail_field (error, alike ? "GRAPH_FILTER_SCOPE_REQUIRED" : "GRAPH_FILTER_SCOPE_UNSAFE",
                 "target_table", "Name one of them as target_table.",
                 "several tables have these filters%s", alike ? "" : ", with different types");
  hw_error_set_detail (error, "candidate_tables", g_steal_pointer (&candidates));
  return FALSE;
}

/* Whether a row passes tells of its values. */
static gboolean
check_shown (const Scope *scope, const View *view, const HwJson *keys, GError **error)
{
  for (guint i = 0; i < hw_json_length (keys); i++) {
    const char *name = hw_json_string_at (keys, i);

    if (!view_shows_column (view, scope->space, name)) {
      hw_call_require_scope (view->call, SCOPE_ROWS, error);
      g_prefix_error (error, "column \"%s\" was not named as a filter by the operator: ", name);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
scope_read (Scope *scope, const View *view, int route_end, GError **error)
{
  const HwJson *target = hw_call_get (view->call, "target_table");
  g_autoptr (HwJson) filter = NULL, keys = NULL;

  scope->tenant = find_tenant (view, hw_call_get (view->call, "tenant"));
  scope->space = layout_find_table (view->layout, hw_json_get_string (target, "schema"),
                                    hw_json_get_string (target, "table"));
  if (target != NULL && scope->space < 0)
    return refuse (error, "target_table", "target_not_registered_graph_table",
                   "target_table is not in the graph");
  if (target == NULL)
    scope->space = route_end;
  if (route_end >= 0 && scope->space != route_end)
    return hw_fail_field (error, CODE_SCOPE_INVALID, "target_table", "Leave it out.",
                          "the route ends in %s, and not in target_table",
                          view->layout->spaces[route_end].sql);
  filter = read_filters (scope, view, error);
  if (filter == NULL)
    return FALSE;
  keys = list_keys (filter);
  if (hw_json_length (keys) == 0)
    return TRUE;
  scope->filter = g_steal_pointer (&filter);
  if (!choose_table (scope, view->layout, keys, error))
    return FALSE;
  return check_shown (scope, view, keys, error);
}

void
scope_clear (Scope *scope)
{
  hw_json_free (scope->filter);
}
