/* The operation that follows a configuration's source and works off its queue. What goes wrong is
 * kept in the configuration, with the time of the next try. */
#include "batch.h"
#include "collections/collection.h"
#include "follower.h"
#include "usage.h"

#define BATCH_SIZE 100
/* A provider that is broken must not have every row held. */
#define MAX_HELD_BATCHES 3
#define MAX_TRANSIENT_FAULTS 5
#define MAX_PAUSE_SECONDS 30
#define SECONDS_UNTIL_RETRY 60

static gboolean
apply (const HwJson *keys, gpointer data, GError **error)
{
  Run *run = data;
  const Configuration *configuration = &run->configuration;

  if (!queue_refresh (configuration, run->connection, &run->source, keys, error))
    return FALSE;
  if (!points_follow_chunks (run->operation, run->connection, configuration->id, &run->source, keys,
                             error))
    return FALSE;
  if (keys != NULL)
    return TRUE;
  return hw_connection_execute (
      run->connection, error,
      "UPDATE " CONFIGURATIONS " SET rescan_requested = false WHERE id = %V", configuration->id);
}

/* Tools change the record while this runs. */
static gboolean
reload (Run *run, GError **error)
{
  const char *id = hw_json_get_string (hw_operation_get_parameters (run->operation), "id");

  source_clear (&run->source);
  return configuration_load (&run->configuration, hw_operation_get_plugin (run->operation),
                             run->connection, id, error);
}

static gboolean
follow (Run *run, GError **error)
{
  const Configuration *configuration = &run->configuration;
  Follower follower = {
    CONFIGURATIONS, configuration->id,
    &run->source,   (const char *[]){ configuration->settings.text_column, NULL },
    apply,          run
  };

  if (!settings_open_source (&configuration->settings, &run->source, run->connection,
                             CODE_SOURCE_CHANGED, error))
    return FALSE;
  if (configuration->rescan_requested)
    return follower_rescan (&follower, run->connection, error);
  if (!follower_is_behind (run->connection, configuration->feed_position))
    return TRUE;
  return follower_catch_up (&follower, run->connection, error);
}

/* Rows that were with the model when a process died. Only a provider may have charged for them, and
 * not if the reservation was given back. */
static gboolean
recover (const Run *run, GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (run->operation);
  g_autoptr (HwResult) charges =
      fetch (run->connection,
             hw_query_new ("SELECT DISTINCT charge_id FROM %S WHERE state = 'processing'",
                           run->configuration.queue),
             error);

  for (guint row = 0; charges != NULL && row < hw_result_count_rows (charges); row++) {
    const char *id = hw_result_get_text_at (charges, row, 0);
    gboolean held = FALSE;
    gboolean recorded = run->model->url != NULL ? usage_hold (plugin, id, &held, error)
                                                : usage_settle (plugin, id, 0, NULL, error);

    if (!recorded)
      return FALSE;
    if (!WRITE (run->connection, error,
                "UPDATE %S SET state = %V, error_code = %V WHERE charge_id = %V",
                run->configuration.queue, held ? "uncertain" : "pending",
                held ? CODE_OUTCOME_UNKNOWN : NULL, id))
      return FALSE;
  }
  return charges != NULL;
}

static gboolean
report_progress (const Run *run, gint64 done, GError **error)
{
  g_autoptr (HwResult) counts = fetch (
      run->connection,
      hw_query_new ("SELECT count (*) FILTER (WHERE state = 'pending') AS pending, "
                    "count (DISTINCT charge_id) FILTER (WHERE state = 'uncertain') AS held FROM %S",
                    run->configuration.queue),
      error);

  if (counts == NULL)
    return FALSE;
  hw_operation_set_progress (run->operation, done,
                             done + hw_result_get_integer (counts, 0, "pending"));
  if (hw_result_get_integer (counts, 0, "held") >= MAX_HELD_BATCHES)
    return hw_fail (error, CODE_OUTCOME_UNKNOWN,
                    "The operator must settle them with `howdah embeddings reconcile`.",
                    "the outcome of %d requests is unknown, so no more are made", MAX_HELD_BATCHES);
  return TRUE;
}

static gboolean
pause_for (const Run *run, guint seconds, GError **error)
{
  GCancellable *cancellable = hw_operation_get_cancellable (run->operation);

  for (gint64 end = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;
       g_get_monotonic_time () < end && !g_cancellable_is_cancelled (cancellable);)
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

typedef struct {
  gint64 done;
  gint64 counted_at;
  guint transient_faults, rejected_rows; /* since the last success */
  guint retry_seconds;
  gboolean finished;
} Progress;

/* Takes @failure. Returns whether to go on. */
static gboolean
handle_batch_failure (Run *run, const Batch *batch, Progress *progress, GError *failure,
                      GError **error)
{
  g_autoptr (GError) owned = failure;
  gboolean transient =
      hw_error_is (failure, CODE_RATE_LIMITED) || hw_error_is (failure, CODE_PROVIDER_UNAVAILABLE);

  progress->counted_at = 0;
  if (hw_error_is (failure, CODE_OUTCOME_UNKNOWN))
    return TRUE;
  if (hw_error_is (failure, CODE_REJECTED) && batch->refused_count > 1) {
    run->max_texts = batch->refused_count / 2;
    return TRUE;
  }
  if (hw_error_is (failure, CODE_REJECTED)) {
    /* It was this one text, and not their number, unless the next is refused as well. */
    run->max_texts = progress->rejected_rows++ == 0 ? BATCH_SIZE : 1;
    return batch_mark (batch, run, "failed", CODE_REJECTED, NULL, error);
  }
  if (transient && batch->retry_seconds <= MAX_PAUSE_SECONDS
      && progress->transient_faults < MAX_TRANSIENT_FAULTS) {
    progress->transient_faults++;
    return pause_for (run, batch->retry_seconds ?: 1U << (progress->transient_faults - 1) / 2,
                      error);
  }
  progress->retry_seconds = batch->retry_seconds;
  g_propagate_error (error, g_steal_pointer (&owned));
  return FALSE;
}

/* If a tool has touched the record since it was read, what it asks for may be new. */
static gboolean
finish (const Run *run, Progress *progress, gboolean emptied, GError **error)
{
  const Configuration *configuration = &run->configuration;

  progress->finished = TRUE;
  if (progress->done >= BATCH_SIZE
      && !WRITE (run->connection, error, "ANALYZE %S", configuration->chunks))
    return FALSE;
  return WRITE (run->connection, error,
                "UPDATE " CONFIGURATIONS
                " SET run_requested = false, has_work = has_work AND NOT %V, "
                "last_error = NULL, next_retry_at = NULL WHERE id = %V AND updated_at = %V",
                emptied ? "true" : "false", configuration->id, configuration->updated_at);
}

static gboolean
prepare_model (Run *run, GError **error)
{
  const Configuration *configuration = &run->configuration;

  if (run->model != NULL)
    return TRUE;
  run->model =
      settings_find_model (&configuration->settings, hw_operation_get_plugin (run->operation),
                           configuration->model_revision, error);
  hw_operation_set_stage (run->operation, "embedding");
  if (run->model == NULL)
    return FALSE;
  if (!recover (run, error))
    return FALSE;
  return model_check (run->model, error);
}

static gboolean
step (Run *run, Progress *progress, GError **error)
{
  const Configuration *configuration = &run->configuration;
  g_auto (Batch) batch = { 0 };
  GError *failure = NULL;

  if (!reload (run, error))
    return FALSE;
  if (configuration->removed || configuration->paused) {
    progress->finished = TRUE;
    return TRUE;
  }
  if (!follow (run, error))
    return FALSE;
  if (!configuration->run_requested && configuration->settings.mode == EMBEDDING_MANUAL)
    return finish (run, progress, FALSE, error);
  if (!prepare_model (run, error))
    return FALSE;
  /* Counting a long queue for each batch would take longer than the batch. */
  if (g_get_monotonic_time () > progress->counted_at + G_TIME_SPAN_SECOND) {
    progress->counted_at = g_get_monotonic_time ();
    if (!report_progress (run, progress->done, error))
      return FALSE;
  }
  if (!batch_fill (&batch, run, error))
    return FALSE;
  if (batch.tokens == 0) {
    if (!batch.exhausted)
      return TRUE;
    return finish (run, progress, TRUE, error);
  }
  if (!batch_process (&batch, run, &failure))
    return handle_batch_failure (run, &batch, progress, failure, error);
  progress->done += hw_json_length (batch.keys);
  progress->transient_faults = 0;
  progress->rejected_rows = 0;
  return TRUE;
}

static void
record_failure (const Run *run, const char *masks, guint retry_seconds, GError **failure)
{
  g_autoptr (HwJson) description = hw_error_to_json (*failure);
  g_autoptr (GError) unsaved = NULL;
  g_autofree char *text = NULL;

  hw_json_set_string (description, "masks", masks);
  text = hw_json_to_string (description, HW_JSON_COMPACT);
  hw_connection_rollback (run->connection);
  if (!WRITE (
          run->connection, &unsaved,
          "UPDATE " CONFIGURATIONS
          " SET last_error = %V, next_retry_at = now () + pg_catalog.make_interval (secs => %d) "
          "WHERE id = %V AND NOT removed",
          text, retry_seconds ?: SECONDS_UNTIL_RETRY,
          hw_json_get_string (hw_operation_get_parameters (run->operation), "id")))
    log_unrecorded_failure (unsaved);
  /* The upkeep tries again at that time, so the runner must not. */
  hw_error_set_retryable (failure, FALSE);
}

gboolean
run_generation (HwOperation *operation, GError **error)
{
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);
  Run run = { operation, connection, .max_texts = BATCH_SIZE };
  g_autofree char *masks = hw_project_record_masks (hw_operation_get_project (operation));
  Progress progress = { 0 };

  hw_operation_set_stage (operation, "scanning");
  while (connection != NULL && !progress.finished && step (&run, &progress, error))
    ;
  if (connection != NULL && *error != NULL)
    record_failure (&run, masks, progress.retry_seconds, error);
  source_clear (&run.source);
  configuration_clear (&run.configuration);
  return *error == NULL;
}
