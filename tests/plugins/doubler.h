/* The interface that the fixture plugin offers and the consumer plugin uses. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 (*twice) (gint64 number);
} Doubler;
