/* The masking plugin's patterns, and the form in which it stores tracked columns. */
#include "../../plugins/masking/masking.h"

static GPtrArray *
parse (const char *group, const char *list)
{
  GPtrArray *patterns = patterns_new ();
  g_autoptr (GError) error = NULL;

  patterns_parse (group, list, patterns, &error);
  g_assert_no_error (error);
  return patterns;
}

static gboolean
matches (const char *list, HwColumnName name)
{
  g_autoptr (GPtrArray) patterns = parse ("masking", list);
  g_autoptr (GPtrArray) masks = patterns_compile (patterns);

  return hw_masks_match (masks, &name);
}

static void
test_matching (void)
{
  g_assert_true (matches (" ;a.b.c , *.*.*_token;", (HwColumnName){ "s", "t", "API_Token" }));
  g_assert_true (matches ("hr.\"Pay \"\"slips\".x", (HwColumnName){ "hr", "pay \"slips", "x" }));
  g_assert_true (matches ("a.b.\"*\"", (HwColumnName){ "a", "b", "*" }));
  g_assert_false (matches ("a.b.\"*\"", (HwColumnName){ "a", "b", "c" }));
  g_assert_false (matches ("", (HwColumnName){ "a", "b", "c" }));
}

static void
test_malformed (void)
{
  static const char *const lists[] = { "a.b", "a.b.c.d", "a..c", "a.b.\"c", "a.b.c d.e.f" };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    g_autoptr (GPtrArray) patterns = patterns_new ();
    g_autoptr (GError) error = NULL;

    g_assert_false (patterns_parse ("masking", lists[i], patterns, &error));
    g_assert_true (hw_error_is (error, HW_CODE_VALIDATION));
  }
}

static void
test_equality (void)
{
  g_autoptr (GPtrArray) first = parse ("masking shop", "a.b.c;a.b.d");
  g_autoptr (GPtrArray) respelt = parse ("masking \"Shop\"", "A.\"b\".C");
  g_autoptr (GPtrArray) elsewhere = parse ("masking", "a.b.c");
  g_autoptr (GPtrArray) rest = patterns_subtract (first, respelt);
  g_autoptr (GPtrArray) all = patterns_unite (first, elsewhere);

  g_assert_cmpuint (rest->len, ==, 1);
  g_assert_cmpstr (((const Pattern *) rest->pdata[0])->text, ==, "a.b.d");
  g_assert_cmpuint (all->len, ==, 3);
}

/* The store knows each row by the hash of this very text. */
static void
test_stored_form (void)
{
  static const char text[] =
      "{\"origin\":[\"s\",\"t\",\"old\"],\"name\":[\"s\",\"t\",\"new\"],\"place\":\"p\","
      "\"database\":\"d\",\"table\":16384,\"number\":2,\"heir\":false,\"position\":1,"
      "\"neighbours\":\"n\"}";
  g_autoptr (HwJson) json = hw_json_parse (text, -1, NULL);
  g_autoptr (GHashTable) columns = tracked_columns_new ();
  const TrackedColumn *column;

  g_assert_true (tracked_columns_add_json (columns, json));
  column = g_hash_table_lookup (columns, text);
  g_assert_nonnull (column);
  g_assert_false (tracked_columns_add (columns, column));
  hw_json_free (hw_json_steal (json, "origin"));
  g_assert_false (tracked_columns_add_json (columns, json));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/masking/patterns/matching", test_matching);
  g_test_add_func ("/masking/patterns/malformed", test_malformed);
  g_test_add_func ("/masking/patterns/equality", test_equality);
  g_test_add_func ("/masking/tracked-columns/stored-form", test_stored_form);
  return g_test_run ();
}
