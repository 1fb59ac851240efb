#include "private/error-private.h"

#include <howdah/howdah.h>

static char *
repeat (const char *before, const char *piece, guint times, const char *after)
{
  GString *text = g_string_new (before);

  for (guint i = 0; i < times; i++)
    g_string_append (text, piece);
  return g_string_free (g_string_append (text, after), FALSE);
}

static void
test_round_trip (void)
{
  static const char *const documents[] = {
    "18446744073709551616",
    "19.99",
    "1.10",
    "1e400",
    "-0",
    "[true,false,null,\"\",{},[]]",
    "\"DELETE FROM t\\u0000 WHERE id=1\"",
    "\"\\u001f\\n\\t\\\"\\\\ é 😀\"",
    "{\"b\":1,\"a\":{\"\":[1.5E-7]}}",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (documents); i++) {
    g_autoptr (HwJson) value = hw_json_parse (documents[i], -1, NULL);
    g_autoptr (HwJson) copy = hw_json_copy (value);
    g_autofree char *text = hw_json_to_string (copy, HW_JSON_COMPACT);

    g_assert_cmpstr (text, ==, documents[i]);
    g_assert_true (hw_json_equal (value, copy));
  }
}

static void
test_escapes (void)
{
  g_autoptr (HwJson) value = hw_json_parse (" \"\\ud83d\\ude00\\u00e9\\/\\b\" ", -1, NULL);

  g_assert_cmpstr (hw_json_as_string (value), ==, "😀é/\b");
}

/* The writer takes eight bytes at a time, in blocks, so each escape is tried at each offset. */
static void
test_escapes_anywhere (void)
{
  static const char *const escapes[] = { "\\\"", "\\\\", "\\n", "\\u0001", "\\u0000", "é" };

  for (gsize i = 0; i < G_N_ELEMENTS (escapes); i++)
    for (guint offset = 0; offset < 1040; offset++) {
      g_autofree char *start = repeat ("\"", "a", offset, escapes[i]);
      g_autofree char *document = repeat (start, "!", offset % 11, "\"");
      g_autoptr (HwJson) value = hw_json_parse (document, -1, NULL);
      g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

      g_assert_cmpstr (text, ==, document);
    }
}

static void
test_refusals (void)
{
  static const char *const documents[] = {
    "",
    " ",
    "{} {}",
    "[1,]",
    "{\"a\":1,}",
    "{a:1}",
    "'a'",
    "010",
    "1.",
    ".5",
    "+1",
    "-",
    "1e",
    "NaN",
    "tru",
    "/* */1",
    "\"\\ud800\"",
    "\"\\udc00\\ud800\"",
    "\"\\x\"",
    "\"\\u12\"",
    "\"a\nb\"",
    "\"\xff\"",
    "\"\xc0\x80\"",
    "\"\xed\xa0\x80\"",
    "\"open",
    "\"open\\",
    "\"open\\\"",
    "[",
    "{\"a\"",
    "{\"a\":1,\"a\":2}",
    "{\"a\":1,\"\\u0061\":2}",
    "{\"a\":0,\"b\":0,\"c\":0,\"d\":0,\"e\":0,\"f\":0,\"g\":0,\"h\":0,\"i\":0,\"j\":0,\"k\":0,"
    "\"l\":0,\"a\":0}",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (documents); i++) {
    /* An exact copy, so that a sanitizer sees any read past the end. */
    g_autofree char *exact = g_memdup2 (documents[i], MAX (strlen (documents[i]), 1));
    g_autoptr (GError) error = NULL;

    g_assert_null (hw_json_parse (exact, (gssize) strlen (documents[i]), &error));
    g_assert_nonnull (strstr (error->message, "invalid JSON at byte"));
  }
}

static void
test_deep_nesting (void)
{
  g_autofree char *text = repeat ("", "[", 200000, "");
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_json_parse (text, -1, &error));
  g_assert_nonnull (strstr (error->message, "nesting"));
}

/* Whatever a damaged document still parses as must write and read back the same. */
static void
test_mutations (void)
{
  static const char seed[] =
      "{\"a\":[1,-2.5e3,true,null,\"x\\n\\ud83d\\ude00é\"],\"b\":{\"c\":\"\\u0000\"}}";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint accepted = 0;

  for (int round = 0; round < 20000; round++) {
    g_autofree char *text = g_memdup2 (seed, sizeof seed - 1);
    g_autoptr (HwJson) value = NULL, again = NULL;
    g_autofree char *written = NULL;

    text[g_rand_int_range (random, 0, sizeof seed - 1)] = (char) g_rand_int_range (random, 0, 256);
    value = hw_json_parse (text, sizeof seed - 1, NULL);
    if (value == NULL)
      continue;
    written = hw_json_to_string (value, HW_JSON_PRETTY);
    again = hw_json_parse (written, -1, NULL);
    g_assert_true (hw_json_equal (value, again));
    accepted++;
  }
  g_assert_cmpuint (accepted, >, 100);
}

static void
test_building (void)
{
  g_autoptr (HwJson) object = hw_json_new_object ();
  g_autofree char *text = NULL;

  hw_json_set_integer (object, "z", G_MININT64);
  hw_json_set_string (object, "absent", NULL);
  hw_json_set_string (object, "gone", "soon");
  hw_json_set_string (object, "m", "bad \xff");
  hw_json_set (object, "a", hw_json_new_double (0.1));
  hw_json_set (object, "b", hw_json_new_double (1e21));
  hw_json_set (object, "c", hw_json_new_double (-1 / 0.0));
  hw_json_free (hw_json_steal (object, "gone"));
  text = hw_json_to_string (object, HW_JSON_CANONICAL);
  g_assert_cmpstr (text, ==,
                   "{\"a\":0.1,\"b\":1e+21,\"c\":\"-Infinity\",\"m\":\"bad "
                   "\uFFFD\",\"z\":-9223372036854775808}");
  g_assert_cmpint (hw_json_as_integer (hw_json_get (object, "z"), 0), ==, G_MININT64);
  g_assert_cmpint (hw_json_as_integer (hw_json_get (object, "b"), 7), ==, 7);
}

/* Takes @text. */
static void
assert_bound (char *text, const char *variant)
{
  g_autofree char *owned = text;
  g_autoptr (HwJson) value = hw_json_parse (text, -1, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (value);
  hw_json_check_bounds (value, &error);
  g_assert_cmpstr (hw_error_get_variant (error), ==, variant);
}

static void
test_bounds (void)
{
  g_autofree char *accents = repeat ("\"", "é", 90000, "\",");

  assert_bound (g_strdup ("[[[[[[[[[[[[1]]]]]]]]]]]]"), NULL);
  assert_bound (g_strdup ("[[[[[[[[[[[[[]]]]]]]]]]]]]"),
                "payload_exceeds_the_maximum_nesting_depth_of_12");
  assert_bound (repeat ("[", "0,", 9999, "0]"), NULL);
  assert_bound (repeat ("[", "0,", 10000, "0]"), "payload_array_exceeds_10_000_items");
  assert_bound (repeat ("\"", "é", 100000, "\""), NULL);
  assert_bound (repeat ("\"", "e", 100001, "\""), "payload_string_exceeds_100_000_characters");
  /* 360 KB as UTF-8, but over 1 MiB with each character escaped. */
  assert_bound (repeat ("[", accents, 2, "0]"), "payload_exceeds_the_1_mib_mcp_limit");
  assert_bound (g_strdup ("{\"a\\u0000\":1}"), "argument_format");
}

static void
test_shorthands (void)
{
  g_autoptr (HwJson) object = hw_json_parse ("{\"word\":\"5\",\"number\":5}", -1, NULL);
  g_autofree char *text = NULL;

  g_assert_true (hw_json_has_string (object, "word", "5"));
  g_assert_false (hw_json_has_string (object, "word", "50"));
  g_assert_false (hw_json_has_string (object, "number", "5"));
  g_assert_false (hw_json_has_string (NULL, "word", "5"));
  for (int i = 0; i < 2; i++) {
    hw_json_append_string (hw_json_ensure_array (object, "list"), "item");
    hw_json_set_integer (hw_json_ensure_object (object, "map"), i == 0 ? "a" : "b", i);
  }
  text = hw_json_to_string (object, HW_JSON_COMPACT);
  g_assert_cmpstr (text, ==,
                   "{\"word\":\"5\",\"number\":5,\"list\":[\"item\",\"item\"],"
                   "\"map\":{\"a\":0,\"b\":1}}");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/round-trip", test_round_trip);
  g_test_add_func ("/json/escapes", test_escapes);
  g_test_add_func ("/json/escapes-anywhere", test_escapes_anywhere);
  g_test_add_func ("/json/refusals", test_refusals);
  g_test_add_func ("/json/deep-nesting", test_deep_nesting);
  g_test_add_func ("/json/mutations", test_mutations);
  g_test_add_func ("/json/building", test_building);
  g_test_add_func ("/json/shorthands", test_shorthands);
  g_test_add_func ("/json/bounds", test_bounds);
  return g_test_run ();
}
