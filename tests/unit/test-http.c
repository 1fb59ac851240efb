/* The decisions of the HTTP client that need no socket. */
#include "http/freshness.h"
#include "http/public-address.h"

static gboolean
is_public (const char *text)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (text);

  return hw_is_public_address (address);
}

static void
test_public_address (void)
{
  g_assert_true (is_public ("172.32.0.1"));
  g_assert_true (is_public ("::ffff:172.32.0.1"));
  g_assert_true (is_public ("2a00::1"));
  g_assert_false (is_public ("172.31.255.255"));
  g_assert_false (is_public ("127.0.0.1"));
  g_assert_false (is_public ("::1"));
  g_assert_false (is_public ("fd00::1"));
  g_assert_false (is_public ("::ffff:10.0.0.1"));
  g_assert_false (is_public ("64:ff9b::10.0.0.1"));
}

static void
test_freshness (void)
{
  g_assert_cmpint (hw_read_freshness (NULL, NULL), ==, -1);
  g_assert_cmpint (hw_read_freshness ("public, s-maxage=9", "3"), ==, -1);
  g_assert_cmpint (hw_read_freshness ("public, Max-Age=60", NULL), ==, 60);
  g_assert_cmpint (hw_read_freshness ("max-age=\"60\"", "15"), ==, 45);
  g_assert_cmpint (hw_read_freshness ("max-age=60", "90"), ==, 0);
  g_assert_cmpint (hw_read_freshness ("max-age=60, no-store", NULL), ==, 0);
  g_assert_cmpint (hw_read_freshness ("max-age", NULL), ==, 0);
  g_assert_cmpint (hw_read_freshness ("max-age=99999999999999999999", NULL), ==, G_MAXINT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/http/public-address", test_public_address);
  g_test_add_func ("/http/freshness", test_freshness);
  return g_test_run ();
}
