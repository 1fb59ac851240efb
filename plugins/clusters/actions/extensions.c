/* toggle_builtin_extension. An extension is on by `extensions.NAME.enabled`, or by the older
 * `extensions.builtin.NAME`, which wins where both are set. */
#include "actions.h"

#define MONITOR "pg_stat_monitor"
#define STATEMENTS "pg_stat_statements"

static gboolean
is_older_than (const HwJson *cluster, const char *version)
{
  const char *own = hw_json_as_string (get_path (cluster, "spec.crVersion")) ?: "";

  return *own != '\0' && strverscmp (own, version) < 0;
}

static gboolean
has_old_form (const char *extension)
{
  return strcmp (extension, "pg_cron") != 0 && strcmp (extension, "set_user") != 0;
}

/* As the operator decides it, for one of the two that collect statistics. */
static gboolean
is_collecting (const HwJson *cluster, const char *extension)
{
  const HwJson *extensions = get_path (cluster, "spec.extensions");
  const HwJson *chosen = hw_json_get (hw_json_get (extensions, "builtin"), extension)
                             ?: hw_json_get (hw_json_get (extensions, extension), "enabled");
  gboolean is_monitor = strcmp (extension, MONITOR) == 0;

  if (chosen != NULL)
    return hw_json_as_boolean (chosen);
  if (is_older_than (cluster, "2.9.0"))
    return is_monitor;
  return hw_json_as_boolean (get_path (cluster, "spec.pmm.enabled"))
         && is_monitor
                == (g_strcmp0 (hw_json_as_string (get_path (cluster, "spec.pmm.querySource")),
                               "pgstatmonitor")
                    == 0);
}

static gboolean
patch_extension (Job *job, const HwJson *cluster, HwJson *patch, gconstpointer old_form_only,
                 GError **error)
{
  const char *extension = hw_call_get_string (job->call, "extension");
  const char *conflicting = strcmp (extension, MONITOR) == 0      ? STATEMENTS
                            : strcmp (extension, STATEMENTS) == 0 ? MONITOR
                                                                  : NULL;
  gboolean enabled = hw_call_get_boolean (job->call, "enabled");
  HwJson *extensions = ensure_path (patch, "spec.extensions");

  if (enabled && conflicting != NULL && is_collecting (cluster, conflicting))
    return hw_fail (error, CODE_REFUSED, "Turn that one off first.",
                    "%s is on, and with %s too the operator would stop reconciling the cluster",
                    conflicting, extension);
  job_summarize (
      job, "Turn %s %s in every database of the cluster %s/%s, which may restart its instances.",
      enabled ? "on" : "off", extension, job->namespace, job->name);
  if (!enabled && strcmp (extension, "pg_cron") == 0)
    job_summarize (job, "Its scheduled jobs are lost.");
  if (!GPOINTER_TO_INT (old_form_only))
    hw_json_set_boolean (ensure_path (extensions, extension), "enabled", enabled);
  /* An older operator can run under newer definitions, and reads only the old form. */
  if (GPOINTER_TO_INT (old_form_only)
      || (has_old_form (extension) && is_older_than (cluster, "3.1.0")))
    hw_json_set_boolean (ensure_path (extensions, "builtin"), extension, enabled);
  else if (hw_json_get (get_path (cluster, "spec.extensions.builtin"), extension) != NULL)
    hw_json_set_nullable (ensure_path (extensions, "builtin"), extension, NULL);
  return TRUE;
}

gboolean
toggle_builtin_extension (Job *job, GError **error)
{
  const char *extension = hw_call_get_string (job->call, "extension");

  job_set_result_name (job);
  hw_json_carry (job->result, hw_call_get_arguments (job->call), "extension enabled");
  if (!hw_call_get_boolean (job->call, "enabled"))
    job_warn (job, "The operator runs DROP EXTENSION for %s in every database.", extension);
  if (patch_cluster (job, patch_extension, GINT_TO_POINTER (FALSE), error))
    return TRUE;
  if (!hw_json_get_boolean (hw_error_get_details (*error), "unknown_field"))
    return FALSE;
  g_clear_error (error);
  if (has_old_form (extension))
    return patch_cluster (job, patch_extension, GINT_TO_POINTER (TRUE), error);
  return hw_fail (error, CODE_REFUSED, "Upgrade the operator first.",
                  "this operator does not have %s", extension);
}
