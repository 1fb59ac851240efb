/* A bound on the connections of many pools together. At the bound, the connection that has been
 * idle longest makes way, whichever pool has it. */
#include "pool.h"

HwPoolGroup *
hw_pool_group_new (guint limit)
{
  HwPoolGroup *group = g_atomic_rc_box_new0 (HwPoolGroup);

  group->limit = (int) limit;
  g_mutex_init (&group->mutex);
  return group;
}

static void
clear_group (gpointer group)
{
  g_mutex_clear (&((HwPoolGroup *) group)->mutex);
}

void
hw_pool_group_unref (HwPoolGroup *group)
{
  g_atomic_rc_box_release_full (group, clear_group);
}

void
hw_pool_group_add (HwPoolGroup *group, HwPool *pool)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&group->mutex);

  pool->group = g_atomic_rc_box_acquire (group);
  pool->group_link.data = pool;
  g_queue_push_tail_link (&group->pools, &pool->group_link);
}

void
hw_pool_leave_group (HwPool *pool)
{
  if (pool->group == NULL)
    return;
  g_mutex_lock (&pool->group->mutex);
  g_queue_unlink (&pool->group->pools, &pool->group_link);
  g_mutex_unlock (&pool->group->mutex);
  g_atomic_int_add (&pool->group->open, -(int) pool->open);
  hw_pool_group_unref (pool->group);
}

static gint64
get_longest_idleness (HwPool *pool)
{
  const HwConnection *oldest = g_queue_peek_tail (&pool->idle);

  return oldest != NULL ? oldest->idle_since : G_MAXINT64;
}

/* Another pool's lock is only tried, since its holder may be waiting for the group's. */
gboolean
hw_pool_evict_other (HwPool *pool)
{
  g_autoptr (GMutexLocker) lock = NULL;
  HwPool *victim = NULL;

  if (pool->group == NULL)
    return FALSE;
  lock = g_mutex_locker_new (&pool->group->mutex);
  for (GList *link = pool->group->pools.head; link != NULL; link = link->next) {
    HwPool *other = link->data, *passed = other;

    if (other == pool || !g_mutex_trylock (&other->mutex))
      continue;
    if (get_longest_idleness (other)
        < (victim != NULL ? get_longest_idleness (victim) : G_MAXINT64)) {
      passed = victim;
      victim = other;
    }
    if (passed != NULL)
      g_mutex_unlock (&passed->mutex);
  }
  if (victim == NULL)
    return FALSE;
  hw_pool_close_oldest (victim);
  g_mutex_unlock (&victim->mutex);
  return TRUE;
}

gboolean
hw_pool_take_place (HwPool *pool)
{
  if (pool->group == NULL)
    return TRUE;
  while (g_atomic_int_add (&pool->group->open, 1) >= pool->group->limit) {
    hw_pool_free_place (pool);
    if (!hw_pool_evict_other (pool))
      return FALSE;
  }
  return TRUE;
}

void
hw_pool_free_place (HwPool *pool)
{
  if (pool->group != NULL)
    g_atomic_int_add (&pool->group->open, -1);
}
