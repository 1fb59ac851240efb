/* Looks sandboxes up. A caller that came over HTTP finds only its own. */
#include "life.h"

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
  g_autoptr (HwConnection) ledger = NULL;
  g_autoptr (HwResult) rows = NULL;
  HwJson *records;

  if (!ledger_open_existing (profile, job->cancellable, &ledger, error)
      || (ledger != NULL
          && (rows = hw_connection_query (
                  ledger, hw_plugin_get_sql (job->state->plugin, "find.sql"),
                  HW_PARAMETERS (profile->name, job->caller, filter.id, filter.name, filter.owner,
                                 filter.labels, filter.expired, HW_DIGITS (filter.limit)),
                  error))
                 == NULL))
    return NULL;
  records = hw_json_new_array ();
  for (guint i = 0; rows != NULL && i < hw_result_count_rows (rows); i++)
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
    reached |= records != NULL;
    unreachable = unreachable ?: records == NULL ? profiles->pdata[i] : NULL;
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

Sandbox *
search_sandbox (Job *job, const char *id, const char *name, GError **error)
{
  g_autoptr (GPtrArray) profiles = list_live_profiles (job->state);

  return search (job, profiles, (Filter){ id, name, .limit = 1 }, error);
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
    return g_steal_pointer (&live);
  for (guint i = 0; !named && parse_major (version) != 0 && i < live->len; i++)
    if (profile_get_major (live->pdata[i]) == parse_major (version))
      g_ptr_array_add (candidates, live->pdata[i]);
  if (resolve_profile (job, candidates->len == 0 ? error : NULL) != NULL
      && !g_ptr_array_find (candidates, job->profile, NULL))
    g_ptr_array_add (candidates, job->profile);
  return candidates->len > 0 ? g_steal_pointer (&candidates) : NULL;
}

Sandbox *
find_sandbox (Job *job, GError **error)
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
  if ((profiles = list_candidates (job, error)) == NULL
      || (sandbox = search (job, profiles, filter, error)) == NULL)
    return NULL;
  job->profile = sandbox->profile;
  return sandbox;
}
