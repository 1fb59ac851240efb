/* What the files that decide on masks share.
 *
 * A pattern names columns, and names change. So each project has a guard, which surveys the
 * database's catalog now and then, and keeps a sighting of every column that a pattern has matched.
 * A sighting masks its column, whatever that is called since, for as long as some pattern matches
 * the name that it began with. The memory keeps the sightings for other processes. */
#pragma once

#include "masking/masking.h"
#include "private/mask-private.h"

#define HW_CODE_MASKS_UNREADABLE "MASKS_UNREADABLE"

typedef struct HwGuard HwGuard;
typedef struct HwPatrol HwPatrol;
typedef struct HwReloader HwReloader;

struct HwMasking {
  HwServer *server;
  HwReloader *reloader;
  HwPatrol *patrol; /* while the process serves */

  GMutex mutex; /* taken before a guard's */
  GPtrArray *patterns;
  GHashTable *guards; /* by project id; they last as long as the masking does */
};

/* masking.c */

const char *hw_masking_sql (const char *file);
/* An array of patterns is replaced, and never changed. */
GPtrArray *hw_masking_ref_patterns (HwMasking *masking);
void hw_masking_put_patterns (HwMasking *masking, GPtrArray *patterns);
HwGuard *hw_masking_find_guard (HwMasking *masking, const HwProject *project);

/* pattern.c: one schema.table.column of a group */

typedef struct {
  char *group;
  char *project; /* in folded case, or NULL for all */
  char *text;
  HwMask *mask;
} HwPattern;

GPtrArray *hw_patterns_new (void);
/* Adds those of a group's `columns` to @patterns. */
gboolean hw_patterns_parse (const char *group, const char *list, GPtrArray *patterns,
                            GError **error);
GPtrArray *hw_patterns_read (const HwConfig *config, GError **error);
/* Those of @first that @second lacks. */
GPtrArray *hw_patterns_subtract (const GPtrArray *first, const GPtrArray *second);
GPtrArray *hw_patterns_unite (const GPtrArray *first, const GPtrArray *second);
/* The HwMasks of @patterns. */
GPtrArray *hw_patterns_list_masks (const GPtrArray *patterns);
gboolean hw_patterns_have_project (const GPtrArray *patterns, const char *project);
void hw_patterns_add (GPtrArray *patterns, const HwPattern *pattern);
gboolean hw_pattern_names_project (const HwPattern *pattern, const HwProject *project);

/* reload.c: howdah.conf as it changes */

/* Gives @masking its first patterns. */
HwReloader *hw_reloader_new (HwMasking *masking, GError **error);
void hw_reloader_check (HwReloader *reloader);
void hw_reloader_free (HwReloader *reloader);

/* catalog.c: the users' columns at one moment */

typedef struct {
  guint32 oid;
  HwJson *description; /* a row of list-columns.sql, which the names below point into */
  const char *schema;
  const char *name;
  const HwJson *columns;
  GArray *heirs; /* of HwCatalogHeir */
} HwCatalogTable;

typedef struct {
  const HwCatalogTable *table; /* NULL if there is no such column */
  guint position;
} HwCatalogColumn;

/* A column that holds another's values: a partition's or a child's, a foreign key's, or one that is
 * generated. It still holds them when that tie is cut. */
typedef struct {
  guint source_position;
  HwCatalogColumn column;
} HwCatalogHeir;

typedef struct {
  GPtrArray *tables;
  GHashTable *by_oid;
  GHashTable *by_name;
} HwCatalogSnapshot;

/* One row, with the `database` and the `stamp` of stamp-catalog.sql. */
HwResult *hw_snapshot_stamp (HwConnection *connection, const char *place, gboolean *anonymous,
                             GError **error);
HwCatalogSnapshot *hw_snapshot_take (HwConnection *connection, GError **error);
void hw_snapshot_free (HwCatalogSnapshot *snapshot);
const HwCatalogTable *hw_snapshot_find_table (const HwCatalogSnapshot *snapshot,
                                              const HwColumnName *name);
HwCatalogColumn hw_snapshot_find_id (const HwCatalogSnapshot *snapshot, HwColumnId id);
/* @table may be NULL. */
HwCatalogColumn hw_catalog_table_find_column (const HwCatalogTable *table, const char *name);
HwColumnId hw_catalog_column_get_id (HwCatalogColumn column);
/* The names are borrowed. */
HwColumnName hw_catalog_column_get_name (HwCatalogColumn column);
/* A hash of the names of the table's other columns, and of where this one stands among them. */
char *hw_catalog_column_dup_neighbours (HwCatalogColumn column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCatalogSnapshot, hw_snapshot_free)

/* sighting.c */

typedef struct {
  char *place;         /* where the database is found, which stays when it is restored */
  char *database;      /* whose OIDs these are, which does not */
  HwColumnName origin; /* as a pattern first matched it */
  HwColumnName name;
  HwColumnId id;    /* none for a name that the column once had */
  gboolean heir;    /* of another masked column */
  guint position;   /* with the neighbours, for knowing it again under other OIDs */
  char *neighbours; /* or NULL */
} HwSighting;

/* A set of sightings is a table from each one's JSON text to itself. */
GHashTable *hw_sightings_new (void);
void hw_sightings_add (GHashTable *sightings, const HwSighting *sighting);
void hw_sightings_add_all (GHashTable *sightings, GHashTable *others);
/* FALSE if @json is not a sighting. */
gboolean hw_sightings_add_json (GHashTable *sightings, const HwJson *json);
/* Those whose origin one of the HwMasks matches, and that are of @place unless that is NULL. */
GHashTable *hw_sightings_select (GHashTable *sightings, const GPtrArray *masks, const char *place);
/* The origin as text that the memory can keep. */
char *hw_sighting_dup_origin_text (const HwSighting *sighting);

/* tracking.c: from earlier sightings to the present ones */

typedef struct {
  const HwCatalogSnapshot *snapshot;
  const char *place;
  const char *database;
  const GPtrArray *masks;
} HwScene;

typedef struct {
  GHashTable *sightings;
  GArray *masked;      /* of HwMaskedColumn */
  GHashTable *notices; /* from a sentence for the operator to its hint */
} HwTracks;

void hw_tracks_follow (HwTracks *tracks, const HwScene *scene, GHashTable *earlier);
void hw_tracks_clear (HwTracks *tracks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwTracks, hw_tracks_clear)

/* memory.c: what outlasts the process */

typedef struct {
  GHashTable *in_home;
  GHashTable *in_store; /* NULL for a database that the store knows nothing of */
} HwRecollection;

/* A text that changes when the sightings do. */
char *hw_memory_dup_stamp (HwServer *server, gboolean with_store, GCancellable *cancellable,
                           GError **error);
gboolean hw_memory_recall (HwServer *server, gboolean with_store, HwRecollection *recollection,
                           GCancellable *cancellable, GError **error);
/* Puts @sightings in the place of those in @recollection that are about @scene. */
gboolean hw_memory_revise (HwServer *server, const HwRecollection *recollection,
                           const HwScene *scene, GHashTable *sightings, GError **error);
void hw_recollection_clear (HwRecollection *recollection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwRecollection, hw_recollection_clear)
/* What howdah.conf was like when it was last whole. Its text is not kept, as it may have secrets.
 */
typedef struct {
  gboolean has_settings; /* other than masks */
  gboolean ends_line;
} HwOutline;
/* The patterns that were last in force in this home, and the @outline of the file that had them. */
GPtrArray *hw_memory_recall_patterns (HwServer *server, HwOutline *outline, GError **error);
/* Writes nothing if the home has that @outline, or has no patterns. */
gboolean hw_memory_keep_outline (HwServer *server, HwOutline outline, GError **error);
/* Also forgets whatever rested on other patterns. It never asks the store. */
gboolean hw_memory_keep_patterns (HwServer *server, const GPtrArray *patterns, GError **error);
/* Notes that the @groups, an array of names, hold for a project. Returns all that do. */
HwJson *hw_memory_recall_groups (HwServer *server, const char *project_id, const char *place,
                                 const HwJson *groups, GError **error);

/* guard.c and survey.c: one project's masks */

HwGuard *hw_guard_new (HwServer *server, GPtrArray *patterns);
void hw_guard_free (HwGuard *guard);
void hw_guard_cover (HwGuard *guard, HwPool *pool);
/* Takes the patterns of all groups. It never blocks. */
void hw_guard_put_patterns (HwGuard *guard, GPtrArray *patterns);
void hw_guard_follow (HwGuard *guard, const HwProject *project, guint generation);
gboolean hw_guard_holds (HwGuard *guard, const HwPattern *pattern);
/* Whether @pattern has matched a column that is still there. */
gboolean hw_guard_has_matched (HwGuard *guard, const HwPattern *pattern);
void hw_guard_report (HwGuard *guard, HwMaskingFindingFunc report, gpointer data);
/* Surveys a database that nobody has asked about lately, if that is due. Returns whether it was. */
gboolean hw_guard_patrol (HwGuard *guard, GCancellable *cancellable);
/* Surveys once more, if this process has used the database. */
void hw_guard_finish (HwGuard *guard);

/* patrol.c: the threads of a process that serves */

HwPatrol *hw_patrol_start (HwMasking *masking);
void hw_patrol_free (HwPatrol *patrol);
