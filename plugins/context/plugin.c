#include "context-resources.h"
#include "handlers.h"
#include "search/search.h"

#define MICROCREDITS_PER_CREDIT 1000000
#define MAX_ALLOWANCE 1000000000

typedef struct {
  guint credits[2][2]; /* by whether the project pays, and by Allowance */
} Settings;

static const HwSettingSpec settings[] = {
  { "generation_allowance", G_STRUCT_OFFSET (Settings, credits[FALSE][0]), HW_SETTING_NUMBER, "500",
    0, MAX_ALLOWANCE },
  { "query_allowance", G_STRUCT_OFFSET (Settings, credits[FALSE][1]), HW_SETTING_NUMBER, "500", 0,
    MAX_ALLOWANCE },
  { "paid_generation_allowance", G_STRUCT_OFFSET (Settings, credits[TRUE][0]), HW_SETTING_NUMBER,
    "1000", 0, MAX_ALLOWANCE },
  { "paid_query_allowance", G_STRUCT_OFFSET (Settings, credits[TRUE][1]), HW_SETTING_NUMBER, "1000",
    0, MAX_ALLOWANCE },
  { 0 },
};

static void
free_state (gpointer data)
{
  State *state = data;

  g_clear_pointer (&state->models, models_free);
  cache_clear (&state->collections);
  cache_clear (&state->shares);
  statistics_clear (&state->statistics);
  g_free (state);
}

static gboolean
read_allowances (HwPlugin *plugin, State *state, GError **error)
{
  Settings given = { 0 };

  if (!hw_plugin_read_settings (plugin, settings, &given, error))
    return FALSE;
  for (gsize pays = 0; pays < G_N_ELEMENTS (given.credits); pays++)
    for (gsize kind = 0; kind < G_N_ELEMENTS (given.credits[pays]); kind++)
      state->allowances[pays][kind] = (gint64) given.credits[pays][kind] * MICROCREDITS_PER_CREDIT;
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  cache_init (&state->collections, release_collection);
  cache_init (&state->shares, g_atomic_rc_box_release);
  statistics_init (&state->statistics);
  hw_plugin_set_data (plugin, state, free_state);
  if (!read_allowances (plugin, state, error))
    return FALSE;
  state->models = models_new (hw_plugin_get_host (plugin), error);
  if (state->models == NULL)
    return FALSE;
  add_upkeep (plugin);
  add_collection_operations (plugin);
  add_commands (plugin);
  add_model_commands (plugin);
  hw_plugin_set_installer (plugin, install_built_in_model);
  add_interface (plugin);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "preflight_context_collection", preflight_context_collection },
  { "check_collection_create", check_collection_create },
  { "create_context_collection", create_context_collection },
  { "check_collection_change", check_collection_change },
  { "change_collection", change_collection },
  { "check_point_change", check_point_change },
  { "change_context_points", change_context_points },
  { "check_backfill", check_backfill },
  { "backfill_context_points", backfill_context_points },
  { "list_context_collections", list_context_collections },
  { "get_context_collection", get_context_collection },
  { "get_context_collection_status", get_context_collection_status },
  { "get_context_point_status", get_context_point_status },
  { "list_context_filters", list_context_filters },
  { "list_context_points", list_context_points },
  { "verify_context_collection", verify_context_collection },
  { "get_context_index_status", get_context_index_status },
  { "discover_context_sources", discover_context_sources },
  { "get_context_capabilities", get_context_capabilities },
  { "check_usage_reconciliation", check_usage_reconciliation },
  { "reconcile_embedding_usage", reconcile_embedding_usage },
  { "discover_embedding_sources", discover_embedding_sources },
  { "preview_embeddings", preview_embeddings },
  { "list_embedding_models", list_embedding_models },
  { "get_embedding_usage", get_embedding_usage },
  { "get_embedding_configuration", get_embedding_configuration },
  { "list_embedding_configurations", list_embedding_configurations },
  { "check_embedding_configuration", check_embedding_configuration },
  { "create_embedding_configuration", create_embedding_configuration },
  { "check_embedding_change", check_embedding_change },
  { "update_embedding_configuration", update_embedding_configuration },
  { "process_embeddings", process_embeddings },
  { "remove_embedding_configuration", remove_embedding_configuration },
  { "get_embedding_context_handoff", get_embedding_context_handoff },
  { "count_context_points", count_context_points },
  { "get_context_facets", get_context_facets },
  { "check_context_recall", check_context_recall },
  { "explain_context_query", explain_context_query },
  { "search_full_text", search_full_text },
  { "context_search", context_search },
  { "search_by_strategy", search_by_strategy },
  { "hybrid_search", hybrid_search },
  { "group_context_results", group_context_results },
  { "search_context_by_examples", search_context_by_examples },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "context", .summary = "Embeddings, and search by meaning and by words",
                  .get_resource = context_get_resource, .handlers = handlers, .init = init)
