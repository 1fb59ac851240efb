#include "session.h"

#define LOCK_MILLISECONDS 2000

typedef struct {
  gpointer data;
  GDestroyNotify destroy;
} Belonging;

static void
clear_belonging (gpointer data)
{
  Belonging *belonging = data;

  belonging->destroy (belonging->data);
}

void
session_free (Session *session)
{
  if (session->connection != NULL)
    hw_connection_rollback (session->connection);
  g_array_unref (session->belongings);
  g_free (session);
}

gpointer
session_own (Session *session, gpointer data, GDestroyNotify destroy)
{
  Belonging belonging = { data, destroy };

  if (data != NULL)
    g_array_append_val (session->belongings, belonging);
  return data;
}

const char *
session_keep (Session *session, const char *text)
{
  return session_own (session, g_strdup (text), g_free);
}

const char *
session_format (Session *session, const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return session_own (session, text, g_free);
}

const char *
session_count_rows (Session *session, gint64 count)
{
  return session_own (session, hw_format_count (count, "row", "rows"), g_free);
}

GPtrArray *
session_new_list (Session *session)
{
  return session_own (session, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
}

HwJson *
session_own_json (Session *session, HwJson *value)
{
  return session_own (session, value, (GDestroyNotify) hw_json_free);
}

const HwResult *
session_ask (Session *session, const char *file, gsize n_parameters, const char *const *parameters,
             GError **error)
{
  const char *sql = hw_plugin_get_sql (hw_call_get_plugin (session->call), file);
  HwResult *result =
      hw_connection_query (session->connection, sql, n_parameters, parameters, error);

  return session_own (session, result, (GDestroyNotify) hw_result_free);
}

const HwResult *
session_run (Session *session, HwQuery *query, GError **error)
{
  hw_query_vouch (query);
  return session_own (session, hw_connection_run (session->connection, query, error),
                      (GDestroyNotify) hw_result_free);
}

gboolean
session_try (Session *session, HwQuery *query, const HwResult **result, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  if (!hw_connection_execute (session->connection, error, "SAVEPOINT attempt"))
    return FALSE;
  *result = session_run (session, query, &refusal);
  if (*result != NULL)
    return hw_connection_execute (session->connection, error, "RELEASE attempt");
  if (hw_error_is (refusal, HW_CODE_DATABASE))
    return hw_connection_execute (session->connection, error, "ROLLBACK TO attempt");
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

/* A database that is dropped and made again, or another server, may answer at the same URL. */
static gboolean
identify_database (Session *session, const HwResult *state, GError **error)
{
  g_autoptr (HwResult) server = NULL;

  if (hw_result_get_boolean (state, 0, "knows_server")) {
    server = hw_connection_query (session->connection,
                                  "SELECT system_identifier FROM pg_catalog.pg_control_system ()",
                                  HW_NO_PARAMETERS, error);
    if (server == NULL)
      return FALSE;
  }
  session->database =
      session_format (session, "%s/%s", server != NULL ? hw_result_get_text_at (server, 0, 0) : "",
                      hw_result_get_text (state, 0, "oid"));
  return TRUE;
}

/* Rows are written by their ctids, and not all are locked first. While a cursor holds a snapshot,
 * no ctid that this transaction has seen can go to another row. */
static gboolean
hold_snapshot (Session *session, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("DECLARE howdah_snapshot CURSOR FOR SELECT");

  return session_run (session, query, error) != NULL;
}

Session *
session_begin (HwCall *call, HwAccess access, GError **error)
{
  g_autoptr (Session) session = g_new0 (Session, 1);
  const HwResult *state;

  session->call = call;
  session->settings = hw_plugin_get_data (hw_call_get_plugin (call));
  session->writing = access == HW_ACCESS_WRITE;
  session->belongings = g_array_new (FALSE, FALSE, sizeof (Belonging));
  g_array_set_clear_func (session->belongings, clear_belonging);
  session->relations = session_new_list (session);
  session->connection = hw_call_get_connection (call, error);
  if (session->connection == NULL)
    return NULL;
  hw_connection_set_timeouts (session->connection, session->settings->statement_seconds * 1000,
                              LOCK_MILLISECONDS);
  if (!hw_connection_begin (session->connection, access, error))
    return NULL;
  state = session_ask (session, "begin-session.sql", HW_NO_PARAMETERS, error);
  if (state == NULL)
    return NULL;
  session->text_settings = session_own_json (
      session, hw_json_parse (hw_result_get_text (state, 0, "settings"), -1, error));
  if (session->text_settings == NULL || !identify_database (session, state, error))
    return NULL;
  if (session->writing && !hold_snapshot (session, error))
    return NULL;
  return g_steal_pointer (&session);
}

gboolean
session_adopt_settings (Session *session, const HwJson *text_settings, GError **error)
{
  g_autofree char *text = hw_json_to_string (text_settings, HW_JSON_COMPACT);

  if (hw_json_equal (text_settings, session->text_settings))
    return TRUE;
  return hw_connection_execute (
      session->connection, error,
      "SELECT pg_catalog.set_config (key, value, true) FROM pg_catalog.json_each_text (%V)", text);
}

gboolean
session_may_show_rows (Session *session)
{
  return hw_call_require_scope (session->call, READING_SCOPE, NULL);
}

/* PostgreSQL's detail quotes keys and rows, and a trigger can put them in a message of any kind. */
static void
withhold_values (GError *error)
{
  HwJson *details = (HwJson *) hw_error_get_details (error);
  const char *sqlstate = hw_json_get_string (details, "sqlstate");

  if (sqlstate == NULL)
    return;
  g_free (error->message);
  error->message =
      g_strdup_printf ("PostgreSQL raised SQLSTATE %s; its message is withheld, as it could hold a "
                       "value and the caller lacks the scope " READING_SCOPE,
                       sqlstate);
  hw_json_free (hw_json_steal (details, "detail"));
  hw_json_free (hw_json_steal (details, "hint"));
}

gboolean
session_translate_error (HwCall *call, GError **error)
{
  const char *code = hw_error_get_code (*error);

  if (g_str_has_prefix (code, "ROW_") || g_str_has_prefix (code, "CHANGE_"))
    return FALSE;
  if (!hw_call_require_scope (call, READING_SCOPE, NULL))
    withhold_values (*error);
  return hw_error_translate_rows (error, HW_ACCESS_WRITE, NULL);
}
