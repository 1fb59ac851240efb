/* One attempt at an operation, as the function that runs it sees it. */
#include "internal.h"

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

HwJson *
hw_operation_get_result (HwOperation *operation)
{
  return operation->result;
}
