/* What a check says of the call that it is about to let through. */
#include "private/extension-private.h"

gboolean
hw_call_needs_summary (HwCall *call)
{
  return call->proposal != NULL;
}

static void
append_part (GString *text, char separator, const char *format, va_list arguments)
{
  if (text->len > 0)
    g_string_append_c (text, separator);
  g_string_append_vprintf (text, format, arguments);
}

void
hw_call_summarize (HwCall *call, const char *format, ...)
{
  va_list arguments;

  if (call->proposal == NULL)
    return;
  va_start (arguments, format);
  append_part (call->proposal->summary, ' ', format, arguments);
  va_end (arguments);
}

void
hw_call_pin (HwCall *call, const char *format, ...)
{
  va_list arguments;

  if (call->proposal == NULL)
    return;
  va_start (arguments, format);
  append_part (call->proposal->pins, '\n', format, arguments);
  va_end (arguments);
}

gboolean
hw_call_was_pinned (HwCall *call, const char *format, ...)
{
  g_auto (GStrv) pins = g_strsplit (call->pins ?: "", "\n", -1);
  g_autofree char *fact = NULL;
  va_list arguments;

  va_start (arguments, format);
  fact = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_strv_contains ((const char *const *) pins, fact);
}

void
hw_call_answer_as_before (HwCall *call)
{
  if (call->proposal != NULL)
    call->proposal->is_replay = TRUE;
}

/* printf's own grouping follows the locale, and what agents read is always English. */
char *
hw_format_count (gint64 count, const char *singular, const char *plural)
{
  GString *text = g_string_new (HW_DIGITS (count));
  gssize first_digit = count < 0 ? 1 : 0;

  for (gssize at = (gssize) text->len - 3; at > first_digit; at -= 3)
    g_string_insert_c (text, at, ',');
  g_string_append_printf (text, " %s", count == 1 ? singular : plural);
  return g_string_free (text, FALSE);
}
