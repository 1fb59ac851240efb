/* Scales, pauses, promotes and upgrades a cluster. */
#include "actions.h"

static void
summarize_instances (Job *job, const HwJson *set, gint64 wanted)
{
  gint64 present = count_replicas (set);
  g_autofree char *to = hw_format_count (wanted, "instance", "instances");
  g_autofree char *fewer = hw_format_count (present - wanted, "replica", "replicas");

  job_summarize (job, "Take its set '%s' from %s to %s.", hw_json_get_string (set, "name") ?: "",
                 HW_DIGITS (present), to);
  /* The operator deletes only what it owns, and it owns no instance's volumes. */
  if (wanted < present)
    job_summarize (job, "That stops %s, never the primary. Their volumes stay.", fewer);
}

static void
summarize_pooler (Job *job, const HwJson *pooler, gint64 wanted)
{
  g_autofree char *to = hw_format_count (wanted, "pod", "pods");

  job_summarize (job, "Take PgBouncer from %s to %s.",
                 HW_DIGITS (pooler != NULL ? count_replicas (pooler) : 0), to);
  if (wanted == 0)
    job_summarize (job, "No client can connect through it then.");
}

/* A merge patch can only replace an array whole. */
static gboolean
patch_instances (Job *job, const HwJson *cluster, HwJson *patch, GError **error)
{
  const HwJson *instances = get_path (cluster, "spec.instances");
  const char *wanted = hw_call_get_string (job->call, "instanceName") ?: "";
  HwJson *changed = hw_json_set_array (ensure_path (patch, "spec"), "instances");
  g_autoptr (GString) names = g_string_new (NULL);
  gboolean found = FALSE;

  for (guint i = 0; i < hw_json_length (instances); i++) {
    HwJson *set = hw_json_append (changed, hw_json_copy (hw_json_at (instances, i)));
    const char *name = hw_json_get_string (set, "name") ?: "";

    g_string_append_printf (names, "%s'%s'", i > 0 ? ", " : "", name);
    if (*wanted != '\0' ? strcmp (name, wanted) != 0 : i > 0)
      continue;
    summarize_instances (job, set, hw_call_get_integer (job->call, "pgReplicas"));
    hw_json_set_integer (set, "replicas", hw_call_get_integer (job->call, "pgReplicas"));
    found = TRUE;
  }
  if (!found)
    return hw_fail (error, CODE_REFUSED, "Give one of those as instanceName.",
                    "instance set '%.100s' not found; cluster '%s' has %s", wanted, job->name,
                    names->str);
  return TRUE;
}

static gboolean
patch_size (Job *job, const HwJson *cluster, HwJson *patch, G_GNUC_UNUSED gconstpointer data,
            GError **error)
{
  job_summarize (job, "Scale the cluster %s/%s.", job->namespace, job->name);
  if (hw_call_get (job->call, "pgbouncerReplicas") != NULL) {
    summarize_pooler (job, get_path (cluster, POOLER),
                      hw_call_get_integer (job->call, "pgbouncerReplicas"));
    hw_json_set_integer (ensure_path (patch, POOLER), "replicas",
                         hw_call_get_integer (job->call, "pgbouncerReplicas"));
    if (get_path (cluster, POOLER) == NULL)
      job_warn (
          job,
          "The cluster had no pooler, so this adds one; its manifest must give that an image.");
  }
  if (hw_call_get (job->call, "pgReplicas") == NULL)
    return TRUE;
  return patch_instances (job, cluster, patch, error);
}

gboolean
scale_cluster (Job *job, GError **error)
{
  hw_json_set_boolean (job->result, "scaled", TRUE);
  job_set_result_name (job);
  hw_json_carry (job->result, hw_call_get_arguments (job->call), "pgReplicas pgbouncerReplicas");
  if (hw_call_get (job->call, "pgReplicas") != NULL
      || hw_call_get (job->call, "pgbouncerReplicas") != NULL)
    return patch_cluster (job, patch_size, NULL, error);
  job->message = g_strdup ("Nothing to do: give pgReplicas or pgbouncerReplicas.");
  return TRUE;
}

static gboolean
patch_pause (Job *job, const HwJson *cluster, HwJson *patch, G_GNUC_UNUSED gconstpointer data,
             G_GNUC_UNUSED GError **error)
{
  g_autofree char *name = dup_cluster_phrase (job, cluster);

  if (hw_call_get_boolean (job->call, "paused"))
    job_summarize (
        job,
        "Stop %s. Every connection ends, and none can be made until it is resumed. Its data stays.",
        name);
  else
    job_summarize (job, "Resume %s.", name);
  hw_json_set_boolean (ensure_path (patch, "spec"), "pause",
                       hw_call_get_boolean (job->call, "paused"));
  return TRUE;
}

gboolean
pause_cluster (Job *job, GError **error)
{
  job_set_result_name (job);
  hw_json_carry (job->result, hw_call_get_arguments (job->call), "paused");
  return patch_cluster (job, patch_pause, NULL, error);
}

static gboolean
patch_standby (Job *job, const HwJson *cluster, HwJson *patch, G_GNUC_UNUSED gconstpointer data,
               GError **error)
{
  g_autofree char *name = dup_cluster_phrase (job, cluster);

  job_summarize (job,
                 "Promote %s. It stops following its source and takes writes; what it has not yet "
                 "received never arrives. The old primary is not stopped.",
                 name);
  hw_json_set_boolean (ensure_path (patch, "spec.standby"), "enabled", FALSE);
  if (!hw_json_as_boolean (get_path (cluster, "spec.standby.enabled")))
    return hw_fail (error, CODE_REFUSED, "list_clusters shows which are.",
                    "cluster '%s' is not a standby", job->name);
  return TRUE;
}

gboolean
promote_standby (Job *job, GError **error)
{
  hw_json_set_boolean (job->result, "promoted", TRUE);
  job_set_result_name (job);
  return patch_cluster (job, patch_standby, NULL, error);
}

static void
summarize_upgrade (Job *job, const HwJson *cluster, const HwJson *spec)
{
  g_autofree char *name = dup_cluster_phrase (job, cluster);

  job_summarize (
      job,
      "Stop %s, and upgrade its data to PostgreSQL %s with the image %s. There is no way "
      "back but a restore.",
      name, hw_json_as_digits (get_path (spec, "toPostgresVersion")),
      hw_json_get_string (spec, "image"));
  job_summarize (
      job, "It then starts with the images %s, %s and %s; if the upgrade fails, it stays stopped.",
      hw_json_get_string (spec, "toPostgresImage"), hw_json_get_string (spec, "toPgBouncerImage"),
      hw_json_get_string (spec, "toPgBackRestImage"));
}

gboolean
upgrade_cluster (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = get_changeable_cluster (job, error), spec = hw_json_new_object ();
  gint64 present = hw_json_as_integer (get_path (cluster, "spec.postgresVersion"), 0);

  if (cluster == NULL)
    return FALSE;
  if (hw_call_get_integer (job->call, "fromPostgresVersion") != present)
    return hw_fail (error, CODE_REFUSED, "Give that as fromPostgresVersion.",
                    "cluster '%s' has PostgreSQL %s", job->name, HW_DIGITS (present));
  if (hw_call_get_integer (job->call, "toPostgresVersion") <= present)
    return hw_fail (error, CODE_REFUSED, "There is no way down.",
                    "toPostgresVersion must be later than %s", HW_DIGITS (present));
  hw_json_set_string (spec, "postgresClusterName", job->name);
  copy_path (spec, "image", job->state->settings, "upgrade_image");
  hw_json_carry (spec, hw_call_get_arguments (job->call),
                 "image fromPostgresVersion toPostgresVersion toPostgresImage toPgBouncerImage "
                 "toPgBackRestImage");
  summarize_upgrade (job, cluster, spec);
  hw_json_set_boolean (job->result, "upgrading", TRUE);
  if (!create_object (job, cluster, "PerconaPGUpgrade", "upgrade", spec, "upgrade", error))
    return FALSE;
  hw_json_set_string (job->result, "namespace", job->namespace);
  return TRUE;
}
