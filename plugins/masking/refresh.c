/* Keeps a project's masked columns true to the storage and to the database's catalog. */
#include "project-masks.h"

#include <glib/gi18n-lib.h>

/* A call relies on a refresh for this long, or for longer if refreshes would take too great a share
 * of the database's time. */
#define TRUSTED_FOR G_TIME_SPAN_SECOND
#define TIME_SHARE 10
#define LONGEST_TRUST (10 * G_TIME_SPAN_SECOND)
/* With no calls, the pause is a share of how long the database has been quiet. */
#define QUIET_SHARE 8
#define LONGEST_PAUSE (15 * G_TIME_SPAN_MINUTE)

/* Each failure is logged once, since refreshes are many. Needs `refreshing`. */
static void
warn_once (ProjectMasks *self, const HwProject *project, const GError *failure)
{
  if (hw_error_is (failure, HW_CODE_CANCELLED)
      || g_strcmp0 (self->last_warning, failure->message) == 0)
    return;
  g_free (self->last_warning);
  self->last_warning = g_strdup (failure->message);
  g_warning (_ ("in project %s, masked columns cannot be followed through renames: %s"),
             hw_project_get_name (project), failure->message);
}

/* What one refresh works from, since the patterns may change meanwhile. */
typedef struct {
  HwProject *project;
  GPtrArray *masks;
  GHashTable *columns;
  gint64 began;
  gboolean afresh;
} Refresh;

static void
clear_refresh (Refresh *refresh)
{
  hw_project_unref (refresh->project);
  g_clear_pointer (&refresh->masks, g_ptr_array_unref);
  g_clear_pointer (&refresh->columns, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Refresh, clear_refresh)

/* Returns FALSE if the last refresh will do. */
static gboolean
begin_refresh (ProjectMasks *self, gboolean forced, Refresh *refresh)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  refresh->began = g_get_monotonic_time ();
  if (!forced && refresh->began < self->trusted_until)
    return FALSE;
  refresh->project = hw_project_ref (self->project);
  refresh->masks = g_ptr_array_ref (self->masks);
  refresh->columns = g_hash_table_ref (self->columns);
  refresh->afresh = self->trusted_until == 0;
  return TRUE;
}

/* @result is NULL if nothing has changed. */
static void
end_refresh (ProjectMasks *self, const Refresh *refresh, const TrackingResult *result)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  gint64 now = g_get_monotonic_time ();

  if (result != NULL) {
    hw_mask_set_put_columns (self->set, result->masked);
    project_masks_replace_columns (self, result->columns);
  }
  if (self->masks == refresh->masks)
    self->trusted_until =
        refresh->began + CLAMP ((now - refresh->began) * TIME_SHARE, TRUSTED_FOR, LONGEST_TRUST);
}

static GHashTable *
gather_columns (const ProjectMasks *self, const Refresh *refresh, const StoredColumns *stored)
{
  GHashTable *columns = tracked_columns_new ();

  /* Its own come too, for a home that cannot be written. */
  tracked_columns_add_all (columns, refresh->columns);
  tracked_columns_add_all (columns, stored->in_home);
  if (stored->in_store != NULL)
    tracked_columns_add_all (columns, stored->in_store);
  tracked_columns_add_all (columns, self->discovered);
  return columns;
}

/* A server logs each notice once. A command does so only if it is the first to see a change. */
static void
log_notices (ProjectMasks *self, const Refresh *refresh, const TrackingResult *result,
             GHashTable *earlier)
{
  g_autoptr (GPtrArray) news = tracked_columns_subtract (result->columns, earlier);
  gboolean wanted = g_atomic_int_get (&self->masking->serving) || news->len > 0;
  GHashTableIter all;
  gpointer notice;

  for (g_hash_table_iter_init (&all, result->notices);
       wanted && g_hash_table_iter_next (&all, &notice, NULL);)
    if (!g_hash_table_contains (self->notices, notice))
      g_message (_ ("in project %s, %s"), hw_project_get_name (refresh->project),
                 (const char *) notice);
  g_hash_table_unref (self->notices);
  self->notices = g_hash_table_ref (result->notices);
}

/* The storage is read before the catalog, so that no column in it is too new to be found. */
static gboolean
track (ProjectMasks *self, const Refresh *refresh, HwConnection *connection, const char *database,
       GError **error)
{
  g_auto (StoredColumns) stored = { 0 };
  g_autoptr (Catalog) catalog = NULL;
  g_autoptr (GHashTable) earlier = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (TrackingResult) result = { 0 };
  TrackingScope scope = { NULL, self->location, database, refresh->masks };

  if (!storage_load_columns (self->masking, project_is_recorded (refresh->project), &stored, error))
    return FALSE;
  catalog = catalog_read (self->masking->plugin, connection, error);
  if (catalog == NULL)
    return FALSE;
  scope.catalog = catalog;
  earlier = gather_columns (self, refresh, &stored);
  track_columns (&scope, earlier, &result);
  end_refresh (self, refresh, &result);
  log_notices (self, refresh, &result, earlier);
  g_hash_table_remove_all (self->discovered);
  g_free (self->database);
  self->database = g_strdup (database);

  /* The masks hold in this process all the same, and the next refresh tries again. */
  self->unsaved = !storage_save_columns (self->masking, &stored, &scope, result.columns, &failure);
  if (self->unsaved)
    warn_once (self, refresh->project, failure);
  return TRUE;
}

/* Their OIDs are taken for those of the database that the last refresh saw. */
static void
take_discovered (ProjectMasks *self)
{
  g_autoptr (GArray) discovered = hw_mask_set_take_discovered (self->set);

  for (guint i = 0; self->database != NULL && i < discovered->len; i++) {
    const HwMaskedColumn *masked = &g_array_index (discovered, HwMaskedColumn, i);
    const TrackedColumn column = { .location = self->location,
                                   .database = self->database,
                                   .origin = masked->name,
                                   .name = masked->name,
                                   .id = masked->id };

    tracked_columns_add (self->discovered, &column);
  }
}

/* Needs `refreshing`. Sets *changed if the catalog or the storage has. */
static gboolean
run_refresh (ProjectMasks *self, const Refresh *refresh, HwConnection *connection,
             gboolean *changed, GError **error)
{
  g_autofree char *stored = NULL, *stamp = NULL;
  g_autoptr (HwResult) catalog = NULL;
  const char *database;

  take_discovered (self);
  if (self->location == NULL)
    self->location = project_dup_location (refresh->project, error);
  if (self->location == NULL)
    return FALSE;
  stored = storage_dup_stamp (self->masking, project_is_recorded (refresh->project), error);
  if (stored == NULL)
    return FALSE;
  catalog = catalog_read_stamp (self->masking->plugin, connection, self->location, &self->anonymous,
                                error);
  if (catalog == NULL)
    return FALSE;
  database = hw_result_get_text (catalog, 0, "database");
  stamp = g_strjoin (" ", database, hw_result_get_text (catalog, 0, "stamp"), stored, NULL);

  *changed = g_strcmp0 (stamp, self->stamp) != 0;
  if (!*changed && !refresh->afresh && !self->unsaved
      && g_hash_table_size (self->discovered) == 0) {
    end_refresh (self, refresh, NULL);
    return TRUE;
  }
  if (!track (self, refresh, connection, database, error))
    return FALSE;
  g_free (self->stamp);
  self->stamp = g_steal_pointer (&stamp);
  return TRUE;
}

/* Returns whether a refresh is due. */
static gboolean
note_use (ProjectMasks *self)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  self->used = TRUE;
  self->quiet_since = g_get_monotonic_time ();
  self->idle_refresh_at = self->quiet_since + TRUSTED_FOR;
  return self->quiet_since >= self->trusted_until;
}

static void
distrust (ProjectMasks *self)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  self->trusted_until = 0;
}

static gboolean
refresh_if_due (ProjectMasks *self, HwConnection *connection, gboolean forced, gboolean *changed,
                GError **error)
{
  g_autoptr (GMutexLocker) refreshing = g_mutex_locker_new (&self->refreshing);
  g_auto (Refresh) refresh = { 0 };
  g_autoptr (GError) failure = NULL;

  if (!begin_refresh (self, forced, &refresh))
    return TRUE;
  if (run_refresh (self, &refresh, connection, changed, &failure))
    return TRUE;
  distrust (self);
  warn_once (self, refresh.project, failure);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
refresh_for_loan (ProjectMasks *self, HwConnection *connection, gboolean discovered, GError **error)
{
  gboolean due = note_use (self), changed;

  if (!due && !discovered)
    return TRUE;
  return refresh_if_due (self, connection, discovered, &changed, error);
}

static HwProject *
ref_project_if_due (ProjectMasks *self)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  gint64 now = g_get_monotonic_time ();

  if (self->held->len == 0 || now < self->idle_refresh_at || now < self->trusted_until)
    return NULL;
  return hw_project_ref (self->project);
}

static void
plan_idle_refresh (ProjectMasks *self, gboolean changed)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  gint64 now = g_get_monotonic_time ();

  if (changed)
    self->quiet_since = now;
  self->idle_refresh_at =
      now + CLAMP ((now - self->quiet_since) / QUIET_SHARE, TRUSTED_FOR, LONGEST_PAUSE);
}

/* Its connection is closed at once, as an idle one would keep the database from being dropped. A
 * database that is away is no news: calls report that. */
gboolean
refresh_if_idle (ProjectMasks *self, GCancellable *cancellable)
{
  g_autoptr (HwProject) project = ref_project_if_due (self);
  g_autofree char *url = NULL;
  g_autoptr (HwConnection) connection = NULL;
  gboolean changed = FALSE;

  if (project == NULL)
    return FALSE;
  url = hw_project_dup_url (project, NULL);
  connection = url != NULL ? hw_connection_open (url, cancellable, NULL) : NULL;
  if (connection != NULL)
    refresh_if_due (self, connection, FALSE, &changed, NULL);
  plan_idle_refresh (self, changed);
  return TRUE;
}

/* Makes a refresh due, and returns the project. A database that failed its last refresh is not
 * waited for again. */
static HwProject *
expire_if_used (ProjectMasks *self)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  if (!self->used || self->trusted_until == 0 || self->held->len == 0)
    return NULL;
  self->trusted_until = g_get_monotonic_time ();
  return hw_project_ref (self->project);
}

/* The loan of a connection begins with the refresh, which logs its own failure. */
void
refresh_at_exit (ProjectMasks *self)
{
  g_autoptr (HwProject) project = expire_if_used (self);

  if (project != NULL)
    hw_connection_release (hw_project_connect (project, NULL, NULL));
}
