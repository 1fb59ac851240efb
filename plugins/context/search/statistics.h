/* Counts this process's searches, by collection and by how they went. It holds no query. */
#pragma once

#include <howdah/howdah.h>

typedef enum {
  METHOD_EXACT = 1 << 0,
  METHOD_INDEX = 1 << 1,
  METHOD_LEXICAL = 1 << 2,
} SearchMethods;

/* What one search did. */
typedef struct {
  gint64 began;
  SearchMethods methods;
  guint candidates;
} SearchTrace;

typedef struct {
  GMutex mutex;
  GHashTable *counts;
  GDateTime *since;
} SearchStatistics;

void statistics_init (SearchStatistics *statistics);
void statistics_clear (SearchStatistics *statistics);
void statistics_record (SearchStatistics *statistics, const char *collection_id, const char *tool,
                        const SearchTrace *trace, const GError *failure);
/* As HwContextInterface's count_queries. */
HwJson *statistics_describe (SearchStatistics *statistics, const char *collection_id,
                             const char *collection_name);
