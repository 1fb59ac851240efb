/* Runs blocking work on a bounded pool of threads. All of it is called on the main context. */
#pragma once

#include <gio/gio.h>

typedef struct HwScheduler HwScheduler;

/* @work runs on a worker, then @done on the main context. */
typedef void (*HwJobFunc) (gpointer data);

typedef struct {
  guint workers;
  guint workers_per_lane;
  /* Jobs that have turned out slow, and run beside those. */
  guint slow;
  guint slow_per_lane;
} HwSchedulerLimits;

/* Two hashes, by which a job is guessed to be as slow as another. An action of 0 is like none. */
typedef struct {
  guint action;  /* who does what */
  guint subject; /* and to what */
} HwJobKind;

HwScheduler *hw_scheduler_new (GMainContext *context, HwSchedulerLimits limits);
/* It must be idle. */
void hw_scheduler_free (HwScheduler *scheduler);
/* Jobs that wait on the same thing share a @lane, and a lane gets only some of the workers.
 * Fails, and runs nothing, if too many are already waiting. */
gboolean hw_scheduler_submit (HwScheduler *scheduler, const char *lane, GCancellable *cancellable,
                              HwJobFunc work, HwJobFunc done, gpointer data, GError **error);
/* Likewise, for a job that may be one of a crowd of slow ones. */
gboolean hw_scheduler_submit_kind (HwScheduler *scheduler, const char *lane, HwJobKind kind,
                                   GCancellable *cancellable, HwJobFunc work, HwJobFunc done,
                                   gpointer data, GError **error);
gboolean hw_scheduler_is_idle (const HwScheduler *scheduler);
/* Cancels every job, and those submitted later. Each still runs and finishes. */
void hw_scheduler_cancel_all (HwScheduler *scheduler);
