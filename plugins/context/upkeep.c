/* While a server runs, it looks for embeddings and collections that have fallen behind. The work
 * itself is an operation, so that one process does it, and a slow provider holds up nothing else.
 */
#include "collections/collection.h"
#include "embeddings/configuration.h"
#include "follower.h"

#include <glib/gi18n-lib.h>

#define INTERVAL_MILLISECONDS 300
/* A project where nothing has happened for so long is looked at seldom, and no connection to it is
 * kept in between, which would block its owner's DROP DATABASE. */
#define QUIET_AFTER (15 * G_TIME_SPAN_SECOND)
#define QUIET_INTERVAL (5 * G_TIME_SPAN_SECOND)

typedef struct {
  gint64 active_at, looked_at;
  gboolean failing;
} Pace;

/* Needs the lock. */
static Pace *
get_pace (State *state, const char *project_id)
{
  Pace *pace = g_hash_table_lookup (state->paces, project_id);

  if (pace == NULL) {
    pace = g_new0 (Pace, 1);
    pace->active_at = g_get_monotonic_time ();
    g_hash_table_insert (state->paces, g_strdup (project_id), pace);
  }
  return pace;
}

static void
note_activity (State *state, const char *project_id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->pacing);

  get_pace (state, project_id)->active_at = g_get_monotonic_time ();
}

void
wake_upkeep (HwCall *call)
{
  note_activity (get_state (hw_call_get_plugin (call)),
                 hw_project_get_id (hw_call_get_project (call)));
}

/* Returns whether it is time for a look. */
static gboolean
take_turn (State *state, const char *project_id, gboolean *quiet)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->pacing);
  Pace *pace = get_pace (state, project_id);
  gint64 now = g_get_monotonic_time ();

  *quiet = now > pace->active_at + QUIET_AFTER;
  if (*quiet && now < pace->looked_at + QUIET_INTERVAL)
    return FALSE;
  pace->looked_at = now;
  return TRUE;
}

/* A failure that lasts is logged once. */
static void
note_outcome (State *state, const char *project_id, const GError *failure)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->pacing);
  Pace *pace = get_pace (state, project_id);

  if (failure != NULL && !pace->failing && !hw_error_is (failure, HW_CODE_CANCELLED))
    g_message (_ ("the searches of %s cannot be kept up to date: %s"), project_id,
               failure->message);
  pace->failing = failure != NULL;
}

char *
start_upkeep (HwPlugin *plugin, const HwProject *project, const char *kind, const char *id,
              GError **error)
{
  g_autoptr (HwJson) parameters = hw_json_new_object ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) started = NULL;

  hw_json_set_string (parameters, "id", id);
  if ((started =
           hw_plugin_start_operation (plugin, project, kind, id, parameters, NULL, NULL, &failure))
      != NULL)
    return g_strdup (hw_json_get_string (started, "id"));
  if (hw_error_is (failure, HW_CODE_OPERATION_CONFLICT))
    return g_strdup (hw_json_get_string (hw_error_get_details (failure), "operation_id"));
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static gboolean
start_due_work (HwPlugin *plugin, const HwProject *project, HwConnection *connection,
                GError **error)
{
  g_autoptr (HwJson) candidates =
      list_objects (plugin, connection, "list-upkeep.sql", HW_NO_PARAMETERS, error);
  guint count = hw_json_length (candidates), watched = 0;
  g_autofree const char **positions = g_new0 (const char *, count + 1);
  g_autofree gboolean *changed = g_new0 (gboolean, count + 1);
  gboolean known, started = TRUE;

  if (candidates == NULL)
    return FALSE;
  /* Those that are due come last. */
  for (; watched < count && !hw_json_get_boolean (hw_json_at (candidates, watched), "due");
       watched++)
    positions[watched] = hw_json_get_string (hw_json_at (candidates, watched), "feed_position");
  known = watched == 0 || hw_feed_poll (connection, positions, changed, NULL);
  for (guint i = 0; i < count; i++) {
    const HwJson *candidate = hw_json_at (candidates, i);
    g_autofree char *operation = NULL;

    if (i < watched && known && !changed[i])
      continue;
    operation = start_upkeep (plugin, project, hw_json_get_string (candidate, "kind"),
                              hw_json_get_string (candidate, "id"), started ? error : NULL);
    if (operation != NULL)
      note_activity (get_state (plugin), hw_project_get_id (project));
    else
      started = FALSE;
  }
  return started;
}

static void
look_after (HwPlugin *plugin, const char *project_id, GCancellable *cancellable)
{
  g_autoptr (HwProject) project = NULL;
  g_autoptr (GError) failure = NULL;
  HwConnection *connection;
  gboolean quiet;

  if (!take_turn (get_state (plugin), project_id, &quiet))
    return;
  project = hw_host_find_project (hw_plugin_get_host (plugin), project_id, cancellable, NULL);
  if (project == NULL || strcmp (hw_project_get_status (project), "ready") != 0)
    return;
  connection = hw_project_connect (project, cancellable, &failure);
  if (connection != NULL)
    start_due_work (plugin, project, connection, &failure);
  note_outcome (get_state (plugin), project_id, failure);
  if (quiet)
    hw_connection_close (connection);
  else
    hw_connection_release (connection);
}

/* A store that is away is the host's to report. */
static gboolean
look_around (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  g_autoptr (HwResult) projects = NULL;
  HwConnection *store;

  if (hw_host_is_read_only (host) || !hw_host_has_store (host))
    return TRUE;
  store = hw_host_connect_store (host, cancellable, NULL);
  if (store == NULL)
    return TRUE;
  projects = hw_connection_query (store, "SELECT project_id FROM howdah.context_projects",
                                  HW_NO_PARAMETERS, NULL);
  hw_connection_release (store);
  for (guint row = 0; projects != NULL && row < hw_result_count_rows (projects); row++)
    if (hw_host_tends_project (host, hw_result_get_text_at (projects, row, 0)))
      look_after (plugin, hw_result_get_text_at (projects, row, 0), cancellable);
  return TRUE;
}

void
add_upkeep (HwPlugin *plugin)
{
  HwOperationFlags flags = HW_OPERATION_EXCLUSIVE | HW_OPERATION_ROUTINE | HW_OPERATION_VALUE_FREE;

  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "embed", flags, 0, run_generation, NULL);
  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "follow", flags | HW_OPERATION_CONTAINED, 0,
                                run_following, NULL);
  hw_plugin_add_task (plugin, "upkeep", INTERVAL_MILLISECONDS, look_around);
}
