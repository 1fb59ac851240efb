/* A test plugin with operations of each family. They write to the table `done`, and pass a gate at
 * each stage: an advisory lock that a test holds for as long as it wants them there. */
#include "jobs-resources.h"

#include <howdah/howdah.h>
#include <signal.h>
#include <stdio.h>

static gboolean
pass (HwOperation *operation, HwConnection *connection, const char *stage, GError **error)
{
  const char *gate = hw_json_get_string (hw_operation_get_parameters (operation), "gate");

  hw_operation_set_stage (operation, stage);
  return hw_connection_execute (connection, error,
                                "SELECT pg_advisory_xact_lock_shared (hashtext (concat (%V::text, "
                                "%V::text)))",
                                gate, stage);
}

static gboolean
note (HwOperation *operation, HwConnection *connection, int step, GError **error)
{
  return hw_connection_execute (connection, error, "INSERT INTO done VALUES (%V, %d)",
                                hw_operation_get_id (operation), step);
}

static gboolean
misbehave (HwOperation *operation, GError **error)
{
  const HwJson *parameters = hw_operation_get_parameters (operation);
  const char *code = hw_json_get_string (parameters, "fail");

  if (hw_json_as_boolean (hw_json_get (parameters, "crash")))
    (void) raise (SIGKILL);
  if (code == NULL)
    return TRUE;
  hw_fail (error, code, "Ask for something else.", "it was asked to fail");
  hw_error_set_detail (error, "line", hw_json_new_integer (7));
  return FALSE;
}

/* Commits step by step, and goes on from its checkpoint. */
static gboolean
run_steps (HwOperation *operation, GError **error)
{
  int steps =
      (int) hw_json_as_integer (hw_json_get (hw_operation_get_parameters (operation), "steps"), 0);
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);

  if (connection == NULL)
    return FALSE;
  for (int step = (int) hw_json_as_integer (hw_operation_get_checkpoint (operation), 0);
       step < steps; step++) {
    g_autofree char *stage = g_strdup_printf ("step_%d", step);
    g_autoptr (HwJson) next = hw_json_new_integer (step + 1);

    hw_operation_set_progress (operation, step, steps);
    if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error)
        || !note (operation, connection, step, error) || !pass (operation, connection, stage, error)
        || !hw_connection_commit (connection, error)
        || !hw_operation_save_checkpoint (operation, next, error))
      return FALSE;
  }
  if (!misbehave (operation, error))
    return FALSE;
  hw_operation_set_progress (operation, steps, steps);
  hw_operation_set_stage (operation, "ready");
  hw_json_set_integer (hw_operation_get_result (operation), "steps", steps);
  return TRUE;
}

/* All or nothing, in one transaction. */
static gboolean
run_load (HwOperation *operation, GError **error)
{
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);

  hw_operation_set_progress (operation, 1, 2);
  if (connection == NULL || !hw_connection_begin (connection, HW_ACCESS_WRITE, error)
      || !note (operation, connection, 0, error))
    return FALSE;
  hw_operation_set_detail (operation, "rows", hw_json_new_integer (1));
  if (!pass (operation, connection, "loading", error) || !misbehave (operation, error))
    return FALSE;
  hw_json_set_integer (hw_operation_get_result (operation), "rows", 1);
  return hw_operation_commit (operation, connection, error)
         && pass (operation, connection, "committed", error);
}

static gboolean
run_peek (HwOperation *operation, GError **error)
{
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);
  g_autoptr (HwResult) rows =
      connection != NULL
          ? hw_connection_query (connection, "SELECT * FROM done", HW_NO_PARAMETERS, error)
          : NULL;

  if (rows != NULL)
    hw_json_set (hw_operation_get_result (operation), "row", hw_result_get_object (rows, 0));
  return rows != NULL;
}

static void
clean_up (G_GNUC_UNUSED HwPlugin *plugin, const HwJson *description, const HwJson *parameters)
{
  const char *path = hw_json_get_string (parameters, "log");
  FILE *log = path != NULL ? fopen (path, "ae") : NULL;

  if (log == NULL)
    return;
  (void) fprintf (log, "%s %s\n", hw_json_get_string (description, "id"),
                  hw_json_get_string (description, "status"));
  (void) fclose (log);
}

static gboolean
jobs_start (HwCall *call, GError **error)
{
  HwOperationFlags flags =
      hw_call_get_boolean (call, "join") ? HW_OPERATION_JOIN : HW_OPERATION_DEFAULT;
  HwJson *operation = hw_plugin_start_operation_with_flags (
      hw_call_get_plugin (call), hw_call_get_project (call), hw_call_get_string (call, "kind"),
      flags, hw_call_get_string (call, "subject"), hw_call_get_arguments (call), NULL,
      hw_call_get_cancellable (call), error);

  return operation != NULL && hw_json_set (hw_call_get_result (call), "operation", operation);
}

static gboolean
jobs_hold (HwCall *call, GError **error)
{
  HwUnits units = hw_call_get_boolean (call, "graph") ? HW_UNITS_GRAPH : HW_UNITS_CONTEXT;

  return (hw_call_get_boolean (call, "already") ? hw_host_record_units : hw_host_reserve_units) (
      hw_call_get_host (call), hw_call_get_project (call), units,
      hw_call_get_string (call, "holder"), hw_call_get_integer (call, "count"),
      hw_call_get_cancellable (call), error);
}

static gboolean
run_command (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_parse (hw_command_get_argument (command, 1), -1, error);
  g_autoptr (HwJson) started = NULL, ended = NULL;

  if (arguments == NULL)
    return FALSE;
  started = hw_command_call (command, "jobs_start", hw_command_get_argument (command, 0), arguments,
                             HW_CONFIRM_IMPLIED, error);
  if (started == NULL)
    return FALSE;
  ended = hw_command_await_operation (command, hw_json_get (started, "operation"), error);
  if (ended == NULL)
    return FALSE;
  hw_command_print (command, ended, hw_json_get_string (ended, "id"));
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_add_operation_kind (plugin, "context", "steps", HW_OPERATION_DEFAULT, 0, run_steps,
                                clean_up);
  hw_plugin_add_operation_kind (plugin, "context", "sweep",
                                HW_OPERATION_EXCLUSIVE | HW_OPERATION_SHRINKS, 0, run_steps, NULL);
  hw_plugin_add_operation_kind (plugin, "import", "load", HW_OPERATION_LOCAL, 3, run_load,
                                clean_up);
  hw_plugin_add_operation_kind (plugin, "context", "peek", HW_OPERATION_DEFAULT, 0, run_peek, NULL);
  hw_plugin_add_operation_kind (plugin, "graph", "build", HW_OPERATION_DEFAULT, 0, run_steps, NULL);
  hw_plugin_add_operation_kind (plugin, "sync", "copy", HW_OPERATION_DEFAULT, 0, run_steps, NULL);
  hw_plugin_add_command (plugin, "job", "PROJECT JSON", "Run an operation", NULL, run_command);
  return TRUE;
}

static const HwHandler handlers[] = { { "jobs_start", jobs_start },
                                      { "jobs_hold", jobs_hold },
                                      { NULL, NULL } };

HW_DEFINE_PLUGIN (.name = "jobs", .get_resource = jobs_get_resource, .handlers = handlers,
                  .init = init)
