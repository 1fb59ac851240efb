/* The contract's filter grammar, checked and compiled to SQL in one pass. comparison.c knows how
 * each type is compared, and text-search.c how it is searched. */
#include "filter-internal.h"
#include "private/json-private.h"

#define MAX_BYTES 65536
#define MAX_CONDITIONS 256
#define MAX_VALUES 2000
#define MAX_VALUES_PER_MATCH 1000
/* PostgreSQL keeps 32 compiled patterns. With more, it would compile each again for every row. */
#define MAX_SEARCHES 30
#define MAX_SEARCH_CHARACTERS 1000

#define OPERATORS "match, range, contains, starts_with, is_null and is_empty"
#define GRAMMAR_HINT                                                                               \
  "A filter has arrays must, should and must_not. A condition has a key and one of " OPERATORS     \
  ", as in {\"must\":[{\"key\":\"id\",\"range\":{\"gte\":5}}]}."

typedef struct {
  HwQuery *query;
  HwFilterKeyFunc resolve;
  gpointer data;
  GError **error;
  guint conditions;
  guint values;
  guint searches;

  /* Where the compiler is. */
  const char *field;
  const char *clause;
  int index;
  HwSubject subject;
} Compiler;

static char *
dup_field (const Compiler *compiler, const char *member)
{
  char index[16];

  g_snprintf (index, sizeof index, "%d", compiler->index);
  /* g_strjoin() stops at the first NULL. */
  return g_strjoin (".", compiler->field, compiler->clause, compiler->index >= 0 ? index : NULL,
                    member, NULL);
}

static gboolean
refuse (const Compiler *compiler, const char *member, const char *variant, const char *rule)
{
  g_autofree char *field = dup_field (compiler, member);

  hw_fail_field (compiler->error, HW_CODE_VALIDATION, field, GRAMMAR_HINT, "\"%s\" %s", field,
                 rule);
  hw_error_set_variant (compiler->error, variant);
  return FALSE;
}

static gboolean
is_scalar (const HwJson *value)
{
  return hw_json_kind (value) != HW_JSON_NULL && hw_json_kind (value) < HW_JSON_ARRAY;
}

static gboolean
is_json (const HwColumn *column)
{
  return column->type.form == HW_FORM_JSON && !column->type.array;
}

static gboolean
count_values (Compiler *compiler, const char *member, guint count)
{
  compiler->values += count;
  if (compiler->values <= MAX_VALUES)
    return TRUE;
  return refuse (compiler, member, "argument_limit", "brings the filter over 2,000 values");
}

/* @rule is what comparison.c said of the operands. */
static gboolean
check_operands (const Compiler *compiler, const char *member, const char *rule)
{
  const HwColumn *column = compiler->subject.column;
  g_autofree char *sentence = NULL;

  if (rule == NULL)
    return TRUE;
  sentence =
      g_strdup_printf ("must be %s for column \"%s\" (%s)", rule, column->name, column->type_sql);
  return refuse (compiler, member, "argument_type", sentence);
}

static gboolean
is_value_list (const HwJson *list)
{
  if (hw_json_kind (list) != HW_JSON_ARRAY || hw_json_length (list) == 0
      || hw_json_length (list) > MAX_VALUES_PER_MATCH)
    return FALSE;
  for (guint i = 0; i < hw_json_length (list); i++)
    if (!is_scalar (hw_json_at (list, i)))
      return FALSE;
  return TRUE;
}

static gboolean
append_match (Compiler *compiler, const HwJson *match)
{
  const char *form = NULL;
  const HwJson *operand =
      hw_filter_count_given (match, NULL, &form) == 1 ? hw_json_get (match, form) : match;
  const HwSubject *subject = &compiler->subject;
  gboolean except = g_strcmp0 (form, "except") == 0;

  if (subject->column->type.array && !hw_column_is (subject->column, HW_COLUMN_SORTABLE))
    return refuse (compiler, "match", "argument_format",
                   "cannot compare the elements of this column's type");
  if (except || g_strcmp0 (form, "any") == 0) {
    if (!is_value_list (operand))
      return refuse (compiler, "match", "argument_format",
                     "needs a list of 1 to 1,000 strings, numbers or booleans");
  } else if (!is_scalar (operand) || (form != NULL && strcmp (form, "value") != 0)) {
    return refuse (compiler, "match", "argument_format",
                   "must be a string, number or boolean, or an object with one of value, any and "
                   "except; use is_null for null");
  }
  if (!count_values (compiler, "match", MAX (hw_json_length (operand), 1)))
    return FALSE;
  if (except)
    hw_query_append (compiler->query, "%S %S AND NOT ", subject->sql,
                     is_json (subject->column) ? "<> 'null'" : "IS NOT NULL");
  return check_operands (compiler, "match", hw_subject_append_match (subject, operand));
}

static const char *
find_comparison (const char *name)
{
  static const char *const comparisons[][2] = {
    { "gt", ">" }, { "gte", ">=" }, { "lt", "<" }, { "lte", "<=" }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (comparisons); i++)
    if (strcmp (name, comparisons[i][0]) == 0)
      return comparisons[i][1];
  return NULL;
}

static gboolean
append_range (Compiler *compiler, const HwJson *range)
{
  HwBound bounds[4]; /* an object has no key twice */
  guint n_bounds = 0;

  if (hw_json_key_at (range, 0) == NULL)
    return refuse (compiler, "range", "argument_format",
                   "must be an object with one or more of gt, gte, lt and lte");
  if (!hw_column_is (compiler->subject.column, HW_COLUMN_SORTABLE))
    return refuse (compiler, "range", "argument_format",
                   "needs a column whose values have an order");

  for (guint i = 0; i < hw_json_length (range); i++) {
    const char *comparison = find_comparison (hw_json_key_at (range, i));
    const HwJson *bound = hw_json_at (range, i);

    if (hw_json_kind (bound) == HW_JSON_NULL)
      continue;
    if (comparison == NULL)
      return refuse (compiler, "range", "argument_unexpected", "takes only gt, gte, lt and lte");
    if (hw_json_kind (bound) != HW_JSON_STRING && hw_json_kind (bound) != HW_JSON_NUMBER)
      return refuse (compiler, "range", "argument_type", "takes numbers or strings as its bounds");
    bounds[n_bounds++] = (HwBound){ comparison, bound };
  }
  if (!count_values (compiler, "range", n_bounds))
    return FALSE;
  return check_operands (compiler, "range",
                         hw_subject_append_range (&compiler->subject, bounds, n_bounds));
}

static gboolean
append_search (Compiler *compiler, const char *name, const HwJson *operand)
{
  const char *text = hw_json_as_string (operand) ?: hw_json_as_digits (operand);
  HwForm form = compiler->subject.column->type.form;

  if (text == NULL)
    return refuse (compiler, name, "argument_type",
                   "must be a string; for several, give each a condition under should");
  if (form == HW_FORM_BYTES || form == HW_FORM_VECTOR)
    return refuse (compiler, name, "argument_format",
                   "cannot search bytes or vectors, which have no text");
  if (g_utf8_strlen (text, -1) > MAX_SEARCH_CHARACTERS)
    return refuse (compiler, name, "argument_limit", "is longer than 1,000 characters");
  if (++compiler->searches > MAX_SEARCHES)
    return refuse (compiler, name, "argument_limit",
                   "brings the filter over 30 uses of contains and starts_with");
  hw_subject_append_search (&compiler->subject, text, strcmp (name, "starts_with") == 0);
  return count_values (compiler, name, 1);
}

static gboolean
append_test (Compiler *compiler, const char *name, const HwJson *wanted)
{
  const HwColumn *column = compiler->subject.column;
  gboolean null = strcmp (name, "is_null") == 0;

  if (hw_json_kind (wanted) != HW_JSON_BOOLEAN)
    return refuse (compiler, name, "argument_type", "must be true or false");
  hw_query_append (compiler->query, "%S%S%S", hw_json_as_boolean (wanted) ? "" : "NOT ",
                   null && !is_json (column) ? "(" : "COALESCE(", compiler->subject.sql);
  if (is_json (column))
    hw_query_append (compiler->query,
                     null ? " = 'null', true)" : " IN ('\"\"', '[]', '{}'), false)");
  else if (null)
    hw_query_append (compiler->query, " IS NULL)");
  else
    hw_query_append (compiler->query, "::text = %L, false)",
                     column->type.array                   ? "{}"
                     : column->type.form == HW_FORM_BYTES ? "\\x"
                                                          : "");
  return TRUE;
}

static gboolean
append_operator (Compiler *compiler, const char *name, const HwJson *operand)
{
  if (strcmp (name, "match") == 0)
    return append_match (compiler, operand);
  if (strcmp (name, "range") == 0)
    return append_range (compiler, operand);
  if (strcmp (name, "contains") == 0 || strcmp (name, "starts_with") == 0)
    return append_search (compiler, name, operand);
  if (strcmp (name, "is_null") == 0 || strcmp (name, "is_empty") == 0)
    return append_test (compiler, name, operand);
  return refuse (compiler, NULL, "argument_unexpected", "takes only " OPERATORS " beside its key");
}

/* To leave such a condition out would choose rows that the caller did not mean. */
static gboolean
refuse_without_operand (const Compiler *compiler, const HwJson *condition)
{
  guint other = g_strcmp0 (hw_json_key_at (condition, 0), "key") == 0 ? 1 : 0;

  return refuse (compiler,
                 hw_json_length (condition) == 2 ? hw_json_key_at (condition, other) : NULL,
                 "argument_format",
                 "has nothing to compare with, since null and an empty list count as absent; use "
                 "is_null to find null");
}

static gboolean
append_condition (Compiler *compiler, const HwJson *condition)
{
  const char *key = hw_json_get_string (condition, "key");
  const char *name = NULL;
  guint n_operators = hw_filter_count_given (condition, "key", &name);
  const HwJson *path = NULL;
  const HwColumn *column;
  g_autofree char *path_sql = NULL;

  if (++compiler->conditions > MAX_CONDITIONS)
    return refuse (compiler, NULL, "argument_limit", "brings the filter over 256 conditions");
  if (key == NULL)
    return refuse (compiler, "key", "argument_required",
                   "is required, as a string; conditions do not nest");
  if (n_operators == 0)
    return refuse_without_operand (compiler, condition);
  if (n_operators > 1)
    return refuse (compiler, NULL, "argument_format",
                   "must have exactly one of " OPERATORS " beside its key");

  column = compiler->resolve (key, &path, compiler->data, compiler->error);
  if (column == NULL || !hw_column_check_unmasked (column, "filtering", NULL, compiler->error)) {
    g_autofree char *field = dup_field (compiler, "key");

    hw_error_set_detail (compiler->error, "field", hw_json_new_string (field));
    return FALSE;
  }
  path_sql = hw_column_dup_path_sql (compiler->query, column, path);
  compiler->subject = (HwSubject){ compiler->query, column, path_sql ?: column->sql };
  return append_operator (compiler, name, hw_json_get (condition, name));
}

static gboolean
append_clause (Compiler *compiler, const char *clause, const HwJson *conditions)
{
  gboolean must = strcmp (clause, "must") == 0, must_not = strcmp (clause, "must_not") == 0;

  compiler->clause = NULL;
  compiler->index = -1;
  if (!hw_filter_is_clause (clause))
    return refuse (compiler, NULL, "argument_unexpected", "takes only must, should and must_not");
  compiler->clause = clause;
  if (hw_json_kind (conditions) != HW_JSON_ARRAY)
    return refuse (compiler, NULL, "argument_format", "must be an array of conditions");

  for (compiler->index = 0; compiler->index < (int) hw_json_length (conditions);
       compiler->index++) {
    hw_query_append (compiler->query, compiler->index == 0 ? "((" : must ? ") AND (" : ") OR (");
    if (!append_condition (compiler, hw_json_at (conditions, (guint) compiler->index)))
      return FALSE;
  }
  /* NULL satisfies no condition, so must_not lets it through, which a plain NOT would not. */
  hw_query_append (compiler->query, must_not ? ")) IS NOT TRUE" : "))");
  return TRUE;
}

gboolean
hw_filter_append (HwQuery *query, const HwJson *filter, const char *field, HwFilterKeyFunc resolve,
                  gpointer data, GError **error)
{
  Compiler compiler = {
    .query = query, .resolve = resolve, .data = data, .error = error, .field = field, .index = -1
  };
  const char *separator = "(";

  if (hw_json_kind (filter) != HW_JSON_OBJECT || hw_filter_classify (filter) == HW_FILTER_EMPTY)
    return refuse (
        &compiler, NULL, "argument_format",
        "must be an object with a condition in one or more of must, should and must_not");
  if (hw_json_measure (filter, FALSE) > MAX_BYTES)
    return refuse (&compiler, NULL, "argument_limit", "is larger than 64 KiB");

  for (guint i = 0; i < hw_json_length (filter); i++) {
    if (hw_filter_lacks_clause (filter, i))
      continue;
    hw_query_append (query, separator);
    separator = " AND ";
    if (!append_clause (&compiler, hw_json_key_at (filter, i), hw_json_at (filter, i)))
      return FALSE;
  }
  hw_query_append (query, ")");
  return TRUE;
}
