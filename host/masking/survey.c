/* Keeps a project's masked columns true to the memory and to the database's catalog. */
#include "masking/guard.h"

#include <glib/gi18n-lib.h>

/* A call relies on a survey for this long, or for longer if surveys would take too great a share
 * of the database's time. */
#define TRUSTED_FOR G_TIME_SPAN_SECOND
#define TIME_SHARE 10
#define LONGEST_TRUST (10 * G_TIME_SPAN_SECOND)
/* With no calls, the pause is a share of how long the database has been quiet. */
#define QUIET_SHARE 8
#define LONGEST_PAUSE (15 * G_TIME_SPAN_MINUTE)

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
    hw_guard_replace_sightings (guard, tracks->sightings);
  }
  if (guard->masks == survey->masks)
    guard->trusted_until =
        survey->began + CLAMP ((now - survey->began) * TIME_SHARE, TRUSTED_FOR, LONGEST_TRUST);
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

  if (!hw_memory_recall (guard->server, hw_project_is_recorded (survey->project), &recollection,
                         NULL, error))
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
  if (guard->place == NULL)
    guard->place = hw_guard_dup_place (survey->project, error);
  if (guard->place == NULL)
    return FALSE;
  memory =
      hw_memory_dup_stamp (guard->server, hw_project_is_recorded (survey->project), NULL, error);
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

gboolean
hw_guard_survey_for_loan (HwConnection *connection, gboolean noticed, gpointer guard,
                          GError **error)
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
