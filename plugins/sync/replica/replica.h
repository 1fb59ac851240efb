/* A sync that exists. Nothing remembers what is being done to it: a look holds the record of what
 * is wanted against both servers, and names the next step. So any process can go on from any crash.
 */
#pragma once

#include "target/target.h"

#define STAGE_SOURCE "source"
#define STAGE_TARGET "target"
#define COPY_AGAIN "Call resnapshot_synchronization, which copies the tables again."
#define SYNCING_REASON "its tables are being copied; see get_synchronization_status"

typedef enum {
  STEP_NONE,
  STEP_DISABLE,
  STEP_SNAPSHOT,
  STEP_CARRY,
  STEP_CHORE,
  STEP_ENABLE,
  STEP_VERIFY,
} Step;

typedef struct {
  HwPlugin *plugin;
  GCancellable *cancellable;
  const char *project_id;
  HwProject *project; /* NULL in a look at the source alone */
  char *name;         /* of the publication, the slot and the subscription */
  HwJson *record;     /* a row of howdah.syncs */

  /* What was seen. Each is NULL if its server did not answer. */
  HwConnection *source;
  HwJson *slot, *tables, *subscription;
  GError *source_failure, *target_failure;

  /* What follows from that. */
  HwJson *changes;  /* of list_changes() */
  HwJson *withheld; /* of list_withheld() */
  HwJson *progress; /* for the next look to compare with */
  HwJson *failure;  /* as hw_error_to_json() gives it, with a `stage` */
  const char *state, *pause_reason;
  gboolean copied; /* whether the wanted snapshot is whole */
  Step step;
} Look;

/* record.c */

/* Returns an empty object if the project has none. */
HwJson *record_load (HwPlugin *plugin, const char *project_id, GError **error);
/* Stores @changes, and puts them into the look's record, if the members @unchanged still are as it
 * has them. If they are not, it fails with CODE_GENERATION. */
gboolean record_save (Look *look, const HwJson *changes, const char *unchanged, GError **error);
/* Stops the sync until somebody acts. */
gboolean record_failure (Look *look, const HwJson *failure, GError **error);
/* Stores what the look has learned, and gives the project the status that suits. */
void record_progress (Look *look);
gboolean is_snapshot_due (const Look *look);

/* look.c */

/* Fails only if the store does: that a server is away is an answer. */
gboolean look_take (Look *look, HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
                    GError **error);
/* Sees only the source, and draws no conclusions. It needs no store, and takes @record. */
void look_at_source (Look *look, HwPlugin *plugin, HwJson *record, GCancellable *cancellable);
gboolean look_for_call (Look *look, HwCall *call, GError **error);
void look_clear (Look *look);
HwConnection *look_administer (const Look *look, GError **error);
/* Connects as the project's role; for @operation, if given. */
gboolean look_enter (const Look *look, HwOperation *operation, Target *target, GError **error);
gboolean has_project_status (const Look *look, const char *status);
/* Of observe-slots.sql. */
HwJson *observe_slots (const Look *look, HwConnection *source, GError **error);

/* ownership.c */

char *dup_replica_name (const HwJson *record);
/* Whether the source is the database in which the sync made its publication and its slot. */
gboolean is_same_source (const Look *look);
gboolean owns_publication (const Look *look);
gboolean has_foreign_publication (const Look *look);
/* Such a sync changes nothing by itself, on either server. */
gboolean is_restored (const Look *look);
gboolean may_feed_another_home (const Look *look);
/* These drop what is the sync's own: its slots, or those and then its publication. */
gboolean release_slots (const Look *look, GError **error);
gboolean release_source (const Look *look, GError **error);
/* Gives up all that bears the present name. The subscription must be gone. */
gboolean take_new_name (Look *look, GError **error);
/* What does the work of release_source(), for a person to run. */
char *dup_release_sql (const Look *look);

/* adopt.c */

gboolean can_adopt (const Look *look);
gboolean adopt (Look *look, GError **error);

/* protection.c */

/* The tables for whose row-level security the project is closed. */
HwJson *list_withheld (const Look *look);
/* Fails if there are any. */
gboolean check_protected (const Look *look, GError **error);
/* Returns NULL unless a table has row-level security on the source. */
char *dup_protection_warning (const Look *look);

/* judge.c */

void judge (Look *look);
HwJson *describe_failure (const char *stage, const GError *cause);
gboolean has_failure_code (const Look *look, const char *code);
/* Whether its failure is that of a server that is away, which needs nobody to act. */
gboolean is_outage (const Look *look);

/* trouble.c */

/* Fills in the look's progress. */
void weigh_progress (Look *look);
/* Whether the slot may have passed changes by: it was replaced, or moved while the stream was off.
 */
gboolean was_slot_disturbed (const Look *look);
/* Whether the source is behind what it has already sent, as after its recovery from a backup. */
gboolean was_source_rewound (const Look *look);
/* Fails if the workers have got nowhere for several looks. */
gboolean check_workers (const Look *look, GError **error);

/* status.c */

HwJson *list_valid_actions (const Look *look);
HwJson *describe_sync (const Look *look);

/* carry.c: following the source's schema. */

/* The first table with a change that can be carried over now, and the first chore that is due. */
const HwJson *find_carriable (const Look *look);
const HwJson *find_due_chore (const Look *look);
gboolean carry_changes (Look *look, HwOperation *operation, GError **error);
gboolean do_chore (Look *look, HwOperation *operation, GError **error);
/* The record's chores, and one more for each dropped column. */
HwJson *accept_drops (const Look *look);
gboolean is_drop_accepted (const Look *look, const HwJson *change);

/* verify.c: checking a copy that the source may have changed without sending rows. */

/* The first table that is in doubt and can be compared now. */
const HwJson *find_unchecked (const Look *look);
gboolean verify_table (Look *look, HwOperation *operation, GError **error);
/* Puts @table in doubt, or with NULL all. */
gboolean record_doubt (Look *look, const HwJson *table, GError **error);

/* control.c */

/* Stores @changes as record_save() does, and answers with the status that follows from them. */
gboolean change_course (HwCall *call, Look *look, HwJson *changes, const char *unchanged,
                        GError **error);

/* proposals.c */

/* Summarizes @action and pins what it would remove. Fails if something is in its way. */
gboolean propose_action (HwCall *call, const Look *look, const char *action, GError **error);

/* snapshot.c */

/* Removes the subscription and what is the sync's own on the source, and finds names that are free.
 */
gboolean tear_down (Look *look, GError **error);
gboolean begin_snapshot (Look *look, HwOperation *operation, GError **error);

/* reconcile.c */

void add_reconciler (HwPlugin *plugin);
/* Returns the operation that takes the steps, which may have been running already. */
HwJson *start_reconciling (HwPlugin *plugin, const HwProject *project, GError **error);
gboolean switch_replica (const Look *look, gboolean enabled, GError **error);

/* watch.c */

void add_watch (HwPlugin *plugin);
/* Has the watch go on after this process has ended. */
void start_daemon (HwPlugin *plugin);
/* Returns NULL unless the source keeps more WAL for @slot than it should. */
char *dup_retention_warning (const State *state, const HwJson *slot);

/* interface.c */

void add_interface (HwPlugin *plugin);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Look, look_clear)
