/* A person's blocking calls, run on GIO's threads. */
#include "howdah-json-glib.h"

typedef struct {
  const HwPerson *person;
  char *tool;
  HwJson *arguments;
} Call;

static void
free_call (gpointer data)
{
  Call *call = data;

  g_free (call->tool);
  hw_json_free (call->arguments);
  g_free (call);
}

static void
return_value (GTask *task, const HwJson *value)
{
  GError *error = NULL;
  JsonNode *node = hw_json_to_node (value, &error);

  if (node == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, node, (GDestroyNotify) json_node_unref);
}

static void
call_in_thread (GTask *task, G_GNUC_UNUSED gpointer source, gpointer data,
                GCancellable *cancellable)
{
  const Call *call = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) result = NULL;

  if (g_task_return_error_if_cancelled (task))
    return;
  result = hw_person_call (call->person, call->tool, call->arguments, cancellable, &error);
  if (result != NULL)
    return_value (task, result);
  else if (hw_error_is (error, HW_CODE_CANCELLED))
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "%s", error->message);
  else
    g_task_return_error (task, g_steal_pointer (&error));
}

void
hw_person_call_async (const HwPerson *person, const char *tool, JsonNode *arguments,
                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  Call *call;

  g_return_if_fail (person != NULL && tool != NULL);

  task = g_task_new (NULL, cancellable, callback, data);
  g_task_set_source_tag (task, hw_person_call_async);
  /* GTask would replace the result of a committed write with an error. */
  g_task_set_check_cancellable (task, FALSE);

  call = g_new0 (Call, 1);
  call->person = person;
  call->tool = g_strdup (tool);
  g_task_set_task_data (task, call, free_call);
  if (arguments != NULL)
    call->arguments = hw_json_from_node (arguments, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_run_in_thread (task, call_in_thread);
}

JsonNode *
hw_person_call_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_async_result_is_tagged (result, hw_person_call_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
list_tools_in_thread (GTask *task, G_GNUC_UNUSED gpointer source, gpointer person,
                      G_GNUC_UNUSED GCancellable *cancellable)
{
  g_autoptr (HwJson) tools = hw_person_list_tools (person);

  return_value (task, tools);
}

void
hw_person_list_tools_async (const HwPerson *person, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (person != NULL);

  task = g_task_new (NULL, cancellable, callback, data);
  g_task_set_source_tag (task, hw_person_list_tools_async);
  g_task_set_task_data (task, (gpointer) person, NULL);
  g_task_run_in_thread (task, list_tools_in_thread);
}

JsonNode *
hw_person_list_tools_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_async_result_is_tagged (result, hw_person_list_tools_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}
