/* Refusals of reads and writes of rows, in the terms of the contract's ROW_ errors. */
#include "internal.h"

static const struct {
  const char *sqlstate, *variant, *hint;
} violations[] = {
  { "23502", "not_null", "Give that column a value." },
  { "23503", "foreign_key",
    "A row may refer only to one that exists. Write that one first, or first change the rows that "
    "refer to this one." },
  { "23505", "unique", "Use other values, or update the row that has them." },
  { "23514", "check", "Use values that the constraint allows." },
  { "23P01", "exclusion", "Use values that clash with no other row." },
  { "23001", "foreign_key", "First change or delete the rows that refer to this one." },
};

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
remove_quoted (char *text)
{
  char *first = strchr (text, '"'), *last = strrchr (text, '"');

  if (first == NULL)
    return;
  while (first > text && strchr (": ", first[-1]) != NULL)
    first--;
  if (last == strchr (text, '"'))
    *first = '\0';
  else
    memmove (first, last + 1, strlen (last + 1) + 1);
}

static gboolean
refuse_value (GError **error, const char *field)
{
  g_autofree char *detail = g_strdup (hw_json_get_string (hw_error_get_details (*error), "detail"));

  remove_quoted ((*error)->message);
  if (detail != NULL) {
    remove_quoted (detail);
    hw_error_set_detail (error, "detail", hw_json_new_string (detail));
  }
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

static gboolean
translate_read (GError **error, const char *field)
{
  if (hw_error_has_sqlstate (*error, "42501"))
    return recode (error, "ROW_READ_PERMISSION_DENIED", FALSE,
                   "Ask the database's owner to grant the project's role SELECT.");
  if (field != NULL && hw_error_has_sqlstate (*error, "22"))
    return refuse_value (error, field);
  return translate_common (error);
}

static gboolean
translate_violation (GError **error, const char *field)
{
  for (gsize i = 0; i < G_N_ELEMENTS (violations); i++)
    if (hw_error_has_sqlstate (*error, violations[i].sqlstate)) {
      hw_error_set_variant (error, violations[i].variant);
      if (field != NULL && hw_json_get (hw_error_get_details (*error), "field") == NULL)
        hw_error_set_detail (error, "field", hw_json_new_string (field));
      return recode (error, "ROW_CONSTRAINT_VIOLATION", FALSE, violations[i].hint);
    }
  hw_error_set_variant (error, "trigger");
  return recode (error, "ROW_CONSTRAINT_VIOLATION", FALSE,
                 "A trigger refused the row; its message, unless withheld, says why.");
}

static gboolean
translate_write (GError **error, const char *field)
{
  if (hw_error_has_sqlstate (*error, "23") || hw_error_has_sqlstate (*error, "P0"))
    return translate_violation (error, field);
  if (hw_error_has_sqlstate (*error, "42501"))
    return recode (error, "ROW_WRITE_PERMISSION_DENIED", FALSE,
                   "The project's role needs SELECT, the privilege for this kind of write, and a "
                   "policy that allows the row.");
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
                   "write was made, and makes it if not.");
  translate_common (error);
  if (hw_error_is (*error, HW_CODE_DATABASE))
    hw_error_set_code (error, "ROW_WRITE_FAILED");
  return FALSE;
}

gboolean
hw_error_translate_rows (GError **error, HwAccess access, const char *field)
{
  if (error == NULL)
    return FALSE;
  if (access == HW_ACCESS_WRITE)
    return translate_write (error, field);
  return translate_read (error, field);
}

static void
blame_column (GError **error, const HwColumn *column, const char *field)
{
  /* The input functions of some types raise syntax errors or plain ones. */
  if (!hw_error_has_sqlstate (*error, "23"))
    refuse_value (error, field);
  g_prefix_error (error, "column \"%s\" (%s): ", column->name, column->type_sql);
  hw_error_set_detail (error, "field", hw_json_new_string (field));
  hw_error_set_detail (error, "column", hw_json_new_string (column->name));
}

gboolean
hw_column_check_value (const HwColumn *column, HwConnection *connection, const char *text,
                       const char *field, GError **error)
{
  /* A cast to varchar(3) cuts a longer value short, where storing it would fail as this does. */
  const char *probe =
      strchr (column->type_sql, '(') != NULL
          ? "SELECT FROM pg_catalog.json_to_record(pg_catalog.json_build_object('cell', %V::text))"
            " AS probe (cell %S)"
          : "SELECT %V::%S IS NULL";
  g_autoptr (HwQuery) query = hw_query_new (probe, text, column->type_sql);
  g_autoptr (GError) refusal = NULL;
  g_autoptr (HwResult) result = NULL;

  hw_query_vouch (query);
  result = hw_connection_run (connection, query, &refusal);
  /* A role can write a column whose type lies in a schema that it may not name. */
  if (result != NULL || hw_error_has_sqlstate (refusal, "42501"))
    return TRUE;
  if (hw_error_is (refusal, HW_CODE_DATABASE))
    blame_column (&refusal, column, field);
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}
