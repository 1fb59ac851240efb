#include "copy/copy.h"
#include "repo/repo.h"
#include "sandbox-resources.h"
#include "summaries.h"
#include "tools.h"

#define TRIM_MILLISECONDS 30000
#define WATCH_MILLISECONDS 500
#define IDLE_SECONDS 60

typedef struct {
  const char *name;
  ToolFunc func;
  gboolean workflow;
  ToolFunc summarize; /* for those that write */
} Tool;

static const Tool tools[TOOL_COUNT] = {
  { "list_profiles", list_profiles, FALSE, NULL },
  { "ensure_postgres", ensure_postgres, FALSE, summarize_ensure_postgres },
  { "doctor", doctor, FALSE, NULL },
  { "list_extensions", list_extensions, FALSE, NULL },
  { "create_database", create_database, FALSE, summarize_create_database },
  { "clone_database", clone_database, FALSE, summarize_clone_database },
  { "delete_database", delete_database, FALSE, summarize_delete_database },
  { "get_connection_string", get_connection_string, FALSE, summarize_get_connection_string },
  { "list_databases", list_databases, FALSE, NULL },
  { "cleanup_expired", cleanup_expired, FALSE, summarize_cleanup_expired },
  { "run_sql", run_sql, FALSE, summarize_run_sql },
  { "explain_query", explain_query, FALSE, NULL },
  { "describe_schema", describe_schema, FALSE, NULL },
  { "schema_digest", schema_digest, FALSE, NULL },
  { "schema_diff", schema_diff, FALSE, NULL },
  { "create_schema_snapshot", create_schema_snapshot, TRUE, summarize_create_schema_snapshot },
  { "list_schema_snapshots", list_schema_snapshots, TRUE, NULL },
  { "diff_schema_snapshot", diff_schema_snapshot, TRUE, NULL },
  { "delete_schema_snapshot", delete_schema_snapshot, TRUE, summarize_delete_schema_snapshot },
  { "create_template_from_sandbox", create_template_from_sandbox, TRUE, summarize_create_template },
  { "create_sandbox_from_template", create_sandbox_from_template, TRUE,
    summarize_create_from_template },
  { "list_templates", list_templates, TRUE, NULL },
  { "delete_template", delete_template, TRUE, summarize_delete_template },
  { "prepare_for_repo", prepare_for_repo, TRUE, summarize_prepare_for_repo },
  { "run_repo_command", run_repo_command, TRUE, summarize_run_repo_command },
  { "seed_database", seed_database, TRUE, summarize_seed_database },
  { "validate_schema_change", validate_schema_change, TRUE, summarize_validate_schema_change },
};

static const Tool *
begin_call (Job *job, HwCall *call)
{
  job_init (job, hw_plugin_get_data (hw_call_get_plugin (call)), call,
            hw_call_get_cancellable (call));
  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    if (strcmp (tools[i].name, hw_call_get_tool_name (call)) == 0)
      return &tools[i];
  g_assert_not_reached ();
}

static const HwSettingSpec settings[] = {
  { "cleanup_interval", G_STRUCT_OFFSET (State, cleanup_seconds), HW_SETTING_NUMBER, "60", 0,
    86400 },
  { "sql_timeout", G_STRUCT_OFFSET (State, sql_seconds), HW_SETTING_NUMBER, "60", 1,
    MAX_TIMEOUT_SECONDS },
  { "source_hosts", G_STRUCT_OFFSET (State, given.source_hosts), HW_SETTING_TEXT, NULL, 0, 0 },
  { "repo_folders", G_STRUCT_OFFSET (State, given.repo_folders), HW_SETTING_TEXT, NULL, 0, 0 },
  { "repo_account", G_STRUCT_OFFSET (State, given.repo_account), HW_SETTING_TEXT, NULL, 0, 0 },
  { 0 },
};

static gboolean
dispatch (HwCall *call, GError **error)
{
  g_auto (Job) job = { 0 };
  const Tool *tool = begin_call (&job, call);

  return job_answer (&job, tool->func, tool->workflow, error);
}

static gboolean
summarize (HwCall *call, GError **error)
{
  g_auto (Job) job = { 0 };

  if (!hw_call_needs_summary (call))
    return TRUE;
  return begin_call (&job, call)->summarize (&job, error);
}

/* A stored result may hold a copy's rows or its password, so it needs what a fresh one would. */
static gboolean
admit_again (HwCall *call, GError **error)
{
  g_auto (Job) job = { 0 };
  g_autoptr (Sandbox) sandbox = NULL;

  begin_call (&job, call);
  if (!names_sandbox (&job))
    return TRUE;
  sandbox = find_sandbox (&job, error);
  return sandbox != NULL;
}

static gboolean
watch (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  g_auto (Job) job = { 0 };

  job_init (&job, hw_plugin_get_data (plugin), NULL, cancellable);
  if (!hw_host_is_read_only (job.state->host))
    withdraw_passwords (&job);
  return TRUE;
}

static gboolean
sweep (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  g_auto (Job) job = { 0 };

  job_init (&job, hw_plugin_get_data (plugin), NULL, cancellable);
  if (hw_host_is_read_only (job.state->host))
    return TRUE;
  remove_old_temporary_files (job.state);
  return sweep_profiles (&job, error);
}

static gboolean
trim (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  const State *state = hw_plugin_get_data (plugin);

  for (guint i = 0; i < state->profiles->len; i++)
    hw_pool_trim (((Profile *) state->profiles->pdata[i])->control, IDLE_SECONDS);
  return TRUE;
}

static void
free_state (gpointer data)
{
  State *state = data;

  g_ptr_array_unref (state->profiles);
  hw_json_free (state->repo_folders);
  hw_json_free (state->source_hosts);
  hw_settings_clear (settings, state);
  g_clear_pointer (&state->binaries, g_array_unref);
  g_free (state->account.home);
  g_mutex_clear (&state->mutex);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  state->plugin = plugin;
  state->host = hw_plugin_get_host (plugin);
  state->profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) profile_free);
  g_mutex_init (&state->mutex);
  hw_plugin_set_data (plugin, state, free_state);
  hw_plugin_set_renderer (plugin, render_envelope);
  if (!hw_plugin_read_settings (plugin, settings, state, error))
    return FALSE;
  state->source_hosts = hw_split_items (state->given.source_hosts);
  if (!configure_profiles (state, error))
    return FALSE;
  if (!configure_repositories (state, error))
    return FALSE;

  add_interface (state);
  hw_plugin_add_task (plugin, "trim", TRIM_MILLISECONDS, trim);
  hw_plugin_add_task (plugin, "watch", WATCH_MILLISECONDS, watch);
  if (state->cleanup_seconds > 0)
    hw_plugin_add_task (plugin, "sweep", state->cleanup_seconds * 1000, sweep);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "admit_again", admit_again },
  { "dispatch", dispatch },
  { "summarize", summarize },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "sandbox", .summary = "Throwaway databases for coding agents",
                  .get_resource = sandbox_get_resource, .handlers = handlers, .init = init)
