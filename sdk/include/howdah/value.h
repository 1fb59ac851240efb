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
 * PostgreSQL checks the rest when the text is bound.
 *
 * Returns: whether @value suits @column
 * Since: 1.0
 */
HW_API gboolean hw_value_from_json (const HwColumn *column, const HwJson *value,
                                    HwValuePurpose purpose, char **text, GError **error);

G_END_DECLS
