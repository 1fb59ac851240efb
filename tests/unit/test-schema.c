#include "private/error-private.h"
#include "private/schema-private.h"

#include <howdah/howdah.h>

/* Single quotes keep the cases readable. */
static HwJson *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  HwJson *value = hw_json_parse (json, -1, NULL);

  g_assert_nonnull (value);
  return value;
}

static HwSchema *
compile_sample (void)
{
  g_autoptr (HwJson) definition =
      parse ("{'type':'object','additionalProperties':false,'required':['name'],'properties':{"
             "'name':{'type':'string','minLength':1,'maxLength':3,'pattern':'^[a-zé]+$'},"
             "'limit':{'type':'integer','minimum':1,'maximum':10,'default':5},"
             "'big':{'type':'integer'},"
             "'step':{'type':'number','exclusiveMinimum':0,'exclusiveMaximum':1,'multipleOf':0.1},"
             "'mode':{'type':'string','enum':['a','b']},"
             "'list':{'type':'array','uniqueItems':true,'items':{'type':'boolean'}},"
             "'map':{'type':'object','additionalProperties':{'type':'integer'}}}}");

  return hw_schema_new (definition, NULL);
}

static void
test_errors (void)
{
  static const char *const cases[][3] = {
    { "{}", "argument_required", "name" },
    { "{'name':null}", "argument_required", "name" },
    { "{'name':''}", "argument_minimum_length", "name" },
    { "{'name':'abcd'}", "argument_maximum_length", "name" },
    { "{'name':'a\\n'}", "argument_format", "name" },
    { "{'name':'a','nope':1}", "argument_unexpected", "nope" },
    { "{'name':'a','limit':0}", "argument_at_least", "limit" },
    { "{'name':'a','limit':11}", "argument_at_most", "limit" },
    { "{'name':'a','limit':1.5}", "argument_type", "limit" },
    { "{'name':'a','nope':null}", "argument_unexpected", "nope" },
    { "{'name':'a','list':[null]}", "argument_type", "list.0" },
    { "{'name':'a','big':1e30}", "argument_limit", "big" },
    { "{'name':'a','step':0}", "argument_greater_than", "step" },
    { "{'name':'a','step':1}", "argument_less_than", "step" },
    { "{'name':'a','step':0.25}", "argument_multiple_of", "step" },
    { "{'name':'a','mode':'c'}", "argument_format", "mode" },
    { "{'name':'a','list':[true,1]}", "argument_type", "list.1" },
    { "{'name':'a','list':[true,true]}", "argument_format", "list.1" },
    { "{'name':'a','map':{'secret':'x'}}", "argument_type", "map.*" },
  };
  g_autoptr (HwSchema) schema = compile_sample ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwJson) arguments = parse (cases[i][0]);
    g_autoptr (GError) error = NULL;

    g_assert_false (hw_schema_apply (schema, arguments, HW_SCHEMA_STRICT, &error));
    g_assert_cmpstr (hw_error_get_variant (error), ==, cases[i][1]);
    g_assert_cmpstr (hw_json_get_string (hw_error_get_details (error), "field"), ==, cases[i][2]);
  }
}

static void
assert_mended (HwSchemaMode mode, const char *given, const char *wanted)
{
  g_autoptr (HwSchema) schema = compile_sample ();
  g_autoptr (HwJson) arguments = parse (given), expected = parse (wanted);

  g_assert_false (hw_schema_check (schema, arguments, NULL));
  g_assert_true (hw_schema_apply (schema, arguments, mode, NULL));
  g_assert_true (hw_json_equal (arguments, expected));
}

static void
test_mending (void)
{
  assert_mended (HW_SCHEMA_STRICT, "{'name':'ééé','mode':null,'step':0.3}",
                 "{'name':'ééé','step':0.3,'limit':5}");
  assert_mended (HW_SCHEMA_STRICT, "{'name':'a','limit':'7','list':'[true]'}",
                 "{'name':'a','limit':7,'list':[true]}");
  assert_mended (HW_SCHEMA_STRICT, "{'name':'a','limit':null}", "{'name':'a','limit':5}");
  assert_mended (HW_SCHEMA_LENIENT, "{'name':'a','nope':1,'limit':null}", "{'name':'a','limit':5}");
}

/* What is given, what a handler sees, and what one that only reads sees if that differs. */
static const char *const absence_cases[][3] = {
  { "{'cursor':null,'any':null,'pair':null}", "{}" },
  { "{'pair':{'first':null,'options':{'on':null}}}", "{}" },
  { "{'pair':'{\\'first\\':null}'}", "{}" },
  { "{'pair':{'first':1,'options':{'on':null}}}", "{'pair':{'first':1,'options':{'on':true}}}" },
  { "{'row':{'a':null,'cursor':'','filter':{}}}", "{'row':{'a':null,'cursor':'','filter':{}}}" },
  { "{'filters':{'a':null}}", "{'filters':{'a':null}}" },
  { "{'order_by':[{'by':'a','down':null}]}", "{'order_by':[{'by':'a','down':false}]}" },
  { "{'filter':{'must':[{'key':'a','range':{'gt':1,'lt':null},'match':null}],'should':null}}",
    "{'filter':{'must':[{'key':'a','range':{'gt':1}}]}}" },
  { "{'filter':{'must':[{'match':{'any':[null]}}]}}",
    "{'filter':{'must':[{'match':{'any':[null]}}]}}" },
  { "{'filter':{'must':[],'should':null}}", "{'filter':{'must':[]}}", "{}" },
  { "{'filter':{'must':[{'key':'a','match':1,'range':{'gt':null}},{'key':'b','match':null}]}}",
    "{'filter':{'must':[{'key':'a','match':1},{'key':'b','match':null}]}}" },
  { "{'filter':'{}'}", "{'filter':{}}", "{}" },
  { "{'cursor':'','filters':{},'order_by':[]}", "{'cursor':'','filters':{},'order_by':[]}", "{}" },
  { "{'any':'','row':{}}", "{'any':'','row':{}}" },
};

static void
test_absence (void)
{
  g_autoptr (HwJson) definition = parse (
      "{'properties':{'cursor':{'type':'string'},'row':{'type':'object'},"
      "'any':{'type':['string','number','boolean','null']},'filters':{'type':'object'},"
      "'filter':{'type':'object','properties':{'must':{'type':'array'},'should':{'type':'array'}}},"
      "'order_by':{'type':'array','items':{'properties':{'by':{},'down':{'default':false}}}},"
      "'pair':{'type':'object','required':['first'],'properties':{'first':{'type':'integer'},"
      "'options':{'properties':{'on':{'type':'boolean','default':true}}}}}}}");
  g_autoptr (HwSchema) schema = hw_schema_new (definition, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (absence_cases); i++) {
    const char *const *each = absence_cases[i];
    g_autoptr (HwJson) written = parse (each[0]), read = parse (each[0]);
    g_autoptr (HwJson) on_write = parse (each[1]);
    g_autoptr (HwJson) on_read = parse (each[2] ?: each[1]);

    g_test_message ("%s", each[0]);
    g_assert_true (hw_schema_apply (schema, written, HW_SCHEMA_STRICT, NULL));
    g_assert_true (hw_json_equal (written, on_write));
    g_assert_true (hw_schema_apply_to_read (schema, read, HW_SCHEMA_STRICT, NULL));
    g_assert_true (hw_json_equal (read, on_read));
  }
}

static void
test_bad_schemas (void)
{
  static const char *const cases[][2] = {
    { "{'$ref':'#'}", "$ref" },
    { "{'type':'text'}", "text" },
    { "{'minimum':'1'}", "minimum" },
    { "{'required':['a']}", "required" },
    { "{'type':'integer','default':'x'}", "default" },
    { "{'properties':{'a':true}}", "object" },
    { "{'pattern':'('}", "(" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwJson) definition = parse (cases[i][0]);
    g_autoptr (GError) error = NULL;

    g_assert_null (hw_schema_new (definition, &error));
    g_assert_nonnull (strstr (error->message, cases[i][1]));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/schema/errors", test_errors);
  g_test_add_func ("/schema/mending", test_mending);
  g_test_add_func ("/schema/absence", test_absence);
  g_test_add_func ("/schema/bad-schemas", test_bad_schemas);
  return g_test_run ();
}
