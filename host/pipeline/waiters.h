/* Calls that wait for something to happen. */
#pragma once

#include "base/scheduler.h"

typedef struct HwWaiters HwWaiters;

HwWaiters *hw_waiters_new (void);
void hw_waiters_free (HwWaiters *waiters);
/* Safe on any thread. */
void hw_waiters_wake (HwWaiters *waiters, const char *topic);
/* Read it before looking at the state that will be waited on, so that no wake is lost. */
guint64 hw_waiters_read_clock (HwWaiters *waiters);

typedef struct {
  const char *topic; /* must last as long as the wait */
  guint64 since;     /* from hw_waiters_read_clock() */
  guint milliseconds;
  GCancellable *cancellable;
} HwWaitTerms;

/* Returns after a wake, a cancellation or the time. For a one-off command. */
void hw_waiters_block (HwWaiters *waiters, HwWaitTerms terms);
/* Calls @resume on @context instead, and holds no thread meanwhile. */
void hw_waiters_park (HwWaiters *waiters, GMainContext *context, HwWaitTerms terms,
                      HwJobFunc resume, gpointer data);
/* Resumes all that are parked before it returns. */
void hw_waiters_release (HwWaiters *waiters);
