/* Values between PostgreSQL and JSON, so that they survive a round trip through a JavaScript
 * client. bigint and numeric are strings, as are NaN and the infinities; bytea is `\x` and hex;
 * times are ISO 8601 and have an offset only if their type does; arrays and vectors are arrays.
 * A json cell is itself, unless a client would round it, it breaks the bounds or it is JSON
 * null: then it is `{"$json": text}`. A cell too long for a page is `{"$truncated": its
 * beginning}`, and a masked one `{"$masked": true}`. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwPrecision:
 *
 * How much of a value a type keeps. It may be used from any thread.
 *
 * Since: 1.2
 */
typedef struct HwPrecision HwPrecision;

/**
 * HwValuePurpose:
 * @HW_VALUE_TO_STORE: the value will be written, so it must say exactly what it means
 * @HW_VALUE_TO_COMPARE: a date may stand for a timestamp; strings and numbers do not mix
 *
 * Since: 1.0
 */
typedef enum {
  HW_VALUE_TO_STORE,
  HW_VALUE_TO_COMPARE,
} HwValuePurpose;

/**
 * hw_value_to_json:
 * @text: (nullable): PostgreSQL's text for a cell of @column
 *
 * Returns: (transfer full): the cell as JSON
 * Since: 1.0
 */
HW_API HwJson *hw_value_to_json (const HwColumn *column, const char *text);

/**
 * hw_value_from_json:
 * @text: (out) (transfer full) (nullable): the text to bind, or NULL for SQL NULL
 *
 * Checks what PostgreSQL would let pass with a changed meaning, and fails with %HW_CODE_VALUE.
 * PostgreSQL checks the rest when the text is bound, but for what hw_precision_find_loss() finds.
 *
 * Returns: whether @value suits @column
 * Since: 1.0
 */
HW_API gboolean hw_value_from_json (const HwColumn *column, const HwJson *value,
                                    HwValuePurpose purpose, char **text, GError **error);

/**
 * hw_column_get_precision:
 *
 * Returns: (transfer none): the precision of the column's type
 * Since: 1.2
 */
HW_API const HwPrecision *hw_column_get_precision (const HwColumn *column);

/**
 * hw_precision_new:
 * @type_sql: a type as for `%S`, such as `numeric(8,2)`
 *
 * For a column that has not been made yet.
 *
 * Returns: (transfer full) (nullable): the precision of that type
 * Since: 1.2
 */
HW_API HwPrecision *hw_precision_new (HwConnection *connection, const char *type_sql,
                                      GError **error);

/**
 * hw_precision_free:
 * @precision: (transfer full) (nullable): one from hw_precision_new()
 *
 * Since: 1.2
 */
HW_API void hw_precision_free (HwPrecision *precision);

/**
 * hw_precision_find_loss:
 * @text: what PostgreSQL will read, which need not end in NUL
 *
 * Finds what PostgreSQL would round or cut off without a word, also inside domains, arrays, ranges
 * and composites. A floating-point number survives if the stored one has the digits that were
 * written. pgvector's `vector` is not checked, since clients hold embeddings as doubles. It needs
 * no round trip, and passes most text that PostgreSQL itself refuses.
 *
 * Returns: (transfer none) (nullable): NULL if the value survives, or else words that complete
 *   "the value", such as "has more decimal places than the column keeps"
 * Since: 1.2
 */
HW_API const char *hw_precision_find_loss (const HwPrecision *precision, const char *text,
                                           gsize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPrecision, hw_precision_free)

G_END_DECLS
