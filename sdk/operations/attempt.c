/* One attempt at an operation, as the function that runs it sees it. */
#include "private/operation-private.h"

static const HwOperationServices *
get_services (const HwOperation *operation)
{
  return operation->kind->plugin->host->operations;
}

HwPlugin *
hw_operation_get_plugin (HwOperation *operation)
{
  return operation->kind->plugin;
}

const char *
hw_operation_get_id (HwOperation *operation)
{
  return operation->id;
}

const HwProject *
hw_operation_get_project (HwOperation *operation)
{
  return operation->project;
}

const HwJson *
hw_operation_get_parameters (HwOperation *operation)
{
  return operation->parameters;
}

GCancellable *
hw_operation_get_cancellable (HwOperation *operation)
{
  return operation->cancellable;
}

HwConnection *
hw_operation_connect (HwOperation *operation, GError **error)
{
  return get_services (operation)->connect (operation, error);
}

void
hw_operation_set_stage (HwOperation *operation, const char *stage)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operation->mutex);

  g_return_if_fail (stage != NULL);

  g_free (operation->stage);
  operation->stage = g_strdup (stage);
}

void
hw_operation_set_progress (HwOperation *operation, gint64 processed, gint64 total)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operation->mutex);

  operation->processed = MAX (processed, 0);
  operation->total = total;
}

void
hw_operation_set_detail (HwOperation *operation, const char *key, HwJson *value)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operation->mutex);

  hw_json_set (operation->details, key, value);
}

const HwJson *
hw_operation_get_checkpoint (HwOperation *operation)
{
  return operation->checkpoint;
}

gboolean
hw_operation_save_checkpoint (HwOperation *operation, const HwJson *checkpoint, GError **error)
{
  return get_services (operation)->save_checkpoint (operation, checkpoint, error);
}

HwJson *
hw_operation_get_result (HwOperation *operation)
{
  return operation->result;
}

gboolean
hw_operation_commit (HwOperation *operation, HwConnection *connection, GError **error)
{
  return get_services (operation)->commit (operation, connection, error);
}
