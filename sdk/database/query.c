/* Builds SQL from trusted text, quoted names and bound values. */
#include "internal.h"

static void
append_quoted (GString *sql, const char *text, const char *doubled)
{
  g_string_append_c (sql, doubled[0]);
  for (; *text != '\0'; text++) {
    if (*text == doubled[0] || *text == doubled[1])
      g_string_append_c (sql, *text);
    g_string_append_c (sql, *text);
  }
  g_string_append_c (sql, doubled[0]);
}

static void
append_valist (HwQuery *query, const char *format, va_list arguments)
{
  for (const char *directive = strchr (format, '%'); directive != NULL;
       directive = strchr (format, '%')) {
    g_string_append_len (query->sql, format, directive - format);
    format = directive + 2;
    switch (directive[1]) {
    case 'I':
      append_quoted (query->sql, va_arg (arguments, const char *), "\"");
      break;
    case 'L':
      /* E'' means the same whatever standard_conforming_strings says. */
      g_string_append_c (query->sql, 'E');
      append_quoted (query->sql, va_arg (arguments, const char *), "'\\");
      break;
    case 'V':
      g_ptr_array_add (query->parameters, g_strdup (va_arg (arguments, const char *)));
      g_string_append_printf (query->sql, "$%u", query->parameters->len);
      break;
    case 'S':
      g_string_append (query->sql, va_arg (arguments, const char *));
      break;
    case 'd':
      g_string_append_printf (query->sql, "%d", va_arg (arguments, int));
      break;
    case '%':
      g_string_append_c (query->sql, '%');
      break;
    default:
      g_critical ("unknown directive in SQL format: %s", directive);
      return;
    }
  }
  g_string_append (query->sql, format);
}

HwQuery *
hw_query_new_valist (const char *format, va_list arguments)
{
  HwQuery *query = g_new0 (HwQuery, 1);

  query->sql = g_string_sized_new (500);
  query->parameters = g_ptr_array_new_with_free_func (g_free);
  if (format != NULL)
    append_valist (query, format, arguments);
  return query;
}

HwQuery *
hw_query_new (const char *format, ...)
{
  HwQuery *query;
  va_list arguments;

  va_start (arguments, format);
  query = hw_query_new_valist (format, arguments);
  va_end (arguments);
  return query;
}

void
hw_query_free (HwQuery *query)
{
  if (query == NULL)
    return;
  g_string_free (query->sql, TRUE);
  g_ptr_array_unref (query->parameters);
  g_free (query);
}

void
hw_query_append (HwQuery *query, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  append_valist (query, format, arguments);
  va_end (arguments);
}

const char *
hw_query_get_sql (const HwQuery *query)
{
  return query->sql->str;
}

char *
hw_quote_identifier (const char *name)
{
  GString *quoted = g_string_new (NULL);

  append_quoted (quoted, name, "\"");
  return g_string_free (quoted, FALSE);
}

const char *
hw_format_digits (char *buffer, gint64 number)
{
  g_snprintf (buffer, HW_DIGITS_SIZE, "%" G_GINT64_FORMAT, number);
  return buffer;
}
