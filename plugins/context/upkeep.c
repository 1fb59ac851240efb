/* While a server runs, it looks for embeddings and collections that have fallen behind. The work
 * itself is an operation, so that one process does it, and a slow provider holds up nothing else.
 */
#include "collections/collection.h"
#include "embeddings/configuration.h"
#include "follower.h"

#define INTERVAL_MILLISECONDS 300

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

/* A project that is away is looked at again in a moment; calls are what report that. */
static void
look_after (HwPlugin *plugin, const char *project_id, GCancellable *cancellable)
{
  g_autoptr (HwProject) project =
      hw_host_find_project (hw_plugin_get_host (plugin), project_id, cancellable, NULL);
  g_autoptr (HwConnection) connection =
      project != NULL && strcmp (hw_project_get_status (project), "ready") == 0
          ? hw_project_connect (project, cancellable, NULL)
          : NULL;
  g_autoptr (HwJson) candidates =
      connection != NULL
          ? list_objects (plugin, connection, "list-upkeep.sql", HW_NO_PARAMETERS, NULL)
          : NULL;
  guint count = hw_json_length (candidates), watched = 0;
  g_autofree const char **positions = g_new0 (const char *, count + 1);
  g_autofree gboolean *changed = g_new0 (gboolean, count + 1);
  gboolean known;

  /* Those that are due come last. */
  for (; watched < count && !hw_json_get_boolean (hw_json_at (candidates, watched), "due");
       watched++)
    positions[watched] = hw_json_get_string (hw_json_at (candidates, watched), "feed_position");
  known = watched == 0 || hw_feed_poll (connection, positions, changed, NULL);
  for (guint i = 0; i < count; i++)
    if (i >= watched || !known || changed[i])
      g_free (start_upkeep (plugin, project,
                            hw_json_get_string (hw_json_at (candidates, i), "kind"),
                            hw_json_get_string (hw_json_at (candidates, i), "id"), NULL));
}

static gboolean
look_around (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  HwConnection *store =
      hw_host_has_store (host) ? hw_host_connect_store (host, cancellable, NULL) : NULL;
  g_autoptr (HwResult) projects =
      store != NULL ? hw_connection_query (store, "SELECT project_id FROM howdah.context_projects",
                                           HW_NO_PARAMETERS, NULL)
                    : NULL;

  hw_connection_release (store);
  for (guint row = 0; projects != NULL && row < hw_result_count_rows (projects); row++)
    look_after (plugin, hw_result_get_text_at (projects, row, 0), cancellable);
  return TRUE;
}

void
add_upkeep (HwPlugin *plugin)
{
  HwOperationFlags flags = HW_OPERATION_EXCLUSIVE | HW_OPERATION_ROUTINE;

  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "embed", flags, 0, run_generation, NULL);
  hw_plugin_add_operation_kind (plugin, UPKEEP_FAMILY, "follow", flags, 0, run_following, NULL);
  hw_plugin_add_task (plugin, "upkeep", INTERVAL_MILLISECONDS, look_around);
}
