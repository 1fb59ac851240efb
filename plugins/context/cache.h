/* Small things that calls remember for one another. Any of them may be forgotten at any time. */
#pragma once

#include <glib.h>

typedef struct {
  GMutex mutex;
  GHashTable *boxes;
} Cache;

/* Its values are boxes of g_atomic_rc_box_new(), which @release lets go of. */
void cache_init (Cache *cache, GDestroyNotify release);
void cache_clear (Cache *cache);
/* Returns a new reference, or NULL. */
gpointer cache_lookup (Cache *cache, const char *key);
void cache_insert (Cache *cache, const char *key, gpointer box);
