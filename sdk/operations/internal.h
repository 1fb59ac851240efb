/* What the files of the runner share. */
#pragma once

#include "private/operation-private.h"
#include "private/runner-private.h"

/* How soon progress, a cancellation or another process's change is noticed. */
#define HW_HEARTBEAT_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

/* Returns NULL if @plugin has no such kind. */
const HwOperationKind *hw_plugin_find_operation_kind (const HwPlugin *plugin, const char *name);

/* These use the names that the store and descriptions have. */
HwOperationState hw_operation_state_parse (const char *name);
const char *hw_operation_state_get_name (HwOperationState state);

struct HwOperation {
  const HwOperationKind *kind;
  char *id;
  HwProject *project;
  HwJson *parameters;
  HwJson *checkpoint;
  HwJson *result;
  GCancellable *cancellable;

  /* What the function has reported, which the heartbeat carries to the store. */
  GMutex mutex;
  char *stage;
  gint64 processed;
  gint64 total;
  HwJson *details;
};

typedef struct {
  const HwOperationKind *kind;
  const HwProject *project;
  const char *subject;
  const HwJson *parameters;
  const HwJson *details;
  HwOperationFlags flags; /* the kind's, and this operation's own */
} HwOperationRequest;

/* Names an operation as a caller may: within a project and a family. */
typedef struct {
  const HwProject *project;
  const char *family;
  const char *id;
} HwOperationKey;

struct HwOperations {
  HwHost *host;
  const GPtrArray *plugins;
  const char *store_profile;

  /* [operations] */
  guint workers;
  guint lease;
  guint attempts;
  guint retries;

  char *process_id;
  gboolean has_bound; /* atomic: whether an unfinished operation may have this as its starter */
  gint64 renewed_at;  /* the dispatcher's alone */

  GMutex dispatching;
  GMutex mutex;
  GCond changed;
  GThread *dispatcher;
  gboolean notified;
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

/* An operation as callers may see it: a row of howdah.described_operations. */
typedef struct {
  HwJson *row; /* owns the strings */
  const char *id, *project_id, *family, *kind, *subject, *stage;
  HwOperationState state;
  gint64 processed;
  gint64 total; /* -1 if it is not known */
  gint64 attempts, retries;
  HwJson *details, *result, *error;
  const char *retry_of, *retry_until;
  const char *created_at, *started_at, *finished_at, *updated_at;
  gboolean committing;
  gboolean unattended;
  const char *withheld; /* why a part of it has been taken out, or NULL */

  /* Only find.sql gives these. */
  const char *retried_as;
  gboolean too_late_to_retry;
} HwOperationRecord;

/* An operation as it stood when this process got its lease: the row of claim.sql. */
typedef struct {
  HwResult *row;     /* owns the strings */
  const char *token; /* each write names it, so that a former holder's writes find nothing */
  const char *project_id;
  HwOperationState state;
  HwProjectState project_state;
  gint64 attempts_left;
  gboolean exhausted; /* there was no attempt left for this claim */
  gboolean abandoned; /* the last holder never gave the lease up */
  gboolean began_under_masks;

  const char *starter; /* the process that it is bound to, or NULL */
  gboolean limits_runs;
  gint64 runs_left;
  gboolean rewound; /* it was unfinished in a backup that has been restored */

  /* The transaction that an earlier holder was about to commit, if any. */
  const char *commit_id, *commit_server_start, *commit_result;
} HwClaim;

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
  HwClaim claim;
  HwCommit commit;
  GThread *thread;
  gboolean done; /* under the runner's mutex */

  GMutex renewing; /* so that an older report never lands after a newer one */
  GThread *heartbeat;
  GThread *watchdog;
  /* Under the operation's mutex. */
  GCond lease_changed;
  gint64 lease_end;
  gboolean heartbeat_stopped;
  HwStop stop;
} HwAttempt;

#define HW_ATTEMPT(operation) ((HwAttempt *) (operation))

/* runner.c */

const char *hw_operations_sql (const char *file);
/* Returns NULL if no such plugin is loaded, or if it has no such kind. */
const HwOperationKind *hw_operations_find_kind (HwOperations *operations, const char *plugin_name,
                                                const char *name);
/* Runs a statement that changes the store. @changed may be NULL; it says whether a row came back.
 */
gboolean hw_operations_write (HwOperations *operations, const char *sql, gsize n_parameters,
                              const char *const *parameters, gboolean *changed, GError **error);
/* Names this home in the store. */
const char *hw_operations_get_home (HwOperations *operations, GError **error);
/* Says that an operation has changed, or may have become claimable. */
void hw_operations_notify (HwOperations *operations);
/* Lets a command or a read-only host claim @id. */
void hw_operations_adopt (HwOperations *operations, const char *id);
/* Claims what can be claimed, and starts it. */
gboolean hw_operations_dispatch (HwOperations *operations, GError **error);
/* Returns once no thread of this process is busy with @id, or with anything if that is NULL. */
void hw_operations_join (HwOperations *operations, const char *id);

/* records.c */

HwOperationRecord *hw_record_read (const HwResult *rows, guint index);
void hw_record_free (HwOperationRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwOperationRecord, hw_record_free)
/* The description that howdah/operation.h documents. */
HwJson *hw_record_describe (const HwOperationRecord *record);
HwOperationRecord *hw_operations_find (HwOperations *operations, const HwOperationKey *key,
                                       GCancellable *cancellable, GError **error);
HwOperationRecord *hw_operations_find_id (HwOperations *operations, const char *id, GError **error);
HwJson *hw_operations_get (HwOperations *operations, const HwOperationKey *key,
                           GCancellable *cancellable, GError **error);
HwJson *hw_operations_list (HwOperations *operations, HwCall *call, const char *family,
                            const HwJson *filter, GError **error);
gboolean hw_operation_fail_cancelled (GError **error);
char *hw_operation_dup_error_text (const GError *error);

/* screening.c */

/* Notes the masks under which a new operation begins, in the transaction that makes it. */
gboolean hw_screening_note_first_masks (HwConnection *store, const char *id,
                                        const HwProject *project, GError **error);
/* Notes them again, since one may have been lifted. Call it before and after each attempt. */
gboolean hw_screening_note_masks (HwAttempt *attempt, GError **error);
/* Takes out of @record what may hold a value that has been masked since, and describes the rest. */
HwJson *hw_screening_describe (HwOperations *operations, HwOperationRecord *record);

/* queue.c */

HwJson *hw_operations_start (HwOperations *operations, const HwOperationRequest *request,
                             GCancellable *cancellable, GError **error);
HwJson *hw_operations_check (HwOperations *operations, const HwOperationKey *key,
                             HwOperationAction action, GCancellable *cancellable, GError **error);
HwJson *hw_operations_retry (HwOperations *operations, const HwOperationKey *key,
                             GCancellable *cancellable, GError **error);
HwJson *hw_operations_cancel (HwOperations *operations, const HwOperationKey *key,
                              GCancellable *cancellable, GError **error);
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
/* The error for an attempt that was cut off and is the last. */
gboolean hw_recovery_fail_interrupted (const HwAttempt *attempt, GError **error);

/* attempt.c */

/* Takes @row, from claim.sql. @claimed_at is the monotonic time before the claim was sent. */
HwAttempt *hw_attempt_new (HwOperations *operations, const HwOperationKind *kind, HwResult *row,
                           gint64 claimed_at);
void hw_attempt_run (HwAttempt *attempt);
void hw_attempt_free (HwAttempt *attempt);

/* lease.c */

void hw_attempt_start_heartbeat (HwAttempt *attempt);
/* Stops the heartbeat, after a last one that carries the final progress. */
void hw_attempt_stop_heartbeat (HwAttempt *attempt);
void hw_attempt_stop (HwAttempt *attempt, HwStop reason);
HwStop hw_attempt_get_stop (HwAttempt *attempt);
/* Stops the attempt if the state of its operation or of its project calls for it. */
void hw_attempt_check_states (HwAttempt *attempt, HwOperationState state,
                              HwProjectState project_state);
/* Reads `project_status`, which claim.sql and renew.sql return. */
HwProjectState hw_attempt_read_project_state (const HwResult *row);

/* commit.c */

/* Ends what earlier holders left running in the project, and settles a commit that is in doubt. */
gboolean hw_attempt_take_over (HwAttempt *attempt, GError **error);

/* watch.c */

void hw_operations_watch (HwOperations *operations, const char *id, guint milliseconds);
/* Wakes the calls whose operations have ended. Returns whether any call was waiting. */
gboolean hw_operations_wake_watchers (HwOperations *operations);

/* await.c */

HwJson *hw_operations_await (HwOperations *operations, const char *id, GCancellable *interrupt,
                             GError **error);
/* Sees to its end each operation that this process started and no command has waited for. */
void hw_operations_await_started (HwOperations *operations);
