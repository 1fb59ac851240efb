/* What all the files of the graph plugin share. */
#pragma once

#include "structure/overlay.h"

#include <howdah/publication.h>

#define FAMILY "graph"
#define CODE_BUILD_FAILED "GRAPH_BUILD_FAILED"
#define CODE_CONFIGURATION_INVALID "GRAPH_CONFIGURATION_INVALID"
#define CODE_PRIVILEGE "GRAPH_SOURCE_PRIVILEGE_REQUIRED"
#define CODE_REBUILD_REQUIRED "GRAPH_REBUILD_REQUIRED"
#define CODE_TABLE_NOT_FOUND "GRAPH_TABLE_NOT_FOUND"

#define MEBIBYTE ((gsize) 1024 * 1024)
#define MAX_DEPTH 20
#define MAX_LIMIT 1000
/* What one walk may visit, and each end of a search for a path. */
#define MAX_NODES 100000
#define MAX_PATH_NODES 500000

typedef struct {
  HwGraphInterface interface; /* first, so that its functions find the rest */
  HwPlugin *plugin;
  GMutex mutex;
  GHashTable *graphs; /* by project: see upkeep/live.h */
} State;

/* setup/record.c: what the project's database has about its graph. */

typedef struct {
  HwJson *record;  /* the row of howdah.graph, or an empty object */
  HwJson *catalog; /* of read-catalog.sql, for the configuration's tables */
  const HwJson *configuration, *tables;
  HwJson *definition; /* what a build would make now */
  GError *drift;      /* why the configuration no longer fits the database */
  char *staleness;    /* why the last build, if there was one, no longer serves */
} Standing;

HwJson *record_load (HwConnection *connection, GError **error);
/* Fails if saving would make a table that a publication picks up. */
gboolean record_check_savable (HwConnection *connection, GError **error);
/* Sets the jsonb @column to @value, or with @merging adds that to it. */
gboolean record_save (HwConnection *connection, const char *column, const HwJson *value,
                      gboolean merging, GError **error);
gboolean standing_read (Standing *standing, HwPlugin *plugin, HwConnection *connection,
                        GError **error);
void standing_clear (Standing *standing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Standing, standing_clear)
/* Fails with HW_CODE_GRAPH_NOT_READY unless there is a build of the graph as it is configured. */
gboolean standing_check_built (const Standing *standing, GError **error);
/* The columns of one table that the graph is made of; with @shown, also those that it only reads.
 */
HwJson *list_used_columns (const HwJson *configuration, const HwJson *registration, gboolean shown);
HwJson *read_catalog (HwPlugin *plugin, HwConnection *connection, const HwJson *wanted,
                      GError **error);

/* setup/system.c */

gint64 get_setting (const HwJson *record, const char *name);

/* setup/discovery.c */

/* The filter type that suits a type of read-catalog.sql, or NULL. */
const char *choose_filter_type (const HwJson *type);

/* setup/status.c */

/* Sets the call's `configuration`, if there is one. */
gboolean answer_with_configuration (HwCall *call, GError **error);

/* query/interface.c */

void add_interface (HwPlugin *plugin);

/* command.c */

void add_command (HwPlugin *plugin);
