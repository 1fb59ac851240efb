#include "failure-log.h"

/* Work that fails in other words each time must fill neither the log nor the memory. */
#define MAX_LOGGED 8

/* A message often holds a number that changes while its cause stays, such as a process id. */
static char *
dup_without_digits (const char *message)
{
  GString *text = g_string_new (NULL);

  for (const char *next = message; *next != '\0'; next++)
    if (!g_ascii_isdigit (*next))
      g_string_append_c (text, *next);
  return g_string_free (text, FALSE);
}

gboolean
hw_failure_log_add (HwFailureLog *log, const GError *error)
{
  if (log->logged == NULL)
    log->logged = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_size (log->logged) >= MAX_LOGGED)
    return FALSE;
  return g_hash_table_add (log->logged, dup_without_digits (error->message));
}

gboolean
hw_failure_log_clear (HwFailureLog *log)
{
  gboolean had_failures = log->logged != NULL;

  g_clear_pointer (&log->logged, g_hash_table_unref);
  return had_failures;
}
