/* Finds the place of an error in the text that a caller wrote. */
#include "internal.h"
#include "private/error-private.h"

static const char *
skip_to_statement (const char *text)
{
  while (*text != '\0') {
    HwTokenKind kind;
    const char *after = hw_script_scan (text, FALSE, &kind);

    if (kind != HW_TOKEN_SPACE && kind != HW_TOKEN_COMMENT && *text != ';')
      break;
    text = after;
  }
  return text;
}

gboolean
hw_error_locate (GError **error, const char *script, guint index, const char *prefix)
{
  const HwJson *held = hw_error_release_details (error);
  gint64 position = hw_json_get_integer (held, "position") - g_utf8_strlen (prefix, -1);
  g_autoptr (HwJson) statements = NULL;
  const char *start = skip_to_statement (script);

  if (position < 1) {
    hw_error_remove_detail (error, "position");
    return FALSE;
  }
  statements = hw_script_split (script);
  g_return_val_if_fail (index < hw_json_length (statements), FALSE);

  for (guint i = 0; i < index; i++)
    start = skip_to_statement (start + strlen (hw_json_string_at (statements, i)));
  /* A statement that breaks off is noticed only in what was put after it. */
  position = MIN (position, g_utf8_strlen (hw_json_string_at (statements, index), -1) + 1);
  position += g_utf8_pointer_to_offset (script, start);
  hw_error_set_detail (error, "position", hw_json_new_integer (position));
  return FALSE;
}
