/* What the files of this folder do with a collection. */
#pragma once

#include "record.h"

#define COLLECTIONS "howdah.context_collections"
#define CODE_NOT_READY "CONTEXT_COLLECTION_NOT_READY"
#define CODE_SOURCE_UNAVAILABLE "CONTEXT_SOURCE_UNAVAILABLE"
#define CODE_POINT_KEY_INVALID "CONTEXT_POINT_KEY_INVALID"
#define INDEX_PREFIX "howdah_context_"
/* Up to so many, no index is faster than an exact search. */
#define MAX_POINTS_FOR_EXACT 1000

/* collection.c */

/* Returns the collections over the embeddings @configuration_id, or all. */
GPtrArray *collections_list (HwPlugin *plugin, HwConnection *connection,
                             const char *configuration_id, GError **error);
/* Those after the one with the number @after. */
GPtrArray *collections_list_after (HwPlugin *plugin, HwConnection *connection, gint64 after,
                                   GError **error);
gboolean collection_load (Collection *collection, HwPlugin *plugin, HwConnection *connection,
                          const char *reference, GError **error);
/* The one that the call names. Returns the call's connection. */
HwConnection *collection_load_named (Collection *collection, HwCall *call, GError **error);

gboolean collection_check_ready (const Collection *collection, GError **error);
gboolean collection_open_source (const Collection *collection, Source *source,
                                 HwConnection *connection, GError **error);
/* Fails if a column that it is built on is gone, or has been masked since. */
gboolean collection_check_source (const Collection *collection, const Source *source,
                                  GError **error);
/* Fails if it made its table, and that has been dropped. */
gboolean collection_check_table (const Collection *collection, GError **error);
/* Begins a transaction in which its points may be changed. */
gboolean collection_begin (const Collection *collection, HwConnection *connection, GError **error);
/* NULL names the default. */
const Vector *collection_find_vector (const Collection *collection, const char *name,
                                      GError **error);
const Filter *collection_find_filter (const Collection *collection, const char *key);
/* The nearest name that a collection may have. */
char *dup_collection_name (const char *text);

/* presentation.c */

HwJson *collection_present (const Collection *collection, const HwProject *project);
HwJson *collection_present_vectors (const Collection *collection);
/* Sets the members of @shown that count the points and tell of the last failure. */
void collection_present_progress (const Collection *collection, HwJson *shown);
HwJson *present_filter (const Filter *filter);
HwJson *describe_deletion (const Collection *collection, gboolean drops_table);

/* columns.c: these check what a definition or a change names. @source has no table if that is yet
 * to be made. */

gboolean check_text_column (const Collection *collection, const Source *source, const char *name,
                            GError **error);
gboolean check_result_columns (const Collection *collection, const Source *source,
                               const HwJson *names, GError **error);
gboolean check_language (HwConnection *connection, const char *language, GError **error);
/* Fills in what the key, column and path of @filter come to in the source. */
gboolean resolve_filter (Collection *collection, const Source *source, Filter *filter,
                         GError **error);
/* Whether it is one of the four that hits over managed embeddings have, beside their row's own. */
gboolean is_chunk_column (const Collection *collection, const char *name);
/* The columns of the source that a caller without SCOPE_ROWS gets: the key, and those that were
 * named for searching, showing or filtering. */
HwJson *collection_list_open_columns (const Collection *collection);
/* What a definition or a change names for searching, showing or filtering. All may be NULL. */
typedef struct {
  const char *text_column;
  const HwJson *result_columns;
  const Filter *filters;
  guint n_filters;
} NamedColumns;

NamedColumns collection_get_named_columns (const Collection *collection);
/* Fails if @wanted would give the call's caller more of the source than @collection does. */
gboolean check_may_open (HwCall *call, const Collection *collection, const NamedColumns *wanted,
                         GError **error);

/* own-table.c */

typedef enum {
  TABLE_STAYS, /* the collection did not make it, or cannot prove that */
  TABLE_GONE,
  TABLE_PASSES_ON,
  TABLE_DROPPED,
} TableFate;

/* In the transaction that made it and the table of points. */
gboolean own_table_mark (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                         const Source *source, GError **error);
/* Finds out what has become of the table, and has the collection follow it to its present name. */
gboolean own_table_identify (Collection *collection, HwPlugin *plugin, HwConnection *connection,
                             GError **error);
/* What deleting the collection would do to its table, and doing that. */
gboolean own_table_predict_fate (const Collection *collection, HwPlugin *plugin,
                                 HwConnection *connection, TableFate *fate, GError **error);
gboolean own_table_release (const Collection *collection, HwPlugin *plugin,
                            HwConnection *connection, gboolean may_drop, GError **error);

/* preflight.c */

/* Fills in the contract's report, and the zeroed @draft with the collection as it would be, which
 * points into the call. Returns FALSE if the report has blockers, or if @error is set. */
gboolean preflight_definition (HwCall *call, Collection *draft, HwJson *report, GError **error);
gboolean check_identifier (const char *name, const char *field, GError **error);

/* build.c */

/* Fails if a publication would pick up a table or column that building it makes. */
gboolean check_additions (const Collection *collection, HwConnection *connection, GError **error);

/* points.c */

typedef struct {
  gint64 inserted, reactivated, already_active, deleted;
} PointCounts;

gboolean points_create_table (const Collection *collection, HwConnection *connection,
                              const Source *source, GError **error);
/* These need collection_begin(), and add to @counts. */
gboolean points_map (const Collection *collection, HwConnection *connection, const Source *source,
                     const HwJson *keys, PointCounts *counts, GError **error);
/* With @only_vanished, it spares those whose row is there. */
gboolean points_unmap (const Collection *collection, HwConnection *connection, const Source *source,
                       const HwJson *keys, gboolean only_vanished, PointCounts *counts,
                       GError **error);
/* Ends a change: counts the points against the project's capacity, and records them. */
gboolean points_recount (const Collection *collection, HwConnection *connection, HwPlugin *plugin,
                         const HwProject *project, GError **error);
/* Makes the counts of its record those of the rows that row-level security lets be seen now. */
void points_count_visible (Collection *collection, HwConnection *connection);
/* Fails unless each of @keys has a row. */
gboolean points_check_keys (HwConnection *connection, const Source *source, const HwJson *keys,
                            GError **error);
/* For the collections over some embeddings: before chunks are made, and when they are stored. */
gboolean points_make_room (HwOperation *operation, HwConnection *connection,
                           const char *configuration_id, gint64 count, GError **error);
gboolean points_follow_chunks (HwOperation *operation, HwConnection *connection,
                               const char *configuration_id, const Source *source,
                               const HwJson *keys, GError **error);

/* point-changes.c */

/* Maps or unmaps @keys, in a transaction of its own. */
gboolean points_change (const Collection *collection, HwConnection *connection, HwPlugin *plugin,
                        const HwProject *project, const HwJson *keys, gboolean mapping,
                        HwJson *result, GError **error);
gboolean is_key_of (const Collection *collection, const HwJson *key);

/* interface.c */

void add_interface (HwPlugin *plugin);

/* text-index.c */

gboolean text_index_create_tables (const Collection *collection, HwConnection *connection,
                                   const Source *source, GError **error);
/* These need the collection's lock. */
gboolean text_index_empty (const Collection *collection, HwConnection *connection, GError **error);
gboolean text_index_refresh (const Collection *collection, HwConnection *connection,
                             const Source *source, const HwJson *keys, gboolean may_rebuild,
                             GError **error);

/* verify.c */

/* Fails if @vector should have an index, and has none that works. */
gboolean check_index (HwPlugin *plugin, HwConnection *connection, const Collection *collection,
                      const Source *source, const Vector *vector, GError **error);
/* Appends each check's outcome, and returns whether all passed. @withdrawn, unless NULL, gets the
 * number of points that were deleted while their row is there. */
gboolean collection_verify (const Collection *collection, HwPlugin *plugin,
                            HwConnection *connection, HwJson *outcomes, gint64 *withdrawn);

/* operations.c */

void add_collection_operations (HwPlugin *plugin);
gboolean run_following (HwOperation *operation, GError **error);
/* Takes @parameters, which may be NULL, and answers the call with the operation. */
gboolean start_collection_operation (HwCall *call, const char *id, const char *kind,
                                     HwJson *parameters, GError **error);
