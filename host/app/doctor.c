/* `howdah doctor`: looks at everything that the host depends on, and starts nothing. */
#include "doors/cli/cli.h"
#include "loader/registry.h"
#include "postgres/managed.h"
#include "postgres/profile.h"
#include "store/projects.h"
#include "store/store.h"

#include <glib/gstdio.h>

typedef enum {
  PASS,
  WARNING,
  FAIL,
} Verdict;

typedef struct {
  HwServer *server;
  GCancellable *stop;
  HwJson *checks;
  GString *text;
  guint failures;
} Doctor;

static void G_GNUC_PRINTF (5, 6) note (Doctor *doctor, Verdict verdict, const char *name,
                                       const char *hint, const char *format, ...)
{
  static const char *const statuses[] = { "pass", "warning", "fail" };
  HwJson *check = hw_json_append (doctor->checks, hw_json_new_object ());
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  hw_json_set_string (check, "name", name);
  hw_json_set_string (check, "status", statuses[verdict]);
  hw_json_set_string (check, "message", message);
  hw_json_set_string (check, "hint", hint);
  g_string_append_printf (doctor->text, "%s%-8s %s: %s", doctor->text->len > 0 ? "\n" : "",
                          statuses[verdict], name, message);
  if (hint != NULL)
    g_string_append_printf (doctor->text, "\n%-8s %s", "", hint);
  doctor->failures += verdict == FAIL;
}

static void
note_error (Doctor *doctor, const char *name, const GError *error)
{
  const char *hint = hw_error_get_hint (error);

  /* An agent is told to send for the doctor, who is here. */
  if (hint != NULL && strstr (hint, "howdah doctor") != NULL)
    hint = _ ("Check that the server runs, and that psql can connect with the same URL.");
  note (doctor, FAIL, name, hint, "%s", error->message);
}

static void
check_private (Doctor *doctor, const char *name, const char *path)
{
  GStatBuf status;

  if (g_stat (path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    note (doctor, WARNING, name, _ ("Give it mode 0600."),
          _ ("%s holds a secret, and other users can read it"), path);
}

static void
check_files (Doctor *doctor)
{
  const HwConfig *config = doctor->server->config;
  g_autofree char *key = g_build_filename (doctor->server->home->state_folder, HW_KEY_FILE, NULL);
  g_autofree char *text = g_key_file_to_data (config->file, NULL, NULL);

  note (doctor, PASS, "configuration", NULL,
        g_file_test (config->path, G_FILE_TEST_EXISTS) ? _ ("%s is valid, and its plugins load")
                                                       : _ ("there is no %s, so the defaults hold"),
        config->path);
  if (g_regex_match_simple ("^(password=|url=.*(:[^/]*@|password=))", text, G_REGEX_MULTILINE, 0))
    check_private (doctor, "configuration", config->path);
  check_private (doctor, "key", key);
}

/* Returns whether the managed server is running. */
static gboolean
check_managed (Doctor *doctor, const char *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwCluster) cluster = hw_cluster_read (doctor->server, HW_CLUSTER_MAIN, &error);
  g_autoptr (HwInstallation) installation =
      cluster != NULL ? hw_installation_find (doctor->server, cluster->major, &error) : NULL;
  HwAccount account;

  if (installation == NULL
      || (cluster->major != 0 && !hw_cluster_get_account (cluster, &account, &error))) {
    note_error (doctor, name, error);
    return FALSE;
  }
  note (doctor, PASS, "programs", NULL, "PostgreSQL %u, %s", installation->major,
        installation->bindir);
  if (cluster->major == 0)
    note (doctor, FAIL, name, _ ("Run `howdah setup`."), _ ("this home has no managed server"));
  else if (hw_managed_find_process (cluster) == 0)
    note (doctor, FAIL, name, _ ("Run `howdah postgres start`."),
          _ ("the managed server is stopped"));
  return hw_managed_find_process (cluster) != 0;
}

/* Returns whether the server answers. */
static gboolean
check_profile (Doctor *doctor, const char *profile)
{
  g_autofree char *name = g_strconcat ("profile ", profile, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (HwConnection) admin = NULL;
  g_autoptr (HwResult) facts = NULL;
  gboolean managed = hw_profile_is_managed (profile);

  if (managed && !check_managed (doctor, name))
    return FALSE;
  if ((admin = hw_profile_connect (doctor->server, profile, NULL, doctor->stop, &error)) == NULL
      || (facts = hw_connection_query (admin, hw_server_sql ("inspect-profile.sql"),
                                       HW_NO_PARAMETERS, &error))
             == NULL) {
    note_error (doctor, name, error);
    return FALSE;
  }
  if (hw_result_get_boolean (facts, 0, "new_enough"))
    note (doctor, PASS, name, NULL, _ ("PostgreSQL %s answers"),
          hw_result_get_text (facts, 0, "version"));
  else
    note (doctor, FAIL, name, _ ("A profile needs version 15 or later."),
          _ ("PostgreSQL %s is too old"), hw_result_get_text (facts, 0, "version"));
  if (!hw_result_get_boolean (facts, 0, "can_create"))
    note (doctor, FAIL, name, _ ("Give it CREATEDB and CREATEROLE."),
          _ ("the administrator's role cannot make projects"));
  if (hw_result_get_text (facts, 0, "pgvector") != NULL)
    note (doctor, PASS, name, NULL, _ ("pgvector %s is available"),
          hw_result_get_text (facts, 0, "pgvector"));
  else
    note (doctor, WARNING, name,
          managed ? hw_installation_get_advice () : _ ("Install it on that server."),
          _ ("pgvector is not available"));
  /* On the managed server, pg_hba.conf keeps each role to its own database. */
  if (!managed && hw_result_get_text (facts, 0, "open_databases") != NULL)
    note (doctor, WARNING, name,
          _ ("Run REVOKE CONNECT ON DATABASE ... FROM PUBLIC for each, or restrict pg_hba.conf."),
          _ ("projects' roles may also connect to: %s"),
          hw_result_get_text (facts, 0, "open_databases"));
  return TRUE;
}

static void
check_project (Doctor *doctor, const HwProject *project)
{
  g_autofree char *name = g_strconcat ("project ", project->name, NULL);
  g_autofree char *url = NULL;
  g_autoptr (HwConnection) connection = NULL;
  g_autoptr (GError) error = NULL;

  if (project->state != HW_PROJECT_READY)
    note (doctor, project->state == HW_PROJECT_FAILED ? FAIL : WARNING, name,
          project->status_reason, _ ("its status is %s"), hw_project_get_status (project));
  else if ((url = hw_project_dup_url (project, &error)) == NULL
           || (connection = hw_connection_open (url, doctor->stop, &error)) == NULL)
    note_error (doctor, name, error);
  else
    note (doctor, PASS, name, NULL, _ ("its database answers"));
}

static void
check_plugins (Doctor *doctor)
{
  const GPtrArray *plugins = doctor->server->registry->plugins;
  HwHealth health = { doctor->checks, doctor->text, 0 };

  for (guint i = 0; i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];

    if (plugin->check_health != NULL)
      plugin->check_health (plugin, &health, doctor->stop);
  }
  doctor->failures += health.failures;
}

static void
check_store (Doctor *doctor)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) projects =
      hw_projects_list (&doctor->server->host, NULL, NULL, G_MAXINT, doctor->stop, &error);

  if (projects == NULL) {
    note_error (doctor, "store", error);
    return;
  }
  note (doctor, PASS, "store", NULL, _ ("it is current, and matches the key file"));
  for (guint i = 0; i < projects->len; i++)
    check_project (doctor, projects->pdata[i]);
  check_plugins (doctor);
}

static gboolean
examine (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwJson) profiles = hw_profile_list (run->server);
  g_autoptr (GString) text = g_string_new (NULL);
  Doctor doctor = { run->server, run->stop, hw_json_set_array (result, "checks"), text, 0 };
  gboolean store_answers = FALSE;

  check_files (&doctor);
  for (guint i = 0; i < hw_json_length (profiles); i++) {
    const char *profile = hw_json_string_at (profiles, i);

    if (check_profile (&doctor, profile)
        && strcmp (profile, run->server->config->store_profile) == 0)
      store_answers = TRUE;
  }
  if (store_answers)
    check_store (&doctor);

  hw_json_set_boolean (result, "ok", doctor.failures == 0);
  hw_command_print (command, result, text->str);

  return doctor.failures == 0
         || hw_fail (error, HW_CODE_UNAVAILABLE, NULL, _ ("checks that failed: %u"),
                     doctor.failures);
}

const HwCommandEntry hw_doctor_commands[] = {
  { "doctor", "", N_ ("Check the configuration, the servers and the projects"), NULL, examine },
  { 0 },
};
