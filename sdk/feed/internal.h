/* What the files of the change feed share. Its logic is in SQL, under migrations/, where it runs
 * with no Howdah and keeps its plans behind a pooler. */
#pragma once

#include <howdah/howdah.h>

struct HwFeed {
  HwTable *table;
  GStrv key;
  char *id;
  char *epoch;
  /* Whether the key's text is the same under all settings. */
  gboolean plain;
};

const char *hw_feed_get_sql (const char *file);
/* The literal of a text array; NULL for NULL. */
char *hw_feed_format_array (const char *const *texts);
