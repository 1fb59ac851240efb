/* What the files that read a step share. */
#pragma once

#include "step.h"

#define CODE_DENIED "ROW_WRITE_PERMISSION_DENIED"

typedef struct {
  Session *session;
  Step *step;
  HwWriteEvents action;
  const HwJson *arguments;
} Reader;

/* Gives the step of an insert or an update its values, and its `returning`. */
gboolean reader_read_values (const Reader *reader, GError **error);
