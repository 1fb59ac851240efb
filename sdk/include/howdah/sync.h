/* The interface "sync", which the plugin of that name offers to the others. It checks no scope, so
 * the calling tool's manifest must. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_SYNC_INTERFACE "sync"

/**
 * HwSyncInterface:
 * @list_foreign_keys: Returns the source's foreign keys that begin in a synced table, as an array
 * of
 *   `{from_schema, from_table, from_columns[], to_schema, to_table, to_columns[], label, certain}`.
 * @summarize: Returns `{state?, desired_state?}`, as of the last time that the sync was observed.
 * @dismantle: Ends the replication of a project that is being deleted. If the source cannot be
 *   cleaned, it still succeeds, and sets `left_on_source{message, slot, publication, fix}` in the
 *   call's result.
 *
 * Each function is for a call in a synced project. The caller frees the JSON that one returns, and
 * NULL or FALSE means that the error is set. Later versions add members at the end.
 *
 * Since: 1.1
 */
typedef struct HwSyncInterface HwSyncInterface;

struct HwSyncInterface {
  HwJson *(*list_foreign_keys) (const HwSyncInterface *self, HwCall *call, GError **error);
  HwJson *(*summarize) (const HwSyncInterface *self, HwCall *call, GError **error);
  gboolean (*dismantle) (const HwSyncInterface *self, HwCall *call, GError **error);
};

G_END_DECLS
