/* One page of a listing, which ends early rather than overflow an agent's context. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_page_new:
 * @max_items: the caller's `limit`
 * @max_bytes: usually hw_call_get_page_bytes(); room is kept for a cursor of 2 KiB
 *
 * Returns: (transfer full): an empty page
 * Since: 1.0
 */
HW_API HwPage *hw_page_new (guint max_items, gsize max_bytes);

/**
 * hw_page_free:
 * @page: (transfer full) (nullable): a page
 *
 * Since: 1.0
 */
HW_API void hw_page_free (HwPage *page);

/**
 * hw_page_select:
 * @column: must outlive @page
 *
 * Makes @column the next member of each row, and appends its expression to the select list that
 * @query is building. A long value is cut in SQL, before it can cost memory here. The query must
 * have a LIMIT of at most one more than the page's items. A masked column is not selected at all.
 *
 * Since: 1.0
 */
HW_API void hw_page_select (HwPage *page, const HwColumn *column, HwQuery *query);

/**
 * hw_page_select_as:
 * @name: the member's name, of any length
 *
 * Like hw_page_select(), for a member that is not named after @column.
 *
 * Since: 1.2
 */
HW_API void hw_page_select_as (HwPage *page, const HwColumn *column, const char *name,
                               HwQuery *query);

/**
 * hw_column_get_base_type:
 *
 * Returns: the OID of the column's type, or of its elements' type, seen through any domains
 * Since: 1.2
 */
HW_API guint32 hw_column_get_base_type (const HwColumn *column);

/**
 * hw_column_derive:
 * @source: (nullable): the column that it is computed from, which must not be masked
 * @type: the OID of a built-in number, date or text type, or 0 for the type of @source
 *
 * Describes a column that a subquery computes, so that a page can select it.
 *
 * Returns: (transfer full): a nullable column called @name
 * Since: 1.2
 */
HW_API HwColumn *hw_column_derive (const HwColumn *source, guint32 type, const char *name);

/**
 * hw_column_free:
 * @column: (transfer full) (nullable): one from hw_column_derive()
 *
 * Since: 1.2
 */
HW_API void hw_column_free (HwColumn *column);

/**
 * hw_page_add_row:
 *
 * Adds a row, whose first cells are those of hw_page_select(); without that, all of its cells.
 * Cells are shortened, and marked, only when the row would not fit an empty page.
 *
 * Returns: FALSE if the page is full, which sets its `has_more`
 * Since: 1.0
 */
HW_API gboolean hw_page_add_row (HwPage *page, const HwResult *result, guint row);

/**
 * hw_page_read_row:
 * @depth: how many objects and arrays will lie around its cells in the result
 *
 * For a row that goes inside an item: gives it as an empty page would have it, and adds nothing.
 * JSON that would lie too deep comes as its text.
 *
 * Returns: (transfer full): an object
 * Since: 1.1
 */
HW_API HwJson *hw_page_read_row (HwPage *page, const HwResult *result, guint row, guint depth);

/**
 * hw_page_add:
 * @item: (transfer full): the next item; the first one always fits
 *
 * Returns: FALSE if the page is full, which sets its `has_more`
 * Since: 1.0
 */
HW_API gboolean hw_page_add (HwPage *page, HwJson *item);

/**
 * hw_page_count:
 *
 * Returns: the number of items
 * Since: 1.0
 */
HW_API guint hw_page_count (const HwPage *page);

/**
 * hw_page_has_more:
 *
 * Returns: whether an item was turned away
 * Since: 1.0
 */
HW_API gboolean hw_page_has_more (const HwPage *page);

/**
 * hw_page_get_items:
 *
 * Returns: (transfer none): the items, as an array
 * Since: 1.0
 */
HW_API const HwJson *hw_page_get_items (const HwPage *page);

/**
 * hw_page_finish:
 * @cursor: (nullable): where the next page begins
 *
 * Moves the items to the member @key of @result, and sets `has_more` and, if so, `next_cursor`.
 *
 * Since: 1.0
 */
HW_API void hw_page_finish (HwPage *page, HwJson *result, const char *key, const char *cursor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPage, hw_page_free)

G_END_DECLS
