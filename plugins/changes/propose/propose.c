/* The check of insert_rows, update_rows, delete_rows and apply_changes. It only reads. */
#include "../changes.h"
#include "../forecast/forecast.h"
#include "../forecast/violations.h"
#include "../history/history.h"
#include "../write/sequences.h"
#include "outlook.h"
#include "preview.h"

#define SAMPLE_ROWS 3
#define SAMPLE_ROWS_OF_BATCH 12
#define LONG_BATCH 5

typedef struct {
  Session *session;
  Overlay *overlay;
  GPtrArray *steps;
  GPtrArray *forecasts;
  GPtrArray *inspections; /* one for each step */
} Proposal;

static gboolean
refuse (const Violation *violation, GError **error)
{
  static const struct {
    const char *variant, *hint;
  } kinds[] = {
    [VIOLATION_NOT_NULL] = { "not_null", "Give that column a value." },
    [VIOLATION_CHECK] = { "check", "Use values that the constraint allows." },
    [VIOLATION_UNIQUE] = { "unique", "Use other values, or update the row that has them." },
    [VIOLATION_NO_PARENT] = { "foreign_key", "Refer to a row that exists, or insert that one "
                                             "first, as an earlier step of apply_changes." },
  };
  const char *variant = kinds[violation->kind].variant;
  g_autofree char *rows = hw_format_count (violation->count, "row", "rows");

  if (violation->kind == VIOLATION_NOT_NULL)
    hw_fail (error, "ROW_CONSTRAINT_VIOLATION", kinds[violation->kind].hint,
             "column \"%s\" of %s may not be null", violation->name, violation->relation->sql);
  else
    hw_fail (error, "ROW_CONSTRAINT_VIOLATION", kinds[violation->kind].hint,
             "%s of %s would break the %s constraint \"%s\"", rows, violation->relation->sql,
             variant, violation->name);
  hw_error_set_variant (error, variant);
  hw_error_set_detail (error, violation->kind == VIOLATION_NOT_NULL ? "column" : "constraint",
                       hw_json_new_string (violation->name));
  return FALSE;
}

/* Rows that still refer to a deleted one are for the preview, and all else is an error. */
static gboolean
inspect (const Forecast *forecast, Inspection *inspection, gboolean deferred, GError **error)
{
  for (guint i = forecast->first; i < forecast->end; i++)
    if (!violations_inspect (inspection, forecast->overlay->effects->pdata[i], deferred, error))
      return FALSE;
  for (guint i = 0; i < inspection->found->len; i++) {
    const Violation *violation = inspection->found->pdata[i];

    if (violation->kind != VIOLATION_REFERRED_TO)
      return refuse (violation, error);
  }
  return TRUE;
}

static gboolean
foresee_step (Proposal *proposal, const Step *step, GError **error)
{
  Inspection *inspection = violations_begin (proposal->overlay, FALSE);
  Forecast *forecast;

  if (!step_check_values (proposal->session, step, error))
    return FALSE;
  forecast = forecast_step (proposal->overlay, step, proposal->forecasts->len + 1, error);
  if (forecast == NULL)
    return FALSE;
  g_ptr_array_add (proposal->forecasts, forecast);
  g_ptr_array_add (proposal->inspections, inspection);
  if (!inspect (forecast, inspection, FALSE, error))
    return FALSE;
  return sequences_keep_ahead (proposal->session, step, error);
}

static gboolean
foresee (Proposal *proposal, GError **error)
{
  const GPtrArray *steps = proposal->steps;

  for (guint i = 0; i < steps->len; i++)
    if (!foresee_step (proposal, steps->pdata[i], error))
      return step_blame (proposal->session, steps->pdata[i], error);
  for (guint i = 0; i < steps->len; i++)
    if (!inspect (proposal->forecasts->pdata[i], proposal->inspections->pdata[i], TRUE, error))
      return step_blame (proposal->session, steps->pdata[i], error);
  return TRUE;
}

static void
summarize_cascade (Session *session, const Cascade *cascade)
{
  const char *table = foreign_key_quote_side (session, &cascade->key->child);
  const char *rows = session_count_rows (session, cascade->count);
  const char *deed = strcmp (cascade->action, "set_null") == 0      ? "clear the reference in"
                     : strcmp (cascade->action, "set_default") == 0 ? "reset the reference in"
                                                                    : cascade->action;

  hw_call_summarize (session->call, "The foreign key \"%s\" will %s %s of %s%s.",
                     cascade->key->name, deed, rows, table,
                     cascade->may_be_more ? ", and any that the project's role cannot see" : "");
}

static void
add_refusals (Session *session, const Inspection *inspection, HwJson *object)
{
  HwJson *refusals = hw_json_set_array (object, "refused_by");

  for (guint i = 0; i < inspection->found->len; i++) {
    const Violation *violation = inspection->found->pdata[i];
    HwJson *item = hw_json_append (refusals, hw_json_new_object ());

    relation_describe (violation->relation, item);
    hw_json_set_string (item, "constraint", violation->name);
    hw_json_set_integer (item, "count", violation->count);
    if (violation->may_be_averted)
      hw_json_set_boolean (item, "may_be_averted", TRUE);
    hw_json_set_string (item, "hint", REFUSAL_HINT);
    hw_call_summarize (
        session->call, "The foreign key \"%s\" will refuse this, because of %s of %s%s.",
        violation->name, session_count_rows (session, violation->count), violation->relation->sql,
        violation->may_be_averted ? ", unless a trigger prevents that" : "");
  }
  if (inspection->found->len > 0)
    hw_call_summarize (session->call, REFUSAL_HINT);
}

static gboolean
describe_step (const Proposal *proposal, guint index, HwJson *object, GError **error)
{
  Session *session = proposal->session;
  const Forecast *forecast = proposal->forecasts->pdata[index];
  const Step *step = forecast->step;
  guint n_rows = CLAMP (SAMPLE_ROWS_OF_BATCH / proposal->steps->len, 1, SAMPLE_ROWS);

  forecast_outline (forecast, object);
  hw_call_summarize (session->call, "%s",
                     preview_word_effect (session, step->effect, step->filter == NULL));
  for (guint i = 0; i < forecast->cascades->len; i++)
    summarize_cascade (session, forecast->cascades->pdata[i]);
  add_refusals (session, proposal->inspections->pdata[index], object);
  return preview_add_samples (proposal->overlay, step->effect, forecast->first, forecast->end,
                              n_rows, object, error);
}

static gboolean
describe_steps (const Proposal *proposal, GError **error)
{
  HwCall *call = proposal->session->call;
  HwJson *preview = hw_call_get_result (call);
  HwJson *changes;
  gint64 count = 0;

  if (hw_call_get (call, "changes") == NULL)
    return describe_step (proposal, 0, preview, error);
  for (guint i = 0; i < proposal->steps->len; i++)
    count += ((const Step *) proposal->steps->pdata[i])->effect->count;
  hw_json_set_integer (preview, "row_count", count);
  changes = hw_json_set_array (preview, "changes");
  hw_call_summarize (call, "In one transaction:");
  for (guint i = 0; i < proposal->steps->len; i++)
    if (!describe_step (proposal, i, hw_json_append (changes, hw_json_new_object ()), error))
      return FALSE;
  return TRUE;
}

static void
describe_undo (const Proposal *proposal)
{
  const Violation *refusal = NULL;

  for (guint i = 0; i < proposal->inspections->len && refusal == NULL; i++) {
    const GPtrArray *found = ((const Inspection *) proposal->inspections->pdata[i])->found;

    refusal = found->len > 0 ? found->pdata[0] : NULL;
  }
  outlook_describe (proposal->session, proposal->forecasts, refusal);
}

static gboolean
add_undo_caveat (Session *session, const Effect *effect, GError **error)
{
  const HwJson *undo = hw_json_get (hw_call_get_result (session->call), "undo");
  const Effect *opposite =
      effect_new (session, effect->relation, effect_reverse_action (effect->action));

  if (!hw_json_get_boolean (undo, "available") || effect->count == 0)
    return TRUE;
  return preview_add_undo_caveat (session, opposite, "An undo would set off", error);
}

static gboolean
add_caveats (Session *session, const Effect *effect, GError **error)
{
  const char *table = effect->relation->sql;
  gboolean early = effect_may_be_diverted (effect);
  const char *triggers;

  if (!preview_name_triggers (session, effect, &triggers, error))
    return FALSE;
  if (triggers != NULL)
    preview_add_caveat (
        session, session_format (
                     session, "The work of %s on %s is not in the preview%s, and cannot be undone.",
                     triggers, table, early ? ", may alter, skip or redirect the rows" : ""));
  for (guint i = 0; i < effect->values->len; i++) {
    const Column *column = ((const Value *) effect->values->pdata[i])->column;
    gboolean has_sequence = hw_column_is (column->described, HW_COLUMN_SEQUENCED)
                            && hw_column_is (column->described, HW_COLUMN_DEFAULTED)
                            && column->expression == NULL;

    if (has_sequence)
      preview_add_caveat (
          session,
          session_format (session, "The sequence of column \"%s\" of %s is never moved back.",
                          column->name, table));
  }
  return add_undo_caveat (session, effect, error);
}

static gboolean
describe (const Proposal *proposal, GError **error)
{
  Session *session = proposal->session;
  gboolean after_triggers = FALSE;

  /* The end of a long summary is cut off. */
  if (proposal->steps->len > LONG_BATCH)
    describe_undo (proposal);
  if (!describe_steps (proposal, error))
    return FALSE;
  if (proposal->steps->len <= LONG_BATCH)
    describe_undo (proposal);
  hw_json_set_array (hw_call_get_result (session->call), "not_undone");
  for (guint i = 0; i < proposal->overlay->effects->len; i++)
    if (!add_caveats (session, proposal->overlay->effects->pdata[i], error))
      return FALSE;
  hw_call_pin (session->call, "database %s", session->database);
  for (guint i = 0; i < proposal->forecasts->len; i++) {
    const Forecast *forecast = proposal->forecasts->pdata[i];

    /* A trigger for the whole statement fires even if no row matches. */
    if (!add_caveats (session, forecast->step->effect, error))
      return FALSE;
    forecast_pin (forecast, after_triggers);
    after_triggers |= forecast_fires_triggers (forecast);
  }
  return TRUE;
}

static gboolean
propose (HwCall *call, GError **error)
{
  g_autoptr (Session) session = session_begin (call, HW_ACCESS_SNAPSHOT, error);
  Proposal proposal = { .session = session };
  gboolean replayed;

  if (session == NULL || !history_replay (session, &replayed, error))
    return FALSE;
  if (replayed)
    return TRUE;
  proposal.steps = steps_read (session, error);
  if (proposal.steps == NULL)
    return FALSE;
  proposal.overlay = overlay_new (session);
  proposal.forecasts = session_new_list (session);
  proposal.inspections = session_new_list (session);
  if (!foresee (&proposal, error))
    return FALSE;
  return describe (&proposal, error);
}

gboolean
changes_propose (HwCall *call, GError **error)
{
  if (!steps_check_scopes (call, error))
    return FALSE;
  if (propose (call, error))
    return TRUE;
  return session_translate_error (call, error);
}
