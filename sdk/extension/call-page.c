/* Pages by position. */
#include "private/extension-private.h"

gboolean
hw_call_page_query (HwCall *call, HwConnection *connection, const char *sql, gsize n_parameters,
                    const char *const *parameters, const char *key, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  gint64 limit = hw_call_get_integer (call, "limit"), offset;
  g_autoptr (GString) scope = g_string_new (call->tool_name);
  g_autofree const char **all = g_new (const char *, n_parameters + 2);
  char digits[2][HW_DIGITS_SIZE];
  g_autoptr (HwPage) page = hw_page_new ((guint) limit, call->page_bytes);
  g_autoptr (HwJson) position = NULL, next = NULL;
  g_autoptr (HwResult) rows = NULL;
  g_autofree char *next_cursor = NULL;

  for (gsize i = 0; i < n_parameters; i++) {
    all[i + 2] = parameters[i];
    g_string_append_printf (scope, "\n%s", parameters[i] ?: "");
  }
  position =
      cursor != NULL ? hw_cursor_decode (scope->str, cursor, error) : hw_json_new_integer (0);
  if (position == NULL)
    return FALSE;
  offset = hw_json_as_integer (position, -1);
  if (offset < 0 || offset > G_MAXINT)
    return hw_cursor_refuse (error);
  all[0] = hw_format_digits (digits[0], offset);
  all[1] = hw_format_digits (digits[1], limit + 1);
  rows = hw_connection_query (connection, sql, n_parameters + 2, all, error);
  if (rows == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (rows); i++)
    if (!hw_page_add (page, hw_result_get_object (rows, i)))
      break;
  next = hw_json_new_integer (offset + hw_page_count (page));
  next_cursor = hw_cursor_encode (scope->str, next);
  hw_page_finish (page, call->result, key, next_cursor);
  return TRUE;
}
