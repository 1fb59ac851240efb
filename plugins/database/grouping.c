/* Reads group_by and aggregates, and names the results. The groups become a subquery, which is
 * then ordered and paged like a table whose key is the group_by. */
#include "grouping.h"
#include "row-source.h"
#include "term.h"

#define MAX_NAME_CHARACTERS 128
#define AGGREGATE_HINT                                                                             \
  "An aggregate looks like {\"function\":\"sum\",\"column\":\"total\",\"as\":\"revenue\"}."

struct Grouping {
  HwCall *call;
  const HwTable *table;
  GPtrArray *terms; /* the keys, and then the aggregates */
  guint n_keys;
};

#define TERM(grouping, index) ((Term *) (grouping)->terms->pdata[index])

/* An item of aggregates. */
typedef struct {
  const char *function;
  const char *column;
  const char *name;
  gboolean distinct;
} Request;

/* Agents guess at these names, and the schema can give other names only to whole arguments. */
static const char **
find_slot (Request *request, const char *member)
{
  static const char *const functions[] = {
    "function", "op", "fn", "func", "aggregate", "type", NULL
  };
  static const char *const columns[] = { "column", "field", "key", NULL };
  static const char *const names[] = { "as", "alias", "name", NULL };

  if (g_strv_contains (functions, member))
    return &request->function;
  if (g_strv_contains (columns, member))
    return &request->column;
  return g_strv_contains (names, member) ? &request->name : NULL;
}

/* Returns what is wrong with the member, if anything. */
static const char *
read_member (Request *request, const char *member, const HwJson *value)
{
  const char **slot = find_slot (request, member);
  const char *text = hw_json_as_string (value);

  if (hw_json_kind (value) == HW_JSON_NULL || g_strcmp0 (text, "") == 0)
    return NULL;
  if (strcmp (member, "distinct") == 0) {
    request->distinct = hw_json_as_boolean (value);
    return hw_json_kind (value) == HW_JSON_BOOLEAN ? NULL : "must be true or false";
  }
  if (slot == NULL)
    return "is not a known field";
  if (text == NULL || g_utf8_strlen (text, -1) > MAX_NAME_CHARACTERS)
    return "must be a string of at most 128 characters";
  if (*slot != NULL && strcmp (*slot, text) != 0)
    return "contradicts another field of the same meaning";
  *slot = text;
  return NULL;
}

static gboolean
refuse_member (const char *item, const char *member, const char *rule, GError **error)
{
  g_autofree char *field = g_strconcat (item, ".", member, NULL);

  return hw_fail_field (error, HW_CODE_VALIDATION, field, AGGREGATE_HINT, "\"%s\" %s", field, rule);
}

static gboolean
read_request (Request *request, const HwJson *item, const char *field, GError **error)
{
  for (guint i = 0; i < hw_json_length (item); i++) {
    const char *rule = read_member (request, hw_json_key_at (item, i), hw_json_at (item, i));

    if (rule != NULL)
      return refuse_member (field, hw_json_key_at (item, i), rule, error);
  }
  if (request->function == NULL)
    return refuse_member (field, "function", "is required", error);
  if (g_strcmp0 (request->column, "*") == 0)
    request->column = NULL;
  if (!request->distinct || g_ascii_strcasecmp (request->function, "count_distinct") == 0)
    return TRUE;
  if (g_ascii_strcasecmp (request->function, "count") != 0)
    return refuse_member (field, "distinct", "goes only with count", error);
  request->function = "count_distinct";
  return TRUE;
}

static const Term *
find_named (const Grouping *grouping, const char *name)
{
  for (guint i = 0; i < grouping->terms->len; i++)
    if (g_strcmp0 (TERM (grouping, i)->name, name) == 0)
      return TERM (grouping, i);
  return NULL;
}

static gboolean
add_key (Grouping *grouping, const char *text, GError **error)
{
  Term *term = term_new_group (grouping->table, text, grouping->terms->len, error);

  if (term == NULL)
    return FALSE;
  if (term->function == NULL)
    term->name = g_strdup (text);
  g_ptr_array_add (grouping->terms, term);
  grouping->n_keys++;
  return TRUE;
}

static gboolean
add_aggregate (Grouping *grouping, const Request *request, const char *field, GError **error)
{
  Term *term;

  if (request->name != NULL && find_named (grouping, request->name) != NULL)
    return refuse_member (field, "as", "is the name of another column of the result", error);
  term = term_new_aggregate (grouping->table, request->function, request->column,
                             grouping->terms->len, field, error);
  if (term == NULL)
    return FALSE;
  term->name = g_strdup (request->name);
  g_ptr_array_add (grouping->terms, term);
  return TRUE;
}

static gboolean
add_aggregates (Grouping *grouping, const HwJson *items, GError **error)
{
  if (hw_json_length (items) == 0)
    return add_aggregate (grouping, &(Request){ .function = "count" }, "aggregates", error);
  for (guint i = 0; i < hw_json_length (items); i++) {
    g_autofree char *field = g_strdup_printf ("aggregates.%u", i);
    Request request = { 0 };

    if (!read_request (&request, hw_json_at (items, i), field, error))
      return FALSE;
    if (!add_aggregate (grouping, &request, field, error))
      return FALSE;
  }
  return TRUE;
}

/* The names that the caller chose are taken by now, so it is ours that give way. */
static char *
dup_free_name (const Grouping *grouping, const Term *term)
{
  g_autofree char *plain = g_strjoin (
      "_", term->function, term->source != NULL ? hw_column_get_name (term->source) : NULL, NULL);
  char *name = g_strdup (plain);

  for (guint number = 2; find_named (grouping, name) != NULL; number++) {
    g_free (name);
    name = g_strdup_printf ("%s_%u", plain, number);
  }
  return name;
}

static const Term *
require_term (const Grouping *grouping, const char *text, const char *field, GError **error)
{
  const Term *named = find_named (grouping, text);
  const HwColumn *column = hw_table_find_column (grouping->table, text);
  g_autoptr (GString) names = NULL;

  if (named != NULL)
    return named;
  for (guint i = 0; i < grouping->terms->len; i++)
    if (term_is_spelt (TERM (grouping, i), text))
      return TERM (grouping, i);
  if (column != NULL && !hw_column_check_unmasked (column, "grouping or ordering", field, error))
    return NULL;
  names = g_string_new (NULL);
  for (guint i = 0; i < grouping->terms->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", TERM (grouping, i)->name);
  hw_fail_field (error, "ROW_OPTION_INVALID", field, NULL,
                 "\"%s\" in %s is neither in group_by nor an aggregate", text, field);
  hw_error_set_hint (error, "Add it to one of them, or name one of the result's columns: %s.",
                     names->str);
  return NULL;
}

gboolean
grouping_is_wanted (HwCall *call)
{
  return hw_json_length (hw_call_get (call, "group_by")) > 0
         || hw_json_length (hw_call_get (call, "aggregates")) > 0;
}

Grouping *
grouping_new (HwCall *call, const HwTable *table, GError **error)
{
  g_autoptr (Grouping) grouping = g_new0 (Grouping, 1);
  const HwJson *keys = hw_call_get (call, "group_by"), *columns = hw_call_get (call, "columns");

  grouping->call = call;
  grouping->table = table;
  grouping->terms = g_ptr_array_new_with_free_func ((GDestroyNotify) term_free);
  for (guint i = 0; i < hw_json_length (keys); i++)
    if (!add_key (grouping, hw_json_string_at (keys, i), error))
      return NULL;
  if (!add_aggregates (grouping, hw_call_get (call, "aggregates"), error))
    return NULL;
  for (guint i = 0; i < grouping->terms->len; i++)
    if (TERM (grouping, i)->name == NULL)
      TERM (grouping, i)->name = dup_free_name (grouping, TERM (grouping, i));
  /* Callers repeat group_by in columns as they would in SQL, and still want the aggregates. */
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (require_term (grouping, hw_json_string_at (columns, i), "columns", error) == NULL)
      return NULL;
  return g_steal_pointer (&grouping);
}

void
grouping_free (Grouping *grouping)
{
  g_ptr_array_unref (grouping->terms);
  g_free (grouping);
}

gboolean
grouping_has_keys (const Grouping *grouping)
{
  return grouping->n_keys > 0;
}

void
grouping_list_columns (const Grouping *grouping, GPtrArray *columns, HwJson *names)
{
  for (guint i = 0; i < grouping->terms->len; i++) {
    g_ptr_array_add (columns, TERM (grouping, i)->column);
    hw_json_append_string (names, TERM (grouping, i)->name);
  }
}

/* A period may be ordered by the name of its column, whose order it keeps. */
static const Term *
find_sort_term (const Grouping *grouping, const char *text, GError **error)
{
  const HwColumn *column = hw_table_find_column (grouping->table, text);
  const Term *period = NULL;
  guint count = 0;

  for (guint i = 0; i < grouping->n_keys; i++)
    if (TERM (grouping, i)->source == column) {
      period = TERM (grouping, i);
      count++;
    }
  if (count == 1 && find_named (grouping, text) == NULL)
    return period;
  return require_term (grouping, text, "order_by", error);
}

gboolean
grouping_choose_order (const Grouping *grouping, Keyset *keyset, GError **error)
{
  const HwJson *order = hw_call_get (grouping->call, "order_by");

  for (guint i = 0; i < hw_json_length (order); i++) {
    const HwJson *item = hw_json_at (order, i);
    const Term *term = find_sort_term (grouping, hw_json_get_string (item, "column"), error);

    if (term == NULL)
      return FALSE;
    keyset_add (keyset, term->column, hw_json_has_string (item, "direction", "desc"));
  }
  for (guint i = 0; i < grouping->n_keys; i++)
    keyset_add (keyset, TERM (grouping, i)->column, FALSE);
  keyset_declare_unique (keyset);
  return TRUE;
}

void
grouping_append_scope (const Grouping *grouping, GString *scope)
{
  for (guint i = 0; i < grouping->terms->len; i++)
    g_string_append_printf (scope, ",%s", TERM (grouping, i)->sql);
}

static void
append_terms (const Grouping *grouping, guint count, HwQuery *query)
{
  for (guint i = 0; i < count; i++)
    hw_query_append (query, "%S%S AS %I", i > 0 ? ", " : "", TERM (grouping, i)->sql,
                     hw_column_get_name (TERM (grouping, i)->column));
}

static gboolean
append_grouped_rows (const Grouping *grouping, HwQuery *query, GError **error)
{
  if (!row_source_append (grouping->table, hw_call_get (grouping->call, "filter"), query, error))
    return FALSE;
  for (guint i = 0; i < grouping->n_keys; i++)
    hw_query_append (query, i == 0 ? " GROUP BY %d" : ", %d", (int) i + 1);
  return TRUE;
}

gboolean
grouping_append_source (const Grouping *grouping, HwQuery *query, GError **error)
{
  hw_query_append (query, " FROM (SELECT ");
  append_terms (grouping, grouping->terms->len, query);
  if (!append_grouped_rows (grouping, query, error))
    return FALSE;
  hw_query_append (query, ") AS t WHERE true");
  return TRUE;
}

gboolean
grouping_append_counts (const Grouping *grouping, HwQuery *query, GError **error)
{
  g_return_val_if_fail (grouping_has_keys (grouping), FALSE);

  hw_query_append (query, "SELECT COALESCE(pg_catalog.sum(size), 0) AS total_count,"
                          " pg_catalog.count(*) AS group_count FROM (SELECT ");
  append_terms (grouping, grouping->n_keys, query);
  hw_query_append (query, ", pg_catalog.count(*) AS size");
  if (!append_grouped_rows (grouping, query, error))
    return FALSE;
  hw_query_append (query, ") AS t");
  return TRUE;
}
