/* What runs unasked while the host serves: plugins' services and tasks, and the host's own task. */
#pragma once

#include "base/scheduler.h"
#include "loader/registry.h"

typedef struct HwBackground HwBackground;

/* Starts the services and schedules the tasks of all loaded plugins. */
HwBackground *hw_background_start (const HwRegistry *registry, HwScheduler *scheduler,
                                   GMainContext *context, GError **error);
/* Runs @task in the scheduler's @lane, and logs its failures under the name @owner. It borrows all
 * three. */
void hw_background_add_task (HwBackground *background, const char *owner, const char *lane,
                             const HwTask *task);
/* Cancels the tasks that are running, and starts no more. */
void hw_background_wind_down (HwBackground *background);
/* Stops the services. No task may be running. */
void hw_background_free (HwBackground *background);
