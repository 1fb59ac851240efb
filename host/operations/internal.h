/* What the files of the runner share. */
#pragma once

#include "operations/operations.h"
#include "private/operation-private.h"
#include "store/store.h"

/* How soon progress, a cancellation or another process's change is noticed. */
#define HW_BEAT_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

struct HwOperations {
  HwServer *server;

  /* [operations] */
  guint workers;
  guint lease;
  guint attempts;
  guint retries;

  char *process_id;
  gboolean has_bound; /* atomic: whether an unfinished operation may have this as its starter */
  gint64 renewed_at;  /* the keeper's alone */

  GMutex dispatching;
  GMutex mutex;
  GCond changed;
  GThread *keeper;
  gboolean poked;
  gboolean serving;
  gboolean winding_down;
  gboolean closing;
  char *home;
  GPtrArray *running;  /* of HwAttempt */
  GHashTable *watched; /* by id, the monotonic time until which a call waits for its end */
  GHashTable *adopted; /* the only ids that a command or a read-only host may claim */
  /* The ids that a command must see to their end, unless @interrupt comes first. */
  GPtrArray *started;
  GCancellable *interrupt;
};

/* Why an attempt was told to stop. A later reason outranks an earlier one. */
typedef enum {
  HW_STOP_NONE,
  HW_STOP_HAND_BACK, /* the host is stopping, or the project is paused */
  HW_STOP_LEASE_LOST,
  HW_STOP_STORAGE_FULL,
  HW_STOP_CANCELLED,
  HW_STOP_PROJECT_DELETED,
} HwStop;

typedef enum {
  HW_COMMIT_NONE,
  HW_COMMIT_IN_DOUBT,
  HW_COMMIT_DONE,
} HwCommit;

/* One holding of a lease. */
typedef struct {
  HwOperation operation; /* first, so that a plugin's HwOperation is its HwAttempt */
  HwOperations *operations;
  HwResult *record; /* what claim.sql returned */
  const char *claim;
  const char *project_id;
  HwCommit commit;
  GThread *thread;
  gboolean done; /* under the runner's mutex */

  GMutex renewing; /* so that an older report never lands after a newer one */
  GThread *heart;
  GThread *guard;
  /* Under the operation's mutex. */
  GCond lease_changed;
  gint64 lease_end;
  gboolean resting;
  HwStop stop;
} HwAttempt;

#define HW_ATTEMPT(operation) ((HwAttempt *) (operation))

/* runner.c */

const char *hw_operations_sql (const char *file);
/* Names this home in the store. */
const char *hw_operations_get_home (HwOperations *operations, GError **error);
/* Says that an operation has changed, or may have become claimable. */
void hw_operations_poke (HwOperations *operations);
/* Lets a command or a read-only host claim @id. */
void hw_operations_adopt (HwOperations *operations, const char *id);
/* Claims what can be claimed, and starts it. */
gboolean hw_operations_dispatch (HwOperations *operations, GError **error);
/* Returns once no thread of this process is busy with @id, or with anything if that is NULL. */
void hw_operations_join (HwOperations *operations, const char *id);

/* records.c */

HwJson *hw_operation_describe (const HwResult *rows, guint row);
gboolean hw_operation_has_ended (const HwJson *description);
gboolean hw_operation_fail_cancelled (GError **error);
char *hw_operation_dup_error_text (const GError *error);
/* One row of find.sql. */
HwResult *hw_operations_find (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                              GError **error);
HwJson *hw_operations_describe_id (HwOperations *operations, const char *id, GError **error);
HwJson *hw_operations_get (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                           GError **error);
HwJson *hw_operations_list (HwCall *call, const char *family, const HwJson *filter, GError **error);

/* queue.c */

HwJson *hw_operations_start (HwHost *host, const HwOperationRequest *request,
                             GCancellable *cancellable, GError **error);
HwJson *hw_operations_check (HwHost *host, const HwOperationKey *key, HwOperationAction action,
                             GCancellable *cancellable, GError **error);
HwJson *hw_operations_retry (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                             GError **error);
HwJson *hw_operations_cancel (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                              GError **error);
gboolean hw_operations_cancel_id (HwOperations *operations, const char *id, GError **error);

/* recovery.c */

/* An operation's `starter` and `runs_left`, as parameters. */
typedef struct {
  const char *starter;
  const char *runs;
} HwBinding;

HwBinding hw_recovery_choose_binding (const HwOperations *operations, HwOperationFlags flags);
/* Follows each start, so that hw_recovery_renew() knows when it has work. */
void hw_recovery_note_started (HwOperations *operations, HwOperationFlags flags);
/* Takes @request as asking again for @id. Returns whether that is ours by now. */
gboolean hw_recovery_repeat (HwOperations *operations, const HwOperationRequest *request,
                             const char *id);
/* Fails with a conflict if a command asks again for what has succeeded unknown to it. */
gboolean hw_recovery_check_unreported (HwOperations *operations, HwConnection *store,
                                       const HwOperationRequest *request, GError **error);
/* Says that a command has seen @id succeed. */
void hw_recovery_note_reported (HwOperations *operations, const char *id);
/* Tells the store that this process lives, if any operation is bound to it. */
void hw_recovery_renew (HwOperations *operations);
/* Fails what is bound to this process and still queued. */
void hw_recovery_abandon (HwOperations *operations);
/* Whether the kind's function may run in this attempt. */
gboolean hw_recovery_check_run (const HwAttempt *attempt, GError **error);
gboolean hw_recovery_allows_another_run (const HwAttempt *attempt);
gboolean hw_recovery_allows_clean_up (const HwAttempt *attempt);
/* The error for an attempt that was cut off and is the last. */
gboolean hw_recovery_fail_interrupted (const HwAttempt *attempt, GError **error);

/* attempt.c */

/* Takes @record. @claimed_at is the monotonic time before the claim was sent. */
HwAttempt *hw_attempt_new (HwOperations *operations, const HwOperationKind *kind, HwResult *record,
                           gint64 claimed_at);
void hw_attempt_run (HwAttempt *attempt);
void hw_attempt_free (HwAttempt *attempt);

/* lease.c */

void hw_attempt_keep_lease (HwAttempt *attempt);
/* Stops the heartbeat, after a last one that carries the final progress. */
void hw_attempt_rest (HwAttempt *attempt);
void hw_attempt_stop (HwAttempt *attempt, HwStop reason);
HwStop hw_attempt_get_stop (HwAttempt *attempt);
/* Stops the attempt if the `status` or `project_status` in @row calls for it. */
void hw_attempt_heed (HwAttempt *attempt, const HwResult *row);
gboolean hw_attempt_save_checkpoint (HwOperation *operation, const HwJson *checkpoint,
                                     GError **error);

/* commit.c */

HwConnection *hw_attempt_connect (HwOperation *operation, GError **error);
gboolean hw_attempt_commit (HwOperation *operation, HwConnection *connection, GError **error);
/* Ends what earlier holders left running in the project, and settles a commit that is in doubt. */
gboolean hw_attempt_take_over (HwAttempt *attempt, GError **error);

/* watch.c */

void hw_operations_watch (HwHost *host, const char *id, guint milliseconds);
/* Wakes the calls whose operations have ended. Returns whether any call was waiting. */
gboolean hw_operations_wake_watchers (HwOperations *operations);

/* await.c */

HwJson *hw_operations_await (HwHost *host, const char *id, GCancellable *interrupt, GError **error);
/* Sees to its end each operation that this process started and no command has waited for. */
void hw_operations_await_started (HwOperations *operations);
