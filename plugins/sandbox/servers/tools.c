/* list_profiles and ensure_postgres. */
#include "tools.h"
#include "lifecycle/lifecycle.h"

static void
show_profile (Profile *profile, HwJson *shown)
{
  g_autofree char *url = profile_dup_url (profile, NULL, NULL);
  g_autofree char *masked = url != NULL ? dup_masked_url (url) : NULL;
  g_autoptr (HwJson) parts = url != NULL ? hw_url_describe (url, NULL) : NULL;
  const char *port = hw_json_get_string (parts, "port") ?: "5432";

  hw_json_set_string (shown, "name", profile->name);
  hw_json_set_boolean (shown, "default", profile == profile->state->default_profile);
  set_major (shown, "postgresVersion", profile_get_major (profile));
  hw_json_set (shown, "port",
               url != NULL ? hw_json_new_integer (g_ascii_strtoll (port, NULL, 10))
                           : hw_json_new_null ());
  hw_json_set_boolean (shown, "managedLocal", profile->managed);
  hw_json_carry (shown, profile->settings, "allowedExtensions");
  hw_json_set_string (shown, "adminUrl",
                      masked
                          ?: profile->managed ? "(made on first use)"
                                              : "(unavailable)");
  hw_json_set_string (shown, "source", profile->configured ? "configured" : "discovered");
}

gboolean
list_profiles (Job *job, G_GNUC_UNUSED GError **error)
{
  State *state = job->state;
  gboolean discovering = hw_json_get_boolean (job->arguments, "includeDiscoveredLocal");
  const HwJson *versions;
  HwJson *hints, *profiles;

  forget_binaries (state);
  hw_json_set_string (job->result, "serverVersion", hw_host_get_version (state->host));
  hw_json_set_integer (job->result, "toolCount", TOOL_COUNT);
  hw_json_set_string (job->result, "restartRequiredAfterSetupNote",
                      "Profiles are read at startup: restart Howdah after changing them.");
  versions = hw_json_set (job->result, "availablePostgresVersions", list_versions (state));
  hints = hw_json_set_array (job->result, "hints");
  hw_json_append_string (hints,
                         "Leave out profile and postgresVersion to use the default profile.");
  if (state->manages_local)
    hw_json_append_string (hints, "postgresVersion alone starts a managed server of that version; "
                                  "ensure_postgres installs one that is missing.");
  profiles = hw_json_set_array (job->result, "profiles");
  for (guint i = 0; i < state->profiles->len; i++) {
    Profile *profile = state->profiles->pdata[i];

    if (profile->configured
        || (discovering && hw_json_contains (versions, HW_DIGITS (profile_get_major (profile)))))
      show_profile (profile, hw_json_append (profiles, hw_json_new_object ()));
  }
  return job_succeed (job, "Listed %u profile(s).", hw_json_length (profiles));
}

Profile *
find_managed_profile (Job *job, GError **error)
{
  const char *version = job_get_text (job, "postgresVersion");
  g_autofree char *name = g_strdup_printf (HW_MANAGED_PROFILE "-pg%u", parse_major (version));

  if (!job->state->manages_local) {
    hw_fail (error, "local_postgres_unavailable", "Use the servers that list_profiles shows.",
             "this deployment makes sandboxes on no managed server");
    return NULL;
  }
  for (guint i = 0; i < job->state->profiles->len; i++) {
    Profile *profile = job->state->profiles->pdata[i];

    if (profile->managed && (version == NULL || strcmp (profile->host_name, name) == 0)) {
      job->profile = profile;
      return profile;
    }
  }
  hw_fail (error, "postgres_version_unavailable", "Give a major version, such as \"18\".",
           "postgresVersion must be from %d to %d", OLDEST_MAJOR, NEWEST_MAJOR);
  return NULL;
}

static gboolean
install_if_missing (Job *job, guint major, GError **error)
{
  const HwManagedInterface *managed = job->state->managed;
  g_autoptr (GError) failure = NULL;
  g_autofree char *package = NULL;
  HwBinaries binaries;

  if (managed == NULL)
    return hw_fail (error, "local_postgres_unavailable",
                    "Ask the operator to take it out of [server] without.",
                    "the plugin \"managed\" is not loaded");
  forget_binaries (job->state);
  hw_json_set_nullable (job->result, "installMethod", NULL);
  hw_json_set_nullable (job->result, "installedPackage", NULL);
  if (is_version_installed (job->state, major))
    return TRUE;
  if (job->caller != NULL)
    return hw_fail (error, "local_postgres_unavailable", "Ask the operator to install it.",
                    "that version is not installed, and nothing is installed over HTTP");
  if (!hw_json_get_boolean (job->arguments, "installMissing"))
    return hw_fail (error, "local_postgres_unavailable", "Set installMissing.",
                    "that version is not installed");
  if (!managed->install_binaries (managed, major, &binaries, job->cancellable, &failure))
    return hw_fail (error, "local_postgres_install_failed", hw_error_get_hint (failure), "%s",
                    failure->message);
  forget_binaries (job->state);
  package = g_strdup_printf ("postgresql=%u", binaries.major);
  hw_json_set_string (job->result, "installMethod", "micromamba");
  hw_json_set_string (job->result, "installedPackage", package);
  return TRUE;
}

gboolean
ensure_postgres (Job *job, GError **error)
{
  Profile *profile = find_managed_profile (job, error);
  g_autoptr (HwJson) server = NULL;
  g_autofree char *url = NULL, *masked = NULL;

  if (profile == NULL || !install_if_missing (job, profile_get_major (profile), error))
    return FALSE;
  if (!profile_wake (profile, error))
    return FALSE;
  url = profile_dup_url (profile, NULL, error);
  if (url == NULL)
    return FALSE;
  server = profile_describe_server (profile);
  masked = dup_masked_url (url);
  hw_json_set_string (job->result, "serverVersion", hw_host_get_version (job->state->host));
  hw_json_set_string (job->result, "profileName", profile->name);
  set_major (job->result, "postgresVersion", profile_get_major (profile));
  hw_json_carry (job->result, job->arguments, "installMissing");
  hw_json_carry (job->result, server, "port");
  hw_json_set_copy (job->result, "dataDir", hw_json_get (server, "data_directory"));
  /* It listens on the loopback address alone. */
  hw_json_set_nullable (job->result, "socketDir", NULL);
  hw_json_set_copy (job->result, "configPath", hw_json_get (server, "state_file"));
  hw_json_set_string (job->result, "adminUrlRedacted", masked);
  return job_succeed (job, "PostgreSQL %u runs as profile %s.", profile_get_major (profile),
                      profile->name);
}
