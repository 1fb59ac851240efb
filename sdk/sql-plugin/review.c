/* Keeps a tool from the database's own ways around its policies.
 *
 * A function that changes a setting, or runs SQL that it is given, would let a caller's value
 * decide whose rows are seen. Functions change while Howdah runs, so the catalog is asked again and
 * again, but not for each call, which then takes one round trip. */
#include "internal.h"

#define REVIEW_LIFETIME G_TIME_SPAN_SECOND

typedef struct {
  GHashTable *seen;
  HwJson *pending; /* names not yet looked up, each with the line of the tool that leads to it */
} Names;

/* Takes @name. */
static void
add_name (Names *names, char *name, gint64 line)
{
  if (!g_hash_table_contains (names->seen, name))
    hw_json_set_integer (names->pending, name, line);
  g_hash_table_add (names->seen, name);
}

/* It looks inside strings and comments too, so that no way of quoting hides a name. */
static void
add_names (Names *names, const char *definition, gint64 line)
{
  for (const char *text = definition, *end; *text != '\0'; text = MAX (end, text + 1)) {
    end = hw_scan_is_name_byte (*text) ? hw_scan_word (text) : text;
    if (end > text || *text == '"')
      add_name (names, hw_scan_dup_name (text, end), line);
  }
}

static gboolean
refuse_if_guarded (const HwSqlTool *tool, HwConnection *connection, const char *function,
                   gint64 line, GError **error)
{
  g_autoptr (HwResult) guarded =
      hw_connection_query_catalog (connection, "find-guarded.sql", HW_NO_PARAMETERS, error);

  if (guarded == NULL)
    return FALSE;
  if (hw_result_count_rows (guarded) == 0)
    return TRUE;
  hw_fail (error, "SQL_NOT_ALLOWED", "The plugin's author must do without that function.",
           "%s can change a setting or run SQL from text, and so could get around what decides "
           "the rows of %s",
           function, hw_result_get_text_at (guarded, 0, 0));
  return hw_sql_locate_error (error, tool->label, (guint) line);
}

gboolean
hw_sql_tool_review (const HwSqlTool *tool, HwConnection *connection, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (HwJson) pending = hw_json_copy (tool->names);

  while (hw_json_length (pending) > 0) {
    g_autofree char *text = hw_json_to_string (pending, HW_JSON_COMPACT);
    g_autoptr (HwResult) found =
        hw_connection_query_catalog (connection, "review-names.sql", HW_PARAMETERS (text), error);

    if (found == NULL)
      return FALSE;
    hw_json_free (pending);
    pending = hw_json_new_object ();
    for (guint row = 0; row < hw_result_count_rows (found); row++) {
      gint64 line = hw_result_get_integer (found, row, "line");

      if (hw_result_get_boolean (found, row, "escapes"))
        return refuse_if_guarded (tool, connection, hw_result_get_text (found, row, "name"), line,
                                  error);
      add_names (&(Names){ seen, pending }, hw_result_get_text (found, row, "definition"), line);
    }
  }
  return TRUE;
}

static gboolean
has_passed_lately (HwSqlTool *tool, const char *project_id, gint64 now)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&tool->mutex);
  const gint64 *until = g_hash_table_lookup (tool->reviews, project_id);

  return until != NULL && now < *until;
}

gboolean
hw_sql_tool_review_if_due (HwSqlTool *tool, const HwProject *project, HwConnection *connection,
                           GError **error)
{
  const char *id = hw_project_get_id (project);
  gint64 now = g_get_monotonic_time (), until = now + REVIEW_LIFETIME;

  if (has_passed_lately (tool, id, now))
    return TRUE;
  if (!hw_sql_tool_review (tool, connection, error))
    return FALSE;
  g_mutex_lock (&tool->mutex);
  g_hash_table_insert (tool->reviews, g_strdup (id), g_memdup2 (&until, sizeof until));
  g_mutex_unlock (&tool->mutex);
  return TRUE;
}
