#include "graph-resources.h"
#include "handlers.h"
#include "upkeep/upkeep.h"

static void
free_state (gpointer data)
{
  State *state = data;

  g_hash_table_unref (state->graphs);
  g_mutex_clear (&state->mutex);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  State *state = g_new0 (State, 1);

  g_mutex_init (&state->mutex);
  state->graphs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) live_release);
  hw_plugin_set_data (plugin, state, free_state);
  add_upkeep (plugin);
  add_interface (plugin);
  add_command (plugin);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "expand_graph", expand_graph },
  { "get_graph_neighborhood", get_graph_neighborhood },
  { "find_graph_path", find_graph_path },
  { "find_graph_connection", find_graph_connection },
  { "check_graph_configuration", check_graph_configuration },
  { "configure_graph", configure_graph },
  { "discover_graph_schema", discover_graph_schema },
  { "get_graph_configuration", get_graph_configuration },
  { "get_graph_status", get_graph_status },
  { "get_graph_system", get_graph_system },
  { "check_graph_system", check_graph_system },
  { "update_graph_system", update_graph_system },
  { "check_graph_job", check_graph_job },
  { "build_graph", build_graph },
  { "run_graph_maintenance", run_graph_maintenance },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "graph", .summary = "Foreign keys as a live graph",
                  .get_resource = graph_get_resource, .handlers = handlers, .init = init)
