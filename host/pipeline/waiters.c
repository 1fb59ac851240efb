#include "pipeline/waiters.h"
HwWaiters *
hw_waiters_new (void)
{
  return g_malloc (1);
}
void
hw_waiters_free (HwWaiters *waiters)
{
  g_free (waiters);
}
