/* Answers a repeated call. Keys belong to the project, and last for a day. */
#include "store.h"

static gboolean
can_show (const HwTable *table, const char *name)
{
  const HwColumn *column = table != NULL ? hw_table_find_column (table, name) : NULL;

  return column != NULL && hw_column_is (column, HW_COLUMN_READABLE)
         && !hw_column_is (column, HW_COLUMN_MASKED);
}

static void
screen_rows (const HwTable *table, const HwJson *rows)
{
  for (guint i = 0; i < hw_json_length (rows); i++) {
    HwJson *row = (HwJson *) hw_json_at (rows, i);

    for (guint j = 0; j < hw_json_length (row); j++)
      if (!can_show (table, hw_json_key_at (row, j)))
        hw_json_set (row, hw_json_key_at (row, j), hw_value_new_masked ());
  }
}

/* An earlier result may be older than a mask or a REVOKE. Only its cells are withheld, since the
 * caller must still learn that the change was made. */
static void
screen_outcome (Session *session, const HwJson *outcome)
{
  g_autoptr (HwTable) table = NULL;
  g_autoptr (GError) failure = NULL;

  if (hw_json_get (outcome, "keys") == NULL && hw_json_get (outcome, "returned") == NULL)
    return;
  table = hw_table_describe (session->connection, hw_json_get_string (outcome, "schema"),
                             hw_json_get_string (outcome, "table"), &failure);
  /* A table that is gone has no grants left to ask, but a mask outlasts a rename. */
  if (hw_error_is (failure, HW_CODE_TABLE_NOT_FOUND)
      && !hw_project_has_masks (hw_call_get_project (session->call)))
    return;
  screen_rows (table, hw_json_get (outcome, "keys"));
  screen_rows (table, hw_json_get (outcome, "returned"));
}

static gboolean
answer (Session *session, const HwResult *earlier, GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (HwJson) result = NULL;
  g_autofree char *request_hash = hw_host_unseal (
      hw_call_get_host (session->call), hw_result_get_text (earlier, 0, "request_hash"), error);

  if (request_hash == NULL)
    return FALSE;
  if (strcmp (request_hash, store_hash_request (session)) != 0)
    return hw_fail_field (error, "IDEMPOTENCY_CONFLICT", "idempotency_key",
                          "Nothing was written. Use a new key for a new change.",
                          "the idempotency key was already used for a different request");
  if (strcmp (hw_result_get_text (earlier, 0, "state"), "committed") != 0)
    return hw_fail (error, "ROW_WRITE_OUTCOME_AMBIGUOUS",
                    "Read the rows. If they still need the change, make it with a new key.",
                    "an earlier attempt with this key was cut off, and the database can no longer "
                    "say whether it committed");
  text = hw_host_unseal (hw_call_get_host (session->call),
                         hw_result_get_text (earlier, 0, "result"), error);
  if (text == NULL)
    return FALSE;
  result = hw_json_parse (text, -1, error);
  if (result == NULL)
    return FALSE;
  hw_connection_rollback (session->connection);
  screen_outcome (session, result);
  for (guint i = 0; i < hw_json_length (hw_json_get (result, "changes")); i++)
    screen_outcome (session, hw_json_at (hw_json_get (result, "changes"), i));
  hw_json_merge (hw_call_get_result (session->call), result);
  hw_call_answer_as_before (session->call);
  return TRUE;
}

static const HwResult *
find_earlier (Session *session, const char *key, GError **error)
{
  return store_query (
      session,
      "SELECT state, request_hash, result FROM howdah.changes"
      " WHERE project_id = $1 AND key = $2 AND database = $3 AND at > now () - interval '24 hours'"
      " ORDER BY position DESC LIMIT 1",
      HW_PARAMETERS (store_get_project_id (session), key, session->database), error);
}

gboolean
history_replay (Session *session, gboolean *replayed, GError **error)
{
  const char *key = hw_call_get_string (session->call, "idempotency_key");
  const HwResult *earlier;

  *replayed = FALSE;
  if (key == NULL)
    return TRUE;
  if (!store_lock (session, "key", key, error))
    return FALSE;
  for (;;) {
    earlier = find_earlier (session, key, error);
    if (earlier == NULL)
      return FALSE;
    if (hw_result_count_rows (earlier) == 0)
      return TRUE;
    if (strcmp (hw_result_get_text (earlier, 0, "state"), "pending") != 0)
      break;
    if (!store_settle (session, key, NULL, error))
      return FALSE;
  }
  *replayed = TRUE;
  return answer (session, earlier, error);
}
