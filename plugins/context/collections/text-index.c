/* The index for BM25, in the project's database. PostgreSQL's text search splits and stems.
 *
 * Each row that has text is a document with a number that is never used again. For each term and
 * each block of numbers, one row of postings has an entry for every document with that term: 4
 * bytes of its number, 2 of the term's frequency and 2 of its length, all big-endian. A changed row
 * becomes a new document, and the old one is listed under the empty term until the index is
 * rebuilt. */
#include "collection.h"

#define BLOCK_DOCUMENTS 4096
/* PostgreSQL cannot hold the words of a much longer text. */
#define MAX_CHARACTERS 200000
#define MIN_DEAD_TO_REBUILD 1000

#define APPEND_ENTRIES                                                                             \
  "ON CONFLICT (term, block) DO UPDATE SET entries = old.entries || excluded.entries"

gboolean
text_index_create_tables (const Collection *collection, HwConnection *connection,
                          const Source *source, GError **error)
{
  if (!hw_connection_execute (
          connection, error,
          "CREATE TABLE %S (number integer PRIMARY KEY, length integer NOT NULL, "
          "text_hash bigint NOT NULL, %S, UNIQUE (%S))",
          collection->documents, source_key_definitions (source), source_keys (source, NULL)))
    return FALSE;
  if (!hw_connection_execute (
          connection, error,
          "CREATE TABLE %S (term text COLLATE \"C\", block integer, entries bytea NOT NULL, "
          "PRIMARY KEY (term, block))",
          collection->postings))
    return FALSE;
  return hw_connection_execute (
      connection, error, "ALTER TABLE %S ALTER entries SET STORAGE EXTERNAL", collection->postings);
}

/* Not TRUNCATE, which would keep searches waiting. The conditions always hold, but fail on another
 * table that has taken one of the names. */
gboolean
text_index_empty (const Collection *collection, HwConnection *connection, GError **error)
{
  return hw_connection_execute (
      connection, error,
      "WITH documents AS (DELETE FROM %S WHERE text_hash IS NOT NULL), postings AS (DELETE FROM %S "
      "WHERE entries IS NOT NULL) UPDATE " COLLECTIONS
      " SET document_count = 0, dead_document_count = 0, total_length = 0 WHERE id = %V",
      collection->documents, collection->postings, collection->id);
}

/* Sets *needs_rebuild if so many are dead that a new index would be better. */
static gboolean
remove_stale_documents (const Collection *collection, HwConnection *connection,
                        const Source *source, const HwJson *keys, gboolean *needs_rebuild,
                        GError **error)
{
  HwQuery *query = hw_query_new ("WITH gone AS (DELETE FROM %S AS d WHERE ", collection->documents);
  g_autoptr (HwResult) state = NULL;

  source_append_scope (source, query, "d", keys);
  hw_query_append (
      query,
      " AND NOT EXISTS (SELECT FROM %S AS s WHERE %S AND %S = d.text_hash) RETURNING number, "
      "length), "
      "listed AS (INSERT INTO %S AS old SELECT '', number / %d, string_agg (int4send (number) || "
      "int4send (0), '') "
      "FROM gone GROUP BY 2 " APPEND_ENTRIES ") UPDATE " COLLECTIONS
      " SET document_count = document_count - count, "
      "dead_document_count = dead_document_count + count, total_length = total_length - length "
      "FROM (SELECT count (*), coalesce (sum (length), 0) AS length FROM gone) AS sums WHERE id = "
      "%V "
      "RETURNING dead_document_count > greatest (%d, document_count / 4) AS worn",
      source->sql, source_join (source, "s", "d"), source_hash (source, collection->text_column),
      collection->postings, BLOCK_DOCUMENTS, collection->id, MIN_DEAD_TO_REBUILD);
  state = fetch (connection, query, error);
  *needs_rebuild =
      state != NULL && hw_result_count_rows (state) > 0 && hw_result_get_boolean (state, 0, "worn");
  return state != NULL;
}

static gboolean
add_documents (const Collection *collection, HwConnection *connection, const Source *source,
               const HwJson *keys, GError **error)
{
  const char *text = source_text (source, collection->text_column),
             *columns = source_keys (source, NULL);
  HwQuery *query = hw_query_new (
      "WITH fresh (%S, text_hash, words) AS MATERIALIZED (SELECT %S, %S, pg_catalog.to_tsvector "
      "(%V::regconfig, "
      "pg_catalog.left (%S, %d) COLLATE \"default\") FROM %S AS s WHERE %S <> '' AND NOT EXISTS "
      "(SELECT FROM %S AS d WHERE %S) AND ",
      columns, source_keys (source, "s"), source_hash (source, collection->text_column),
      collection->language, text, MAX_CHARACTERS, source->sql, text, collection->documents,
      source_join (source, "s", "d"));

  source_append_scope (source, query, "s", keys);
  hw_query_append (query,
                   "), numbered AS MATERIALIZED (SELECT *, ((SELECT last_document FROM " COLLECTIONS
                   " WHERE id = %V) + "
                   "row_number () OVER (ORDER BY %S))::integer AS number, (SELECT least (coalesce "
                   "(sum (cardinality (positions)), 0), "
                   "32767) FROM unnest (words))::smallint AS length FROM fresh), "
                   "documents AS (INSERT INTO %S SELECT number, length, text_hash, %S FROM "
                   "numbered ON CONFLICT DO NOTHING), "
                   "postings AS (INSERT INTO %S AS old SELECT lexeme COLLATE \"C\", number / %d, "
                   "string_agg (int4send (number) || "
                   "int2send (cardinality (positions)::smallint) || int2send (length), '') FROM "
                   "numbered, unnest (words) "
                   "GROUP BY 1, 2 " APPEND_ENTRIES ") UPDATE " COLLECTIONS
                   " SET last_document = last_document + count, "
                   "document_count = document_count + count, total_length = total_length + length "
                   "FROM (SELECT count (*), coalesce (sum (length), 0) AS length FROM numbered) AS "
                   "sums WHERE id = %V",
                   collection->id, columns, collection->documents, columns, collection->postings,
                   BLOCK_DOCUMENTS, collection->id);
  return execute (connection, query, error);
}

/* Rebuilding reads every row, which is too slow for a call to wait for. */
gboolean
text_index_refresh (const Collection *collection, HwConnection *connection, const Source *source,
                    const HwJson *keys, gboolean may_rebuild, GError **error)
{
  gboolean needs_rebuild;

  if (collection->text_column == NULL)
    return TRUE;
  if (source_require_column (source, collection->text_column, "indexing", CODE_SOURCE_UNAVAILABLE,
                             error)
      == NULL)
    return FALSE;
  if (!hw_connection_execute (
          connection, error,
          "SELECT set_config ('work_mem', '64MB', true), set_config ('jit', 'off', true)"))
    return FALSE;
  if (!remove_stale_documents (collection, connection, source, keys, &needs_rebuild, error))
    return FALSE;
  if (needs_rebuild && may_rebuild) {
    keys = NULL;
    if (!text_index_empty (collection, connection, error))
      return FALSE;
  }
  if (!add_documents (collection, connection, source, keys, error))
    return FALSE;
  if (keys != NULL)
    return TRUE;
  return hw_connection_execute (connection, error, "ANALYZE %S, %S", collection->documents,
                                collection->postings);
}
