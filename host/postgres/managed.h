/* The managed server. Every Howdah process of a home shares it, and it outlives them. */
#pragma once

#include "postgres/cluster.h"

/* The home's lock. */
HwFileLock *hw_managed_lock (HwServer *server, GError **error);
/* Makes the cluster if there is none, and starts it if it is not running. */
gboolean hw_managed_start (HwServer *server, guint slot, GError **error);
/* Says whether this thread is doing what nobody has called for. Such work cannot start a server
 * that was stopped while its host served. */
void hw_managed_set_unasked (gboolean unasked);
/* Starts it again if it has ended by anything but hw_managed_stop(), and then sets *restarted. */
gboolean hw_managed_keep_running (HwServer *server, guint slot, gboolean *restarted,
                                  GError **error);
/* Whether the home has a main server, and that is meant to be down. */
gboolean hw_managed_was_stopped (HwServer *server);
gboolean hw_managed_check_not_stopped (HwServer *server, guint slot, GError **error);
/* Stops those of every slot, and the daemon. */
gboolean hw_managed_stop (HwServer *server, GError **error);
/* As hw_host_describe_profile(). */
HwJson *hw_managed_describe (HwServer *server, guint slot, GError **error);
/* Its process id, or 0 if it is not running. */
pid_t hw_managed_find_process (const HwCluster *cluster);
/* The administrator's URL, for the port that is recorded now. Starts nothing. */
char *hw_managed_dup_url (HwServer *server, guint slot, GError **error);
