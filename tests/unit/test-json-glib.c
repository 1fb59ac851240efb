/* JsonNode and GVariant values, against each way in which json-glib 1.6 alters or mishandles one,
 * and the asynchronous calls. */
#include <glib/gstdio.h>
#include <howdah-host.h>
#include <howdah-json-glib.h>
#include <math.h>

static void
assert_invalid (const GError *error, const char *words)
{
  g_assert_true (hw_error_is (error, HW_CODE_VALIDATION));
  if (strstr (error->message, words) == NULL)
    g_test_fail_printf ("\"%s\" lacks \"%s\"", error->message, words);
}

static void
assert_text_refused (const char *text, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_json_node_parse (text, -1, &error));
  assert_invalid (error, words);
}

/* Takes @node. */
static void
assert_node_refused (JsonNode *node, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_json_from_node (node, &error));
  assert_invalid (error, words);
  json_node_unref (node);
}

static void
test_lenient_syntax (void)
{
  assert_text_refused ("\"\\ud800\"", "surrogate");
  assert_text_refused ("{\"a\":1,\"a\":2}", "same key twice");
  assert_text_refused ("/* comment */ 1", "a value is expected");
  assert_text_refused ("010", "text follows");
  assert_text_refused ("{} {}", "text follows");
  assert_text_refused ("", "a value is expected");
}

static void
test_nul (void)
{
  static const char *const texts[] = { "[\"DELETE FROM t\\u0000 WHERE id=1\"]",
                                       "{\"a\\u0000\":1}" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (HwJson) value = hw_json_parse (texts[i], -1, NULL);
    g_autoptr (GError) error = NULL;

    assert_text_refused (texts[i], "U+0000");
    g_assert_null (hw_json_to_variant (value, &error));
    g_assert_true (hw_error_is (error, HW_CODE_VALUE));
  }
}

/* Takes @item, and holds it @count times. */
static JsonNode *
wrap (JsonNode *item, guint count)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (guint i = 0; i < count; i++)
    json_array_add_element (array, json_node_ref (item));
  json_node_unref (item);
  return json_node_init_array (json_node_alloc (), array);
}

static JsonNode *
nest (guint levels, guint width)
{
  JsonNode *node = json_node_new (JSON_NODE_NULL);

  for (guint i = 0; i < levels; i++)
    node = wrap (node, width);
  return node;
}

static void
test_depth (void)
{
  g_autofree char *brackets = g_strnfill (60000, '[');
  g_autoptr (JsonNode) deepest = nest (12, 1);
  g_autoptr (HwJson) value = hw_json_from_node (deepest, NULL);
  g_autoptr (JsonNode) cycle = nest (1, 0);

  g_assert_nonnull (value);
  assert_text_refused (brackets, "nesting is deeper");
  assert_node_refused (nest (13, 1), "deeper than 12");
  assert_node_refused (nest (1000, 1), "deeper than 12");

  json_array_add_element (json_node_get_array (cycle), json_node_ref (cycle));
  assert_node_refused (json_node_ref (cycle), "deeper than 12");
  json_array_remove_element (json_node_get_array (cycle), 0);
}

static void
test_size (void)
{
  g_autofree char *text = g_strnfill (100001, 'x');

  assert_node_refused (json_node_init_string (json_node_alloc (), text), "100,000 characters");
  assert_node_refused (nest (1, 10001), "10,000 items");
  /* A few hundred references that stand for 10^20 values. */
  assert_node_refused (nest (10, 100), "1 MiB");
}

/* "aa" and "b@" have the same g_str_hash(), and so has every word that is made of them. */
static void
test_colliding_keys (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint key = 0; key < 1 << 15; key++) {
    g_string_append (text, key == 0 ? "{\"" : ",\"");
    for (guint bit = 0; bit < 15; bit++)
      g_string_append (text, (key >> bit & 1) != 0 ? "aa" : "b@");
    g_string_append (text, "\":0");
  }
  g_assert_cmpuint (g_str_hash ("aa"), ==, g_str_hash ("b@"));
  assert_text_refused (g_string_append_c (text, '}')->str, "512 fields");
}

static void
test_numbers (void)
{
  static const struct {
    const char *text;
    GType type;
    const char *returned;
  } cases[] = {
    { "9223372036854775807", G_TYPE_INT64, "9223372036854775807" },
    { "-9223372036854775808", G_TYPE_INT64, "-9223372036854775808" },
    { "19.99", G_TYPE_DOUBLE, "19.99" },
    { "0.30000000000000004", G_TYPE_DOUBLE, "0.30000000000000004" },
    { "1e20", G_TYPE_DOUBLE, "1e+20" },
    { "2.50", G_TYPE_DOUBLE, "2.5" },
    { "-0", G_TYPE_DOUBLE, "-0" },
    { "9223372036854775808", G_TYPE_STRING, "\"9223372036854775808\"" },
    { "18446744073709551616", G_TYPE_STRING, "\"18446744073709551616\"" },
    { "0.1000000000000000001", G_TYPE_STRING, "\"0.1000000000000000001\"" },
    { "1e400", G_TYPE_STRING, "\"1e400\"" },
    { "1e-400", G_TYPE_STRING, "\"1e-400\"" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (JsonNode) node = hw_json_node_parse (cases[i].text, -1, NULL);
    g_autofree char *returned = hw_json_node_to_string (node, HW_JSON_COMPACT, NULL);

    g_assert_cmpstr (g_type_name (json_node_get_value_type (node)), ==,
                     g_type_name (cases[i].type));
    g_assert_cmpstr (returned, ==, cases[i].returned);
  }
  assert_node_refused (json_node_init_double (json_node_alloc (), NAN), "not finite");
  assert_node_refused (json_node_init_double (json_node_alloc (), -INFINITY), "not finite");
}

/* Whatever a result has can be printed by json-glib itself, with its value intact. */
static void
test_numbers_in_results (void)
{
  static const char *const cases[][2] = {
    { "42", "42" },
    { "0.25", "0.25" },
    { "2.50", "2.5" },
    { "0.30000000000000004", "0.30000000000000004" },
    { "19.99", "\"19.99\"" },
    { "0.1", "\"0.1\"" },
    { "1e20", "\"1e20\"" },
    { "1e400", "\"1e400\"" },
    { "18446744073709551616", "\"18446744073709551616\"" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwJson) number = hw_json_parse (cases[i][0], -1, NULL);
    g_autoptr (JsonNode) node = hw_json_to_node (number, NULL);
    g_autofree char *printed = json_to_string (node, FALSE);

    g_assert_cmpstr (printed, ==, cases[i][1]);
  }
}

static void
test_text (void)
{
  static const char document[] = "{\"z\":\"\\u001f\\\"é😀\",\"\":[true,false,null,{},[]]}";
  g_autoptr (JsonNode) node = hw_json_node_parse (document, -1, NULL);
  g_autofree char *returned = hw_json_node_to_string (node, HW_JSON_COMPACT, NULL);

  g_assert_cmpstr (returned, ==, document);
  assert_node_refused (json_node_init_string (json_node_alloc (), "caf\xE9"), "UTF-8");
  assert_node_refused (json_node_init_string (json_node_alloc (), "\xC0\x80"), "UTF-8");
  assert_node_refused (json_node_init_string (json_node_alloc (), "\xED\xA0\x80"), "UTF-8");
}

static void
test_from_variant (void)
{
  static const char *const cases[][2] = {
    { "(byte 255, int16 -1, uint16 1, -2, uint32 4294967295)", "[255,-1,1,-2,4294967295]" },
    { "uint64 18446744073709551615", "18446744073709551615" },
    { "{'a': [19.99, 5.0], 'b': []}", "{\"a\":[19.99,5],\"b\":[]}" },
    { "[<<true>>, <signature ''>, <@ms nothing>, <@ms 'x'>]", "[true,null,null,\"x\"]" },
    { "(objectpath '/a', @a{sv} {}, ())", "[\"/a\",{},[]]" },
  };
  static const char *const refused[][2] = {
    { "[inf]", "not finite" },
    { "{'a': 1, 'a': 2}", "same key twice" },
    { "{1: 2}", "keys are not strings" },
    { "handle 0", "file descriptor" },
    { "signature 's'", "not empty" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GVariant) variant = g_variant_parse (NULL, cases[i][0], NULL, NULL, NULL);
    g_autoptr (HwJson) value = hw_json_from_variant (variant, NULL);
    g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

    g_assert_cmpstr (text, ==, cases[i][1]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
    g_autoptr (GVariant) variant = g_variant_parse (NULL, refused[i][0], NULL, NULL, NULL);
    g_autoptr (GError) error = NULL;

    g_assert_null (hw_json_from_variant (variant, &error));
    assert_invalid (error, refused[i][1]);
  }
}

static void
test_to_variant (void)
{
  g_autoptr (HwJson) value = hw_json_parse (
      "{\"a\":[1,0.5,\"7\",true,null,18446744073709551616],\"b\":{},\"c\":[]}", -1, NULL);
  g_autoptr (GVariant) variant = hw_json_to_variant (value, NULL);
  g_autofree char *text = g_variant_print (variant, TRUE);

  g_assert_false (g_variant_is_floating (variant));
  g_assert_cmpstr (text, ==,
                   "{'a': <[<int64 1>, <0.5>, <'7'>, <true>, <signature ''>, "
                   "<'18446744073709551616'>]>, 'b': <@a{sv} {}>, 'c': <@av []>}");
}

static void
test_bus_depth (void)
{
  g_autoptr (HwJson) value = hw_json_new_object ();
  g_autoptr (GVariant) deepest = NULL;
  g_autoptr (GError) error = NULL;
  HwJson *innermost = value;

  for (guint depth = 1; depth < 20; depth++)
    innermost = hw_json_set_object (innermost, "a");
  deepest = hw_json_to_variant (value, &error);
  g_assert_nonnull (deepest);
  hw_json_set_object (innermost, "a");
  g_assert_null (hw_json_to_variant (value, &error));
  g_assert_true (hw_error_is (error, HW_CODE_VALUE));
}

typedef struct {
  char *home;
  GMainContext *context;
  HwServer *server;
  HwPerson *person;
  GAsyncResult *result;
} Fixture;

static void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  fixture->home = g_dir_make_tmp (NULL, NULL);
  fixture->context = g_main_context_new ();
  g_main_context_push_thread_default (fixture->context);
  fixture->server =
      hw_server_new (fixture->home, (const char *[]){ "docs", "conformance", NULL }, &error);
  g_assert_no_error (error);
  fixture->person = hw_host_dup_local_person (hw_server_get_host (fixture->server));
}

static void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_clear_object (&fixture->result);
  hw_person_free (fixture->person);
  hw_server_free (fixture->server);
  g_main_context_pop_thread_default (fixture->context);
  g_main_context_unref (fixture->context);
  g_assert_cmpint (g_rmdir (fixture->home), ==, 0);
  g_free (fixture->home);
}

static void
keep_result (G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer data)
{
  Fixture *fixture = data;

  g_assert_true (g_main_context_is_owner (fixture->context));
  fixture->result = g_object_ref (result);
}

static GAsyncResult *
await_result (Fixture *fixture)
{
  g_assert_null (fixture->result);
  while (fixture->result == NULL)
    g_main_context_iteration (fixture->context, TRUE);
  return fixture->result;
}

static void
begin_call (Fixture *fixture, const char *tool, const char *text, GCancellable *cancellable)
{
  g_autoptr (JsonNode) arguments = hw_json_node_parse (text, -1, NULL);

  g_clear_object (&fixture->result);
  hw_person_call_async (fixture->person, tool, arguments, cancellable, keep_result, fixture);
}

static void
test_call (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) found = NULL;

  begin_call (fixture, "search_docs", "{\"query\":\"rows\",\"limit\":2}", NULL);
  found = hw_person_call_finish (await_result (fixture), &error);
  g_assert_no_error (error);
  g_assert_cmpuint (json_array_get_length (
                        json_object_get_array_member (json_node_get_object (found), "results")),
                    ==, 2);

  begin_call (fixture, "search_docs", "{}", NULL);
  g_assert_null (hw_person_call_finish (await_result (fixture), &error));
  assert_invalid (error, "query");
}

static void
test_refused_arguments (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (JsonNode) arguments = json_node_init_double (json_node_alloc (), NAN);
  g_autoptr (GError) error = NULL;

  hw_person_call_async (fixture->person, "search_docs", arguments, NULL, keep_result, fixture);
  g_assert_null (hw_person_call_finish (await_result (fixture), &error));
  assert_invalid (error, "not finite");
}

static void
test_list_tools (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (HwJson) expected = hw_person_list_tools (fixture->person);
  g_autoptr (JsonNode) tools = NULL;
  g_autoptr (HwJson) listed = NULL;

  hw_person_list_tools_async (fixture->person, NULL, keep_result, fixture);
  tools = hw_person_list_tools_finish (await_result (fixture), NULL);
  listed = hw_json_from_node (tools, NULL);
  g_assert_cmpuint (hw_json_length (listed), >, 0);
  g_assert_true (hw_json_equal (listed, expected));
}

static void
test_cancel (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) while_running = NULL;
  g_autoptr (GError) beforehand = NULL;

  begin_call (fixture, "test_wait", "{\"topic\":\"never woken\"}", cancellable);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel (cancellable);
  g_assert_null (hw_person_call_finish (await_result (fixture), &while_running));
  g_assert_error (while_running, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  begin_call (fixture, "search_docs", "{\"query\":\"rows\"}", cancellable);
  g_assert_null (hw_person_call_finish (await_result (fixture), &beforehand));
  g_assert_error (beforehand, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_cancel_too_late (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (JsonNode) found = NULL;

  begin_call (fixture, "search_docs", "{\"query\":\"rows\"}", cancellable);
  /* Once the call has ended, its callback waits on the context. */
  while (!g_main_context_pending (fixture->context))
    g_usleep (G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel (cancellable);
  found = hw_person_call_finish (await_result (fixture), NULL);
  g_assert_nonnull (found);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_path_get_dirname (argv[0]);
  g_autofree char *plugins = g_build_filename (folder, "../plugins", NULL);

  g_setenv ("HOWDAH_PLUGIN_PATH", plugins, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json-glib/lenient-syntax", test_lenient_syntax);
  g_test_add_func ("/json-glib/nul", test_nul);
  g_test_add_func ("/json-glib/depth", test_depth);
  g_test_add_func ("/json-glib/size", test_size);
  g_test_add_func ("/json-glib/colliding-keys", test_colliding_keys);
  g_test_add_func ("/json-glib/numbers", test_numbers);
  g_test_add_func ("/json-glib/numbers-in-results", test_numbers_in_results);
  g_test_add_func ("/json-glib/text", test_text);
  g_test_add_func ("/json-glib/from-variant", test_from_variant);
  g_test_add_func ("/json-glib/to-variant", test_to_variant);
  g_test_add_func ("/json-glib/bus-depth", test_bus_depth);
  g_test_add ("/async/call", Fixture, NULL, set_up, test_call, tear_down);
  g_test_add ("/async/refused-arguments", Fixture, NULL, set_up, test_refused_arguments, tear_down);
  g_test_add ("/async/list-tools", Fixture, NULL, set_up, test_list_tools, tear_down);
  g_test_add ("/async/cancel", Fixture, NULL, set_up, test_cancel, tear_down);
  g_test_add ("/async/cancel-too-late", Fixture, NULL, set_up, test_cancel_too_late, tear_down);
  return g_test_run ();
}
