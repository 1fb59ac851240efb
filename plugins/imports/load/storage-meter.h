/* Keeps a load within its project's storage. */
#pragma once

#include <howdah/howdah.h>

#define CODE_STORAGE_FULL "IMPORT_STORAGE_LIMIT_EXCEEDED"

typedef struct {
  HwOperation *operation;
  gboolean limited;
  gint64 until_next; /* how many more bytes may be sent before the project is measured again */
} StorageMeter;

/* Both fail if the project is full. */
gboolean storage_meter_measure (StorageMeter *meter, GError **error);
gboolean storage_meter_add (StorageMeter *meter, gsize bytes, GError **error);
/* After a rollback: gives back the room that its rows took in @table_sql, which may be NULL. */
void storage_meter_reclaim (const StorageMeter *meter, const char *table_sql);
