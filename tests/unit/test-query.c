/* What the database layer does without a database: SQL text and URLs. */
#include "private/pool-private.h"

#include <howdah/howdah.h>

static void
test_quoting (void)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT %I, %V", "a\"; DROP %V", "x'y");

  hw_query_append (query, ", %L, %V, %d %% %S", "it's \\", NULL, -3, "two");
  g_assert_cmpstr (hw_query_get_sql (query), ==,
                   "SELECT \"a\"\"; DROP %V\", $1, E'it''s \\\\', $2, -3 % two");
}

static void
test_urls (void)
{
  g_autofree char *from_fields =
      hw_url_change ("host=db user=me password='a@b/c#d%e:f ?' sslmode=require", NULL, "dbname",
                     "my db", "port", NULL, NULL);
  g_autofree char *socket = hw_url_change ("postgresql:///app?host=/run/postgresql", NULL, NULL);

  g_assert_cmpstr (from_fields, ==,
                   "postgresql://me:a%40b%2Fc%23d%25e%3Af%20%3F@db/my%20db?sslmode=require");
  g_assert_cmpstr (socket, ==, "postgresql:///app?host=%2Frun%2Fpostgresql");
  g_assert_true (hw_url_check ("postgresql://db/app?user=me@example.org", NULL));
}

static void
test_bad_urls (void)
{
  static const char *const urls[] = {
    "postgresql://me:hunter@two@db/app", "postgresql://me:hunter/two@db/app",
    "postgresql://me:hunter%zz@db/app",  "postgresql://me:a@hunter/c#d%e:f ?@db/app",
    "mysql://me:hunter@db/app",          "password=a hunter",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (urls); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_false (hw_url_check (urls[i], &error));
    g_assert_null (strstr (error->message, "hunter"));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/query/quoting", test_quoting);
  g_test_add_func ("/query/urls", test_urls);
  g_test_add_func ("/query/bad-urls", test_bad_urls);
  return g_test_run ();
}
