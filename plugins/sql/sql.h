/* What all the files of the sql plugin share. */
#pragma once

#include <howdah/howdah.h>

#define FAMILY "sql"
#define CODE_NOT_READ_ONLY "SQL_NOT_READ_ONLY"
/* After the name of the project's own role, that of its login for SQL. */
#define READER_SUFFIX "_reader"

typedef struct {
  HwPlugin *plugin;
  gint64 timeout_seconds, pool_size;
  HwJson *groups; /* of howdah.conf */
  GMutex mutex;
  GHashTable *readers; /* by project; see reading/logins.c */
} State;

/* statement.c */

/* Returns the one statement in @sql, without its semicolon. */
char *dup_only_statement (const char *sql, const char *field, GError **error);
/* Whether @statement begins with one of @words, which are separated by bars. */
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

/* trials/trial.c: an operation on a clone. */

typedef struct {
  HwOperation *operation;
  const HwJson *parameters;
  HwJson *result;
  const HwSandboxInterface *sandbox;
  HwClone *clone;
  HwConnection *connection;
} Trial;

gboolean trial_start (HwCall *call, const HwJson *parameters, GError **error);
gboolean trial_open (Trial *trial, HwOperation *operation, GError **error);
void trial_clear (Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)
/* Runs one of the plugin's statements on the clone. */
HwResult *trial_query (const Trial *trial, const char *file, gsize n_parameters,
                       const char *const *parameters, GError **error);

/* trials/candidates.c */

/* Appends to @candidates the CREATE INDEX statements that @nodes, of a verbose plan, suggest. */
gboolean propose_indexes (const Trial *trial, const HwJson *nodes, HwJson *candidates,
                          GError **error);

/* trials/advice.c */
gboolean check_advice (HwCall *call, GError **error);
gboolean advise_indexes (HwCall *call, GError **error);
gboolean run_advice (HwOperation *operation, GError **error);

/* trials/rehearsal.c */
gboolean check_rehearsal (HwCall *call, GError **error);
gboolean rehearse_migration (HwCall *call, GError **error);
gboolean run_rehearsal (HwOperation *operation, GError **error);
