/* The handler of insert_rows, update_rows, delete_rows and apply_changes. */
#include "../changes.h"
#include "../history/history.h"
#include "../propose/outlook.h"
#include "account.h"
#include "capture.h"
#include "sequences.h"
#include "statements.h"

typedef struct {
  Session *session;
  GPtrArray *entries;   /* of the record; NULL once it is clear that there is no undo */
  const char *obstacle; /* why there is none */
  gboolean fired_triggers;
  gint64 all_rows;  /* with those of cascades */
  HwJson *outline;  /* for the history */
  HwJson *outcomes; /* for the caller */
} Write;

static gboolean
write_insert (Write *write, const Forecast *forecast, HwJson *outcome, gint64 *written,
              GError **error)
{
  const Offspring *offspring;
  const char *row_sql, *unused;
  RecordEntry *entry;

  if (write->entries == NULL)
    return statements_insert (forecast, NULL, &unused, outcome, written, error);
  entry = capture_insert (forecast, write->entries, &row_sql);
  offspring = offspring_watch (write->session, entry->relation, error);
  if (offspring == NULL)
    return FALSE;
  if (!statements_insert (forecast, row_sql, &entry->text, outcome, written, error))
    return FALSE;
  return capture_offspring (forecast, offspring, entry, write->entries, &write->obstacle, error);
}

static gboolean
write_forecast (Write *write, const Forecast *forecast, HwJson *outline, HwJson *outcome,
                GError **error)
{
  const Account *account = account_open (forecast, error);
  gint64 written;

  if (account == NULL)
    return FALSE;
  if (forecast->step->effect->action == HW_WRITE_INSERT) {
    if (!write_insert (write, forecast, outcome, &written, error))
      return FALSE;
  } else {
    if (write->entries != NULL && !capture_effects (forecast, write->entries, error))
      return FALSE;
    if (!statements_update_or_delete (forecast, &written, error))
      return FALSE;
  }
  return account_close (account, written, outline, &write->obstacle, error);
}

static gboolean
write_step (Write *write, const Step *step, guint number, GError **error)
{
  HwJson *outcome = hw_json_append (write->outcomes, hw_json_new_object ());
  HwJson *outline =
      hw_json_append (hw_json_ensure_array (write->outline, "changes"), hw_json_new_object ());
  const Forecast *forecast;

  if (write->entries != NULL)
    capture_prepare (write->session, step->effect);
  forecast = forecast_step (overlay_new (write->session), step, number, error);
  if (forecast == NULL || !forecast_check_pins (forecast, FALSE, error))
    return FALSE;
  write->obstacle = write->obstacle ?: forecast->obstacle;
  if (write->obstacle != NULL && write->entries != NULL)
    return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Call again.",
                    "there would be no undo after all: %s", write->obstacle);
  write->fired_triggers |= forecast_fires_triggers (forecast);
  write->all_rows += forecast->digest.count;
  forecast_outline (forecast, outline);
  if (!write_forecast (write, forecast, outline, outcome, error))
    return FALSE;
  if (write->obstacle != NULL)
    write->entries = NULL;
  hw_json_merge (outcome, outline);
  hw_json_set_integer (write->outline, "row_count",
                       hw_json_get_integer (write->outline, "row_count")
                           + hw_json_get_integer (outline, "row_count"));
  return TRUE;
}

/* Only a proposal measures the old rows. */
static const char *
word_lack_of_record (const Write *write)
{
  gint64 bytes = hw_call_was_pinned (write->session->call, RECORD_TOO_LARGE) ? G_MAXINT64 : 0;

  return record_find_excess (write->session, write->all_rows, bytes)
             ?: "the proposal said that there would be none";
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
  if (!relations_check_shapes (session, error))
    return FALSE;
  if (write->entries == NULL) {
    write->obstacle = write->obstacle ?: word_lack_of_record (write);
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

  if (write->obstacle == NULL)
    item.record = record_write (session, write->entries);
  /* The proposal's estimate may be far too low, and one record must not crowd out all the others.
   */
  if (item.record != NULL && strlen (item.record) > session->settings->total_bytes / 3 * 2) {
    item.record = NULL;
    item.no_undo = record_find_excess (session, 0, G_MAXINT64);
  }
  if (item.record != NULL) {
    g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
    g_autoptr (GDateTime) expiry = g_date_time_add_days (now, (int) session->settings->undo_days);

    item.expires_at = session_own (session, g_date_time_format (expiry, "%FT%TZ"), g_free);
  }
  if (!describe (write, &item, error))
    return FALSE;
  for (guint i = 0; i < steps->len; i++)
    if (!sequences_keep_ahead (session, steps->pdata[i], error))
      return step_blame (session, steps->pdata[i], error);
  return history_commit (session, &item, error);
}

/* Once earlier steps have been written, a step may be comparable only by its keys or its count. So
 * all the rows are compared by their values beforehand, and then kept from others. */
static gboolean
hold_batch (Session *session, GError **error)
{
  Overlay *overlay = overlay_new (session);
  const GPtrArray *steps = steps_read (session, error);

  if (steps == NULL)
    return FALSE;
  overlay->locks = FALSE;
  for (guint i = 0; i < steps->len; i++) {
    const Forecast *forecast = forecast_step (overlay, steps->pdata[i], i + 1, error);

    if (forecast == NULL || !forecast_check_pins (forecast, TRUE, error))
      return step_blame (session, steps->pdata[i], error);
  }
  for (guint i = 0; i < overlay->effects->len; i++) {
    Effect *effect = overlay->effects->pdata[i];

    if (effect->lockable && !match_lock (session, effect, error))
      return FALSE;
  }
  return TRUE;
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
  if (hw_call_was_pinned (call, WEAK_PINS) && !hold_batch (session, error))
    return FALSE;
  steps = steps_read (session, error);
  if (steps == NULL)
    return FALSE;
  if (hw_call_was_pinned (call, RECORD_PROMISE) || hw_call_was_pinned (call, RECORD_CHANCE))
    write.entries = session_new_list (session);
  write.outline = session_own_json (session, hw_json_new_object ());
  write.outcomes = session_own_json (session, hw_json_new_array ());
  if (!write_steps (&write, steps, error))
    return FALSE;
  return finish (&write, steps, error);
}

static gboolean
is_refusal (const GError *error)
{
  return hw_error_has_sqlstate (error, "23503") || hw_error_has_sqlstate (error, "23001");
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
  session_translate_error (call, error);
  if (hw_call_was_pinned (call, REFUSAL_PIN) && is_refusal (*error))
    hw_error_set_hint (error, "Nothing was written. Other rows refer to these, as the proposal's "
                              "refused_by says. " REFUSAL_HINT);
  return FALSE;
}
