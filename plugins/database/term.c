/* The SQL of groups and aggregates, and the type of each result. */
#include "term.h"
#include "row-errors.h"
#include "row-source.h"

#define CODE_INVALID "ROW_OPTION_INVALID"

/* These numbers are fixed in PostgreSQL's pg_type.dat. */
typedef enum {
  TYPE_OF_SOURCE = 0,
  TYPE_BIGINT = 20,
  TYPE_SMALLINT = 21,
  TYPE_INTEGER = 23,
  TYPE_TEXT = 25,
  TYPE_REAL = 700,
  TYPE_DOUBLE = 701,
  TYPE_MONEY = 790,
  TYPE_CHARACTER = 1042,
  TYPE_VARCHAR = 1043,
  TYPE_DATE = 1082,
  TYPE_TIMESTAMP = 1114,
  TYPE_TIMESTAMP_WITH_ZONE = 1184,
  TYPE_INTERVAL = 1186,
  TYPE_NUMERIC = 1700,
} Type;

typedef enum {
  FAMILY_OTHER,
  FAMILY_EXACT,
  FAMILY_FLOATING,
  FAMILY_MONEY,
  FAMILY_INTERVAL,
  FAMILY_DATE,
  FAMILY_TEXT,
} Family;

/* Writes the expression of @term and sets the type of its result. Returns whether the type of its
 * source suits the function. */
typedef gboolean (*Writer) (const Term *term, HwQuery *sql, Type *type);

static Family
get_family (const HwColumn *column)
{
  if (hw_column_is (column, HW_COLUMN_ARRAY))
    return FAMILY_OTHER;
  switch (hw_column_get_base_type (column)) {
  case TYPE_SMALLINT:
  case TYPE_INTEGER:
  case TYPE_BIGINT:
  case TYPE_NUMERIC:
    return FAMILY_EXACT;
  case TYPE_REAL:
  case TYPE_DOUBLE:
    return FAMILY_FLOATING;
  case TYPE_MONEY:
    return FAMILY_MONEY;
  case TYPE_INTERVAL:
    return FAMILY_INTERVAL;
  case TYPE_DATE:
  case TYPE_TIMESTAMP:
  case TYPE_TIMESTAMP_WITH_ZONE:
    return FAMILY_DATE;
  case TYPE_TEXT:
  case TYPE_VARCHAR:
  case TYPE_CHARACTER:
    return FAMILY_TEXT;
  default:
    return FAMILY_OTHER;
  }
}

static gboolean
write_column (const Term *term, HwQuery *sql, Type *type)
{
  hw_query_append (sql, "%S", hw_column_get_sql (term->source));
  *type = TYPE_OF_SOURCE;
  return TRUE;
}

/* The cast takes a timestamptz to the session's time zone, as filters and reads do. */
static gboolean
write_period (const Term *term, HwQuery *sql, Type *type)
{
  hw_query_append (sql, "pg_catalog.date_trunc(%L, %S::timestamp)::date", term->function,
                   hw_column_get_sql (term->source));
  *type = TYPE_DATE;
  return get_family (term->source) == FAMILY_DATE;
}

static gboolean
write_count (const Term *term, HwQuery *sql, Type *type)
{
  /* It is a bigint, but one that a JSON number always holds. */
  *type = TYPE_INTEGER;
  if (term->source == NULL)
    hw_query_append (sql, "pg_catalog.count(*)");
  else
    hw_query_append (sql, "pg_catalog.count(%I)", hw_column_get_name (term->source));
  return TRUE;
}

static gboolean
write_distinct_count (const Term *term, HwQuery *sql, Type *type)
{
  hw_query_append (sql, "pg_catalog.count(DISTINCT %S)", hw_column_get_sql (term->source));
  *type = TYPE_INTEGER;
  return TRUE;
}

static gboolean
write_arithmetic (const Term *term, HwQuery *sql, Type *type)
{
  Family family = get_family (term->source);
  const char *operand = hw_column_get_sql (term->source);

  /* A floating sum rounds at each step, and so depends on the order of the rows. A group could
   * then be sorted onto two pages, or none. */
  if (family == FAMILY_FLOATING) {
    hw_query_append (sql, "pg_catalog.%S(%S::text::numeric)::float8", term->function, operand);
    *type = TYPE_DOUBLE;
    return TRUE;
  }
  /* PostgreSQL has no average of money, which would have to be rounded. */
  if (family == FAMILY_MONEY && strcmp (term->function, "avg") == 0) {
    hw_query_append (sql, "pg_catalog.avg(%S::numeric)", operand);
    *type = TYPE_NUMERIC;
    return TRUE;
  }
  hw_query_append (sql, "pg_catalog.%S(%S)", term->function, operand);
  *type = family == FAMILY_EXACT ? TYPE_NUMERIC : TYPE_OF_SOURCE;
  return family == FAMILY_EXACT || family == FAMILY_MONEY || family == FAMILY_INTERVAL;
}

/* Many types have an order but no min(), or one off the search path. A percentile is slower, but
 * needs only the order. */
static gboolean
write_extreme (const Term *term, HwQuery *sql, Type *type)
{
  const char *operand = hw_column_get_sql (term->source);

  if (get_family (term->source) != FAMILY_OTHER)
    hw_query_append (sql, "pg_catalog.%S(%S)", term->function, operand);
  else
    hw_query_append (sql, "pg_catalog.percentile_disc(%d) WITHIN GROUP (ORDER BY %S)",
                     strcmp (term->function, "min") == 0 ? 0 : 1, operand);
  *type = TYPE_OF_SOURCE;
  return hw_column_is (term->source, HW_COLUMN_SORTABLE);
}

typedef struct {
  const char *name;
  const char *synonym;
  Writer write;
  const char *needs;
} Function;

#define AMOUNTS "numbers, money or intervals"
#define ORDERED "values that have an order"
#define DATES "dates or timestamps"

static const Function aggregates[] = {
  { "count", NULL, write_count, NULL },
  { "count_distinct", "distinct_count", write_distinct_count, NULL },
  { "sum", NULL, write_arithmetic, AMOUNTS },
  { "avg", "average", write_arithmetic, AMOUNTS },
  { "min", "minimum", write_extreme, ORDERED },
  { "max", "maximum", write_extreme, ORDERED },
  { 0 },
};

static const Function periods[] = {
  { "day", "date", write_period, DATES }, { "week", NULL, write_period, DATES },
  { "month", NULL, write_period, DATES }, { "quarter", NULL, write_period, DATES },
  { "year", NULL, write_period, DATES },  { 0 },
};

static const Function *
find_function (const Function *functions, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  for (; functions->name != NULL; functions++)
    if (strcmp (functions->name, lower) == 0 || g_strcmp0 (functions->synonym, lower) == 0)
      return functions;
  return NULL;
}

/* Takes "month(placed)" apart. */
static gboolean
split_call (const char *text, char **function, char **argument)
{
  const char *opening = strchr (text, '(');

  if (opening == NULL || !g_str_has_suffix (opening, ")"))
    return FALSE;
  *function = g_strndup (text, (gsize) (opening - text));
  *argument = g_strndup (opening + 1, strlen (opening) - strlen ("()"));
  return TRUE;
}

static void
refuse_type (const Function *function, const HwColumn *source, const char *field, GError **error)
{
  g_autofree char *problem =
      g_strdup_printf ("is of type %s, but %s needs %s", hw_column_get_type_sql (source),
                       function->name, function->needs);

  row_errors_fail_column (error, CODE_INVALID, field, hw_column_get_name (source),
                          "Choose another column or function; list_tables has the types.", problem);
}

static Term *
new_term (const Function *function, const HwColumn *source, guint place, const char *field,
          GError **error)
{
  g_autoptr (Term) term = g_new0 (Term, 1);
  g_autoptr (HwQuery) sql = hw_query_new (NULL);
  /* A result's name may be longer than SQL allows, so it never goes there. */
  g_autofree char *alias = g_strdup_printf ("term_%u", place);
  Type type;

  term->function = function->name;
  term->source = source;
  if (!function->write (term, sql, &type)) {
    refuse_type (function, source, field, error);
    return NULL;
  }
  term->sql = g_strdup (hw_query_get_sql (sql));
  term->column = hw_column_derive (source, type, alias);
  return g_steal_pointer (&term);
}

static const HwColumn *
find_source (const HwTable *table, const char *name, const char *use, const char *field,
             GError **error)
{
  const HwColumn *column = row_source_find_column (table, name, field, error);

  if (column == NULL || !hw_column_check_unmasked (column, use, field, error))
    return NULL;
  return column;
}

Term *
term_new_group (const HwTable *table, const char *text, guint place, GError **error)
{
  static const Function plain = { .write = write_column };
  const Function *function = &plain;
  g_autofree char *period = NULL, *name = NULL;
  const HwColumn *source;

  if (hw_table_find_column (table, text) == NULL && split_call (text, &period, &name))
    function = find_function (periods, period);
  if (function == NULL) {
    hw_fail_field (error, CODE_INVALID, "group_by",
                   "Name a column, or put one in day(), week(), month(), quarter() or year().",
                   "\"%s\" is neither a column nor a period of one", text);
    return NULL;
  }
  source = find_source (table, name ?: text, "grouping", "group_by", error);
  return source != NULL ? new_term (function, source, place, "group_by", error) : NULL;
}

Term *
term_new_aggregate (const HwTable *table, const char *name, const char *column, guint place,
                    const char *field, GError **error)
{
  const Function *function = find_function (aggregates, name);
  const HwColumn *source;

  if (function == NULL) {
    hw_fail_field (error, HW_CODE_VALIDATION, field,
                   "Use count, count_distinct, sum, avg, min or max.",
                   "there is no aggregate function \"%s\"", name);
    return NULL;
  }
  if (column == NULL && function->write == write_count)
    return new_term (function, NULL, place, field, error);
  if (column == NULL) {
    hw_fail_field (error, HW_CODE_VALIDATION, field, "Name one in its member \"column\".",
                   "%s needs a column", function->name);
    return NULL;
  }
  source = find_source (table, column, "counting or any other aggregate", field, error);
  return source != NULL ? new_term (function, source, place, field, error) : NULL;
}

void
term_free (Term *term)
{
  g_free (term->sql);
  hw_column_free (term->column);
  g_free (term->name);
  g_free (term);
}

gboolean
term_is_spelt (const Term *term, const char *text)
{
  g_autofree char *name = NULL, *argument = NULL;
  const Function *function;

  if (!split_call (text, &name, &argument))
    return FALSE;
  function = find_function (aggregates, name) ?: find_function (periods, name);
  if (function == NULL || g_strcmp0 (function->name, term->function) != 0)
    return FALSE;
  return strcmp (argument, term->source != NULL ? hw_column_get_name (term->source) : "*") == 0;
}
