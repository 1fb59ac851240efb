/* What the files of the history share. */
#pragma once

#include "history.h"

const char *store_get_project_id (const Session *session);
/* The session owns the result. @sql is a statement, or the name of a file. */
const HwResult *store_query (Session *session, const char *sql, gsize n_parameters,
                             const char *const *parameters, GError **error);
/* Finds out what became of the unsettled items of this database. One that is still running is left
 * so, unless it has the key @key or undoes the change @id: that one is waited for. */
gboolean store_settle (Session *session, const char *key, const char *id, GError **error);
/* Notes the outcome of item @id. Whoever first notes a commit also audits it. */
gboolean store_note (Session *session, const char *id, HwTransactionOutcome outcome,
                     GError **error);
/* In a write, waits until no other transaction holds the name, and holds it until this one ends. */
gboolean store_lock (Session *session, const char *kind, const char *name, GError **error);
/* A hash of the call's tool and arguments. */
const char *store_hash_request (Session *session);
