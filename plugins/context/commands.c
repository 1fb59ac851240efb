/* `howdah index` and `howdah embeddings reconcile`. They only call tools and operator actions. */
#include "collections/collection.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwCommand *command;
  char *project;
  char *name;
} Indexing;

/* Takes @arguments, which may be NULL. */
static HwJson *
call (const Indexing *indexing, const char *tool, HwJson *arguments, GError **error)
{
  g_autoptr (HwJson) owned = arguments;

  return hw_command_call (indexing->command, tool, indexing->project, arguments, HW_CONFIRM_IMPLIED,
                          error);
}

static HwJson *
new_pair (const char *key, const char *value)
{
  HwJson *object = hw_json_new_object ();

  hw_json_set_string (object, key, value);
  return object;
}

static HwJson *
add_key (HwJson *arguments)
{
  g_autofree char *key = g_uuid_string_random ();

  hw_json_set_string (arguments, "idempotency_key", key);
  return arguments;
}

static gboolean
choose_key (const Indexing *indexing, HwJson *settings, GError **error)
{
  HwJson *arguments = hw_json_new_object ();
  g_autoptr (HwJson) found = NULL;
  const HwJson *sources;

  hw_json_append_string (hw_json_set_array (arguments, "schema_names"),
                         hw_json_get_string (settings, "source_schema"));
  found = call (indexing, "discover_embedding_sources", arguments, error);
  if (found == NULL)
    return FALSE;
  sources = hw_json_get (found, "sources");
  for (guint i = 0; i < hw_json_length (sources); i++)
    if (hw_json_equal (hw_json_get (hw_json_at (sources, i), "table_name"),
                       hw_json_get (settings, "source_table"))) {
      hw_json_set_copy (settings, "source_key_columns",
                        hw_json_at (hw_json_get (hw_json_at (sources, i), "key_options"), 0));
      return TRUE;
    }
  return hw_fail (error, "EMBEDDING_SOURCE_INVALID",
                  _ ("Check the name and --schema, letter case too, and that the role has SELECT "
                     "on the table and USAGE on its schema."),
                  _ ("the project's role may read no table \"%s\" that has both a column of text "
                     "and a primary key"),
                  hw_json_get_string (settings, "source_table"));
}

static HwJson *
make_settings (const Indexing *indexing, GError **error)
{
  HwCommand *command = indexing->command;
  const Model *model =
      models_find (get_models (hw_command_get_plugin (command)),
                   hw_command_get_option (command, "model") ?: BUILT_IN_MODEL, error);
  g_autoptr (HwJson) settings = new_pair ("name", indexing->name);

  if (model == NULL)
    return NULL;
  hw_json_set_string (settings, "source_schema",
                      hw_command_get_option (command, "schema") ?: "public");
  hw_json_set_string (settings, "source_table", hw_command_get_argument (command, 0));
  hw_json_set_string (settings, "source_text_column", hw_command_get_option (command, "text"));
  hw_json_set_string (settings, "model_id", model->id);
  hw_json_set_copy (settings, "dimensions", hw_json_at (model->dimensions, 0));
  if (!choose_key (indexing, settings, error))
    return NULL;
  return g_steal_pointer (&settings);
}

static gboolean
agrees (const HwJson *stored, const HwJson *wanted)
{
  for (guint i = 0; i < hw_json_length (wanted); i++)
    if (!hw_json_equal (hw_json_get (stored, hw_json_key_at (wanted, i)), hw_json_at (wanted, i)))
      return FALSE;
  return TRUE;
}

static void
apply_options (const Indexing *indexing, HwJson *definition)
{
  g_auto (GStrv) filters =
      g_strsplit (hw_command_get_option (indexing->command, "filter") ?: "", ",", -1);
  HwJson *columns = hw_json_ensure_array (definition, "filter_columns");

  hw_json_set_string (definition, "name", indexing->name);
  hw_json_set_string (definition, "language",
                      hw_command_get_option (indexing->command, "language"));
  for (GStrv filter = filters; *filter != NULL; filter++)
    if (!hw_json_contains (columns, g_strstrip (*filter)))
      hw_json_append_string (columns, *filter);
}

/* A mistake in the options should not come to light only after an hour of embedding. They are tried
 * on a collection over the table itself, whose other blockers do not matter. */
static gboolean
check_options (const Indexing *indexing, const HwJson *settings, GError **error)
{
  HwJson *definition = hw_json_parse (
      "{\"source\": {\"mode\": \"existing\"}, \"vector\": {\"dimensions\": 1}}", -1, NULL);
  g_autoptr (HwJson) report = NULL;
  const HwJson *blockers;

  hw_json_set_copy (hw_json_edit (definition, "source"), "schema_name",
                    hw_json_get (settings, "source_schema"));
  hw_json_set_copy (hw_json_edit (definition, "source"), "table_name",
                    hw_json_get (settings, "source_table"));
  apply_options (indexing, definition);
  report = call (indexing, "preflight_context_collection", definition, error);
  blockers = hw_json_get (report, "blockers");
  for (guint i = 0; i < hw_json_length (blockers); i++) {
    const HwJson *blocker = hw_json_at (blockers, i);

    if (!hw_json_has_string (blocker, "check", "vectors"))
      return hw_fail (error, hw_json_get_string (blocker, "code"),
                      hw_json_get_string (blocker, "hint"), "%s",
                      hw_json_get_string (blocker, "message"));
  }
  return report != NULL;
}

/* The same command again goes on with what it began. */
static HwJson *
start_embedding (const Indexing *indexing, GError **error)
{
  g_autoptr (HwJson) settings = make_settings (indexing, error);
  g_autoptr (HwJson) listing = NULL;
  const HwJson *configurations;

  if (settings == NULL)
    return NULL;
  listing = call (indexing, "list_embedding_configurations", NULL, error);
  if (listing == NULL)
    return NULL;
  configurations = hw_json_get (listing, "configurations");

  for (guint i = 0; i < hw_json_length (configurations); i++)
    if (agrees (hw_json_get (hw_json_at (configurations, i), "settings"), settings)) {
      HwJson *arguments =
          new_pair ("configuration_id", hw_json_get_string (hw_json_at (configurations, i), "id"));

      hw_json_set_string (arguments, "action", "run");
      return call (indexing, "process_embeddings", arguments, error);
    }
  if (!check_options (indexing, settings, error))
    return NULL;
  return call (indexing, "create_embedding_configuration", add_key (g_steal_pointer (&settings)),
               error);
}

static gboolean
await (const Indexing *indexing, const char *id, GError **error)
{
  g_autoptr (HwJson) operation = new_pair ("id", id);
  g_autoptr (HwJson) ended = NULL;

  if (id == NULL)
    return TRUE;
  ended = hw_command_await_operation (indexing->command, operation, error);
  return ended != NULL;
}

static gboolean
await_result (const Indexing *indexing, const char *tool, HwJson *arguments, GError **error)
{
  g_autoptr (HwJson) started = call (indexing, tool, add_key (arguments), error);

  if (started == NULL)
    return FALSE;
  return await (indexing, hw_json_get_string (hw_json_get (started, "operation"), "id"), error);
}

static gboolean
create_collection (const Indexing *indexing, const char *configuration_id, GError **error)
{
  HwJson *definition = call (indexing, "get_embedding_context_handoff",
                             new_pair ("configuration_id", configuration_id), error);

  if (definition == NULL)
    return FALSE;
  hw_json_free (hw_json_steal (definition, "request_id"));
  hw_json_set_boolean (definition, "fold_chunks", TRUE);
  apply_options (indexing, definition);
  return await_result (indexing, "create_context_collection", definition, error);
}

static gboolean
update_collection (const Indexing *indexing, const HwJson *collection, GError **error)
{
  g_autoptr (HwJson) wanted = hw_json_copy (collection);
  const HwJson *filters = hw_json_get (wanted, "filter_columns");
  const char *language = hw_command_get_option (indexing->command, "language");
  HwJson *arguments;

  apply_options (indexing, wanted);
  for (guint i = hw_json_length (hw_json_get (collection, "filter_columns"));
       i < hw_json_length (filters); i++) {
    arguments = new_pair ("collection", indexing->name);
    hw_json_set_string (arguments, "key", hw_json_string_at (filters, i));
    hw_json_set_string (arguments, "column", hw_json_string_at (filters, i));
    if (!await_result (indexing, "add_context_filter_column", arguments, error))
      return FALSE;
  }
  arguments = new_pair ("collection", indexing->name);
  hw_json_set_string (arguments, "language", language);
  return await_result (indexing,
                       language != NULL ? "update_context_collection" : "reconcile_context_points",
                       arguments, error);
}

/* One that an earlier run made is brought up to date, or else made again if it was left unfinished.
 */
static gboolean
ensure_collection (const Indexing *indexing, const char *configuration_id, GError **error)
{
  g_autoptr (HwJson) found =
      call (indexing, "get_context_collection", new_pair ("collection", indexing->name), NULL);
  const HwJson *collection = hw_json_get (found, "collection");
  HwJson *arguments;

  if (!hw_json_has_string (collection, "configuration_id", configuration_id))
    return create_collection (indexing, configuration_id, error);
  if (hw_json_has_string (collection, "status", "ready"))
    return update_collection (indexing, collection, error);
  arguments = new_pair ("collection", indexing->name);
  hw_json_set_copy (arguments, "confirm_collection_id", hw_json_get (collection, "id"));
  if (!await_result (indexing, "delete_context_collection", arguments, error))
    return FALSE;
  return create_collection (indexing, configuration_id, error);
}

static gboolean
report (const Indexing *indexing, const char *configuration_id, GError **error)
{
  g_autoptr (HwJson) result =
      call (indexing, "get_context_collection", new_pair ("collection", indexing->name), error);
  HwJson *configuration;
  const HwJson *progress, *issues;
  g_autofree char *summary = NULL;

  if (result == NULL)
    return FALSE;
  configuration = call (indexing, "get_embedding_configuration",
                        new_pair ("configuration_id", configuration_id), error);
  if (configuration == NULL)
    return FALSE;
  progress = hw_json_get (configuration, "progress");
  issues = hw_json_get (configuration, "issues");
  hw_json_set (result, "configuration", configuration);
  for (guint i = 0; i < hw_json_length (issues); i++)
    g_printerr ("%s: %s\n", hw_json_get_string (hw_json_at (issues, i), "code"),
                hw_json_get_string (hw_json_at (issues, i), "message"));
  summary = g_strdup_printf (_ ("Rows in the collection %s: %s. Not embedded: %s."), indexing->name,
                             hw_json_as_digits (hw_json_get (progress, "embedded_rows")),
                             hw_json_as_digits (hw_json_get (progress, "pending_rows")));
  hw_command_print (indexing->command, result, summary);
  return TRUE;
}

static gboolean
index_table (HwCommand *command, GError **error)
{
  g_autofree char *project = hw_command_dup_project (command, error);
  g_autofree char *name = dup_collection_name (hw_command_get_option (command, "name")
                                                   ?: hw_command_get_argument (command, 0));
  Indexing indexing = { command, project, name };
  g_autoptr (HwJson) configuration = NULL;
  const char *id;

  if (project == NULL)
    return FALSE;
  if (hw_command_get_option (command, "text") == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("See `howdah index --help`."),
                    _ ("--text must name the column to search"));
  configuration = start_embedding (&indexing, error);
  id = hw_json_get_string (configuration, "id");
  if (configuration == NULL)
    return FALSE;
  if (!await (&indexing, hw_json_get_string (configuration, "run_id"), error))
    return FALSE;
  if (!ensure_collection (&indexing, id, error))
    return FALSE;
  return report (&indexing, id, error);
}

static gboolean
reconcile (HwCommand *command, GError **error)
{
  gboolean charged = hw_command_get_option (command, "charged") != NULL,
           uncharged = hw_command_get_option (command, "not-charged") != NULL;
  g_autofree char *project = hw_command_dup_project (command, error);
  g_autoptr (HwJson) arguments = new_pair ("charge_id", hw_command_get_argument (command, 0));
  g_autoptr (HwJson) result = NULL;

  if (project == NULL)
    return FALSE;
  if (charged && uncharged)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one out."),
                    _ ("--charged and --not-charged contradict each other"));
  hw_json_set_string (arguments, "outcome", charged ? "charged" : uncharged ? "not_charged" : NULL);
  result = hw_command_call (command, "reconcile_embedding_usage", project, arguments,
                            HW_CONFIRM_IMPLIED, error);
  if (result == NULL)
    return FALSE;
  hw_command_print_table (command, result, hw_json_get (result, "charges"),
                          (const char *[]){ "id", "created_at", "kind", "model", "tokens",
                                            "microcredits", "outcome", NULL });
  if (!charged && !uncharged && hw_json_length (hw_json_get (result, "charges")) > 0)
    g_printerr (
        "%s\n",
        _ ("Check the provider's usage, then repeat this with --charged or --not-charged."));
  return TRUE;
}

void
add_commands (HwPlugin *plugin)
{
  const HwOption index_options[] = {
    { "project", "ID", _ ("The project, by id or name") },
    { "text", "COLUMN", _ ("The column to search") },
    { "name", "NAME", _ ("The collection's name, if not the table's") },
    { "schema", "NAME", _ ("The table's schema, if not public") },
    { "model", "NAME", _ ("The model, if not the built-in one") },
    { "language", "NAME", _ ("The language of its words, if not english") },
    { "filter", "COLUMN,...", _ ("The columns that searches may filter by") },
    { 0 },
  };
  const HwOption reconcile_options[] = {
    { "project", "ID", _ ("The project, by id or name") },
    { "charged", NULL, _ ("The provider did the work: charge it once, and redo it for nothing") },
    { "not-charged", NULL, _ ("It did not: give the reservation back") },
    { 0 },
  };

  hw_plugin_add_command (plugin, "index", "TABLE",
                         _ ("Make a table's text searchable by meaning and by words"),
                         index_options, index_table);
  hw_plugin_add_command (plugin, "embeddings reconcile", "[ID]",
                         _ ("List the requests whose outcome is unknown, or settle one or all"),
                         reconcile_options, reconcile);
}
