/* delete_cluster. What goes with a cluster is up to its finalizers, and follows the operator's
 * percona/controller/pgcluster/finalizer.go. */
#include "actions.h"

/* It deletes every volume with the cluster's label, those of repositories too. */
#define DELETE_VOLUMES "percona.com/delete-pvc"
#define DELETE_BACKUPS "percona.com/delete-backups"
#define DELETE_CERTIFICATES "percona.com/delete-ssl"

typedef struct {
  Job *job;
  const HwJson *cluster;
  HwJson *removes, *remains;
} Inventory;

static gboolean
has_finalizer (const Inventory *inventory, const char *finalizer)
{
  return hw_json_contains (get_path (inventory->cluster, "metadata.finalizers"), finalizer);
}

/* Returns whether @what goes. */
static gboolean
add_dependent (Inventory *inventory, const char *finalizer, const char *what)
{
  gboolean goes = has_finalizer (inventory, finalizer);

  hw_json_append_string (goes ? inventory->removes : inventory->remains, what);
  if (goes)
    job_warn (inventory->job, "The finalizer %s deletes %s too.", finalizer, what);
  return goes;
}

/* The names of the repositories that lie on volumes, or of the others. */
static char *
dup_repositories (const Inventory *inventory, gboolean on_volumes)
{
  const HwJson *repositories = get_path (inventory->cluster, REPOSITORIES);
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (repositories); i++)
    if ((get_path (hw_json_at (repositories, i), "volume") != NULL) == on_volumes)
      hw_json_append_string (names,
                             hw_json_get_string (hw_json_at (repositories, i), "name") ?: "");
  return hw_json_length (names) > 0 ? dup_list_phrase (names) : NULL;
}

static void
add_repositories (Inventory *inventory, const char *finalizer, const char *names, const char *place)
{
  g_autofree char *what = g_strdup_printf ("its backups in %s (%s)", names, place);

  if (names != NULL)
    add_dependent (inventory, finalizer, what);
}

static void
add_backups (Inventory *inventory)
{
  g_autofree char *on_volumes = dup_repositories (inventory, TRUE);
  g_autofree char *elsewhere = dup_repositories (inventory, FALSE);
  gboolean all_go = has_finalizer (inventory, DELETE_BACKUPS);
  gboolean volumes_go = on_volumes != NULL && has_finalizer (inventory, DELETE_VOLUMES);
  gboolean has_snapshots = get_path (inventory->cluster, "spec.backups.volumeSnapshots") != NULL;

  if (all_go || volumes_go) {
    add_repositories (inventory, all_go ? DELETE_BACKUPS : DELETE_VOLUMES, on_volumes,
                      "on a volume");
    add_repositories (inventory, DELETE_BACKUPS, elsewhere, "in object storage");
  } else if (on_volumes != NULL || elsewhere != NULL) {
    hw_json_append_string (inventory->remains, "its backups");
  }
  /* A snapshot belongs to its backup's record. */
  if (has_snapshots)
    add_dependent (inventory, DELETE_BACKUPS, "its volume snapshots");
  if (has_finalizer (inventory, DELETE_VOLUMES)
      && (all_go || (elsewhere == NULL && !has_snapshots)))
    job_warn (inventory->job, "No copy of its data will be left.");
}

static void
add_certificates (Inventory *inventory)
{
  const HwJson *secrets = get_path (inventory->cluster, "spec.secrets");

  if (!add_dependent (inventory, DELETE_CERTIFICATES, "its TLS Secrets"))
    return;
  if (get_path (secrets, "customTLSSecret") != NULL
      || get_path (secrets, "customRootCATLSSecret") != NULL
      || get_path (secrets, "customReplicationClientTLSSecret") != NULL)
    hw_json_append_string (inventory->remains, "the TLS Secrets that spec.secrets names");
}

static void
warn_of_finalizers (const Inventory *inventory)
{
  const HwJson *finalizers = get_path (inventory->cluster, "metadata.finalizers");
  const char *source = hw_json_as_string (get_path (inventory->cluster, "spec.standby.repoName"));

  for (guint i = 0; i < hw_json_length (finalizers); i++)
    if (strstr (hw_json_string_at (finalizers, i), "percona.com/") == NULL)
      job_warn (inventory->job, "The finalizer %s is not the operator's, and may delete more.",
                hw_json_string_at (finalizers, i));
  if (!has_finalizer (inventory, DELETE_BACKUPS))
    return;
  if (source != NULL)
    job_warn (inventory->job,
              "%s is the repository of the cluster that this one follows or followed, which loses "
              "those backups as well.",
              source);
  if (hw_json_as_boolean (get_path (inventory->cluster, "spec.pause")))
    job_warn (inventory->job, "The cluster is paused, and the operator needs one of its pods to "
                              "delete backups, so the deletion will not finish.");
}

static void
fill_inventory (Inventory *inventory)
{
  if (add_dependent (inventory, DELETE_VOLUMES, "its data volumes"))
    add_dependent (inventory, DELETE_VOLUMES, "its users' Secrets with their passwords");
  add_backups (inventory);
  add_certificates (inventory);
  if (hw_json_length (get_path (inventory->cluster, "spec.logicalReplicas")) > 0) {
    hw_json_append_string (inventory->removes, "its logical replicas and their volumes");
    job_warn (inventory->job, "Its logical replicas and their volumes go with it.");
  }
  warn_of_finalizers (inventory);
}

gboolean
delete_cluster (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = get_object (job, CLUSTERS, error);
  g_autoptr (HwJson) removes = hw_json_new_array (), remains = hw_json_new_array ();
  Inventory inventory = { job, cluster, removes, remains };
  g_autofree char *name = NULL, *kept = NULL;

  if (cluster == NULL)
    return FALSE;
  fill_inventory (&inventory);
  name = dup_cluster_phrase (job, cluster);
  kept = dup_list_phrase (remains);
  job_summarize (
      job,
      "Delete %s, with its pods, its Services and the root certificate that the operator "
      "made for it.",
      name);
  if (hw_json_length (remains) > 0)
    job_summarize (job, "What remains: %s.", kept);
  if (!delete_object (job, CLUSTERS, cluster, error))
    return FALSE;
  hw_json_set_string (job->result, "cluster", job->name);
  hw_json_set_string (job->result, "namespace", job->namespace);
  hw_json_set_copy (job->result, "removes", hw_json_length (removes) > 0 ? removes : NULL);
  hw_json_set_copy (job->result, "remains", remains);
  return TRUE;
}
