/* A sync that exists. Nothing remembers what is being done to it: a look holds the record of what
 * is wanted against both servers, and names the next step. So any process can go on from any crash.
 */
#pragma once

#include "target/target.h"

#define STAGE_SOURCE "source"
#define STAGE_TARGET "target"
#define SYNCING_REASON "its tables are being copied; see get_synchronization_status"

typedef enum {
  STEP_NONE,
  STEP_DISABLE,
  STEP_SNAPSHOT,
  STEP_CARRY,
  STEP_CHORE,
  STEP_ENABLE,
} Step;

typedef struct {
  HwPlugin *plugin;
  GCancellable *cancellable;
  HwProject *project;
  char *name;     /* of the publication, the slot and the subscription */
  HwJson *record; /* a row of howdah.syncs */

  /* What was seen. Each is NULL if its server did not answer. */
  HwConnection *source;
  HwJson *slot, *tables, *subscription;
  GError *source_failure, *target_failure;

  /* What follows from that. */
  HwJson *changes;  /* of list_changes() */
  HwJson *progress; /* for the next look to compare with */
  HwJson *failure;  /* as hw_error_to_json() gives it, with a `stage` */
  const char *state, *pause_reason;
  gboolean copied; /* whether the wanted snapshot is whole */
  Step step;
} Look;

/* record.c */

char *dup_replica_name (const char *project_id);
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
gboolean look_for_call (Look *look, HwCall *call, GError **error);
void look_clear (Look *look);
HwConnection *look_administer (const Look *look, GError **error);
gboolean has_project_status (const Look *look, const char *status);
/* Of observe-slots.sql. @record needs only `project_id` and `copy_slots`. */
HwJson *observe_slots (HwPlugin *plugin, HwConnection *source, const HwJson *record,
                       GError **error);

/* judge.c */

void judge (Look *look);
HwJson *describe_failure (const char *stage, const GError *cause);
gboolean has_failure_code (const Look *look, const char *code);
/* Whether its failure is that of a server that is away, which needs nobody to act. */
gboolean is_outage (const Look *look);

/* trouble.c */

/* Fills in the look's progress. */
void weigh_progress (Look *look);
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

/* snapshot.c */

gboolean begin_snapshot (Look *look, HwOperation *operation, GError **error);

/* reconcile.c */

void add_reconciler (HwPlugin *plugin);
/* Returns the operation that takes the steps, which may have been running already. */
HwJson *start_reconciling (HwPlugin *plugin, const HwProject *project, GError **error);
gboolean switch_replica (const Look *look, gboolean enabled, GError **error);

/* watch.c */

void add_watch (HwPlugin *plugin);
/* Returns NULL unless the source keeps more WAL for @slot than it should. */
char *dup_retention_warning (const State *state, const HwJson *slot);

/* interface.c */

void add_interface (HwPlugin *plugin);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Look, look_clear)
