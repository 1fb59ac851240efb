#include "configuration.h"
#include "follower.h"
#include "usage.h"

char *
dup_chunks_name (gint64 number)
{
  return g_strdup_printf ("embeddings_%" G_GINT64_FORMAT, number);
}

static RunFailure
read_failure (const HwJson *stored)
{
  return (RunFailure){
    .code = hw_json_get_string (stored, "code"),
    .message = hw_json_get_string (stored, "message"),
    .hint = hw_json_get_string (stored, "hint"),
    .masks = hw_json_get_string (stored, "masks"),
    .retryable = hw_json_get_boolean (stored, "retryable"),
  };
}

void
configuration_read (Configuration *configuration, HwJson *record)
{
  const HwJson *model = hw_json_get (record, "model");
  gint64 number = hw_json_get_integer (record, "number");
  g_autofree char *chunks = dup_chunks_name (number);

  configuration_clear (configuration);
  *configuration = (Configuration){
    .storage = record,
    .id = hw_json_get_string (record, "id"),
    .number = number,
    .version = hw_json_get_integer (record, "version"),
    .model_description = model,
    .model_revision = hw_json_get_string (model, "revision"),
    .pgvector = hw_json_get_string (record, "pgvector"),
    .chunks = g_strconcat (MANAGED_SCHEMA ".", chunks, NULL),
    .queue = g_strconcat ("howdah.embedding_queue_", HW_DIGITS (number), NULL),
    .paused = hw_json_get_boolean (record, "paused"),
    .removed = hw_json_get_boolean (record, "removed"),
    .output_deleted = hw_json_get_boolean (record, "output_deleted"),
    .run_requested = hw_json_get_boolean (record, "run_requested"),
    .rescan_requested = hw_json_get_boolean (record, "rescan_requested"),
    .initial_scan_complete = hw_json_get_boolean (record, "initial_scan_complete"),
    .feed_position = hw_json_get_string (record, "feed_position"),
    .last_error = read_failure (hw_json_get (record, "last_error")),
    .next_retry_at = hw_json_get_string (record, "next_retry_at"),
    .created_at = hw_json_get_string (record, "created_at"),
    .updated_at = hw_json_get_string (record, "updated_at"),
  };
  settings_read (&configuration->settings, hw_json_get (record, "settings"));
}

void
configuration_clear (Configuration *configuration)
{
  hw_json_free (configuration->storage);
  g_free (configuration->chunks);
  g_free (configuration->queue);
}

gboolean
configuration_load (Configuration *configuration, HwPlugin *plugin, HwConnection *connection,
                    const char *id, GError **error)
{
  g_autoptr (HwJson) found =
      list_objects (plugin, connection, "find-configurations.sql", HW_PARAMETERS (id), error);

  if (found == NULL)
    return FALSE;
  if (hw_json_length (found) == 0)
    return hw_fail (error, "EMBEDDING_CONFIGURATION_NOT_FOUND",
                    "list_embedding_configurations shows those that there are.",
                    "the project has no such embedding configuration");
  configuration_read (configuration, hw_json_copy (hw_json_at (found, 0)));
  return TRUE;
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

  if (!configuration->removed)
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
add_failure (HwJson *issues, const RunFailure *failure, const HwProject *project)
{
  HwJson *issue = hw_json_append (issues, hw_json_new_object ());

  hw_json_set_string (issue, "code", failure->code);
  hw_json_set_string (issue, "message", failure->message);
  hw_json_set_string (issue, "hint", failure->hint);
  if (!hw_project_masks_more (project, failure->masks))
    return;
  hw_json_set_string (issue, "message",
                      "withheld, since it is older than one of the project's masks");
  hw_json_set_string (issue, "hint", "process_embeddings with the action retry gives a new one.");
}

static void
describe_progress (const Configuration *configuration, const HwResult *counts, HwJson *progress,
                   HwJson *issues)
{
  /* Chunks become points in the transaction that stores them, and recovery takes no time. */
  static const char *const states[] = { "embedded_rows",   "pending",       "processing",
                                        "failed",          "uncertain",     "recovering",
                                        "context_pending", "context_failed" };
  gboolean retrying = configuration->last_error.retryable;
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
  waiting = configuration->next_retry_at != NULL ? hw_json_get_integer (progress, "pending") : 0;
  hw_json_set_integer (
      progress, "pending_rows",
      hw_json_get_integer (progress, "pending") + hw_json_get_integer (progress, "processing")
          + hw_json_get_integer (progress, "failed") + hw_json_get_integer (progress, "uncertain"));
  hw_json_set_integer (progress, retrying ? "retrying" : "delayed", waiting);
  hw_json_set_integer (progress, retrying ? "delayed" : "retrying", 0);
  hw_json_set_string (progress, "next_retry_at", configuration->next_retry_at);
}

static const char *
describe_status (const Configuration *configuration, const HwJson *progress,
                 HwConnection *connection)
{
  const char *code = configuration->last_error.code;
  gint64 queued =
      hw_json_get_integer (progress, "pending") + hw_json_get_integer (progress, "processing");

  if (configuration->removed)
    return "removed";
  if (configuration->paused)
    return "paused";
  if (code != NULL && !configuration->last_error.retryable)
    return strcmp (code, CODE_QUOTA_EXHAUSTED) == 0 || strstr (code, "CREDIT_") != NULL
               ? "quota_exhausted"
               : "needs_attention";
  if (!configuration->initial_scan_complete)
    return "initializing";
  if (configuration->run_requested || configuration->rescan_requested)
    return "processing";
  if (queued > 0 || follower_is_behind (connection, configuration->feed_position))
    return configuration->settings.mode == EMBEDDING_AUTOMATIC ? "processing" : "pending";
  return hw_json_get_integer (progress, "pending_rows") > 0 ? "needs_attention" : "current";
}

HwJson *
configuration_present (const Configuration *configuration, HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) counts = NULL;
  g_autofree char *name = dup_chunks_name (configuration->number);
  HwJson *shown, *progress, *issues;

  if (connection == NULL)
    return NULL;
  counts = count_rows (configuration, connection, error);
  if (counts == NULL)
    return NULL;
  shown = hw_json_new_object ();
  hw_json_set_string (shown, "id", configuration->id);
  hw_json_set_integer (shown, "version", configuration->version);
  hw_json_set_copy (shown, "settings", configuration->settings.document);
  hw_json_set_copy (shown, "model", configuration->model_description);
  hw_json_set_boolean (shown, "initial_scan_complete", configuration->initial_scan_complete);
  hw_json_set_boolean (shown, "run_requested", configuration->run_requested);
  hw_json_set_string (shown, "created_at", configuration->created_at);
  hw_json_set_string (shown, "updated_at", configuration->updated_at);
  hw_json_set_string (shown, "project_id", hw_project_get_id (hw_call_get_project (call)));
  hw_json_set_string (shown, "managed_schema", MANAGED_SCHEMA);
  hw_json_set_string (shown, "managed_table", name);
  progress = hw_json_set_object (shown, "progress");
  issues = hw_json_set_array (shown, "issues");
  if (configuration->last_error.code != NULL)
    add_failure (issues, &configuration->last_error, hw_call_get_project (call));
  describe_progress (configuration, counts, progress, issues);
  hw_json_set_string (shown, "last_error_code",
                      hw_json_get_string (hw_json_at (issues, 0), "code"));
  if (configuration->initial_scan_complete && !configuration->removed
      && configuration->feed_position == NULL)
    add_issue (issues, "EMBEDDING_SOURCE_NOT_WATCHED", 0,
               "The role cannot put triggers on the source, so only the actions run and reconcile "
               "find its changes.");
  hw_json_set_string (shown, "status", describe_status (configuration, progress, connection));
  return shown;
}
