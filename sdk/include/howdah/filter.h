/* The contract's filters, compiled to SQL: `must`, `should` and `must_not` over conditions that
 * hold a `key` and one of `match`, `range`, `contains`, `starts_with`, `is_null` and `is_empty`.
 * A member that is null or an empty list counts as absent. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwFilterKeyFunc:
 * @path: (out) (transfer none) (optional): for a key inside a json column, an array of strings
 *
 * Returns: (transfer none) (nullable): the column behind @key, or NULL with @error set
 * Since: 1.0
 */
typedef const HwColumn *(*HwFilterKeyFunc) (const char *key, const HwJson **path, gpointer data,
                                            GError **error);

/**
 * HwFilterClass:
 * @HW_FILTER_EMPTY: it is absent or has no condition, so a read goes without it
 * @HW_FILTER_VACUOUS: it has conditions, but any value passes them, as with `"contains": ""`
 * @HW_FILTER_SELECTIVE: any other, even one that hw_filter_append() will refuse
 *
 * Since: 1.2
 */
typedef enum {
  HW_FILTER_EMPTY,
  HW_FILTER_VACUOUS,
  HW_FILTER_SELECTIVE,
} HwFilterClass;

/**
 * hw_filter_classify:
 * @filter: (nullable): any JSON
 *
 * A tool that writes should refuse all but %HW_FILTER_SELECTIVE, unless its caller has said that
 * all rows are meant.
 *
 * Returns: what the form of @filter says about the rows that it chooses
 * Since: 1.2
 */
HW_API HwFilterClass hw_filter_classify (const HwJson *filter);

/**
 * hw_filter_append:
 * @field: the argument's name, for errors
 *
 * Appends one parenthesised condition to @query. Every operand is a bound parameter. A masked
 * column is refused, and so is a filter that is %HW_FILTER_EMPTY. An array, of SQL or of JSON,
 * meets a condition if one of its elements does. Beside a timestamp, a bare date stands for its
 * whole day in the session's time zone.
 *
 * Returns: whether @filter is valid; if not, @query is unusable
 * Since: 1.0
 */
HW_API gboolean hw_filter_append (HwQuery *query, const HwJson *filter, const char *field,
                                  HwFilterKeyFunc resolve, gpointer data, GError **error);

/**
 * hw_filter_append_values:
 * @column: one that hw_column_check_unmasked() has passed
 * @path: (nullable): as for #HwFilterKeyFunc
 *
 * Appends an expression of type text[] for counting facets: the distinct elements of a row's
 * array, of SQL or of JSON, or else its one value. Nulls are left out.
 *
 * Since: 1.2
 */
HW_API void hw_filter_append_values (HwQuery *query, const HwColumn *column, const HwJson *path);

G_END_DECLS
