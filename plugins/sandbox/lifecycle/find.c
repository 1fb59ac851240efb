/* Looks sandboxes up. A caller that came over HTTP finds only its own. */
#include "origin/origin.h"

Sandbox *
sandbox_new (Profile *profile, HwJson *record)
{
  Sandbox *sandbox = g_new (Sandbox, 1);

  *sandbox = (Sandbox){ .profile = profile,
                        .record = record,
                        .id = hw_json_get_string (record, "databaseId"),
                        .database = hw_json_get_string (record, "databaseName"),
                        .role = hw_json_get_string (record, "roleName") };
  return sandbox;
}

void
sandbox_free (Sandbox *sandbox)
{
  g_autoptr (GError) failure = NULL;

  if (sandbox->guard != NULL
      && !remove_locked (sandbox->profile, sandbox->id, TRUE, NULL, &failure))
    g_message ("%s is left to the next cleanup: %s", sandbox->database, failure->message);
  hw_connection_release (sandbox->guard);
  g_clear_pointer (&sandbox->origin, origin_free);
  hw_json_free (sandbox->record);
  g_free (sandbox);
}

void
sandbox_identify (const Sandbox *sandbox, HwJson *object)
{
  hw_json_carry (object, sandbox->record, "databaseId databaseName");
}

HwJson *
find_records (const Job *job, Profile *profile, Filter filter, GError **error)
{
  g_autoptr (HwConnection) control = NULL;
  g_autoptr (HwResult) rows = NULL;
  HwJson *records;

  if (!control_database_open_existing (profile, job->cancellable, &control, error))
    return NULL;
  if (control == NULL)
    return hw_json_new_array ();
  rows = hw_connection_query (control, hw_plugin_get_sql (job->state->plugin, "find.sql"),
                              HW_PARAMETERS (profile->name, job->caller, filter.id, filter.name,
                                             filter.owner, filter.labels, filter.expired,
                                             filter.diverted, HW_DIGITS (filter.limit)),
                              error);
  if (rows == NULL)
    return NULL;
  records = hw_json_new_array ();
  for (guint i = 0; i < hw_result_count_rows (rows); i++)
    hw_json_append (records, hw_result_get_object (rows, i));
  return records;
}

/* A profile that cannot be reached matters only if the sandbox is on no other. */
static Sandbox *
search (const Job *job, const GPtrArray *profiles, Filter filter, GError **error)
{
  g_autoptr (GError) failure = NULL;
  const Profile *unreachable = NULL;
  gboolean reached = FALSE;

  for (guint i = 0; i < profiles->len; i++) {
    g_autoptr (HwJson) records =
        find_records (job, profiles->pdata[i], filter, failure == NULL ? &failure : NULL);

    if (hw_json_length (records) > 0)
      return sandbox_new (profiles->pdata[i], hw_json_copy (hw_json_at (records, 0)));
    if (records != NULL)
      reached = TRUE;
    else if (unreachable == NULL)
      unreachable = profiles->pdata[i];
  }
  if (failure != NULL && !reached) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  hw_fail (error, "database_not_found",
           "It may have expired; list_databases with includeAllVersions shows what there is.",
           "there is no such sandbox");
  if (unreachable != NULL)
    hw_error_set_hint (error, "It may be on profile %s, which cannot be reached; call doctor.",
                       unreachable->name);
  return NULL;
}

gboolean
sandbox_read_origin (Sandbox *sandbox, const Job *job, GError **error)
{
  sandbox->origin = origin_read_record (job, sandbox->record, error);
  return sandbox->origin != NULL;
}

static gboolean
admit (const Job *job, Sandbox *sandbox, GError **error)
{
  if (!hw_json_get_boolean (sandbox->record, "has_database")
      || !hw_json_get_boolean (sandbox->record, "has_role"))
    return hw_fail (error, "database_not_found", "Delete it, and make another.",
                    "the database or the role that Howdah made for %s is gone", sandbox->database);
  if (!sandbox_read_origin (sandbox, job, error))
    return FALSE;
  if (origin_admit (job, sandbox->origin, sandbox, error))
    return TRUE;
  g_prefix_error (error, "the sandbox %s cannot be used: ", sandbox->database);
  return FALSE;
}

/* A clone may be on a further managed server that its caller never named, so those that have been
 * made come last, though they must be started. */
static GPtrArray *
list_searched_profiles (const State *state)
{
  GPtrArray *profiles = list_live_profiles (state);

  for (guint i = 0; i < state->profiles->len; i++) {
    Profile *profile = state->profiles->pdata[i];
    g_autoptr (HwJson) server = profile_describe_server (profile);

    if (hw_json_get (server, "version") != NULL && !g_ptr_array_find (profiles, profile, NULL))
      g_ptr_array_add (profiles, profile);
  }
  return profiles;
}

Sandbox *
search_sandbox (Job *job, const char *id, const char *name, GError **error)
{
  g_autoptr (GPtrArray) profiles = list_searched_profiles (job->state);
  g_autoptr (Sandbox) sandbox = search (job, profiles, (Filter){ id, name, .limit = 1 }, error);

  if (sandbox == NULL || !admit (job, sandbox, error))
    return NULL;
  return g_steal_pointer (&sandbox);
}

gboolean
find_origin_of (const Job *job, const char *name, Origin **origin, GError **error)
{
  g_autoptr (GPtrArray) profiles = NULL;
  Job anybody = *job;

  *origin = NULL;
  if (!is_sandbox_name (name))
    return TRUE;
  anybody.caller = NULL;
  profiles = list_running_profiles (job->state);
  for (guint i = 0; i < profiles->len; i++) {
    g_autoptr (HwJson) records =
        find_records (&anybody, profiles->pdata[i], (Filter){ .name = name, .limit = 1 }, error);
    g_autoptr (Sandbox) sandbox = NULL;

    if (records == NULL)
      return FALSE;
    if (hw_json_length (records) == 0)
      continue;
    sandbox = sandbox_new (profiles->pdata[i], hw_json_copy (hw_json_at (records, 0)));
    if (!hw_json_get_boolean (sandbox->record, "has_database"))
      continue;
    if (!admit (job, sandbox, error))
      return FALSE;
    *origin = g_steal_pointer (&sandbox->origin);
    break;
  }
  return TRUE;
}

gboolean
names_sandbox (const Job *job)
{
  return job_get_text (job, "databaseId") != NULL || job_get_text (job, "databaseName") != NULL;
}

/* A version also stands for the other profiles that have it, since results name both. */
static GPtrArray *
list_candidates (Job *job, GError **error)
{
  const char *version = job_get_text (job, "postgresVersion");
  gboolean named = job_get_text (job, "profile") != NULL;
  g_autoptr (GPtrArray) live = list_live_profiles (job->state), candidates = g_ptr_array_new ();

  if (!named && version == NULL)
    return list_searched_profiles (job->state);
  for (guint i = 0; !named && parse_major (version) != 0 && i < live->len; i++)
    if (profile_get_major (live->pdata[i]) == parse_major (version))
      g_ptr_array_add (candidates, live->pdata[i]);
  if (resolve_profile (job, candidates->len == 0 ? error : NULL) != NULL
      && !g_ptr_array_find (candidates, job->profile, NULL))
    g_ptr_array_add (candidates, job->profile);
  return candidates->len > 0 ? g_steal_pointer (&candidates) : NULL;
}

Sandbox *
find_sandbox_to_delete (Job *job, GError **error)
{
  const Filter filter = { job_get_text (job, "databaseId"), job_get_text (job, "databaseName"),
                          .limit = 1 };
  g_autoptr (GPtrArray) profiles = NULL;
  Sandbox *sandbox;

  if (!names_sandbox (job)) {
    hw_fail (error, "missing_sandbox",
             "Give databaseId or databaseName; create_database makes one.", "no sandbox is named");
    return NULL;
  }
  profiles = list_candidates (job, error);
  if (profiles == NULL)
    return NULL;
  sandbox = search (job, profiles, filter, error);
  if (sandbox == NULL)
    return NULL;
  job->profile = sandbox->profile;
  return sandbox;
}

Sandbox *
find_sandbox (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox_to_delete (job, error);

  if (sandbox == NULL || !admit (job, sandbox, error))
    return NULL;
  return g_steal_pointer (&sandbox);
}
