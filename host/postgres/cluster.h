/* The managed server's files: made once, and recorded in the home's postgres.state. */
#pragma once

#include "postgres/installation.h"
#include "postgres/process.h"

#define HW_CLUSTER_ADMIN "postgres"
#define HW_CLUSTER_DATA "data"
#define HW_CLUSTER_LOG "server.log"

/* A home's further servers each have the major version that they are for as their slot. */
#define HW_CLUSTER_MAIN 0
#define HW_CLUSTER_LAST_SLOT 99

typedef struct {
  guint slot;
  char *state_file;
  char *folder; /* holds the data folder and the log */
  char *sealed_password;
  guint major; /* 0 until initdb has finished */
  guint port;
  gboolean keep_running; /* from its start until `howdah postgres stop` */
  gint64 stopped_at;     /* the real time of that stop, or 0 */
} HwCluster;

/* Without a record, a cluster whose members are all unset. */
HwCluster *hw_cluster_read (HwServer *server, guint slot, GError **error);
gboolean hw_cluster_save (HwServer *server, const HwCluster *cluster, GError **error);
/* Runs initdb. It takes up safely where a killed attempt left off. Needs the home's lock. */
gboolean hw_cluster_create (HwServer *server, HwCluster *cluster, GError **error);
/* In place of initdb: returns an empty folder to fill, which then becomes the data. Afterwards
 * hw_cluster_create() only records it. They need the home's lock. */
char *hw_cluster_begin_draft (HwServer *server, HwCluster *cluster, HwAccount *account,
                              GError **error);
gboolean hw_cluster_finish_draft (const HwCluster *cluster, const HwAccount *account,
                                  GError **error);
/* Brings an older pg_hba.conf up to date, and returns whether it had to. Needs the home's lock. */
gboolean hw_cluster_update_rules (const HwCluster *cluster);
/* The account that owns the data. Fails if the data is gone. */
gboolean hw_cluster_get_account (const HwCluster *cluster, HwAccount *account, GError **error);
void hw_cluster_free (HwCluster *cluster);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCluster, hw_cluster_free)
