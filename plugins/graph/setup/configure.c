/* Checks a configuration against the catalog, and saves it in one spelling. */
#include "handlers.h"
#include "upkeep/upkeep.h"

#define SEE_DISCOVERY "discover_graph_schema shows what can be registered."

typedef struct {
  HwCall *call;
  HwConnection *connection;
  const Inspection *saved;
  HwJson *configuration, *tables;
  GHashTable *descriptions; /* the HwTable of each of @tables */
} Draft;

static gboolean
check_column (const HwTable *table, const char *name, const char *use, GError **error)
{
  const HwColumn *column = hw_table_find_column (table, name);

  if (column == NULL)
    return hw_fail (error, CODE_COLUMN_NOT_FOUND, SEE_DISCOVERY, "%s has no column \"%s\"",
                    hw_table_get_sql (table), name);
  if (!hw_column_is (column, HW_COLUMN_READABLE))
    return hw_fail (error, CODE_PRIVILEGE, "Leave it out, or grant SELECT on it.",
                    "column \"%s\" of %s may not be read", name, hw_table_get_sql (table));
  if (use == NULL)
    return TRUE;
  if (!hw_column_check_unmasked (column, use, NULL, error))
    return FALSE;
  if (!hw_column_is (column, HW_COLUMN_SORTABLE))
    return hw_fail (error, "GRAPH_COLUMN_NOT_SYNCABLE", SEE_DISCOVERY,
                    "the type of column \"%s\" cannot be used for %s", name, use);
  return TRUE;
}

/* With no @use, they are only shown. */
static gboolean
check_columns (const HwTable *table, const HwJson *names, const char *use, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!check_column (table, hw_json_string_at (names, i), use, error))
      return FALSE;
  return TRUE;
}

static HwTable *
describe (const Draft *draft, const char *schema, const char *name, GError **error)
{
  g_autoptr (HwTable) table = hw_table_describe (draft->connection, schema, name, error);

  if (hw_error_is (*error, HW_CODE_TABLE_NOT_FOUND))
    hw_error_set_code (error, CODE_TABLE_NOT_FOUND);
  else if (table != NULL && hw_table_is (table, HW_TABLE_SYSTEM))
    hw_fail (error, "GRAPH_SCHEMA_NOT_ALLOWED", SEE_DISCOVERY,
             "the schema %s is PostgreSQL's or Howdah's", schema);
  else if (find_registration (draft->tables, schema, name) != NULL)
    hw_fail (error, CODE_CONFIGURATION_INVALID, "Leave one out.", "%s.%s is registered twice",
             schema, name);
  return *error == NULL ? g_steal_pointer (&table) : NULL;
}

static gboolean
add_intent (const Draft *draft, const HwJson *given, const HwJson *entry, const HwTable *table,
            GError **error)
{
  HwJson *lists = hw_json_edit (hw_json_edit (draft->configuration, "intent"), "named");
  const HwJson *named =
      hw_json_append (lists, list_named_columns (draft->call, given, table, draft->saved));

  return check_may_open (draft->call, entry, named, table, draft->saved, error);
}

static gboolean
add_table (Draft *draft, const HwJson *given, GError **error)
{
  g_autoptr (HwJson) id = dup_end_columns (given, "id");
  const char *tenant = hw_json_get_string (given, "tenant_column");
  HwTable *table;
  HwJson *entry;

  if (hw_json_length (id) == 0
      || (hw_json_get (given, "id_column") != NULL && hw_json_length (id) > 1)) {
    hw_fail (error, CODE_CONFIGURATION_INVALID, "Give id_columns alone.",
             "a table needs either id_column or id_columns");
    if (hw_json_length (id) > 0)
      hw_error_set_variant (error, "use_either_id_column_id_columns");
    return FALSE;
  }
  table = describe (draft, hw_json_get_string (given, "schema"),
                    hw_json_get_string (given, "table"), error);
  if (table == NULL)
    return FALSE;
  entry = hw_json_append (draft->tables, hw_json_new_object ());
  g_hash_table_insert (draft->descriptions, entry, table);
  hw_json_set_array (entry, "columns");
  hw_json_carry (entry, given, "schema table columns tenant_column");
  hw_json_set_copy (entry, "id_columns", id);
  if (!check_columns (table, id, "identifying rows", error))
    return FALSE;
  if (!hw_table_has_row_key (table, id) || hw_table_get_kind (table) == HW_TABLE_MATERIALIZED_VIEW)
    return hw_fail (error, "GRAPH_ID_NOT_STABLE", SEE_DISCOVERY,
                    "the id of %s must be a table's unique key that is never NULL",
                    hw_table_get_sql (table));
  if (!check_columns (table, hw_json_get (entry, "columns"), NULL, error))
    return FALSE;
  if (tenant != NULL && !check_column (table, tenant, "telling tenants apart", error))
    return FALSE;
  return add_intent (draft, given, entry, table, error);
}

static const HwTable *
find_table (const Draft *draft, const HwJson *given, const char *schema_key, const char *table_key,
            const char *code, GError **error)
{
  const char *schema = hw_json_get_string (given, schema_key),
             *name = hw_json_get_string (given, table_key);
  const HwTable *table =
      g_hash_table_lookup (draft->descriptions, find_registration (draft->tables, schema, name));

  if (table == NULL)
    hw_fail (error, code, "Add it to registered_tables.", "the table %s.%s is not registered",
             schema, name);
  return table;
}

static gboolean
add_relationship (Draft *draft, const HwJson *given, GError **error)
{
  g_autoptr (HwJson) own = dup_end_columns (given, "from"), theirs = dup_end_columns (given, "to");
  const HwTable *from =
      find_table (draft, given, "from_schema", "from_table", "GRAPH_RELATIONSHIP_NOT_FOUND", error);
  const HwTable *to = from != NULL ? find_table (draft, given, "to_schema", "to_table",
                                                 "GRAPH_RELATIONSHIP_NOT_FOUND", error)
                                   : NULL;
  HwJson *entry = hw_json_append (hw_json_edit (draft->configuration, "registered_relationships"),
                                  hw_json_new_object ());
  gboolean single = hw_json_length (own) == 1;

  if (to == NULL)
    return FALSE;
  if (hw_json_length (own) == 0 || hw_json_length (own) != hw_json_length (theirs)
      || (!single
          && (hw_json_get (given, "from_column") ?: hw_json_get (given, "to_column")) != NULL))
    return hw_fail (error, CODE_CONFIGURATION_INVALID,
                    "Give from_column and to_column, or else from_columns and to_columns.",
                    "a relationship needs as many columns at one end as at the other");
  hw_json_carry (entry, given, "from_schema from_table to_schema to_table label bidirectional");
  hw_json_set_copy (entry, single ? "from_column" : "from_columns",
                    single ? hw_json_at (own, 0) : own);
  hw_json_set_copy (entry, single ? "to_column" : "to_columns",
                    single ? hw_json_at (theirs, 0) : theirs);
  if (!check_columns (from, own, "joining", error))
    return FALSE;
  return check_columns (to, theirs, "joining", error);
}

static gboolean
add_filter (Draft *draft, const HwJson *given, GError **error)
{
  const HwTable *table = find_table (draft, given, "schema", "table", CODE_TABLE_NOT_FOUND, error);
  const char *name = hw_json_get_string (given, "column"), *type;
  g_autoptr (HwJson) wanted = hw_json_new_array (), catalog = NULL;
  HwJson *asked = hw_json_append (wanted, hw_json_copy (given));

  hw_json_append_string (hw_json_set_array (asked, "columns"), name);
  if (table == NULL)
    return FALSE;
  if (!check_column (table, name, NULL, error))
    return FALSE;
  if (!hw_column_check_unmasked (hw_table_find_column (table, name), "filtering", NULL, error))
    return FALSE;
  catalog = read_catalog (hw_call_get_plugin (draft->call), draft->connection, wanted, error);
  if (catalog == NULL)
    return FALSE;
  hw_json_carry (
      hw_json_append (hw_json_edit (draft->configuration, "filter_columns"), hw_json_new_object ()),
      given, "schema table column type");
  type = choose_filter_type (hw_json_get (hw_json_get (hw_json_at (catalog, 0), "types"), name));
  if (g_strcmp0 (type, hw_json_get_string (given, "type")) == 0)
    return TRUE;
  return hw_fail (error, "GRAPH_FILTER_TYPE_UNSUPPORTED", SEE_DISCOVERY,
                  "the filter type for column \"%s\" of %s is %s", name, hw_table_get_sql (table),
                  type ?: "none");
}

/* Also inspects the graph as it is, into @saved. */
static HwJson *
read_configuration (HwCall *call, Inspection *saved, GError **error)
{
  static const struct {
    const char *name;
    gboolean (*add) (Draft *draft, const HwJson *given, GError **error);
  } lists[] = { { "registered_tables", add_table },
                { "registered_relationships", add_relationship },
                { "filter_columns", add_filter } };
  g_autoptr (HwJson) configuration = hw_json_new_object ();
  g_autoptr (GHashTable) descriptions =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_table_unref);
  Draft draft = { call, hw_call_get_connection (call, error), saved, configuration,
                  .descriptions = descriptions };

  if (draft.connection == NULL
      || !inspect_graph (saved, hw_call_get_plugin (call), draft.connection, error))
    return NULL;
  hw_json_set_array (hw_json_set_object (configuration, "intent"), "named");
  for (gsize list = 0; list < G_N_ELEMENTS (lists); list++) {
    const HwJson *items = hw_call_get (call, lists[list].name);

    hw_json_set_array (configuration, lists[list].name);
    draft.tables = hw_json_edit (configuration, lists[0].name);
    for (guint i = 0; i < hw_json_length (items); i++)
      if (!lists[list].add (&draft, hw_json_at (items, i), error)) {
        g_autofree char *field = g_strdup_printf ("%s.%u", lists[list].name, i);

        hw_error_set_detail (error, "field", hw_json_new_string (field));
        return NULL;
      }
  }
  if (!check_may_join (call, hw_json_get (configuration, "registered_relationships"), saved, error))
    return NULL;
  hw_json_set_object (configuration, "runtime_settings");
  hw_json_carry (configuration, hw_call_get_arguments (call), "runtime_settings");
  return g_steal_pointer (&configuration);
}

gboolean
check_graph_configuration (HwCall *call, GError **error)
{
  g_auto (Inspection) saved = { 0 };
  g_autoptr (HwJson) configuration = read_configuration (call, &saved, error);

  if (configuration == NULL || !record_check_savable (hw_call_get_connection (call, NULL), error))
    return FALSE;
  if (hw_json_length (hw_json_get (configuration, "registered_tables")) == 0)
    hw_json_set_string (hw_call_get_result (call), "effect",
                        "No table is registered, so the graph and its triggers are removed.");
  summarize_configuration (call, configuration, &saved);
  return TRUE;
}

gboolean
configure_graph (HwCall *call, GError **error)
{
  g_auto (Inspection) saved = { 0 };
  g_autoptr (HwJson) configuration = read_configuration (call, &saved, error);
  HwConnection *connection = hw_call_get_connection (call, NULL);

  if (configuration == NULL)
    return FALSE;
  if (!record_save (connection, "configuration", configuration, FALSE, error))
    return FALSE;
  if (hw_json_length (hw_json_get (configuration, "registered_tables")) == 0
      && !remove_graph (hw_call_get_plugin (call), hw_call_get_project (call), connection, error))
    return FALSE;
  return answer_with_configuration (call, error);
}
