/* The tools that cover many sandboxes, and the sweep. */
#include "life.h"
#include "tools.h"

#define MAX_LISTED 100
#define MAX_CLEANED 50

/* What cleanup_expired's dry run calls the members of a record. */
static const char *const columns[][2] = {
  { "database_id", "databaseId" },
  { "profile_name", "profile" },
  { "database_name", "databaseName" },
  { "role_name", "roleName" },
  { "owner", "owner" },
  { "purpose", "purpose" },
  { "labels", "labels" },
  { "created_at", "createdAt" },
  { "expires_at", "expiresAt" },
  { "deleted_at", "deletedAt" },
};

static gboolean
covers_all (const Job *job)
{
  return hw_json_get_boolean (job->arguments, "includeAllVersions")
         || g_strcmp0 (job_get_text (job, "postgresVersion"), "*") == 0;
}

static GPtrArray *
choose_scope (Job *job, GError **error)
{
  GPtrArray *profiles;
  HwJson *names;

  if (covers_all (job) && job_get_text (job, "profile") != NULL) {
    hw_fail (error, "invalid_arguments", "Leave out one of them.",
             "profile cannot be combined with all versions");
    return NULL;
  }
  if (covers_all (job))
    profiles = list_live_profiles (job->state);
  else if (resolve_profile (job, error) != NULL)
    g_ptr_array_add (profiles = g_ptr_array_new (), job->profile);
  else
    return NULL;
  hw_json_set_string (job->result, "scope", covers_all (job) ? "allVersions" : "profile");
  names = hw_json_set_array (job->result, "profiles");
  for (guint i = 0; i < profiles->len; i++)
    hw_json_append_string (names, ((Profile *) profiles->pdata[i])->name);
  return profiles;
}

/* Among all versions, a profile that fails is only an item of @failures. Takes @failure. */
static gboolean
tolerate (const Job *job, const Profile *profile, GError *failure, HwJson *failures, GError **error)
{
  HwJson *item;

  if (!covers_all (job) || g_cancellable_is_cancelled (job->cancellable)) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  item = hw_json_append (failures, hw_json_new_object ());
  hw_json_set_string (item, "profile", profile->name);
  hw_json_set_string (item, "category", "profile_unavailable");
  hw_json_set_string (item, "message", failure->message);
  g_error_free (failure);
  return TRUE;
}

static int
compare_newest_first (gconstpointer first, gconstpointer second)
{
  double difference = hw_json_as_double (hw_json_get (*(HwJson *const *) second, "age_key"), 0)
                      - hw_json_as_double (hw_json_get (*(HwJson *const *) first, "age_key"), 0);

  return (difference > 0) - (difference < 0);
}

static void
show_record (const HwJson *record, HwJson *shown)
{
  hw_json_carry (shown, record, "databaseId databaseName profile roleName");
  hw_json_set_nullable (shown, "owner", hw_json_get_string (record, "owner"));
  hw_json_set_nullable (shown, "purpose", hw_json_get_string (record, "purpose"));
  hw_json_carry (shown, record, "labels createdAt expiresAt");
  hw_json_set_nullable (shown, "deletedAt", NULL);
  hw_json_carry (shown, record, "expired ttlStatus expiresInSeconds");
}

gboolean
list_databases (Job *job, GError **error)
{
  const Filter filter = { .owner = hw_json_get_string (job->arguments, "owner"),
                          .expired = hw_json_get_boolean (job->arguments, "includeExpired")
                                         ? NULL
                                         : "false",
                          .limit = MAX_LISTED + 1 };
  g_autoptr (GPtrArray) profiles = choose_scope (job, error);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_json_free);
  g_autoptr (HwJson) failures = hw_json_new_array ();
  HwJson *databases;

  if (profiles == NULL)
    return FALSE;
  for (guint i = 0; i < profiles->len; i++) {
    GError *failure = NULL;
    g_autoptr (HwJson) records = find_records (job, profiles->pdata[i], filter, &failure);

    if (records == NULL && !tolerate (job, profiles->pdata[i], failure, failures, error))
      return FALSE;
    for (guint j = 0; j < hw_json_length (records); j++)
      g_ptr_array_add (all, hw_json_copy (hw_json_at (records, j)));
  }
  g_ptr_array_sort (all, compare_newest_first);
  databases = hw_json_set_array (job->result, "databases");
  for (guint i = 0; i < MIN (all->len, MAX_LISTED); i++)
    show_record (all->pdata[i], hw_json_append (databases, hw_json_new_object ()));
  hw_json_set_boolean (job->result, "truncated", all->len > MAX_LISTED);
  if (hw_json_length (failures) > 0)
    hw_json_set_copy (job->result, "failures", failures);
  return job_succeed (job, "Listed %u sandbox(es).", hw_json_length (databases));
}

/* One that cannot be removed must not keep the others. */
static gboolean
remove_or_note (const Job *job, Profile *profile, const char *id, HwJson *failures)
{
  g_autoptr (GError) failure = NULL;
  gboolean removed = FALSE;

  if (!g_cancellable_is_cancelled (job->cancellable)
      && !remove_sandbox (profile, id, FALSE, &removed, &failure)) {
    HwJson *item = hw_json_append (failures, hw_json_new_object ());

    hw_json_set_string (item, "databaseId", id);
    hw_json_set_string (item, "message", failure->message);
  }
  return removed;
}

gboolean
remove_leftovers (const Job *job, Profile *profile, HwJson *failures, GError **error)
{
  g_autoptr (HwConnection) ledger = NULL;
  g_autoptr (HwResult) rows = NULL;

  if (!ledger_open_existing (profile, job->cancellable, &ledger, error))
    return FALSE;
  if (ledger == NULL)
    return TRUE;
  rows = hw_connection_query (ledger, hw_plugin_get_sql (job->state->plugin, "list-leftovers.sql"),
                              HW_PARAMETERS (profile->name, job->caller), error);
  g_clear_pointer (&ledger, hw_connection_release);
  for (guint i = 0; rows != NULL && i < hw_result_count_rows (rows); i++)
    remove_or_note (job, profile, hw_result_get_text_at (rows, i, 0), failures);
  return rows != NULL;
}

typedef struct {
  Filter filter;
  gboolean dry;
  HwJson *chosen, *failures; /* rows in a dry run, and otherwise ids */
  gboolean more;
} Cleanup;

static gboolean
clean_profile (const Job *job, Profile *profile, Cleanup *cleanup, GError **error)
{
  g_autoptr (HwJson) records = NULL;

  cleanup->filter.expired = "true";
  cleanup->filter.limit = MAX_CLEANED + 1;
  if ((!cleanup->dry && !remove_leftovers (job, profile, cleanup->failures, error))
      || (records = find_records (job, profile, cleanup->filter, error)) == NULL)
    return FALSE;
  cleanup->more |= hw_json_length (records) > MAX_CLEANED;
  for (guint i = 0; i < MIN (hw_json_length (records), MAX_CLEANED); i++) {
    const HwJson *record = hw_json_at (records, i);
    const char *id = hw_json_get_string (record, "databaseId");
    HwJson *row = cleanup->dry ? hw_json_append (cleanup->chosen, hw_json_new_object ()) : NULL;

    for (gsize j = 0; row != NULL && j < G_N_ELEMENTS (columns); j++)
      hw_json_set (row, columns[j][0], hw_json_copy (hw_json_get (record, columns[j][1])));
    if (!cleanup->dry && remove_or_note (job, profile, id, cleanup->failures))
      hw_json_append_string (cleanup->chosen, id);
  }
  return TRUE;
}

static void
show_cleanup (Job *job, const Cleanup *cleanup, const GPtrArray *covered)
{
  g_autoptr (GPtrArray) live = list_live_profiles (job->state);
  HwJson *remaining = hw_json_set_array (job->result, "remainingProfiles");
  HwJson *filters = hw_json_set_object (job->result, "filters");
  gboolean has_failures = !cleanup->dry || hw_json_length (cleanup->failures) > 0;

  for (guint i = 0; i < live->len; i++)
    if (!g_ptr_array_find ((GPtrArray *) covered, live->pdata[i], NULL))
      hw_json_append_string (remaining, ((Profile *) live->pdata[i])->name);
  hw_json_set_nullable (filters, "owner", cleanup->filter.owner);
  hw_json_set_object (filters, "labels");
  hw_json_carry (filters, job->arguments, "labels");
  hw_json_set_nullable (job->result, "profile", job->profile != NULL ? job->profile->name : NULL);
  hw_json_set_boolean (job->result, "dryRun", cleanup->dry);
  hw_json_set (job->result, "selected", hw_json_copy (cleanup->dry ? cleanup->chosen : NULL));
  hw_json_set (job->result, "deleted", hw_json_copy (cleanup->dry ? NULL : cleanup->chosen));
  hw_json_set (job->result, "failures", hw_json_copy (has_failures ? cleanup->failures : NULL));
  if (cleanup->more)
    job_warn (job, "More have expired than the %d that one call takes.", MAX_CLEANED);
}

gboolean
cleanup_expired (Job *job, GError **error)
{
  const HwJson *given = hw_json_get (job->arguments, "labels");
  g_autofree char *labels = given != NULL ? hw_json_to_string (given, HW_JSON_COMPACT) : NULL;
  g_autoptr (HwJson) chosen = hw_json_new_array (), failures = hw_json_new_array ();
  g_autoptr (GPtrArray) profiles = choose_scope (job, error);
  Cleanup cleanup = { .filter = { .owner = hw_json_get_string (job->arguments, "owner"),
                                  .labels = labels },
                      .dry = hw_json_get_boolean (job->arguments, "dryRun"),
                      .chosen = chosen,
                      .failures = failures };

  if (profiles == NULL)
    return FALSE;
  for (guint i = 0; i < profiles->len; i++) {
    GError *failure = NULL;

    if (!clean_profile (job, profiles->pdata[i], &cleanup, &failure)
        && !tolerate (job, profiles->pdata[i], failure, failures, error))
      return FALSE;
  }
  show_cleanup (job, &cleanup, profiles);
  return job_succeed (
      job, cleanup.dry ? "Would delete %u expired sandbox(es)." : "Deleted %u expired sandbox(es).",
      hw_json_length (chosen));
}

gboolean
sweep_profiles (Job *job, GError **error)
{
  g_autoptr (GPtrArray) profiles = list_live_profiles (job->state);
  g_autoptr (HwJson) chosen = hw_json_new_array (), failures = hw_json_new_array ();
  Cleanup cleanup = { .chosen = chosen, .failures = failures };
  g_autoptr (GError) failure = NULL;

  for (guint i = 0; i < profiles->len; i++) {
    Profile *profile = profiles->pdata[i];
    g_autoptr (HwJson) server = profile_describe_server (profile);

    /* A server that was stopped stays stopped. */
    if (!profile->managed || hw_json_get_boolean (server, "running"))
      clean_profile (job, profile, &cleanup, failure == NULL ? &failure : NULL);
  }
  if (failure == NULL && hw_json_length (failures) == 0)
    return TRUE;
  return hw_fail (error, CODE_OTHER, NULL, "expired sandboxes remain: %s",
                  failure != NULL ? failure->message
                                  : hw_json_get_string (hw_json_at (failures, 0), "message"));
}
