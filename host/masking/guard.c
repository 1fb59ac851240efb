/* Keeps one project's masks true to the patterns, the memory and the database's catalog. */
#include "masking/internal.h"

#include <glib/gi18n-lib.h>

/* A call relies on a survey for this long, or for longer if surveys would take too great a share
 * of the database's time. */
#define TRUSTED_FOR G_TIME_SPAN_SECOND
#define TIME_SHARE 20
/* With no calls, the pause is a share of how long the database has been quiet. */
#define QUIET_SHARE 8
#define LONGEST_PAUSE (15 * G_TIME_SPAN_MINUTE)

struct HwGuard {
  HwServer *server;
  HwMaskSet *set;

  /* Held while the store or the database is asked, and so never by hw_guard_put_patterns(). */
  GMutex asking;
  char *place;
  char *database; /* as at the last survey */
  gboolean anonymous;
  char *stamp;         /* of all that the last survey rested on */
  GArray *noticed;     /* not yet part of a survey */
  GHashTable *notices; /* as in HwTracks */
  gboolean unsaved;    /* the memory could not be written */
  char *complaint;     /* the last failure that was logged */

  GMutex mutex;
  HwProject *project;
  GPtrArray *patterns; /* of all groups */
  HwJson *groups;      /* the names of those that hold here, or NULL while that is unknown */
  guint generation;    /* of the projects, when the store gave those */
  GPtrArray *held;     /* the patterns that hold here */
  GPtrArray *masks;    /* and their HwMasks */
  GHashTable *sightings;
  gint64 trusted_until;
  gint64 quiet_since;
  gint64 patrol_at;
  gboolean used;
};

static gboolean
is_recorded (const HwProject *project)
{
  return project->created_at != NULL;
}

static gboolean
holds (const HwGuard *guard, const HwPattern *pattern)
{
  /* A database that is given by its URL alone could be any project's. */
  if (pattern->project == NULL || guard->groups == NULL || !is_recorded (guard->project))
    return TRUE;
  return hw_pattern_names_project (pattern, guard->project)
         || hw_json_contains (guard->groups, pattern->project);
}

static void
replace_sightings (HwGuard *guard, GHashTable *sightings)
{
  GHashTable *relevant = hw_sightings_select (sightings, guard->masks, NULL);

  g_hash_table_unref (guard->sightings);
  guard->sightings = relevant;
}

/* Needs the mutex. */
static void
choose_patterns (HwGuard *guard)
{
  g_autoptr (GPtrArray) held = hw_patterns_new (), added = NULL, removed = NULL;

  for (guint i = 0; i < guard->patterns->len; i++)
    if (holds (guard, guard->patterns->pdata[i]))
      hw_patterns_add (held, guard->patterns->pdata[i]);
  added = hw_patterns_subtract (held, guard->held);
  removed = hw_patterns_subtract (guard->held, held);
  if (added->len + removed->len == 0)
    return;

  g_ptr_array_unref (guard->held);
  guard->held = g_steal_pointer (&held);
  g_ptr_array_unref (guard->masks);
  guard->masks = hw_patterns_list_masks (guard->held);
  replace_sightings (guard, guard->sightings);
  guard->trusted_until = guard->patrol_at = 0;
  guard->quiet_since = g_get_monotonic_time ();
  hw_mask_set_put_patterns (guard->set, guard->masks);
}

void
hw_guard_put_patterns (HwGuard *guard, GPtrArray *patterns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (HwJson) earlier = g_steal_pointer (&guard->groups);

  g_clear_pointer (&guard->patterns, g_ptr_array_unref);
  guard->patterns = g_ptr_array_ref (patterns);
  guard->groups = earlier != NULL ? hw_json_new_array () : NULL;
  for (guint i = 0; i < hw_json_length (earlier); i++)
    if (hw_patterns_have_project (patterns, hw_json_string_at (earlier, i)))
      hw_json_append_string (guard->groups, hw_json_string_at (earlier, i));
  choose_patterns (guard);
}

/* Each failure is logged once, since surveys are many. Needs `asking`. */
static void
complain (HwGuard *guard, const HwProject *project, const GError *failure)
{
  if (hw_error_is (failure, HW_CODE_CANCELLED)
      || g_strcmp0 (guard->complaint, failure->message) == 0)
    return;
  g_free (guard->complaint);
  guard->complaint = g_strdup (failure->message);
  g_warning (_ ("in project %s, masked columns cannot be followed through renames: %s"),
             project->name, failure->message);
}

/* A database that Howdah made is its project's alone. Others are known by their address, without
 * the role, so that one is known again when it is attached anew. */
static char *
dup_place (const HwProject *project, GError **error)
{
  g_autofree char *url = NULL, *address = NULL;
  g_autoptr (HwJson) parts = NULL;

  if (project->profile != NULL)
    return g_strdup (project->id);
  url = hw_project_dup_url (project, error);
  parts = url != NULL ? hw_url_describe (url, error) : NULL;
  if (parts == NULL)
    return NULL;
  address = g_strjoin (
      "\n", hw_json_get_string (parts, "host") ?: hw_json_get_string (parts, "hostaddr") ?: "",
      hw_json_get_string (parts, "port") ?: "5432", hw_json_get_string (parts, "service") ?: "",
      hw_json_get_string (parts, "dbname") ?: hw_json_get_string (parts, "user") ?: "", NULL);
  return hw_hash_text (address);
}

static gboolean
find_place (HwGuard *guard, const HwProject *project, GError **error)
{
  if (guard->place == NULL)
    guard->place = dup_place (project, error);
  return guard->place != NULL;
}

/* Takes @project in. Returns the groups that name it if the store must be asked, or else NULL. */
static HwJson *
adopt_project (HwGuard *guard, const HwProject *project, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (HwJson) naming = hw_json_new_array ();
  gboolean any_named = FALSE, settled = guard->groups != NULL && guard->generation == generation;

  hw_project_unref (guard->project);
  guard->project = hw_project_ref (project);
  for (guint i = 0; is_recorded (project) && i < guard->patterns->len; i++) {
    const HwPattern *pattern = guard->patterns->pdata[i];

    any_named = any_named || pattern->project != NULL;
    if (!hw_pattern_names_project (pattern, project))
      continue;
    hw_json_append_string (naming, pattern->project);
    settled = settled && hw_json_contains (guard->groups, pattern->project);
  }
  if (!any_named && guard->groups == NULL)
    guard->groups = hw_json_new_array ();
  choose_patterns (guard);
  return any_named && !settled ? g_steal_pointer (&naming) : NULL;
}

static void
adopt_groups (HwGuard *guard, HwJson *groups, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  hw_json_free (guard->groups);
  guard->groups = groups;
  guard->generation = generation;
  choose_patterns (guard);
}

void
hw_guard_follow (HwGuard *guard, const HwProject *project, guint generation)
{
  g_autoptr (HwJson) naming = adopt_project (guard, project, generation);
  g_autoptr (GMutexLocker) asking = NULL;
  g_autoptr (GError) error = NULL;
  HwJson *groups = NULL;

  /* The record of a deleted project says no more where its database is. */
  if (naming == NULL || strcmp (project->status, "deleted") == 0)
    return;
  asking = g_mutex_locker_new (&guard->asking);
  if (find_place (guard, project, &error))
    groups = hw_memory_recall_groups (guard->server, project->id, guard->place, naming, &error);
  if (groups != NULL)
    adopt_groups (guard, groups, generation);
  else
    complain (guard, project, error);
}

/* What one survey works from, since the patterns may change meanwhile. */
typedef struct {
  HwProject *project;
  GPtrArray *masks;
  GHashTable *sightings;
  gint64 began;
  gboolean afresh;
} Survey;

static void
clear_survey (Survey *survey)
{
  hw_project_unref (survey->project);
  g_clear_pointer (&survey->masks, g_ptr_array_unref);
  g_clear_pointer (&survey->sightings, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, clear_survey)

/* Returns FALSE if the last survey will do. */
static gboolean
begin_survey (HwGuard *guard, gboolean forced, Survey *survey)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  survey->began = g_get_monotonic_time ();
  if (!forced && survey->began < guard->trusted_until)
    return FALSE;
  survey->project = hw_project_ref (guard->project);
  survey->masks = g_ptr_array_ref (guard->masks);
  survey->sightings = g_hash_table_ref (guard->sightings);
  survey->afresh = guard->trusted_until == 0;
  return TRUE;
}

/* @tracks is NULL if nothing has changed. */
static void
end_survey (HwGuard *guard, const Survey *survey, const HwTracks *tracks)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  gint64 now = g_get_monotonic_time ();

  if (tracks != NULL) {
    hw_mask_set_put_columns (guard->set, tracks->masked);
    replace_sightings (guard, tracks->sightings);
  }
  if (guard->masks == survey->masks)
    guard->trusted_until = survey->began + MAX (TRUSTED_FOR, (now - survey->began) * TIME_SHARE);
}

static GHashTable *
gather_sightings (const HwGuard *guard, const Survey *survey, const HwRecollection *recollection)
{
  GHashTable *sightings = hw_sightings_new ();

  /* Its own come too, for a home that cannot be written. */
  hw_sightings_add_all (sightings, survey->sightings);
  hw_sightings_add_all (sightings, recollection->in_home);
  if (recollection->in_store != NULL)
    hw_sightings_add_all (sightings, recollection->in_store);
  for (guint i = 0; guard->database != NULL && i < guard->noticed->len; i++) {
    const HwMaskedColumn *column = &g_array_index (guard->noticed, HwMaskedColumn, i);
    const HwSighting sighting = { guard->place, guard->database, column->name, column->name,
                                  .id = column->id };

    hw_sightings_add (sightings, &sighting);
  }
  return sightings;
}

static gboolean
has_news (GHashTable *sightings, GHashTable *earlier)
{
  GHashTableIter all;
  gpointer text;

  for (g_hash_table_iter_init (&all, sightings); g_hash_table_iter_next (&all, &text, NULL);)
    if (!g_hash_table_contains (earlier, text))
      return TRUE;
  return FALSE;
}

/* A server logs each notice once. A command does so only if it is the first to see a change. */
static void
announce (HwGuard *guard, const Survey *survey, const HwTracks *tracks, GHashTable *earlier)
{
  gboolean wanted = guard->server->context != NULL || has_news (tracks->sightings, earlier);
  GHashTableIter all;
  gpointer notice;

  for (g_hash_table_iter_init (&all, tracks->notices);
       wanted && g_hash_table_iter_next (&all, &notice, NULL);)
    if (!g_hash_table_contains (guard->notices, notice))
      g_message (_ ("in project %s, %s"), survey->project->name, (const char *) notice);
  g_hash_table_unref (guard->notices);
  guard->notices = g_hash_table_ref (tracks->notices);
}

/* The memory is read before the catalog, so that no column in it is too new to be found. */
static gboolean
track (HwGuard *guard, const Survey *survey, HwConnection *connection, const char *database,
       GError **error)
{
  g_auto (HwRecollection) recollection = { 0 };
  g_autoptr (HwCatalogSnapshot) snapshot = NULL;
  g_autoptr (GHashTable) earlier = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (HwTracks) tracks = { 0 };
  HwScene scene = { NULL, guard->place, database, survey->masks };

  if (!hw_memory_recall (guard->server, is_recorded (survey->project), &recollection, NULL, error))
    return FALSE;
  scene.snapshot = snapshot = hw_snapshot_take (connection, error);
  if (snapshot == NULL)
    return FALSE;
  earlier = gather_sightings (guard, survey, &recollection);
  hw_tracks_follow (&tracks, &scene, earlier);
  end_survey (guard, survey, &tracks);
  announce (guard, survey, &tracks, earlier);
  g_array_set_size (guard->noticed, 0);
  g_free (guard->database);
  guard->database = g_strdup (database);

  /* The masks hold in this process all the same, and the next survey tries again. */
  guard->unsaved =
      !hw_memory_revise (guard->server, &recollection, &scene, tracks.sightings, &failure);
  if (guard->unsaved)
    complain (guard, survey->project, failure);
  return TRUE;
}

/* Needs `asking`. Sets *changed if the catalog or the memory has. */
static gboolean
run_survey (HwGuard *guard, const Survey *survey, HwConnection *connection, gboolean *changed,
            GError **error)
{
  g_autofree char *memory = NULL, *stamp = NULL;
  g_autoptr (HwResult) catalog = NULL;
  const char *database;

  hw_mask_set_take_noticed (guard->set, guard->noticed);
  if (!find_place (guard, survey->project, error))
    return FALSE;
  memory = hw_memory_dup_stamp (guard->server, is_recorded (survey->project), NULL, error);
  if (memory == NULL)
    return FALSE;
  catalog = hw_snapshot_stamp (connection, guard->place, &guard->anonymous, error);
  if (catalog == NULL)
    return FALSE;
  database = hw_result_get_text (catalog, 0, "database");
  stamp = g_strjoin (" ", database, hw_result_get_text (catalog, 0, "stamp"), memory, NULL);

  *changed = g_strcmp0 (stamp, guard->stamp) != 0;
  if (!*changed && !survey->afresh && !guard->unsaved && guard->noticed->len == 0) {
    end_survey (guard, survey, NULL);
    return TRUE;
  }
  if (!track (guard, survey, connection, database, error))
    return FALSE;
  g_free (guard->stamp);
  guard->stamp = g_steal_pointer (&stamp);
  return TRUE;
}

/* Returns whether a survey is due. */
static gboolean
note_use (HwGuard *guard)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  guard->used = TRUE;
  guard->quiet_since = g_get_monotonic_time ();
  guard->patrol_at = guard->quiet_since + TRUSTED_FOR;
  return guard->quiet_since >= guard->trusted_until;
}

static void
distrust (HwGuard *guard)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  guard->trusted_until = 0;
}

static gboolean
survey_if_due (HwGuard *guard, HwConnection *connection, gboolean forced, gboolean *changed,
               GError **error)
{
  g_autoptr (GMutexLocker) asking = g_mutex_locker_new (&guard->asking);
  g_auto (Survey) survey = { 0 };
  g_autoptr (GError) failure = NULL;

  if (!begin_survey (guard, forced, &survey)
      || run_survey (guard, &survey, connection, changed, &failure))
    return TRUE;
  distrust (guard);
  complain (guard, survey.project, failure);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
survey_for_loan (HwConnection *connection, gboolean noticed, gpointer guard, GError **error)
{
  gboolean due = note_use (guard), changed;

  return (!due && !noticed) || survey_if_due (guard, connection, noticed, &changed, error);
}

static HwProject *
ref_project_if_due (HwGuard *guard)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  gint64 now = g_get_monotonic_time ();

  if (guard->held->len == 0 || now < guard->patrol_at || now < guard->trusted_until)
    return NULL;
  return hw_project_ref (guard->project);
}

static void
plan_patrol (HwGuard *guard, gboolean changed)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  gint64 now = g_get_monotonic_time ();

  if (changed)
    guard->quiet_since = now;
  guard->patrol_at =
      now + CLAMP ((now - guard->quiet_since) / QUIET_SHARE, TRUSTED_FOR, LONGEST_PAUSE);
}

/* Its connection is closed at once, as an idle one would keep the database from being dropped. A
 * database that is away is no news: calls report that. */
gboolean
hw_guard_patrol (HwGuard *guard, GCancellable *cancellable)
{
  g_autoptr (HwProject) project = ref_project_if_due (guard);
  g_autofree char *url = NULL;
  g_autoptr (HwConnection) connection = NULL;
  gboolean changed = FALSE;

  if (project == NULL)
    return FALSE;
  url = hw_project_dup_url (project, NULL);
  connection = url != NULL ? hw_connection_open (url, cancellable, NULL) : NULL;
  if (connection != NULL)
    survey_if_due (guard, connection, FALSE, &changed, NULL);
  plan_patrol (guard, changed);
  return TRUE;
}

/* No other thread is left. */
void
hw_guard_finish (HwGuard *guard)
{
  /* A database that failed its last survey is not waited for again. */
  if (!guard->used || guard->trusted_until == 0)
    return;
  guard->trusted_until = g_get_monotonic_time ();
  hw_masking_survey (guard->project, NULL);
}

gboolean
hw_guard_holds (HwGuard *guard, const HwPattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  return holds (guard, pattern);
}

gboolean
hw_guard_has_matched (HwGuard *guard, const HwPattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (GPtrArray) masks = g_ptr_array_new ();
  GHashTableIter all;
  gpointer value;

  g_ptr_array_add (masks, pattern->mask);
  for (g_hash_table_iter_init (&all, guard->sightings);
       g_hash_table_iter_next (&all, NULL, &value);) {
    const HwSighting *sighting = value;

    if (sighting->id.table != 0 && g_strcmp0 (sighting->database, guard->database) == 0
        && hw_masks_match (masks, &sighting->origin))
      return TRUE;
  }
  return FALSE;
}

void
hw_guard_report (HwGuard *guard, HwMaskingFindingFunc report, gpointer data)
{
  g_autoptr (GMutexLocker) asking = g_mutex_locker_new (&guard->asking);
  g_autoptr (GList) notices =
      g_list_sort (g_hash_table_get_keys (guard->notices), (GCompareFunc) strcmp);

  for (GList *notice = notices; notice != NULL; notice = notice->next) {
    g_autofree char *message =
        g_strdup_printf (_ ("in project %s, %s"), guard->project->name, (char *) notice->data);

    report (FALSE, message, g_hash_table_lookup (guard->notices, notice->data), data);
  }
  if (guard->unsaved)
    report (TRUE, guard->complaint, _ ("Until that is mended, a rename can lift a mask."), data);
}

HwGuard *
hw_guard_new (HwServer *server, GPtrArray *patterns)
{
  HwGuard *guard = g_new0 (HwGuard, 1);

  guard->server = server;
  guard->set = hw_mask_set_new (survey_for_loan, guard);
  guard->noticed = hw_masked_columns_new ();
  guard->notices = g_hash_table_new (g_str_hash, g_str_equal);
  guard->held = hw_patterns_new ();
  guard->masks = g_ptr_array_new ();
  guard->sightings = hw_sightings_new ();
  g_mutex_init (&guard->asking);
  g_mutex_init (&guard->mutex);
  hw_guard_put_patterns (guard, patterns);
  return guard;
}

void
hw_guard_cover (HwGuard *guard, HwPool *pool)
{
  hw_pool_set_masks (pool, guard->set);
}

void
hw_guard_free (HwGuard *guard)
{
  hw_project_unref (guard->project);
  hw_mask_set_unref (guard->set);
  g_ptr_array_unref (guard->patterns);
  g_ptr_array_unref (guard->held);
  g_ptr_array_unref (guard->masks);
  g_hash_table_unref (guard->sightings);
  g_hash_table_unref (guard->notices);
  g_array_unref (guard->noticed);
  hw_json_free (guard->groups);
  g_free (guard->place);
  g_free (guard->database);
  g_free (guard->stamp);
  g_free (guard->complaint);
  g_mutex_clear (&guard->asking);
  g_mutex_clear (&guard->mutex);
  g_free (guard);
}
