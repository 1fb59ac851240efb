/* Samples each project's load in the background. One that cannot be reached has a gap in its
 * history.
 *
 * No sample goes through a project's pool, or sampling would keep a backend alive for every
 * project, and count itself. */
#include "debugging.h"

#define SAMPLES_PER_STATEMENT 100

/* The outcome of connecting to a profile's server, which is tried once in each pass. */
typedef struct {
  HwConnection *connection;
  GError *error;
} Admin;

static void
free_admin (gpointer data)
{
  Admin *admin = data;

  hw_connection_release (admin->connection);
  g_clear_error (&admin->error);
  g_free (admin);
}

GHashTable *
new_admins (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_admin);
}

static HwConnection *
get_admin_connection (HwRound *round, const char *profile, GError **error)
{
  HwPlugin *plugin = hw_round_get_plugin (round);
  State *state = hw_plugin_get_data (plugin);
  Admin *admin = g_hash_table_lookup (state->admins, profile);

  if (admin == NULL) {
    admin = g_new0 (Admin, 1);
    admin->connection = hw_host_administer (hw_plugin_get_host (plugin), profile, NULL,
                                            hw_round_get_cancellable (round), &admin->error);
    g_hash_table_insert (state->admins, g_strdup (profile), admin);
  }
  if (admin->connection == NULL)
    g_propagate_error (error, g_error_copy (admin->error));
  return admin->connection;
}

static HwJson *
measure_on_profile (HwRound *round, const char *url, GError **error)
{
  const HwProject *project = hw_round_get_project (round);
  g_autoptr (HwJson) settings = hw_url_describe (url, error);
  HwConnection *admin;

  if (settings == NULL)
    return NULL;
  admin = get_admin_connection (round, hw_project_get_profile (project), error);
  if (admin == NULL)
    return NULL;
  return measure_project (hw_round_get_plugin (round), admin, project,
                          hw_json_get_string (settings, "dbname"), CPU_SINCE_LAST_SAMPLE, error);
}

static HwJson *
measure_attached (HwRound *round, const char *url, GError **error)
{
  g_autoptr (HwConnection) connection =
      hw_connection_open (url, hw_round_get_cancellable (round), error);

  if (connection == NULL)
    return NULL;
  return measure_project (hw_round_get_plugin (round), connection, hw_round_get_project (round),
                          NULL, CPU_SINCE_LAST_SAMPLE, error);
}

static HwJson *
take_sample (HwRound *round, GError **error)
{
  const HwProject *project = hw_round_get_project (round);
  g_autofree char *url = hw_project_dup_url (project, error);

  if (url == NULL)
    return NULL;
  if (hw_project_get_profile (project) == NULL)
    return measure_attached (round, url, error);
  return measure_on_profile (round, url, error);
}

/* It also drops the samples that have grown too old. */
static gboolean
save_samples (HwPlugin *plugin, const HwJson *samples, GCancellable *cancellable, GError **error)
{
  const State *state = hw_plugin_get_data (plugin);
  gint64 last_dropped = state->slot - (gint64) state->kept_samples * state->interval_seconds;
  g_autofree char *text = hw_json_to_string (samples, HW_JSON_COMPACT);
  g_autoptr (HwResult) saved = NULL;

  saved = hw_host_write_store (
      hw_plugin_get_host (plugin), cancellable, hw_plugin_get_sql (plugin, "save-samples.sql"),
      HW_PARAMETERS (text, HW_DIGITS (state->slot), HW_DIGITS (last_dropped)), error);
  return saved != NULL;
}

static gboolean
is_up (const HwProject *project)
{
  HwProjectState state = hw_project_get_state (project);

  return state == HW_PROJECT_READY || state == HW_PROJECT_READ_ONLY;
}

static HwRoundResult
sample_project (HwRound *round, GError **error)
{
  HwPlugin *plugin = hw_round_get_plugin (round);
  State *state = hw_plugin_get_data (plugin);
  const HwProject *project = hw_round_get_project (round);
  g_autoptr (HwJson) batch = NULL;
  HwJson *sample;

  if (state->unsaved == NULL) {
    gint64 now = g_get_real_time () / G_TIME_SPAN_SECOND;

    state->unsaved = hw_json_new_object ();
    state->slot = now - now % state->interval_seconds;
  }
  if (!is_up (project))
    return HW_ROUND_SKIPPED;
  sample = take_sample (round, error);
  if (sample == NULL)
    return HW_ROUND_FAILED;
  hw_json_set (state->unsaved, hw_project_get_id (project), sample);
  if (hw_json_length (state->unsaved) < SAMPLES_PER_STATEMENT)
    return HW_ROUND_DONE;

  batch = state->unsaved;
  state->unsaved = hw_json_new_object ();
  if (!save_samples (plugin, batch, hw_round_get_cancellable (round), error))
    return HW_ROUND_FAILED;
  return HW_ROUND_DONE;
}

static gboolean
finish_sampling (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  g_autoptr (HwJson) batch = g_steal_pointer (&state->unsaved);

  g_hash_table_remove_all (state->admins);
  if (batch == NULL)
    return TRUE;
  return save_samples (plugin, batch, cancellable, error);
}

static void
forget_reading (HwPlugin *plugin, const char *project_id)
{
  State *state = hw_plugin_get_data (plugin);

  g_hash_table_remove (state->readings, project_id);
}

void
add_sampling (HwPlugin *plugin)
{
  const State *state = hw_plugin_get_data (plugin);
  const HwProjectTask task = {
    .size = sizeof (HwProjectTask),
    .name = "sample",
    .interval_milliseconds = state->interval_seconds * 1000,
    .run = sample_project,
    .finish_pass = finish_sampling,
    .forget_project = forget_reading,
  };

  hw_plugin_add_project_task (plugin, &task);
}
