#include "row-context.h"

static const HwContextInterface *
get_interface (HwCall *call)
{
  return hw_host_get_interface (hw_call_get_host (call), HW_CONTEXT_INTERFACE, 1);
}

gboolean
row_context_resolve (HwCall *call, const HwTable *table, HwJson **resolved, GError **error)
{
  const HwContextInterface *context = get_interface (call);
  const HwJson *option = hw_call_get (call, "context");

  if (!hw_json_get_boolean (option, "reconcile"))
    return TRUE;
  if (context == NULL)
    return hw_fail_field (error, "CONTEXT_CAPABILITY_UNAVAILABLE", "context",
                          "Leave it out, or have the operator enable that feature.",
                          "this deployment does not have the feature context");
  *resolved = context->resolve (context, call, table, hw_json_get_string (option, "collection_id"),
                                hw_call_get (call, "row"), error);
  return *resolved != NULL;
}

void
row_context_report (HwCall *call, const char *collection_id, const GError *failure)
{
  HwJson *result = hw_call_get_result (call), *outcome = hw_json_set_object (result, "context");
  const char *status = failure != NULL ? "partial_failed" : "completed";
  g_autoptr (GError) summary = NULL;

  hw_json_set_string (result, "status", status);
  hw_json_set_string (outcome, "collection_id", collection_id);
  hw_json_set_string (outcome, "status", status);
  if (failure == NULL)
    return;
  hw_fail (&summary, "ROW_CONTEXT_RECONCILIATION_FAILED",
           "The row is written. Mend the cause, and repeat the call with the same key.", "%s",
           failure->message);
  hw_error_set_retryable (&summary, TRUE);
  hw_error_set_detail (&summary, "cause", hw_json_new_string (hw_error_get_code (failure)));
  hw_json_set (outcome, "error", hw_error_to_json (summary));
}

void
row_context_reconcile (HwCall *call, const HwJson *resolved)
{
  const HwContextInterface *context = get_interface (call);
  g_autoptr (GError) failure = NULL;

  context->reconcile (context, call, resolved, &failure);
  row_context_report (call, hw_json_get_string (resolved, "collection_id"), failure);
}
