/* `howdah doctor`: checks everything that the host depends on, and starts nothing. */
#include "app/commands.h"
#include "loader/registry.h"
#include "postgres/profile.h"
#include "store/projects.h"
#include "store/store.h"

#include <glib/gstdio.h>

typedef struct {
  HwServer *server;
  GCancellable *stop;
  HwHealth *health;
} Doctor;

static void
report_error (Doctor *doctor, const char *name, const GError *error)
{
  const char *hint = hw_error_get_hint (error);

  /* An agent is told to send for the doctor, who is here. */
  if (hint != NULL && strstr (hint, "howdah doctor") != NULL)
    hint = _ ("Check that the server runs, and that psql can connect with the same URL.");
  hw_health_report (doctor->health, HW_HEALTH_FAIL, name, hint, "%s", error->message);
}

static void
check_private (Doctor *doctor, const char *name, const char *path)
{
  GStatBuf status;

  if (g_stat (path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    hw_health_report (doctor->health, HW_HEALTH_WARNING, name, _ ("Give it mode 0600."),
                      _ ("%s holds a secret, and other users can read it"), path);
}

static void
check_files (Doctor *doctor)
{
  const HwConfig *config = doctor->server->config;
  g_autofree char *key = g_build_filename (doctor->server->home->state_folder, HW_KEY_FILE, NULL);
  g_autofree char *text =
      g_key_file_to_data (hw_configuration_get_key_file (config->source), NULL, NULL);

  hw_health_report (doctor->health, HW_HEALTH_PASS, "configuration", NULL,
                    g_file_test (hw_configuration_get_path (config->source), G_FILE_TEST_EXISTS)
                        ? _ ("%s is valid, and its plugins load")
                        : _ ("there is no %s, so the defaults hold"),
                    hw_configuration_get_path (config->source));
  if (g_regex_match_simple ("^(password=|url=.*(:[^/]*@|password=))", text, G_REGEX_MULTILINE, 0))
    check_private (doctor, "configuration", hw_configuration_get_path (config->source));
  check_private (doctor, "key", key);
}

/* @managed is NULL for an external server. */
static void
report_server (Doctor *doctor, const char *name, const HwResult *facts,
               const HwManagedInterface *managed)
{
  const char *version = hw_result_get_text (facts, 0, "version");
  const char *pgvector = hw_result_get_text (facts, 0, "pgvector");
  const char *open_databases = hw_result_get_text (facts, 0, "open_databases");

  if (hw_result_get_boolean (facts, 0, "new_enough"))
    hw_health_report (doctor->health, HW_HEALTH_PASS, name, NULL, _ ("PostgreSQL %s answers"),
                      version);
  else
    hw_health_report (doctor->health, HW_HEALTH_FAIL, name,
                      _ ("A profile needs version 15 or later."), _ ("PostgreSQL %s is too old"),
                      version);
  if (!hw_result_get_boolean (facts, 0, "can_create"))
    hw_health_report (doctor->health, HW_HEALTH_FAIL, name, _ ("Give it CREATEDB and CREATEROLE."),
                      _ ("the administrator's role cannot make projects"));
  if (pgvector != NULL)
    hw_health_report (doctor->health, HW_HEALTH_PASS, name, NULL, _ ("pgvector %s is available"),
                      pgvector);
  else
    hw_health_report (doctor->health, HW_HEALTH_WARNING, name,
                      managed != NULL ? managed->get_advice () : _ ("Install it on that server."),
                      _ ("pgvector is not available"));
  /* On the managed server, pg_hba.conf keeps each role to its own database. */
  if (managed == NULL && open_databases != NULL)
    hw_health_report (
        doctor->health, HW_HEALTH_WARNING, name,
        _ ("Run REVOKE CONNECT ON DATABASE ... FROM PUBLIC for each, or restrict pg_hba.conf."),
        _ ("projects' roles may also connect to: %s"), open_databases);
}

static HwResult *
inspect_profile (Doctor *doctor, const char *profile, GError **error)
{
  g_autoptr (HwConnection) admin =
      hw_profile_connect (doctor->server->profiles, profile, NULL, doctor->stop, error);

  if (admin == NULL)
    return NULL;
  return hw_connection_query (admin, hw_resources_get_sql ("inspect-profile.sql"), HW_NO_PARAMETERS,
                              error);
}

/* Returns whether the server answers. */
static gboolean
check_profile (Doctor *doctor, const char *profile)
{
  g_autofree char *name = g_strconcat ("profile ", profile, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (HwResult) facts = NULL;
  const HwManagedInterface *managed = NULL;

  if (hw_profile_is_managed (profile)) {
    managed = hw_profiles_get_managed (doctor->server->profiles, &error);
    if (managed == NULL) {
      report_error (doctor, name, error);
      return FALSE;
    }
    if (!managed->check_health (managed, doctor->health, name))
      return FALSE;
  }
  facts = inspect_profile (doctor, profile, &error);
  if (facts == NULL) {
    report_error (doctor, name, error);
    return FALSE;
  }
  report_server (doctor, name, facts, managed);
  return TRUE;
}

static void
check_project (Doctor *doctor, const HwProject *project)
{
  g_autofree char *name = g_strconcat ("project ", project->name, NULL);
  g_autofree char *url = NULL;
  g_autoptr (HwConnection) connection = NULL;
  g_autoptr (GError) error = NULL;

  if (project->state != HW_PROJECT_READY) {
    hw_health_report (
        doctor->health, project->state == HW_PROJECT_FAILED ? HW_HEALTH_FAIL : HW_HEALTH_WARNING,
        name, project->status_reason, _ ("its status is %s"), hw_project_get_status (project));
    return;
  }
  url = hw_project_dup_url (project, &error);
  if (url != NULL)
    connection = hw_connection_open (url, doctor->stop, &error);
  if (connection == NULL)
    report_error (doctor, name, error);
  else
    hw_health_report (doctor->health, HW_HEALTH_PASS, name, NULL, _ ("its database answers"));
}

static void
check_plugins (Doctor *doctor)
{
  const GPtrArray *plugins = doctor->server->registry->plugins;

  for (guint i = 0; i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];

    if (plugin->check_health != NULL)
      plugin->check_health (plugin, doctor->health, doctor->stop);
  }
}

static void
check_store (Doctor *doctor)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) projects =
      hw_projects_list (doctor->server->directory, NULL, NULL, G_MAXINT, doctor->stop, &error);

  if (projects == NULL) {
    report_error (doctor, "store", error);
    return;
  }
  hw_health_report (doctor->health, HW_HEALTH_PASS, "store", NULL,
                    _ ("it is current, and matches the key file"));
  for (guint i = 0; i < projects->len; i++)
    check_project (doctor, projects->pdata[i]);
  check_plugins (doctor);
}

static gboolean
run_doctor (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  HwServer *server = hw_run_get_server (run);
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwJson) profiles = hw_profile_list (server->profiles);
  g_autoptr (GString) text = g_string_new (NULL);
  HwHealth health = { .checks = hw_json_set_array (result, "checks"), .text = text };
  Doctor doctor = { server, run->stop, &health };
  gboolean store_answers = FALSE;

  check_files (&doctor);
  for (guint i = 0; i < hw_json_length (profiles); i++) {
    const char *profile = hw_json_string_at (profiles, i);

    if (check_profile (&doctor, profile) && strcmp (profile, server->config->store_profile) == 0)
      store_answers = TRUE;
  }
  if (store_answers)
    check_store (&doctor);

  hw_json_set_boolean (result, "ok", health.failures == 0);
  hw_command_print (command, result, text->str);

  if (health.failures > 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE, NULL, _ ("checks that failed: %u"),
                    health.failures);
  return TRUE;
}

const HwCommandEntry hw_doctor_commands[] = {
  { "doctor", "", N_ ("Check the configuration, the servers and the projects"), NULL, run_doctor },
  { 0 },
};
