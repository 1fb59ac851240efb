/* What a pool and its group share. A pool's lock is taken before its group's. */
#pragma once

#include "internal.h"

struct HwPool {
  HwPoolLimits limits;
  guint surplus; /* connections beyond its size, for slow calls */
  gboolean serves_slow_calls;
  HwUrlFunc dup_url;
  gpointer url_data;
  GDestroyNotify destroy_url_data;
  HwMaskSet *masks;   /* or NULL */
  HwPoolGroup *group; /* or NULL */
  GList group_link;

  GMutex mutex;
  GCond changed;
  GQueue idle; /* the last one returned comes first, so that the others can age and close */
  guint open;
  /* One attempt at a time: a role's connection limit is counted loosely, and a crowd of
   * simultaneous attempts can all be refused. Those who waited share the outcome. */
  gboolean connecting;
  guint failures;
  GError *last_failure;
  gint64 crowded_until;
  gint64 last_return;

  GHashTable *tables;
  gint64 tables_expire;
};

struct HwPoolGroup {
  int limit;
  int open; /* atomic; with those that are being opened */
  GMutex mutex;
  GQueue pools;
};

void hw_pool_leave_group (HwPool *pool);

/* These need the pool's lock. */

void hw_pool_close_oldest (HwPool *pool);
/* Whether the group has room for one more connection, which is then counted. */
gboolean hw_pool_take_place (HwPool *pool);
void hw_pool_free_place (HwPool *pool);
/* Whether it found an idle connection of another pool to close. */
gboolean hw_pool_evict_other (HwPool *pool);
