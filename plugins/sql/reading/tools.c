/* execute_sql. */
#include "reading/reading.h"

#define QUERY_PREFIX "SELECT * FROM ("

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

gboolean
explain_failure (HwCall *call, const char *prefix, GError **error)
{
  /* PostgreSQL's words for a query that writes are about where it stands, since it was wrapped. */
  if (hw_error_has_sqlstate (*error, "25006")
      || strstr ((*error)->message, "data-modifying") != NULL
      || strstr ((*error)->message, "INTO is not allowed") != NULL) {
    g_clear_error (error);
    return hw_fail (error, CODE_NOT_READ_ONLY, HINT_READ_ONLY,
                    "the statement would write, and SQL is read-only");
  }
  if (hw_error_has_sqlstate (*error, "42501") && hw_project_has_masks (hw_call_get_project (call)))
    hw_error_set_hint (error, "The project has masks: name only the columns that list_tables does "
                              "not mark as masked, and do not use *.");
  if (hw_error_has_sqlstate (*error, "42501") && strstr ((*error)->message, "for function") != NULL)
    hw_error_set_hint (error,
                       "The operator can grant EXECUTE on that function to the login for SQL, "
                       "which SELECT current_user names.");
  if (hw_error_has_sqlstate (*error, "08P01"))
    hw_error_set_hint (error, "Give one of parameters for each of $1, $2 and so on. An array is "
                              "one value, so it goes inside parameters: [[1, 2]].");
  return hw_error_locate (error, hw_call_get_string (call, "sql"), 0, prefix);
}

/* What PostgreSQL says of a query that breaks off is about the wrapper's end, which the caller
 * never wrote. */
static void
hide_wrapper (GError *error, const char *statement, const char *suffix)
{
  gint64 position = hw_json_get_integer (hw_error_get_details (error), "position");
  GString *message = g_string_new (error->message);

  g_string_replace (message, suffix, "", 0);
  if (hw_error_has_sqlstate (error, "42601")
      && position > (gint64) strlen (QUERY_PREFIX) + g_utf8_strlen (statement, -1))
    g_string_assign (message, "syntax error at end of input");
  g_free (error->message);
  error->message = g_string_free (message, FALSE);
}

gboolean
execute_sql (HwCall *call, GError **error)
{
  guint limit = (guint) hw_call_get_integer (call, "limit");
  g_autofree char *statement = dup_only_statement (hw_call_get_string (call, "sql"), "sql", error),
                  *suffix = NULL, *sql = NULL;
  g_autoptr (HwPage) page = hw_page_new (limit, hw_call_get_page_bytes (call));
  HwJson *result = hw_call_get_result (call);
  const char *prefix = "";
  gboolean more;

  if (statement == NULL)
    return FALSE;
  if (!is_query (statement) && !begins_with (statement, "show|explain"))
    return hw_fail_field (error, CODE_NOT_READ_ONLY, "sql",
                          "Begin with SELECT, WITH, VALUES, TABLE, SHOW or EXPLAIN.",
                          "the statement is no query, and SQL is read-only");
  /* Unlike a cursor, a limit lets the planner keep parallel workers, and sort only the top. */
  if (is_query (statement)) {
    prefix = QUERY_PREFIX;
    suffix = g_strdup_printf ("\n) AS query LIMIT %u", limit + 1);
  }
  sql = g_strconcat (prefix, statement, suffix, NULL);
  if (!read_for_caller (call, sql, limit, add_row, page, &more, error)) {
    if (suffix != NULL)
      hide_wrapper (*error, statement, suffix);
    return explain_failure (call, prefix, error);
  }
  hw_page_finish (page, result, "rows", NULL);
  hw_json_free (hw_json_steal (result, "has_more"));
  hw_json_set_boolean (result, "truncated", more);
  return TRUE;
}
