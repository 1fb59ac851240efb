/* The tools that follow operations, whichever plugin runs them. */
#include "projects.h"

#define MILLISECONDS(seconds) ((guint) (hw_json_as_double (seconds, 0) * 1000))

typedef struct {
  const char *name;
  const char *scope_subject; /* as in mcp:SUBJECT:read */
  gboolean only_observed;    /* it has its own tools for control, and its latest is of interest */
  gboolean retries;
  const char *not_found_code;
  const char *not_cancellable_code;
  const char *not_retryable_code;
} Family;

static const Family families[] = {
  { "context", "context", FALSE, TRUE, "CONTEXT_OPERATION_NOT_FOUND",
    "CONTEXT_OPERATION_NOT_CANCELLABLE", "CONTEXT_OPERATION_NOT_RETRYABLE" },
  { "import", "imports", FALSE, FALSE, "IMPORT_JOB_NOT_FOUND", "IMPORT_NOT_CANCELLABLE", NULL },
  { "graph", "graph", TRUE, FALSE, HW_CODE_OPERATION_NOT_FOUND, NULL, NULL },
  { "sync", "sync", TRUE, FALSE, HW_CODE_OPERATION_NOT_FOUND, NULL, NULL },
  { "sql", "sql", FALSE, FALSE, HW_CODE_OPERATION_NOT_FOUND, HW_CODE_OPERATION_NOT_CANCELLABLE,
    NULL },
};

static gboolean
refuse_action (const Family *family, const char *action, GError **error)
{
  hw_fail_field (error, HW_CODE_VALIDATION, "operation_kind",
                 "Use get_operation or wait_for_operation, and that feature's own tools.",
                 "%s operations can only be observed", family->name);
  hw_error_set_variant (error, "selected_operations_only_support_observation");
  hw_error_set_detail (error, "action", hw_json_new_string (action));
  hw_error_set_detail (error, "operation_kind", hw_json_new_string (family->name));
  return FALSE;
}

static gboolean
check_action (const Family *family, const char *action, GError **error)
{
  if (family->only_observed && strcmp (action, "get") != 0)
    return refuse_action (family, action, error);
  if (family->retries || strcmp (action, "retry") != 0)
    return TRUE;
  hw_fail_field (error, HW_CODE_VALIDATION, "operation_kind",
                 strcmp (family->name, "import") == 0
                     ? "Mend the cause, and run `howdah import` again."
                     : "Call its tool again.",
                 "%s operations cannot be retried", family->name);
  hw_error_set_variant (error, "import_operations_do_not_support_retry");
  return FALSE;
}

/* Returns the family that the call names, if it has @action and the caller has @right to it. */
static const Family *
choose_family (HwCall *call, const char *action, const char *right, GError **error)
{
  const Family *family = families;
  g_autofree char *scope = NULL;

  /* The schema has seen to it that one matches. */
  while (strcmp (family->name, hw_call_get_string (call, "operation_kind")) != 0)
    family++;
  /* Those of sql change nothing, and it has no other scope. */
  scope = g_strjoin (":", "mcp", family->scope_subject,
                     strcmp (family->name, "sql") == 0 ? "read" : right, NULL);
  if (!check_action (family, action, error))
    return NULL;
  if (!hw_call_require_scope (call, scope, error))
    return NULL;
  return family;
}

static int
choose_http_status (const char *code)
{
  if (g_str_has_suffix (code, "_NOT_FOUND"))
    return 404;
  if (g_str_has_suffix (code, "_CANCELLED") || g_str_has_suffix (code, "_CONFLICT"))
    return 409;
  if (g_str_has_suffix (code, "_UNAVAILABLE") || g_str_has_suffix (code, "_INTERRUPTED"))
    return 503;
  return strcmp (code, HW_CODE_INTERNAL) == 0 || strcmp (code, HW_CODE_AMBIGUOUS) == 0 ? 500 : 422;
}

/* Turns the SDK's description into the contract's. */
static HwJson *
describe_operation (const HwJson *description)
{
  HwJson *operation = hw_json_copy (description);
  HwJson *failure = hw_json_edit (operation, "error");

  if (hw_json_has_string (operation, "operation_kind", "context"))
    hw_json_set_string (operation, "collection_id", hw_json_get_string (description, "subject"));
  if (failure != NULL) {
    hw_json_set_integer (failure, "http_status",
                         choose_http_status (hw_json_get_string (failure, "code")));
    if (hw_json_get (failure, "details") == NULL)
      hw_json_set_object (failure, "details");
  }
  return operation;
}

/* Takes @description, which is NULL when getting it has set the error. */
static gboolean
answer_with (HwCall *call, const Family *family, HwJson *description, GError **error)
{
  g_autoptr (HwJson) owned = description;

  if (description != NULL) {
    hw_json_set (hw_call_get_result (call), "operation", describe_operation (description));
    return TRUE;
  }
  if (hw_error_is (*error, HW_CODE_OPERATION_NOT_FOUND))
    hw_error_set_code (error, family->not_found_code);
  else if (hw_error_is (*error, HW_CODE_OPERATION_NOT_CANCELLABLE))
    hw_error_set_code (error, family->not_cancellable_code);
  else if (hw_error_is (*error, HW_CODE_OPERATION_NOT_RETRYABLE))
    hw_error_set_code (error, family->not_retryable_code);
  return FALSE;
}

gboolean
list_operations (HwCall *call, GError **error)
{
  const Family *family = choose_family (call, "list", "read", error);
  g_autoptr (HwJson) filter = hw_json_new_object ();
  g_autoptr (HwJson) page = NULL;
  HwJson *operations;

  if (family == NULL)
    return FALSE;
  hw_json_set_string (filter, "status", hw_call_get_string (call, "status"));
  hw_json_set_string (filter, "kind", hw_call_get_string (call, "kind"));
  hw_json_set_string (filter, "subject", hw_call_get_string (call, "collection_id"));
  page = hw_call_list_operations (call, family->name, filter, error);
  if (page == NULL)
    return FALSE;
  operations = hw_json_set_array (hw_call_get_result (call), "operations");
  for (guint i = 0; i < hw_json_length (page); i++)
    hw_json_append (operations, describe_operation (hw_json_at (page, i)));
  return TRUE;
}

static gboolean
read_operation (HwCall *call, const char *id, GError **error)
{
  const Family *family = choose_family (call, "get", "read", error);

  if (family == NULL)
    return FALSE;
  if (id == NULL && !family->only_observed) {
    hw_fail_field (error, HW_CODE_VALIDATION, "operation_id", "list_operations gives the ids.",
                   "\"operation_id\" is required for %s operations", family->name);
    hw_error_set_variant (error, "argument_required");
    return FALSE;
  }
  return answer_with (call, family,
                      hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call),
                                             family->name, id, hw_call_get_cancellable (call),
                                             error),
                      error);
}

gboolean
get_operation (HwCall *call, GError **error)
{
  return read_operation (call, hw_call_get_string (call, "operation_id"), error);
}

gboolean
wait_for_operation (HwCall *call, GError **error)
{
  HwJson *memory = hw_call_get_memory (call), *result = hw_call_get_result (call);
  guint timeout = MILLISECONDS (hw_call_get (call, "timeout_seconds"));
  guint waited = hw_call_get_waited (call);
  const HwJson *operation;
  gboolean ended;

  if (!read_operation (
          call, hw_json_get_string (memory, "id") ?: hw_call_get_string (call, "operation_id"),
          error))
    return FALSE;
  operation = hw_json_get (result, "operation");
  ended = hw_json_get (operation, "finished_at") != NULL;
  if (!ended && waited < timeout) {
    /* What was the latest at first stays the one that is waited for. */
    hw_json_set_string (memory, "id", hw_json_get_string (operation, "id"));
    return hw_call_await_operation (call, operation, timeout - waited,
                                    MILLISECONDS (hw_call_get (call, "poll_interval_seconds")),
                                    error);
  }
  hw_json_set_boolean (result, "terminal", ended);
  hw_json_set_boolean (result, "timed_out", !ended);
  return TRUE;
}

static void
summarize_control (HwCall *call, gboolean cancelling, const HwJson *description)
{
  const char *subject = hw_json_get_string (description, "subject");
  g_autofree char *target = subject != NULL ? g_strdup_printf (" on %s", subject) : g_strdup ("");
  g_autofree char *done =
      hw_format_count (hw_json_get_integer (description, "processed_units"), "unit", "units");

  hw_call_summarize (call, "%s the %s operation \"%s\"%s, in the project \"%s\".",
                     cancelling ? "Cancel" : "Repeat from its start",
                     hw_json_get_string (description, "operation_kind"),
                     hw_json_get_string (description, "kind"), target,
                     hw_project_get_name (hw_call_get_project (call)));
  hw_call_summarize (call, "It was asked for at %s, has done %s of work, and has the status %s.",
                     hw_json_get_string (description, "created_at"), done,
                     hw_json_get_string (description, "status"));
}

static gboolean
control (HwCall *call, HwOperationAction action, gboolean only_check, GError **error)
{
  gboolean cancelling = action == HW_OPERATION_CANCEL;
  const Family *family = choose_family (call, cancelling ? "cancel" : "retry", "manage", error);
  HwHost *host = hw_call_get_host (call);
  const HwProject *project = hw_call_get_project (call);
  const char *id = hw_call_get_string (call, "operation_id");
  GCancellable *cancellable = hw_call_get_cancellable (call);
  HwJson *description;

  if (family == NULL)
    return FALSE;
  if (only_check)
    description =
        hw_host_check_operation (host, project, family->name, id, action, cancellable, error);
  else if (cancelling)
    description = hw_host_cancel_operation (host, project, family->name, id, cancellable, error);
  else
    description = hw_host_retry_operation (host, project, family->name, id, cancellable, error);
  if (only_check && description != NULL)
    summarize_control (call, cancelling, description);
  return answer_with (call, family, description, error);
}

gboolean
check_cancel_operation (HwCall *call, GError **error)
{
  return control (call, HW_OPERATION_CANCEL, TRUE, error);
}

gboolean
cancel_operation (HwCall *call, GError **error)
{
  return control (call, HW_OPERATION_CANCEL, FALSE, error);
}

gboolean
check_retry_operation (HwCall *call, GError **error)
{
  return control (call, HW_OPERATION_RETRY, TRUE, error);
}

gboolean
retry_operation (HwCall *call, GError **error)
{
  return control (call, HW_OPERATION_RETRY, FALSE, error);
}
