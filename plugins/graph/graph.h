/* What all the files of the graph plugin share. */
#pragma once

#include "structure/overlay.h"

#define FAMILY "graph"
#define CODE_BUILD_FAILED "GRAPH_BUILD_FAILED"
#define CODE_COLUMN_NOT_FOUND "GRAPH_COLUMN_NOT_FOUND"
#define CODE_CONFIGURATION_INVALID "GRAPH_CONFIGURATION_INVALID"
#define CODE_FILTER_INVALID "GRAPH_FILTER_INVALID"
#define CODE_LIMIT "LIMIT_OUT_OF_RANGE"
#define CODE_PRIVILEGE "GRAPH_SOURCE_PRIVILEGE_REQUIRED"
#define CODE_REBUILD_REQUIRED "GRAPH_REBUILD_REQUIRED"
#define CODE_RELATIONSHIP_TYPE_NOT_FOUND "GRAPH_RELATIONSHIP_TYPE_NOT_FOUND"
#define CODE_TABLE_NOT_FOUND "GRAPH_TABLE_NOT_FOUND"

#define SCOPE_ROWS "mcp:rows:read"

#define MEBIBYTE ((gsize) 1024 * 1024)
#define MAX_DEPTH 20
#define MAX_LIMIT 1000
/* What one walk may visit. The second is for each end of a search for a path, and for a walk that
 * cannot stop at a full page: one that ranks, or follows a route. */
#define MAX_NODES 100000
#define MAX_PATH_NODES 500000

typedef struct {
  HwGraphInterface interface; /* first, so that its functions find the rest */
  HwPlugin *plugin;
  GMutex mutex;
  GHashTable *graphs; /* by project: see upkeep/live.c */
} State;

/* setup/record.c: what the project's database has about its graph. */

/* The record, held against the project's catalog. */
typedef struct {
  HwJson *record;  /* the row of howdah.graph, or an empty object */
  HwJson *catalog; /* of read-catalog.sql, for the configuration's tables */
  const HwJson *configuration, *tables;
  HwJson *intent;     /* see setup/intent.c */
  HwJson *definition; /* what a build would make now */
  GError *drift;      /* why the configuration no longer fits the database */
  char *staleness;    /* why the last build, if there was one, no longer serves */
} Inspection;

HwJson *record_load (HwConnection *connection, GError **error);
/* Fails if saving would make a table that a publication picks up. */
gboolean record_check_savable (HwConnection *connection, GError **error);
/* Sets the jsonb @column to @value, or with @merging adds that to it. */
gboolean record_save (HwConnection *connection, const char *column, const HwJson *value,
                      gboolean merging, GError **error);
gboolean inspect_graph (Inspection *inspection, HwPlugin *plugin, HwConnection *connection,
                        GError **error);
void inspection_clear (Inspection *inspection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inspection, inspection_clear)
/* Fails with HW_CODE_GRAPH_NOT_READY unless there is a build of the graph as it is configured. */
gboolean check_built (const Inspection *inspection, GError **error);
/* The columns of one table that the graph is made of; with @shown, also those that it only reads.
 */
HwJson *list_used_columns (const HwJson *configuration, const HwJson *registration, gboolean shown);
HwJson *read_catalog (HwPlugin *plugin, HwConnection *connection, const HwJson *wanted,
                      GError **error);
/* These add to an array what it lacks. @name may be NULL. */
void add_name (HwJson *names, const char *name);
void add_names (HwJson *names, const HwJson *more);
/* Whether those members of @item name the table of @registration. */
gboolean names_table (const HwJson *item, const char *schema_key, const char *table_key,
                      const HwJson *registration);

/* setup/intent.c */

/* Takes it out of a saved @configuration, or else works it out. */
HwJson *intent_take (HwJson *configuration, HwPlugin *plugin, HwConnection *connection,
                     GError **error);
/* The configuration as it is shown and walked. */
HwJson *dup_intended_configuration (const Inspection *inspection);
/* The columns that a caller without SCOPE_ROWS may see and filter by. */
HwJson *list_open_columns (const Inspection *inspection, const char *schema, const char *table);
/* The columns that a call of configure_graph names for @given, one of its tables. */
HwJson *list_named_columns (HwCall *call, const HwJson *given, const HwTable *table,
                            const Inspection *saved);
/* These fail if a caller without SCOPE_ROWS would learn more than keys and what is open already. */
gboolean check_may_open (HwCall *call, const HwJson *registration, const HwJson *named,
                         const HwTable *table, const Inspection *saved, GError **error);
gboolean check_may_join (HwCall *call, const HwJson *relationships, const Inspection *saved,
                         GError **error);

/* setup/summaries.c */

void summarize_configuration (HwCall *call, const HwJson *configuration, const Inspection *saved);
void summarize_job (HwCall *call, const Inspection *inspection, gboolean building);

/* setup/system.c */

gint64 get_setting (const HwJson *record, const char *name);

/* setup/discovery.c */

/* The filter type that suits a type of read-catalog.sql, or NULL. */
const char *choose_filter_type (const HwJson *type);
/* What it lists as a table's `columns`. */
HwJson *list_offered_columns (const HwTable *table);
/* The rows of list-foreign-keys.sql. */
HwJson *list_foreign_keys (HwCall *call, GError **error);

/* setup/status.c */

/* Sets the call's `configuration`, if there is one. */
gboolean answer_with_configuration (HwCall *call, GError **error);

/* query/interface.c */

void add_interface (HwPlugin *plugin);

/* command.c */

void add_command (HwPlugin *plugin);
