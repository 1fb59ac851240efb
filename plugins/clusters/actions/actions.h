/* The tools, and how those that write make their change. */
#pragma once

#include "clusters.h"

#define POOLER "spec.proxy.pgBouncer"
#define REPOSITORIES "spec.backups.pgbackrest.repos"
#define PARAMETERS "spec.patroni.dynamicConfiguration.postgresql.parameters"

/* change.c
 *
 * Each of these needs the job's summary, honours the dry run, and for an admin tool asks the user
 * if the client can. When nothing was changed for either reason, they succeed with the job's
 * message set. */

/* Checks @cluster, fills in @patch, gives the summary and warns. */
typedef gboolean (*PatchFunc) (Job *job, const HwJson *cluster, HwJson *patch, gconstpointer data,
                               GError **error);

gboolean patch_cluster (Job *job, PatchFunc func, gconstpointer data, GError **error);
/* Creates an object for @cluster, named after it and @infix. Sets the result's @key to its name. */
gboolean create_object (Job *job, const HwJson *cluster, const char *kind, const char *infix,
                        const HwJson *spec, const char *key, GError **error);
/* Sets the result's `deleted`, and what holds the object if it is not. */
gboolean delete_object (Job *job, const char *plural, const HwJson *object, GError **error);
/* Reads the cluster, and refuses one that is being deleted. */
HwJson *get_changeable_cluster (Job *job, GError **error);

/* phrases.c */

/* "a, b and c", from an array of strings. */
char *dup_list_phrase (const HwJson *items);
/* Of an instance set or the pooler. */
gint64 count_replicas (const HwJson *set);
/* "the cluster shop/db (PostgreSQL 17, 3 instances)". */
char *dup_cluster_phrase (const Job *job, const HwJson *cluster);
/* "jit to false and work_mem to its default". */
char *dup_settings_phrase (const HwJson *settings);

/* lists.c */
gboolean list_contexts (Job *job, GError **error);
gboolean list_clusters (Job *job, GError **error);
gboolean list_backups (Job *job, GError **error);
gboolean list_restores (Job *job, GError **error);

/* read.c */
void describe_cluster (const HwJson *cluster, HwJson *summary);
gboolean get_cluster (Job *job, GError **error);
gboolean get_cluster_status (Job *job, GError **error);
gboolean get_connection_info (Job *job, GError **error);
gboolean get_pgbouncer_config (Job *job, GError **error);
gboolean get_pg_parameters (Job *job, GError **error);

/* tuning.c */
gboolean set_pgbouncer_config (Job *job, GError **error);
gboolean set_pg_parameters (Job *job, GError **error);

/* extensions.c */
gboolean toggle_builtin_extension (Job *job, GError **error);

/* backups.c */
gboolean create_backup (Job *job, GError **error);
gboolean restore_cluster (Job *job, GError **error);
gboolean delete_backup (Job *job, GError **error);

/* lifecycle.c */
gboolean scale_cluster (Job *job, GError **error);
gboolean pause_cluster (Job *job, GError **error);
gboolean promote_standby (Job *job, GError **error);
gboolean upgrade_cluster (Job *job, GError **error);

/* deletion.c */
gboolean delete_cluster (Job *job, GError **error);
