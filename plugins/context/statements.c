/* The ways in which this plugin runs its statements. */
#include "context.h"

#define SQLSTATE_NO_TABLE "42P01"
#define MAX_COUNTED_ROWS 100000

char *
format_vector (const float *numbers, guint count)
{
  GString *text = g_string_sized_new (16 * count);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < count; i++)
    g_string_append (g_string_append_c (text, i == 0 ? '[' : ','),
                     g_ascii_formatd (digits, sizeof digits, "%.9g", numbers[i]));
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

HwResult *
fetch (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  return hw_connection_run (connection, query, error);
}

gboolean
execute (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwResult) result = fetch (connection, query, error);

  return result != NULL;
}

gboolean
write_query (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;
  gboolean written = hw_connection_begin (connection, HW_ACCESS_WRITE, error)
                     && execute (connection, g_steal_pointer (&owned), error)
                     && hw_connection_commit (connection, error);

  hw_connection_rollback (connection);
  return written;
}

HwJson *
list_objects (HwPlugin *plugin, HwConnection *connection, const char *file, gsize n_parameters,
              const char *const *parameters, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) rows = hw_connection_query (connection, hw_plugin_get_sql (plugin, file),
                                                   n_parameters, parameters, &failure);
  HwJson *objects;

  if (rows == NULL && !hw_error_has_sqlstate (failure, SQLSTATE_NO_TABLE)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  objects = hw_json_new_array ();
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++)
    hw_json_append (objects, hw_json_parse (hw_result_get_text_at (rows, row, 0), -1, NULL)
                                 ?: hw_json_new_object ());
  return objects;
}

gboolean
lock_subject (HwConnection *connection, const char *id, GError **error)
{
  return hw_connection_execute (
      connection, error,
      "SELECT pg_catalog.pg_advisory_xact_lock (pg_catalog.hashtextextended (%V, 0))", id);
}

gboolean
has_row_security (HwConnection *connection, const char *schema, const char *table)
{
  gboolean guarded;
  g_autoptr (HwQuery) name = hw_query_new ("%I.%I", schema, table);

  /* A role that may not even look the table up sees none of its rows. */
  if (!hw_connection_has_row (
          connection, "SELECT WHERE pg_catalog.row_security_active (pg_catalog.to_regclass ($1))",
          hw_query_get_sql (name), &guarded, NULL))
    return TRUE;
  return guarded;
}

char *
describe_rows (HwConnection *connection, const char *schema, const char *table)
{
  g_autoptr (HwResult) counted =
      fetch (connection,
             hw_query_new ("SELECT count (*) FROM (SELECT FROM %I.%I LIMIT %d) AS counted", schema,
                           table, MAX_COUNTED_ROWS + 1),
             NULL);
  g_autofree char *rows = NULL;
  gint64 count;

  if (counted == NULL)
    return g_strdup ("rows that cannot be counted");
  count = hw_result_get_integer (counted, 0, "count");
  rows = hw_format_count (MIN (count, MAX_COUNTED_ROWS), "row", "rows");
  if (count > MAX_COUNTED_ROWS)
    return g_strconcat ("more than ", rows, NULL);
  return g_strconcat (
      rows, has_row_security (connection, schema, table) ? " and any that a policy hides" : "",
      NULL);
}
