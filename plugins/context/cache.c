#include "cache.h"

#define MAX_BOXES 512

void
cache_init (Cache *cache, GDestroyNotify release)
{
  g_mutex_init (&cache->mutex);
  cache->boxes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release);
}

void
cache_clear (Cache *cache)
{
  g_hash_table_unref (cache->boxes);
  g_mutex_clear (&cache->mutex);
}

gpointer
cache_lookup (Cache *cache, const char *key)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&cache->mutex);
  gpointer box = g_hash_table_lookup (cache->boxes, key);

  return box != NULL ? g_atomic_rc_box_acquire (box) : NULL;
}

void
cache_insert (Cache *cache, const char *key, gpointer box)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&cache->mutex);

  if (g_hash_table_size (cache->boxes) >= MAX_BOXES)
    g_hash_table_remove_all (cache->boxes);
  g_hash_table_insert (cache->boxes, g_strdup (key), g_atomic_rc_box_acquire (box));
}
