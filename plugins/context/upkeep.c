/* While a server runs, it looks for embeddings and collections that have fallen behind. The work
 * itself is an operation, so that one process does it, and a slow provider holds up nothing else.
 */
#include "collections/collection.h"
#include "embeddings/configuration.h"
#include "follower.h"

#include <glib/gi18n-lib.h>

#define INTERVAL_MILLISECONDS 300
#define IDLE_INTERVAL_MILLISECONDS 5000

void
wake_upkeep (HwCall *call)
{
  hw_plugin_wake_project (hw_call_get_plugin (call),
                          hw_project_get_id (hw_call_get_project (call)));
}

void
log_unrecorded_failure (const GError *cause)
{
  if (!hw_error_is (cause, HW_CODE_CANCELLED))
    g_message (_ ("a failure of embeddings or of a collection could not be recorded: %s"),
               cause->message);
}

HwJson *
start_upkeep (HwPlugin *plugin, const HwProject *project, const char *kind, const char *id,
              HwOperationFlags flags, GError **error)
{
  g_autoptr (HwJson) parameters = hw_json_new_object ();

  hw_json_set_string (parameters, "id", id);
  return hw_plugin_start_operation_with_flags (plugin, project, kind, flags, id, parameters, NULL,
                                               NULL, error);
}

/* Returns, for each row of list-upkeep.sql, whether it needs an operation. */
static gboolean *
find_due_candidates (HwConnection *connection, const HwJson *candidates)
{
  guint count = hw_json_length (candidates);
  g_autofree const char **positions = g_new0 (const char *, count + 1);
  gboolean *due = g_new0 (gboolean, count + 1);
  guint polled = 0;

  /* Those that are due whatever the feed says come last. */
  while (polled < count && !hw_json_get_boolean (hw_json_at (candidates, polled), "due")) {
    positions[polled] = hw_json_get_string (hw_json_at (candidates, polled), "feed_position");
    polled++;
  }
  /* If the feed cannot tell, all are due: their operations mend it, or else record why not. */
  if (polled > 0 && !hw_feed_poll (connection, positions, due, NULL))
    polled = 0;
  for (guint i = polled; i < count; i++)
    due[i] = TRUE;
  return due;
}

/* One that cannot be started does not hold up the others. */
static gboolean
start_due_work (HwPlugin *plugin, const HwProject *project, HwConnection *connection,
                GError **error)
{
  g_autoptr (HwJson) candidates =
      list_objects (plugin, connection, "list-upkeep.sql", HW_NO_PARAMETERS, error);
  g_autofree gboolean *due = NULL;
  gboolean all_started = TRUE;

  if (candidates == NULL)
    return FALSE;
  due = find_due_candidates (connection, candidates);
  for (guint i = 0; i < hw_json_length (candidates); i++) {
    const HwJson *candidate = hw_json_at (candidates, i);
    g_autoptr (HwJson) operation = NULL;
    g_autoptr (GError) failure = NULL;

    if (!due[i])
      continue;
    operation = start_upkeep (plugin, project, hw_json_get_string (candidate, "kind"),
                              hw_json_get_string (candidate, "id"), HW_OPERATION_DEFAULT, &failure);
    if (operation != NULL || hw_error_is (failure, HW_CODE_OPERATION_CONFLICT)) {
      hw_plugin_wake_project (plugin, hw_project_get_id (project));
    } else if (all_started) {
      g_propagate_error (error, g_steal_pointer (&failure));
      all_started = FALSE;
    }
  }
  return all_started;
}

static HwRoundResult
run_upkeep (HwRound *round, GError **error)
{
  const HwProject *project = hw_round_get_project (round);
  HwConnection *connection;

  if (hw_project_get_state (project) != HW_PROJECT_READY)
    return HW_ROUND_SKIPPED;
  connection = hw_round_get_connection (round, error);
  if (connection == NULL)
    return HW_ROUND_FAILED;
  if (!start_due_work (hw_round_get_plugin (round), project, connection, error))
    return HW_ROUND_FAILED;
  return HW_ROUND_DONE;
}

static GStrv
list_enrolled_projects (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (HwResult) rows = NULL;

  rows = hw_host_query_store (hw_plugin_get_host (plugin), cancellable,
                              "SELECT project_id FROM howdah.context_projects", HW_NO_PARAMETERS,
                              error);
  if (rows == NULL)
    return NULL;
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    g_strv_builder_add (ids, hw_result_get_text_at (rows, row, 0));
  return g_strv_builder_end (ids);
}

void
add_upkeep (HwPlugin *plugin)
{
  static const HwProjectTask task = {
    .size = sizeof (HwProjectTask),
    .name = "upkeep",
    .interval_milliseconds = INTERVAL_MILLISECONDS,
    .idle_interval_milliseconds = IDLE_INTERVAL_MILLISECONDS,
    .list_projects = list_enrolled_projects,
    .run = run_upkeep,
  };
  HwOperationFlags flags = HW_OPERATION_EXCLUSIVE | HW_OPERATION_ROUTINE | HW_OPERATION_VALUE_FREE;

  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "embed", flags, 0, run_generation, NULL);
  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "follow", flags | HW_OPERATION_CONTAINED, 0,
                                run_following, NULL);
  hw_plugin_add_project_task (plugin, &task);
}
