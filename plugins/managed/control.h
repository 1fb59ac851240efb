/* Starting and stopping the managed servers. */
#pragma once

#include "cluster.h"

HwManagedState cluster_get_state (const Cluster *cluster);
/* The administrator's URL, for the port that is recorded now. */
char *cluster_dup_url (const Cluster *cluster, GError **error);

/* As the interface's `start`. */
gboolean server_start (const Managed *managed, guint slot, gint64 stops_since, GError **error);
/* Starts it again if it has ended by anything but stop_servers(), and then sets *restarted. */
gboolean server_keep_running (const Managed *managed, guint slot, gboolean *restarted,
                              GError **error);
gboolean stop_servers (const Managed *managed, GError **error);
