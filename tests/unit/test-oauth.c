/* How the oauth plugin reads parameters, and where it lets a browser go. */
#include "fields.h"
#include "urls.h"

static gboolean
parses (const char *text)
{
  g_autoptr (Fields) fields = fields_new ();

  return fields_parse (fields, text, -1, NULL);
}

static void
test_fields (void)
{
  g_autoptr (Fields) fields = fields_new ();

  g_assert_true (fields_parse (fields, "a=x+y%26&empty=&list[]=1&list[]=2", -1, NULL));
  g_assert_cmpstr (fields_get (fields, "a"), ==, "x y&");
  g_assert_null (fields_get (fields, "empty"));
  g_assert_true (fields_have (fields, "list[]", "2"));
  g_assert_false (parses ("a=1&a=2"));
  g_assert_false (parses ("a=%ff"));
  g_assert_false (parses ("a"));
}

static void
test_usable_redirects (void)
{
  char editor[] = "editor";
  char *schemes[] = { editor, NULL };

  g_assert_true (redirect_is_usable ("https://app.example/back", schemes));
  g_assert_true (redirect_is_usable ("http://[::1]:1/back", schemes));
  g_assert_true (redirect_is_usable ("editor://back", schemes));
  g_assert_false (redirect_is_usable ("other://back", schemes));
  g_assert_false (redirect_is_usable ("http://app.example/back", schemes));
  g_assert_false (redirect_is_usable ("https://user@app.example/", schemes));
  g_assert_false (redirect_is_usable ("https://app.example/#part", schemes));
  g_assert_false (redirect_is_usable ("https://%61pp.example/", schemes));
  g_assert_false (redirect_is_usable (NULL, schemes));
}

static void
test_matching_redirects (void)
{
  g_assert_true (redirect_matches ("http://127.0.0.1:1/back", "http://127.0.0.1:2/back"));
  g_assert_false (redirect_matches ("http://127.0.0.1:1/back", "http://localhost:1/back"));
  g_assert_false (redirect_matches ("http://127.0.0.1:1/back", "http://127.0.0.1:1/back?x=1"));
  g_assert_false (redirect_matches ("https://app.example:1/", "https://app.example:2/"));
}

static void
test_origin (void)
{
  g_autofree char *usual = url_dup_origin ("https://DB.example:443/howdah");
  g_autofree char *other = url_dup_origin ("http://[::1]:8080");

  g_assert_cmpstr (usual, ==, "https://db.example");
  g_assert_cmpstr (other, ==, "http://[::1]:8080");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/oauth/fields", test_fields);
  g_test_add_func ("/oauth/usable-redirects", test_usable_redirects);
  g_test_add_func ("/oauth/matching-redirects", test_matching_redirects);
  g_test_add_func ("/oauth/origin", test_origin);
  return g_test_run ();
}
