/* What the operator chose. Whatever is left unset is worked out from the file. */
#pragma once

#include <howdah/howdah.h>

typedef enum {
  MODE_CREATE,
  MODE_APPEND,
  MODE_REPLACE,
} Mode;

/* The strings and arrays are borrowed from the arguments. */
typedef struct {
  const char *filename;
  const char *schema;
  const char *table;
  Mode mode;
  const HwJson *key;
  const HwJson *columns; /* of {source, target?, type?, ignore?} */

  const char *format;
  const char *encoding;
  const char *sheet;
  char delimiter;
  char quote;
  char escape;
  gboolean no_header;
  guint64 header_line;
  guint64 last_line;
  gboolean pad_rows;
  gboolean verbatim;

  guint marks;  /* the decimal marks that may be meant */
  guint orders; /* the orders of day, month and year that may be meant */
  gboolean allow_rounding;
  const char *time_zone;
  const HwJson *null_values;
} Options;

gboolean options_read (Options *options, const HwJson *arguments, GError **error);
