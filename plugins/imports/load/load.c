/* The operation: plan, load and commit, in one transaction. */
#include "convert.h"
#include "count.h"
#include "diagnose.h"
#include "imports.h"
#include "sink.h"
#include "summary.h"
#include "table.h"

#define PIECE_BYTES ((gsize) 256 * 1024)

typedef struct {
  HwOperation *operation;
  HwConnection *connection;
  Input *input;
  Plan *plan;
  StorageMeter meter;
  gint64 sent, stored;
} Load;

static gboolean
report_offset (gpointer data, guint64 offset, G_GNUC_UNUSED GError **error)
{
  const Load *load = data;

  hw_operation_set_progress (load->operation, (gint64) offset, (gint64) load->input->size);
  return TRUE;
}

static gboolean
send_piece (Load *load, Sink *sink, GString *piece, GError **error)
{
  gboolean sent = sink_write (sink, piece->str, piece->len, error)
                  && storage_meter_add (&load->meter, piece->len, error);

  g_string_truncate (piece, 0);
  return sent;
}

static gboolean
copy_rows (Load *load, GError **error)
{
  g_autoptr (GString) piece = g_string_sized_new (2 * PIECE_BYTES);
  g_auto (Converter) converter = { 0 };
  g_autoptr (Sink) sink = NULL;

  if (!converter_open (&converter, load->plan, error))
    return FALSE;
  sink = sink_open (load->plan, load->connection, TRUE, error);
  if (sink == NULL)
    return FALSE;
  while (converter_next (&converter, piece, error)) {
    if (converter.rejection.reason != NULL)
      return hw_fail (error, CODE_BAD_ROWS, converter_get_hint (converter.rejection.reason),
                      "line %" G_GUINT64_FORMAT ": %s", converter.line, converter.rejection.reason);
    if (piece->len < PIECE_BYTES)
      continue;
    if (!send_piece (load, sink, piece, error))
      return FALSE;
    hw_operation_set_detail (load->operation, "rows_read",
                             hw_json_new_integer ((gint64) converter.count));
  }
  if (*error != NULL)
    return FALSE;
  if (!send_piece (load, sink, piece, error))
    return FALSE;
  load->sent = (gint64) converter.count;
  load->stored = sink_finish (sink, error);
  hw_operation_set_detail (load->operation, "rows_read", hw_json_new_integer (load->sent));
  return load->stored >= 0;
}

static gboolean
store_rows (Load *load, GError **error)
{
  g_autoptr (HwRowTally) tally = NULL;
  const HwRowCounts *counts;

  if (load->plan->table == NULL)
    return copy_rows (load, error);
  tally = hw_row_tally_begin (load->connection, load->plan->table, error);
  if (tally == NULL)
    return FALSE;
  if (!copy_rows (load, error))
    return FALSE;
  counts = hw_row_tally_finish (tally, error);
  if (counts == NULL)
    return FALSE;
  load->stored = count_imported (load->plan, counts, load->sent, load->stored);
  return TRUE;
}

static gboolean
check_unchanged (const Load *load, GError **error)
{
  const HwJson *parameters = hw_operation_get_parameters (load->operation);
  g_autofree char *stamp = input_dup_stamp (load->input);

  if (g_strcmp0 (stamp, hw_json_get_string (parameters, "stamp")) != 0)
    return hw_fail (error, CODE_FILE_INVALID, "Import it again once it is complete.",
                    "the file has changed since the import was started");
  return TRUE;
}

static gboolean
load_and_commit (Load *load, GError **error)
{
  HwJson *result = hw_operation_get_result (load->operation);

  hw_operation_set_stage (load->operation, "loading");
  if (!table_prepare (load->plan, load->connection, error))
    return FALSE;
  if (!check_target_identity (load->connection, hw_operation_get_parameters (load->operation),
                              error))
    return FALSE;
  if (!store_rows (load, error))
    return FALSE;
  hw_operation_set_stage (load->operation, "verifying");
  if (!table_complete (load->plan, load->connection, load->sent, error))
    return FALSE;
  if (!storage_meter_measure (&load->meter, error))
    return FALSE;
  if (!check_unchanged (load, error))
    return FALSE;
  if (!table_advance_sequences (load->plan, load->connection, error))
    return FALSE;
  hw_json_set_integer (result, "rows_imported", load->stored);
  describe_plan (load->plan, result);
  if (!hw_operation_commit (load->operation, load->connection, error))
    return FALSE;
  hw_operation_set_progress (load->operation, (gint64) load->input->size,
                             (gint64) load->input->size);
  hw_operation_set_stage (load->operation, "complete");
  return TRUE;
}

static void
recover (Load *load, GError **failure)
{
  /* In the other modes, the rollback drops the files that were written. */
  const char *appended = load->plan->options->mode == MODE_APPEND ? load->plan->table_sql : NULL;

  hw_connection_rollback (load->connection);
  storage_meter_reclaim (&load->meter, appended);
  if (!diagnose_applies (*failure))
    return;
  hw_operation_set_stage (load->operation, "finding_bad_rows");
  diagnose (load->plan, load->connection, &load->meter, failure);
  storage_meter_reclaim (&load->meter, appended);
}

gboolean
run_import (HwOperation *operation, GError **error)
{
  const HwJson *parameters = hw_operation_get_parameters (operation);
  g_autoptr (HwConnection) connection = NULL;
  g_auto (Input) input = { 0 };
  g_autoptr (Plan) plan = NULL;
  Load load = { operation, .input = &input, .meter = { operation } };
  Options options;

  hw_operation_set_stage (operation, "reading");
  if (!options_read (&options, parameters, error))
    return FALSE;
  if (!input_open (&input, hw_json_get_string (parameters, "path"), &options,
                   hw_operation_get_cancellable (operation), error))
    return FALSE;
  if (!check_unchanged (&load, error))
    return FALSE;
  if (!storage_meter_measure (&load.meter, error))
    return FALSE;
  connection = hw_operation_connect (operation, error);
  if (connection == NULL)
    return FALSE;
  load.connection = connection;
  input.watch = report_offset;
  input.watch_data = &load;
  plan = plan_make (hw_operation_get_plugin (operation), &input, connection, error);
  if (plan == NULL)
    return FALSE;
  load.plan = plan;
  if (load_and_commit (&load, error))
    return TRUE;
  recover (&load, error);
  return FALSE;
}
