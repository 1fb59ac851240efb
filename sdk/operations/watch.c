/* The operations whose end a call is waiting for. Any process may be the one that ends them, so the
 * store is asked: in one statement for all of them, however many calls wait. */
#include "internal.h"

void
hw_operations_watch (HwOperations *operations, const char *id, guint milliseconds)
{
  gint64 until = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  gboolean first;
  gint64 *known;

  g_mutex_lock (&operations->mutex);
  first = g_hash_table_size (operations->watched) == 0;
  known = g_hash_table_lookup (operations->watched, id);
  if (known != NULL)
    *known = MAX (*known, until);
  else
    g_hash_table_insert (operations->watched, g_strdup (id), g_memdup2 (&until, sizeof until));
  g_mutex_unlock (&operations->mutex);
  if (first)
    hw_operations_notify (operations);
}

static gboolean
has_lapsed (G_GNUC_UNUSED gpointer id, gpointer until, gpointer now)
{
  return *(gint64 *) until < *(gint64 *) now;
}

static char *
dup_watched (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);
  gint64 now = g_get_monotonic_time ();
  g_autofree gpointer *ids = NULL;

  g_hash_table_foreach_remove (operations->watched, has_lapsed, &now);
  ids = g_hash_table_get_keys_as_array (operations->watched, NULL);
  return g_strjoinv (",", (GStrv) ids);
}

gboolean
hw_operations_wake_watchers (HwOperations *operations)
{
  g_autofree char *ids = dup_watched (operations);
  g_autoptr (HwResult) ended = NULL;

  if (*ids == '\0')
    return FALSE;
  /* If the store is away, each call finds that out for itself when its time is up. */
  ended = hw_host_query_store (operations->host, NULL, hw_operations_sql ("list-ended.sql"),
                               HW_PARAMETERS (ids), NULL);
  for (guint row = 0; ended != NULL && row < hw_result_count_rows (ended); row++) {
    const char *id = hw_result_get_text_at (ended, row, 0);

    g_mutex_lock (&operations->mutex);
    g_hash_table_remove (operations->watched, id);
    g_mutex_unlock (&operations->mutex);
    hw_host_wake (operations->host, id);
  }
  return TRUE;
}
