/* What callers do to the queue: start, retry and cancel. */
#include "loader/registry.h"
#include "masking/operations.h"
#include "operations/internal.h"

/* A command gets the first go at what it queues: it may read files that a server cannot. */
#define RESERVATION_SECONDS 5

static gboolean
check_room (HwConnection *store, const HwOperationRequest *request, GError **error)
{
  const HwOperationKind *kind = request->kind;
  g_autoptr (HwResult) active = NULL;
  const char *rival;

  /* The count is a statement of its own, so that it sees what the lock's last holder added. */
  if (!hw_connection_execute (
          store, error, "SELECT pg_advisory_xact_lock (hashtext ('operations'), hashtext (%V))",
          request->project->id)
      || (active = hw_connection_query (
              store, hw_operations_sql ("count-active.sql"),
              HW_PARAMETERS (request->project->id, kind->family, request->subject), error))
             == NULL)
    return FALSE;
  if ((kind->flags & HW_OPERATION_EXCLUSIVE)
      && (rival = hw_result_get_text (active, 0, "rival")) != NULL) {
    hw_fail (error, HW_CODE_OPERATION_CONFLICT, "Wait for that operation, then call again.",
             "another %s operation is at work on the same thing", kind->family);
    hw_error_set_detail (error, "operation_id", hw_json_new_string (rival));
    hw_error_set_retryable (error, TRUE);
    return FALSE;
  }
  if (kind->max_active == 0 || hw_result_get_integer (active, 0, "count") < kind->max_active)
    return TRUE;
  hw_fail (error, HW_CODE_OPERATION_LIMIT, "Wait for one of them to end, or cancel one.",
           "the project already has %u unfinished %s operations", kind->max_active, kind->family);
  hw_error_set_detail (error, "limit", hw_json_new_integer (kind->max_active));
  return FALSE;
}

static char *
dup_object_text (const HwJson *object)
{
  return object != NULL ? hw_json_to_string (object, HW_JSON_COMPACT) : g_strdup ("{}");
}

static gboolean
refuse_second_retry (const char *successor, GError **error)
{
  hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, "Follow the operation that took its place.",
           "the operation has been retried already");
  if (successor != NULL)
    hw_error_set_detail (error, "operation_id", hw_json_new_string (successor));
  return FALSE;
}

/* Describes the new row before it commits, so that nothing can fail once it exists. */
static HwJson *
insert (HwOperations *operations, const HwOperationRequest *request, const char *retry_of,
        GCancellable *cancellable, GError **error)
{
  const HwOperationKind *kind = request->kind;
  g_autofree char *parameters = dup_object_text (request->parameters);
  g_autofree char *details = dup_object_text (request->details);
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) added = NULL, described = NULL;
  HwBinding binding = hw_recovery_choose_binding (operations, request->flags);
  const char *home = NULL;

  if (((kind->flags & HW_OPERATION_LOCAL)
       && (home = hw_operations_get_home (operations, error)) == NULL)
      || (store = hw_store_connect (operations->server->store, cancellable, error)) == NULL
      || !hw_connection_begin (store, HW_ACCESS_WRITE, error) || !check_room (store, request, error)
      || !hw_recovery_check_unreported (operations, store, request, error))
    return NULL;
  added = hw_connection_query (
      store, hw_operations_sql ("insert.sql"),
      HW_PARAMETERS (request->project->id, kind->plugin->descriptor.name, kind->family, kind->name,
                     request->subject, home, parameters, details, retry_of,
                     HW_DIGITS (operations->attempts),
                     HW_DIGITS (operations->serving ? 0 : RESERVATION_SECONDS), binding.starter,
                     HW_DIGITS (operations->lease), binding.runs,
                     request->flags & HW_OPERATION_CONTAINED ? "true" : "false"),
      error);
  if (added == NULL || (hw_result_count_rows (added) == 0 && !refuse_second_retry (NULL, error)))
    return NULL;
  if (!hw_masking_begin_operation (store, hw_result_get_text (added, 0, "id"), request->project,
                                   error))
    return NULL;
  described = hw_connection_query (store, "SELECT * FROM howdah.described_operations WHERE id = $1",
                                   HW_PARAMETERS (hw_result_get_text (added, 0, "id")), error);
  return described != NULL && hw_connection_commit (store, error)
             ? hw_operation_describe (described, 0)
             : NULL;
}

/* Makes @id this process's to see to. */
static void
take_up (HwOperations *operations, const char *id, HwOperationFlags flags,
         GCancellable *cancellable)
{
  if (!operations->serving) {
    g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

    g_ptr_array_add (operations->started, g_strdup (id));
    /* In a command, every call has the cancellable that Ctrl-C cancels. */
    if (operations->interrupt == NULL)
      g_set_object (&operations->interrupt, cancellable);
  }
  hw_recovery_note_started (operations, flags);
  hw_operations_adopt (operations, id);
  hw_operations_poke (operations);
}

static HwJson *
enqueue (HwOperations *operations, const HwOperationRequest *request, const char *retry_of,
         GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  HwJson *description = insert (operations, request, retry_of, cancellable, &failure);
  const char *rival;

  if (description != NULL) {
    take_up (operations, hw_json_get_string (description, "id"), request->flags, cancellable);
    return description;
  }
  rival = hw_json_get_string (hw_error_get_details (failure), "operation_id");
  if (hw_error_is (failure, HW_CODE_OPERATION_CONFLICT)
      && (request->flags & (HW_OPERATION_FOREGROUND | HW_OPERATION_ONCE))
      && hw_recovery_repeat (operations, request, rival))
    take_up (operations, rival, request->flags, cancellable);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

HwJson *
hw_operations_start (HwHost *host, const HwOperationRequest *request, GCancellable *cancellable,
                     GError **error)
{
  return enqueue (HW_SERVER (host)->operations, request, NULL, cancellable, error);
}

static gboolean
refuse_cancel (const char *status, GError **error)
{
  if (status != NULL)
    hw_fail (error, HW_CODE_OPERATION_NOT_CANCELLABLE, "Get the operation to see how it ended.",
             "the operation has already ended, with the status %s", status);
  else
    hw_fail (error, HW_CODE_OPERATION_NOT_CANCELLABLE, "Wait for the operation to see how it ends.",
             "the operation is already committing its work");
  return FALSE;
}

static gboolean
allows_cancel (const HwResult *found, GError **error)
{
  if (hw_result_get_text (found, 0, "finished_at") != NULL)
    return refuse_cancel (hw_result_get_text (found, 0, "status"), error);
  return !hw_result_get_boolean (found, 0, "committing") || refuse_cancel (NULL, error);
}

static gboolean
allows_retry (const HwOperations *operations, const HwResult *found, GError **error)
{
  const char *status = hw_result_get_text (found, 0, "status");
  const char *afresh = "Start the work afresh with the tool that began it.";

  if (strcmp (status, "failed") != 0 && strcmp (status, "cancelled") != 0)
    return hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE,
                    "Only a failed or cancelled operation can be retried.",
                    "the operation's status is %s", status);
  if (hw_result_get_text (found, 0, "retried_as") != NULL)
    return refuse_second_retry (hw_result_get_text (found, 0, "retried_as"), error);
  if (hw_result_get_boolean (found, 0, "too_late"))
    return hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, afresh,
                    "the operation's retry_until has passed");
  return hw_result_get_integer (found, 0, "retries") < operations->retries
         || hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, afresh,
                     "the operation has had all of its %u retries", operations->retries);
}

HwJson *
hw_operations_check (HwHost *host, const HwOperationKey *key, HwOperationAction action,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (HwResult) found = hw_operations_find (host, key, cancellable, error);

  if (found == NULL
      || !(action == HW_OPERATION_CANCEL
               ? allows_cancel (found, error)
               : allows_retry (HW_SERVER (host)->operations, found, error)))
    return NULL;
  return hw_masking_screen_operation (HW_SERVER (host), hw_operation_describe (found, 0));
}

HwJson *
hw_operations_retry (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                     GError **error)
{
  HwServer *server = HW_SERVER (host);
  g_autoptr (HwJson) earlier =
      hw_operations_check (host, key, HW_OPERATION_RETRY, cancellable, error);
  const char *id = hw_json_get_string (earlier, "id");
  g_autoptr (HwResult) row = earlier != NULL
                                 ? hw_store_query (server->store, cancellable,
                                                   "SELECT plugin, parameters, first_details, "
                                                   "runs_left FROM howdah.operations WHERE id = $1",
                                                   HW_PARAMETERS (id), error)
                                 : NULL;
  g_autoptr (HwJson) parameters = NULL, details = NULL;
  HwOperationRequest request = { .project = key->project,
                                 .subject = hw_json_get_string (earlier, "subject") };
  const HwPlugin *plugin;

  if (row == NULL)
    return NULL;
  plugin = hw_registry_find_plugin (server->registry, hw_result_get_text (row, 0, "plugin"));
  if (plugin == NULL
      || (request.kind =
              hw_plugin_find_operation_kind (plugin, hw_json_get_string (earlier, "kind")))
             == NULL) {
    hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, "The operator must enable that feature.",
             "the operation needs the feature %s", hw_result_get_text (row, 0, "plugin"));
    return NULL;
  }
  request.flags = request.kind->flags;
  if (hw_result_get_text (row, 0, "runs_left") != NULL)
    request.flags |= HW_OPERATION_ONCE;
  request.parameters = parameters =
      hw_json_parse (hw_result_get_text (row, 0, "parameters"), -1, NULL);
  request.details = details =
      hw_json_parse (hw_result_get_text (row, 0, "first_details"), -1, NULL);
  return enqueue (server->operations, &request, id, cancellable, error);
}

gboolean
hw_operations_cancel_id (HwOperations *operations, const char *id, GError **error)
{
  g_autoptr (GError) reason = NULL;
  g_autofree char *reason_text = NULL;
  g_autoptr (HwResult) changed = NULL;

  hw_operation_fail_cancelled (&reason);
  reason_text = hw_operation_dup_error_text (reason);
  changed = hw_store_write (operations->server->store, NULL, hw_operations_sql ("cancel.sql"),
                            HW_PARAMETERS (id, reason_text), error);
  if (changed == NULL)
    return FALSE;
  if (hw_result_count_rows (changed) == 0)
    return hw_fail (error, HW_CODE_OPERATION_NOT_CANCELLABLE,
                    "Wait for the operation to see how it ends.",
                    "the operation has just ended, or is committing its work");
  /* With no holder to clean up after it, that falls to us. */
  if (!hw_result_get_boolean (changed, 0, "attended"))
    hw_operations_adopt (operations, id);
  hw_operations_poke (operations);
  return TRUE;
}

HwJson *
hw_operations_cancel (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                      GError **error)
{
  HwOperations *operations = HW_SERVER (host)->operations;
  g_autoptr (HwJson) before =
      hw_operations_check (host, key, HW_OPERATION_CANCEL, cancellable, error);
  const char *id = hw_json_get_string (before, "id");

  if (before == NULL || !hw_operations_cancel_id (operations, id, error))
    return NULL;
  return hw_masking_screen_operation (operations->server,
                                      hw_operations_describe_id (operations, id, error));
}
