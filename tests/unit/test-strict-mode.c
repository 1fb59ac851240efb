/* Every bundled tool, called as a client in strict mode calls it: with every property of every
 * object, and null for those that it does not mean. */
#include "app/server.h"
#include "private/schema-private.h"

#include <glib/gstdio.h>

/* Deeper than any tool's optional objects lie. */
#define MAX_DEPTH 5

typedef struct {
  guint depth; /* down to which optional objects and arrays are given */
  gboolean with_nulls;
  guint nulls;
} Sampling;

static HwJson *make_sample (Sampling *sampling, const HwSchema *schema, guint depth);

static HwJson *
make_text (const HwSchema *schema)
{
  static const char *const candidates[] = { "text", "18", "pf0000000000000000000000" };

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++) {
    g_autoptr (HwJson) text = hw_json_new_string (candidates[i]);

    if (hw_schema_check (schema, text, NULL))
      return g_steal_pointer (&text);
  }
  g_error ("no sample text fits %s", g_regex_get_pattern (schema->pattern));
}

static HwJson *
make_array (Sampling *sampling, const HwSchema *schema, guint depth)
{
  HwJson *array = hw_json_new_array ();

  for (gint64 i = 0; i < MAX (hw_json_as_integer (schema->shortest, 0), 1); i++)
    hw_json_append (array, make_sample (sampling, schema->items, depth));
  return array;
}

static HwJson *
make_object (Sampling *sampling, const HwSchema *schema, guint depth)
{
  HwJson *object = hw_json_new_object ();

  if (schema->properties->len == 0 && !schema->closed)
    hw_json_set_string (object, "chosen", "text");
  for (guint i = 0; i < schema->properties->len; i++) {
    const HwSchemaProperty *property = &g_array_index (schema->properties, HwSchemaProperty, i);
    gboolean nests = property->schema->items != NULL || property->schema->properties->len > 0;
    /* An object of nothing but nulls would itself be absent. */
    gboolean opens = i == 0 && depth > 0;

    if (property->required || opens || (nests && depth < sampling->depth)) {
      hw_json_set (object, property->name, make_sample (sampling, property->schema, depth + 1));
    } else if (sampling->with_nulls) {
      hw_json_set (object, property->name, hw_json_new_null ());
      sampling->nulls++;
    }
  }
  return object;
}

static HwJson *
make_sample (Sampling *sampling, const HwSchema *schema, guint depth)
{
  if (schema->choices != NULL)
    return hw_json_copy (hw_json_at (schema->choices, 0));
  if ((schema->types & 1U << HW_JSON_STRING) != 0)
    return make_text (schema);
  if (schema->types == 1U << HW_JSON_OBJECT)
    return make_object (sampling, schema, depth);
  if (schema->types == 1U << HW_JSON_ARRAY)
    return make_array (sampling, schema, depth);
  if (schema->types == 1U << HW_JSON_BOOLEAN)
    return hw_json_new_boolean (TRUE);
  return schema->minimum != NULL ? hw_json_copy (schema->minimum) : hw_json_new_integer (1);
}

/* Returns the text from which a call's digest is made. */
static char *
validate_sample (const HwTool *tool, Sampling *sampling)
{
  g_autoptr (HwJson) arguments = make_sample (sampling, tool->input, 0);
  g_autoptr (GError) error = NULL;

  hw_schema_apply (tool->input, arguments, HW_SCHEMA_STRICT, &error);
  if (error != NULL)
    g_error ("%s: %s", tool->name, error->message);
  return hw_json_to_string (arguments, HW_JSON_CANONICAL);
}

static void
test_catalog (void)
{
  g_auto (GStrv) features = g_strsplit (
      "projects database imports sync context graph debugging docs sql changes sandbox clusters",
      " ", -1);
  g_autofree char *home = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (HwServer) server = hw_server_new (home, (const char *const *) features, &error);
  guint nulls = 0;

  g_assert_no_error (error);
  g_assert_cmpuint (server->registry->tools->len, >=, 156);
  for (guint i = 0; i < server->registry->tools->len; i++)
    for (guint depth = 0; depth <= MAX_DEPTH; depth++) {
      const HwTool *tool = server->registry->tools->pdata[i];
      Sampling plain = { .depth = depth }, strict = { .depth = depth, .with_nulls = TRUE };
      g_autofree char *expected = validate_sample (tool, &plain);
      g_autofree char *seen = validate_sample (tool, &strict);

      g_assert_cmpstr (seen, ==, expected);
      nulls += strict.nulls;
    }
  g_assert_cmpuint (nulls, >, 1000);
  g_assert_cmpint (g_rmdir (home), ==, 0);
}

int
main (int argc, char **argv)
{
  g_setenv ("PERCONA_MODE", "admin", TRUE);
  g_setenv ("PERCONA_ALLOW_DELETE", "true", TRUE);
  g_setenv ("PERCONA_ALLOW_RESTORE", "true", TRUE);
  g_setenv ("PERCONA_ALLOW_UPGRADE", "true", TRUE);
  g_setenv ("KUBECONFIG", "/dev/null", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/strict-mode/catalog", test_catalog);
  return g_test_run ();
}
