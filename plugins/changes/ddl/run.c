#include "concurrent.h"
#include "report.h"
#include "steps.h"

static void
clear_run (DdlRun *run)
{
  hw_connection_release (run->turn.holder);
  g_clear_pointer (&run->forecast, ddl_forecast_free);
  g_clear_pointer (&run->ledger, g_ptr_array_unref);
  g_free (run->files);
  hw_json_free (run->locks);
  hw_json_free (run->rewrites);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DdlRun, clear_run)

static void
explain_failure (DdlRun *run, GError **error)
{
  const DdlTarget *target = run->target;
  g_autofree char *hint = NULL;

  hw_connection_rollback (target->connection);
  if (hw_error_has_sqlstate (*error, "55P03"))
    ddl_error_name_lock_holders (error, target, run->current);
  else if (target->project != NULL && hw_project_has_masks (target->project))
    ddl_error_withhold_values (error, run->current);
  if (hw_error_is (*error, HW_CODE_TIMEOUT))
    hw_error_set_hint (error, "The operator can raise `timeout` under [migrations].");
  if (run->current != NULL)
    ddl_statement_blame (run->current, error);
  hint = g_strdup (hw_error_get_hint (*error) ?: "");
  if (hw_error_is (*error, HW_CODE_AMBIGUOUS)) {
    /* The host would never run the call again, and the ledger makes that safe. */
    hw_error_set_code (error, HW_CODE_UNAVAILABLE);
    hw_error_set_retryable (error, TRUE);
    hw_error_set_hint (error, "Apply it again: it runs only if it was not committed.");
  } else if (run->atomic && run->done == 0) {
    hw_error_set_hint (error, "Nothing has changed. %s", hint);
  } else {
    hw_error_set_hint (error,
                       "%s The statements that are done (%u) stay so. Apply it again under "
                       "the same name to go on; the later ones may be changed.",
                       hint, run->done);
    hw_error_set_detail (error, "statements_done", hw_json_new_integer (run->done));
  }
}

static HwJson *
describe_outcome (const DdlRun *run, gint64 began)
{
  HwJson *result = hw_json_new_object (), *locks, *rewrites;

  hw_json_set_string (result, "name", run->migration->name);
  hw_json_set_string (result, "status", began != 0 ? "applied" : "already_applied");
  if (began == 0)
    return result;
  locks = hw_json_set_array (result, "locks");
  for (guint i = 0; i < hw_json_length (run->locks); i++)
    ddl_report_add_lock (locks, hw_json_key_at (run->locks, i),
                         (DdlLockMode) hw_json_as_integer (hw_json_at (run->locks, i), 0));
  rewrites = hw_json_set_array (result, "rewrites");
  for (guint i = 0; i < MIN (hw_json_length (run->rewrites), DDL_MAX_ITEMS); i++)
    hw_json_set_string (hw_json_append (rewrites, hw_json_new_object ()), "table",
                        hw_json_string_at (run->rewrites, i));
  hw_json_set_integer (result, "duration_ms",
                       (g_get_monotonic_time () - began) / G_TIME_SPAN_MILLISECOND);
  return result;
}

/* The forecast comes first, since it decides whether the migration is atomic. */
static gboolean
prepare (DdlRun *run, GError **error)
{
  g_autoptr (GPtrArray) ledger = ddl_ledger_read (run->target, error);
  const DdlEntry *entry;

  if (ledger == NULL)
    return FALSE;
  entry = ddl_ledger_find (ledger, run->migration->name);
  run->forecast = ddl_forecast_new (run->target, NULL);
  if (!ddl_forecast_add (run->forecast, run->migration, entry != NULL ? entry->done : 0, error))
    return FALSE;
  run->atomic = run->forecast->atomic && (entry == NULL || entry->applied);
  if (!ddl_session_take_turn (run->target, run->atomic, &run->turn, error))
    return FALSE;
  run->ledger = ddl_ledger_read (run->target, error);
  return run->ledger != NULL;
}

void
ddl_audit (const DdlTarget *target, const char *action, const char *name, const char *caller_id,
           const GError *failure)
{
  const HwAuditRecord record = {
    .action = action,
    .subject = name,
    .caller = caller_id,
    .project_id = target->project != NULL ? hw_project_get_id (target->project) : NULL,
    .outcome = failure != NULL ? "failed" : NULL,
    .code = failure != NULL ? hw_error_get_code (failure) : NULL,
  };

  hw_host_audit (hw_plugin_get_host (target->plugin), &record);
}

HwJson *
ddl_run (const DdlTarget *target, const DdlMigration *migration, const DdlRequest *request,
         GError **error)
{
  g_auto (DdlRun) run = { target, migration, request, .locks = hw_json_new_object (),
                          .rewrites = hw_json_new_array () };
  const DdlEntry *entry;
  gint64 began;

  if (!prepare (&run, error))
    return NULL;
  entry = ddl_ledger_find (run.ledger, migration->name);
  if (!ddl_ledger_check (entry, migration, error))
    return NULL;
  if (entry != NULL && entry->applied)
    return describe_outcome (&run, 0);
  if ((run.turn.waited && request->minds_others) || (run.atomic && entry != NULL)) {
    hw_fail (error, HW_CODE_OUTDATED, "Nothing has changed. Try again.",
             "another migration has run meanwhile");
    return NULL;
  }
  /* A migration that is cut off may still have changed something. */
  ddl_audit (target, "migration begin", migration->name, request->caller_id, NULL);
  began = g_get_monotonic_time ();
  if (!ddl_run_steps (&run, entry, error))
    explain_failure (&run, error);
  ddl_audit (target, "migration apply", migration->name, request->caller_id, *error);
  return *error == NULL ? describe_outcome (&run, began) : NULL;
}
