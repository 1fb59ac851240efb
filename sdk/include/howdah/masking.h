/* The interface "masking", through which one plugin decides which columns are masked.
 *
 * The SDK enforces the masks, as mask.h describes. The plugin named "masking" tells it what they
 * are, and no host starts without that plugin. To take masks from somewhere else, such as a data
 * catalogue, put a plugin of that name in HOWDAH_PLUGIN_PATH. Everything here is safe on any
 * thread. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_MASKING_INTERFACE "masking"

/**
 * HwColumnName:
 *
 * This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const char *schema;
  const char *table;
  const char *column;
} HwColumnName;

/**
 * HwColumnId:
 * @table: the table's OID, or 0 for no column at all
 * @number: the column's `attnum`
 *
 * What stays the same when a column, its table or its schema is renamed. This structure will never
 * grow.
 *
 * Since: 1.2
 */
typedef struct {
  guint32 table;
  gint32 number;
} HwColumnId;

/**
 * HwMaskedColumn:
 * @id: all zero if only the name is masked
 * @name: all NULL if only the id is masked
 *
 * A column that is masked by its id, by its exact name, or by both. This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  HwColumnId id;
  HwColumnName name;
} HwMaskedColumn;

/**
 * HwMask:
 *
 * A pattern for the names of columns.
 *
 * Since: 1.2
 */
typedef struct HwMask HwMask;

/**
 * HwMaskSet:
 *
 * The masks of one project. The set lasts for as long as you hold a reference to that project.
 *
 * Since: 1.2
 */
typedef struct HwMaskSet HwMaskSet;

/**
 * HwMaskingInterface:
 * @start: says that the host is about to serve. @only_project_id is the one project that it is
 *   fixed to, or NULL. The host takes no call until this returns.
 * @has_masks: returns whether any project may have a mask. It must not block.
 * @update_project: is called each time the host reads a project, before anything can use it. It
 *   must give @set the project's patterns before it returns. A project always comes with the same
 *   set, and @generation changes whenever a project may have been added, renamed or deleted.
 * @refresh: brings the project's set up to date with its database. While the set has patterns, it
 *   is called before a connection is lent, where a failure refuses the loan. It is also called when
 *   a connection comes back after columns were @discovered. No transaction is open, and the masks
 *   hold on @connection for every query but those of hw_query_vouch().
 *
 * Version 1 has these members. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct HwMaskingInterface HwMaskingInterface;

struct HwMaskingInterface {
  void (*start) (const HwMaskingInterface *self, const char *only_project_id);
  gboolean (*has_masks) (const HwMaskingInterface *self);
  void (*update_project) (const HwMaskingInterface *self, const HwProject *project, HwMaskSet *set,
                          guint generation);
  gboolean (*refresh) (const HwMaskingInterface *self, const char *project_id,
                       HwConnection *connection, gboolean discovered, GError **error);
};

/**
 * hw_mask_fold:
 *
 * Masks compare names in this form, so that a slip in letter case hides too much rather than
 * nothing.
 *
 * Returns: (transfer full): @name without its letter case, and without differences that cannot be
 *   seen
 * Since: 1.2
 */
HW_API char *hw_mask_fold (const char *name);

/**
 * hw_mask_new:
 *
 * Each of the three parts has the syntax of fnmatch(3).
 *
 * Returns: (transfer full): a pattern
 * Since: 1.2
 */
HW_API HwMask *hw_mask_new (const char *schema, const char *table, const char *column);

/**
 * hw_mask_free:
 * @mask: (transfer full): a pattern
 *
 * Since: 1.2
 */
HW_API void hw_mask_free (HwMask *mask);

/**
 * hw_masks_match:
 * @masks: (element-type HwMask): patterns
 *
 * Returns: whether one of @masks matches @name
 * Since: 1.2
 */
HW_API gboolean hw_masks_match (const GPtrArray *masks, const HwColumnName *name);

/**
 * hw_mask_set_put_patterns:
 * @masks: (element-type HwMask) (transfer none): an array that owns its patterns; the set keeps a
 *   reference to it, so it must never change afterwards
 *
 * Replaces the set's patterns. They hold at once, also on connections that are in use. A set
 * without patterns masks nothing. Call it only when the patterns have changed, since it makes the
 * host read the project's tables anew.
 *
 * Since: 1.2
 */
HW_API void hw_mask_set_put_patterns (HwMaskSet *set, GPtrArray *masks);

/**
 * hw_mask_set_put_columns:
 * @columns: (element-type HwMaskedColumn) (transfer none): they are copied
 *
 * Replaces the columns that are masked whether or not a pattern matches them, such as those that
 * have been renamed.
 *
 * Since: 1.2
 */
HW_API void hw_mask_set_put_columns (HwMaskSet *set, const GArray *columns);

/**
 * hw_mask_set_take_discovered:
 *
 * When a call finds a masked name under an id that the set lacks, the set masks that id too, in
 * case the column is renamed next. Once you have taken such a column, it is yours to include in
 * hw_mask_set_put_columns().
 *
 * Returns: (transfer full) (element-type HwMaskedColumn): the columns that were discovered since
 *   the last call
 * Since: 1.2
 */
HW_API GArray *hw_mask_set_take_discovered (HwMaskSet *set);

G_END_DECLS
