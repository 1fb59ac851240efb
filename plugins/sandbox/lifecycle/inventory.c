/* The tools that cover many sandboxes, and the sweep. */
#include "origin/origin.h"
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
  if (covers_all (job)) {
    profiles = list_live_profiles (job->state);
  } else {
    if (resolve_profile (job, error) == NULL)
      return NULL;
    profiles = g_ptr_array_new ();
    g_ptr_array_add (profiles, job->profile);
  }
  hw_json_set_string (job->result, "scope", covers_all (job) ? "allVersions" : "profile");
  names = hw_json_set_array (job->result, "profiles");
  for (guint i = 0; i < profiles->len; i++)
    hw_json_append_string (names, ((Profile *) profiles->pdata[i])->name);
  return profiles;
}

/* A call that names no profile also covers the clones that such calls have left on others. */
static void
add_diverted (const Job *job, GPtrArray *profiles)
{
  g_autoptr (GPtrArray) running = NULL;

  if (covers_all (job) || names_profile (job))
    return;
  running = list_running_profiles (job->state);
  for (guint i = 0; i < running->len; i++)
    if (running->pdata[i] != job->profile)
      g_ptr_array_add (profiles, running->pdata[i]);
}

static gboolean
is_beyond_scope (const Job *job, const Profile *profile)
{
  return job->profile != NULL && profile != job->profile;
}

static HwJson *
find_in_scope (const Job *job, Profile *profile, Filter filter, GError **error)
{
  filter.diverted = is_beyond_scope (job, profile) ? "true" : NULL;
  return find_records (job, profile, filter, error);
}

/* Among all versions, a profile that fails is only an item of @failures. Takes @failure. */
static gboolean
tolerate (const Job *job, const Profile *profile, GError *failure, HwJson *failures, GError **error)
{
  HwJson *item;

  if (profile == job->profile || g_cancellable_is_cancelled (job->cancellable)) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (is_beyond_scope (job, profile)) {
    g_error_free (failure);
    return TRUE;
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
show_record (const HwJson *record, const Origin *origin, HwJson *shown)
{
  hw_json_carry (shown, record, "databaseId databaseName profile roleName");
  hw_json_set_nullable (shown, "owner", hw_json_get_string (record, "owner"));
  hw_json_set_nullable (shown, "purpose", hw_json_get_string (record, "purpose"));
  hw_json_carry (shown, record, "labels createdAt expiresAt");
  hw_json_set_nullable (shown, "deletedAt", NULL);
  hw_json_carry (shown, record, "expired ttlStatus expiresInSeconds");
  hw_json_set_boolean (shown, "partial", hw_json_length (origin->gaps) > 0);
  hw_json_set_string (shown, "sourceProjectId", origin_get_project_id (origin));
}

/* Sets @origin to NULL if the caller may not know what the sandbox is. */
static gboolean
read_reached_origin (const Job *job, const HwJson *record, Origin **origin, GError **error)
{
  g_autoptr (Origin) read = origin_read_record (job, record, error);
  gboolean reached;

  if (read == NULL || !origin_is_reached (job, read, &reached, error))
    return FALSE;
  *origin = reached ? g_steal_pointer (&read) : NULL;
  return TRUE;
}

static gboolean
show_records (Job *job, const GPtrArray *records, GError **error)
{
  HwJson *databases = hw_json_set_array (job->result, "databases");
  gboolean truncated = FALSE;

  for (guint i = 0; i < records->len && !truncated; i++) {
    g_autoptr (Origin) origin = NULL;

    if (!read_reached_origin (job, records->pdata[i], &origin, error))
      return FALSE;
    if (origin == NULL)
      continue;
    truncated = hw_json_length (databases) == MAX_LISTED;
    if (!truncated)
      show_record (records->pdata[i], origin, hw_json_append (databases, hw_json_new_object ()));
  }
  hw_json_set_boolean (job->result, "truncated", truncated);
  return job_succeed (job, "Listed %u sandbox(es).", hw_json_length (databases));
}

gboolean
list_databases (Job *job, GError **error)
{
  const Filter filter = { .owner = hw_json_get_string (job->arguments, "owner"),
                          .expired = hw_json_get_boolean (job->arguments, "includeExpired")
                                         ? NULL
                                         : "false",
                          .limit = G_MAXINT };
  g_autoptr (GPtrArray) profiles = choose_scope (job, error);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_json_free);
  g_autoptr (HwJson) failures = hw_json_new_array ();

  if (profiles == NULL)
    return FALSE;
  add_diverted (job, profiles);
  for (guint i = 0; i < profiles->len; i++) {
    GError *failure = NULL;
    g_autoptr (HwJson) records = find_in_scope (job, profiles->pdata[i], filter, &failure);

    if (records == NULL && !tolerate (job, profiles->pdata[i], failure, failures, error))
      return FALSE;
    for (guint j = 0; j < hw_json_length (records); j++)
      g_ptr_array_add (all, hw_json_copy (hw_json_at (records, j)));
  }
  g_ptr_array_sort (all, compare_newest_first);
  if (hw_json_length (failures) > 0)
    hw_json_set_copy (job->result, "failures", failures);
  return show_records (job, all, error);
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
  g_autoptr (HwConnection) control = NULL;
  g_autoptr (HwResult) rows = NULL;

  if (!control_database_open_existing (profile, job->cancellable, &control, error))
    return FALSE;
  if (control == NULL)
    return TRUE;
  rows = hw_connection_query (control, hw_plugin_get_sql (job->state->plugin, "list-leftovers.sql"),
                              HW_PARAMETERS (profile->name, job->caller), error);
  g_clear_pointer (&control, hw_connection_release);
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

/* One that the caller may only delete is shown by its id alone. */
static gboolean
show_expired (const Job *job, const HwJson *record, HwJson *row, GError **error)
{
  g_autoptr (Origin) origin = NULL;

  if (!read_reached_origin (job, record, &origin, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++) {
    gboolean shown = origin != NULL || strcmp (columns[i][1], "databaseId") == 0;

    hw_json_set (row, columns[i][0],
                 hw_json_copy (shown ? hw_json_get (record, columns[i][1]) : NULL));
  }
  return TRUE;
}

static gboolean
clean_profile (const Job *job, Profile *profile, Cleanup *cleanup, GError **error)
{
  g_autoptr (HwJson) records = NULL;

  cleanup->filter.expired = "true";
  cleanup->filter.limit = MAX_CLEANED + 1;
  if (!cleanup->dry && !is_beyond_scope (job, profile)
      && !remove_leftovers (job, profile, cleanup->failures, error))
    return FALSE;
  records = find_in_scope (job, profile, cleanup->filter, error);
  if (records == NULL)
    return FALSE;
  cleanup->more |= hw_json_length (records) > MAX_CLEANED;
  for (guint i = 0; i < MIN (hw_json_length (records), MAX_CLEANED); i++) {
    const HwJson *record = hw_json_at (records, i);
    const char *id = hw_json_get_string (record, "databaseId");

    if (cleanup->dry
        && !show_expired (job, record, hw_json_append (cleanup->chosen, hw_json_new_object ()),
                          error))
      return FALSE;
    if (!cleanup->dry && remove_or_note (job, profile, id, cleanup->failures))
      hw_json_append_string (cleanup->chosen, id);
  }
  return TRUE;
}

static void
show_cleanup (Job *job, const Cleanup *cleanup)
{
  g_autoptr (GPtrArray) live = list_live_profiles (job->state);
  HwJson *remaining = hw_json_set_array (job->result, "remainingProfiles");
  HwJson *filters = hw_json_set_object (job->result, "filters");
  gboolean has_failures = !cleanup->dry || hw_json_length (cleanup->failures) > 0;

  for (guint i = 0; i < live->len; i++)
    if (is_beyond_scope (job, live->pdata[i]))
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

static gboolean
clean_up (Job *job, gboolean dry, GError **error)
{
  const HwJson *given = hw_json_get (job->arguments, "labels");
  g_autofree char *labels = given != NULL ? hw_json_to_string (given, HW_JSON_COMPACT) : NULL;
  g_autoptr (HwJson) chosen = hw_json_new_array (), failures = hw_json_new_array ();
  g_autoptr (GPtrArray) profiles = choose_scope (job, error);
  Cleanup cleanup = { .filter = { .owner = hw_json_get_string (job->arguments, "owner"),
                                  .labels = labels },
                      .dry = dry,
                      .chosen = chosen,
                      .failures = failures };

  if (profiles == NULL)
    return FALSE;
  add_diverted (job, profiles);
  for (guint i = 0; i < profiles->len; i++) {
    GError *failure = NULL;

    if (!clean_profile (job, profiles->pdata[i], &cleanup, &failure)
        && !tolerate (job, profiles->pdata[i], failure, failures, error))
      return FALSE;
  }
  show_cleanup (job, &cleanup);
  return job_succeed (
      job, cleanup.dry ? "Would delete %u expired sandbox(es)." : "Deleted %u expired sandbox(es).",
      hw_json_length (chosen));
}

gboolean
cleanup_expired (Job *job, GError **error)
{
  return clean_up (job, hw_json_get_boolean (job->arguments, "dryRun"), error);
}

HwJson *
list_expired (Job *job, GError **error)
{
  const HwJson *rows;
  HwJson *names;

  if (!clean_up (job, TRUE, error))
    return NULL;
  rows = hw_json_get (job->result, "selected");
  names = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (rows); i++)
    hw_json_append_string (names, hw_json_get_string (hw_json_at (rows, i), "database_name")
                                      ?: hw_json_get_string (hw_json_at (rows, i), "database_id"));
  return names;
}

gboolean
sweep_profiles (Job *job, GError **error)
{
  g_autoptr (GPtrArray) profiles = list_running_profiles (job->state);
  g_autoptr (HwJson) chosen = hw_json_new_array (), failures = hw_json_new_array ();
  Cleanup cleanup = { .chosen = chosen, .failures = failures };
  g_autoptr (GError) failure = NULL;

  for (guint i = 0; i < profiles->len; i++)
    clean_profile (job, profiles->pdata[i], &cleanup, failure == NULL ? &failure : NULL);
  if (failure == NULL && hw_json_length (failures) == 0)
    return TRUE;
  return hw_fail (error, CODE_OTHER, NULL, "expired sandboxes remain: %s",
                  failure != NULL ? failure->message
                                  : hw_json_get_string (hw_json_at (failures, 0), "message"));
}
