/* `howdah graph build`, which only calls tools. */
#include "graph.h"

#include <glib/gi18n-lib.h>

static HwJson *
call (HwCommand *command, const char *project, const char *tool, const HwJson *arguments,
      GError **error)
{
  return hw_command_call (command, tool, project, arguments, HW_CONFIRM_IMPLIED, error);
}

static gboolean
discover (HwCommand *command, const char *project, GError **error)
{
  g_autoptr (HwJson) options = hw_json_new_object (), configuration = hw_json_new_object (),
                     found = NULL, saved = NULL;
  const char *schema = hw_command_get_option (command, "schema");
  const HwJson *skipped;

  if (schema != NULL)
    hw_json_append_string (hw_json_set_array (options, "schema_names"), schema);
  found = call (command, project, "discover_graph_schema", options, error);
  if (found == NULL)
    return FALSE;
  skipped = hw_json_get (found, "skipped_tables");
  for (guint i = 0; i < hw_json_length (skipped); i++)
    g_printerr (_ ("Left out: %s.%s. %s\n"), hw_json_get_string (hw_json_at (skipped, i), "schema"),
                hw_json_get_string (hw_json_at (skipped, i), "table"),
                hw_json_get_string (hw_json_at (skipped, i), "reason"));
  if (hw_json_get_boolean (found, "truncated"))
    g_printerr ("%s\n", _ ("Only the first 200 tables were taken; --schema narrows the choice."));
  if (hw_json_length (hw_json_get (found, "node_tables")) == 0)
    return hw_fail (error, "GRAPH_CONFIGURATION_EMPTY",
                    _ ("Load some data first, or check --schema."),
                    _ ("there is no table with a key to make a graph of"));
  hw_json_set_copy (configuration, "registered_tables", hw_json_get (found, "node_tables"));
  hw_json_set_copy (configuration, "registered_relationships",
                    hw_json_get (found, "relationships"));
  hw_json_carry (configuration, found, "filter_columns");
  saved = call (command, project, "configure_graph", configuration, error);
  return saved != NULL;
}

/* One that was saved may have tenants, which discovery would silently take away. */
static gboolean
configure (HwCommand *command, const char *project, GError **error)
{
  g_autoptr (HwJson) saved = call (command, project, "get_graph_configuration", NULL, error);

  if (saved == NULL)
    return FALSE;
  if (hw_json_length (hw_json_get (hw_json_get (saved, "configuration"), "registered_tables")) == 0
      || hw_command_get_option (command, "discover") != NULL
      || hw_command_get_option (command, "schema") != NULL)
    return discover (command, project, error);
  g_printerr ("%s\n", _ ("Keeping the saved configuration; --discover replaces it."));
  return TRUE;
}

static gboolean
build (HwCommand *command, GError **error)
{
  g_autofree char *project = hw_command_dup_project (command, error), *summary = NULL;
  g_autoptr (HwJson) options = hw_json_new_object (), operation = hw_json_new_object (),
                     started = NULL, ended = NULL, status = NULL;
  const HwJson *graph;

  hw_json_set_boolean (options, "concurrent", TRUE);
  if (project == NULL)
    return FALSE;
  if (!configure (command, project, error))
    return FALSE;
  started = call (command, project, "build_graph", options, error);
  if (started == NULL)
    return FALSE;
  hw_json_set_copy (operation, "id", hw_json_get (started, "operation_id"));
  ended = hw_command_await_operation (command, operation, error);
  if (ended == NULL)
    return FALSE;
  status = call (command, project, "get_graph_status", NULL, error);
  if (status == NULL)
    return FALSE;
  graph = hw_json_get (ended, "result");
  summary = g_strdup_printf (_ ("Nodes in the graph: %s. Edges: %s."),
                             hw_json_as_digits (hw_json_get (graph, "nodes_after")),
                             hw_json_as_digits (hw_json_get (graph, "edges_after")));
  hw_command_print (command, status, summary);
  return TRUE;
}

void
add_command (HwPlugin *plugin)
{
  const HwOption options[] = {
    { "project", "ID", _ ("The project, by id or name") },
    { "discover", NULL, _ ("Replace a saved configuration by what is discovered") },
    { "schema", "NAME", _ ("The same, with the tables of one schema") },
    { 0 },
  };

  hw_plugin_add_command (plugin, "graph build", "",
                         _ ("Make a graph of the tables and their foreign keys"), options, build);
}
