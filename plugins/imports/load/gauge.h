/* Keeps a load within its project's storage. */
#pragma once

#include <howdah/howdah.h>

#define CODE_STORAGE_FULL "IMPORT_STORAGE_LIMIT_EXCEEDED"

typedef struct {
  HwOperation *operation;
  gboolean limited;
  gint64 until_next; /* how many more bytes may be sent before the project is measured again */
} Gauge;

/* Both fail if the project is full. */
gboolean gauge_measure (Gauge *gauge, GError **error);
gboolean gauge_add (Gauge *gauge, gsize bytes, GError **error);
/* After a rollback: gives back the room that its rows took in @table_sql, which may be NULL. */
void gauge_reclaim (const Gauge *gauge, const char *table_sql);
