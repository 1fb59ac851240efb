/* Finds a server of the source's major version, since what works on one may fail on another. */
#include "copy.h"

typedef struct {
  const Job *job;
  guint major;
  gboolean starting;
  gboolean from_project;
  HwJson *extensions; /* that the clone will have */
  char *obstacle;     /* why the first server of that version would not do */
} Search;

static void
clear_search (Search *search)
{
  hw_json_free (search->extensions);
  g_free (search->obstacle);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

static gboolean
reject (Search *search, const Profile *profile, const char *cause, const char *detail)
{
  if (search->obstacle == NULL)
    search->obstacle = g_strdup_printf ("profile \"%s\" %s%s", profile->name, cause, detail);
  return FALSE;
}

static HwResult *
inspect (const Search *search, const Profile *profile, GError **error)
{
  g_autoptr (HwJson) allowed = hw_split_items (search->from_project ? "vector" : NULL);
  g_autofree char *wanted_text = hw_json_to_string (search->extensions, HW_JSON_COMPACT);
  g_autofree char *allowed_text = NULL, *url = NULL;
  g_autoptr (HwConnection) admin = NULL;

  for (guint i = 0; i < hw_json_length (search->extensions); i++)
    if (allows_extension (profile, hw_json_string_at (search->extensions, i)))
      hw_json_append_string (allowed, hw_json_string_at (search->extensions, i));
  allowed_text = hw_json_to_string (allowed, HW_JSON_COMPACT);

  if (!profile_wake (profile, error))
    return NULL;
  url = profile_dup_url (profile, NULL, error);
  admin = url != NULL ? hw_connection_open (url, search->job->cancellable, error) : NULL;
  if (admin == NULL)
    return NULL;
  return hw_connection_query (admin,
                              hw_plugin_get_sql (search->job->state->plugin, "inspect-target.sql"),
                              HW_PARAMETERS (wanted_text, allowed_text), error);
}

static gboolean
is_suitable (Search *search, Profile *profile)
{
  gboolean is_default = profile == search->job->state->default_profile;
  guint known_major = profile_get_major (profile);
  g_autoptr (HwJson) server = profile_describe_server (profile);
  g_autoptr (HwResult) facts = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *bindir = NULL;

  if (known_major != 0 && known_major != search->major)
    return FALSE;
  /* Whatever else is wrong with the default, the clone itself says best. */
  if (is_default && known_major != 0)
    return TRUE;
  if (profile->managed && !hw_json_get_boolean (server, "running")) {
    if (!is_version_installed (search->job->state, search->major))
      return FALSE;
    if (!search->starting)
      return TRUE;
  }

  facts = inspect (search, profile, &failure);
  if (facts == NULL)
    return reject (search, profile, "cannot be used: ", failure->message);
  if (hw_result_get_integer (facts, 0, "major") != search->major)
    return FALSE;
  if (is_default)
    return TRUE;
  if (hw_result_get_text (facts, 0, "lacking") != NULL)
    return reject (search, profile, "lacks or does not allow the extensions ",
                   hw_result_get_text (facts, 0, "lacking"));
  bindir = choose_bindir (search->job->state, search->major, search->major, &failure);
  if (bindir == NULL)
    return reject (search, profile, "cannot be used: ", failure->message);
  return TRUE;
}

/* The host's own profiles come last, since those are where projects run. */
static int
rank (const Profile *profile)
{
  if (profile == profile->state->default_profile)
    return 0;
  return profile->managed || profile->host_name == NULL ? 1 : 2;
}

static int
compare_ranks (gconstpointer first, gconstpointer second)
{
  return rank (*(Profile *const *) first) - rank (*(Profile *const *) second);
}

static HwJson *
list_needed_extensions (const Job *job, const Source *source, const HwJson *skipped)
{
  g_autoptr (HwJson) installed = hw_result_get_json (source->facts, 0, "extensions");
  HwJson *needed = read_extension_names (job, "extensions", NULL) ?: hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (installed); i++)
    if (!hw_json_contains (skipped, hw_json_string_at (installed, i)))
      hw_json_append_string (needed, hw_json_string_at (installed, i));
  return needed;
}

static void
explain_absence (const Search *search, GError **error)
{
  guint major = search->major;

  hw_fail (error, "postgres_version_unavailable", NULL,
           "no server for sandboxes can take a clone on PostgreSQL %u%s%s", major,
           search->obstacle != NULL ? "; " : "", search->obstacle ?: "");
  if (search->job->state->manages_local && !is_version_installed (search->job->state, major))
    hw_error_set_hint (error,
                       "Call ensure_postgres with postgresVersion \"%u\", or have the operator "
                       "install that version or add a profile that has it.",
                       major);
  else
    hw_error_set_hint (error,
                       "Have the operator give a profile PostgreSQL %u with the source's "
                       "extensions; list_profiles shows those that there are.",
                       major);
  hw_error_set_detail (error, "requestedVersion", hw_json_new_string (HW_DIGITS (major)));
}

Profile *
find_matching_profile (const Job *job, const Source *source, const HwJson *skipped,
                       gboolean starting, GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new ();
  g_auto (Search) search = {
    .job = job,
    .major = (guint) hw_result_get_integer (source->facts, 0, "major"),
    .starting = starting,
    .from_project = source->project != NULL,
    .extensions = list_needed_extensions (job, source, skipped),
  };

  /* It may have been installed since they were last listed. */
  if (profile_get_major (job->state->default_profile) != search.major
      && !is_version_installed (job->state, search.major))
    forget_binaries (job->state);
  g_ptr_array_extend (profiles, job->state->profiles, NULL, NULL);
  g_ptr_array_sort (profiles, compare_ranks);
  for (guint i = 0; i < profiles->len; i++)
    if (is_suitable (&search, profiles->pdata[i]))
      return profiles->pdata[i];
  explain_absence (&search, error);
  return NULL;
}
