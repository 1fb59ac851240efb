/* A sync's row in howdah.syncs: what is wanted of the sync, and what its two servers cannot tell.
 * The store has the row as JSON, and only record.c knows the keys of that form. */
#pragma once

#include "sync.h"

typedef enum {
  STATE_UNKNOWN, /* it has not been observed since its progress was reset */
  STATE_INITIALIZING,
  STATE_SNAPSHOTTING,
  STATE_RESYNCING,
  STATE_CATCHING_UP,
  STATE_STREAMING,
  STATE_PAUSED,
  STATE_FAILED,
} SyncState;

typedef enum {
  DESIRED_RUNNING,
  DESIRED_PAUSED,
} DesiredState;

/* Where a sync has failed. */
typedef enum {
  /* What an observation finds. */
  STAGE_SOURCE,
  STAGE_TARGET,
  STAGE_REPLICATION,
  STAGE_SCHEMA,
  STAGE_SNAPSHOT,
  STAGE_APPLY,
  STAGE_ROW_SECURITY,
  STAGE_RETENTION,
  /* The reconciler's steps. */
  STAGE_PAUSING,
  STAGE_PREPARING,
  STAGE_ALTERING,
  STAGE_FOLLOWING_COLUMNS,
  STAGE_STARTING,
  STAGE_COMPARING,
} Stage;

/* The kinds of failure that decide what a sync does next. Each stands for an error code. */
typedef enum {
  FAILURE_OTHER,
  FAILURE_APPLY,
  FAILURE_DRIFT,
  FAILURE_NEEDS_SNAPSHOT,
  FAILURE_ROW_SECURITY,
} FailureKind;

typedef struct {
  Stage stage;
  FailureKind kind;
  char *code;
  char *message;
  char *hint;
  char *variant; /* may be NULL, like the details */
  HwJson *details;
  gboolean retryable;
} Failure;

typedef enum {
  DEFERRED_FILL, /* copy an added column's values from the source */
  DEFERRED_DROP,
} DeferredKind;

/* Work on a column that must wait until the stream has brought every row from before its change. */
typedef struct {
  DeferredKind kind;
  HwJson *table; /* of dup_table_name() */
  char *column;
  gint64 after; /* the position that the stream must have confirmed */
} Deferred;

/* The names in use, and what they stood for when the sync made them. Each may be NULL. */
typedef struct {
  char *name;
  char *origin;      /* tells the source's database from any other */
  char *publication; /* its oid */
} Ownership;

/* The risks that the operator has accepted. */
typedef struct {
  gboolean unlimited_wal;
  HwJson *row_security; /* the names of tables, or NULL */
} Acceptance;

/* How the slot stood when both servers last answered. */
typedef struct {
  gboolean is_known;
  gint64 confirmed;
  gint64 decoded;
  gint64 sender;
  gint64 errors; /* the subscription's */
  gboolean moving;
} SlotReading;

/* What one observation leaves for the next to compare with. */
typedef struct {
  SyncState state;
  /* The position that the stream must reach to count as streaming; 0 until the stream flows. */
  gboolean has_goal;
  gint64 goal;
  /* What moves while the workers get anywhere: the tables copied, and later the position. */
  gboolean has_mark;
  gint64 mark;
  gint64 errors;
  gint64 error_streak; /* how often the errors have risen since the mark last moved */
  gint64 absent_since; /* when the worker was first missed, in seconds of Unix time, or 0 */
  SlotReading slot;
} Progress;

typedef struct {
  char *project_id; /* NULL if the project has no sync */
  char *secret;     /* the source's URL, sealed */
  HwJson *source;   /* those settings of the URL that may be shown */
  DesiredState desired_state;
  gint64 generation;

  /* The numbers of the snapshot that is wanted, of the last one begun, and of the last one ended.
   */
  gint64 wanted;
  gint64 begun;
  gint64 copied;

  HwJson *mirror;      /* see source/source.h */
  GPtrArray *deferred; /* of Deferred */
  char *copy_slots;    /* matches the slots that PostgreSQL makes while it copies; may be NULL */
  Progress progress;
  Failure *failure; /* one that stops the sync until somebody acts, or NULL */
  Acceptance accepted;
  HwJson *withheld; /* the tables whose row-level security nobody has accepted */

  /* A record of release 1.1 has NULL and FALSE here until upgrade.c completes it. */
  Ownership *made;
  gboolean copies_known;

  gboolean restored; /* from a backup, so that the stream may be another home's */
  gboolean watched;  /* some process has promised to observe it soon */
} Record;

/* The parts of a record that can be changed. */
typedef enum {
  FIELD_SECRET = 1 << 0,
  FIELD_SOURCE = 1 << 1,
  FIELD_DESIRED_STATE = 1 << 2,
  FIELD_GENERATION = 1 << 3,
  FIELD_WANTED = 1 << 4,
  FIELD_BEGUN = 1 << 5,
  FIELD_COPIED = 1 << 6,
  FIELD_MIRROR = 1 << 7,
  FIELD_DEFERRED = 1 << 8,
  FIELD_COPY_SLOTS = 1 << 9,
  FIELD_PROGRESS = 1 << 10,
  FIELD_FAILURE = 1 << 11,
  FIELD_ACCEPTED = 1 << 12,
  FIELD_WITHHELD = 1 << 13,
  FIELD_MADE = 1 << 14,
  FIELD_COPIES_KNOWN = 1 << 15,
  FIELD_RESTORED = 1 << 16,
  ALL_FIELDS = (1 << 17) - 1,
} Fields;

/* record.c */

/* A column that @row lacks is read as empty. */
Record *record_from_json (const HwJson *row);
/* Returns the columns that hold @fields. It reads no other member, so the others may be unset. */
HwJson *record_to_json (const Record *record, Fields fields);
/* Gives @record copies of the @fields of @changes. */
void record_update (Record *record, const Record *changes, Fields fields);
void record_free (Record *record);

Failure *failure_new (Stage stage, const GError *cause);
Failure *failure_copy (const Failure *failure);
/* As hw_error_to_json() gives an error, with a `stage`. */
HwJson *failure_to_json (const Failure *failure);
void failure_free (Failure *failure);

GPtrArray *deferred_list_new (void);
/* The copy lacks @except, which may be NULL. */
GPtrArray *deferred_list_copy (const GPtrArray *list, const Deferred *except);
void deferred_list_add (GPtrArray *list, DeferredKind kind, const HwJson *table, const char *column,
                        gint64 after);

/* The names that are stored and shown. That of STATE_UNKNOWN is NULL. */
const char *get_state_name (SyncState state);
const char *get_desired_state_name (DesiredState state);
const char *get_stage_name (Stage stage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Failure, failure_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Record, record_free)
