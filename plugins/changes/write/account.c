#include "account.h"

static gboolean
start_meter (Account *account, GError **error)
{
  const Forecast *forecast = account->forecast;
  const GPtrArray *effects = forecast->overlay->effects;

  account->meter = meter_new (forecast->overlay->session);
  for (guint i = forecast->first; i < forecast->end; i++)
    meter_add_table (account->meter, ((const Effect *) effects->pdata[i])->relation->oid);
  for (guint i = 0; i < forecast->cascades->len; i++)
    meter_add_table (account->meter,
                     ((const Cascade *) forecast->cascades->pdata[i])->key->child.oid);
  return meter_start (account->meter, error);
}

Account *
account_open (const Forecast *forecast, GError **error)
{
  Session *session = forecast->overlay->session;
  Account *account = session_new (session, Account, 1);
  gboolean may_be_diverted = forecast_may_be_diverted (forecast);

  account->forecast = forecast;
  if (may_be_diverted) {
    account->tally = session_own (
        session,
        hw_row_tally_begin (session->connection, forecast->step->effect->relation->table, error),
        (GDestroyNotify) hw_row_tally_free);
    if (account->tally == NULL)
      return NULL;
  }
  if (forecast->cascades->len == 0)
    return account;
  if (!may_be_diverted && forecast_find_open_cascade (forecast) == NULL)
    return account;
  return start_meter (account, error) ? account : NULL;
}

static gboolean
check_count (const Forecast *forecast, gint64 written, GError **error)
{
  Session *session = forecast->overlay->session;
  const Effect *effect = forecast->step->effect;
  /* Rows that are not locked may also be missing because somebody else has just written them. */
  gboolean is_certain = effect->action == HW_WRITE_INSERT || effect->locked || !session->optimistic;

  if (written == effect->count)
    return TRUE;
  if (written > effect->count)
    return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Try again.",
                    "more rows of %s match than were proposed", effect->relation->sql);
  if (effect_may_be_diverted (effect) && is_certain)
    return TRUE;
  return hw_fail (error, HW_CODE_OUTDATED,
                  "Nothing was written. Try again, unless a policy keeps the role from these rows.",
                  "%s of %s could not be written as proposed",
                  session_count_rows (session, effect->count - written), effect->relation->sql);
}

static gint64
count_deleted (const Forecast *forecast)
{
  gint64 count = 0;

  for (guint i = forecast->first; i < forecast->end; i++) {
    const Effect *effect = forecast->overlay->effects->pdata[i];

    if (effect->action == HW_WRITE_DELETE)
      count += effect->count;
  }
  return count;
}

/* The forecast's cascades no longer hold, so PostgreSQL's own counts take their place. */
static gboolean
describe_diversion (const Account *account, gint64 written, HwJson *outline, GError **error)
{
  const Effect *effect = account->forecast->step->effect;
  const HwRowCounts *counts = hw_row_tally_finish (account->tally, error);
  HwJson *tables;

  if (counts == NULL)
    return FALSE;
  /* A row that a trigger stores in an inheritance child is in the table all the same. */
  if (effect->action == HW_WRITE_INSERT)
    written = CLAMP (counts->inserted, written, effect->count);
  hw_json_set_integer (outline, "row_count", written);
  hw_json_set_array (outline, "cascades");
  tables = hw_json_set_array (outline, "written");
  if (counts->inserted + counts->changed > 0) {
    HwJson *own = hw_json_append (tables, hw_json_new_object ());

    hw_json_set_string (own, "table", effect->relation->sql);
    hw_json_set_integer (own, "inserted", counts->inserted);
    hw_json_set_integer (own, "changed", counts->changed);
  }
  for (guint i = 0; i < hw_json_length (counts->others); i++)
    hw_json_append (tables, hw_json_copy (hw_json_at (counts->others, i)));
  if (!counts->complete)
    hw_json_set_boolean (outline, "may_be_more", TRUE);
  return TRUE;
}

gboolean
account_close (const Account *account, gint64 written, HwJson *outline, const char **obstacle,
               GError **error)
{
  const Forecast *forecast = account->forecast;
  Session *session = forecast->overlay->session;
  const Effect *effect = forecast->step->effect;
  const Cascade *open = forecast_find_open_cascade (forecast);
  Reading reading = { .known = FALSE };

  if (!check_count (forecast, written, error))
    return FALSE;
  if (account->meter != NULL && !meter_read (account->meter, &reading, error))
    return FALSE;
  if (written < effect->count) {
    *obstacle =
        session_format (session, "a trigger on %s skipped or redirected %s", effect->relation->sql,
                        session_count_rows (session, effect->count - written));
    return describe_diversion (account, written, outline, error);
  }
  if (account->tally != NULL && reading.known && reading.deleted < count_deleted (forecast)) {
    *obstacle = "a trigger kept rows that a foreign key would have deleted";
    return describe_diversion (account, written, outline, error);
  }
  if (*obstacle == NULL && open != NULL
      && (!reading.known || reading.changed != forecast->digest.count))
    *obstacle = session_format (session,
                                "foreign keys %s to rows that the project's role cannot see, as "
                                "\"%s\" can",
                                reading.known ? "cascaded" : "may have cascaded", open->key->name);
  return TRUE;
}
