/* A plugin's files as text, and mistakes by file and line. */
#include "internal.h"

#include <glib/gstdio.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_FILE_BYTES (1024 * 1024)

guint
hw_sql_find_line (const char *text, const char *place)
{
  guint line = 1;

  for (; text < place; text++)
    line += *text == '\n';
  return line;
}

gboolean
hw_sql_locate_error (GError **error, const char *file, guint line)
{
  g_prefix_error (error, "%s:%u: ", file, line);
  hw_error_set_detail (error, "file", hw_json_new_string (file));
  hw_error_set_detail (error, "line", hw_json_new_integer (line));
  return FALSE;
}

gboolean
hw_sql_source_fail (const HwSqlSource *source, const char *place, GError **error, const char *hint,
                    const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hw_fail (error, HW_CODE_VALIDATION, hint, "%s", message);
  return hw_sql_locate_error (error, source->path, hw_sql_find_line (source->text, place));
}

gboolean
hw_sql_source_read (HwSqlSource *source, const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GString *text;
  GStatBuf status;
  const char *end;
  gsize length;

  source->path = g_filename_display_name (path);
  if (g_stat (path, &status) == 0 && (!S_ISREG (status.st_mode) || status.st_size > MAX_FILE_BYTES))
    return hw_sql_source_fail (source, NULL, error, _ ("Move it out of the plugin's folder."),
                               _ ("this is not a plain file of at most 1 MiB"));
  if (!g_file_get_contents (path, &source->text, &length, &failure))
    return hw_sql_source_fail (source, NULL, error,
                               _ ("Put the file there, and let Howdah's user read it."), "%s",
                               failure->message);
  if (!g_utf8_validate_len (source->text, length, &end))
    return hw_sql_source_fail (source, end, error, _ ("Save it as UTF-8."),
                               _ ("the file is in another encoding than UTF-8"));

  text = g_string_new (source->text);
  if (g_str_has_prefix (text->str, BYTE_ORDER_MARK))
    g_string_erase (text, 0, strlen (BYTE_ORDER_MARK));
  g_string_replace (text, "\r\n", "\n", 0);
  g_strdelimit (text->str, "\r", '\n');
  g_free (source->text);
  source->text = g_string_free (g_string_append_c (text, '\n'), FALSE);
  return TRUE;
}

void
hw_sql_source_clear (HwSqlSource *source)
{
  g_free (source->path);
  g_free (source->text);
}
