/* The changes and undos that have been made, as the store has them.
 *
 * No transaction spans the store and the project's database. So an item is written with the id of
 * the project's transaction just before that commits, and whoever finds it unsettled later asks
 * PostgreSQL what became of that id. */
#pragma once

#include "../base/session.h"

typedef struct {
  const char *id;
  const HwJson *outline;  /* of a change: {row_count, changes[]} */
  const char *record;     /* of a change that can be undone */
  const char *expires_at; /* of the record */
  const char *no_undo;    /* why there is no record */
  const char *undoes;     /* of an undo: the change's id */
  const char *aliases;
} HistoryItem;

const char *history_new_id (Session *session);
/* If the call has been made with its idempotency key, gives it that result and ends the
 * transaction. Otherwise, in a write, keeps the key to this transaction. */
gboolean history_replay (Session *session, gboolean *replayed, GError **error);
/* Keeps @item with the call's result, and commits the session. */
gboolean history_commit (Session *session, const HistoryItem *item, GError **error);
/* Returns the record of a change that can be undone, followed by the aliases that apply to it. In a
 * write, keeps any other undo of it waiting. */
const GPtrArray *history_read_record (Session *session, const char *id, GError **error);
/* Sets `undo`. */
void history_describe_undo (HwJson *object, const char *no_undo, const char *expires_at);
gboolean history_purge (HwPlugin *plugin, GCancellable *cancellable, GError **error);
