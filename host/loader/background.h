/* What runs unasked while the host serves: plugins' services and tasks, and housekeeping. */
#pragma once

#include "app/server.h"

HwBackground *hw_background_start (HwServer *server, GError **error);
/* Cancels the tasks that are running, and starts no more. */
void hw_background_wind_down (HwBackground *background);
/* Stops the services. No task may be running. */
void hw_background_free (HwBackground *background);
