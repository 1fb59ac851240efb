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
};

G_END_DECLS
