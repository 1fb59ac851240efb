/* The processes of a managed server, as postmaster.pid and /proc show them. */
#pragma once

#include "postgres/cluster.h"

/* Its process id, or 0 if it is not running. */
pid_t hw_postmaster_find (const HwCluster *cluster);
/* Whether it has been told to shut down. */
gboolean hw_postmaster_is_stopping (const HwCluster *cluster);
/* Ends what a killed postmaster has left, which would keep the next from starting. It does nothing
 * unless there was one. Needs the home's lock. */
void hw_postmaster_clear_remains (const HwCluster *cluster);
