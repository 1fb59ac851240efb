/* While a host serves, it starts again what has died: the managed servers, and the daemon. */
#pragma once

#include "app/server.h"

#define HW_SUPERVISION_MILLISECONDS 1000

typedef struct HwSupervisor HwSupervisor;

HwSupervisor *hw_supervisor_new (HwServer *server);
/* One round, which may block. It logs what it does, and what fails. */
void hw_supervisor_check (HwSupervisor *supervisor, GCancellable *cancellable);
void hw_supervisor_free (HwSupervisor *supervisor);
