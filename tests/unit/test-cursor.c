/* Cursors: what they keep, and what they refuse. */
#include <howdah/howdah.h>

static char *
encode (const char *scope, const char *position_text)
{
  g_autoptr (HwJson) position = hw_json_parse (position_text, -1, NULL);

  return hw_cursor_encode (scope, position);
}

static void
assert_refused (const char *scope, const char *cursor)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_cursor_decode (scope, cursor, &error));
  g_assert_true (hw_error_is (error, HW_CODE_CURSOR));
  g_assert_cmpstr (hw_json_get_string (hw_error_get_details (error), "field"), ==, "cursor");
}

static void
test_positions (void)
{
  static const char *const positions[] = {
    "0",
    "null",
    "\"\"",
    "[\"é\",null]",
    "[18446744073709551616,1.50]",
    "{\"b\":\"\\u0000\",\"a\":\"~~~~~~\"}",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (positions); i++) {
    g_autofree char *cursor = encode ("scope", positions[i]);
    g_autoptr (HwJson) decoded = hw_cursor_decode ("scope", cursor, NULL);
    g_autofree char *text = hw_json_to_string (decoded, HW_JSON_COMPACT);

    g_assert_nonnull (decoded);
    g_assert_cmpstr (text, ==, positions[i]);
    g_assert_true (g_regex_match_simple ("^[A-Za-z0-9_-]+$", cursor, 0, 0));
  }
}

static void
test_scope (void)
{
  g_autofree char *cursor = encode ("scope", "1");

  assert_refused ("another", cursor);
  assert_refused ("scop", cursor);
  assert_refused ("", cursor);
}

static void
test_damage (void)
{
  g_autofree char *cursor = encode ("scope", "[\"é\",null]");
  g_autofree char *padded = g_strconcat (cursor, "=", NULL);
  g_autofree char *longer = g_strconcat (cursor, "AAAA", NULL);

  for (gsize i = 0; cursor[i] != '\0'; i++) {
    g_autofree char *changed = g_strdup (cursor);
    g_autofree char *cut = g_strndup (cursor, i);

    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    assert_refused ("scope", changed);
    assert_refused ("scope", cut);
  }
  assert_refused ("scope", padded);
  assert_refused ("scope", longer);
  assert_refused ("scope", "not a cursor, é");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cursor/positions", test_positions);
  g_test_add_func ("/cursor/scope", test_scope);
  g_test_add_func ("/cursor/damage", test_damage);
  return g_test_run ();
}
