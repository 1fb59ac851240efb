/* What callers do to the queue: start, retry and cancel. */
#include "internal.h"

/* A command gets the first go at what it queues: it may read files that a server cannot. */
#define RESERVATION_SECONDS 5

/* A statement of its own, so that the next one sees what the lock's last holder added. */
static gboolean
lock_queue (HwConnection *store, const HwProject *project, GError **error)
{
  return hw_connection_execute (
      store, error, "SELECT pg_advisory_xact_lock (hashtext ('operations'), hashtext (%V))",
      project->id);
}

static gboolean
check_room (HwConnection *store, const HwOperationRequest *request, GError **error)
{
  const HwOperationKind *kind = request->kind;
  g_autoptr (HwResult) active = NULL;
  const char *rival;

  active = hw_connection_query (
      store, hw_operations_sql ("count-active.sql"),
      HW_PARAMETERS (request->project->id, kind->family, request->subject), error);
  if (active == NULL)
    return FALSE;
  rival = hw_result_get_text (active, 0, "rival");
  if ((kind->flags & HW_OPERATION_EXCLUSIVE) && rival != NULL) {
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

static HwOperationRecord *
read_row (HwConnection *store, const char *id, GError **error)
{
  g_autoptr (HwResult) described = hw_connection_query (
      store, "SELECT * FROM howdah.described_operations WHERE id = $1", HW_PARAMETERS (id), error);

  return described != NULL ? hw_record_read (described, 0) : NULL;
}

/* Leaves *@joined NULL if there is none to join. */
static gboolean
join_row (HwConnection *store, const HwOperationRequest *request, HwOperationRecord **joined,
          GError **error)
{
  const HwOperationKind *kind = request->kind;
  g_autoptr (HwResult) found =
      hw_connection_query (store, hw_operations_sql ("join.sql"),
                           HW_PARAMETERS (request->project->id, kind->plugin->descriptor.name,
                                          kind->name, request->subject),
                           error);

  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  *joined = read_row (store, hw_result_get_text (found, 0, "id"), error);
  return *joined != NULL;
}

/* @home is the only one whose processes may run it, or NULL. */
static HwOperationRecord *
insert_row (HwOperations *operations, HwConnection *store, const HwOperationRequest *request,
            const char *home, const char *retry_of, GError **error)
{
  const HwOperationKind *kind = request->kind;
  g_autofree char *parameters = dup_object_text (request->parameters);
  g_autofree char *details = dup_object_text (request->details);
  g_autoptr (HwResult) added = NULL;
  HwBinding binding = hw_recovery_choose_binding (operations, request->flags);
  const char *id;

  added = hw_connection_query (
      store, hw_operations_sql ("insert.sql"),
      HW_PARAMETERS (request->project->id, kind->plugin->descriptor.name, kind->family, kind->name,
                     request->subject, home, parameters, details, retry_of,
                     HW_DIGITS (operations->attempts),
                     HW_DIGITS (operations->serving ? 0 : RESERVATION_SECONDS), binding.starter,
                     HW_DIGITS (operations->lease), binding.runs,
                     request->flags & HW_OPERATION_CONTAINED ? "true" : "false"),
      error);
  if (added == NULL)
    return NULL;
  if (hw_result_count_rows (added) == 0) {
    refuse_second_retry (NULL, error);
    return NULL;
  }
  id = hw_result_get_text (added, 0, "id");
  if (!hw_screening_note_first_masks (store, id, request->project, error))
    return NULL;
  return read_row (store, id, error);
}

/* Reads the row before it commits, so that nothing can fail once it exists. */
static HwOperationRecord *
insert (HwOperations *operations, const HwOperationRequest *request, const char *retry_of,
        gboolean *has_joined, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwOperationRecord) record = NULL;
  const char *home = NULL;

  if (request->kind->flags & HW_OPERATION_LOCAL) {
    home = hw_operations_get_home (operations, error);
    if (home == NULL)
      return NULL;
  }
  store = hw_host_connect_store (operations->host, cancellable, error);
  if (store == NULL || !hw_connection_begin (store, HW_ACCESS_WRITE, error))
    return NULL;
  if (!lock_queue (store, request->project, error))
    return NULL;
  if ((request->flags & HW_OPERATION_JOIN) && !join_row (store, request, &record, error))
    return NULL;
  *has_joined = record != NULL;
  if (!*has_joined && check_room (store, request, error)
      && hw_recovery_check_unreported (operations, store, request, error))
    record = insert_row (operations, store, request, home, retry_of, error);
  if (record == NULL || !hw_connection_commit (store, error))
    return NULL;
  return g_steal_pointer (&record);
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
  hw_operations_notify (operations);
}

static HwJson *
enqueue (HwOperations *operations, const HwOperationRequest *request, const char *retry_of,
         GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean has_joined = FALSE;
  g_autoptr (HwOperationRecord) record =
      insert (operations, request, retry_of, &has_joined, cancellable, &failure);
  const char *rival;

  /* It stays with its starter, so a command neither waits for it nor cancels it unasked. */
  if (record != NULL && has_joined)
    return hw_screening_describe (operations, record);
  if (record != NULL) {
    take_up (operations, record->id, request->flags, cancellable);
    return hw_record_describe (record);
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
hw_operations_start (HwOperations *operations, const HwOperationRequest *request,
                     GCancellable *cancellable, GError **error)
{
  return enqueue (operations, request, NULL, cancellable, error);
}

static gboolean
check_cancel (const HwOperationRecord *record, GError **error)
{
  if (hw_operation_state_is_final (record->state))
    return hw_fail (error, HW_CODE_OPERATION_NOT_CANCELLABLE,
                    "Get the operation to see how it ended.",
                    "the operation has already ended, with the status %s",
                    hw_operation_state_get_name (record->state));
  if (record->committing)
    return hw_fail (error, HW_CODE_OPERATION_NOT_CANCELLABLE,
                    "Wait for the operation to see how it ends.",
                    "the operation is already committing its work");
  return TRUE;
}

static gboolean
check_retry (const HwOperations *operations, const HwOperationRecord *record, GError **error)
{
  const char *afresh = "Start the work afresh with the tool that began it.";

  if (record->state != HW_OPERATION_FAILED && record->state != HW_OPERATION_CANCELLED)
    return hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE,
                    "Only a failed or cancelled operation can be retried.",
                    "the operation's status is %s", hw_operation_state_get_name (record->state));
  if (record->retried_as != NULL)
    return refuse_second_retry (record->retried_as, error);
  if (record->too_late_to_retry)
    return hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, afresh,
                    "the operation's retry_until has passed");
  if (record->retries >= operations->retries)
    return hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, afresh,
                    "the operation has had all of its %u retries", operations->retries);
  return TRUE;
}

HwJson *
hw_operations_check (HwOperations *operations, const HwOperationKey *key, HwOperationAction action,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (HwOperationRecord) record = hw_operations_find (operations, key, cancellable, error);

  if (record == NULL)
    return NULL;
  if (action == HW_OPERATION_CANCEL && !check_cancel (record, error))
    return NULL;
  if (action == HW_OPERATION_RETRY && !check_retry (operations, record, error))
    return NULL;
  return hw_screening_describe (operations, record);
}

HwJson *
hw_operations_retry (HwOperations *operations, const HwOperationKey *key, GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (HwOperationRecord) earlier = hw_operations_find (operations, key, cancellable, error);
  g_autoptr (HwResult) row = NULL;
  g_autoptr (HwJson) parameters = NULL, details = NULL;
  const HwOperationKind *kind;
  HwOperationRequest request;
  const char *plugin;

  if (earlier == NULL || !check_retry (operations, earlier, error))
    return NULL;
  row = hw_host_query_store (
      operations->host, cancellable,
      "SELECT plugin, parameters, first_details, runs_left FROM howdah.operations WHERE id = $1",
      HW_PARAMETERS (earlier->id), error);
  if (row == NULL)
    return NULL;
  plugin = hw_result_get_text (row, 0, "plugin");
  kind = hw_operations_find_kind (operations, plugin, earlier->kind);
  if (kind == NULL) {
    hw_fail (error, HW_CODE_OPERATION_NOT_RETRYABLE, "The operator must enable that feature.",
             "the operation needs the feature %s", plugin);
    return NULL;
  }
  parameters = hw_json_parse (hw_result_get_text (row, 0, "parameters"), -1, NULL);
  details = hw_json_parse (hw_result_get_text (row, 0, "first_details"), -1, NULL);
  request = (HwOperationRequest){ kind,       key->project, earlier->subject,
                                  parameters, details,      kind->flags };
  if (hw_result_get_text (row, 0, "runs_left") != NULL)
    request.flags |= HW_OPERATION_ONCE;
  return enqueue (operations, &request, earlier->id, cancellable, error);
}

gboolean
hw_operations_cancel_id (HwOperations *operations, const char *id, GError **error)
{
  g_autoptr (GError) reason = NULL;
  g_autofree char *reason_text = NULL;
  g_autoptr (HwResult) changed = NULL;

  hw_operation_fail_cancelled (&reason);
  reason_text = hw_operation_dup_error_text (reason);
  changed = hw_host_write_store (operations->host, NULL, hw_operations_sql ("cancel.sql"),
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
  hw_operations_notify (operations);
  return TRUE;
}

HwJson *
hw_operations_cancel (HwOperations *operations, const HwOperationKey *key,
                      GCancellable *cancellable, GError **error)
{
  g_autoptr (HwOperationRecord) before = hw_operations_find (operations, key, cancellable, error);
  g_autoptr (HwOperationRecord) after = NULL;

  if (before == NULL || !check_cancel (before, error))
    return NULL;
  if (!hw_operations_cancel_id (operations, before->id, error))
    return NULL;
  after = hw_operations_find_id (operations, before->id, error);
  return after != NULL ? hw_screening_describe (operations, after) : NULL;
}
