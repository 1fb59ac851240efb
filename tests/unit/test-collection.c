/* A collection's record, as release 1.1 stored it. */
#include "collections/record.h"

/* In these texts an apostrophe stands for a quote. */
#define OWN_VECTORS                                                                                \
  "{'schema_name': 'shop', 'table_name': 'items', 'source_mode': 'existing',"                      \
  " 'owns_source_table': false, 'source_key_column': 'region', 'source_key_type': 'text',"         \
  " 'source_key_columns': ['region', 'number'], 'default_vector_name': 'image',"                   \
  " 'vectors': [{'id': 'v1', 'name': 'image', 'column_name': 'picture', 'dimensions': 3000,"       \
  "   'metric': 'inner_product', 'half': false, 'owns_vector_column': false,"                      \
  "   'index_kind': 'hnsw', 'owns_index': true, 'index_name': 'howdah_context_v1'},"               \
  "  {'id': 'v2', 'name': 'words', 'column_name': 'words', 'dimensions': 3, 'metric': 'l1',"       \
  "   'half': true, 'owns_vector_column': false, 'index_kind': 'hnsw', 'owns_index': false,"       \
  "   'index_name': 'mine'}],"                                                                     \
  " 'filters': [{'key': 'size', 'kind': 'jsonb_path', 'column': 'facts', 'path': ['a', 'b'],"      \
  "   'source_column': 'facts', 'source_path': ['a', 'b']}],"                                      \
  " 'text_column': 'content', 'language': 'german', 'result_columns': ['title'],"                  \
  " 'max_search_limit': 50, 'follow_source': true, 'fold_chunks': false}"
#define NEW_TABLE                                                                                  \
  "{'schema_name': 'public', 'table_name': 'notes', 'source_mode': 'new_table',"                   \
  " 'owns_source_table': true, 'source_key_column': 'id', 'source_key_type': 'text',"              \
  " 'source_key_columns': ['id'], 'content_column': 'body', 'metadata_column': 'facts',"           \
  " 'vectors': [{'id': 'v1', 'name': 'embedding', 'column_name': 'embedding', 'dimensions': 3,"    \
  "   'metric': 'l2', 'owns_vector_column': true, 'index_kind': 'none', 'owns_index': false}],"    \
  " 'default_vector_name': 'embedding', 'filters': [], 'language': 'english',"                     \
  " 'result_columns': [], 'max_search_limit': 1000, 'follow_source': false, 'fold_chunks': false}"
#define OVER_EMBEDDINGS                                                                            \
  "{'schema_name': 'polygres_embeddings', 'table_name': 'embeddings_4', 'configuration_id': 'c4'," \
  " 'source_mode': 'existing', 'owns_source_table': false, 'source_key_column': 'id',"             \
  " 'source_key_type': 'bigint', 'source_key_columns': ['id'],"                                    \
  " 'vectors': [{'id': 'v1', 'name': 'embedding', 'column_name': 'embedding', 'dimensions': 384,"  \
  "   'metric': 'cosine', 'half': false, 'owns_vector_column': false, 'index_kind': 'none',"       \
  "   'owns_index': false}],"                                                                      \
  " 'filters': [{'key': 'source_key', 'kind': 'column', 'column': 'source_key',"                   \
  "   'source_column': 'slug'}],"                                                                  \
  " 'default_vector_name': 'embedding', 'text_column': 'content', 'language': 'english',"          \
  " 'result_columns': ['content'], 'max_search_limit': 1000, 'follow_source': true,"               \
  " 'fold_chunks': true}"

static HwJson *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  g_autoptr (GError) error = NULL;
  HwJson *value = hw_json_parse (json, -1, &error);

  g_assert_no_error (error);
  return value;
}

/* As find-collections.sql does, it adds the row's other @columns to the definition. */
static void
read_record (Collection *collection, const char *definition, const char *columns)
{
  HwJson *record = parse (definition);
  g_autoptr (HwJson) others = parse (columns);

  hw_json_merge (record, others);
  collection_read (collection, record);
}

static void
test_round_trip (gconstpointer definition)
{
  g_auto (Collection) collection = { 0 };
  g_autoptr (HwJson) stored = parse (definition);
  g_autoptr (HwJson) written = NULL;
  g_autofree char *expected = hw_json_to_string (stored, HW_JSON_CANONICAL);
  g_autofree char *actual = NULL;

  read_record (&collection, definition, "{'id': 'a', 'number': 1, 'status': 'ready'}");
  written = collection_write_definition (&collection);
  actual = hw_json_to_string (written, HW_JSON_CANONICAL);
  g_assert_cmpstr (actual, ==, expected);
}

static void
test_own_vectors (void)
{
  g_auto (Collection) collection = { 0 };

  read_record (&collection, OWN_VECTORS,
               "{'number': 7, 'status': 'deleting', 'mapped_point_count': 0}");
  g_assert_cmpint (collection.status, ==, COLLECTION_DELETING);
  g_assert_true (collection.built);
  g_assert_false (collection.marked);
  g_assert_cmpstr (collection.points, ==, "howdah.context_points_7");
  g_assert_cmpstr (collection.table, ==, "items");
  g_assert_cmpstr (collection.text_column, ==, "content");
  g_assert_null (collection.embeddings);
  g_assert_cmpstr (metric_operator (collection.vectors[0].metric), ==, "<#>");
  g_assert_cmpint (collection.vectors[0].index, ==, INDEX_OWNED);
  g_assert_cmpint (collection.vectors[1].index, ==, INDEX_BORROWED);
  g_assert_true (is_indexed_by_halves (&collection.vectors[0]));
}

static void
test_source_of_embeddings (void)
{
  g_auto (Collection) collection = { 0 };

  read_record (&collection, OVER_EMBEDDINGS,
               "{'number': 2, 'status': 'stale', 'configuration': {'number': 4, 'revision': 'r',"
               " 'settings': {'source_schema': 'blog', 'source_table': 'posts', 'mode': 'manual',"
               " 'source_text_column': 'body', 'source_key_columns': ['slug'],"
               " 'chunking': {'mode': 'off'}}}}");
  g_assert_false (collection.built);
  g_assert_cmpstr (collection.chunks, ==, "polygres_embeddings.embeddings_4");
  g_assert_cmpstr (collection.schema, ==, "blog");
  g_assert_cmpstr (collection.text_column, ==, "body");
  g_assert_cmpstr (hw_json_string_at (collection.key_columns, 0), ==, "slug");
  g_assert_cmpint (collection.embeddings->mode, ==, EMBEDDING_MANUAL);
  g_assert_cmpint (collection.embeddings->chunking.mode, ==, CHUNKING_OFF);
}

/* A later release may have written it, and such a collection must not be searched. */
static void
test_unknown_status (void)
{
  g_auto (Collection) collection = { 0 };

  read_record (&collection, NEW_TABLE, "{'status': 'migrating'}");
  g_assert_cmpint (collection.status, ==, COLLECTION_STALE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/collection/round-trip/own-vectors", OWN_VECTORS, test_round_trip);
  g_test_add_data_func ("/collection/round-trip/new-table", NEW_TABLE, test_round_trip);
  g_test_add_data_func ("/collection/round-trip/embeddings", OVER_EMBEDDINGS, test_round_trip);
  g_test_add_func ("/collection/own-vectors", test_own_vectors);
  g_test_add_func ("/collection/source-of-embeddings", test_source_of_embeddings);
  g_test_add_func ("/collection/unknown-status", test_unknown_status);
  return g_test_run ();
}
