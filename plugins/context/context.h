/* What all the files of the context plugin share. */
#pragma once

#include "cache.h"
#include "model/models.h"
#include "search/statistics.h"

#define CODE_REQUEST_INVALID "CONTEXT_REQUEST_INVALID"
#define CODE_CAPABILITY_UNAVAILABLE "CONTEXT_CAPABILITY_UNAVAILABLE"
#define SCOPE_ROWS "mcp:rows:read"
#define MANAGED_SCHEMA "polygres_embeddings"

/* The operations that tools start, and those that keep things up to date unasked. */
#define FAMILY "context"
#define UPKEEP_FAMILY "upkeep"

typedef enum {
  ALLOWANCE_GENERATION,
  ALLOWANCE_QUERY,
} Allowance;

typedef struct {
  HwContextInterface interface; /* first, so that its functions find the rest */
  HwPlugin *plugin;
  Models *models;
  gint64 allowances[2][2]; /* in microcredits, by whether the project pays, and by Allowance */
  Cache collections;       /* see search/search.c */
  Cache shares;            /* see search/dense.c */
  SearchStatistics statistics;
} State;

static inline State *
get_state (HwPlugin *plugin)
{
  return hw_plugin_get_data (plugin);
}

static inline Models *
get_models (HwPlugin *plugin)
{
  return get_state (plugin)->models;
}

/* statements.c */

/* As pgvector reads it. */
char *format_vector (const float *numbers, guint count);

/* These two take @query. */
HwResult *fetch (HwConnection *connection, HwQuery *query, GError **error);
gboolean execute (HwConnection *connection, HwQuery *query, GError **error);
/* Like hw_connection_execute(), in a transaction of its own. */
#define WRITE(connection, error, ...) write_query (connection, hw_query_new (__VA_ARGS__), error)
gboolean write_query (HwConnection *connection, HwQuery *query, GError **error);
/* An array of the JSON texts that the statement @file returns. Where the project has none of this
 * plugin's tables yet, it is empty. */
HwJson *list_objects (HwPlugin *plugin, HwConnection *connection, const char *file,
                      gsize n_parameters, const char *const *parameters, GError **error);
/* Until the transaction ends, nobody else changes what belongs to that configuration or collection.
 */
gboolean lock_subject (HwConnection *connection, const char *id, GError **error);
/* Words for a summary, such as "12 rows". It stops counting a large table early. */
char *describe_rows (HwConnection *connection, const char *schema, const char *table);
/* Whether row-level security hides rows of that table, if it is there, from the project's role. */
gboolean has_row_security (HwConnection *connection, const char *schema, const char *table);

/* prerequisites.c */

/* Whoever may search gets the columns that were named for it, so naming one takes SCOPE_ROWS. */
gboolean check_may_name (HwCall *call, const char *column, GError **error);
/* Returns the schema of pgvector, or fails with how to get it. */
char *require_pgvector (HwPlugin *plugin, HwConnection *connection, GError **error);
/* Fails if a publication would pick up the plugin's own tables, or those of a new collection or
 * embedding configuration. */
gboolean check_collection_unpublished (HwConnection *connection, GError **error);
gboolean check_embeddings_unpublished (HwConnection *connection, GError **error);
/* Makes the plugin's tables in the call's project, and has servers look after it. */
gboolean enroll_project (HwCall *call, HwConnection *connection, GError **error);

/* upkeep.c */

void add_upkeep (HwPlugin *plugin);
/* Has the call's project looked at often for a while, since someone is using it. */
void wake_upkeep (HwCall *call);
/* For background work that has failed, and then could not even write that into its record. */
void log_unrecorded_failure (const GError *cause);
/* Starts an operation of UPKEEP_FAMILY on the configuration or collection @id. */
HwJson *start_upkeep (HwPlugin *plugin, const HwProject *project, const char *kind, const char *id,
                      HwOperationFlags flags, GError **error);

/* commands.c */

void add_commands (HwPlugin *plugin);
