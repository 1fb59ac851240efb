/* A managed server's files: made once, and recorded in the home's postgres.state. */
#pragma once

#include "process.h"

#define CLUSTER_DATA "data"
#define CLUSTER_LOG "server.log"

typedef struct {
  const Managed *managed;
  guint slot;
  char *state_file;
  char *folder; /* holds the data folder and the log */
  char *sealed_password;
  guint major; /* 0 until the data is complete */
  guint port;
  gboolean keep_running; /* from its start until `howdah postgres stop` */
  gint64 stopped_at;     /* the real time of that stop, or 0 */
} Cluster;

/* The home's lock, which whoever makes, starts or stops any of its servers holds. */
HwFileLock *lock_clusters (const Managed *managed, GError **error);
/* Without a record, it returns a cluster that has no folder and no version. */
Cluster *cluster_read (const Managed *managed, guint slot, GError **error);
gboolean cluster_save (const Cluster *cluster, GError **error);
/* Runs initdb. It takes up safely where a killed attempt left off. Needs the home's lock. */
gboolean cluster_create (Cluster *cluster, GError **error);
/* The same, with @fill in place of initdb. */
gboolean cluster_create_with (Cluster *cluster, HwManagedFillFunc fill, gpointer data,
                              GError **error);
/* The account that owns the data. Fails if the data is gone. */
gboolean cluster_get_account (const Cluster *cluster, Account *account, GError **error);
void cluster_free (Cluster *cluster);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Cluster, cluster_free)
