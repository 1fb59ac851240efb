/* What all the files of the sync plugin share. */
#pragma once

#include <howdah/howdah.h>

#define FAMILY "sync"
#define CODE_APPLY_FAILED "SYNC_TARGET_APPLY_FAILED"
#define CODE_DRIFT "SYNC_SCHEMA_DRIFT_DETECTED"
#define CODE_GENERATION "SYNC_CONFIGURATION_GENERATION_CONFLICT"
#define CODE_NOT_FOUND "SYNC_NOT_FOUND"
#define CODE_RESNAPSHOT "SYNC_RESNAPSHOT_REQUIRED"
#define CODE_ROW_SECURITY "SYNC_ROW_SECURITY_UNACCEPTED"
#define CODE_SELECTION_INVALID "SYNC_SELECTION_INVALID"

#define ACCEPT_UNLIMITED_WAL "Accept that a stalled sync can fill the source's disk with WAL."
#define SEE_STATUS "Call get_synchronization_status, and decide again."
#define SEE_TABLES "list_synchronized_source_tables shows what can be selected."

#define MEBIBYTE ((gint64) 1024 * 1024)

/* A table's name, for "%I.%I" or "%s.%s". */
#define NAME_OF(table)                                                                             \
  hw_json_get_string (table, "schema_name"), hw_json_get_string (table, "table_name")

typedef struct {
  HwSyncInterface interface; /* first, so that its functions find the rest */
  HwPlugin *plugin;
  guint check_seconds, warning_mib, limit_mib;
  gboolean watching;

  /* Only the watch touches these. */
  HwJson *records; /* by project id, as the store last had them */
  HwJson *claimed; /* the ids of those that this pass is to observe, unless: */
  GError *claim_failure;
  GHashTable *warned;
} State;

/* query.c: statements whose rows are each a text of JSON. */

/* Returns an array. */
HwJson *query_json_rows (HwConnection *connection, const char *sql, gsize n_parameters,
                         const char *const *parameters, GError **error);
/* Returns the first row, or an empty object. */
HwJson *query_json (HwConnection *connection, const char *sql, gsize n_parameters,
                    const char *const *parameters, GError **error);
/* The same in the store, where it may write. */
HwJson *query_store (HwPlugin *plugin, const char *sql, gsize n_parameters,
                     const char *const *parameters, GError **error);
/* Takes @query, and drops its rows. No value leaves the database, so masks have no say. */
gboolean run_statement (HwConnection *connection, HwQuery *query, GError **error);
void append_names (HwQuery *query, const HwJson *names);
/* Returns FALSE as soon as it is cancelled. */
gboolean sleep_unless_cancelled (guint milliseconds, GCancellable *cancellable, GError **error);

/* wording.c */

/* Returns `{schema_name, table_name}`, which is all that it takes to find a table. */
HwJson *dup_table_name (const HwJson *table);
/* Adds "schema.table", or "schema.table.column", to an array. @column may be NULL. */
void add_name (HwJson *names, const HwJson *table, const char *column);
/* Returns "a, b and c" for an array of strings. Of many, it gives the first and counts the rest. */
char *dup_enumeration (const HwJson *names);
/* Returns "2 tables (a and b)". */
char *dup_counted (const HwJson *names, const char *singular, const char *plural);
/* Returns "the database shop on db.example.com", for the `source` of an attempt or a record. */
char *dup_source_name (const HwJson *source);
/* The same for the call's `url`. */
char *dup_given_source_name (HwCall *call, GError **error);
void pin_json (HwCall *call, const HwJson *facts);

/* command.c */

void add_commands (HwPlugin *plugin);
