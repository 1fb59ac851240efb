/* What the files that decide on masks share.
 *
 * A pattern names columns, and names change. So each project's masks are refreshed from the
 * database's catalog now and then, and every column that a pattern has matched is tracked. A
 * tracked column is masked, whatever it is called since, for as long as some pattern matches the
 * name that it began with. The storage keeps the tracked columns for other processes. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/masking.h>

#define CODE_MASKS_UNREADABLE "MASKS_UNREADABLE"
#define HEALTH_SUBJECT "masking"

typedef struct Monitor Monitor;
typedef struct ProjectMasks ProjectMasks;
typedef struct Reloader Reloader;

typedef struct {
  HwMaskingInterface interface; /* first, so that the interface is its Masking */
  HwPlugin *plugin;
  HwHost *host;
  Reloader *reloader;
  Monitor *monitor;
  gboolean serving; /* atomic */

  GMutex mutex; /* taken before a project's */
  GPtrArray *patterns;
  GHashTable *projects; /* ProjectMasks by project id; they last as long as the plugin does */
} Masking;

/* plugin.c */

/* An array of patterns is replaced, and never changed. */
GPtrArray *masking_ref_patterns (Masking *masking);
void masking_put_patterns (Masking *masking, GPtrArray *patterns);
/* Every project that the host has handed out is found. */
ProjectMasks *masking_find_project (Masking *masking, const char *id);

/* pattern.c: one schema.table.column of a group */

typedef struct {
  char *group;
  char *project; /* in folded case, or NULL for all */
  char *text;
  GStrv globs; /* the schema's, the table's and the column's */
  char *key;   /* equal for patterns that match the same names */
} Pattern;

GPtrArray *patterns_new (void);
/* Adds those of a group's `columns` to @patterns. */
gboolean patterns_parse (const char *group, const char *list, GPtrArray *patterns, GError **error);
GPtrArray *patterns_read (const HwConfiguration *configuration, GError **error);
/* Those of @first that @second lacks. */
GPtrArray *patterns_subtract (const GPtrArray *first, const GPtrArray *second);
GPtrArray *patterns_unite (const GPtrArray *first, const GPtrArray *second);
/* An array with an HwMask for each of @patterns. */
GPtrArray *patterns_compile (const GPtrArray *patterns);
gboolean patterns_have_project (const GPtrArray *patterns, const char *project);
void patterns_add (GPtrArray *patterns, const Pattern *pattern);
gboolean pattern_names_project (const Pattern *pattern, const HwProject *project);

/* reload.c: howdah.conf as it changes */

/* Gives @masking its first patterns. */
Reloader *reloader_new (Masking *masking, GError **error);
void reloader_check (Reloader *reloader);
void reloader_free (Reloader *reloader);

/* catalog.c: the users' columns at one moment */

typedef struct {
  guint32 oid;
  HwJson *description; /* a row of list-columns.sql, which the names below point into */
  const char *schema;
  const char *name;
  const HwJson *columns;
  GArray *derived; /* of DerivedColumn */
} CatalogTable;

typedef struct {
  const CatalogTable *table; /* NULL if there is no such column */
  guint position;
} CatalogColumn;

/* A column that holds another's values: a partition's or a child's, a foreign key's, or one that is
 * generated. It still holds them when that tie is cut. */
typedef struct {
  guint source_position;
  CatalogColumn column;
} DerivedColumn;

typedef struct {
  GPtrArray *tables;
  GHashTable *by_oid;
  GHashTable *by_name;
} Catalog;

/* One row, with the `database` and the `stamp` of stamp-catalog.sql. Sets *anonymous once the
 * server has kept its identity to itself, and then takes @location for that. */
HwResult *catalog_read_stamp (HwPlugin *plugin, HwConnection *connection, const char *location,
                              gboolean *anonymous, GError **error);
Catalog *catalog_read (HwPlugin *plugin, HwConnection *connection, GError **error);
void catalog_free (Catalog *catalog);
const CatalogTable *catalog_find_table (const Catalog *catalog, const HwColumnName *name);
CatalogColumn catalog_find_id (const Catalog *catalog, HwColumnId id);
/* @table may be NULL. */
CatalogColumn catalog_table_find_column (const CatalogTable *table, const char *name);
HwColumnId catalog_column_get_id (CatalogColumn column);
/* The names are borrowed. */
HwColumnName catalog_column_get_name (CatalogColumn column);
/* A hash of the names of the table's other columns, and of where this one stands among them. */
char *catalog_column_dup_neighbours (CatalogColumn column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Catalog, catalog_free)

/* tracked-column.c */

typedef struct {
  const char *location; /* where the database is found, which stays when it is restored */
  const char *database; /* whose OIDs these are, which does not */
  HwColumnName origin;  /* as a pattern first matched it */
  HwColumnName name;
  HwColumnId id;          /* none for a name that the column once had */
  gboolean derived;       /* from another masked column */
  guint position;         /* with the neighbours, for knowing it again under other OIDs */
  const char *neighbours; /* or NULL */
} TrackedColumn;

/* A set of tracked columns is a table from each one's JSON text to itself. */
GHashTable *tracked_columns_new (void);
/* Copies @column, and returns whether it is new to the set. */
gboolean tracked_columns_add (GHashTable *columns, const TrackedColumn *column);
void tracked_columns_add_all (GHashTable *columns, GHashTable *others);
/* FALSE if @json is not a tracked column. */
gboolean tracked_columns_add_json (GHashTable *columns, const HwJson *json);
/* Those whose origin one of the HwMasks matches, and that are at @location unless that is NULL. */
GHashTable *tracked_columns_select (GHashTable *columns, const GPtrArray *masks,
                                    const char *location);
/* The borrowed texts of those in @first that @second lacks. */
GPtrArray *tracked_columns_subtract (GHashTable *first, GHashTable *second);
/* The origin as the storage keeps it. */
char *tracked_column_dup_origin_text (const TrackedColumn *column);

/* tracking.c: from the columns that were tracked before to the present ones */

typedef struct {
  const Catalog *catalog;
  const char *location;
  const char *database;
  const GPtrArray *masks;
} TrackingScope;

typedef struct {
  GHashTable *columns;
  GArray *masked;      /* of HwMaskedColumn, with names borrowed from what it was given */
  GHashTable *notices; /* from a sentence for the operator to its hint */
} TrackingResult;

void track_columns (const TrackingScope *scope, GHashTable *earlier, TrackingResult *result);
void tracking_result_clear (TrackingResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TrackingResult, tracking_result_clear)

/* storage.c: what outlasts the process */

typedef struct {
  GHashTable *in_home;
  GHashTable *in_store; /* NULL for a database that the store knows nothing of */
} StoredColumns;

/* What howdah.conf was like when it was last whole. Its text is not kept, as it may have secrets.
 */
typedef struct {
  gboolean has_settings; /* other than masks */
  gboolean ends_line;
} FileTraits;

/* A text that changes when the stored columns do. */
char *storage_dup_stamp (Masking *masking, gboolean with_store, GError **error);
gboolean storage_load_columns (Masking *masking, gboolean with_store, StoredColumns *stored,
                               GError **error);
/* Puts @columns in the place of those in @stored that are within @scope. */
gboolean storage_save_columns (Masking *masking, const StoredColumns *stored,
                               const TrackingScope *scope, GHashTable *columns, GError **error);
void stored_columns_clear (StoredColumns *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StoredColumns, stored_columns_clear)
/* The patterns that were last in force in this home, and the @traits of the file that had them. */
GPtrArray *storage_load_patterns (Masking *masking, FileTraits *traits, GError **error);
/* Writes nothing if the home has those @traits, or has no patterns. */
gboolean storage_save_traits (Masking *masking, FileTraits traits, GError **error);
/* Also forgets whatever rested on other patterns. It never asks the store. */
gboolean storage_save_patterns (Masking *masking, const GPtrArray *patterns, GError **error);
/* Notes that the @groups, an array of names, hold for a project. Returns all that do. */
HwJson *storage_merge_groups (Masking *masking, const char *project_id, const char *location,
                              const HwJson *groups, GError **error);

/* project-masks.c: the patterns that hold for one project */

/* Until it has been updated, the @patterns of every group hold. */
ProjectMasks *project_masks_new (Masking *masking, const HwProject *project, HwMaskSet *set,
                                 GPtrArray *patterns);
void project_masks_free (ProjectMasks *self);
/* Takes the patterns of all groups. It never blocks. */
void project_masks_put_patterns (ProjectMasks *self, GPtrArray *patterns);
/* Works out which groups hold for @project as it is named now. That may ask the store, once for
 * each @generation of the projects. */
void project_masks_update (ProjectMasks *self, const HwProject *project, guint generation);
gboolean project_masks_holds (ProjectMasks *self, const Pattern *pattern);
/* Whether @pattern has matched a column that is still there. */
gboolean project_masks_has_matched (ProjectMasks *self, const Pattern *pattern);
void project_masks_report (ProjectMasks *self, HwHealth *health);

/* refresh.c: the columns that are masked in one project */

/* As the interface's refresh. */
gboolean refresh_for_loan (ProjectMasks *self, HwConnection *connection, gboolean discovered,
                           GError **error);
/* Refreshes a database that no call has used lately, if that is due. Returns whether it was. */
gboolean refresh_if_idle (ProjectMasks *self, GCancellable *cancellable);
/* Refreshes once more if this process has used the database, since it may have made columns. */
void refresh_at_exit (ProjectMasks *self);

/* monitor.c: the threads of a process that serves */

Monitor *monitor_start (Masking *masking, const char *only_project_id);
void monitor_free (Monitor *monitor);

/* health.c */

void check_health (HwPlugin *plugin, HwHealth *health, GCancellable *cancellable);
