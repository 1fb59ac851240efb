#include "outlook.h"
#include "../undo/record.h"

static const char *
find_obstacle (Session *session, const GPtrArray *forecasts)
{
  gint64 rows = 0, bytes = 0;
  const char *excess;

  for (guint i = 0; i < forecasts->len; i++) {
    const Forecast *forecast = forecasts->pdata[i];

    if (forecast->obstacle != NULL)
      return forecast->obstacle;
    rows += forecast->digest.count;
    bytes += forecast->digest.bytes;
  }
  excess = record_find_excess (session, rows, bytes);
  if (excess != NULL)
    hw_call_pin (session->call, RECORD_TOO_LARGE);
  return excess;
}

static const char *
find_doubt (Session *session, const GPtrArray *forecasts)
{
  for (guint i = 0; i < forecasts->len; i++) {
    const Cascade *cascade = forecast_find_open_cascade (forecasts->pdata[i]);

    if (cascade != NULL)
      return session_format (
          session,
          "the foreign key \"%s\" may cascade to rows of %s that a policy or a missing privilege "
          "hides from the project's role. If it reaches none, the result will have an undo",
          cascade->key->name, foreign_key_quote_side (session, &cascade->key->child));
  }
  return NULL;
}

/* Nobody can tell what a trigger will do, or what a policy that reads other rows will say later. */
static const char *
word_proviso (Session *session, const GPtrArray *forecasts)
{
  const GPtrArray *effects = ((const Forecast *) forecasts->pdata[0])->overlay->effects;
  const char *diversion = NULL, *refusal = NULL;

  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = effects->pdata[i];
    const Relation *relation = effect->relation;
    gboolean meets_trigger = (relation->triggers & effect_reverse_action (effect->action)) != 0;

    if (diversion == NULL && effect_may_be_diverted (effect))
      diversion = session_format (session, "a trigger on %s skips rows or writes others instead",
                                  relation->sql);
    if (refusal == NULL && (meets_trigger || relation->may_hide_rows))
      refusal = session_format (session, "a %s on %s refuses the undo",
                                meets_trigger ? "trigger" : "policy", relation->sql);
  }
  if (diversion != NULL && refusal != NULL)
    return session_format (session, "%s, or %s", diversion, refusal);
  return diversion ?: refusal;
}

static void
promise (Session *session, const GPtrArray *forecasts, HwJson *undo)
{
  g_autofree char *days = hw_format_count (session->settings->undo_days, "day", "days");
  const char *proviso = word_proviso (session, forecasts);

  hw_json_set_integer (undo, "days", session->settings->undo_days);
  if (proviso != NULL)
    hw_json_set_string (undo, "unless", proviso);
  hw_call_summarize (session->call, "It can be undone for %s%s%s.", days,
                     proviso != NULL ? ", unless " : "", proviso ?: "");
  hw_call_pin (session->call, RECORD_PROMISE);
}

void
outlook_describe (Session *session, const GPtrArray *forecasts, const Violation *refusal)
{
  HwCall *call = session->call;
  HwJson *undo = hw_json_set_object (hw_call_get_result (call), "undo");
  const char *obstacle = find_obstacle (session, forecasts);
  const char *doubt = find_doubt (session, forecasts);

  /* A trigger may yet clear the way. */
  if (refusal != NULL) {
    doubt = session_format (session, "the foreign key \"%s\" %s refuse the change", refusal->name,
                            refusal->may_be_averted ? "may" : "will");
    hw_call_pin (call, REFUSAL_PIN);
  }
  hw_json_set_boolean (undo, "available", obstacle == NULL && doubt == NULL);
  if (obstacle != NULL) {
    hw_json_set_string (undo, "reason", obstacle);
    hw_call_summarize (call, "There will be no undo: %s.", obstacle);
  } else if (doubt != NULL) {
    hw_json_set_string (undo, "reason", doubt);
    if (refusal == NULL || refusal->may_be_averted)
      hw_call_summarize (call, "There may be no undo: %s.", doubt);
    hw_call_pin (call, RECORD_CHANCE);
  } else {
    promise (session, forecasts, undo);
  }
}
