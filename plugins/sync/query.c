/* Running statements, most of which answer in JSON. */
#include "sync.h"

#define SLICE_MILLISECONDS 20

static HwJson *
parse_rows (const HwResult *rows, GError **error)
{
  g_autoptr (HwJson) items = hw_json_new_array ();

  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    HwJson *item = hw_json_parse (hw_result_get_text_at (rows, row, 0), -1, error);

    if (item == NULL)
      return NULL;
    hw_json_append (items, item);
  }
  return g_steal_pointer (&items);
}

static HwJson *
parse_first (const HwResult *rows, GError **error)
{
  return hw_result_count_rows (rows) > 0
             ? hw_json_parse (hw_result_get_text_at (rows, 0, 0), -1, error)
             : hw_json_new_object ();
}

HwJson *
query_json_rows (HwConnection *connection, const char *sql, gsize n_parameters,
                 const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_connection_query (connection, sql, n_parameters, parameters, error);

  return rows != NULL ? parse_rows (rows, error) : NULL;
}

HwJson *
query_json (HwConnection *connection, const char *sql, gsize n_parameters,
            const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_connection_query (connection, sql, n_parameters, parameters, error);

  return rows != NULL ? parse_first (rows, error) : NULL;
}

/* It cannot be cancelled, since it records what has already been done. */
HwJson *
query_store (HwPlugin *plugin, const char *sql, gsize n_parameters, const char *const *parameters,
             GError **error)
{
  g_autoptr (HwResult) rows = NULL;

  rows =
      hw_host_write_store (hw_plugin_get_host (plugin), NULL, sql, n_parameters, parameters, error);
  return rows != NULL ? parse_first (rows, error) : NULL;
}

gboolean
run_statement (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;
  g_autoptr (HwResult) done = NULL;

  hw_query_vouch (query);
  done = hw_connection_run (connection, query, error);
  return done != NULL;
}

void
append_names (HwQuery *query, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    hw_query_append (query, i > 0 ? ", %I" : "%I", hw_json_string_at (names, i));
}

gboolean
sleep_unless_cancelled (guint milliseconds, GCancellable *cancellable, GError **error)
{
  for (guint spent = 0; spent < milliseconds && !g_cancellable_is_cancelled (cancellable);
       spent += SLICE_MILLISECONDS)
    g_usleep (SLICE_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
