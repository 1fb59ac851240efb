/* What all the files of the sql plugin share. */
#pragma once

#include "patterns.h"

#include <howdah/howdah.h>

#define FAMILY "sql"
#define CODE_NOT_READ_ONLY "SQL_NOT_READ_ONLY"
/* After the name of the project's own role, that of its login for SQL. */
#define READER_SUFFIX "_reader"

typedef struct {
  HwPlugin *plugin;
  guint timeout_seconds, pool_size;
  char *use_project_role;
  Patterns patterns;
  GMutex mutex;
  GHashTable *readers; /* by project; see reading/logins.c */
} State;

static inline const Patterns *
get_patterns (HwPlugin *plugin)
{
  const State *state = hw_plugin_get_data (plugin);

  return &state->patterns;
}

/* statement.c */

/* Returns the one statement in @sql, without its semicolon. */
char *dup_only_statement (const char *sql, const char *field, GError **error);
/* Bars separate the @words. */
gboolean is_among (const char *text, gsize length, const char *words);
gboolean begins_with (const char *statement, const char *words);
gboolean is_query (const char *statement);

/* plan.c */

/* The nodes of EXPLAIN's JSON from the top, each with `id` and `parent` in place of its children.
 */
HwJson *flatten_plan (const HwJson *explained);
double round_milliseconds (double milliseconds);

/* reading/logins.c */

gboolean configure_readers (State *state, GError **error);
void trim_readers (State *state);

/* reading/tools.c */
gboolean execute_sql (HwCall *call, GError **error);
/* reading/explain.c */
gboolean explain_sql (HwCall *call, GError **error);

/* monitoring.c */
gboolean get_top_queries (HwCall *call, GError **error);
gboolean list_activity (HwCall *call, GError **error);
gboolean check_database_health (HwCall *call, GError **error);
