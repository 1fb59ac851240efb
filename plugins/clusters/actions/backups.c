/* Backups and restores. The operator joins their options into a shell command, and finds out that
 * one is wrong only when the cluster is already stopped. So no option is ever a caller's own text.
 */
#include "actions.h"

#define TIMESTAMP                                                                                  \
  "\\A\\s*(\\d{4}-\\d\\d-\\d\\d)[Tt ](\\d\\d:\\d\\d:[0-5]\\d(?:\\.\\d{1,6})?)\\d* "                \
  "?([Zz]|UTC|[+-]\\d\\d(?::?\\d\\d)?)\\s*\\z"

static gboolean
check_repository (const Job *job, const HwJson *cluster, GError **error)
{
  const HwJson *repositories = get_path (cluster, REPOSITORIES);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (repositories); i++) {
    const char *name = hw_json_get_string (hw_json_at (repositories, i), "name") ?: "";

    if (strcmp (name, hw_call_get_string (job->call, "repoName")) == 0)
      return TRUE;
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
  }
  return hw_fail (error, CODE_REFUSED, "Give one of those as repoName.",
                  "cluster '%s' has no repository %.20s; it has %s", job->name,
                  hw_call_get_string (job->call, "repoName"), names->len > 0 ? names->str : "none");
}

static gboolean
check_no_restore (Job *job, GError **error)
{
  g_autoptr (HwJson) restores = list_related (job, RESTORES, "spec.pgCluster", error);

  for (guint i = 0; i < hw_json_length (restores); i++) {
    const char *state =
        hw_json_as_string (get_path (hw_json_at (restores, i), "status.state")) ?: "";

    if (strcmp (state, "Succeeded") != 0 && strcmp (state, "Failed") != 0)
      return hw_fail (error, CODE_REFUSED, "Wait until list_restores shows that it has ended.",
                      "the restore %s of cluster '%s' is unfinished",
                      hw_json_as_string (get_path (hw_json_at (restores, i), "metadata.name")),
                      job->name);
  }
  return restores != NULL;
}

/* The operator would wait without end in each of these cases. */
static gboolean
check_ready (Job *job, const HwJson *cluster, GError **error)
{
  const HwJson *enabled = get_path (cluster, "spec.backups.enabled");

  if (enabled != NULL && !hw_json_as_boolean (enabled))
    return hw_fail (error, CODE_REFUSED, "Set spec.backups.enabled in its manifest.",
                    "backups are disabled for cluster '%s'", job->name);
  if (hw_json_as_boolean (get_path (cluster, "spec.pause")))
    return hw_fail (error, CODE_REFUSED, "Resume it with pause_cluster first.",
                    "cluster '%s' is paused", job->name);
  if (!check_repository (job, cluster, error))
    return FALSE;
  return check_no_restore (job, error);
}

static gboolean
create_task (Job *job, const char *kind, const char *infix, const char *key, const HwJson *options,
             GError **error)
{
  g_autoptr (HwJson) cluster = get_changeable_cluster (job, error);
  g_autoptr (HwJson) spec = hw_json_new_object ();

  if (cluster == NULL)
    return FALSE;
  if (!check_ready (job, cluster, error))
    return FALSE;
  hw_json_set_string (spec, "pgCluster", job->name);
  hw_json_carry (spec, hw_call_get_arguments (job->call), "repoName");
  hw_json_set_copy (spec, "options", options);
  if (!create_object (job, cluster, kind, infix, spec, key, error))
    return FALSE;
  hw_json_carry (job->result, spec, "repoName");
  return TRUE;
}

gboolean
create_backup (Job *job, GError **error)
{
  const char *type = hw_call_get_string (job->call, "type");
  g_autoptr (HwJson) options = hw_json_new_array ();

  hw_json_append_string (options, strcmp (type, "differential") == 0  ? "--type=diff"
                                  : strcmp (type, "incremental") == 0 ? "--type=incr"
                                                                      : "--type=full");
  job_summarize (
      job,
      "Take a backup of the type %s of the cluster %s/%s into %s. pgBackRest then expires "
      "the older backups that its retention does not keep.",
      type, job->namespace, job->name, hw_call_get_string (job->call, "repoName"));
  hw_json_set_boolean (job->result, "created", TRUE);
  if (!create_task (job, "PerconaPGBackup", "ondemand", "backup", options, error))
    return FALSE;
  hw_json_set_string (job->result, "type", type);
  hw_json_set_string (job->result, "namespace", job->namespace);
  return TRUE;
}

static GDateTime *
parse_timestamp (const char *text)
{
  g_auto (GStrv) parts = g_regex_split_simple (TIMESTAMP, text, 0, 0);
  g_autofree char *standard = g_strv_length (parts) > 3
                                  ? g_strdup_printf ("%sT%s%s", parts[1], parts[2],
                                                     g_ascii_isalpha (*parts[3]) ? "Z" : parts[3])
                                  : NULL;
  g_autoptr (GDateTime) timestamp =
      standard != NULL ? g_date_time_new_from_iso8601 (standard, NULL) : NULL;

  return timestamp != NULL ? g_date_time_to_utc (timestamp) : NULL;
}

static gboolean
add_target (Job *job, HwJson *options, const char *target, GError **error)
{
  g_autoptr (GDateTime) timestamp = parse_timestamp (target), now = g_date_time_new_now_utc ();
  g_autofree char *option = NULL, *shown = NULL;

  if (timestamp == NULL)
    return hw_fail (error, CODE_REFUSED,
                    "Give it as 2026-05-01T12:30:00Z or 2026-05-01 14:30:00+02.",
                    "type time needs a target: a date, a time and its offset");
  if (g_date_time_compare (timestamp, now) > 0)
    return hw_fail (error, CODE_REFUSED, "Check its offset, or use type latest.",
                    "target is in the future, which recovery would never reach");
  option = g_date_time_format (timestamp, g_date_time_get_microsecond (timestamp) != 0
                                              ? "--target=\"%F %T.%f+00\""
                                              : "--target=\"%F %T+00\"");
  shown = g_date_time_format_iso8601 (timestamp);
  job_summarize (job, "Every change after %s is lost.", shown);
  hw_json_append_string (options, "--type=time");
  hw_json_append_string (options, option);
  return TRUE;
}

gboolean
restore_cluster (Job *job, GError **error)
{
  const char *type = hw_call_get_string (job->call, "type"),
             *target = hw_call_get_string (job->call, "target") ?: "";
  g_autoptr (HwJson) options = hw_json_new_array ();

  if (strcmp (type, "time") != 0 && *target != '\0')
    return hw_fail (error, CODE_REFUSED, "Set type to time, or leave it out.",
                    "target is only for type time");
  job_summarize (job,
                 "Stop the cluster %s/%s, and overwrite all its databases from the backups in %s.",
                 job->namespace, job->name, hw_call_get_string (job->call, "repoName"));
  if (strcmp (type, "latest") == 0)
    job_summarize (job, "Changes whose WAL has not reached that repository are lost.");
  if (strcmp (type, "time") == 0 && !add_target (job, options, target, error))
    return FALSE;
  if (strcmp (type, "immediate") == 0) {
    hw_json_append_string (options, "--type=immediate");
    job_warn (job, "Type immediate discards all WAL after the last backup, and so every later "
                   "change. Type latest keeps it.");
  }
  hw_json_set_boolean (job->result, "restoring", TRUE);
  if (!create_task (job, "PerconaPGRestore", "restore", "restore", options, error))
    return FALSE;
  hw_json_set_copy (job->result, "options", options);
  hw_json_set_string (job->result, "namespace", job->namespace);
  return TRUE;
}

/* A backup's job and its snapshots belong to its record, and so go with it. */
static void
summarize_deletion (Job *job, const HwJson *backup, gboolean is_snapshot)
{
  const char *state = hw_json_as_string (get_path (backup, "status.state")) ?: "";

  if (is_snapshot) {
    job_summarize (job, "Delete the backup %s of the cluster %s/%s.", job->name, job->namespace,
                   job->cluster);
    job_warn (job, "Its volume snapshots are deleted with it, so nothing can be restored from it.");
    return;
  }
  job_summarize (job,
                 "Delete the record of the backup %s of the cluster %s/%s. Its files stay in %s "
                 "until pgBackRest's retention expires them.",
                 job->name, job->namespace, job->cluster,
                 hw_json_as_string (get_path (backup, "spec.repoName")) ?: "the repository");
  if (strcmp (state, "Starting") == 0 || strcmp (state, "Running") == 0)
    job_warn (job, "The backup is unfinished, and its job is deleted with it.");
}

gboolean
delete_backup (Job *job, GError **error)
{
  g_autoptr (HwJson) backup = get_object (job, BACKUPS, error);
  gboolean is_snapshot = hw_json_has_string (get_path (backup, "spec"), "method", "volumeSnapshot");

  if (backup == NULL)
    return FALSE;
  job->cluster = hw_json_as_string (get_path (backup, "spec.pgCluster")) ?: "";
  if (!check_policy (job, error))
    return FALSE;
  audit_allowed (job);
  summarize_deletion (job, backup, is_snapshot);
  if (!delete_object (job, BACKUPS, backup, error))
    return FALSE;
  hw_json_set_string (job->result, "backup", job->name);
  hw_json_set_string (job->result, "namespace", job->namespace);
  if (is_snapshot)
    hw_json_append_string (hw_json_set_array (job->result, "removes"), "its volume snapshots");
  else
    hw_json_append_string (
        hw_json_set_array (job->result, "remains"),
        "its files in the repository, until pgBackRest's retention expires them");
  return TRUE;
}
