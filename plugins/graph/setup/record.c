/* The graph's record, held against the catalog. Nothing stores that a graph is stale: that is
 * worked out each time, so it ends as soon as its cause does. */
#include "graph-resources.h"
#include "graph.h"

#define SQLSTATE_NO_TABLE "42P01"
#define RECONFIGURE "Correct the configuration with configure_graph, and build again."

HwJson *
record_load (HwConnection *connection, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) rows =
      hw_connection_query (connection, "SELECT pg_catalog.to_jsonb (graph)::text FROM howdah.graph",
                           HW_NO_PARAMETERS, &failure);

  if (rows != NULL && hw_result_count_rows (rows) > 0)
    return hw_json_parse (hw_result_get_text_at (rows, 0, 0), -1, error);
  if (rows != NULL || hw_error_has_sqlstate (failure, SQLSTATE_NO_TABLE))
    return hw_json_new_object ();
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

gboolean
record_check_savable (HwConnection *connection, GError **error)
{
  static const char *const tables[] = { "migrations", "graph", NULL };

  return hw_publications_check_tables (connection, "howdah", tables, error);
}

gboolean
record_save (HwConnection *connection, const char *column, const HwJson *value, gboolean merging,
             GError **error)
{
  g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

  if (!hw_connection_migrate (connection, "plugin graph", graph_get_resource (),
                              "/org/howdah/plugins/graph/migrations/project", error))
    return FALSE;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (
          connection, error,
          "INSERT INTO howdah.graph AS old (%I) VALUES (%V) ON CONFLICT (single) DO UPDATE "
          "SET %I = CASE WHEN %V THEN old.%I ELSE '{}' END || excluded.%I, updated_at = now ()",
          column, text, column, merging ? "true" : "false", column, column))
    return FALSE;
  return hw_connection_commit (connection, error);
}

void
add_name (HwJson *names, const char *name)
{
  if (name != NULL && !hw_json_contains (names, name))
    hw_json_append_string (names, name);
}

void
add_names (HwJson *names, const HwJson *more)
{
  for (guint i = 0; i < hw_json_length (more); i++)
    add_name (names, hw_json_string_at (more, i));
}

gboolean
names_table (const HwJson *item, const char *schema_key, const char *table_key,
             const HwJson *registration)
{
  return hw_json_equal (hw_json_get (item, table_key), hw_json_get (registration, "table"))
         && hw_json_equal (hw_json_get (item, schema_key), hw_json_get (registration, "schema"));
}

HwJson *
list_used_columns (const HwJson *configuration, const HwJson *registration, gboolean shown)
{
  static const char *const ends[][3] = { { "from", "from_schema", "from_table" },
                                         { "to", "to_schema", "to_table" } };
  const HwJson *relationships = hw_json_get (configuration, "registered_relationships"),
               *filters = hw_json_get (configuration, "filter_columns");
  HwJson *names = hw_json_copy (hw_json_get (registration, "id_columns"));

  add_name (names, hw_json_get_string (registration, "tenant_column"));
  for (guint i = 0; i < hw_json_length (relationships); i++)
    for (gsize end = 0; end < G_N_ELEMENTS (ends); end++)
      if (names_table (hw_json_at (relationships, i), ends[end][1], ends[end][2], registration)) {
        g_autoptr (HwJson) columns = dup_end_columns (hw_json_at (relationships, i), ends[end][0]);

        add_names (names, columns);
      }
  if (shown)
    add_names (names, hw_json_get (registration, "columns"));
  for (guint i = 0; shown && i < hw_json_length (filters); i++)
    if (names_table (hw_json_at (filters, i), "schema", "table", registration))
      add_name (names, hw_json_get_string (hw_json_at (filters, i), "column"));
  return names;
}

HwJson *
read_catalog (HwPlugin *plugin, HwConnection *connection, const HwJson *wanted, GError **error)
{
  g_autofree char *text = hw_json_to_string (wanted, HW_JSON_COMPACT);
  g_autoptr (HwResult) rows = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "read-catalog.sql"), HW_PARAMETERS (text), error);

  return rows != NULL ? hw_json_parse (hw_result_get_text_at (rows, 0, 0), -1, error) : NULL;
}

static gboolean
check_table (const Inspection *inspection, HwConnection *connection, const HwJson *wanted,
             const HwJson *found, GError **error)
{
  const char *schema = hw_json_get_string (wanted, "schema"),
             *table = hw_json_get_string (wanted, "table");
  const HwJson *names = hw_json_get (wanted, "columns");
  g_autoptr (HwJson) keys = list_used_columns (
      inspection->configuration, find_registration (inspection->tables, schema, table), FALSE);

  if (!hw_json_get_boolean (found, "found")) {
    hw_fail (error, CODE_TABLE_NOT_FOUND, RECONFIGURE,
             "the table %s.%s has been dropped or renamed", schema, table);
    hw_error_set_variant (error, "missing_source");
    return FALSE;
  }
  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);

    if (hw_json_get (hw_json_get (found, "types"), name) == NULL)
      return hw_fail (error, CODE_COLUMN_NOT_FOUND, RECONFIGURE,
                      "column \"%s\" of %s.%s has been dropped or renamed", name, schema, table);
    if (hw_json_contains (keys, name) && hw_json_contains (hw_json_get (found, "unreadable"), name))
      return hw_fail (error, CODE_PRIVILEGE, "Grant SELECT on it to the project's role.",
                      "column \"%s\" of %s.%s may no longer be read", name, schema, table);
  }
  return hw_masks_check_built (connection, "the graph", schema, table, keys, error);
}

static char *
explain_staleness (const Inspection *inspection)
{
  const HwJson *applied = hw_json_get (inspection->record, "applied");

  if (hw_json_kind (applied) != HW_JSON_OBJECT)
    return NULL;
  if (!hw_json_equal (hw_json_get (applied, "configuration"), inspection->configuration))
    return g_strdup ("the configuration has changed since the last build");
  if (inspection->drift != NULL)
    return g_strdup (inspection->drift->message);
  for (guint i = 0; i < hw_json_length (inspection->tables); i++) {
    const HwJson *then = hw_json_at (hw_json_get (applied, "types"), i),
                 *now = hw_json_get (hw_json_at (inspection->catalog, i), "types");

    for (guint j = 0; j < hw_json_length (now); j++)
      if (!hw_json_equal (hw_json_at (now, j), hw_json_get (then, hw_json_key_at (now, j))))
        return g_strdup_printf ("column \"%s\" of %s.%s has another type now",
                                hw_json_key_at (now, j),
                                hw_json_get_string (hw_json_at (inspection->tables, i), "schema"),
                                hw_json_get_string (hw_json_at (inspection->tables, i), "table"));
  }
  return NULL;
}

gboolean
inspect_graph (Inspection *inspection, HwPlugin *plugin, HwConnection *connection, GError **error)
{
  g_autoptr (HwJson) wanted = hw_json_new_array ();
  HwJson *types, *policies;

  inspection->record = record_load (connection, error);
  if (inspection->record == NULL)
    return FALSE;
  inspection->configuration = hw_json_get (inspection->record, "configuration");
  inspection->tables = hw_json_get (inspection->configuration, "registered_tables");
  if (inspection->tables == NULL) {
    inspection->configuration = NULL;
    return TRUE;
  }
  inspection->intent =
      intent_take (hw_json_edit (inspection->record, "configuration"), plugin, connection, error);
  if (inspection->intent == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (inspection->tables); i++) {
    HwJson *table = hw_json_append (wanted, hw_json_new_object ());

    hw_json_carry (table, hw_json_at (inspection->tables, i), "schema table");
    hw_json_set (
        table, "columns",
        list_used_columns (inspection->configuration, hw_json_at (inspection->tables, i), TRUE));
  }
  inspection->catalog = read_catalog (plugin, connection, wanted, error);
  if (inspection->catalog == NULL)
    return FALSE;
  inspection->definition = hw_json_new_object ();
  hw_json_carry (inspection->definition, inspection->record, "configuration");
  types = hw_json_set_array (inspection->definition, "types");
  /* A file lacks the rows that its policies hid, so other policies call for another file. */
  policies = hw_json_set_array (inspection->definition, "policies");
  for (guint i = 0; i < hw_json_length (wanted); i++) {
    const HwJson *found = hw_json_at (inspection->catalog, i);

    hw_json_append (types, hw_json_copy (hw_json_get (found, "types")));
    hw_json_append (policies, hw_json_copy (hw_json_get (found, "policies")));
    if (inspection->drift == NULL)
      check_table (inspection, connection, hw_json_at (wanted, i), found, &inspection->drift);
  }
  inspection->staleness = explain_staleness (inspection);
  return TRUE;
}

void
inspection_clear (Inspection *inspection)
{
  hw_json_free (inspection->record);
  hw_json_free (inspection->catalog);
  hw_json_free (inspection->intent);
  hw_json_free (inspection->definition);
  g_clear_error (&inspection->drift);
  g_free (inspection->staleness);
}

gboolean
check_built (const Inspection *inspection, GError **error)
{
  if (hw_error_is (inspection->drift, HW_CODE_MASKED)) {
    g_propagate_error (error, g_error_copy (inspection->drift));
    return FALSE;
  }
  if (inspection->staleness != NULL)
    return hw_fail (error, HW_CODE_GRAPH_NOT_READY,
                    inspection->drift != NULL ? hw_error_get_hint (inspection->drift)
                                              : "Call build_graph.",
                    "the graph is stale: %s", inspection->staleness);
  if (hw_json_kind (hw_json_get (inspection->record, "applied")) == HW_JSON_OBJECT)
    return TRUE;
  return hw_fail (error, HW_CODE_GRAPH_NOT_READY,
                  hw_json_length (inspection->tables) > 0
                      ? "Call build_graph, or see get_graph_status if you have."
                      : "Call discover_graph_schema, configure_graph and build_graph.",
                  "the project's graph has not been built");
}
