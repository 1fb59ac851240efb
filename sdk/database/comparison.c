/* The SQL of a filter's match and range, for each kind of type.
 *
 * PostgreSQL reads an operand as the column's type, which may round it. So an operand that the type
 * cannot hold equals nothing, and as a bound it is put in a form that gives the exact answer. */
#include "internal.h"

#define ELEMENT "elements.element"
/* A range for each day suits an index best, but every row that is scanned is tried against all. */
#define MAX_DAY_RANGES 32

/* One value of a column: the whole of it, or an element of its array. */
typedef struct {
  HwQuery *query;
  const char *sql;
  HwType type;
  HwPrecision precision; /* borrows its parts */
} Scalar;

/* The operands of a match, sorted by how they are compared. */
typedef struct {
  HwJson *exact;
  GPtrArray *days;
} Operands;

static void
clear_operands (Operands *operands)
{
  hw_json_free (operands->exact);
  g_ptr_array_unref (operands->days);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Operands, clear_operands)

static Scalar
get_scalar (const HwSubject *subject)
{
  Scalar scalar = { subject->query, subject->sql, subject->column->type,
                    subject->column->precision };

  if (scalar.type.array) {
    scalar.sql = ELEMENT;
    scalar.type.array = FALSE;
    scalar.type.operator_schema = scalar.type.element_operator_schema;
    if (scalar.precision.n_parts > 0)
      scalar.precision = *scalar.precision.parts;
  }
  if (scalar.type.operator_schema == NULL)
    scalar.type.operator_schema = "pg_catalog";
  /* The column's modifier is not applied to an operand. */
  scalar.precision.modifier = -1;
  return scalar;
}

/* Returns the parameter's number, for one that is used more than once. */
static int
bind (HwQuery *query, const char *text)
{
  g_ptr_array_add (query->parameters, g_strdup (text));
  return (int) query->parameters->len;
}

static const char *
encode (const Scalar *scalar, const HwJson *operand, char **text)
{
  const char *rule = hw_value_encode (&scalar->type, operand, HW_VALUE_TO_COMPARE, text);

  return rule ?: hw_precision_walk (&scalar->precision, *text, hw_scalar_check_meaning);
}

static char *
dup_array_text (const Scalar *scalar, const HwJson *operands)
{
  HwType type = scalar->type;
  char *text;

  type.array = TRUE;
  hw_value_encode (&type, operands, HW_VALUE_TO_COMPARE, &text);
  return text;
}

static gboolean
is_exact (const Scalar *scalar, const char *text)
{
  return hw_precision_walk (&scalar->precision, text, hw_scalar_find_loss) == NULL;
}

static gboolean
is_day (const Scalar *scalar, const char *text)
{
  return (scalar->type.form == HW_FORM_TIMESTAMP
          || scalar->type.form == HW_FORM_TIMESTAMP_WITH_ZONE)
         && hw_value_is_bare_date (text);
}

static gboolean
are_within (const HwJson *operand, gint64 limit)
{
  const char *digits = hw_json_as_digits (operand) ?: hw_json_as_string (operand);

  for (guint i = 0; i < hw_json_length (operand); i++)
    if (!are_within (hw_json_at (operand, i), limit))
      return FALSE;
  return digits == NULL || g_ascii_string_to_signed (digits, 10, -limit - 1, limit, NULL, NULL);
}

/* A number that the column could not hold is still a fair thing to compare it with. */
static const char *
get_operand_cast (const HwType *type, const HwJson *operand)
{
  if (type->form != HW_FORM_INTEGER && type->form != HW_FORM_DECIMAL)
    return "";
  if (!are_within (operand, G_MAXINT64))
    return "::numeric";
  return type->form == HW_FORM_INTEGER ? "::int8" : "";
}

/* Where a day begins, @offset days after the one in parameter @day. When clocks go back to midnight
 * PostgreSQL takes the second midnight, but the day before ends at the first. */
static void
append_day_start (const Scalar *scalar, int day, int offset)
{
  if (scalar->type.form == HW_FORM_TIMESTAMP) {
    hw_query_append (scalar->query, "($%d::date + %d)::timestamp", day, offset);
    return;
  }
  hw_query_append (scalar->query,
                   "LEAST(($%d::date + %d)::timestamptz,"
                   " ($%d::date + %d - interval '1 us')::timestamptz + interval '1 us')",
                   day, offset, day, offset);
}

static void
append_day_bound (const Scalar *scalar, const char *sign, int day)
{
  gboolean at_its_end = strcmp (sign, ">") == 0 || strcmp (sign, "<=") == 0;

  hw_query_append (scalar->query, "%S %S ", scalar->sql, *sign == '>' ? ">=" : "<");
  append_day_start (scalar, day, at_its_end ? 1 : 0);
}

static const char *
sort_operands (const Scalar *scalar, const HwJson *values, Operands *operands)
{
  for (guint i = 0; i < hw_json_length (values); i++) {
    g_autofree char *text = NULL;
    const char *rule = encode (scalar, hw_json_at (values, i), &text);

    if (rule != NULL)
      return rule;
    if (is_day (scalar, text))
      g_ptr_array_add (operands->days, g_steal_pointer (&text));
    else if (is_exact (scalar, text))
      hw_json_append (operands->exact, hw_json_copy (hw_json_at (values, i)));
  }
  return NULL;
}

/* @text is that of @operand, which is a scalar or an array. */
static void
append_equality (const Scalar *scalar, const HwJson *operand, const char *text)
{
  gboolean several = hw_json_kind (operand) == HW_JSON_ARRAY;
  const char *cast = get_operand_cast (&scalar->type, operand);

  hw_query_append (scalar->query, "%S OPERATOR(%I.=) %S(%V%S%S)", scalar->sql,
                   scalar->type.operator_schema, several ? "ANY " : "", text, cast,
                   several && *cast != '\0' ? "[]" : "");
}

static void
append_day_range (const Scalar *scalar, const char *first, const char *last)
{
  int day = bind (scalar->query, first);

  hw_query_append (scalar->query, " OR ");
  append_day_bound (scalar, ">=", day);
  hw_query_append (scalar->query, " AND ");
  append_day_bound (scalar, "<=", last == first ? day : bind (scalar->query, last));
}

/* Dates before Christ and after the year 9999 do not. */
static gboolean
sort_as_text (const GPtrArray *days)
{
  for (guint i = 0; i < days->len; i++)
    if (strlen (days->pdata[i]) != strlen ("2000-01-01"))
      return FALSE;
  return TRUE;
}

/* One range around all the days, for an index, and a list that PostgreSQL can hash. */
static void
append_day_list (const Scalar *scalar, const GPtrArray *days)
{
  g_autoptr (GString) list = g_string_new (NULL);
  const char *first = days->pdata[0], *last = first;

  for (guint i = 0; i < days->len; i++) {
    const char *day = days->pdata[i];

    first = strcmp (day, first) < 0 ? day : first;
    last = strcmp (day, last) > 0 ? day : last;
    g_string_append_printf (list, "%c%s", i == 0 ? '{' : ',', day);
  }
  append_day_range (scalar, first, last);
  hw_query_append (scalar->query, " AND %S::date = ANY (%V::date[])", scalar->sql,
                   g_string_append_c (list, '}')->str);
}

static void
append_alternatives (const Scalar *scalar, const Operands *operands)
{
  g_autofree char *text = dup_array_text (scalar, operands->exact);

  hw_query_append (scalar->query, "(");
  if (hw_json_length (operands->exact) > 0)
    append_equality (scalar, operands->exact, text);
  else
    hw_query_append (scalar->query, "false");
  if (operands->days->len > MAX_DAY_RANGES && sort_as_text (operands->days))
    append_day_list (scalar, operands->days);
  else
    for (guint i = 0; i < operands->days->len; i++)
      append_day_range (scalar, operands->days->pdata[i], operands->days->pdata[i]);
  hw_query_append (scalar->query, ")");
}

/* A scalar contains itself, and an array its elements: that is the whole test, and a GIN index can
 * serve it. The rest follows from it, and is for a B-tree, where arrays come after true. */
static void
append_json_match (const Scalar *scalar, const HwJson *values)
{
  g_autofree char *text = dup_array_text (scalar, values);
  int list = bind (scalar->query, text);

  hw_query_append (scalar->query,
                   "(%S @> ANY ($%d::pg_catalog.jsonb[]) AND (%S = ANY ($%d) OR %S > 'true'))",
                   scalar->sql, list, scalar->sql, list, scalar->sql);
}

static void
begin_elements (const HwSubject *subject)
{
  hw_query_append (subject->query,
                   "EXISTS (SELECT FROM pg_catalog.unnest(%S) AS elements (element) WHERE ",
                   subject->sql);
}

/* An index can serve &&, but its operand must be of the array's very type. */
static gboolean
can_overlap (const HwType *type, const Operands *operands)
{
  static const Oid smallint = 21;

  if (operands->days->len > 0)
    return FALSE;
  if (type->form == HW_FORM_INTEGER)
    return are_within (operands->exact, type->base == smallint ? G_MAXINT16 : G_MAXINT32);
  return type->form != HW_FORM_DECIMAL || type->input == HW_INPUT_NUMERIC
         || are_within (operands->exact, G_MAXINT64);
}

static const char *
append_list_match (const HwSubject *subject, const HwJson *values)
{
  Scalar scalar = get_scalar (subject);
  g_auto (Operands) operands = { hw_json_new_array (), g_ptr_array_new_with_free_func (g_free) };
  const char *rule = sort_operands (&scalar, values, &operands);

  if (rule != NULL)
    return rule;
  if (!subject->column->type.array && scalar.type.form == HW_FORM_JSON) {
    append_json_match (&scalar, values);
  } else if (!subject->column->type.array) {
    append_alternatives (&scalar, &operands);
  } else if (can_overlap (&scalar.type, &operands)) {
    g_autofree char *text = dup_array_text (&scalar, operands.exact);

    hw_query_append (subject->query, "%S && %V", subject->sql, text);
  } else {
    begin_elements (subject);
    append_alternatives (&scalar, &operands);
    hw_query_append (subject->query, ")");
  }
  return NULL;
}

const char *
hw_subject_append_match (const HwSubject *subject, const HwJson *operand)
{
  Scalar scalar = get_scalar (subject);
  g_autofree char *text = NULL;
  g_autoptr (HwJson) list = NULL;
  const char *rule;

  if (hw_json_kind (operand) == HW_JSON_ARRAY)
    return append_list_match (subject, operand);
  rule = encode (&scalar, operand, &text);
  if (rule != NULL)
    return rule;
  /* Every read of a row by its key comes this way. */
  if (!subject->column->type.array && scalar.type.form != HW_FORM_JSON && !is_day (&scalar, text)
      && is_exact (&scalar, text)) {
    append_equality (&scalar, operand, text);
    return NULL;
  }
  list = hw_json_new_array ();
  hw_json_append (list, hw_json_copy (operand));
  return append_list_match (subject, list);
}

/* The value counts as the digits that reads show of it. Rounding keeps the order, so the rounded
 * bound, with equality allowed, is safe for an index to start from. */
static void
append_floating_bound (const Scalar *scalar, const char *sign, const char *text)
{
  double size = ABS (g_ascii_strtod (text, NULL));

  if (size > 1e-37 && size < 1e38)
    hw_query_append (scalar->query, "%S %S %V AND ", scalar->sql, *sign == '>' ? ">=" : "<=", text);
  hw_query_append (scalar->query, "%S::text::numeric %S %V::numeric", scalar->sql, sign, text);
}

/* Without its excess digits the bound is the last value on its side of zero that the type holds. */
static void
append_cut_bound (const Scalar *scalar, const char *sign, const char *text, const char *excess)
{
  gboolean negative = scalar->type.input == HW_INPUT_MONEY && strpbrk (text, "-(") != NULL;
  gboolean lower = *sign == '>';
  g_autofree char *cut = g_strdup_printf ("%.*s%s", (int) (excess - text), text,
                                          excess + strspn (excess, "0123456789"));

  hw_query_append (scalar->query, "%S %S%S %V", scalar->sql, lower ? ">" : "<",
                   lower == negative ? "=" : "", cut);
}

static const char *
append_inexact_bound (const Scalar *scalar, const char *sign, const char *text)
{
  const char *excess = NULL;

  switch (scalar->precision.input) {
  case HW_INPUT_REAL:
  case HW_INPUT_DOUBLE:
    append_floating_bound (scalar, sign, text);
    return NULL;
  case HW_INPUT_NAME:
  case HW_INPUT_BYTE:
    hw_query_append (scalar->query, "%S::text %S %V COLLATE \"C\"", scalar->sql, sign, text);
    return NULL;
  case HW_INPUT_MONEY:
  case HW_INPUT_TIME:
  case HW_INPUT_TIME_WITH_ZONE:
  case HW_INPUT_TIMESTAMP:
  case HW_INPUT_TIMESTAMP_WITH_ZONE:
    excess = hw_scalar_find_excess (&scalar->precision, text);
    break;
  default:
    break;
  }
  if (excess == NULL)
    return "a value that the type holds without rounding";
  append_cut_bound (scalar, sign, text, excess);
  return NULL;
}

static const char *
append_bound (const Scalar *scalar, const HwBound *bound)
{
  g_autofree char *text = NULL;
  const char *rule = encode (scalar, bound->value, &text);

  if (rule != NULL)
    return rule;
  if (!is_exact (scalar, text))
    return append_inexact_bound (scalar, bound->sign, text);
  if (is_day (scalar, text)) {
    append_day_bound (scalar, bound->sign, bind (scalar->query, text));
    return NULL;
  }
  /* jsonb would rank every number above every string. */
  if (scalar->type.form == HW_FORM_JSON)
    hw_query_append (scalar->query, "pg_catalog.jsonb_typeof(%S) = %L AND ", scalar->sql,
                     hw_json_kind (bound->value) == HW_JSON_STRING ? "string" : "number");
  hw_query_append (scalar->query, "%S OPERATOR(%I.%S) %V%S", scalar->sql,
                   scalar->type.operator_schema, bound->sign, text,
                   get_operand_cast (&scalar->type, bound->value));
  return NULL;
}

static const char *
append_bounds (const Scalar *scalar, const HwBound *bounds, guint n_bounds)
{
  const char *rule = NULL;

  for (guint i = 0; rule == NULL && i < n_bounds; i++) {
    hw_query_append (scalar->query, i > 0 ? " AND " : "");
    rule = append_bound (scalar, &bounds[i]);
  }
  return rule;
}

const char *
hw_subject_append_range (const HwSubject *subject, const HwBound *bounds, guint n_bounds)
{
  Scalar scalar = get_scalar (subject);
  const char *rule;

  if (subject->column->type.array) {
    begin_elements (subject);
  } else {
    rule = append_bounds (&scalar, bounds, n_bounds);
    if (rule != NULL || scalar.type.form != HW_FORM_JSON)
      return rule;
    /* As in a match, the first test is for a B-tree. */
    hw_query_append (subject->query,
                     " OR %S > 'true' AND EXISTS (SELECT FROM pg_catalog.jsonb_array_elements("
                     "CASE pg_catalog.jsonb_typeof(%S) WHEN 'array' THEN %S END)"
                     " AS elements (element) WHERE ",
                     subject->sql, subject->sql, subject->sql);
    scalar.sql = ELEMENT;
  }
  rule = append_bounds (&scalar, bounds, n_bounds);
  hw_query_append (subject->query, ")");
  return rule;
}
