/* execute_sql. */
#include "reading/reading.h"

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

static gboolean
explain_failure (HwCall *call, GError **error)
{
  /* PostgreSQL's words for a query that writes are about where it stands, since it was wrapped. */
  if (hw_error_has_sqlstate (*error, "25006")
      || strstr ((*error)->message, "data-modifying") != NULL
      || strstr ((*error)->message, "INTO is not allowed") != NULL) {
    g_clear_error (error);
    return hw_fail (error, CODE_NOT_READ_ONLY,
                    "Write with upsert_row, or try it with rehearse_migration.",
                    "the statement would write, and SQL is read-only");
  }
  if (hw_error_has_sqlstate (*error, "42501") && hw_project_has_masks (hw_call_get_project (call)))
    hw_error_set_hint (error, "The project has masks: name only the columns that list_tables does "
                              "not mark as masked, and do not use *.");
  if (hw_error_has_sqlstate (*error, "42501") && strstr ((*error)->message, "for function") != NULL)
    hw_error_set_hint (error,
                       "SQL runs as a login of its own, which SELECT current_user names. The "
                       "operator can grant it EXECUTE on that function.");
  if (hw_error_has_sqlstate (*error, "08P01"))
    hw_error_set_hint (error, "Give one of parameters for each of $1, $2 and so on.");
  return FALSE;
}

gboolean
execute_sql (HwCall *call, GError **error)
{
  guint limit = (guint) hw_call_get_integer (call, "limit");
  g_autofree char *statement = dup_only_statement (hw_call_get_string (call, "sql"), "sql", error),
                  *sql = NULL;
  g_autoptr (HwPage) page = hw_page_new (limit, hw_call_get_page_bytes (call));
  HwJson *result = hw_call_get_result (call);
  gboolean more;

  if (statement == NULL)
    return FALSE;
  if (!is_query (statement) && !begins_with (statement, "show|explain"))
    return hw_fail_field (error, CODE_NOT_READ_ONLY, "sql",
                          "Begin with SELECT, WITH, VALUES, TABLE, SHOW or EXPLAIN.",
                          "the statement is no query, and SQL is read-only");
  /* Unlike a cursor, a limit lets the planner keep parallel workers, and sort only the top. */
  sql = is_query (statement)
            ? g_strdup_printf ("SELECT * FROM (%s\n) AS query LIMIT %u", statement, limit + 1)
            : g_strdup (statement);
  if (!read_for_caller (call, sql, limit, add_row, page, &more, error))
    return explain_failure (call, error);
  hw_page_finish (page, result, "rows", NULL);
  hw_json_free (hw_json_steal (result, "has_more"));
  hw_json_set_boolean (result, "truncated", more);
  return TRUE;
}
