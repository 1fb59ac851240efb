/* The contract's filter grammar, checked and compiled to SQL in one pass. */
#include "internal.h"
#include "private/json-private.h"

#define MAX_BYTES 65536
#define MAX_CONDITIONS 256
#define MAX_VALUES 2000
#define MAX_VALUES_PER_MATCH 1000

#define GRAMMAR_HINT                                                                               \
  "A filter has arrays must, should and must_not. A condition has a key and one of match, range, " \
  "is_null and is_empty, as in {\"must\":[{\"key\":\"id\",\"range\":{\"gte\":5}}]}."

typedef struct {
  HwQuery *query;
  HwFilterKeyFunc resolve;
  gpointer data;
  GError **error;
  guint conditions;
  guint values;

  /* Where the compiler is. */
  const char *field;
  const char *clause;
  int index;
  const HwColumn *column;
  const HwJson *path;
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
is_json (const Compiler *compiler)
{
  return compiler->column->type.form == HW_FORM_JSON && !compiler->column->type.array;
}

static void
append_subject (const Compiler *compiler)
{
  static const HwType text_array = { .form = HW_FORM_TEXT, .array = TRUE };
  g_autofree char *path = NULL;

  if (compiler->path == NULL) {
    hw_query_append (compiler->query, "%S", compiler->column->sql);
    return;
  }
  hw_value_encode (&text_array, compiler->path, HW_VALUE_TO_STORE, &path);
  hw_query_append (compiler->query, "(%S #> %V::text[])", compiler->column->sql, path);
}

static gboolean
is_whole (const HwJson *operand)
{
  for (guint i = 0; i < hw_json_length (operand); i++)
    if (!is_whole (hw_json_at (operand, i)))
      return FALSE;
  return hw_json_kind (operand) != HW_JSON_NUMBER
         || g_ascii_string_to_signed (hw_json_as_digits (operand), 10, G_MININT64, G_MAXINT64, NULL,
                                      NULL);
}

/* A number that the column could not hold is still a fair thing to compare it with. */
static const char *
get_operand_cast (const HwType *type, const HwJson *operand)
{
  if (type->array || (type->form != HW_FORM_INTEGER && type->form != HW_FORM_DECIMAL))
    return NULL;
  if (!is_whole (operand))
    return "numeric";
  return type->form == HW_FORM_INTEGER ? "int8" : NULL;
}

/* Appends a scalar operand, or an array of them. */
static gboolean
append_operand (Compiler *compiler, const char *member, const HwJson *operand)
{
  HwType type = compiler->column->type;
  const char *cast = get_operand_cast (&type, operand);
  g_autofree char *text = NULL;
  const char *rule;

  type.array = hw_json_kind (operand) == HW_JSON_ARRAY;
  if ((compiler->values += MAX (hw_json_length (operand), 1)) > MAX_VALUES)
    return refuse (compiler, member, "argument_limit", "brings the filter over 2,000 values");
  if ((rule = hw_value_encode (&type, operand, HW_VALUE_TO_COMPARE, &text)) != NULL) {
    g_autofree char *sentence =
        g_strdup_printf ("must be %s for column \"%s\" (%s)", rule, compiler->column->name,
                         compiler->column->type_sql);

    return refuse (compiler, member, "argument_type", sentence);
  }
  hw_query_append (compiler->query, "%V", text);
  if (cast != NULL)
    hw_query_append (compiler->query, "::%S%S", cast, type.array ? "[]" : "");
  return TRUE;
}

static gboolean
append_equality (Compiler *compiler, const HwJson *operand)
{
  g_autoptr (HwJson) list = NULL;

  append_subject (compiler);
  if (compiler->column->type.array) {
    /* An array matches if any of its elements does. */
    if (is_scalar (operand)) {
      list = hw_json_new_array ();
      hw_json_append (list, hw_json_copy (operand));
    }
    hw_query_append (compiler->query, " && ");
    return append_operand (compiler, "match", list != NULL ? list : operand);
  }
  hw_query_append (compiler->query, " OPERATOR(%I.=) %S(",
                   hw_column_get_operator_schema (compiler->column),
                   is_scalar (operand) ? "" : "ANY ");
  if (!append_operand (compiler, "match", operand))
    return FALSE;
  hw_query_append (compiler->query, ")");
  return TRUE;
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
  const char *form = hw_json_length (match) == 1 ? hw_json_key_at (match, 0) : NULL;
  const HwJson *operand = form != NULL ? hw_json_at (match, 0) : match;
  gboolean except = g_strcmp0 (form, "except") == 0;

  if (compiler->column->type.array && !hw_column_is (compiler->column, HW_COLUMN_SORTABLE))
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
  if (except && is_json (compiler)) {
    append_subject (compiler);
    hw_query_append (compiler->query, " <> 'null' AND ");
  }
  if (except)
    hw_query_append (compiler->query, "NOT ");
  return append_equality (compiler, operand);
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
  if (hw_json_key_at (range, 0) == NULL)
    return refuse (compiler, "range", "argument_format",
                   "must be an object with one or more of gt, gte, lt and lte");
  if (compiler->column->type.array || !hw_column_is (compiler->column, HW_COLUMN_SORTABLE))
    return refuse (compiler, "range", "argument_format",
                   "needs a column whose values have an order");

  for (guint i = 0; i < hw_json_length (range); i++) {
    const char *comparison = find_comparison (hw_json_key_at (range, i));
    const HwJson *bound = hw_json_at (range, i);

    if (comparison == NULL)
      return refuse (compiler, "range", "argument_unexpected", "takes only gt, gte, lt and lte");
    if (hw_json_kind (bound) != HW_JSON_STRING && hw_json_kind (bound) != HW_JSON_NUMBER)
      return refuse (compiler, "range", "argument_type", "takes numbers or strings as its bounds");
    hw_query_append (compiler->query, i > 0 ? " AND " : "");
    if (is_json (compiler)) {
      /* jsonb would rank every number above every string. */
      hw_query_append (compiler->query, "pg_catalog.jsonb_typeof(");
      append_subject (compiler);
      hw_query_append (compiler->query, ") = %L AND ",
                       hw_json_kind (bound) == HW_JSON_STRING ? "string" : "number");
    }
    append_subject (compiler);
    hw_query_append (compiler->query, " OPERATOR(%I.%S) ",
                     hw_column_get_operator_schema (compiler->column), comparison);
    if (!append_operand (compiler, "range", bound))
      return FALSE;
  }
  return TRUE;
}

static gboolean
append_test (Compiler *compiler, const char *name, const HwJson *wanted)
{
  gboolean null = strcmp (name, "is_null") == 0;

  if (hw_json_kind (wanted) != HW_JSON_BOOLEAN)
    return refuse (compiler, name, "argument_type", "must be true or false");
  hw_query_append (compiler->query, "%S%S", hw_json_as_boolean (wanted) ? "" : "NOT ",
                   null && !is_json (compiler) ? "(" : "COALESCE(");
  append_subject (compiler);
  if (is_json (compiler))
    hw_query_append (compiler->query,
                     null ? " = 'null', true)" : " IN ('\"\"', '[]', '{}'), false)");
  else if (null)
    hw_query_append (compiler->query, " IS NULL)");
  else
    hw_query_append (compiler->query, "::text = %L, false)",
                     compiler->column->type.array                   ? "{}"
                     : compiler->column->type.form == HW_FORM_BYTES ? "\\x"
                                                                    : "");
  return TRUE;
}

static gboolean
append_condition (Compiler *compiler, const HwJson *condition)
{
  const char *key = hw_json_get_string (condition, "key");
  guint other = g_strcmp0 (hw_json_key_at (condition, 0), "key") == 0 ? 1 : 0;
  const char *operator= hw_json_key_at (condition, other);

  if (++compiler->conditions > MAX_CONDITIONS)
    return refuse (compiler, NULL, "argument_limit", "brings the filter over 256 conditions");
  if (key == NULL)
    return refuse (compiler, "key", "argument_required",
                   "is required, as a string; conditions do not nest");
  if (hw_json_length (condition) != 2)
    return refuse (compiler, NULL, "argument_format",
                   "must have exactly one of match, range, is_null and is_empty beside its key");

  compiler->path = NULL;
  if ((compiler->column = compiler->resolve (key, &compiler->path, compiler->data, compiler->error))
          == NULL
      || !hw_column_check_unmasked (compiler->column, "filtering", NULL, compiler->error)) {
    g_autofree char *field = dup_field (compiler, "key");

    hw_error_set_detail (compiler->error, "field", hw_json_new_string (field));
    return FALSE;
  }
  if (strcmp (operator, "match") == 0)
    return append_match (compiler, hw_json_at (condition, other));
  if (strcmp (operator, "range") == 0)
    return append_range (compiler, hw_json_at (condition, other));
  if (strcmp (operator, "is_null") == 0 || strcmp (operator, "is_empty") == 0)
    return append_test (compiler, operator, hw_json_at (condition, other));
  return refuse (compiler, NULL, "argument_unexpected",
                 "takes only match, range, is_null and is_empty beside its key");
}

static gboolean
append_clause (Compiler *compiler, const char *clause, const HwJson *conditions)
{
  gboolean must = strcmp (clause, "must") == 0, must_not = strcmp (clause, "must_not") == 0;

  compiler->clause = NULL;
  compiler->index = -1;
  if (!must && !must_not && strcmp (clause, "should") != 0)
    return refuse (compiler, NULL, "argument_unexpected", "takes only must, should and must_not");
  compiler->clause = clause;
  if (hw_json_kind (conditions) != HW_JSON_ARRAY || hw_json_length (conditions) == 0)
    return refuse (compiler, NULL, "argument_format", "must be an array of one or more conditions");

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

  if (hw_json_key_at (filter, 0) == NULL)
    return refuse (&compiler, NULL, "argument_format",
                   "must be an object with one or more of must, should and must_not");
  if (hw_json_measure (filter, FALSE) > MAX_BYTES)
    return refuse (&compiler, NULL, "argument_limit", "is larger than 64 KiB");

  for (guint i = 0; i < hw_json_length (filter); i++) {
    hw_query_append (query, i == 0 ? "(" : " AND ");
    if (!append_clause (&compiler, hw_json_key_at (filter, i), hw_json_at (filter, i)))
      return FALSE;
  }
  hw_query_append (query, ")");
  return TRUE;
}
