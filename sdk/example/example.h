/* The interface "example", version 1, for other plugins. It may only ever grow at its end. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  /* Returns -1 with @error set if the table cannot be read. */
  gint64 (*count) (HwConnection *connection, const char *schema, const char *table, GError **error);
} ExampleInterface;
