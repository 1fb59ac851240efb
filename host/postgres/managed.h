/* The managed server. Every Howdah process of a home shares it, and it outlives them. */
#pragma once

#include "postgres/cluster.h"

/* The home's lock. */
HwFileLock *hw_managed_lock (HwServer *server, GError **error);
/* Makes the cluster if there is none, and starts it if it is not running. */
gboolean hw_managed_start (HwServer *server, guint slot, GError **error);
/* Stops those of every slot. */
gboolean hw_managed_stop (HwServer *server, GError **error);
/* As hw_host_describe_profile(). */
HwJson *hw_managed_describe (HwServer *server, guint slot, GError **error);
/* Its process id, or 0 if it is not running. */
pid_t hw_managed_find_process (const HwCluster *cluster);
/* The administrator's URL, for the port that is recorded now. Starts nothing. */
char *hw_managed_dup_url (HwServer *server, guint slot, GError **error);
