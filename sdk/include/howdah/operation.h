/* Durable operations: work that outlasts its call, and its process if need be.
 *
 * An operation is a row in the store. One process at a time holds its lease and runs it, on a
 * thread that calls do not need. When that process stops or dies, the next one runs the kind's
 * function again, from the top and with the last checkpoint, a bounded number of times. The
 * kind's flags can forbid that. After `howdah restore`, an operation that was unfinished in the
 * backup fails, with no clean-up, unless its flags let it go on.
 *
 * A description of one is `{id, project_id, operation_kind, kind, subject?, status, stage,
 * processed_units, total_units?, details, result?, error?, attempts, retry_of?, retry_until,
 * unattended?, created_at, started_at?, finished_at?, updated_at}`. `status` is "queued", "running"
 * or "cancel_requested", and in the end "succeeded", "failed" or "cancelled". `error` is as
 * hw_error_to_json() gives it, and is there for the last two. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/* Give these the names that a tool's contract has for them with hw_error_set_code(). */

/**
 * HW_CODE_OPERATION_CANCELLED:
 *
 * The operation was cancelled before it could finish.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_CANCELLED "OPERATION_CANCELLED"

/**
 * HW_CODE_OPERATION_CONFLICT:
 *
 * An exclusive operation of the same family is already active on that subject.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_CONFLICT "OPERATION_CONFLICT"

/**
 * HW_CODE_OPERATION_INTERRUPTED:
 *
 * The operation's process ended, and it may not be run again.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_INTERRUPTED "OPERATION_INTERRUPTED"

/**
 * HW_CODE_OPERATION_LIMIT:
 *
 * The project has as many unfinished operations of that family as it may.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_LIMIT "OPERATION_CONCURRENCY_LIMIT"

/**
 * HW_CODE_OPERATION_NOT_CANCELLABLE:
 *
 * The operation has ended, or has begun to commit.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_NOT_CANCELLABLE "OPERATION_NOT_CANCELLABLE"

/**
 * HW_CODE_OPERATION_NOT_FOUND:
 *
 * The project has no such operation.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_NOT_FOUND "OPERATION_NOT_FOUND"

/**
 * HW_CODE_OPERATION_NOT_RETRYABLE:
 *
 * The operation cannot be queued again.
 *
 * Since: 1.1
 */
#define HW_CODE_OPERATION_NOT_RETRYABLE "OPERATION_NOT_RETRYABLE"

/**
 * HwOperation:
 *
 * One attempt at an operation, as the function that runs it sees it.
 *
 * Since: 1.1
 */
typedef struct HwOperation HwOperation;

/**
 * HwOperationState:
 * @HW_OPERATION_QUEUED: it waits for a process to run it
 * @HW_OPERATION_RUNNING: a process has taken it up
 * @HW_OPERATION_CANCEL_REQUESTED: it still runs, and has been asked to stop
 * @HW_OPERATION_SUCCEEDED: it has ended with a `result`
 * @HW_OPERATION_FAILED: it has ended with an `error`
 * @HW_OPERATION_CANCELLED: it has ended on request, or with its project
 *
 * Since: 1.2
 */
typedef enum {
  HW_OPERATION_QUEUED,
  HW_OPERATION_RUNNING,
  HW_OPERATION_CANCEL_REQUESTED,
  HW_OPERATION_SUCCEEDED,
  HW_OPERATION_FAILED,
  HW_OPERATION_CANCELLED,
} HwOperationState;

/**
 * hw_operation_read_state:
 * @description: the description of an operation
 *
 * Returns: the state that its `status` names
 * Since: 1.2
 */
HW_API HwOperationState hw_operation_read_state (const HwJson *description);

/**
 * hw_operation_state_is_final:
 *
 * Returns: whether an operation in @state has ended
 * Since: 1.2
 */
static inline gboolean
hw_operation_state_is_final (HwOperationState state)
{
  return state >= HW_OPERATION_SUCCEEDED;
}

/**
 * HwOperationFunc:
 *
 * Runs on a thread of its own and may block. If it fails once its cancellable is cancelled, the
 * error is ignored: the operation ends as "cancelled" or goes back to the queue, whichever was
 * meant. If it fails with a retryable error, it is run again later, while attempts remain.
 *
 * Returns: whether the work is done, which stands even if a cancellation came meanwhile
 * Since: 1.1
 */
typedef gboolean (*HwOperationFunc) (HwOperation *operation, GError **error);

/**
 * HwOperationCleanFunc:
 * @description: the operation as it ended
 *
 * Runs after an operation has ended in any way, even if it never began or its project is gone. It
 * may block, and after a crash it may run a second time.
 *
 * Since: 1.1
 */
typedef void (*HwOperationCleanFunc) (HwPlugin *plugin, const HwJson *description,
                                      const HwJson *parameters);

/**
 * HwOperationFlags:
 * @HW_OPERATION_LOCAL: needs files of the machine that started it, so only processes of the same
 *   home run it and clean up after it
 * @HW_OPERATION_EXCLUSIVE: refused with %HW_CODE_OPERATION_CONFLICT while another of its family
 *   with the same subject is active in the project
 * @HW_OPERATION_SHRINKS: may run while the project is read-only for want of storage
 * @HW_OPERATION_ROUTINE: runs so often that a later one with the same subject takes the place of
 *   its record, a minute after its end
 * @HW_OPERATION_CONTAINED: changes nothing but the project's database and the home's files, so it
 *   goes on after a restore if that database was in the backup. Since: 1.2
 * @HW_OPERATION_FOREGROUND: if a command started it, no other process runs it, and it fails with
 *   %HW_CODE_OPERATION_INTERRUPTED once that command is gone. Since: 1.2
 * @HW_OPERATION_ONCE: destroys data, so it gets one run, in the process that started it, and fails
 *   if anything cuts that run short. Since: 1.2
 * @HW_OPERATION_VALUE_FREE: its details, and the numbers at the top of its result, never hold a
 *   value from a table, so a mask that is added later leaves them visible. Since: 1.2
 * @HW_OPERATION_JOIN: brings its subject up to date, so a start returns the unfinished one of the
 *   same kind and subject, if there is one. That may have looked before the caller's change, so it
 *   ends only after a run that began later, with no checkpoint. Since: 1.2
 *
 * With %HW_OPERATION_EXCLUSIVE, starting the same kind on the same subject counts as asking again
 * for an unfinished operation that is %HW_OPERATION_FOREGROUND or %HW_OPERATION_ONCE. The start
 * still fails, and the operation that the error names passes to this process for another run.
 * The error may also name one that has succeeded after its command was cut off.
 *
 * Since: 1.1
 */
typedef enum {
  HW_OPERATION_DEFAULT = 0,
  HW_OPERATION_LOCAL = 1 << 0,
  HW_OPERATION_EXCLUSIVE = 1 << 1,
  HW_OPERATION_SHRINKS = 1 << 2,
  HW_OPERATION_ROUTINE = 1 << 3,
  HW_OPERATION_CONTAINED = 1 << 4,
  HW_OPERATION_FOREGROUND = 1 << 5,
  HW_OPERATION_ONCE = 1 << 6,
  HW_OPERATION_VALUE_FREE = 1 << 7,
  HW_OPERATION_JOIN = 1 << 8,
} HwOperationFlags;

/**
 * hw_plugin_add_operation_kind:
 * @family: the description's `operation_kind`, such as "import"
 * @kind: the description's `kind`, unique in the plugin
 * @max_active: how many of @family a project may have unfinished, or 0 for any number
 * @clean_up: (nullable): what follows the end
 *
 * Call it from the descriptor's init function.
 *
 * Since: 1.1
 */
HW_API void hw_plugin_add_operation_kind (HwPlugin *plugin, const char *family, const char *kind,
                                          HwOperationFlags flags, guint max_active,
                                          HwOperationFunc run, HwOperationCleanFunc clean_up);

/* Starting and following. These block, and check no rights. */

/**
 * hw_plugin_start_operation:
 * @subject: (nullable): what it works on, such as a collection's id
 * @parameters: (nullable): an object that only the kind's functions see; it is stored as it is, so
 *   it must hold no secret
 * @details: (nullable): an object that every description shows
 *
 * Queues an operation. A process that does not serve runs what it has queued before it exits.
 * Fails with %HW_CODE_OPERATION_LIMIT beyond the kind's limit, and then nothing is cleaned up.
 *
 * Returns: (transfer full) (nullable): its description
 * Since: 1.1
 */
HW_API HwJson *hw_plugin_start_operation (HwPlugin *plugin, const HwProject *project,
                                          const char *kind, const char *subject,
                                          const HwJson *parameters, const HwJson *details,
                                          GCancellable *cancellable, GError **error);

/**
 * hw_plugin_start_operation_with_flags:
 * @flags: %HW_OPERATION_FOREGROUND, %HW_OPERATION_ONCE or %HW_OPERATION_JOIN, if they hold for this
 *   one start and not for all of its kind
 *
 * Otherwise as hw_plugin_start_operation().
 *
 * Returns: (transfer full) (nullable): its description
 * Since: 1.2
 */
HW_API HwJson *hw_plugin_start_operation_with_flags (HwPlugin *plugin, const HwProject *project,
                                                     const char *kind, HwOperationFlags flags,
                                                     const char *subject, const HwJson *parameters,
                                                     const HwJson *details,
                                                     GCancellable *cancellable, GError **error);

/**
 * hw_host_get_operation:
 * @id: (nullable): any text, or NULL for the latest of @family
 *
 * Returns: (transfer full) (nullable): a description, or NULL with %HW_CODE_OPERATION_NOT_FOUND
 * Since: 1.1
 */
HW_API HwJson *hw_host_get_operation (HwHost *host, const HwProject *project, const char *family,
                                      const char *id, GCancellable *cancellable, GError **error);

/**
 * hw_call_list_operations:
 * @filter: (nullable): an object with any of the strings `status`, `kind` and `subject`
 *
 * One page of the operations of the call's project, newest first, by the call's `limit` and
 * `cursor`. It sets `has_more` and `next_cursor` in the call's result.
 *
 * Returns: (transfer full) (nullable): an array of descriptions
 * Since: 1.1
 */
HW_API HwJson *hw_call_list_operations (HwCall *call, const char *family, const HwJson *filter,
                                        GError **error);

/**
 * hw_host_cancel_operation:
 *
 * A queued operation is cancelled at once, and a running one becomes "cancel_requested". Fails with
 * %HW_CODE_OPERATION_NOT_CANCELLABLE once it has ended or has entered hw_operation_commit().
 *
 * Returns: (transfer full) (nullable): its description afterwards
 * Since: 1.1
 */
HW_API HwJson *hw_host_cancel_operation (HwHost *host, const HwProject *project, const char *family,
                                         const char *id, GCancellable *cancellable, GError **error);

/**
 * hw_host_retry_operation:
 *
 * Queues a failed or cancelled operation again, from the top and under a new id. Fails with
 * %HW_CODE_OPERATION_NOT_RETRYABLE if that was done already, too often, or after `retry_until`.
 *
 * Returns: (transfer full) (nullable): the description of the new one
 * Since: 1.1
 */
HW_API HwJson *hw_host_retry_operation (HwHost *host, const HwProject *project, const char *family,
                                        const char *id, GCancellable *cancellable, GError **error);

/**
 * HwOperationAction:
 * @HW_OPERATION_CANCEL: hw_host_cancel_operation()
 * @HW_OPERATION_RETRY: hw_host_retry_operation()
 *
 * Since: 1.1
 */
typedef enum {
  HW_OPERATION_CANCEL,
  HW_OPERATION_RETRY,
} HwOperationAction;

/**
 * hw_host_check_operation:
 *
 * Changes nothing, and fails as @action would for the state that the operation is in. It suits a
 * manifest's `check`.
 *
 * Returns: (transfer full) (nullable): its description
 * Since: 1.1
 */
HW_API HwJson *hw_host_check_operation (HwHost *host, const HwProject *project, const char *family,
                                        const char *id, HwOperationAction action,
                                        GCancellable *cancellable, GError **error);

/**
 * hw_call_await_operation:
 * @operation: a description of one that has not ended
 * @report_milliseconds: how often the handler is to run meanwhile, if the client hears of progress
 *
 * Reports its progress, and then does as hw_call_wait(): the handler runs again when the operation
 * has ended, in whichever process, or after @milliseconds.
 *
 * Returns: FALSE, for the handler to return
 * Since: 1.1
 */
HW_API gboolean hw_call_await_operation (HwCall *call, const HwJson *operation, guint milliseconds,
                                         guint report_milliseconds, GError **error);

/**
 * hw_command_await_operation:
 * @operation: a description, or any object with an operation's `id`
 *
 * Waits for the end, and runs the operation here if no other process does. A terminal gets a
 * progress bar. Ctrl-C cancels the operation, and the wait goes on until that has taken effect.
 *
 * Returns: (transfer full) (nullable): its description if it succeeded, or NULL with its error
 * Since: 1.1
 */
HW_API HwJson *hw_command_await_operation (HwCommand *command, const HwJson *operation,
                                           GError **error);

/* Inside an HwOperationFunc. */

/**
 * hw_operation_get_plugin:
 *
 * Returns: (transfer none): the plugin that added the kind
 * Since: 1.1
 */
HW_API HwPlugin *hw_operation_get_plugin (HwOperation *operation);

/**
 * hw_operation_get_id:
 *
 * Returns: (transfer none): a UUID
 * Since: 1.1
 */
HW_API const char *hw_operation_get_id (HwOperation *operation);

/**
 * hw_operation_get_project:
 *
 * Returns: (transfer none): the project, as it was when this attempt began
 * Since: 1.1
 */
HW_API const HwProject *hw_operation_get_project (HwOperation *operation);

/**
 * hw_operation_get_parameters:
 *
 * Returns: (transfer none): the object that it was started with
 * Since: 1.1
 */
HW_API const HwJson *hw_operation_get_parameters (HwOperation *operation);

/**
 * hw_operation_get_cancellable:
 *
 * Returns: (transfer none): cancelled on request, when the host stops, when the project is paused
 *   or deleted, and when the lease is lost
 * Since: 1.1
 */
HW_API GCancellable *hw_operation_get_cancellable (HwOperation *operation);

/**
 * hw_operation_connect:
 *
 * The connection is outside the pool that calls use and has no time limit. The operation's
 * cancellable stops its statements. Release it before the function returns.
 *
 * Returns: (transfer full) (nullable): a connection to the project
 * Since: 1.1
 */
HW_API HwConnection *hw_operation_connect (HwOperation *operation, GError **error);

/**
 * hw_operation_set_stage:
 *
 * This and the next two never block, are cheap, and may be called from any thread. The store learns
 * of them within a moment. The last stage stays if the operation succeeds.
 *
 * Since: 1.1
 */
HW_API void hw_operation_set_stage (HwOperation *operation, const char *stage);

/**
 * hw_operation_set_progress:
 * @total: -1 if it is not known
 *
 * Since: 1.1
 */
HW_API void hw_operation_set_progress (HwOperation *operation, gint64 processed, gint64 total);

/**
 * hw_operation_set_detail:
 * @value: (transfer full): a member of the description's `details`
 *
 * Since: 1.1
 */
HW_API void hw_operation_set_detail (HwOperation *operation, const char *key, HwJson *value);

/**
 * hw_operation_get_checkpoint:
 *
 * Returns: (transfer none) (nullable): what an earlier attempt saved last
 * Since: 1.1
 */
HW_API const HwJson *hw_operation_get_checkpoint (HwOperation *operation);

/**
 * hw_operation_save_checkpoint:
 * @checkpoint: (nullable): NULL keeps the last one
 *
 * Stores it, and renews the lease. A crash may come between a step and its checkpoint, so a step
 * must bear being done twice.
 *
 * Returns: whether the operation is still this process's to go on with
 * Since: 1.1
 */
HW_API gboolean hw_operation_save_checkpoint (HwOperation *operation, const HwJson *checkpoint,
                                              GError **error);

/**
 * hw_operation_get_result:
 *
 * Returns: (transfer none): the object to fill in, which descriptions show after success
 * Since: 1.1
 */
HW_API HwJson *hw_operation_get_result (HwOperation *operation);

/**
 * hw_operation_commit:
 * @connection: from hw_operation_connect(), in a transaction that writes
 *
 * Commits the transaction that completes the operation, exactly once: fill in the result first, and
 * return what this returns. It rolls back instead if the lease is lost or a cancellation was
 * accepted, and once it has begun no cancellation is accepted. If the process or the link dies
 * meanwhile, PostgreSQL is asked what became of the transaction, and the operation either succeeds
 * with that result or runs again.
 *
 * Returns: whether the transaction is known to have committed
 * Since: 1.1
 */
HW_API gboolean hw_operation_commit (HwOperation *operation, HwConnection *connection,
                                     GError **error);

G_END_DECLS
