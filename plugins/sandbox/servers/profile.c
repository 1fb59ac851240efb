/* Finds the profile that a call means. */
#include "servers.h"

Profile *
find_profile (const State *state, const char *name)
{
  for (guint i = 0; i < state->profiles->len; i++)
    if (strcmp (((Profile *) state->profiles->pdata[i])->name, name) == 0)
      return state->profiles->pdata[i];
  return NULL;
}

HwJson *
profile_describe_server (const Profile *profile)
{
  HwJson *server = NULL;

  if (profile->managed)
    server = hw_host_describe_profile (profile->state->host, profile->host_name, NULL);
  return server ?: hw_json_new_object ();
}

static guint
get_declared_major (const Profile *profile)
{
  return parse_major (hw_json_get_string (profile->settings, "postgresVersion"));
}

guint
profile_get_major (Profile *profile)
{
  guint major = (guint) g_atomic_int_get (&profile->major) ?: get_declared_major (profile);
  g_autoptr (HwJson) server = major == 0 ? profile_describe_server (profile) : NULL;

  return major ?: (guint) hw_json_get_integer (server, "version");
}

char *
profile_dup_url (const Profile *profile, const char *database, GError **error)
{
  g_autofree char *url =
      profile->host_name != NULL
          ? hw_host_dup_profile_url (profile->state->host, profile->host_name, error)
          : g_strdup (hw_json_get_string (profile->settings, "adminUrl"));

  return url != NULL ? hw_url_change (url, error, "dbname", database, NULL) : NULL;
}

void
profile_describe (Profile *profile, HwJson *result)
{
  hw_json_set_string (result, "profile", profile->name);
  hw_json_set_string (result, "resolvedProfile", profile->name);
  set_major (result, "resolvedPostgresVersion", profile_get_major (profile));
}

GPtrArray *
list_live_profiles (const State *state)
{
  GPtrArray *live = g_ptr_array_new ();

  for (guint i = 0; i < state->profiles->len; i++) {
    Profile *profile = state->profiles->pdata[i];
    g_autoptr (HwJson) server = profile->configured ? NULL : profile_describe_server (profile);

    if (profile->configured || hw_json_get_boolean (server, "running"))
      g_ptr_array_add (live, profile);
  }
  return live;
}

GPtrArray *
list_running_profiles (const State *state)
{
  GPtrArray *running = g_ptr_array_new ();

  for (guint i = 0; i < state->profiles->len; i++) {
    Profile *profile = state->profiles->pdata[i];
    g_autoptr (HwJson) server = profile_describe_server (profile);

    if (!profile->managed || hw_json_get_boolean (server, "running"))
      g_ptr_array_add (running, profile);
  }
  return running;
}

gboolean
names_profile (const Job *job)
{
  return job_get_text (job, "profile") != NULL || job_get_text (job, "postgresVersion") != NULL;
}

static Profile *
find_by_name (Job *job, const char *name, GError **error)
{
  Profile *profile = find_profile (job->state, name);
  g_autoptr (GPtrArray) live = NULL;
  HwJson *handle, *known;

  if (profile != NULL)
    return profile;
  handle = job_add_handle (job, "diagnostic");
  hw_json_set_string (handle, "tool", "list_profiles");
  hw_json_set_string (handle, "invalidProfile", name);
  known = hw_json_set_array (handle, "knownProfiles");
  live = list_live_profiles (job->state);
  for (guint i = 0; i < live->len; i++)
    hw_json_append_string (known, ((Profile *) live->pdata[i])->name);
  hw_fail (error, "unknown_profile", "Use one of list_profiles, or leave it out for the default.",
           "there is no such profile");
  return NULL;
}

static Profile *
find_by_version (const State *state, guint major, GError **error)
{
  g_autofree char *managed = g_strdup_printf (HW_MANAGED_PROFILE "-pg%u", major);
  Profile *found = NULL;

  for (guint i = 0; i < state->profiles->len; i++) {
    Profile *profile = state->profiles->pdata[i];

    if (!profile->configured || get_declared_major (profile) != major)
      continue;
    if (found != NULL) {
      hw_fail (error, "postgres_version_unavailable", "Give profile too.",
               "more than one profile has PostgreSQL %u", major);
      return NULL;
    }
    found = profile;
  }
  if (found == NULL && state->manages_local)
    found = find_profile (state, managed);
  if (found == NULL)
    hw_fail (error, "postgres_version_unavailable",
             "Use a version of list_profiles, or leave it out.", "no profile has PostgreSQL %u",
             major);
  return found;
}

/* A server that declares no version is asked. */
static gboolean
check_version (Job *job, guint major, GError **error)
{
  if (profile_get_major (job->profile) == 0) {
    g_autoptr (HwConnection) control =
        control_database_open (job->profile, job->cancellable, error);

    if (control == NULL)
      return FALSE;
  }
  if (profile_get_major (job->profile) != major)
    return hw_fail (error, "version_mismatch", "Give only one of profile and postgresVersion.",
                    "profile \"%s\" has PostgreSQL %u, not %u", job->profile->name,
                    profile_get_major (job->profile), major);
  return TRUE;
}

Profile *
choose_profile (Job *job, const char *version, GError **error)
{
  const char *name = job_get_text (job, "profile");
  guint major = parse_major (version);

  if (version != NULL && major == 0) {
    hw_fail (error, "postgres_version_unavailable", "Give a major version, such as \"18\".",
             "postgresVersion is no version");
    return NULL;
  }
  job->profile = name != NULL ? find_by_name (job, name, error)
                 : major != 0 ? find_by_version (job->state, major, error)
                              : job->state->default_profile;
  if (job->profile != NULL && (major == 0 || check_version (job, major, error)))
    return job->profile;
  if (major != 0)
    hw_error_set_detail (error, "requestedVersion", hw_json_new_string (HW_DIGITS (major)));
  return NULL;
}

Profile *
resolve_profile (Job *job, GError **error)
{
  return choose_profile (job, job_get_text (job, "postgresVersion"), error);
}
