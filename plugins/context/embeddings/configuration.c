#include "configuration.h"
#include "follower.h"
#include "usage.h"

char *
dup_chunks_name (gint64 number)
{
  return g_strdup_printf ("embeddings_%" G_GINT64_FORMAT, number);
}

void
configuration_init (Configuration *configuration, HwJson *record)
{
  const HwJson *settings = hw_json_get (record, "settings");
  g_autofree char *name = dup_chunks_name (hw_json_get_integer (record, "number"));

  configuration_clear (configuration);
  *configuration = (Configuration){
    record,
    settings,
    hw_json_get_string (record, "id"),
    hw_json_get_string (settings, "source_text_column"),
    (guint) hw_json_get_integer (settings, "dimensions"),
    g_strconcat (MANAGED_SCHEMA ".", name, NULL),
    g_strconcat ("howdah.embedding_queue_", HW_DIGITS (hw_json_get_integer (record, "number")),
                 NULL),
  };
}

void
configuration_clear (Configuration *configuration)
{
  hw_json_free (configuration->record);
  g_free (configuration->chunks);
  g_free (configuration->queue);
}

gboolean
configuration_load (Configuration *configuration, HwPlugin *plugin, HwConnection *connection,
                    const char *id, GError **error)
{
  g_autoptr (HwJson) found =
      list_objects (plugin, connection, "find-configurations.sql", HW_PARAMETERS (id), error);

  if (hw_json_length (found) > 0)
    configuration_init (configuration, hw_json_copy (hw_json_at (found, 0)));
  else if (found != NULL)
    hw_fail (error, "EMBEDDING_CONFIGURATION_NOT_FOUND",
             "list_embedding_configurations shows those that there are.",
             "the project has no such embedding configuration");
  return hw_json_length (found) > 0;
}

gboolean
open_source (Origin *origin, HwConnection *connection, const HwJson *settings, const char *code,
             GError **error)
{
  const char *vectors = hw_json_get_string (settings, "existing_vector_column");

  return origin_open (origin, connection, hw_json_get_string (settings, "source_schema"),
                      hw_json_get_string (settings, "source_table"),
                      hw_json_get (settings, "source_key_columns"), code, error)
         && origin_require_column (origin, hw_json_get_string (settings, "source_text_column"),
                                   "embedding", code, error)
                != NULL
         && (vectors == NULL || hw_table_find_column (origin->table, vectors) == NULL
             || origin_require_column (origin, vectors, "embedding", code, error) != NULL);
}

const Model *
find_configured_model (HwPlugin *plugin, const HwJson *settings, const char *revision,
                       GError **error)
{
  GError *failure = NULL;
  const Model *model =
      models_find (get_models (plugin), hw_json_get_string (settings, "model_id"), &failure);
  gboolean offered = FALSE;

  if (model == NULL) {
    hw_error_set_code (&failure, CODE_MODEL_UNAVAILABLE);
    g_propagate_error (error, failure);
    return NULL;
  }
  for (guint i = 0; i < hw_json_length (model->dimensions); i++)
    offered =
        offered
        || hw_json_equal (hw_json_at (model->dimensions, i), hw_json_get (settings, "dimensions"));
  if (offered && g_strcmp0 (model->revision, revision) == 0)
    return model;
  hw_fail (error, CODE_MODEL_UNAVAILABLE,
           "Have the operator put the old one back, or embed the text afresh.",
           "the model %s has changed since these vectors were made", model->name);
  return NULL;
}

/* The totals are read again here, since a batch may have been stored since the record was. */
static HwResult *
count_rows (const Configuration *configuration, HwConnection *connection, GError **error)
{
  HwQuery *query = hw_query_new (
      "SELECT state, NULL::text AS error_code, count FROM " CONFIGURATIONS ", LATERAL (VALUES "
      "('copied', copied), ('generated', generated), ('deleted', deleted), "
      "('input_tokens', input_tokens)) AS totals (state, count) WHERE id = %V",
      configuration->id);

  if (!hw_json_get_boolean (configuration->record, "removed"))
    hw_query_append (query,
                     " UNION ALL SELECT state, error_code, count (*) FROM %S GROUP BY 1, 2 UNION "
                     "ALL SELECT 'embedded_rows', NULL, count (*) FROM %S WHERE chunk_index = 0",
                     configuration->queue, configuration->chunks);
  return fetch (connection, query, error);
}

static void
add_issue (HwJson *issues, const char *code, gint64 count, const char *message)
{
  HwJson *issue = hw_json_append (issues, hw_json_new_object ());

  hw_json_set_string (issue, "code", code);
  hw_json_set_integer (issue, "count", count);
  hw_json_set_string (issue, "message", message);
}

/* PostgreSQL's message may quote a value, which a mask has come to hide since. */
static void
add_failure (HwJson *issues, const HwJson *failure, const HwProject *project)
{
  HwJson *issue = hw_json_append (issues, hw_json_new_object ());

  hw_json_carry (issue, failure, "code message hint");
  if (!hw_project_masks_more (project, hw_json_get_string (failure, "masks")))
    return;
  hw_json_set_string (issue, "message",
                      "withheld, since it is older than one of the project's masks");
  hw_json_set_string (issue, "hint", "process_embeddings with the action retry gives a new one.");
}

static void
describe_progress (const HwJson *record, const HwResult *counts, HwJson *progress, HwJson *issues)
{
  /* Chunks become points in the transaction that stores them, and recovery takes no time. */
  static const char *const states[] = { "embedded_rows",   "pending",       "processing",
                                        "failed",          "uncertain",     "recovering",
                                        "context_pending", "context_failed" };
  gint64 waiting;

  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    hw_json_set_integer (progress, states[i], 0);
  for (guint row = 0; row < hw_result_count_rows (counts); row++) {
    const char *state = hw_result_get_text (counts, row, "state"),
               *code = hw_result_get_text (counts, row, "error_code");
    gint64 count = hw_result_get_integer (counts, row, "count");

    hw_json_set_integer (progress, state, hw_json_get_integer (progress, state) + count);
    if (code != NULL)
      add_issue (issues, code, count,
                 strcmp (state, "failed") == 0
                     ? "These rows failed; change their text, or use the action retry."
                     : "The operator must settle these with `howdah embeddings reconcile`.");
  }
  waiting =
      hw_json_get (record, "next_retry_at") != NULL ? hw_json_get_integer (progress, "pending") : 0;
  hw_json_set_integer (
      progress, "pending_rows",
      hw_json_get_integer (progress, "pending") + hw_json_get_integer (progress, "processing")
          + hw_json_get_integer (progress, "failed") + hw_json_get_integer (progress, "uncertain"));
  hw_json_set_integer (progress,
                       hw_json_get_boolean (hw_json_get (record, "last_error"), "retryable")
                           ? "retrying"
                           : "delayed",
                       waiting);
  hw_json_set_integer (progress,
                       hw_json_get_boolean (hw_json_get (record, "last_error"), "retryable")
                           ? "delayed"
                           : "retrying",
                       0);
  hw_json_carry (progress, record, "next_retry_at");
}

static const char *
judge (const Configuration *configuration, const HwJson *progress, HwConnection *connection)
{
  const HwJson *record = configuration->record, *failure = hw_json_get (record, "last_error");
  const char *code = hw_json_get_string (failure, "code");
  gboolean requested = hw_json_get_boolean (record, "run_requested")
                       || hw_json_get_boolean (record, "rescan_requested");
  gboolean automatic = hw_json_has_string (configuration->settings, "mode", "automatic");

  if (hw_json_get_boolean (record, "removed") || hw_json_get_boolean (record, "paused"))
    return hw_json_get_boolean (record, "removed") ? "removed" : "paused";
  if (code != NULL && !hw_json_get_boolean (failure, "retryable"))
    return strcmp (code, CODE_QUOTA_EXHAUSTED) == 0 || strstr (code, "CREDIT_") != NULL
               ? "quota_exhausted"
               : "needs_attention";
  if (!hw_json_get_boolean (record, "initial_scan_complete"))
    return "initializing";
  if (requested
      || hw_json_get_integer (progress, "pending") + hw_json_get_integer (progress, "processing")
             > 0
      || follower_is_behind (connection, hw_json_get_string (record, "feed_position")))
    return automatic || requested ? "processing" : "pending";
  return hw_json_get_integer (progress, "pending_rows") > 0 ? "needs_attention" : "current";
}

HwJson *
configuration_present (const Configuration *configuration, HwCall *call, GError **error)
{
  const HwJson *record = configuration->record, *failure = hw_json_get (record, "last_error");
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) counts =
      connection != NULL ? count_rows (configuration, connection, error) : NULL;
  g_autofree char *name = dup_chunks_name (hw_json_get_integer (record, "number"));
  HwJson *shown, *progress, *issues;

  if (counts == NULL)
    return NULL;
  shown = hw_json_new_object ();
  hw_json_carry (
      shown, record,
      "id version settings model initial_scan_complete run_requested created_at updated_at");
  hw_json_set_string (shown, "project_id", hw_project_get_id (hw_call_get_project (call)));
  hw_json_set_string (shown, "managed_schema", MANAGED_SCHEMA);
  hw_json_set_string (shown, "managed_table", name);
  progress = hw_json_set_object (shown, "progress");
  issues = hw_json_set_array (shown, "issues");
  if (failure != NULL)
    add_failure (issues, failure, hw_call_get_project (call));
  describe_progress (record, counts, progress, issues);
  hw_json_set_string (shown, "last_error_code",
                      hw_json_get_string (hw_json_at (issues, 0), "code"));
  if (hw_json_get_boolean (record, "initial_scan_complete")
      && !hw_json_get_boolean (record, "removed") && hw_json_get (record, "feed_position") == NULL)
    add_issue (issues, "EMBEDDING_SOURCE_NOT_WATCHED", 0,
               "The role cannot put triggers on the source, so only the actions run and reconcile "
               "find its changes.");
  hw_json_set_string (shown, "status", judge (configuration, progress, connection));
  return shown;
}
