/* What a person is told before agreeing to a change of the graph. */
#include "graph.h"

#define MAX_LISTED_TABLES 12

/* Such as "2 tables (public.a, public.b)". With @others, only the tables that are not among them,
 * or NULL if there are none. */
static char *
describe_tables (const HwJson *tables, const HwJson *others)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *amount = NULL;
  guint count = 0;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const char *schema = hw_json_get_string (hw_json_at (tables, i), "schema");
    const char *table = hw_json_get_string (hw_json_at (tables, i), "table");

    if (find_registration (others, schema, table) != NULL)
      continue;
    if (count < MAX_LISTED_TABLES)
      g_string_append_printf (names, "%s%s.%s", count > 0 ? ", " : "", schema, table);
    count++;
  }
  if (count == 0)
    return NULL;
  if (count > MAX_LISTED_TABLES)
    g_string_append_printf (names, " and %u more", count - MAX_LISTED_TABLES);
  amount = hw_format_count (count, "table", "tables");
  return g_strdup_printf ("%s (%s)", amount, names->str);
}

static void
pin_configuration (HwCall *call, const Inspection *inspection)
{
  g_autofree char *text = inspection->configuration != NULL
                              ? hw_json_to_string (inspection->configuration, HW_JSON_CANONICAL)
                              : NULL;

  hw_call_pin (call, "configuration %s", text ?: "none");
}

static void
summarize_tenants (HwCall *call, const HwJson *tables, const Inspection *saved)
{
  g_autoptr (HwJson) shared = hw_json_new_array ();
  g_autofree char *names = NULL;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);
    const HwJson *before = find_registration (saved->tables, hw_json_get_string (table, "schema"),
                                              hw_json_get_string (table, "table"));

    if (hw_json_get (before, "tenant_column") != NULL
        && hw_json_get (table, "tenant_column") == NULL)
      hw_json_append (shared, hw_json_copy (table));
  }
  names = describe_tables (shared, NULL);
  if (names != NULL)
    hw_call_summarize (call, "Walks stop keeping tenants apart in %s.", names);
}

static void
summarize_named (HwCall *call, const HwJson *configuration)
{
  const HwJson *lists = hw_json_get (hw_json_get (configuration, "intent"), "named");
  g_autofree char *amount = NULL;
  gint64 count = 0;

  for (guint i = 0; i < hw_json_length (lists); i++)
    count += hw_json_length (hw_json_at (lists, i));
  amount = hw_format_count (count, "named column", "named columns");
  hw_call_summarize (call, "Callers who may not read rows get the keys and %s.", amount);
}

void
summarize_configuration (HwCall *call, const HwJson *configuration, const Inspection *saved)
{
  const HwJson *tables = hw_json_get (configuration, "registered_tables");
  g_autofree char *kept = describe_tables (tables, NULL);
  g_autofree char *dropped = describe_tables (saved->tables, tables);
  g_autofree char *relationships =
      hw_format_count (hw_json_length (hw_json_get (configuration, "registered_relationships")),
                       "relationship", "relationships");

  pin_configuration (call, saved);
  if (kept == NULL) {
    hw_call_summarize (call,
                       "Remove the graph, with its configuration and its triggers on %s. No row of "
                       "your tables changes.",
                       dropped ?: "0 tables");
    return;
  }
  hw_call_summarize (call, "Save a graph of %s and %s%s.", kept, relationships,
                     saved->configuration != NULL ? ", in place of the saved one" : "");
  if (dropped != NULL)
    hw_call_summarize (call, "That leaves out %s.", dropped);
  summarize_tenants (call, tables, saved);
  summarize_named (call, configuration);
}

void
summarize_job (HwCall *call, const Inspection *inspection, gboolean building)
{
  g_autofree char *tables = describe_tables (inspection->tables, NULL);

  pin_configuration (call, inspection);
  hw_call_summarize (call,
                     building ? "Build the graph: put change triggers on %s, and read every row."
                              : "Fold the pending changes of %s into the graph's file, or rebuild "
                                "it if it is too far behind.",
                     tables);
}
