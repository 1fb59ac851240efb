/* What the settings allow, in mcp-percona-pg's order, and its audit line for each decision. */
#include "clusters.h"

#include <stdio.h>

static const char *const capabilities[] = {
  [LEVEL_READ] = "read", [LEVEL_WRITE] = "write", [LEVEL_ADMIN] = "admin"
};

gboolean
is_allowed (const Job *job, const char *key, const char *name)
{
  const HwJson *list = hw_json_get (job->state->settings, key);

  return hw_json_length (list) == 0 || hw_json_contains (list, name ?: "");
}

gboolean
is_protected (const Job *job, const char *cluster)
{
  return hw_json_contains (hw_json_get (job->state->settings, "protected_clusters"), cluster ?: "");
}

static void
audit (const Job *job, const char *decision, const char *reason)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *seconds = g_date_time_format (now, "%FT%T");
  g_autofree char *time =
      g_strdup_printf ("%s.%03dZ", seconds, g_date_time_get_microsecond (now) / 1000);
  g_autoptr (HwJson) record = hw_json_new_object ();
  g_autoptr (GString) line = g_string_new (NULL);

  if (!hw_json_get_boolean (job->state->settings, "audit_log"))
    return;
  hw_json_set_string (record, "ts", time);
  hw_json_set_string (record, "audit", "percona-pg-mcp");
  hw_json_set_string (record, "decision", decision);
  hw_json_set_string (record, "tool", job->tool->name);
  hw_json_set_string (record, "capability", capabilities[job->tool->level]);
  hw_json_set_nullable (record, "context", job->context);
  hw_json_set_nullable (record, "namespace", job->namespace);
  hw_json_set_nullable (record, "cluster", job->cluster);
  hw_json_set_boolean (record, "destructive", g_strcmp0 (job->tool->opt_in, "allow_delete") == 0);
  hw_json_set_string (record, "reason", reason);
  hw_json_write (record, HW_JSON_COMPACT, line);
  (void) fputs (g_string_append_c (line, '\n')->str, stderr);
}

void
audit_allowed (Job *job)
{
  HwJson *memory = job->tool->level == LEVEL_ADMIN ? hw_call_get_memory (job->call) : NULL;

  /* The handler runs again when the user has answered. */
  if (job->proposing || job->audited || hw_json_get_boolean (memory, "asked"))
    return;
  job->audited = TRUE;
  audit (job,
         job->tool->level != LEVEL_READ && hw_json_get_boolean (job->state->settings, "dry_run")
             ? "DRY_RUN"
             : "ALLOW",
         NULL);
}

static gboolean
check_list (const Job *job, const char *key, const char *what, const char *name, GError **error)
{
  g_autofree char *variable = NULL;

  if (name == NULL || is_allowed (job, key, name))
    return TRUE;
  variable = dup_variable_name (key);
  return hw_fail (error, CODE_POLICY, "Use one that the listing tools show.",
                  "%s '%.253s' is not in %s", what, name, variable);
}

static gboolean
needs_confirmation (const Job *job)
{
  return job->tool->level == LEVEL_ADMIN && job->tool->subject == SUBJECT_CLUSTER
         && hw_json_get_boolean (job->state->settings, "require_confirmation");
}

static gboolean
evaluate_policy (const Job *job, GError **error)
{
  const Tool *tool = job->tool;

  if (!check_list (job, "context_allowlist", "context", job->context, error))
    return FALSE;
  if (!check_list (job, "namespace_allowlist", "namespace", job->namespace, error))
    return FALSE;
  if (!check_list (job, "cluster_allowlist", "cluster", job->cluster, error))
    return FALSE;
  if (tool->level != LEVEL_READ && is_protected (job, job->cluster))
    return hw_fail (error, CODE_POLICY, "It can only be read.",
                    "cluster '%s' is protected by PERCONA_PROTECTED_CLUSTERS", job->cluster);
  if (tool->opt_in != NULL && !hw_json_get_boolean (job->state->settings, tool->opt_in)) {
    g_autofree char *variable = dup_variable_name (tool->opt_in);

    return hw_fail (error, CODE_POLICY, "Only the operator can turn it on.", "%s needs %s=true",
                    tool->name, variable);
  }
  if (needs_confirmation (job)
      && g_strcmp0 (hw_call_get_string (job->call, "confirm"), job->cluster) != 0)
    return hw_fail (error, CODE_POLICY, "Ask the user first.",
                    "%s needs the confirmation confirm=\"%s\"", tool->name, job->cluster);
  return TRUE;
}

gboolean
check_policy (const Job *job, GError **error)
{
  if (evaluate_policy (job, error))
    return TRUE;
  audit (job, "DENY", (*error)->message);
  return FALSE;
}
