/* The tools that read one cluster. */
#include "actions.h"

#define DEFAULT_PORT 5432

void
describe_cluster (const HwJson *cluster, HwJson *summary)
{
  const HwJson *instances = get_path (cluster, "spec.instances");
  HwJson *pooler;
  gint64 size = 0;

  for (guint i = 0; i < hw_json_length (instances); i++)
    size += hw_json_as_integer (hw_json_get (hw_json_at (instances, i), "replicas"), 1);
  hw_json_carry (summary, hw_json_get (cluster, "metadata"), "name namespace");
  hw_json_set_string (summary, "state",
                      hw_json_as_string (get_path (cluster, "status.state")) ?: "unknown");
  hw_json_set_integer (hw_json_set_object (summary, "postgres"), "size", size);
  copy_path (summary, "postgres", cluster, "status.postgres");
  pooler = hw_json_set_object (summary, "pgbouncer");
  copy_path (pooler, "replicas", cluster, POOLER ".replicas");
  copy_path (pooler, "poolMode", cluster, POOLER ".config.global.pool_mode");
  copy_path (pooler, "ready", cluster, "status.pgbouncer.ready");
  hw_json_carry (summary, hw_json_get (cluster, "spec"), "postgresVersion crVersion");
  hw_json_set_boolean (summary, "paused", hw_json_as_boolean (get_path (cluster, "spec.pause")));
  hw_json_set_boolean (summary, "standby",
                       hw_json_as_boolean (get_path (cluster, "spec.standby.enabled")));
  copy_path (summary, "host", cluster, "status.host");
}

static HwJson *
read_cluster (Job *job, GError **error)
{
  job_set_result_name (job);
  return get_object (job, CLUSTERS, error);
}

static void
copy_object (HwJson *object, const char *key, const HwJson *source, const char *path)
{
  hw_json_set_object (object, key);
  copy_path (object, key, source, path);
}

gboolean
get_cluster (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = read_cluster (job, error);

  describe_cluster (cluster, job->result);
  return cluster != NULL;
}

gboolean
get_cluster_status (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = read_cluster (job, error), upgrades = NULL;
  g_autoptr (GError) failure = NULL;

  if (cluster == NULL)
    return FALSE;
  copy_object (job->result, "status", cluster, "status");
  /* A role that was written for mcp-percona-pg may not list them. */
  upgrades = list_related (job, UPGRADES, "spec.postgresClusterName", &failure);
  if (upgrades == NULL)
    job_warn (job, "Its upgrades could not be listed: %s", failure->message);
  for (guint i = 0; i < hw_json_length (upgrades); i++) {
    const HwJson *upgrade = hw_json_at (upgrades, i);
    HwJson *shown =
        hw_json_append (hw_json_ensure_array (job->result, "upgrades"), hw_json_new_object ());

    copy_path (shown, "name", upgrade, "metadata.name");
    hw_json_carry (shown, hw_json_get (upgrade, "spec"), "fromPostgresVersion toPostgresVersion");
    copy_path (shown, "conditions", upgrade, "status.conditions");
  }
  return TRUE;
}

static const char *
add_service (const Job *job, HwJson *services, const char *key)
{
  g_autofree char *host = g_strdup_printf ("%s-%s.%s.svc", job->name, key, job->namespace);

  return hw_json_as_string (hw_json_set (services, key, hw_json_new_string (host)));
}

/* With none declared, the operator makes a user and a database that have the cluster's name. */
static void
show_users (Job *job, const HwJson *declared)
{
  HwJson *users = hw_json_set_array (job->result, "users");

  for (guint i = 0; i < MAX (hw_json_length (declared), 1); i++) {
    const HwJson *user = hw_json_at (declared, i);
    const char *name = hw_json_get_string (user, "name") ?: job->name;
    g_autofree char *secret = g_strdup_printf ("%s-pguser-%s", job->name, name);
    HwJson *shown = hw_json_append (users, hw_json_new_object ());

    hw_json_set_string (shown, "name", name);
    hw_json_carry (shown, user, "databases");
    if (user == NULL)
      hw_json_append_string (hw_json_set_array (shown, "databases"), name);
    hw_json_set_string (shown, "secretName", hw_json_get_string (user, "secretName") ?: secret);
  }
}

gboolean
get_connection_info (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = read_cluster (job, error), services = hw_json_new_object ();
  gboolean pooled = get_path (cluster, POOLER) != NULL
                    && hw_json_as_integer (get_path (cluster, POOLER ".replicas"), 1) > 0;
  const char *reported = hw_json_as_string (get_path (cluster, "status.host")) ?: "";
  const char *pooler = pooled ? add_service (job, services, "pgbouncer") : NULL,
             *primary = add_service (job, services, "primary");

  add_service (job, services, "replicas");
  /* The status lags behind a pooler that has just gone. */
  if (*reported == '\0' || (!pooled && strstr (reported, "-pgbouncer.") != NULL))
    reported = pooler ?: primary;
  hw_json_set_string (job->result, "host", reported);
  hw_json_set_copy (job->result, "services", services);
  hw_json_set_integer (
      job->result, "port",
      hw_json_as_integer (get_path (cluster, pooled ? POOLER ".port" : "spec.port"), DEFAULT_PORT));
  show_users (job, get_path (cluster, "spec.users"));
  hw_json_set_string (job->result, "note",
                      "Each user's password is in its Secret, which Howdah never reads.");
  return cluster != NULL;
}

gboolean
get_pgbouncer_config (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = read_cluster (job, error);

  copy_path (job->result, "replicas", cluster, POOLER ".replicas");
  hw_json_set_boolean (job->result, "exposeSuperusers",
                       hw_json_as_boolean (get_path (cluster, POOLER ".exposeSuperusers")));
  copy_object (job->result, "config", cluster, POOLER ".config");
  return cluster != NULL;
}

gboolean
get_pg_parameters (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = read_cluster (job, error);

  copy_object (job->result, "parameters", cluster, PARAMETERS);
  return cluster != NULL;
}
