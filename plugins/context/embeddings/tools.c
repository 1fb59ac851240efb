/* The tools that make, steer and remove embedding configurations. */
#include "collections/collection.h"
#include "configuration.h"
#include "follower.h"
#include "handlers.h"
#include "usage.h"

#define CODE_CONFLICT "EMBEDDING_CONFIGURATION_CONFLICT"

gboolean
list_embedding_models (HwCall *call, G_GNUC_UNUSED GError **error)
{
  g_autoptr (GPtrArray) models = models_list (get_models (hw_call_get_plugin (call)));
  HwJson *shown = hw_json_set_array (hw_call_get_result (call), "models");

  for (guint i = 0; i < models->len; i++)
    hw_json_append (shown, model_describe (models->pdata[i]));
  return TRUE;
}

/* Takes @object, which is NULL when making it has set the error. */
static gboolean
merge_into_result (HwCall *call, HwJson *object)
{
  g_autoptr (HwJson) owned = object;

  hw_json_merge (hw_call_get_result (call), object);
  return object != NULL;
}

gboolean
get_embedding_usage (HwCall *call, GError **error)
{
  return merge_into_result (call, usage_describe (call, error));
}

static HwConnection *
load (HwCall *call, const char *id, Configuration *configuration, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  wake_upkeep (call);
  if (connection == NULL)
    return NULL;
  if (!configuration_load (configuration, hw_call_get_plugin (call), connection,
                           id ?: hw_call_get_string (call, "configuration_id"), error))
    return NULL;
  return connection;
}

static gboolean
answer_with (HwCall *call, const char *id, GError **error)
{
  g_auto (Configuration) configuration = { 0 };

  if (load (call, id, &configuration, error) == NULL)
    return FALSE;
  return merge_into_result (call, configuration_present (&configuration, call, error));
}

/* The change is made by now, and a server would start the work in a moment anyway. */
static gboolean
start_and_answer (HwCall *call, const char *id, GError **error)
{
  g_autoptr (HwJson) run = start_upkeep (hw_call_get_plugin (call), hw_call_get_project (call),
                                         "embed", id, HW_OPERATION_JOIN, NULL);

  hw_json_set_string (hw_call_get_result (call), "run_id", hw_json_get_string (run, "id"));
  return answer_with (call, id, error);
}

gboolean
get_embedding_configuration (HwCall *call, GError **error)
{
  return answer_with (call, NULL, error);
}

gboolean
list_embedding_configurations (HwCall *call, GError **error)
{
  HwJson *shown = hw_json_set_array (hw_call_get_result (call), "configurations");
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwJson) records = NULL;

  if (connection == NULL)
    return FALSE;
  records = list_objects (hw_call_get_plugin (call), connection, "find-configurations.sql",
                          HW_PARAMETERS (NULL), error);
  if (records == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (records); i++) {
    g_auto (Configuration) configuration = { 0 };
    HwJson *one;

    configuration_read (&configuration, hw_json_copy (hw_json_at (records, i)));
    one = configuration_present (&configuration, call, error);
    if (one == NULL)
      return FALSE;
    hw_json_append (shown, one);
  }
  return TRUE;
}

static gboolean
translate_name_conflict (GError **error)
{
  if (hw_error_has_sqlstate (*error, "23505")) {
    g_clear_error (error);
    hw_fail_field (error, CODE_CONFLICT, "name", "Choose another name, or use that one.",
                   "the project has an embedding configuration of that name");
  }
  return FALSE;
}

gboolean
check_embedding_configuration (HwCall *call, GError **error)
{
  g_auto (Source) source = { 0 };
  const Model *model;
  EmbeddingSettings settings;
  g_autoptr (HwJson) document = settings_from_call (&settings, call, &source, &model, error);

  if (document == NULL)
    return FALSE;
  if (!model_check (model, error))
    return FALSE;
  if (!check_embeddings_unpublished (hw_call_get_connection (call, NULL), error))
    return FALSE;
  summarize_embedding (call, &settings, model);
  return TRUE;
}

gboolean
create_embedding_configuration (HwCall *call, GError **error)
{
  g_auto (Configuration) configuration = { 0 };
  g_auto (Source) source = { 0 };
  const Model *model;
  EmbeddingSettings settings;
  g_autoptr (HwJson) document = settings_from_call (&settings, call, &source, &model, error);
  g_autoptr (HwJson) description = document != NULL ? model_describe (model) : NULL;
  g_autofree char *settings_text = hw_json_to_string (document, HW_JSON_COMPACT),
                  *id = g_uuid_string_random ();
  g_autofree char *model_text = hw_json_to_string (description, HW_JSON_COMPACT);
  HwConnection *connection = hw_call_get_connection (call, NULL);

  if (document == NULL)
    return FALSE;
  if (!enroll_project (call, connection, error))
    return FALSE;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (connection, error,
                              "INSERT INTO " CONFIGURATIONS
                              " (id, settings, model) VALUES (%V, %V, %V)",
                              id, settings_text, model_text))
    return translate_name_conflict (error);
  if (load (call, id, &configuration, error) == NULL)
    return FALSE;
  if (!queue_create_tables (&configuration, connection, &source, error))
    return FALSE;
  if (!hw_connection_commit (connection, error))
    return FALSE;
  return start_and_answer (call, id, error);
}

static gboolean
is_removing (HwCall *call)
{
  return hw_call_get (call, "delete_managed_output") != NULL;
}

static gboolean
check_output_unused (HwCall *call, HwConnection *connection, const Configuration *configuration,
                     GError **error)
{
  g_autoptr (GPtrArray) collections =
      collections_list (hw_call_get_plugin (call), connection, configuration->id, error);
  const Collection *first;

  if (collections == NULL)
    return FALSE;
  if (collections->len == 0)
    return TRUE;
  first = collections->pdata[0];
  return hw_fail (error, CODE_CONFLICT, "Delete it first with delete_context_collection.",
                  "the collection %s is built on that output", first->name);
}

/* Output that was kept at a removal can still be deleted by another. */
static HwConnection *
load_changeable (HwCall *call, Configuration *configuration, GError **error)
{
  HwConnection *connection = load (call, NULL, configuration, error);
  gint64 expected = hw_call_get_integer (call, "expected_version");
  gboolean deleting = hw_call_get_boolean (call, "delete_managed_output");

  if (connection == NULL)
    return NULL;
  if (deleting ? configuration->output_deleted : configuration->removed) {
    hw_fail (error, CODE_CONFLICT, "Create a new one.",
             "the embedding configuration has been removed");
    return NULL;
  }
  if (expected != 0 && expected != configuration->version) {
    hw_fail_field (error, CODE_CONFLICT, "expected_version", "Get it again, and decide anew.",
                   "the embedding configuration has changed since that version");
    hw_error_set_detail (error, "current_version", hw_json_new_integer (configuration->version));
    return NULL;
  }
  if (deleting && !check_output_unused (call, connection, configuration, error))
    return NULL;
  return connection;
}

gboolean
check_embedding_change (HwCall *call, GError **error)
{
  g_auto (Configuration) configuration = { 0 };

  if (load_changeable (call, &configuration, error) == NULL)
    return FALSE;
  summarize_embedding_change (call, &configuration);
  return TRUE;
}

/* Looks again under the row's lock, so that of two changes at one version only the first is made.
 */
static HwConnection *
begin_change (HwCall *call, Configuration *configuration, GError **error)
{
  HwConnection *connection = load (call, NULL, configuration, error);

  if (connection == NULL)
    return NULL;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return NULL;
  if (is_removing (call) && !lock_subject (connection, configuration->id, error))
    return NULL;
  if (!hw_connection_execute (connection, error,
                              "UPDATE " CONFIGURATIONS
                              " SET updated_at = pg_catalog.clock_timestamp (), "
                              "last_error = NULL, next_retry_at = NULL WHERE id = %V",
                              configuration->id))
    return NULL;
  return load_changeable (call, configuration, error);
}

gboolean
update_embedding_configuration (HwCall *call, GError **error)
{
  g_auto (Configuration) configuration = { 0 };
  g_autoptr (HwJson) changes = hw_json_new_object ();
  g_autofree char *text = NULL;
  HwConnection *connection = begin_change (call, &configuration, error);

  hw_json_carry (changes, hw_call_get_arguments (call), "name mode use_credits");
  text = hw_json_to_string (changes, HW_JSON_COMPACT);
  if (connection == NULL
      || !hw_connection_execute (
          connection, error,
          "UPDATE " CONFIGURATIONS
          " SET settings = settings || %V, version = version + 1 WHERE id = %V",
          text, configuration.id))
    return translate_name_conflict (error);
  if (!hw_connection_commit (connection, error))
    return FALSE;
  return start_and_answer (call, configuration.id, error);
}

gboolean
process_embeddings (HwCall *call, GError **error)
{
  static const char *const changes[][2] = {
    { "pause", "paused = true" },
    { "resume", "paused = false" },
    { "run", "run_requested = true, rescan_requested = rescan_requested OR feed_position IS NULL" },
    { "retry", "run_requested = true" },
    { "reconcile", "run_requested = true, rescan_requested = true" },
  };
  const char *action = hw_call_get_string (call, "action");
  g_auto (Configuration) configuration = { 0 };
  HwConnection *connection = begin_change (call, &configuration, error);
  gsize index = 0;

  /* The schema has seen to it that one matches. */
  while (strcmp (changes[index][0], action) != 0)
    index++;
  if (connection == NULL)
    return FALSE;
  if (!hw_connection_execute (connection, error, "UPDATE " CONFIGURATIONS " SET %S WHERE id = %V",
                              changes[index][1], configuration.id))
    return FALSE;
  if (strcmp (action, "retry") == 0
      && !hw_connection_execute (
          connection, error,
          "UPDATE %S SET state = 'pending', error_code = NULL WHERE state = 'failed'",
          configuration.queue))
    return FALSE;
  if (!hw_connection_commit (connection, error))
    return FALSE;
  return strcmp (action, "pause") == 0 ? answer_with (call, configuration.id, error)
                                       : start_and_answer (call, configuration.id, error);
}

gboolean
remove_embedding_configuration (HwCall *call, GError **error)
{
  gboolean deleting = hw_call_get_boolean (call, "delete_managed_output");
  g_auto (Configuration) configuration = { 0 };
  HwConnection *connection = load (call, NULL, &configuration, error);

  if (connection == NULL)
    return FALSE;
  /* The watch goes first. If the rest then fails, the next round finds that out and makes a new
   * one. */
  if (!follower_stop (connection, configuration.id, error))
    return FALSE;
  if (begin_change (call, &configuration, error) == NULL)
    return FALSE;
  if (!queue_drop_tables (&configuration, hw_call_get_plugin (call), connection, deleting, error))
    return FALSE;
  if (!hw_connection_execute (connection, error,
                              "UPDATE " CONFIGURATIONS
                              " SET removed = true, output_deleted = %V, version = version + 1, "
                              "run_requested = false, feed_position = NULL WHERE id = %V",
                              deleting ? "true" : "false", configuration.id))
    return FALSE;
  if (!hw_connection_commit (connection, error))
    return FALSE;
  return answer_with (call, configuration.id, error);
}

gboolean
get_embedding_context_handoff (HwCall *call, GError **error)
{
  static const char definition[] =
      "{\"source\": {\"mode\": \"existing\", \"schema_name\": \"" MANAGED_SCHEMA
      "\", \"source_key_column\": \"id\"},"
      " \"vector\": {\"column_name\": \"embedding\", \"metric\": \"cosine\"}, \"text_column\": "
      "\"content\","
      " \"result_columns\": [\"content\", \"source_key\", \"chunk_index\", \"source_record\"],"
      " \"filter_columns\": [\"source_key\"]}";
  HwJson *result = hw_call_get_result (call);
  g_auto (Configuration) configuration = { 0 };
  g_autofree char *table = NULL, *name = NULL;

  if (load (call, NULL, &configuration, error) == NULL)
    return FALSE;
  if (configuration.output_deleted)
    return hw_fail (error, CODE_CONFLICT, "Create a new embedding configuration.",
                    "its output has been deleted");
  merge_into_result (call, hw_json_parse (definition, -1, NULL));
  name = dup_collection_name (configuration.settings.name);
  table = dup_chunks_name (configuration.number);
  hw_json_set_string (result, "name", name);
  hw_json_set_string (hw_json_edit (result, "source"), "table_name", table);
  hw_json_set_integer (hw_json_edit (result, "vector"), "dimensions",
                       configuration.settings.dimensions);
  if (hw_json_length (configuration.settings.key_columns) > 1)
    hw_json_set_array (result, "filter_columns");
  return TRUE;
}
