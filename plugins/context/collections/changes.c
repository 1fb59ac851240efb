/* The tools that create, change and delete collections. Each has a check that runs before the
 * proposal and again before the tool, which then only starts an operation. */
#include "handlers.h"
#include "summaries.h"

gboolean
preflight_context_collection (HwCall *call, GError **error)
{
  g_auto (Collection) draft = { 0 };

  preflight_definition (call, &draft, hw_call_get_result (call), error);
  return *error == NULL;
}

static gboolean
require_eligible (HwCall *call, Collection *draft, HwJson *report, GError **error)
{
  gboolean eligible = preflight_definition (call, draft, report, error);
  const HwJson *blockers = hw_json_get (report, "blockers"), *first = hw_json_at (blockers, 0);
  const char *code = hw_json_get_string (first, "code");

  if (first == NULL)
    return eligible;
  hw_fail (error,
           g_strv_contains ((const char *const[]){ "CONTEXT_COLLECTION_NAME_CONFLICT",
                                                   "CONTEXT_IDENTIFIER_INVALID",
                                                   CODE_CAPABILITY_UNAVAILABLE, HW_CODE_MASKED,
                                                   HW_CODE_PUBLISHED, NULL },
                            code)
               ? code
               : "CONTEXT_PREFLIGHT_BLOCKED",
           hw_json_get_string (first, "hint"), "%s", hw_json_get_string (first, "message"));
  hw_error_set_detail (error, "blockers", hw_json_copy (blockers));
  return FALSE;
}

/* A new table has no values to reveal, and embeddings have had their key and text named before. */
static gboolean
check_may_create (HwCall *call, const Collection *collection, GError **error)
{
  const Vector *vector = collection_find_vector (collection, NULL, NULL);
  Collection bare = { .embeddings = collection->embeddings,
                      .key_columns = collection->key_columns };
  NamedColumns wanted = collection_get_named_columns (collection);

  if (collection->source_mode == SOURCE_NEW_TABLE)
    return TRUE;
  if (collection->embeddings != NULL)
    return check_may_open (call, &bare, &wanted, error);
  if (vector->owns_column)
    return check_may_name (call, hw_json_string_at (collection->key_columns, 0), error);
  return check_may_name (call, vector->column, error);
}

gboolean
check_collection_create (HwCall *call, GError **error)
{
  g_autoptr (HwJson) report = hw_json_new_object ();
  g_auto (Collection) collection = { 0 };
  if (!require_eligible (call, &collection, report, error))
    return FALSE;
  if (!check_may_create (call, &collection, error))
    return FALSE;
  hw_json_carry (hw_call_get_result (call), report, "planned_actions warnings");
  summarize_creation (call, &collection);
  return TRUE;
}

gboolean
create_context_collection (HwCall *call, GError **error)
{
  g_autoptr (HwJson) report = hw_json_new_object ();
  g_auto (Collection) draft = { 0 };
  g_autoptr (HwJson) definition = NULL;
  g_autofree char *text = NULL, *id = g_uuid_string_random ();
  HwConnection *connection;

  if (!require_eligible (call, &draft, report, error))
    return FALSE;
  connection = hw_call_get_connection (call, NULL);
  if (!enroll_project (call, connection, error))
    return FALSE;
  definition = collection_write_definition (&draft);
  text = hw_json_to_string (definition, HW_JSON_COMPACT);
  if (!WRITE (connection, error,
              "INSERT INTO " COLLECTIONS
              " (id, name, definition, configuration_id) VALUES (%V, %V, %V, %V)",
              id, hw_call_get_string (call, "name"), text, draft.configuration_id)) {
    if (hw_error_has_sqlstate (*error, "23505"))
      hw_error_set_code (error, "CONTEXT_COLLECTION_NAME_CONFLICT");
    return FALSE;
  }
  if (start_collection_operation (call, id, "collection_create", NULL, error))
    return TRUE;
  WRITE (connection, NULL, "DELETE FROM " COLLECTIONS " WHERE id = %V", id);
  return FALSE;
}

static HwConnection *
open_ready (HwCall *call, Collection *collection, Source *source, GError **error)
{
  HwConnection *connection = collection_load_named (collection, call, error);

  if (connection == NULL)
    return NULL;
  if (!collection_check_ready (collection, error))
    return NULL;
  if (!collection_open_source (collection, source, connection, error))
    return NULL;
  return connection;
}

/* Returns the parameters of the operation. */
static HwJson *
plan_update (HwCall *call, Collection *collection, GError **error)
{
  g_autoptr (HwJson) parameters = hw_json_new_object ();
  HwJson *changes = hw_json_set_object (parameters, "changes");
  const char *text = hw_call_get_string (call, "text_column"),
             *vector = hw_call_get_string (call, "default_vector_name");
  g_auto (Source) source = { 0 };
  HwConnection *connection = open_ready (call, collection, &source, error);
  NamedColumns wanted = { .result_columns = hw_call_get (call, "result_columns") };

  hw_json_carry (
      changes, hw_call_get_arguments (call),
      "text_column result_columns max_search_limit default_vector_name language follow_source "
      "fold_chunks");
  if (g_strcmp0 (text, "") == 0) {
    hw_json_set (changes, "text_column", hw_json_new_null ());
    text = NULL;
  }
  if (connection == NULL)
    return NULL;
  if (hw_call_get_boolean (call, "is_default") == (hw_json_length (changes) > 0)) {
    hw_fail (error, CODE_REQUEST_INVALID, "Call it once for each.",
             "give either is_default as true, or settings to change");
    return NULL;
  }
  wanted.text_column = text;
  if (!check_may_open (call, collection, &wanted, error))
    return NULL;
  if (!check_text_column (collection, &source, text, error))
    return NULL;
  if (!check_result_columns (collection, &source, wanted.result_columns, error))
    return NULL;
  if (!check_language (connection, hw_call_get_string (call, "language"), error))
    return NULL;
  if (collection_find_vector (collection, vector, error) == NULL)
    return NULL;
  return g_steal_pointer (&parameters);
}

static HwJson *
plan_filter (HwCall *call, Collection *collection, GError **error)
{
  g_auto (Source) source = { 0 };
  Filter filter = filter_read (hw_call_get_arguments (call));
  NamedColumns wanted = { .filters = &filter, .n_filters = 1 };
  HwJson *parameters;

  if (open_ready (call, collection, &source, error) == NULL)
    return NULL;
  if (!resolve_filter (collection, &source, &filter, error))
    return NULL;
  if (!check_may_open (call, collection, &wanted, error))
    return NULL;
  parameters = hw_json_new_object ();
  hw_json_set (parameters, "filter", filter_write (&filter));
  return parameters;
}

static HwJson *
plan_reconcile (HwCall *call, Collection *collection, GError **error)
{
  g_auto (Source) source = { 0 };

  if (open_ready (call, collection, &source, error) == NULL)
    return NULL;
  return hw_json_new_object ();
}

static HwJson *
plan_reindex (HwCall *call, Collection *collection, GError **error)
{
  g_autoptr (HwJson) parameters = plan_reconcile (call, collection, error);

  if (parameters == NULL || collection_find_vector (collection, NULL, NULL)->index != INDEX_NONE)
    return g_steal_pointer (&parameters);
  hw_fail (error, CODE_REQUEST_INVALID, "There is nothing to do: its searches are exact.",
           "the default vector has no index");
  return NULL;
}

static HwJson *
plan_delete (HwCall *call, Collection *collection, GError **error)
{
  HwConnection *connection = collection_load_named (collection, call, error);
  HwJson *parameters;
  TableFate fate;

  if (connection == NULL)
    return NULL;
  if (g_ascii_strcasecmp (hw_call_get_string (call, "confirm_collection_id"), collection->id)
      != 0) {
    hw_fail_field (error, "CONTEXT_DELETE_CONFIRMATION_INVALID", "confirm_collection_id",
                   "get_context_collection gives the id, and what would be deleted.",
                   "that is not the id of this collection");
    return NULL;
  }
  if (!own_table_predict_fate (collection, hw_call_get_plugin (call), connection, &fate, error))
    return NULL;
  /* The operation may run much later, and must drop no table that the person was told would stay.
   */
  parameters = hw_json_new_object ();
  hw_json_set_boolean (parameters, "drops_table", fate == TABLE_DROPPED);
  return parameters;
}

static const struct {
  const char *tool, *kind;
  HwJson *(*plan) (HwCall *call, Collection *collection, GError **error);
  void (*summarize) (HwCall *call, const Collection *collection, const HwJson *parameters);
} changes[] = {
  { "update_context_collection", "collection_update", plan_update, summarize_update },
  { "add_context_filter_column", "filter_add_column", plan_filter, summarize_filter },
  { "add_context_filter_jsonb_path", "filter_add_jsonb_path", plan_filter, summarize_filter },
  { "reconcile_context_points", "points_reconcile", plan_reconcile, summarize_reconciling },
  { "reindex_context_collection", "collection_reindex", plan_reindex, summarize_reindexing },
  { "delete_context_collection", "collection_delete", plan_delete, summarize_deletion },
};

static gsize
find_change (HwCall *call)
{
  gsize index = 0;

  while (strcmp (changes[index].tool, hw_call_get_tool_name (call)) != 0)
    index++;
  return index;
}

gboolean
check_collection_change (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };
  gsize index = find_change (call);
  g_autoptr (HwJson) parameters = changes[index].plan (call, &collection, error);

  if (parameters == NULL)
    return FALSE;
  if (changes[index].plan == plan_delete)
    hw_json_set (hw_call_get_result (call), "deletion_plan",
                 describe_deletion (&collection, hw_json_get_boolean (parameters, "drops_table")));
  if (hw_call_needs_summary (call)) {
    points_count_visible (&collection, hw_call_get_connection (call, NULL));
    changes[index].summarize (call, &collection, parameters);
  }
  return TRUE;
}

gboolean
change_collection (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };
  HwJson *parameters = changes[find_change (call)].plan (call, &collection, error);

  if (parameters == NULL)
    return FALSE;
  return start_collection_operation (call, collection.id,
                                     hw_call_get_boolean (call, "is_default")
                                         ? "collection_set_default"
                                         : changes[find_change (call)].kind,
                                     parameters, error);
}
