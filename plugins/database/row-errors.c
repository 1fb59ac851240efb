/* The contract's ROW_ errors. */
#include "row-errors.h"

#define MAX_LISTED_BYTES 1500

static const struct {
  const char *sqlstate, *kind, *hint;
} constraints[] = {
  { "23502", "not_null", "Give that column a value." },
  { "23503", "foreign_key", "Write the row that it refers to first, or refer to one that exists." },
  { "23505", "unique",
    "Use other values. To update the row that has them, give every column of that key a value in "
    "row, even one that has a default, and have those columns as conflict_columns." },
  { "23514", "check", "Use values that the constraint allows." },
  { "23P01", "exclusion", "Use values that clash with no other row." },
};

gboolean
row_errors_fail_column (GError **error, const char *code, const char *field, const char *column,
                        const char *hint, const char *problem)
{
  hw_fail_field (error, code, field, hint, "column \"%.63s\" %s", column, problem);
  hw_error_set_detail (error, "column", hw_json_new_string (column));
  return FALSE;
}

const HwColumn *
row_errors_find_column (const HwTable *table, const char *name, const char *field, GError **error)
{
  const HwColumn *column = hw_table_find_column (table, name);
  g_autoptr (GString) names = NULL;

  if (column != NULL)
    return column;
  names = g_string_new (NULL);
  for (guint i = 0; i < hw_table_count_columns (table) && names->len < MAX_LISTED_BYTES; i++)
    if (hw_column_is (hw_table_get_column (table, i), HW_COLUMN_READABLE))
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                              hw_column_get_name (hw_table_get_column (table, i)));
  hw_fail_field (error, "ROW_COLUMN_UNKNOWN", field, NULL, "%s has no column \"%.63s\"",
                 hw_table_get_sql (table), name);
  hw_error_set_hint (error, "Names are case-sensitive. Its columns include: %s.", names->str);
  return NULL;
}

gboolean
row_errors_fail_constraint (GError **error, const char *kind, const char *name)
{
  gboolean null = strcmp (kind, "not_null") == 0;

  hw_fail_field (error, "ROW_CONSTRAINT_VIOLATION", null ? "row.*" : "row", NULL,
                 null ? "the row breaks the %s constraint of column \"%s\""
                      : "the row breaks the %s constraint \"%s\"",
                 kind, name);
  hw_error_set_variant (error, kind);
  hw_error_set_detail (error, null ? "column" : "constraint", hw_json_new_string (name));
  for (gsize i = 0; i < G_N_ELEMENTS (constraints); i++)
    if (strcmp (constraints[i].kind, kind) == 0)
      hw_error_set_hint (error, "%s", constraints[i].hint);
  return FALSE;
}

gboolean
row_errors_fail_system_table (const HwTable *table, GError **error)
{
  return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Choose one that list_tables shows.",
                  "%s belongs to PostgreSQL, an extension or Howdah itself",
                  hw_table_get_sql (table));
}

static gboolean
recode (GError **error, const char *code, gboolean retryable, const char *hint)
{
  hw_error_set_code (error, code);
  hw_error_set_retryable (error, retryable);
  hw_error_set_hint (error, "%s", hint);
  return FALSE;
}

/* PostgreSQL quotes the value that it refuses, and an error must not repeat it. */
static void
remove_quoted (GError *error)
{
  char *first = strchr (error->message, '"'), *last = strrchr (error->message, '"');

  if (first == NULL)
    return;
  while (first > error->message && strchr (": ", first[-1]) != NULL)
    first--;
  if (last == strchr (error->message, '"'))
    *first = '\0';
  else
    memmove (first, last + 1, strlen (last + 1) + 1);
}

static gboolean
refuse_value (GError **error, const char *field)
{
  remove_quoted (*error);
  hw_error_set_detail (error, "field", hw_json_new_string (field));
  return recode (error, "ROW_VALUE_TYPE_INVALID", FALSE,
                 "Send a value of the column's type; list_tables has the types.");
}

static gboolean
translate_common (GError **error)
{
  if (hw_error_is (*error, HW_CODE_TABLE_NOT_FOUND))
    return recode (error, "ROW_TARGET_NOT_FOUND", FALSE,
                   "Names are case-sensitive, with no quotes and with the schema apart; "
                   "list_tables has them.");
  if (hw_error_is (*error, HW_CODE_TIMEOUT))
    return recode (error, "ROW_STATEMENT_TIMEOUT", TRUE,
                   "Nothing was written. Try again, or filter and order by indexed columns.");
  if (hw_error_has_sqlstate (*error, "55P03") || hw_error_has_sqlstate (*error, "40"))
    return recode (
        error, "ROW_LOCK_TIMEOUT", TRUE,
        "Another transaction is in the way, and nothing was written. Repeat the call shortly.");
  return FALSE;
}

gboolean
row_errors_translate_read (GError **error, gboolean filtered)
{
  if (hw_error_has_sqlstate (*error, "42501"))
    return recode (error, "ROW_READ_PERMISSION_DENIED", FALSE,
                   "Ask the database's owner to grant the project's role SELECT.");
  if (filtered && hw_error_has_sqlstate (*error, "22"))
    return refuse_value (error, "filter");
  return translate_common (error);
}

gboolean
row_errors_translate_write (GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (constraints); i++)
    if (hw_error_has_sqlstate (*error, constraints[i].sqlstate)) {
      hw_error_set_variant (error, constraints[i].kind);
      if (hw_json_get (hw_error_get_details (*error), "field") == NULL)
        hw_error_set_detail (error, "field", hw_json_new_string ("row"));
      return recode (error, "ROW_CONSTRAINT_VIOLATION", FALSE, constraints[i].hint);
    }
  if (hw_error_has_sqlstate (*error, "23") || hw_error_has_sqlstate (*error, "P0")) {
    hw_error_set_variant (error, "trigger");
    return recode (error, "ROW_CONSTRAINT_VIOLATION", FALSE,
                   "A trigger refused the row; its message, unless withheld, says why.");
  }
  if (hw_error_has_sqlstate (*error, "42501"))
    return recode (
        error, "ROW_WRITE_PERMISSION_DENIED", FALSE,
        "The project's role needs SELECT, INSERT and UPDATE, and a policy that allows the row.");
  if (hw_error_is (*error, HW_CODE_SEQUENCE)) {
    hw_error_set_code (error, "ROW_WRITE_PERMISSION_DENIED");
    hw_error_set_variant (error, "sequence");
    return FALSE;
  }
  if (hw_error_has_sqlstate (*error, "25006") || hw_error_has_sqlstate (*error, "53100"))
    return recode (error, "STORAGE_READ_ONLY", TRUE,
                   "The database is read-only or full, and nothing was written. Ask its owner.");
  if (hw_error_is (*error, HW_CODE_AMBIGUOUS))
    return recode (error, "ROW_WRITE_OUTCOME_AMBIGUOUS", FALSE,
                   "Repeat the call with the same idempotency_key: it returns the result if the "
                   "row was written, and writes it if not.");
  translate_common (error);
  if (hw_error_is (*error, HW_CODE_DATABASE))
    hw_error_set_code (error, "ROW_WRITE_FAILED");
  return FALSE;
}

gboolean
row_errors_translate_value (GError **error, const HwColumn *column)
{
  if (!hw_error_is (*error, HW_CODE_DATABASE))
    return FALSE;
  /* The input functions of some types raise syntax errors or plain ones. */
  if (!hw_error_has_sqlstate (*error, "23"))
    refuse_value (error, "row.*");
  g_prefix_error (error, "column \"%s\" (%s): ", hw_column_get_name (column),
                  hw_column_get_type_sql (column));
  hw_error_set_detail (error, "field", hw_json_new_string ("row.*"));
  hw_error_set_detail (error, "column", hw_json_new_string (hw_column_get_name (column)));
  return FALSE;
}
