/* BM25 over the index of collections/text-index.c. Any of the query's terms may match. */
#include "search.h"

#include <math.h>

#define SATURATION 1.2
#define LENGTH_WEIGHT 0.75
#define ENTRY_DIGITS 16 /* an entry's 8 bytes, in hex */
#define N_BUCKETS 1024

typedef struct {
  guint32 document;
  guint16 frequency, length;
} Entry;

typedef struct {
  guint32 document;
  float score;
} Candidate;

/* The scores of the documents from @first on. That of a dead one is below zero. */
typedef struct {
  double count, total_length;
  guint32 first, span;
  float *scores;
} ScoreTable;

gboolean
lexical_check (const Search *search, const char *column, GError **error)
{
  const Collection *collection = &search->collection;

  if (collection->text_column == NULL)
    return hw_fail (error, "CONTEXT_TEXT_COLUMN_REQUIRED",
                    "Give it one with update_context_collection.",
                    "the collection %s has no text_column", collection->name);
  if (column != NULL && strcmp (column, collection->defined_text_column) != 0
      && strcmp (column, collection->text_column) != 0)
    return hw_fail_field (error, "CONTEXT_TEXT_COLUMN_INVALID", "text_column",
                          "Use that one, or change it with update_context_collection.",
                          "only column \"%s\" is indexed for words",
                          collection->defined_text_column);
  return source_require_column (&search->source, collection->text_column, "searching",
                                CODE_SOURCE_UNAVAILABLE, error)
         != NULL;
}

static inline Entry
read_entry (const char *hex)
{
  guint64 bits = 0;

  for (int i = 0; i < ENTRY_DIGITS; i++)
    bits = bits << 4 | ((hex[i] & 0xF) + 9 * (hex[i] >> 6));
  return (Entry){ (guint32) (bits >> 32), (guint16) (bits >> 16), (guint16) bits };
}

static void
add_term (ScoreTable *table, const char *hex, gboolean dead)
{
  gsize count = strlen (hex) / ENTRY_DIGITS, living = 0;
  g_autofree Entry *entries = g_new (Entry, count);
  double mean_length = MAX (table->total_length, 1) / MAX (table->count, 1), rarity;

  for (gsize i = 0; i < count; i++) {
    Entry entry = read_entry (hex + i * ENTRY_DIGITS);

    entry.document -= table->first;
    if (entry.document < table->span && dead)
      table->scores[entry.document] = -1;
    else if (entry.document < table->span && table->scores[entry.document] >= 0)
      entries[living++] = entry;
  }
  rarity = log (1 + (table->count - (double) living + 0.5) / ((double) living + 0.5));
  for (const Entry *entry = entries; entry < entries + living; entry++)
    table->scores[entry->document] +=
        (float) (rarity * entry->frequency * (SATURATION + 1)
                 / (entry->frequency
                    + SATURATION
                          * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * entry->length / mean_length)));
}

static gboolean
take_hidden (const HwResult *result, guint row, gpointer data)
{
  ScoreTable *table = data;
  guint32 document = (guint32) hw_result_get_integer (result, row, "number") - table->first;

  if (document < table->span && table->scores[document] >= 0) {
    table->scores[document] = -1;
    table->count--;
    table->total_length -= (double) hw_result_get_integer (result, row, "length");
  }
  return TRUE;
}

/* A word's rarity would tell how many of the rows that a policy hides have it. */
static gboolean
leave_out_hidden (const Search *search, ScoreTable *table, GError **error)
{
  const Source *source = &search->source;

  return search_stream (search,
                        hw_query_new ("SELECT number, length FROM %S AS d WHERE NOT EXISTS "
                                      "(SELECT FROM %S AS s WHERE %S)",
                                      search->collection.documents, source->sql,
                                      source_join (source, "s", "d")),
                        take_hidden, table, error);
}

/* The counts come with the postings, so that both are of one moment. The dead come first. */
static gboolean
score_documents (const Search *search, const char *text, ScoreTable *table, GError **error)
{
  const Collection *collection = &search->collection;
  g_autofree char *sql = g_strdup_printf (
      "SELECT term, document_count, total_length, last_document, dead_document_count, "
      "pg_catalog.row_security_active ($4::text) AS guarded, "
      "(SELECT pg_catalog.encode (string_agg (entries, ''), 'hex') FROM %s AS stored WHERE "
      "stored.term = wanted.term COLLATE \"C\") AS entries "
      "FROM " COLLECTIONS ", unnest (''::text || pg_catalog.tsvector_to_array "
      "(pg_catalog.to_tsvector ($1::regconfig, $2))) AS wanted (term) "
      "WHERE id = $3",
      collection->postings);
  g_autoptr (HwResult) terms = hw_connection_query (
      search->connection, sql,
      HW_PARAMETERS (collection->language, text, collection->id, search->source.sql), error);

  if (terms == NULL || hw_result_count_rows (terms) == 0)
    return terms != NULL;
  table->count = (double) hw_result_get_integer (terms, 0, "document_count");
  table->total_length = (double) hw_result_get_integer (terms, 0, "total_length");
  table->span =
      (guint32) (table->count + (double) hw_result_get_integer (terms, 0, "dead_document_count"));
  table->first = (guint32) hw_result_get_integer (terms, 0, "last_document") + 1 - table->span;
  table->scores = g_new0 (float, table->span);
  if (hw_result_get_boolean (terms, 0, "guarded") && !leave_out_hidden (search, table, error))
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (terms); row++)
    add_term (table, hw_result_get_text (terms, row, "entries") ?: "",
              *hw_result_get_text (terms, row, "term") == '\0');
  return TRUE;
}

static int
compare_candidates (gconstpointer first, gconstpointer second)
{
  const Candidate *one = first, *other = second;

  if (one->score != other->score)
    return one->score > other->score ? -1 : 1;
  return (one->document > other->document) - (one->document < other->document);
}

/* A histogram finds the score that enough documents reach, so that only those are sorted. */
static GArray *
select_best (const ScoreTable *table, guint count)
{
  GArray *best = g_array_new (FALSE, FALSE, sizeof (Candidate));
  guint buckets[N_BUCKETS + 1] = { 0 }, lowest = N_BUCKETS;
  float highest = 0;

  for (guint32 i = 0; i < table->span; i++)
    highest = MAX (highest, table->scores[i]);
  for (guint32 i = 0; i < table->span; i++)
    if (table->scores[i] > 0)
      buckets[(guint) (table->scores[i] / highest * N_BUCKETS)]++;
  for (guint reached = buckets[lowest]; reached < count && lowest > 0;)
    reached += buckets[--lowest];
  for (guint32 i = 0; i < table->span; i++)
    if (table->scores[i] > 0 && (guint) (table->scores[i] / highest * N_BUCKETS) >= lowest)
      g_array_append_vals (best, &(Candidate){ table->first + i, table->scores[i] }, 1);
  g_array_sort (best, compare_candidates);
  return g_array_set_size (best, MIN (best->len, count));
}

/* Keeps the documents that are points, and whose rows still have the text that was indexed. */
static Lane *
find_points (const Search *search, const ScoreTable *table, const GArray *best,
             const HwJson *filter, GError **error)
{
  const Source *source = &search->source;
  g_autoptr (GString) numbers = g_string_new ("{");
  g_autoptr (Lane) lane = lane_new (FALSE);
  g_autoptr (HwQuery) query = hw_query_new (
      "SELECT DISTINCT ON (d.number) p.point_id, %S, d.number", source_key_text (source, "p"));

  for (guint i = 0; i < best->len; i++)
    g_string_append_printf (numbers, "%s%u", i > 0 ? "," : "",
                            g_array_index (best, Candidate, i).document);
  if (!search_append_from (search, query, filter, error))
    return NULL;
  hw_query_append (query,
                   " JOIN %S AS d ON %S AND CASE WHEN d.text_hash = %S THEN true END WHERE "
                   "d.number = ANY (%V) ORDER BY d.number, p.point_id",
                   search->collection.documents, source_join (source, "s", "d"),
                   source_hash (source, search->collection.text_column),
                   g_string_append_c (numbers, '}')->str);
  if (!search_stream (search, g_steal_pointer (&query), lane_add_row, lane, error))
    return NULL;
  for (guint i = 0; i < lane->hits->len; i++) {
    lane_get (lane, i)->score = table->scores[(guint32) lane_get (lane, i)->score - table->first];
    lane_get (lane, i)->any_chunk = search->collection.chunks != NULL;
  }
  lane_sort (lane);
  return g_steal_pointer (&lane);
}

Lane *
lexical_search (const Search *search, const char *text, const HwJson *filter, guint limit,
                GError **error)
{
  ScoreTable table = { 0 };
  gboolean filled = score_documents (search, text, &table, error);
  g_autofree float *scores = table.scores;

  for (guint depth = limit; filled; depth *= 8) {
    g_autoptr (GArray) best = select_best (&table, depth);
    g_autoptr (Lane) lane = find_points (search, &table, best, filter, error);

    search->trace->methods |= METHOD_LEXICAL;
    search->trace->candidates += best->len;
    if (lane != NULL)
      lane_cut (lane, limit);
    if (lane == NULL || lane->hits->len == limit || best->len < depth)
      return g_steal_pointer (&lane);
  }
  return NULL;
}

static gboolean
take_chunk (const HwResult *result, guint row, gpointer lane)
{
  gint64 first = g_ascii_strtoll (hw_result_get_text_at (result, row, 0), NULL, 10);

  for (guint i = 0; i < ((Lane *) lane)->hits->len; i++)
    if (lane_get (lane, i)->any_chunk && lane_get (lane, i)->point == first)
      lane_get (lane, i)->point =
          g_ascii_strtoll (hw_result_get_text_at (result, row, 1), NULL, 10);
  return TRUE;
}

gboolean
lexical_choose_chunks (const Search *search, Lane *lane, const char *text, GError **error)
{
  const Collection *collection = &search->collection;
  const char *language = collection->language, *join = source_join (&search->source, "p", "one");
  g_autoptr (HwJson) ids = hw_json_new_array ();
  g_autofree char *list = NULL;

  for (guint i = 0; i < lane->hits->len; i++)
    if (lane_get (lane, i)->any_chunk)
      hw_json_append (ids, hw_json_new_integer (lane_get (lane, i)->point));
  if (hw_json_length (ids) == 0)
    return TRUE;
  list = format_ids (ids);
  return search_stream (
      search,
      hw_query_new ("SELECT one.point_id, best.point_id FROM %S AS one, LATERAL (SELECT p.point_id "
                    "FROM %S AS p "
                    "JOIN %S AS c ON c.id = p.chunk_id WHERE %S AND p.active ORDER BY "
                    "pg_catalog.length (pg_catalog.ts_filter ("
                    "pg_catalog.setweight (pg_catalog.to_tsvector (%V::regconfig, c.content), 'A', "
                    "(SELECT pg_catalog.tsvector_to_array (pg_catalog.to_tsvector (%V::regconfig, "
                    "%V)))), '{a}')) DESC, "
                    "p.point_id LIMIT 1) AS best WHERE one.point_id = ANY (%V) "
                    "AND EXISTS (SELECT FROM %S AS p WHERE %S AND p.point_id <> one.point_id)",
                    collection->points, collection->points, collection->chunks, join, language,
                    language, text, list, collection->points, join),
      take_chunk, lane, error);
}
