/* The SDK against the real PostgreSQL that tests/run started. */
#include "private/pool-private.h"

#include <howdah/howdah.h>

typedef struct {
  HwConnection *connection;
} Fixture;

static void
change (HwConnection *connection, const char *sql)
{
  g_autoptr (GError) error = NULL;

  hw_result_free (hw_connection_write (connection, sql, HW_NO_PARAMETERS, &error));
  g_assert_no_error (error);
}

static void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  fixture->connection = hw_connection_open (g_getenv ("HOWDAH_TEST_DATABASE_URL"), NULL, &error);
  g_assert_no_error (error);
  change (fixture->connection, "DROP SCHEMA IF EXISTS unit CASCADE");
  change (fixture->connection,
          "CREATE SCHEMA unit CREATE TABLE k (id integer PRIMARY KEY, j jsonb)");
  change (fixture->connection,
          "INSERT INTO unit.k VALUES (1, '{\"a\":{\"b\":5}}'), (2, '{\"a\":{\"b\":\"5\"}}'), (3, "
          "'{\"a\":{\"b\":null}}'), (4, '{}'), (5, '{\"a\":{\"b\":[]}}')");
}

static void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  hw_connection_release (fixture->connection);
}

static void
assert_answer (HwConnection *connection, const HwQuery *query, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwResult) result = hw_connection_run (connection, query, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (hw_result_get_text_at (result, 0, 0), ==, expected);
}

static void
test_read_only (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const attempts[] = {
    "DELETE FROM unit.k", "WITH g AS (DELETE FROM unit.k RETURNING id) SELECT count(*) FROM g",
    "COMMIT; DELETE FROM unit.k"
  };
  g_autoptr (HwQuery) count = hw_query_new ("SELECT count(*) FROM unit.k");

  for (gsize i = 0; i < G_N_ELEMENTS (attempts); i++)
    g_assert_false (hw_connection_execute (fixture->connection, NULL, attempts[i]));
  assert_answer (fixture->connection, count, "5");
}

static void
test_failed_transaction (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (HwQuery) count = hw_query_new ("SELECT count(*) FROM unit.k");
  g_autoptr (GError) error = NULL;

  g_assert_true (hw_connection_begin (fixture->connection, HW_ACCESS_WRITE, NULL));
  change (fixture->connection, "INSERT INTO unit.k VALUES (6)");
  g_assert_false (
      hw_connection_execute (fixture->connection, &error, "INSERT INTO unit.k VALUES (%V)", "1"));
  g_assert_true (hw_error_has_sqlstate (error, "23505"));
  g_assert_cmpstr (hw_json_get_string (hw_error_get_details (error), "constraint"), ==, "k_pkey");
  g_assert_false (hw_connection_commit (fixture->connection, NULL));
  assert_answer (fixture->connection, count, "5");
}

static void
test_prepared_statements (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  for (guint columns = 2; columns <= 3; columns++) {
    g_autoptr (HwResult) result =
        hw_connection_query (fixture->connection, "SELECT * FROM unit.k", HW_NO_PARAMETERS, NULL);

    g_assert_cmpuint (hw_result_count_columns (result), ==, columns);
    change (fixture->connection, "ALTER TABLE unit.k ADD IF NOT EXISTS extra text");
  }
}

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

static void
test_streamed_types (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (HwQuery) query = hw_query_new (
      "SELECT '{low,NULL}'::unit.tide[] AS a, n::bigint AS a FROM generate_series(1, 1000) AS n");
  g_autoptr (HwPage) page = hw_page_new (1, 65536);
  g_autofree char *text = NULL;

  change (fixture->connection, "CREATE TYPE unit.tide AS ENUM ('low')");
  g_assert_true (hw_connection_stream (fixture->connection, query, add_row, page, NULL));
  text = hw_json_to_string (hw_page_get_items (page), HW_JSON_COMPACT);
  g_assert_cmpstr (text, ==, "[{\"a\":[\"low\",null],\"a_2\":\"1\"}]");
  g_assert_true (hw_page_has_more (page));
}

typedef struct {
  const HwColumn *column;
  const HwJson *path;
} Key;

static const HwColumn *
resolve_path (G_GNUC_UNUSED const char *name, const HwJson **path, gpointer key,
              G_GNUC_UNUSED GError **error)
{
  *path = ((Key *) key)->path;
  return ((Key *) key)->column;
}

static void
test_json_path_filters (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const cases[][2] = {
    { "\"match\":5", "1" },
    { "\"match\":\"5\"", "2" },
    { "\"match\":{\"any\":[5,\"5\"]}", "1,2" },
    { "\"match\":{\"except\":[5]}", "2,5" },
    { "\"range\":{\"lt\":9}", "1" },
    { "\"range\":{\"gte\":\"0\"}", "2" },
    { "\"is_null\":true", "3,4" },
    { "\"is_null\":false", "1,2,5" },
    { "\"is_empty\":true", "5" },
  };
  g_autoptr (HwTable) table = hw_table_describe (fixture->connection, "unit", "k", NULL);
  g_autoptr (HwJson) path = hw_json_parse ("[\"a\",\"b\"]", -1, NULL);
  Key key = { hw_table_find_column (table, "j"), path };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strdup_printf ("{\"must\":[{\"key\":\"b\",%s}]}", cases[i][0]);
    g_autoptr (HwJson) filter = hw_json_parse (text, -1, NULL);
    g_autoptr (HwQuery) query =
        hw_query_new ("SELECT string_agg(id::text, ',' ORDER BY id) FROM unit.k WHERE ");

    g_assert_true (hw_filter_append (query, filter, "filter", resolve_path, &key, NULL));
    assert_answer (fixture->connection, query, cases[i][1]);
  }
}

static void
skip_without_server (void)
{
  g_test_skip ("HOWDAH_TEST_DATABASE_URL names no database; ./dev test starts one");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  if (g_getenv ("HOWDAH_TEST_DATABASE_URL") == NULL) {
    g_test_add_func ("/connection/all", skip_without_server);
    return g_test_run ();
  }
  g_test_add ("/connection/read-only", Fixture, NULL, set_up, test_read_only, tear_down);
  g_test_add ("/connection/failed-transaction", Fixture, NULL, set_up, test_failed_transaction,
              tear_down);
  g_test_add ("/connection/prepared-statements", Fixture, NULL, set_up, test_prepared_statements,
              tear_down);
  g_test_add ("/connection/streamed-types", Fixture, NULL, set_up, test_streamed_types, tear_down);
  g_test_add ("/connection/json-path-filters", Fixture, NULL, set_up, test_json_path_filters,
              tear_down);
  return g_test_run ();
}
