/* doctor: checks each profile, and starts nothing. */
#include "servers.h"
#include "tools.h"

static gboolean G_GNUC_PRINTF (4, 5)
    report (Job *job, const Profile *profile, gboolean is_ok, const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  va_list arguments;

  g_string_printf (line, "%s: profile %s: ", is_ok ? "ok" : "problem", profile->name);
  va_start (arguments, format);
  g_string_append_vprintf (line, format, arguments);
  va_end (arguments);
  hw_json_append_string (hw_json_edit (job->result, "lines"), line->str);
  if (!is_ok)
    hw_json_set_boolean (job->result, "ok", FALSE);
  return is_ok;
}

static gboolean
report_failure (Job *job, const Profile *profile, const GError *failure)
{
  return report (job, profile, FALSE, "%s. %s", failure->message,
                 hw_error_is (failure, HW_CODE_UNAVAILABLE) ? "Check its URL, and that it runs." : hw_error_get_hint (failure) ?: "");
}

static gboolean
check_stopped (Job *job, Profile *profile)
{
  if (is_version_installed (job->state, profile_get_major (profile)))
    return report (job, profile, TRUE, "it starts on first use");
  return report (job, profile, FALSE, "its PostgreSQL is not installed. Call ensure_postgres.");
}

static gboolean
check_running (Job *job, Profile *profile)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *url = profile_dup_url (profile, NULL, &failure), *bindir = NULL;
  g_autoptr (HwConnection) admin =
      url != NULL ? hw_connection_open (url, job->cancellable, &failure) : NULL;
  g_autoptr (HwResult) server =
      admin != NULL
          ? hw_connection_query (admin,
                                 hw_plugin_get_sql (job->state->plugin, "inspect-server.sql"),
                                 HW_PARAMETERS (NULL), &failure)
          : NULL;
  const char *open;
  guint major;

  if (server == NULL)
    return report_failure (job, profile, failure);
  major = (guint) hw_result_get_integer (server, 0, "major");
  report (job, profile, major >= OLDEST_MAJOR, "PostgreSQL %s answers%s",
          hw_result_get_text (server, 0, "version"),
          major >= OLDEST_MAJOR ? "" : ", which is too old");
  if (profile_get_major (profile) != 0 && profile_get_major (profile) != major)
    report (job, profile, FALSE, "its postgresVersion says %u. Correct that.",
            profile_get_major (profile));
  if (!hw_result_get_boolean (server, 0, "may_create"))
    report (job, profile, FALSE, "its administrator needs CREATEDB and CREATEROLE.");
  /* On a managed server, pg_hba.conf keeps every role to its own database. */
  open = hw_result_get_text (server, 0, "open_databases");
  if (!profile->managed && open != NULL)
    job_warn (job,
              "On profile %s, any role may connect to %s, unless pg_hba.conf forbids it. "
              "Revoke CONNECT on them from PUBLIC.",
              profile->name, job->caller == NULL ? open : "some databases");
  bindir = choose_bindir (job->state, major, major, &failure);
  if (bindir == NULL)
    return report_failure (job, profile, failure);
  return report (job, profile, TRUE, "pg_dump and pg_restore are there");
}

gboolean
doctor (Job *job, GError **error)
{
  g_autoptr (GPtrArray) profiles = list_live_profiles (job->state);

  if (job_get_text (job, "postgresVersion") != NULL) {
    if (resolve_profile (job, error) == NULL)
      return FALSE;
    g_ptr_array_set_size (profiles, 0);
    g_ptr_array_add (profiles, job->profile);
  }
  forget_binaries (job->state);
  hw_json_set_boolean (job->result, "ok", TRUE);
  hw_json_set_string (job->result, "serverVersion", hw_host_get_version (job->state->host));
  hw_json_set_integer (job->result, "toolCount", TOOL_COUNT);
  hw_json_set (job->result, "availablePostgresVersions", list_versions (job->state));
  hw_json_set_array (job->result, "lines");
  for (guint i = 0; i < profiles->len; i++) {
    Profile *profile = profiles->pdata[i];
    g_autoptr (HwJson) server = profile_describe_server (profile);

    if (profile->managed && !hw_json_get_boolean (server, "running"))
      check_stopped (job, profile);
    else
      check_running (job, profile);
  }
  return job_succeed (job, hw_json_get_boolean (job->result, "ok")
                               ? "Every profile is sound."
                               : "Found problems; see the lines.");
}
