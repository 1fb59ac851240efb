/* The audit trail. A record that the store cannot take goes to the log instead of being lost. */
#include "pipeline/audit.h"
#include "store/directory.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const char *request_id, *caller, *tool, *project_id, *outcome, *code;
} Record;

static void
keep (HwServer *server, const Record *record, gboolean use_store)
{
  g_autoptr (HwResult) stored = NULL;

  if (use_store && hw_store_exists (server->store))
    stored = hw_store_write (server->store, NULL,
                             "INSERT INTO howdah.audit (request_id, caller, tool, project_id, "
                             "outcome, code) VALUES ($1, $2, $3, $4, $5, $6)",
                             HW_PARAMETERS (record->request_id, record->caller, record->tool,
                                            record->project_id, record->outcome, record->code),
                             NULL);
  if (stored == NULL)
    g_message (_("audit: request %s, caller %s, tool %s, project %s: %s %s"), record->request_id,
                  record->caller, record->tool,
                  record->project_id != NULL ? record->project_id : "-", record->outcome,
                  record->code != NULL ? record->code : "");
}

static const char *
name_outcome (const HwInvocation *invocation)
{
  const GError *error = invocation->error;

  if (hw_error_is (error, HW_CODE_DENIED) || hw_error_is (error, HW_CODE_INVALID_TOKEN)
      || g_str_has_suffix (hw_json_get_string (hw_error_get_details (error), "reason") ?: "",
                           "_denied"))
    return "denied";
  if (invocation->tool->effect != HW_EFFECT_WRITE)
    return NULL;
  if (error != NULL)
    return "failed";
  return invocation->proposed ? "proposed" : invocation->replayed ? "replayed" : "succeeded";
}

void
hw_audit_note_call (const HwInvocation *invocation)
{
  Record record = {
    .request_id = invocation->request_id,
    .caller = invocation->view->caller->id,
    .tool = invocation->tool->name,
    .project_id =
        invocation->project != NULL ? invocation->project->id : invocation->view->project_id,
    .outcome = name_outcome (invocation),
    .code = invocation->error != NULL ? hw_error_get_code (invocation->error) : NULL,
  };

  /* Someone who only points Howdah at their own database must not have a server started. */
  if (record.outcome != NULL)
    keep (invocation->server, &record,
          !hw_directory_is_unrecorded (invocation->server->directory, record.project_id));
}

void
hw_audit_note_command (HwServer *server, const char *command, const char *project_id,
                       const char *subject)
{
  g_autofree char *request_id = hw_new_request_id ();
  g_autofree char *action = g_strjoin (" ", command, subject, NULL);

  keep (server, &(Record){ request_id, HW_LOCAL_CALLER, action, project_id, "succeeded", NULL },
        TRUE);
}
