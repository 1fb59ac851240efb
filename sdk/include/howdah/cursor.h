/* Opaque cursors. A checksum ties each to its listing and catches damage. It is no signature:
 * treat a decoded position as user input, and let it grant nothing. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_cursor_encode:
 * @scope: what must stay the same from page to page, such as the table, filter and order
 *
 * Returns: (transfer full): a cursor that holds @position
 * Since: 1.0
 */
HW_API char *hw_cursor_encode (const char *scope, const HwJson *position);

/**
 * hw_cursor_decode:
 *
 * Returns: (transfer full) (nullable): the position, or NULL with %HW_CODE_CURSOR
 * Since: 1.0
 */
HW_API HwJson *hw_cursor_decode (const char *scope, const char *cursor, GError **error);

/**
 * hw_cursor_refuse:
 *
 * For a position that decodes but has the wrong shape.
 *
 * Returns: FALSE, with the same error as hw_cursor_decode()
 * Since: 1.0
 */
HW_API gboolean hw_cursor_refuse (GError **error);

G_END_DECLS
