/* The handler of insert_rows, update_rows, delete_rows and apply_changes. */
#include "../changes.h"
#include "../history/history.h"
#include "capture.h"
#include "sequences.h"
#include "statements.h"

typedef struct {
  Session *session;
  GPtrArray *entries;   /* of the record; NULL if the proposal said that there is no undo */
  const char *obstacle; /* why there is none */
  gboolean fired_triggers;
  gint64 all_rows;  /* with those of cascades */
  HwJson *outline;  /* for the history */
  HwJson *outcomes; /* for the caller */
} Write;

static gboolean
write_forecast (Write *write, const Forecast *forecast, HwJson *outcome, GError **error)
{
  const char *row_sql = NULL, *unused;
  RecordEntry *entry = NULL;

  if (forecast->step->effect->action != HW_WRITE_INSERT) {
    if (write->entries != NULL && !capture_effects (forecast, write->entries, error))
      return FALSE;
    return statements_update_or_delete (forecast, error);
  }
  if (write->entries != NULL)
    entry = capture_insert (forecast, write->entries, &row_sql);
  return statements_insert (forecast, row_sql, entry != NULL ? &entry->text : &unused, outcome,
                            error);
}

static gboolean
write_step (Write *write, const Step *step, guint number, GError **error)
{
  HwJson *outcome = hw_json_append (write->outcomes, hw_json_new_object ());
  const Forecast *forecast;

  if (write->entries != NULL)
    capture_prepare (write->session, step->effect);
  forecast = forecast_step (overlay_new (write->session), step, number, error);
  if (forecast == NULL || !forecast_check_pins (forecast, error))
    return FALSE;
  write->obstacle = write->obstacle ?: forecast_find_obstacle (forecast);
  if (write->obstacle != NULL && write->entries != NULL)
    return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Call again.",
                    "there would be no undo after all: %s", write->obstacle);
  write->fired_triggers |= forecast_fires_triggers (forecast);
  write->all_rows += forecast->digest.count;
  forecast_outline (forecast, outcome);
  hw_json_append (hw_json_ensure_array (write->outline, "changes"), hw_json_copy (outcome));
  hw_json_set_integer (write->outline, "row_count",
                       hw_json_get_integer (write->outline, "row_count") + step->effect->count);
  return write_forecast (write, forecast, outcome, error);
}

static gboolean
write_steps (Write *write, const GPtrArray *steps, GError **error)
{
  Session *session = write->session;

  for (guint i = 0; i < steps->len; i++)
    if (!write_step (write, steps->pdata[i], i + 1, error))
      return step_blame (session, steps->pdata[i], error);
  /* Deferred constraints and triggers have their say before anything is recorded. */
  if (!hw_connection_execute (session->connection, error, "SET CONSTRAINTS ALL IMMEDIATE"))
    return FALSE;
  if (write->entries == NULL) {
    write->obstacle = write->obstacle ?: record_find_excess (session, write->all_rows, G_MAXINT64);
    return TRUE;
  }
  return capture_finish (session, write->entries, write->fired_triggers, &write->obstacle, error);
}

static gboolean
describe (const Write *write, const HistoryItem *item, GError **error)
{
  HwCall *call = write->session->call;
  HwJson *result = hw_call_get_result (call);
  g_autoptr (GError) excess = NULL;

  hw_json_set_string (result, "change_id", item->id);
  hw_json_carry (result, write->outline, "row_count");
  if (hw_call_get (call, "changes") != NULL)
    hw_json_set_copy (result, "changes", write->outcomes);
  else
    hw_json_merge (result, hw_json_at (write->outcomes, 0));
  history_describe_undo (result, item->no_undo, item->expires_at);
  if (hw_json_check_bounds (result, &excess))
    return TRUE;
  return hw_fail (
      error, "ROW_WRITE_REQUEST_TOO_LARGE",
      "Nothing was written. Insert fewer rows at once, or name fewer columns in returning.",
      "the result could not be sent: %s", excess->message);
}

static gboolean
finish (const Write *write, const GPtrArray *steps, GError **error)
{
  Session *session = write->session;
  HistoryItem item = { .id = history_new_id (session),
                       .outline = write->outline,
                       .no_undo = write->obstacle };

  if (write->obstacle == NULL) {
    g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
    g_autoptr (GDateTime) expiry = g_date_time_add_days (now, (int) session->settings->undo_days);

    item.record = record_write (session, write->entries);
    item.expires_at = session_own (session, g_date_time_format (expiry, "%FT%TZ"), g_free);
  }
  if (!describe (write, &item, error))
    return FALSE;
  for (guint i = 0; i < steps->len; i++)
    if (!sequences_keep_ahead (session, steps->pdata[i], error))
      return step_blame (session, steps->pdata[i], error);
  return history_commit (session, &item, error);
}

static gboolean
make (HwCall *call, gboolean optimistic, GError **error)
{
  g_autoptr (Session) session = session_begin (call, HW_ACCESS_WRITE, error);
  Write write = { .session = session };
  const GPtrArray *steps;
  gboolean replayed;

  if (session == NULL || !history_replay (session, &replayed, error))
    return FALSE;
  if (replayed)
    return TRUE;
  if (!hw_call_was_pinned (call, "database %s", session->database))
    return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Call again.",
                    "another database now answers at the project's address");
  session->optimistic = optimistic;
  steps = steps_read (session, error);
  if (steps == NULL)
    return FALSE;
  write.entries = hw_call_was_pinned (call, RECORD_PROMISE) ? session_new_list (session) : NULL;
  write.outline = session_own_json (session, hw_json_new_object ());
  write.outcomes = session_own_json (session, hw_json_new_array ());
  if (!write_steps (&write, steps, error))
    return FALSE;
  return finish (&write, steps, error);
}

/* Locking ahead costs a quarter of the write, and pays only if others are writing these rows too. A
 * batch always does, since its earlier steps might use up numbers of a sequence. */
gboolean
changes_make (HwCall *call, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean optimistic = hw_call_get (call, "changes") == NULL;

  if (make (call, optimistic, &failure))
    return TRUE;
  if (optimistic && hw_error_is (failure, HW_CODE_OUTDATED)) {
    g_clear_error (&failure);
    if (make (call, FALSE, &failure))
      return TRUE;
  }
  g_propagate_error (error, g_steal_pointer (&failure));
  return session_translate_error (call, error);
}
