/* The rows that a statement returned. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_result_free:
 * @result: (transfer full) (nullable): a result
 *
 * Since: 1.0
 */
HW_API void hw_result_free (HwResult *result);

/**
 * hw_result_count_rows:
 *
 * Returns: the number of rows
 * Since: 1.0
 */
HW_API guint hw_result_count_rows (const HwResult *result);

/**
 * hw_result_count_columns:
 *
 * Returns: the number of columns
 * Since: 1.0
 */
HW_API guint hw_result_count_columns (const HwResult *result);

/**
 * hw_result_count_affected:
 *
 * Returns: the number of rows that the statement inserted, updated or deleted
 * Since: 1.0
 */
HW_API guint64 hw_result_count_affected (const HwResult *result);

/**
 * hw_result_get_text_at:
 *
 * Returns: (transfer none) (nullable): PostgreSQL's text for a cell, or NULL for SQL NULL; for a
 *   masked cell, the text of its mark
 * Since: 1.0
 */
HW_API const char *hw_result_get_text_at (const HwResult *result, guint row, guint column);

/**
 * hw_result_get_text:
 *
 * Returns: (transfer none) (nullable): the same, by the column's exact name
 * Since: 1.0
 */
HW_API const char *hw_result_get_text (const HwResult *result, guint row, const char *column);

/**
 * hw_result_get_boolean:
 *
 * Returns: whether a boolean cell is true
 * Since: 1.0
 */
HW_API gboolean hw_result_get_boolean (const HwResult *result, guint row, const char *column);

/**
 * hw_result_get_integer:
 *
 * Returns: the value of an integer cell, or 0 for SQL NULL
 * Since: 1.0
 */
HW_API gint64 hw_result_get_integer (const HwResult *result, guint row, const char *column);

/**
 * hw_result_get_json:
 *
 * Returns: (transfer full): a cell in the form that value.h describes
 * Since: 1.0
 */
HW_API HwJson *hw_result_get_json (const HwResult *result, guint row, const char *column);

/**
 * hw_result_get_object:
 *
 * For rows that a plugin's own SQL shaped: SQL NULL leaves its member out. Users' rows go through
 * #HwPage.
 *
 * Returns: (transfer full): an object with a member for each column
 * Since: 1.0
 */
HW_API HwJson *hw_result_get_object (const HwResult *result, guint row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwResult, hw_result_free)

G_END_DECLS
