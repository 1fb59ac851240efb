/* The interface "sync", which the plugin of that name offers to the others. It checks no scope. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_SYNC_INTERFACE "sync"

/**
 * HwSyncInterface:
 * @list_foreign_keys: returns those of the source that begin in a synced table:
 *   `[{from_schema, from_table, from_columns[], to_schema, to_table, to_columns[], label,
 * certain}]`
 * @summarize: returns `{state?, desired_state?}`, as of the last look at the sync
 * @dismantle: ends the replication of a project whose status is "deleting". If the source cannot be
 *   cleaned, it still succeeds, and sets `left_on_source{message, slot, publication, fix}` in the
 *   call's result.
 *
 * All are for a call in a synced project. Later versions add members at the end.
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
