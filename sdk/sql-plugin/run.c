/* Runs a tool on the project's own connection, so under that role's policies and the host's masks.
 */
#include "internal.h"
#include "private/error-private.h"
#include "private/json-private.h"

#define MAX_SHOWN_VALUE_CHARACTERS 200

/* The database's functions and triggers can leave things in the session. Behind a pooler only the
 * transaction is ours, so they go before it ends, and after the deferred triggers that need them.
 */
static const char tidy_sql[] = "SET CONSTRAINTS ALL IMMEDIATE; RESET ROLE; RESET ALL; DISCARD TEMP;"
                               " SELECT pg_catalog.pg_advisory_unlock_all ()";
static const char undo_sql[] = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all ()";

static gboolean
fits_int4 (const HwJson *value)
{
  gint64 number = hw_json_as_integer (value, 0);

  for (guint i = 0; i < hw_json_length (value); i++)
    if (!fits_int4 (hw_json_at (value, i)))
      return FALSE;
  return number >= G_MININT32 && number <= G_MAXINT32;
}

static const HwSqlParameter *
get_parameter (const HwSqlStatement *statement, guint slot)
{
  return g_array_index (statement->slots, HwSqlSlot, slot).parameter;
}

static HwQuery *
bind_values (const HwSqlStatement *statement, HwCall *call, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("%S", statement->sql->str);

  for (guint i = 0; i < statement->slots->len; i++) {
    const HwSqlParameter *parameter = get_parameter (statement, i);
    char *text;

    if (!hw_sql_parameter_encode (parameter, hw_call_get (call, parameter->name), &text, error))
      return NULL;
    g_ptr_array_add (query->parameters, text);
  }
  /* As with a literal, the value decides: most functions take no int8, and most keys fit no int4.
   */
  for (guint i = 0; i < statement->integer_casts->len; i++) {
    const HwSqlCast *cast = &g_array_index (statement->integer_casts, HwSqlCast, i);

    if (!fits_int4 (hw_call_get (call, get_parameter (statement, cast->slot)->name)))
      query->sql->str[cast->offset] = '8';
  }
  return g_steal_pointer (&query);
}

gboolean
hw_sql_statement_fail (const HwSqlTool *tool, const HwSqlStatement *statement, GError **error)
{
  const char *sql = statement->sql->str, *place = sql, *end = sql + statement->own_length;
  gint64 position = hw_json_get_integer (hw_error_release_details (error), "position");

  if (hw_json_get (hw_error_get_details (*error), "sqlstate") == NULL
      && !hw_error_is (*error, HW_CODE_MASKED))
    return FALSE;
  for (; position > 1 && place < end; position--)
    place = g_utf8_next_char (place);
  /* PostgreSQL would speak of the LIMIT that was added. */
  if (place == end && hw_error_has_sqlstate (*error, "42601")) {
    g_free ((*error)->message);
    (*error)->message = g_strdup ("syntax error at end of input");
  }
  if (!tool->writes && hw_error_has_sqlstate (*error, "25006"))
    hw_error_set_hint (error, "The tool is declared to only read. If it is meant to write, its "
                              "author must add the line `-- @writes` at the top of the file.");
  /* It counts in a text that nobody has seen. */
  hw_error_remove_detail (error, "position");
  return hw_sql_locate_error (error, tool->label,
                              statement->line + hw_sql_find_line (sql, place) - 1);
}

static HwConnection *
connect_reviewed (HwSqlTool *tool, HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return NULL;
  if (!hw_sql_tool_review_if_due (tool, hw_call_get_project (call), connection, error))
    return NULL;
  return connection;
}

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

gboolean
hw_sql_tool_read (HwSqlTool *tool, HwCall *call, GError **error)
{
  const HwSqlStatement *statement = tool->statements->pdata[0];
  g_autoptr (HwQuery) query = bind_values (statement, call, error);
  g_autoptr (HwPage) page = hw_page_new (HW_SQL_MAX_ROWS, hw_call_get_page_bytes (call));
  HwJson *result = hw_call_get_result (call);
  HwConnection *connection;
  gboolean more;

  if (query == NULL)
    return FALSE;
  connection = connect_reviewed (tool, call, error);
  if (connection == NULL)
    return FALSE;
  if (!hw_connection_read_undone (connection, query->sql->str, query->parameters->len,
                                  (const char *const *) query->parameters->pdata, HW_SQL_MAX_ROWS,
                                  add_row, page, &more, error))
    return hw_sql_statement_fail (tool, statement, error);
  hw_page_finish (page, result, "rows", NULL);
  hw_json_free (hw_json_steal (result, "has_more"));
  hw_json_set_boolean (result, "truncated", more);
  return TRUE;
}

static void
append_value (GString *text, const char *name, const HwJson *value)
{
  g_autofree char *whole = hw_json_to_string (value, HW_JSON_COMPACT);
  glong length = g_utf8_strlen (whole, -1);
  g_autofree char *shown = g_utf8_substring (whole, 0, MIN (length, MAX_SHOWN_VALUE_CHARACTERS));

  g_string_append_printf (text, "%s :%s = %s%s", text->len > 0 ? "," : ", with", name, shown,
                          length > MAX_SHOWN_VALUE_CHARACTERS ? "... (see the arguments)" : "");
}

gboolean
hw_sql_tool_propose (HwSqlTool *tool, HwCall *call, GError **error)
{
  g_autoptr (GString) values = g_string_new (NULL);
  g_autofree char *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, tool->source.text, -1);

  for (guint i = 0; i < tool->parameters->len; i++) {
    const HwSqlParameter *parameter = tool->parameters->pdata[i];
    const HwJson *value = hw_call_get (call, parameter->name);
    g_autofree char *text = NULL;

    if (!hw_sql_parameter_encode (parameter, value, &text, error))
      return FALSE;
    append_value (values, parameter->name, value);
  }
  hw_call_summarize (call,
                     "The tool %s will write in the project \"%s\"%s. In one transaction, it runs:",
                     tool->name, hw_project_get_name (hw_call_get_project (call)), values->str);
  for (guint i = 0; i < tool->statements->len; i++)
    hw_call_summarize (call, "%s;", ((HwSqlStatement *) tool->statements->pdata[i])->wording->str);
  /* A proposal outlasts the process, and the next one may read another file. */
  hw_call_pin (call, "%s", digest);
  return TRUE;
}

/* What the statements of a writing tool have given so far. */
typedef struct {
  HwJson *rows;
  gsize room;
  gboolean truncated;
  gint64 row_count;
} Outcome;

static void
take_rows (Outcome *outcome, const HwPage *page)
{
  const HwJson *rows = hw_page_get_items (page);

  for (guint i = 0; i < hw_json_length (rows); i++)
    hw_json_append (outcome->rows, hw_json_copy (hw_json_at (rows, i)));
  outcome->room -= MIN (outcome->room, hw_json_measure (rows, FALSE));
  outcome->truncated |= hw_page_has_more (page);
}

static gboolean
run_statement (const HwSqlStatement *statement, HwCall *call, HwConnection *connection,
               Outcome *outcome, GError **error)
{
  gboolean is_full = outcome->truncated || outcome->room == 0;
  g_autoptr (HwPage) page =
      hw_page_new (is_full ? 0 : HW_SQL_MAX_ROWS - hw_json_length (outcome->rows), outcome->room);
  g_autoptr (HwQuery) query = bind_values (statement, call, error);
  g_auto (HwRoundTrip) description = { NULL }, trip = { NULL };
  g_autofree HwType *types = NULL;

  if (query == NULL)
    return FALSE;
  /* No type can be looked up once rows are flowing. */
  description.shape_sql = query->sql->str;
  if (!hw_round_trip_run (connection, &description, error))
    return FALSE;
  if (!hw_types_resolve (connection, description.shape, &types, error))
    return FALSE;
  trip = (HwRoundTrip){ .sql = query->sql->str,
                        .n_parameters = query->parameters->len,
                        .parameters = (const char *const *) query->parameters->pdata,
                        .row_func = add_row,
                        .row_data = page,
                        .row_types = types };
  if (!hw_round_trip_run_for_caller (connection, &trip, error))
    return FALSE;
  if (statement->changes_rows)
    outcome->row_count += (gint64) hw_result_count_affected (&(HwResult){ .rows = trip.rows });
  take_rows (outcome, page);
  return TRUE;
}

static gboolean
run_transaction (const HwSqlTool *tool, HwCall *call, HwConnection *connection, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  Outcome outcome = { hw_json_set_array (result, "rows"), .room = hw_call_get_page_bytes (call) };

  for (guint i = 0; i < tool->statements->len; i++)
    if (!run_statement (tool->statements->pdata[i], call, connection, &outcome, error))
      return hw_sql_statement_fail (tool, tool->statements->pdata[i], error);
  hw_json_set_boolean (result, "truncated", outcome.truncated);
  hw_json_set_integer (result, "row_count", outcome.row_count);
  if (!hw_round_trip_say (connection, tidy_sql, connection->cancellable, error))
    return FALSE;
  return hw_connection_commit (connection, error);
}

gboolean
hw_sql_tool_write (HwSqlTool *tool, HwCall *call, GError **error)
{
  HwConnection *connection = connect_reviewed (tool, call, error);
  g_autoptr (GError) failure = NULL;
  gboolean committed;

  if (connection == NULL || !hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  committed = run_transaction (tool, call, connection, error);
  if (connection->in_transaction && !hw_round_trip_say (connection, undo_sql, NULL, &failure))
    g_debug ("%s was left for PostgreSQL to roll back: %s", tool->label, failure->message);
  /* The session may have lost Howdah's own settings with the others. */
  connection->spent = TRUE;
  return committed;
}
