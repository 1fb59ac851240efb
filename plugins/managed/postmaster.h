/* The processes of a managed server, as postmaster.pid and /proc show them. */
#pragma once

#include "cluster.h"

/* Its process id, or 0 if it is not running. */
pid_t postmaster_find (const Cluster *cluster);
/* Whether it has been told to shut down. */
gboolean postmaster_is_stopping (const Cluster *cluster);
/* Ends what a killed postmaster has left, which would keep the next from starting. It does nothing
 * unless there was one. Needs the home's lock. */
void postmaster_clear_remains (const Cluster *cluster);
