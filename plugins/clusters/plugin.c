#include "actions/actions.h"
#include "clusters-resources.h"

static const Tool tools[] = {
  { "list_contexts", list_contexts, LEVEL_READ, .subject = SUBJECT_NONE },
  { "list_clusters", list_clusters, LEVEL_READ, .subject = SUBJECT_ANY_NAMESPACE },
  { "get_cluster", get_cluster, LEVEL_READ, .subject = SUBJECT_CLUSTER },
  { "get_cluster_status", get_cluster_status, LEVEL_READ, .subject = SUBJECT_CLUSTER },
  { "get_connection_info", get_connection_info, LEVEL_READ, .subject = SUBJECT_CLUSTER },
  { "get_pgbouncer_config", get_pgbouncer_config, LEVEL_READ, .subject = SUBJECT_CLUSTER },
  { "get_pg_parameters", get_pg_parameters, LEVEL_READ, .subject = SUBJECT_CLUSTER },
  { "list_backups", list_backups, LEVEL_READ, .subject = SUBJECT_NAMESPACE },
  { "list_restores", list_restores, LEVEL_READ, .subject = SUBJECT_NAMESPACE },
  { "scale_cluster", scale_cluster, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "set_pgbouncer_config", set_pgbouncer_config, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "set_pg_parameters", set_pg_parameters, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "pause_cluster", pause_cluster, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "toggle_builtin_extension", toggle_builtin_extension, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "create_backup", create_backup, LEVEL_WRITE, .subject = SUBJECT_CLUSTER },
  { "restore_cluster", restore_cluster, LEVEL_ADMIN, SUBJECT_CLUSTER, "allow_restore", "Restore" },
  { "promote_standby", promote_standby, LEVEL_ADMIN, SUBJECT_CLUSTER, NULL, "Promotion" },
  { "upgrade_cluster", upgrade_cluster, LEVEL_ADMIN, SUBJECT_CLUSTER, "allow_upgrade", "Upgrade" },
  { "delete_backup", delete_backup, LEVEL_ADMIN, SUBJECT_BACKUP, "allow_delete", "Deletion" },
  { "delete_cluster", delete_cluster, LEVEL_ADMIN, SUBJECT_CLUSTER, "allow_delete", "Deletion" },
};

static const Tool *
find_tool (HwCall *call)
{
  const Tool *tool = tools;

  while (strcmp (tool->name, hw_call_get_tool_name (call)) != 0)
    tool++;
  return tool;
}

/* So that no person is asked to approve what the policy denies, and they see what it would do. */
static gboolean
check (HwCall *call, GError **error)
{
  g_auto (Job) job = { 0 };

  if (!job_open (&job, call, find_tool (call), error))
    return FALSE;
  hw_json_set_string (hw_call_get_result (call), "context", job.context);
  hw_json_set_string (hw_call_get_result (call), "namespace", job.namespace);
  if (!hw_call_needs_summary (call))
    return TRUE;
  job.proposing = TRUE;
  if (!job_run (&job, error))
    return FALSE;
  if (job.message != NULL)
    hw_call_summarize (call, "%s", job.message);
  return TRUE;
}

static gboolean
dispatch (HwCall *call, GError **error)
{
  g_auto (Job) job = { 0 };

  if (!job_open (&job, call, find_tool (call), error))
    return FALSE;
  /* The policy has yet to see a backup's cluster. */
  if (job.tool->subject != SUBJECT_BACKUP)
    audit_allowed (&job);
  if (!job_run (&job, error))
    return FALSE;
  job_finish (&job);
  return TRUE;
}

static void
free_state (gpointer data)
{
  State *state = data;

  hw_json_free (state->settings);
  hw_json_free (state->credentials.answers);
  g_mutex_clear (&state->credentials.mutex);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  state->settings = hw_json_new_object ();
  state->credentials.answers = hw_json_new_object ();
  g_mutex_init (&state->credentials.mutex);
  hw_plugin_set_data (plugin, state, free_state);
  hw_plugin_set_renderer (plugin, render_text);
  if (!read_settings (state, plugin, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    if (tools[i].level > state->mode)
      hw_plugin_withhold_tool (plugin, tools[i].name,
                               tools[i].level == LEVEL_ADMIN ? "It needs PERCONA_MODE=admin."
                                                             : "It needs PERCONA_MODE=read-write.");
  return TRUE;
}

static const HwHandler handlers[] = {
  { "check", check },
  { "dispatch", dispatch },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "clusters", .summary = "Percona PostgreSQL clusters on Kubernetes",
                  .get_resource = clusters_get_resource, .handlers = handlers, .init = init)
