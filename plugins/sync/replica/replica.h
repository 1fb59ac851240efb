/* A sync that exists. Nothing remembers what is being done to it. Instead, each observation holds
 * the record of what is wanted against both servers, and names the next step. So any process can go
 * on from any crash. */
#pragma once

#include "record.h"
#include "target/target.h"

#define COPY_AGAIN "Call resnapshot_synchronization, which copies the tables again."
#define SYNCING_REASON "its tables are being copied; see get_synchronization_status"

typedef enum {
  STEP_NONE,
  STEP_DISABLE,
  STEP_SNAPSHOT,
  STEP_ALTER,
  STEP_DEFERRED,
  STEP_ENABLE,
  STEP_VERIFY,
} Step;

typedef enum {
  PAUSE_NONE,
  PAUSE_REQUESTED,
  PAUSE_STORAGE_LIMIT,
} PauseReason;

/* What a caller can do to a sync. */
typedef enum {
  ACTION_PAUSE,
  ACTION_RESUME,
  ACTION_RETRY,
  ACTION_RESNAPSHOT,
  N_ACTIONS,
} Action;

/* The sync's slot, and what else observe-slots.sql finds on the source. Positions count bytes of
 * WAL. All is zero if the source did not answer. */
typedef struct {
  gboolean answered;
  char *origin;         /* tells the source's database from any other */
  char *server_started; /* tells its server from a clone */
  gboolean unlimited_wal;
  char *publication;   /* the oid of the one that bears the sync's name, or NULL */
  gboolean name_taken; /* by a slot of any database */
  gint64 position;
  gint64 described_at; /* the position just after the tables were described */

  gboolean exists;
  gboolean sound; /* it exists, and has lost no WAL */
  gboolean active;
  gint64 sender;           /* the id of the process that holds it, or 0 */
  gboolean counts_decoded; /* whether the source has statistics for it */
  gint64 decoded;
  gint64 confirmed; /* 0 while there is no such position, and so no lag */
  gint64 lag;
  HwJson *lag_seconds; /* a number, or NULL */

  gboolean retains_wal; /* the slot does, or one of those that copy its tables */
  gint64 retained;
  HwJson *abandoned; /* the names of the project's idle slots from other homes */
} Slot;

/* What observe-subscription.sql finds in the project. All is zero if its server did not answer. */
typedef struct {
  gboolean answered;
  gboolean exists;
  gboolean enabled;
  gboolean detached; /* it has no slot, as after a restore */
  gboolean running;
  gboolean counts_errors; /* whether the server has statistics for it */
  gint64 errors;
  char *copy_slots;
  HwJson *tables;
  gint64 ready; /* how many of those are copied */
} Subscription;

/* A sync as one observation has found it. */
typedef struct {
  HwPlugin *plugin;
  GCancellable *cancellable;
  const char *project_id;
  HwProject *project; /* NULL if only the source was observed */
  char *name;         /* of the publication, the slot and the subscription */
  Record *record;

  /* What the servers said. */
  HwConnection *source;
  Slot slot;
  HwJson *tables; /* the source's, or NULL if it did not answer */
  Subscription subscription;
  GError *source_failure;
  GError *target_failure;

  /* What follows from that. */
  GPtrArray *changes; /* of list_changes() */
  HwJson *withheld;   /* of list_withheld() */
  Progress progress;
  Failure *failure; /* NULL if all is well */
  SyncState state;
  PauseReason pause_reason;
  gboolean copied; /* whether the wanted snapshot is whole */
  Step step;

  /* Why those findings were not stored. The next observation finds them again. */
  GError *store_failure;
} Replica;

/* observe.c */

/* Fails only if the store does: that a server is away is an answer. */
gboolean replica_observe (Replica *replica, HwPlugin *plugin, const char *project_id,
                          GCancellable *cancellable, GError **error);
gboolean replica_observe_for_call (Replica *replica, HwCall *call, GError **error);
/* Observes only the source, and draws no conclusions. It needs no store, and takes @record. */
void replica_observe_source (Replica *replica, HwPlugin *plugin, Record *record,
                             GCancellable *cancellable);
void replica_clear (Replica *replica);
/* Returns the administrator's connection to the project's database, in a transaction. */
HwConnection *replica_administer (const Replica *replica, GError **error);
/* Connects as the project's role; for @operation, if given. */
gboolean replica_open_target (const Replica *replica, HwOperation *operation, Target *target,
                              GError **error);
gboolean has_project_state (const Replica *replica, HwProjectState state);
/* These replace what @slot or @subscription held, unless they fail. */
gboolean observe_slot (const Replica *replica, HwConnection *source, Slot *slot, GError **error);
gboolean observe_subscription (const Replica *replica, HwConnection *admin,
                               Subscription *subscription, GError **error);
void slot_clear (Slot *slot);
void subscription_clear (Subscription *subscription);

/* store.c */

Record *load_record (HwPlugin *plugin, const char *project_id, GError **error);
/* Stores the @changed fields of @changes, and puts copies of them into the replica's record. It
 * fails with CODE_GENERATION unless the store still has the @expected fields as that record does.
 * @changes is only borrowed, and needs no other members. */
gboolean save_record (Replica *replica, const Record *changes, Fields changed, Fields expected,
                      GError **error);
/* Stops the sync until somebody acts. */
gboolean save_failure (Replica *replica, Stage stage, const GError *cause, GError **error);
/* Stores what the observation has found, and gives the project the state that suits. */
gboolean save_findings (Replica *replica, GError **error);

/* state.c */

/* Fills in what follows from the observation. */
void derive_state (Replica *replica);
gboolean is_snapshot_due (const Replica *replica);
gboolean has_failure (const Replica *replica, FailureKind kind);
/* Whether its failure is that of a server that is away, which needs nobody to act. */
gboolean is_outage (const Replica *replica);

/* progress.c */

Progress measure_progress (const Replica *replica);
/* Whether the slot may have passed changes by: it was replaced, or moved while the stream was off.
 */
gboolean was_slot_disturbed (const Replica *replica);
/* Whether the source is behind what it has already sent, as after its recovery from a backup. */
gboolean was_source_rewound (const Replica *replica);
/* Fails if the workers have got nowhere in several observations. */
gboolean check_workers (const Replica *replica, GError **error);

/* ownership.c */

char *dup_replica_name (const Record *record);
/* Whether the source is the database in which the sync made its publication and its slot. */
gboolean is_same_source (const Replica *replica);
gboolean owns_publication (const Replica *replica);
gboolean has_foreign_publication (const Replica *replica);
/* Such a sync changes nothing by itself, on either server. */
gboolean is_restored (const Replica *replica);
gboolean may_feed_another_home (const Replica *replica);
/* These drop what is the sync's own: its slots, or those and then its publication. */
gboolean release_slots (const Replica *replica, GError **error);
gboolean release_source (const Replica *replica, GError **error);
/* Gives up all that bears the present name. The subscription must be gone. */
gboolean take_new_name (Replica *replica, GError **error);
/* What does the work of release_source(), for a person to run. */
char *dup_release_sql (const Replica *replica);

/* upgrade.c */

gboolean can_upgrade_record (const Replica *replica);
gboolean upgrade_record (Replica *replica, GError **error);

/* row-security.c */

/* The tables for whose row-level security the project is closed. */
HwJson *list_withheld (const Replica *replica);
/* Fails if there are any. */
gboolean check_row_security (const Replica *replica, GError **error);
/* Returns NULL unless a table has row-level security on the source. */
char *dup_row_security_warning (const Replica *replica);

/* status.c */

const char *get_action_name (Action action);
gboolean is_action_valid (const Replica *replica, Action action);
HwJson *list_valid_actions (const Replica *replica);

/* schema.c: following the source's schema. */

/* The mirror's first entry that can be given the source's new columns or labels now. */
const HwJson *find_alterable_table (const Replica *replica);
gboolean alter_table (Replica *replica, HwOperation *operation, GError **error);
const Deferred *find_due_deferred (const Replica *replica);
gboolean run_deferred (Replica *replica, HwOperation *operation, GError **error);
/* The record's deferred work, and a drop for each column that the source has dropped. */
GPtrArray *accept_drops (const Replica *replica);
gboolean is_drop_accepted (const Replica *replica, const Change *change);

/* verify.c: checking a copy that the source may have changed without sending rows. */

/* The mirror's first entry that is unchecked and can be compared now. */
const HwJson *find_unchecked (const Replica *replica);
gboolean verify_table (Replica *replica, HwOperation *operation, GError **error);
/* Has @table compared with the source again, or with NULL all tables. */
gboolean mark_unchecked (Replica *replica, const HwJson *table, GError **error);

/* control.c */

/* Stores @changes as the next generation, and answers with the status that follows from them. */
gboolean reconfigure (HwCall *call, Replica *replica, const Record *changes, Fields changed,
                      Fields expected, GError **error);

/* proposals.c */

/* Summarizes @action and pins what it would remove. Fails if something is in its way. */
gboolean propose_action (HwCall *call, const Replica *replica, Action action, GError **error);

/* snapshot.c */

/* Removes the subscription and what is the sync's own on the source, and finds names that are free.
 */
gboolean tear_down (Replica *replica, GError **error);
gboolean begin_snapshot (Replica *replica, HwOperation *operation, GError **error);

/* reconcile.c */

void add_reconciler (HwPlugin *plugin);
/* Returns the operation that takes the steps. Whoever has changed what is wanted joins it. */
HwJson *start_reconciling (HwPlugin *plugin, const HwProject *project, HwOperationFlags flags,
                           GError **error);
gboolean switch_replica (const Replica *replica, gboolean enabled, GError **error);

/* watch.c */

void add_watch (HwPlugin *plugin);
/* Has the watch go on after this process has ended. */
void start_daemon (HwPlugin *plugin);
/* Returns NULL unless the source keeps more WAL for @slot than it should. */
char *dup_retention_warning (const State *state, const Slot *slot);

/* interface.c */

void add_interface (HwPlugin *plugin);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Replica, replica_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slot, slot_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Subscription, subscription_clear)
