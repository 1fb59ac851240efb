#include "statistics.h"

/* Collections come and go, so at this size the counting begins anew. */
#define MAX_COUNTS 20000

static const char *const strategies[] = { "none", "exact",      "hnsw",      "hnsw+exact",
                                          "bm25", "exact+bm25", "hnsw+bm25", "hnsw+exact+bm25" };
static const char *const buckets[] = { "under_1ms", "under_10ms", "under_100ms", "under_1s",
                                       "1s_or_more" };

typedef struct {
  gint64 queries, candidates, microseconds;
} Count;

void
statistics_init (SearchStatistics *statistics)
{
  g_mutex_init (&statistics->mutex);
  statistics->counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  statistics->since = g_date_time_new_now_utc ();
}

void
statistics_clear (SearchStatistics *statistics)
{
  g_hash_table_unref (statistics->counts);
  g_date_time_unref (statistics->since);
  g_mutex_clear (&statistics->mutex);
}

static const char *
name_bucket (gint64 microseconds)
{
  gsize bucket = 0;

  for (gint64 bound = G_TIME_SPAN_MILLISECOND;
       microseconds >= bound && bucket + 1 < G_N_ELEMENTS (buckets); bound *= 10)
    bucket++;
  return buckets[bucket];
}

void
statistics_record (SearchStatistics *statistics, const char *collection_id, const char *tool,
                   const SearchTrace *trace, const GError *failure)
{
  gint64 microseconds = g_get_monotonic_time () - trace->began;
  const char *completion = failure == NULL                          ? "complete"
                           : hw_error_is (failure, HW_CODE_TIMEOUT) ? "timed_out"
                                                                    : "failed";
  g_autofree char *key = g_strjoin (" ", collection_id, tool, strategies[trace->methods],
                                    completion, name_bucket (microseconds), NULL);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&statistics->mutex);
  Count *count = g_hash_table_lookup (statistics->counts, key);

  if (count == NULL && g_hash_table_size (statistics->counts) == MAX_COUNTS) {
    g_hash_table_remove_all (statistics->counts);
    g_date_time_unref (statistics->since);
    statistics->since = g_date_time_new_now_utc ();
  }
  if (count == NULL) {
    count = g_new0 (Count, 1);
    g_hash_table_insert (statistics->counts, g_steal_pointer (&key), count);
  }
  count->queries++;
  count->candidates += trace->candidates;
  count->microseconds += microseconds;
}

HwJson *
statistics_describe (SearchStatistics *statistics, const char *collection_id,
                     const char *collection_name)
{
  static const char *const members[] = { "query_kind", "strategy", "completion", "latency_bucket" };
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&statistics->mutex);
  g_autoptr (GList) keys =
      g_list_sort (g_hash_table_get_keys (statistics->counts), (GCompareFunc) strcmp);
  g_autofree char *since = g_date_time_format_iso8601 (statistics->since);
  HwJson *description = hw_json_new_object (), *rows = hw_json_set_array (description, "rows");

  for (const GList *key = keys; key != NULL; key = key->next) {
    const Count *count = g_hash_table_lookup (statistics->counts, key->data);
    g_auto (GStrv) words = g_strsplit (key->data, " ", -1);
    gint64 mean = count->microseconds / count->queries;
    HwJson *row;

    if (strcmp (words[0], collection_id) != 0)
      continue;
    row = hw_json_append (rows, hw_json_new_object ());
    hw_json_set_string (row, "collection_name", collection_name);
    for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
      hw_json_set_string (row, members[i], words[i + 1]);
    hw_json_set_integer (row, "query_count", count->queries);
    hw_json_set_integer (row, "total_candidates", count->candidates);
    hw_json_set (row, "avg_latency_ms", hw_json_new_double ((double) mean / 1000));
  }
  hw_json_set_string (description, "since", since);
  return description;
}
