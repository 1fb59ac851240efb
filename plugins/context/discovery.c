/* What this deployment can do, and which tables it could do it with. */
#include "handlers.h"

/* Leaves room for the other members of a result. */
#define MAX_DISCOVERY_BYTES ((gsize) 300 * 1024)

gboolean
discover_tables (HwCall *call, const char *key, HwJson *(*describe) (const HwTable *table),
                 GError **error)
{
  const HwJson *schemas = hw_call_get (call, "schema_names");
  g_autofree char *names = schemas != NULL ? hw_json_to_string (schemas, HW_JSON_COMPACT) : NULL;
  g_autoptr (HwPage) page = hw_page_new (G_MAXUINT, MAX_DISCOVERY_BYTES);
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) tables = NULL;

  if (connection == NULL)
    return FALSE;
  tables = hw_connection_query (connection,
                                hw_plugin_get_sql (hw_call_get_plugin (call), "list-tables.sql"),
                                HW_PARAMETERS (names), error);
  if (tables == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (tables) && !hw_page_has_more (page); row++) {
    /* One that masks block, or that has just been dropped, is no candidate. */
    g_autoptr (HwTable) table =
        hw_table_describe (connection, hw_result_get_text_at (tables, row, 0),
                           hw_result_get_text_at (tables, row, 1), NULL);
    HwJson *description =
        table != NULL && !hw_table_is (table, HW_TABLE_EXTENSION) ? describe (table) : NULL;

    if (description != NULL)
      hw_page_add (page, description);
  }
  hw_page_finish (page, hw_call_get_result (call), key, NULL);
  return TRUE;
}

static void
add_columns (const HwTable *table, HwJson *columns, HwJson *vectors)
{
  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);
    int dimensions = count_dimensions (hw_column_get_type_sql (column), NULL);
    HwJson *entry;

    if (!hw_column_is (column, HW_COLUMN_READABLE))
      continue;
    entry = hw_json_append (columns, hw_json_new_object ());
    hw_json_set_string (entry, "column_name", hw_column_get_name (column));
    hw_json_set_string (entry, "data_type", hw_column_get_type_sql (column));
    hw_json_set_boolean (entry, "nullable", hw_column_is (column, HW_COLUMN_NULLABLE));
    hw_json_set_integer (entry, "ordinal_position", i + 1);
    if (dimensions <= 0 || hw_column_is (column, HW_COLUMN_MASKED))
      continue;
    hw_json_carry (hw_json_append (vectors, hw_json_new_object ()), entry, "column_name nullable");
    entry = (HwJson *) hw_json_at (vectors, hw_json_length (vectors) - 1);
    hw_json_set_string (entry, "type_owner", "pgvector");
    hw_json_set_integer (entry, "dimensions", dimensions);
  }
}

static HwJson *
describe_candidate (const HwTable *table)
{
  g_autoptr (HwJson) options = hw_table_list_row_keys (table);
  const HwJson *key = hw_json_at (options, 0);
  HwJson *candidate = hw_json_new_object (), *source = hw_json_set_object (candidate, "source");
  HwJson *vectors = hw_json_set_array (candidate, "vectors"),
         *reasons = hw_json_set_array (candidate, "reasons"), *reason;

  hw_json_set_string (source, "schema_name", hw_table_get_schema (table));
  hw_json_set_string (source, "table_name", hw_table_get_name (table));
  if (key != NULL) {
    hw_json_set_copy (source, "source_key_columns", key);
    hw_json_set_string (source, "source_key_column", hw_json_string_at (key, 0));
    hw_json_set_string (
        source, "source_key_type",
        hw_column_get_type_sql (hw_table_find_column (table, hw_json_string_at (key, 0))));
  }
  add_columns (table, hw_json_set_array (candidate, "columns"), vectors);
  hw_json_set_string (candidate, "classification",
                      key == NULL                    ? "unsupported"
                      : hw_json_length (vectors) > 0 ? "ready_to_configure"
                                                     : "needs_setup");
  if (key != NULL && hw_json_length (vectors) > 0)
    return candidate;
  reason = hw_json_append (reasons, hw_json_new_object ());
  hw_json_set_string (reason, "code",
                      key == NULL ? "CONTEXT_SOURCE_KEY_REQUIRED"
                                  : "CONTEXT_VECTOR_COLUMN_MISSING");
  hw_json_set_string (reason, "message",
                      key == NULL ? "It needs a unique key that is never NULL."
                                  : "It has no vector column: embed its text with "
                                    "create_embedding_configuration, or use the mode add_column.");
  return candidate;
}

gboolean
discover_context_sources (HwCall *call, GError **error)
{
  return discover_tables (call, "candidates", describe_candidate, error);
}

static void
set_capabilities (HwJson *result, const char *names, const GError *blocker)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (GStrv name = list; *name != NULL; name++) {
    g_autofree char *code_key = g_strconcat (*name, "_blocker", NULL),
                    *message_key = g_strconcat (*name, "_blocker_message", NULL);
    g_autofree char *message =
        blocker != NULL ? g_strdup_printf ("%s. %s", blocker->message, hw_error_get_hint (blocker))
                        : NULL;

    hw_json_set_boolean (result, *name, blocker == NULL);
    hw_json_set_string (result, code_key, blocker != NULL ? hw_error_get_code (blocker) : NULL);
    hw_json_set_string (result, message_key, message);
  }
}

static gboolean
check_some_model (Models *models, GError **error)
{
  g_autoptr (GPtrArray) list = models_list (models);

  for (guint i = 0; i < list->len; i++)
    if (model_check (list->pdata[i], i + 1 == list->len ? error : NULL))
      return TRUE;
  if (list->len != 0)
    return FALSE;
  return models_find (models, BUILT_IN_MODEL, error) != NULL;
}

gboolean
get_context_capabilities (HwCall *call, GError **error)
{
  static const char constants[] =
      "{\"contract_version\": \"context.v1\", \"product_status\": \"preview\", "
      "\"ranked_search_cursor\": false,"
      " \"max_dimensions\": 16000, \"max_search_limit\": 1000, \"max_context_limit\": 1000, "
      "\"max_graph_limit\": 1000,"
      " \"max_joint_traversal_limit\": 1000, \"max_values_per_match\": 1000, "
      "\"max_joint_seed_limit\": 32,"
      " \"max_relationship_types\": 32, \"max_result_columns\": 32, \"max_graph_depth\": 20, "
      "\"max_filter_bytes\": 65536,"
      " \"max_filter_depth\": 16, \"max_filter_nodes\": 256, \"max_filter_values\": 2000,"
      " \"max_point_keys_per_operation\": 10000, \"max_reconcile_point_keys\": 1000}";
  HwPlugin *plugin = hw_call_get_plugin (call);
  HwJson *result = hw_call_get_result (call), *runtime = hw_json_set_object (result, "runtime");
  g_autoptr (HwJson) limits = hw_json_parse (constants, -1, NULL);
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) facts = NULL;
  g_autoptr (GError) no_vectors = NULL, no_model = NULL, no_graph = NULL;

  if (connection == NULL)
    return FALSE;
  facts = hw_call_query (call, "describe-runtime.sql", error);
  if (facts == NULL)
    return FALSE;
  g_free (require_pgvector (plugin, connection, &no_vectors));
  check_some_model (get_models (plugin), &no_model);
  require_graph (call, FALSE, &no_graph);
  hw_json_merge (result, limits);
  hw_json_set_integer (runtime, "postgres_major",
                       hw_result_get_integer (facts, 0, "postgres_major"));
  hw_json_set_boolean (runtime, "pgvector_installed",
                       hw_result_get_text (facts, 0, "pgvector") != NULL);
  hw_json_set_string (runtime, "pgvector_version",
                      hw_result_get_text (facts, 0, "pgvector_version"));
  hw_json_set_boolean (runtime, "pgcontext_installed", FALSE);
  set_capabilities (
      result,
      "setup dense_search point_scroll count facets grouped_search recall_check text_hybrid",
      no_vectors);
  set_capabilities (result, "query_embedding_generation", no_model);
  set_capabilities (result, "graph_first vector_first rank_fusion joint", no_vectors ?: no_graph);
  return TRUE;
}
