/* Counts this process's searches, by collection and by how they went. It holds no query. */
#pragma once

#include <howdah/howdah.h>

typedef enum {
  WAY_EXACT = 1 << 0,
  WAY_INDEX = 1 << 1,
  WAY_WORDS = 1 << 2,
} Ways;

/* What one search did. */
typedef struct {
  gint64 began;
  Ways ways;
  guint candidates;
} Effort;

typedef struct {
  GMutex mutex;
  GHashTable *counts;
  GDateTime *since;
} SearchTally;

void tally_init (SearchTally *tally);
void tally_clear (SearchTally *tally);
void tally_note (SearchTally *tally, const char *collection_id, const char *tool,
                 const Effort *effort, const GError *failure);
/* As HwContextInterface's count_queries. */
HwJson *tally_describe (SearchTally *tally, const char *collection_id, const char *collection_name);
