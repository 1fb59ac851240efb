/* Filters, compiled to SQL for columns that no database has described. */
#include "database/internal.h"

static const struct {
  const char *name;
  HwType type;
  guint traits;
} columns[] = {
  { "n", { .form = HW_FORM_INTEGER }, HW_COLUMN_SORTABLE },
  { "t", { .form = HW_FORM_TEXT }, HW_COLUMN_SORTABLE },
  { "tags", { .form = HW_FORM_TEXT, .array = TRUE }, HW_COLUMN_SORTABLE },
  { "at", { .form = HW_FORM_TIMESTAMP }, HW_COLUMN_SORTABLE },
  { "shape", { .form = HW_FORM_TEXT }, 0 },
  { "secret", { .form = HW_FORM_TEXT, .masked = TRUE }, HW_COLUMN_SORTABLE },
};

static const HwColumn *
resolve (const char *key, G_GNUC_UNUSED const HwJson **path, gpointer data, GError **error)
{
  HwColumn *column = data;

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++) {
    char *name = (char *) columns[i].name;

    if (strcmp (name, key) != 0)
      continue;
    *column = (HwColumn){ .name = name,
                          .type_sql = name,
                          .sql = name,
                          .type = columns[i].type,
                          .traits = columns[i].traits };
    return column;
  }
  hw_fail (error, "NO_COLUMN", NULL, "there is no such column");
  return NULL;
}

/* @text has single quotes for JSON's double ones. */
static HwJson *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  HwJson *filter = hw_json_parse (json, -1, NULL);

  g_assert_nonnull (filter);
  return filter;
}

/* Returns the SQL, and then each parameter. */
static char *
compile (const char *text, GError **error)
{
  g_autoptr (HwJson) filter = parse (text);
  g_autoptr (HwQuery) query = hw_query_new (NULL);
  HwColumn column;
  GString *outcome;

  if (!hw_filter_append (query, filter, "filter", resolve, &column, error))
    return NULL;
  outcome = g_string_new (hw_query_get_sql (query));
  g_string_replace (outcome, "OPERATOR(\"pg_catalog\".", "OP(", 0);
  for (guint i = 0; i < query->parameters->len; i++)
    g_string_append_printf (outcome, " | %s", (const char *) query->parameters->pdata[i]);
  return g_string_free (outcome, FALSE);
}

static void
assert_compiled (const char *filter, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *outcome = compile (filter, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (outcome, ==, expected);
}

static void
assert_refused (const char *filter, const char *field, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (compile (filter, &error));
  g_assert_cmpstr (hw_json_get_string (hw_error_get_details (error), "field"), ==, field);
  if (strstr (error->message, words) == NULL)
    g_test_fail_printf ("\"%s\" lacks \"%s\"", error->message, words);
}

static void
test_clauses (void)
{
  assert_compiled ("{'must':[{'key':'n','is_null':true},{'is_null':false,'key':'t'}]}",
                   "((((n IS NULL)) AND (NOT (t IS NULL))))");
  assert_compiled ("{'should':[{'key':'n','is_null':true},{'key':'t','is_null':true}],"
                   "'must_not':[{'key':'t','match':'x'}]}",
                   "((((n IS NULL)) OR ((t IS NULL))) AND ((t OP(=) ($1))) IS NOT TRUE) | x");
}

static void
test_matches (void)
{
  assert_compiled ("{'must':[{'key':'t','match':{'value':'); DROP %V'}}]}",
                   "(((t OP(=) ($1)))) | ); DROP %V");
  assert_compiled ("{'must':[{'key':'t','match':{'any':['a,b','NULL']}}]}",
                   "((((t OP(=) ANY ($1))))) | {\"a,b\",\"NULL\"}");
  assert_compiled ("{'must':[{'key':'t','match':{'except':['a']}}]}",
                   "(((t IS NOT NULL AND NOT (t OP(=) ANY ($1))))) | {\"a\"}");
  assert_compiled ("{'must':[{'key':'tags','match':'a'}]}", "(((tags && $1))) | {\"a\"}");
}

static void
test_ranges (void)
{
  /* A bound that the column could not hold is still compared, in a wider type. */
  assert_compiled ("{'must':[{'key':'n','range':{'gte':1,'lt':9223372036854775808}}]}",
                   "(((n OP(>=) $1::int8 AND n OP(<) $2::numeric))) | 1 | 9223372036854775808");
  /* A bare date stands for its whole day. */
  assert_compiled ("{'must':[{'key':'at','range':{'lte':'2031-03-09'}}]}",
                   "(((at < ($1::date + 1)::timestamp))) | 2031-03-09");
  assert_compiled ("{'must':[{'key':'at','range':{'lt':'2031-03-09'}}]}",
                   "(((at < ($1::date + 0)::timestamp))) | 2031-03-09");
}

static void
assert_pattern (const char *condition, const char *expected)
{
  g_autofree char *filter = g_strdup_printf ("{'must':[{'key':'t',%s}]}", condition);
  g_autofree char *outcome = compile (filter, NULL);
  g_auto (GStrv) parts = g_strsplit (outcome, " | ", -1);

  g_assert_cmpstr (parts[1], ==, expected);
}

static void
test_searches (void)
{
  assert_pattern ("'contains':'Ab1'", "[Aa][Bb]1");
  assert_pattern ("'starts_with':12", "^12");
  assert_pattern ("'contains':'%_\\\\.'", "\\u0025\\u005f\\u005c\\u002e");
  assert_pattern ("'contains':'é'", "[\\u00c9\\u00e9]");
  assert_pattern ("'contains':'ς'", "[\\u03a3\\u03c2\\u03c3]");
  assert_pattern ("'contains':'𐐀'", "[\\U00010400\\U00010428]");
  /* In Turkish, i and ı are two letters. */
  assert_pattern ("'contains':'iı'", "[Ii\\u0130][I\\u0131]");
}

static void
test_absent_members (void)
{
  static const char *const cases[][2] = {
    { "{'should':null,'must':[{'key':'t','match':null,'range':{'gt':null},'contains':'x'}],'must_"
      "not':[]}",
      "{'must':[{'key':'t','contains':'x'}]}" },
    { "{'must':[{'key':'n','range':{'gt':null,'gte':1,'lt':null}}]}",
      "{'must':[{'key':'n','range':{'gte':1}}]}" },
    { "{'must':[{'key':'n','match':{'value':null,'any':[],'except':[1]}}]}",
      "{'must':[{'key':'n','match':{'except':[1]}}]}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *expected = compile (cases[i][1], NULL);

    assert_compiled (cases[i][0], expected);
  }
}

static void
test_classes (void)
{
  static const struct {
    const char *filter;
    HwFilterClass expected;
  } cases[] = {
    { "null", HW_FILTER_EMPTY },
    { "{}", HW_FILTER_EMPTY },
    { "{'must':[],'should':null}", HW_FILTER_EMPTY },
    { "{'must':[{'key':'t','contains':'','match':null}],'must_not':[]}", HW_FILTER_VACUOUS },
    { "{'must':[{'key':'t','match':{'except':[]}}]}", HW_FILTER_VACUOUS },
    { "{'should':[{'key':'n','match':1},{'key':'t','starts_with':''}]}", HW_FILTER_VACUOUS },
    { "{'must':[{'key':'n','match':1},{'key':'t','starts_with':''}]}", HW_FILTER_SELECTIVE },
    { "{'must':[{'key':'t','contains':''}],'should':[{'key':'n','match':1}]}",
      HW_FILTER_SELECTIVE },
    { "{'must':[{'key':'t','match':{'any':['a'],'except':[]}}]}", HW_FILTER_SELECTIVE },
    { "{'must_not':[{'key':'t','contains':''}]}", HW_FILTER_SELECTIVE },
    { "{'must':[{'key':'t','match':''}]}", HW_FILTER_SELECTIVE },
    { "{'n':null}", HW_FILTER_SELECTIVE },
    { "'n = 1'", HW_FILTER_SELECTIVE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwJson) filter = parse (cases[i].filter);

    if (hw_filter_classify (filter) != cases[i].expected)
      g_test_fail_printf ("%s is misjudged", cases[i].filter);
  }
}

static void
test_grammar (void)
{
  static const char *const cases[][3] = {
    { "{}", "filter", "one or more of must" },
    { "[1]", "filter", "one or more of must" },
    { "{'maybe':[]}", "filter", "takes only must" },
    { "{'must':[],'should':null}", "filter", "one or more of must" },
    { "{'n':null}", "filter", "takes only must" },
    { "{'must':{}}", "filter.must", "array of conditions" },
    { "{'must':[{'must':[]}]}", "filter.must.0.key", "do not nest" },
    { "{'must':[{'key':'n'}]}", "filter.must.0", "use is_null" },
    { "{'must':[{'key':'n','match':null,'contains':null}]}", "filter.must.0", "use is_null" },
    { "{'must':[{'key':'n','range':{'gt':null}}]}", "filter.must.0.range", "use is_null" },
    { "{'must':[{'key':'n','match':{'value':null}}]}", "filter.must.0.match", "use is_null" },
    { "{'must':[{'key':'n','match':{'value':1,'any':[2]}}]}", "filter.must.0.match",
      "one of value" },
    { "{'must':[{'key':'n','match':{'except':[]}}]}", "filter.must.0.match", "empty list" },
    { "{'must':[{'key':'t','contains':['a']}]}", "filter.must.0.contains", "must be a string" },
    { "{'must':[{'key':'secret','starts_with':'a'}]}", "filter.must.0.key", "masked" },
    { "{'must':[{'key':'n','match':1,'is_null':true}]}", "filter.must.0", "exactly one of" },
    { "{'must':[{'key':'n','like':1}]}", "filter.must.0", "takes only match" },
    { "{'must':[{'key':'n','match':1},{'key':'n','match':null}]}", "filter.must.1.match",
      "use is_null" },
    { "{'must':[{'key':'n','match':{'any':[]}}]}", "filter.must.0.match", "empty list" },
    { "{'must':[{'key':'n','match':{'any':[[]]}}]}", "filter.must.0.match", "1 to 1,000" },
    { "{'must':[{'key':'n','range':{'ge':1}}]}", "filter.must.0.range", "takes only gt" },
    { "{'must':[{'key':'n','range':{'gt':true}}]}", "filter.must.0.range", "numbers or strings" },
    { "{'must':[{'key':'n','is_null':1}]}", "filter.must.0.is_null", "true or false" },
    { "{'must':[{'key':'shape','range':{'gt':1}}]}", "filter.must.0.range", "have an order" },
    { "{'must':[{'key':'at','match':'01/02/2031'}]}", "filter.must.0.match", "a timestamp" },
    { "{'should':[{'key':'other','match':1}]}", "filter.should.0.key", "no such column" },
    { "{'must':[{'key':'secret','is_null':true}]}", "filter.must.0.key", "masked" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], cases[i][1], cases[i][2]);
}

static char *
repeat (const char *before, const char *item, guint count, const char *after)
{
  GString *text = g_string_new (before);

  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "," : "", item);
  return g_string_free (g_string_append (text, after), FALSE);
}

static void
assert_limit (const char *condition, guint most, const char *words)
{
  g_autofree char *full = repeat ("{'must':[", condition, most, "]}");
  g_autofree char *over = repeat ("{'must':[", condition, most + 1, "]}");
  g_autofree char *compiled = compile (full, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (compiled);
  g_assert_null (compile (over, &error));
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_limits (void)
{
  g_autofree char *thousand = repeat ("{'key':'n','match':{'any':[", "1", 1000, "]}}");
  g_autofree char *long_text = repeat ("{'key':'t','match':'", "x", 15000, "'}");

  assert_limit ("{'key':'n','is_null':true}", 256, "256 conditions");
  assert_limit ("{'key':'t','contains':'a'}", 30, "30 uses");
  assert_limit (thousand, 2, "2,000 values");
  assert_limit (long_text, 2, "64 KiB");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/filter/clauses", test_clauses);
  g_test_add_func ("/filter/matches", test_matches);
  g_test_add_func ("/filter/ranges", test_ranges);
  g_test_add_func ("/filter/searches", test_searches);
  g_test_add_func ("/filter/absent-members", test_absent_members);
  g_test_add_func ("/filter/classes", test_classes);
  g_test_add_func ("/filter/grammar", test_grammar);
  g_test_add_func ("/filter/limits", test_limits);
  return g_test_run ();
}
