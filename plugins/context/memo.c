#include "memo.h"

#define MAX_BOXES 512

void
memo_init (Memo *memo, GDestroyNotify release)
{
  g_mutex_init (&memo->mutex);
  memo->boxes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release);
}

void
memo_clear (Memo *memo)
{
  g_hash_table_unref (memo->boxes);
  g_mutex_clear (&memo->mutex);
}

gpointer
memo_recall (Memo *memo, const char *key)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&memo->mutex);
  gpointer box = g_hash_table_lookup (memo->boxes, key);

  return box != NULL ? g_atomic_rc_box_acquire (box) : NULL;
}

void
memo_keep (Memo *memo, const char *key, gpointer box)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&memo->mutex);

  if (g_hash_table_size (memo->boxes) >= MAX_BOXES)
    g_hash_table_remove_all (memo->boxes);
  g_hash_table_insert (memo->boxes, g_strdup (key), g_atomic_rc_box_acquire (box));
}
