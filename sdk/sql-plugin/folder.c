/* Makes a folder of SQL files into a plugin like any other: a descriptor, handlers and manifests.
 */
#include "internal.h"
#include "private/extension-private.h"
#include "private/resource-private.h"

#include <howdah/sql-plugin.h>

#define SUFFIX ".sql"
#define TOOL_NAME_PATTERN "^[a-z][a-z0-9_]{0,39}\\z"

typedef struct {
  char *name;
  HwSqlManifest manifest;
  GPtrArray *tools; /* in order of name */
} Folder;

static void
free_tool (HwSqlTool *tool)
{
  g_hash_table_unref (tool->reviews);
  g_mutex_clear (&tool->mutex);
  hw_json_free (tool->names);
  g_ptr_array_unref (tool->statements);
  g_ptr_array_unref (tool->parameters);
  g_free (tool->role);
  g_string_free (tool->description, TRUE);
  g_free (tool->label);
  hw_sql_source_clear (&tool->source);
  g_free (tool->name);
  g_free (tool);
}

static void
free_folder (Folder *folder)
{
  g_ptr_array_unref (folder->tools);
  g_free (folder->manifest.description);
  g_free (folder->manifest.scope);
  g_free (folder->name);
  g_free (folder);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Folder, free_folder)

static HwSqlTool *
new_tool (const Folder *folder, const char *file)
{
  HwSqlTool *tool = g_new0 (HwSqlTool, 1);

  tool->name = g_strndup (file, strlen (file) - strlen (SUFFIX));
  tool->label = g_build_filename (folder->name, file, NULL);
  tool->description = g_string_new (NULL);
  tool->parameters = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_sql_parameter_free);
  tool->statements = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_sql_statement_free);
  tool->names = hw_json_new_object ();
  tool->reviews = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&tool->mutex);
  return tool;
}

static HwSqlTool *
find_tool (const Folder *folder, const char *name)
{
  for (guint i = 0; i < folder->tools->len; i++)
    if (strcmp (((HwSqlTool *) folder->tools->pdata[i])->name, name) == 0)
      return folder->tools->pdata[i];
  return NULL;
}

static gboolean
add_tool (Folder *folder, const char *folder_path, const char *file, GError **error)
{
  g_autofree char *path = g_build_filename (folder_path, file, NULL);
  g_auto (HwSqlTokens) tokens = { NULL };
  HwSqlTool *tool = new_tool (folder, file);
  const HwSqlTool *namesake = find_tool (folder, tool->name);
  const HwSqlSource *source = &tool->source;

  g_ptr_array_add (folder->tools, tool);
  if (!hw_sql_source_read (&tool->source, path, error))
    return FALSE;
  if (!g_regex_match_simple (TOOL_NAME_PATTERN, tool->name, G_REGEX_RAW, 0))
    return hw_sql_source_fail (source, source->text, error,
                               _ ("Rename the file. If it is no tool, put _ before its name."),
                               _ ("the file's name is the tool's name, which is a small letter and "
                                  "then up to 39 of a-z, 0-9 and _"));
  if (namesake != NULL)
    return hw_sql_source_fail (source, source->text, error, _ ("Rename or remove one of the two."),
                               _ ("duplicate name: %s is the same tool"), namesake->source.path);
  if (!hw_sql_tokens_read (&tokens, source, error))
    return FALSE;
  if (!hw_sql_header_read (tool, &tokens, error))
    return FALSE;
  return hw_sql_statements_read (tool, &tokens, error);
}

/* Editors keep their copies under a name that begins with a dot, or that has another ending. */
static gboolean
is_tool_file (const char *file)
{
  const char *suffix = strrchr (file, '.');

  return *file != '.' && *file != '_' && suffix != NULL && g_ascii_strcasecmp (suffix, SUFFIX) == 0;
}

static gboolean
add_tools (Folder *folder, const char *path, GError **error)
{
  g_autoptr (GDir) entries = g_dir_open (path, 0, error);
  g_autoptr (GList) files = NULL;
  g_autoptr (GStringChunk) names = g_string_chunk_new (256);

  if (entries == NULL)
    return FALSE;
  for (const char *file = g_dir_read_name (entries); file != NULL; file = g_dir_read_name (entries))
    if (is_tool_file (file))
      files =
          g_list_insert_sorted (files, g_string_chunk_insert (names, file), (GCompareFunc) strcmp);
  for (const GList *file = files; file != NULL; file = file->next)
    if (!add_tool (folder, path, file->data, error))
      return FALSE;
  return TRUE;
}

static Folder *
read_folder (const char *path, GError **error)
{
  g_autofree char *manifest_path = g_build_filename (path, HW_SQL_PLUGIN_MANIFEST, NULL);
  g_autoptr (Folder) folder = g_new0 (Folder, 1);
  g_auto (HwSqlSource) source = { NULL };

  folder->name = g_path_get_basename (path);
  folder->tools = g_ptr_array_new_with_free_func ((GDestroyNotify) free_tool);
  if (!hw_sql_source_read (&source, manifest_path, error))
    return NULL;
  if (!hw_sql_manifest_read (&folder->manifest, &source, error))
    return NULL;
  if (!add_tools (folder, path, error))
    return NULL;
  if (folder->tools->len == 0) {
    hw_sql_source_fail (&source, source.text, error,
                        _ ("Put a file TOOL.sql beside the manifest for each tool."),
                        _ ("the folder has no .sql file"));
    return NULL;
  }
  return g_steal_pointer (&folder);
}

static HwSqlTool *
get_called_tool (const HwCall *call)
{
  return find_tool (call->plugin->data, call->tool_name);
}

static gboolean
run (HwCall *call, GError **error)
{
  HwSqlTool *tool = get_called_tool (call);

  return tool->writes ? hw_sql_tool_write (tool, call, error)
                      : hw_sql_tool_read (tool, call, error);
}

static gboolean
propose (HwCall *call, GError **error)
{
  return hw_sql_tool_propose (get_called_tool (call), call, error);
}

static const HwHandler handlers[] = { { "run", run }, { "propose", propose }, { NULL, NULL } };

HwPlugin *
hw_sql_plugin_open (HwHost *host, const char *manifest_path, GError **error)
{
  g_autofree char *path = g_path_get_dirname (manifest_path);
  Folder *folder = read_folder (path, error);
  HwPlugin *plugin;

  if (folder == NULL)
    return NULL;
  plugin = hw_plugin_new (host, manifest_path,
                          &(HwPluginDescriptor){ HW_PLUGIN_ABI, .name = folder->name,
                                                 .summary = folder->manifest.description,
                                                 .handlers = handlers });
  plugin->data = folder;
  plugin->destroy_data = (GDestroyNotify) free_folder;
  return plugin;
}

static HwJson *
describe_input (const HwSqlTool *tool)
{
  HwJson *schema = hw_json_new_object (), *properties;

  hw_json_set_string (schema, "type", "object");
  properties = hw_json_set_object (schema, "properties");
  for (guint i = 0; i < tool->parameters->len; i++) {
    const HwSqlParameter *parameter = tool->parameters->pdata[i];

    hw_json_set (properties, parameter->name, hw_sql_parameter_to_schema (parameter));
    if (parameter->is_required)
      hw_json_append_string (hw_json_ensure_array (schema, "required"), parameter->name);
  }
  return schema;
}

static const char *
get_effect (const HwSqlTool *tool)
{
  return tool->writes ? "write" : "read";
}

static HwJson *
describe_tool (const Folder *folder, const HwSqlTool *tool)
{
  g_autofree char *shared = g_strdup_printf ("sql-%s.json", get_effect (tool));
  g_autofree char *scope = g_strdup_printf ("mcp:%s:%s", folder->manifest.scope, get_effect (tool));
  g_autofree char *title = g_strdelimit (g_strdup (tool->name), "_", ' ');
  HwJson *manifest = hw_json_parse (hw_sdk_get_text ("fragments", shared), -1, NULL);

  *title = g_ascii_toupper (*title);
  hw_json_set_string (manifest, "name", tool->name);
  hw_json_set_string (manifest, "title", title);
  hw_json_set_string (manifest, "description", tool->description->str);
  hw_json_set_string (manifest, "role", tool->role);
  hw_json_append_string (hw_json_set_array (manifest, "scopes"), scope);
  if (tool->writes && tool->destroys)
    hw_json_set_string (manifest, "confirmation", "destructive");
  hw_json_set (manifest, "inputSchema", describe_input (tool));
  return manifest;
}

HwJson *
hw_sql_plugin_describe_tools (const HwPlugin *plugin)
{
  const Folder *folder = plugin->data;
  HwJson *manifests;

  if (plugin->descriptor.handlers != handlers)
    return NULL;
  manifests = hw_json_new_object ();
  for (guint i = 0; i < folder->tools->len; i++) {
    const HwSqlTool *tool = folder->tools->pdata[i];

    hw_json_set (manifests, tool->source.path, describe_tool (folder, tool));
  }
  return manifests;
}

static gboolean
check_tool (const HwSqlTool *tool, HwConnection *connection, HwJson *report, GError **error)
{
  gboolean schema_is_known = TRUE;
  guint checked = 0;

  if (!hw_sql_tool_review (tool, connection, error))
    return FALSE;
  for (; schema_is_known && checked < tool->statements->len; checked++) {
    const HwSqlStatement *statement = tool->statements->pdata[checked];
    g_auto (HwRoundTrip) description = { .shape_sql = statement->sql->str };

    if (!hw_round_trip_run (connection, &description, error))
      return hw_sql_statement_fail (tool, statement, error);
    schema_is_known = !statement->makes_table;
  }
  hw_json_set_string (report, "tool", tool->name);
  hw_json_set_string (report, "effect", get_effect (tool));
  hw_json_set_integer (report, "statements", tool->statements->len);
  hw_json_set_integer (report, "unchecked", tool->statements->len - checked);
  return TRUE;
}

HwJson *
hw_sql_plugin_check (const char *folder, HwConnection *connection, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (folder, NULL);
  g_autoptr (Folder) contents = read_folder (path, error);
  g_autoptr (HwJson) reports = hw_json_new_array ();
  g_autoptr (GError) failure = NULL;

  if (contents == NULL)
    return NULL;
  for (guint i = 0; i < contents->tools->len; i++)
    if (!check_tool (contents->tools->pdata[i], connection,
                     hw_json_append (reports, hw_json_new_object ()), &failure)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  return g_steal_pointer (&reports);
}
