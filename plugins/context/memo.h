/* Small things that calls remember for one another. Any of them may be forgotten at any time. */
#pragma once

#include <glib.h>

typedef struct {
  GMutex mutex;
  GHashTable *boxes;
} Memo;

/* Its values are boxes of g_atomic_rc_box_new(), which @release lets go of. */
void memo_init (Memo *memo, GDestroyNotify release);
void memo_clear (Memo *memo);
/* Returns a new reference, or NULL. */
gpointer memo_recall (Memo *memo, const char *key);
void memo_keep (Memo *memo, const char *key, gpointer box);
