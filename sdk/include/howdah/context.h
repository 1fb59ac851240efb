/* The interface "context", which the plugin of that name offers to the others. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_CONTEXT_INTERFACE "context"

/**
 * HwContextInterface:
 * @resolve: finds the collection of a write to @table, by the id or name @collection or else as the
 *   only one, and checks that the object @row holds its key. Returns `{requested, collection_id,
 *   source_key_column, source_key}`, or NULL with @error set.
 * @reconcile: once the write has committed, brings the collection up to date with that row. It
 *   bears being repeated.
 * @is_searchable: whether the project has a ready collection; with @by_words, one that has text.
 * @inspect: holds the collection that the call names against the database. Returns `{collection_id,
 *   collection_name, schema, table, points_table, chunks_table?, vectors[], filters[], point_count,
 *   exact_up_to, last_error_code?}`; the last two tables are SQL. With @verifying it also has
 *   `checks[{name, status, code?, message}]` and `withdrawn`, the rows whose point was deleted.
 * @list_indexes: those that collections count on, as `[{index_name, collection_name, table}]`; the
 *   last is SQL.
 * @count_queries: the searches of that collection in this process, as `{since, rows[{
 *   collection_name, query_kind, strategy, completion, latency_bucket, query_count,
 *   total_candidates, avg_latency_ms}]}`
 *
 * All use the call's connection, outside a transaction. Later versions add members at the end.
 *
 * Since: 1.1
 */
typedef struct HwContextInterface HwContextInterface;

struct HwContextInterface {
  HwJson *(*resolve) (const HwContextInterface *self, HwCall *call, const HwTable *table,
                      const char *collection, const HwJson *row, GError **error);
  gboolean (*reconcile) (const HwContextInterface *self, HwCall *call, const HwJson *resolved,
                         GError **error);
  gboolean (*is_searchable) (const HwContextInterface *self, HwCall *call, gboolean by_words);
  HwJson *(*inspect) (const HwContextInterface *self, HwCall *call, gboolean verifying,
                      GError **error);
  HwJson *(*list_indexes) (const HwContextInterface *self, HwCall *call, GError **error);
  HwJson *(*count_queries) (const HwContextInterface *self, HwCall *call, GError **error);
};

G_END_DECLS
