/* Masks: the columns whose values the operator keeps from every caller.
 *
 * They hold on a project's connection whether or not a plugin knows of them. A masked cell reads
 * as `{"$masked": true}`, also as text. A statement that does more with a masked column than return
 * it fails with HW_CODE_MASKED, and so does describing a table whose key is masked. What is here
 * lets a plugin refuse early and clearly, and guard what it keeps outside the user's tables. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_CODE_MASKED:
 *
 * The request would use a masked column in a way that could reveal its values.
 *
 * Since: 1.1
 */
#define HW_CODE_MASKED "COLUMN_MASKED"

/**
 * hw_project_has_masks:
 *
 * If so, a plugin must withhold any text that may quote a value and that it did not get through
 * the project's connection, such as a log or another program's messages.
 *
 * Returns: whether the operator has set any mask for @project
 * Since: 1.1
 */
HW_API gboolean hw_project_has_masks (const HwProject *project);

/**
 * hw_project_record_masks:
 *
 * The operator can add a mask at any moment. Call this before you read from @project to make a
 * copy or a result that will be kept, and keep the record with it. It never blocks.
 *
 * Returns: (transfer full): opaque text that stands for the project's masks, in any process
 * Since: 1.2
 */
HW_API char *hw_project_record_masks (const HwProject *project);

/**
 * hw_project_masks_more:
 * @record: (nullable): from hw_project_record_masks(); NULL, like damaged text, stands for no masks
 *
 * Call it before each use of what was kept with @record, and withhold that if the answer is yes.
 * It never blocks, and costs nothing without masks.
 *
 * Returns: whether @project has a mask that it did not have when @record was made
 * Since: 1.2
 */
HW_API gboolean hw_project_masks_more (const HwProject *project, const char *record);

/**
 * hw_project_get_masks_serial:
 *
 * For what this process keeps in memory: read the number before you work something out from the
 * masks, and work it out again when the number differs. It does not follow the database's schema,
 * so a new view can have masked columns under the same number. It never blocks.
 *
 * Returns: 0 without masks, or else a number that changes whenever a mask is added or removed
 * Since: 1.2
 */
HW_API guint hw_project_get_masks_serial (const HwProject *project);

/**
 * hw_column_check_unmasked:
 * @use: completes "cannot be used for", such as "ordering" or "embedding"
 * @field: (nullable): the argument that names the column
 *
 * Call it before filtering, ordering, grouping, indexing or embedding by @column.
 *
 * Returns: TRUE, or FALSE with %HW_CODE_MASKED
 * Since: 1.1
 */
HW_API gboolean hw_column_check_unmasked (const HwColumn *column, const char *use,
                                          const char *field, GError **error);

/**
 * hw_masks_check_built:
 * @what: the subject of the message, such as `collection "docs"`
 * @columns: an array of the names of the columns that it was made from
 *
 * Call it before each use of an index, a copy or anything else that was made from a table's values,
 * since a mask may have been set after it was made. It costs nothing without masks; with them, it
 * uses a description that may be a second old. A column that is gone counts as masked, as it may
 * have been renamed.
 *
 * Returns: TRUE, or FALSE with %HW_CODE_MASKED or the reason why the table cannot be described
 * Since: 1.1
 */
HW_API gboolean hw_masks_check_built (HwConnection *connection, const char *what,
                                      const char *schema, const char *table, const HwJson *columns,
                                      GError **error);

/**
 * hw_masks_list:
 * @tables: (nullable): an array of objects with `schema_name` and `table_name`, or NULL for all
 *
 * Finds which of these tables and views have masked columns, by a pattern or through what they are
 * made from. `blocked` says why one may not be used at all, if so; its `key` is then true if that
 * is because a key is masked.
 *
 * Returns: (transfer full) (nullable): an array of
 *   `{schema_name, table_name, columns[], blocked?, key?}`
 * Since: 1.1
 */
HW_API HwJson *hw_masks_list (HwConnection *connection, const HwJson *tables, GError **error);

/**
 * hw_query_vouch:
 *
 * Says that @query reads no column but those of an #HwTable that went through hw_page_select(),
 * hw_filter_append() or hw_column_check_unmasked(). It then runs unexamined, which under masks
 * saves several round trips.
 *
 * Since: 1.1
 */
HW_API void hw_query_vouch (HwQuery *query);

/**
 * hw_value_new_masked:
 *
 * Returns: (transfer full): the mark that stands for a masked cell
 * Since: 1.1
 */
HW_API HwJson *hw_value_new_masked (void);

G_END_DECLS
