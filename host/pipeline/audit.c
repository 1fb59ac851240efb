/* The audit trail. A record that the store cannot take goes to the log instead of being lost. */
#include "pipeline/audit.h"
#include "pipeline/arguments.h"
#include "pipeline/rates.h"
#include "private/error-private.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

#define UNKNOWN_CALLER "unknown"

typedef struct {
  const char *request_id, *caller, *caller_name, *tool, *project_id, *outcome, *code, *reason,
      *approval_id;
} Record;

static void
write_to_log (const Record *record)
{
  g_message (_ ("audit: request %s, caller %s, tool %s, project %s: %s %s"), record->request_id,
             record->caller, record->tool, record->project_id ?: "-", record->outcome,
             record->code ?: "");
}

/* Someone who only points Howdah at their own database must not have a server started for
 * this. Once a proposal has opened the store, it serves. */
static gboolean
has_store (HwPipeline *pipeline, const char *project_id)
{
  if (hw_directory_is_unrecorded (pipeline->directory, project_id))
    return g_atomic_int_get (&pipeline->store->open);
  return hw_store_exists (pipeline->store);
}

/* Returns the record's position, or NULL if the store did not take it. */
static char *
insert (HwPipeline *pipeline, const Record *record)
{
  g_autoptr (HwResult) stored = NULL;

  if (has_store (pipeline, record->project_id))
    stored = hw_store_write (pipeline->store, NULL,
                             "INSERT INTO howdah.audit (request_id, caller, caller_name, tool, "
                             "project_id, outcome, code, reason, approval_id)"
                             " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING position",
                             HW_PARAMETERS (record->request_id, record->caller, record->caller_name,
                                            record->tool, record->project_id, record->outcome,
                                            record->code, record->reason, record->approval_id),
                             NULL);
  return stored != NULL ? g_strdup (hw_result_get_text_at (stored, 0, 0)) : NULL;
}

static void
keep (HwPipeline *pipeline, const Record *record)
{
  g_autofree char *position = insert (pipeline, record);

  if (position == NULL)
    write_to_log (record);
}

static const char *
get_reason (const GError *error)
{
  return hw_json_get_string (hw_error_get_details (error), "reason");
}

static gboolean
is_denial (const GError *error)
{
  return error != NULL
         && (hw_error_is (error, HW_CODE_DENIED) || hw_error_is (error, HW_CODE_INVALID_TOKEN)
             || hw_error_is (error, "PROJECT_NOT_FOUND")
             || g_str_has_suffix (hw_error_get_code (error), "_DENIED")
             || g_str_has_suffix (get_reason (error) ?: "", "_denied"));
}

static const char *
name_outcome (const HwInvocation *invocation)
{
  if (is_denial (invocation->error))
    return "denied";
  if (invocation->tool->effect != HW_EFFECT_WRITE)
    return NULL;
  if (invocation->error != NULL)
    return hw_error_is (invocation->error, HW_CODE_PAUSED) ? "paused" : "failed";
  return invocation->proposed ? "proposed" : invocation->replayed ? "replayed" : "succeeded";
}

static Record
describe_call (const HwInvocation *invocation, const char *outcome)
{
  const char *asked = invocation->tool->target == HW_TARGET_PROJECT
                          ? hw_arguments_peek_project_id (invocation)
                          : NULL;
  const GError *error = invocation->error;

  return (Record){
    .request_id = invocation->request_id,
    .caller = invocation->view->caller->id,
    .caller_name = invocation->view->caller->name,
    .tool = invocation->tool->name,
    /* Anything but an id could be a value. */
    .project_id = asked != NULL && hw_projects_is_id (asked) ? asked : invocation->view->project_id,
    .outcome = outcome,
    .code = error != NULL ? hw_error_get_code (error) : NULL,
    .reason = g_str_has_suffix (get_reason (error) ?: "", "_denied") ? get_reason (error)
                                                                     : hw_error_get_variant (error),
    .approval_id = invocation->approval_id,
  };
}

void
hw_audit_begin_call (HwInvocation *invocation)
{
  Record record;

  if (invocation->tool->effect != HW_EFFECT_WRITE || invocation->audit_position != NULL)
    return;
  record = describe_call (invocation, "started");
  invocation->audit_position = insert (invocation->pipeline, &record);
}

void
hw_audit_note_call (HwInvocation *invocation)
{
  const char *outcome = name_outcome (invocation);
  g_autoptr (HwResult) updated = NULL;
  Record record;

  if (outcome == NULL)
    return;
  record = describe_call (invocation, outcome);
  if (invocation->audit_position == NULL) {
    keep (invocation->pipeline, &record);
    return;
  }
  updated = hw_store_write (
      invocation->pipeline->store, NULL,
      "UPDATE howdah.audit SET outcome = $2, code = $3, reason = $4 WHERE position = $1",
      HW_PARAMETERS (invocation->audit_position, outcome, record.code, record.reason), NULL);
  if (updated == NULL)
    write_to_log (&record);
}

static GPrivate operator_key;

void
hw_audit_set_operator (const HwCaller *caller)
{
  g_private_set (&operator_key, (gpointer) caller);
}

void
hw_audit_record (HwPipeline *pipeline, const HwAuditRecord *change)
{
  const HwCaller *person = change->caller == NULL ? g_private_get (&operator_key) : NULL;
  g_autofree char *action = g_strjoin (" ", change->action, change->subject, NULL);
  g_autofree char *request_id = hw_new_request_id ();

  keep (pipeline, &(Record){
    .request_id = request_id,
    .caller = person != NULL ? person->id : change->caller ?: HW_LOCAL_CALLER,
    .caller_name = person != NULL ? person->name : NULL,
    .tool = action,
    .project_id = change->project_id,
    .outcome = change->outcome ?: "succeeded",
    .code = change->code,
  });
}

typedef struct {
  HwPipeline *pipeline;
  HwJson *fields;
} Refusal;

static void
keep_refusal (gpointer data)
{
  const Refusal *refusal = data;
  const HwJson *fields = refusal->fields;
  g_autofree char *request_id = hw_new_request_id ();

  keep (refusal->pipeline, &(Record){ .request_id = request_id,
                                      .caller = hw_json_get_string (fields, "caller"),
                                      .caller_name = hw_json_get_string (fields, "caller_name"),
                                      .tool = hw_json_get_string (fields, "tool"),
                                      .outcome = "denied",
                                      .code = hw_json_get_string (fields, "code"),
                                      .reason = hw_json_get_string (fields, "reason") });
}

static void
free_refusal (gpointer data)
{
  hw_json_free (((Refusal *) data)->fields);
  g_free (data);
}

void
hw_audit_note_refusal (HwPipeline *pipeline, HwScheduler *scheduler, const HwCaller *caller,
                       const char *action, const GError *error)
{
  const char *caller_id = caller != NULL ? caller->id : UNKNOWN_CALLER;
  Refusal *refusal;

  if (!hw_rates_admit_record (pipeline->rates, caller_id, hw_error_get_code (error)))
    return;
  refusal = g_new (Refusal, 1);
  *refusal = (Refusal){ pipeline, hw_json_new_object () };
  hw_json_set_string (refusal->fields, "caller", caller_id);
  hw_json_set_string (refusal->fields, "caller_name", caller != NULL ? caller->name : NULL);
  hw_json_set_string (refusal->fields, "tool", action);
  hw_json_set_string (refusal->fields, "code", hw_error_get_code (error));
  hw_json_set_string (refusal->fields, "reason",
                      get_reason (error) ?: hw_error_get_variant (error));
  if (!hw_scheduler_submit (scheduler, "the audit trail", NULL, keep_refusal, free_refusal, refusal,
                            NULL))
    free_refusal (refusal);
}
