/* The interface "graph", which the plugin of that name offers to the others. It checks no scope. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_GRAPH_INTERFACE "graph"

/**
 * HW_CODE_GRAPH_NOT_READY:
 *
 * There is no build of the graph as it is configured.
 *
 * Since: 1.1
 */
#define HW_CODE_GRAPH_NOT_READY "GRAPH_NOT_READY"

/**
 * HW_CODE_GRAPH_MISALIGNED:
 *
 * The table that a request is about is not in the graph, or has another key there.
 *
 * Since: 1.1
 */
#define HW_CODE_GRAPH_MISALIGNED "GRAPH_TABLE_MISALIGNED"

/**
 * HwGraphInterface:
 * @prepare: Fails unless the project's graph can be walked. With @may_wait, it may first wait for a
 *   rebuild as hw_call_wait() does, so call it before anything that must not be done twice.
 * @reach: Walks breadth first from several anchors, and returns the rows of one table that it
 *   reaches, by depth and then by anchor, and without the anchors themselves:
 *   `{rows[{key[], depth, anchor, relationships[{type, direction, from, to}]}], anchors,
 *   truncated}`
 *
 * The request of @reach has `schema`, `table`, `id_columns`, `max_depth`, `direction` and `limit`.
 * It may have:
 *
 * - `starts`: entities, which must exist
 * - `seeds`: ids in the table, which are skipped if they do not
 * - `among`: the only ids to return
 * - `towards`: true for paths that lead to the anchors
 * - `relationship_types`, `tenant` and `max_nodes`
 *
 * Both use the call's connection, outside a transaction. The caller frees the JSON that @reach
 * returns, and NULL or FALSE means that the error is set. Later versions add members at the end.
 *
 * Since: 1.1
 */
typedef struct HwGraphInterface HwGraphInterface;

struct HwGraphInterface {
  gboolean (*prepare) (const HwGraphInterface *self, HwCall *call, gboolean may_wait,
                       GError **error);
  HwJson *(*reach) (const HwGraphInterface *self, HwCall *call, const HwJson *request,
                    GError **error);
};

G_END_DECLS
