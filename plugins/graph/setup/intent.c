/* What a person chose in a configuration, as against what discovery offered and was passed on.
 *
 * A caller without the right to read rows gets only the columns that were chosen. So each
 * configuration is saved with its intent, `{named, directed}`: for each table the columns that were
 * named for showing or filtering, and the numbers of the relationships that are not bidirectional
 * whatever they say. */
#include "graph.h"

HwJson *
intent_take (HwJson *configuration, HwPlugin *plugin, HwConnection *connection, GError **error)
{
  HwJson *intent = hw_json_steal (configuration, "intent");
  g_autofree char *text = NULL;
  g_autoptr (HwResult) inferred = NULL;

  if (intent != NULL)
    return intent;
  text = hw_json_to_string (configuration, HW_JSON_COMPACT);
  inferred = hw_connection_query (connection, hw_plugin_get_sql (plugin, "infer-intent.sql"),
                                  HW_PARAMETERS (text), error);
  if (inferred == NULL)
    return NULL;
  return hw_json_parse (hw_result_get_text_at (inferred, 0, 0), -1, error);
}

HwJson *
dup_intended_configuration (const Inspection *inspection)
{
  HwJson *configuration = hw_json_copy (inspection->configuration);
  const HwJson *relationships = hw_json_get (configuration, "registered_relationships");
  const HwJson *directed = hw_json_get (inspection->intent, "directed");

  for (guint i = 0; i < hw_json_length (directed); i++) {
    guint number = (guint) hw_json_as_integer (hw_json_at (directed, i), 0);

    hw_json_set_boolean ((HwJson *) hw_json_at (relationships, number), "bidirectional", FALSE);
  }
  return configuration;
}

HwJson *
list_open_columns (const Inspection *inspection, const char *schema, const char *table)
{
  const HwJson *registration = find_registration (inspection->tables, schema, table);
  HwJson *names = hw_json_new_array ();

  add_names (names, hw_json_get (registration, "id_columns"));
  add_name (names, hw_json_get_string (registration, "tenant_column"));
  for (guint i = 0; i < hw_json_length (inspection->tables); i++)
    if (hw_json_at (inspection->tables, i) == registration)
      add_names (names, hw_json_at (hw_json_get (inspection->intent, "named"), i));
  return names;
}

static gboolean
contains_all (const HwJson *names, const HwJson *wanted)
{
  for (guint i = 0; i < hw_json_length (wanted); i++)
    if (!hw_json_contains (names, hw_json_string_at (wanted, i)))
      return FALSE;
  return TRUE;
}

/* The columns of one table among @filters, without those that bear discovery's `confidence`. */
static HwJson *
list_filtered_columns (const HwJson *filters, const HwJson *registration)
{
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (filters); i++) {
    const HwJson *filter = hw_json_at (filters, i);

    if (names_table (filter, "schema", "table", registration)
        && hw_json_get (filter, "confidence") == NULL)
      add_name (names, hw_json_get_string (filter, "column"));
  }
  return names;
}

/* A saved list that is passed back whole, to change something else, chooses nothing anew. */
static void
add_choice (HwJson *named, const HwJson *given, const HwJson *saved, const HwJson *open)
{
  gboolean passed_back = !contains_all (open, saved) && contains_all (given, saved);

  for (guint i = 0; i < hw_json_length (given); i++) {
    const char *name = hw_json_string_at (given, i);

    if (!passed_back || !hw_json_contains (saved, name) || hw_json_contains (open, name))
      add_name (named, name);
  }
}

HwJson *
list_named_columns (HwCall *call, const HwJson *given, const HwTable *table,
                    const Inspection *saved)
{
  const char *schema = hw_table_get_schema (table), *name = hw_table_get_name (table);
  const HwJson *columns = hw_json_get (given, "columns");
  g_autoptr (HwJson) offered = list_offered_columns (table);
  g_autoptr (HwJson) open = list_open_columns (saved, schema, name);
  g_autoptr (HwJson) filtered = list_filtered_columns (hw_call_get (call, "filter_columns"), given);
  g_autoptr (HwJson) filtered_before =
      list_filtered_columns (hw_json_get (saved->configuration, "filter_columns"), given);
  HwJson *named = hw_json_new_array ();

  if (hw_json_get (given, "confidence") == NULL || !hw_json_equal (columns, offered))
    add_choice (named, columns,
                hw_json_get (find_registration (saved->tables, schema, name), "columns"), open);
  add_choice (named, filtered, filtered_before, open);
  return named;
}

static gboolean
require_rows (HwCall *call, const char *what, GError **error)
{
  if (hw_call_require_scope (call, SCOPE_ROWS, error))
    return TRUE;
  g_prefix_error (error, "%s would reveal the values of a column: ", what);
  hw_error_set_hint (error, "Pass on what discover_graph_schema offers as it is, or ask the "
                            "operator for a token with that scope.");
  return FALSE;
}

gboolean
check_may_open (HwCall *call, const HwJson *registration, const HwJson *named, const HwTable *table,
                const Inspection *saved, GError **error)
{
  g_autoptr (HwJson) keys = hw_table_list_row_keys (table);
  g_autoptr (HwJson) open =
      list_open_columns (saved, hw_table_get_schema (table), hw_table_get_name (table));
  g_autoptr (HwJson) wanted = hw_json_copy (named);

  add_names (open, hw_json_at (keys, 0));
  add_names (wanted, hw_json_get (registration, "id_columns"));
  add_name (wanted, hw_json_get_string (registration, "tenant_column"));
  return contains_all (open, wanted) || require_rows (call, hw_table_get_sql (table), error);
}

static gboolean
has_same_end (const HwJson *one, const HwJson *other, const char *end)
{
  g_autofree char *schema = g_strconcat (end, "_schema", NULL);
  g_autofree char *table = g_strconcat (end, "_table", NULL);
  g_autoptr (HwJson) columns = dup_end_columns (one, end);
  g_autoptr (HwJson) other_columns = dup_end_columns (other, end);

  return hw_json_equal (hw_json_get (one, schema), hw_json_get (other, schema))
         && hw_json_equal (hw_json_get (one, table), hw_json_get (other, table))
         && hw_json_equal (columns, other_columns);
}

static gboolean
is_among (const HwJson *relationship, const HwJson *others)
{
  for (guint i = 0; i < hw_json_length (others); i++)
    if (has_same_end (relationship, hw_json_at (others, i), "from")
        && has_same_end (relationship, hw_json_at (others, i), "to"))
      return TRUE;
  return FALSE;
}

/* An edge tells that two values are equal, and so any column could be read by joining it to a
 * table of guesses. */
gboolean
check_may_join (HwCall *call, const HwJson *relationships, const Inspection *saved, GError **error)
{
  const HwJson *before = hw_json_get (saved->configuration, "registered_relationships");
  g_autoptr (HwJson) keys = NULL;

  if (hw_call_require_scope (call, SCOPE_ROWS, NULL))
    return TRUE;
  keys = list_foreign_keys (call, error);
  if (keys == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (relationships); i++)
    if (!is_among (hw_json_at (relationships, i), keys)
        && !is_among (hw_json_at (relationships, i), before))
      return require_rows (call, "a relationship that is no foreign key", error);
  return TRUE;
}
