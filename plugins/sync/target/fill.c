/* A column that is added with a value of its own for each row, such as a serial one, changes every
 * row of the source and sends none of them. What is read here may be ahead of the stream, which
 * then goes over the same rows again and ends at the same values. */
#include "target.h"

#define ROWS_AT_ONCE 2000

static HwQuery *
make_update (const HwJson *entry, const HwJson *types, const char *column, const HwResult *rows)
{
  const HwJson *key = hw_json_get (entry, "sync_key");
  g_autoptr (HwJson) values = hw_json_new_array ();
  g_autofree char *text = NULL;
  HwQuery *query;

  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    HwJson *cells = hw_json_append (values, hw_json_new_array ());

    for (guint i = 0; i <= hw_json_length (key); i++)
      hw_json_append_string (cells, hw_result_get_text_at (rows, row, i));
  }
  text = hw_json_to_string (values, HW_JSON_COMPACT);
  query = hw_query_new ("UPDATE ONLY %I.%I AS t SET %I = (v.cells ->> 0)::%S FROM "
                        "pg_catalog.jsonb_array_elements (%V) AS v (cells)",
                        NAME_OF (entry), column, hw_json_get_string (types, column), text);
  for (guint i = 0; i < hw_json_length (key); i++)
    hw_query_append (query, " %S t.%I = (v.cells ->> %d)::%S", i > 0 ? "AND" : "WHERE",
                     hw_json_string_at (key, i), i + 1,
                     hw_json_get_string (types, hw_json_string_at (key, i)));
  hw_query_append (query, " AND pg_catalog.num_nonnulls (t.%I, v.cells ->> 0) > 0", column);
  return query;
}

/* Leaves the source's transaction open. */
static gboolean
copy_values (HwConnection *connection, HwConnection *source, const HwJson *entry,
             const HwJson *types, const char *column, GError **error)
{
  g_autoptr (HwQuery) next = hw_query_new ("FETCH %d FROM rows", ROWS_AT_ONCE);
  HwQuery *cursor;

  if (!hw_connection_begin (source, HW_ACCESS_SNAPSHOT, error))
    return FALSE;
  cursor = hw_query_new ("DECLARE rows NO SCROLL CURSOR FOR SELECT %I, ", column);
  append_names (cursor, hw_json_get (entry, "sync_key"));
  hw_query_append (cursor, " FROM ONLY %I.%I", NAME_OF (entry));
  if (!run_statement (source, cursor, error))
    return FALSE;
  for (;;) {
    g_autoptr (HwResult) rows = hw_connection_run (source, next, error);

    if (rows == NULL)
      return FALSE;
    if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
      return FALSE;
    if (!run_statement (connection, make_update (entry, types, column, rows), error))
      return FALSE;
    if (!hw_connection_commit (connection, error))
      return FALSE;
    if (hw_result_count_rows (rows) < ROWS_AT_ONCE)
      return TRUE;
  }
}

gboolean
fill_column (HwConnection *connection, HwConnection *source, const HwJson *entry,
             const char *column, GError **error)
{
  g_autoptr (HwJson) types = prepare_types (connection, entry, error);
  gboolean done;

  if (types == NULL)
    return FALSE;
  hw_connection_set_timeouts (source, 0, 0);
  done = copy_values (connection, source, entry, types, column, error);
  hw_connection_rollback (source);
  return done;
}
