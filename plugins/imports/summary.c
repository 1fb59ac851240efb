/* Summaries are made from the file's size and a bounded count, since a check must stay cheap. */
#include "summary.h"
#include "imports.h"

#include <glib/gstdio.h>

#define MOST_COUNTED 100000
#define COUNT_MILLISECONDS 2000
#define LOCK_MILLISECONDS 200

static char *
dup_table_name (const HwJson *request)
{
  return g_strdup_printf ("%s.%s", hw_json_get_string (request, "target_schema"),
                          hw_json_get_string (request, "target_table"));
}

/* Gives "0" if no table has the name. */
static char *
dup_target_oid (HwConnection *connection, const HwJson *request, GError **error)
{
  g_autoptr (HwResult) found =
      hw_connection_query (connection,
                           "SELECT class.oid FROM pg_catalog.pg_class AS class"
                           " JOIN pg_catalog.pg_namespace AS schema ON schema.oid = relnamespace"
                           " WHERE nspname = $1 AND relname = $2",
                           HW_PARAMETERS (hw_json_get_string (request, "target_schema"),
                                          hw_json_get_string (request, "target_table")),
                           error);

  if (found == NULL)
    return NULL;
  return g_strdup (hw_result_count_rows (found) > 0 ? hw_result_get_text_at (found, 0, 0) : "0");
}

gboolean
note_target_identity (HwCall *call, HwJson *parameters, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autofree char *oid = NULL;

  if (connection == NULL)
    return FALSE;
  oid = dup_target_oid (connection, parameters, error);
  if (oid == NULL)
    return FALSE;
  hw_json_set_string (parameters, "target_oid", oid);
  return TRUE;
}

gboolean
check_target_identity (HwConnection *connection, const HwJson *parameters, GError **error)
{
  g_autofree char *oid = NULL, *name = NULL;

  if (hw_json_get (parameters, "target_oid") == NULL)
    return TRUE;
  oid = dup_target_oid (connection, parameters, error);
  if (oid == NULL)
    return FALSE;
  if (hw_json_has_string (parameters, "target_oid", oid))
    return TRUE;
  name = dup_table_name (parameters);
  return hw_fail (error, CODE_TARGET_UNSUPPORTED,
                  "Nothing has changed. Start the import again if this table's rows may go.",
                  "%s is another table than when the import was started", name);
}

/* Returns -1 if the table is too large, or locked, or may not be read. */
static gint64
count_rows (HwConnection *connection, const HwJson *request)
{
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT pg_catalog.count (*) FROM (SELECT FROM %I.%I LIMIT %d) AS counted",
                    hw_json_get_string (request, "target_schema"),
                    hw_json_get_string (request, "target_table"), MOST_COUNTED + 1);
  g_autoptr (HwResult) counted = NULL;
  gint64 count;

  hw_connection_set_timeouts (connection, COUNT_MILLISECONDS, LOCK_MILLISECONDS);
  counted = hw_connection_run (connection, query, NULL);
  if (counted == NULL)
    return -1;
  count = hw_result_get_integer (counted, 0, "count");
  return count <= MOST_COUNTED ? count : -1;
}

static gboolean
summarize_loss (HwCall *call, const HwJson *request, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autofree char *oid = NULL;
  g_autofree char *rows = NULL, *below = NULL;
  g_autoptr (HwResult) size = NULL;
  gint64 count = -1;

  if (connection == NULL)
    return FALSE;
  oid = dup_target_oid (connection, request, error);
  if (oid == NULL)
    return FALSE;
  hw_call_pin (call, "table %s", oid);
  if (strcmp (oid, "0") == 0) {
    hw_call_summarize (call, "There is no such table, so the import will fail.");
    return TRUE;
  }
  size = hw_connection_query (connection,
                              hw_plugin_get_sql (hw_call_get_plugin (call), "size-target.sql"),
                              HW_PARAMETERS (oid), error);
  if (size == NULL)
    return FALSE;
  if (!hw_result_get_boolean (size, 0, "hides_rows"))
    count = count_rows (connection, request);
  rows = hw_format_count (count >= 0 ? count : hw_result_get_integer (size, 0, "estimate"), "row",
                          "rows");
  hw_call_summarize (call, "All that the table holds is deleted for good: %s%s.", rows,
                     count >= 0 ? "" : ", by PostgreSQL's estimate");
  if (hw_result_get_boolean (size, 0, "hides_rows"))
    hw_call_summarize (call, "That includes the rows that a policy hides.");
  below = hw_format_count (hw_result_get_integer (size, 0, "descendants"),
                           "partition or child table", "partitions or child tables");
  if (hw_result_get_integer (size, 0, "descendants") > 0)
    hw_call_summarize (call, "That includes the rows of its %s.", below);
  return TRUE;
}

static char *
describe_file (HwCall *call, const HwJson *request)
{
  const char *name = hw_json_get_string (request, "original_filename");
  g_autofree char *size = NULL;
  GStatBuf status = { 0 };

  g_stat (hw_json_get_string (request, "path"), &status);
  /* Further pieces could make an upload another file. */
  if (hw_json_get (request, "upload_id") != NULL)
    hw_call_pin (call, "upload %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%ld",
                 (gint64) status.st_size, (gint64) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  size = hw_format_count (status.st_size, "byte", "bytes");
  if (name == NULL)
    return g_strdup_printf ("the uploaded file (%s)", size);
  return g_strdup_printf ("the file \"%s\" (%s)", name, size);
}

gboolean
summarize_start (HwCall *call, const HwJson *request, GError **error)
{
  const char *project = hw_project_get_name (hw_call_get_project (call));
  g_autofree char *file = describe_file (call, request);
  g_autofree char *table = dup_table_name (request);

  if (hw_json_has_string (request, "mode", "create_table")) {
    hw_call_summarize (call, "Make the table %s in the project \"%s\" from %s.", table, project,
                       file);
    return TRUE;
  }
  if (hw_json_has_string (request, "mode", "append_existing")) {
    hw_call_summarize (call,
                       "Add the rows of %s to the table %s in the project \"%s\". The rows that "
                       "it has stay.",
                       file, table, project);
    return TRUE;
  }
  hw_call_summarize (call,
                     "Replace the rows of the table %s in the project \"%s\" with those of %s.",
                     table, project, file);
  return summarize_loss (call, request, error);
}

void
summarize_cancel (HwCall *call, const HwJson *operation)
{
  const HwJson *details = hw_json_get (operation, "details");
  const char *name = hw_json_get_string (details, "original_filename");
  g_autofree char *file =
      name != NULL ? g_strdup_printf ("\"%s\"", name) : g_strdup ("an uploaded file");
  g_autofree char *table = dup_table_name (details);

  hw_call_summarize (call, "Stop the import of %s into the table %s in the project \"%s\". %s",
                     file, table, hw_project_get_name (hw_call_get_project (call)),
                     hw_json_has_string (details, "mode", "create_table")
                         ? "None of its rows is kept, and the table is not made."
                         : "None of its rows is kept, and the table stays as it was.");
}
