/* Holds a collection's definition against the database, and completes it. Every check that fails
 * becomes a blocker, so that one call shows all that is wrong. */
#include "collection.h"
#include "embeddings/configuration.h"

#define CODE_TABLE_UNSUPPORTED "CONTEXT_SOURCE_TABLE_UNSUPPORTED"
#define CODE_COLUMN_CONFLICT "CONTEXT_VECTOR_COLUMN_CONFLICT"

#define VECTORS_HINT "discover_context_sources shows each table's vectors."

typedef struct {
  HwCall *call;
  HwConnection *connection;
  HwJson *report;
  const HwJson *request;  /* the call's `source` */
  Collection *collection; /* as it would be */
  Source source;
} Preflight;

typedef gboolean (*CheckFunc) (Preflight *preflight, GError **error);

gboolean
check_identifier (const char *name, const char *field, GError **error)
{
  if (name == NULL || (*name != '\0' && strlen (name) <= 63))
    return TRUE;
  return hw_fail_field (error, "CONTEXT_IDENTIFIER_INVALID", field, "Choose a shorter one.",
                        "a name may have at most 63 bytes");
}

static void
add_finding (const Preflight *preflight, const char *list, const char *code, const char *message)
{
  HwJson *entry = hw_json_append (hw_json_edit (preflight->report, list), hw_json_new_object ());

  hw_json_set_string (entry, "code", code);
  hw_json_set_string (entry, "message", message);
}

static gboolean
check_runtime (Preflight *preflight, GError **error)
{
  g_autofree char *pgvector =
      require_pgvector (hw_call_get_plugin (preflight->call), preflight->connection, error);

  if (pgvector == NULL)
    return FALSE;
  return check_language (preflight->connection, hw_call_get_string (preflight->call, "language"),
                         error);
}

static gboolean
check_name (Preflight *preflight, GError **error)
{
  const char *name = hw_call_get_string (preflight->call, "name");
  g_auto (Collection) existing = { 0 };

  if (!g_regex_match_simple ("\\A[A-Za-z_][A-Za-z0-9_]{0,62}\\z", name, 0, 0))
    return hw_fail_field (error, "CONTEXT_IDENTIFIER_INVALID", "name",
                          "Use up to 63 letters, digits and underscores, and no digit first.",
                          "a collection cannot have that name");
  if (collection_load (&existing, hw_call_get_plugin (preflight->call), preflight->connection, name,
                       NULL))
    return hw_fail_field (error, "CONTEXT_COLLECTION_NAME_CONFLICT", "name",
                          "Choose another name, or use that one.",
                          "the project has a collection of that name");
  return TRUE;
}

static gboolean
adopt_embeddings (Preflight *preflight, GError **error)
{
  Collection *collection = preflight->collection;
  g_autoptr (HwResult) found =
      fetch (preflight->connection,
             hw_query_new ("SELECT id, jsonb_build_object ('settings', settings, 'number', "
                           "number)::text FROM " CONFIGURATIONS
                           " WHERE 'embeddings_' || number = %V AND NOT output_deleted",
                           collection->vector_table.name),
             NULL);

  if (found == NULL || hw_result_count_rows (found) == 0
      || preflight->collection->source_mode != SOURCE_EXISTING)
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source",
                          "get_embedding_context_handoff gives the definition.",
                          "that is no existing table of managed embeddings");
  collection->configuration_id =
      collection_keep_string (collection, hw_result_get_text_at (found, 0, 0));
  collection->follow_source = TRUE;
  collection_set_embeddings (collection,
                             hw_json_parse (hw_result_get_text_at (found, 0, 1), -1, NULL));
  collection_locate_source (collection);
  return collection_open_source (collection, &preflight->source, preflight->connection, error);
}

/* Unless it is named, the key is `id` if that will do, and otherwise the primary key. */
static gboolean
choose_key (Preflight *preflight, const HwTable *table, GError **error)
{
  Collection *collection = preflight->collection;
  g_autoptr (HwJson) options = hw_table_list_row_keys (table);
  const HwJson *given = hw_json_get (preflight->request, "source_key_columns");
  const HwJson *key = collection->vector_table.key_columns;
  const HwColumn *first;

  if (given != NULL)
    key = given;
  else if (hw_json_get (preflight->request, "source_key_column") == NULL
           && !hw_table_has_row_key (table, key) && hw_json_length (options) > 0)
    key = hw_json_at (options, 0);
  if (!hw_table_has_row_key (table, key))
    return hw_fail_field (error, "CONTEXT_SOURCE_KEY_REQUIRED", "source.source_key_column",
                          "Give the table a primary key, or name another.",
                          "the key must be unique and never NULL");
  first = hw_table_find_column (table, hw_json_string_at (key, 0));
  collection->vector_table.key_columns = collection_keep (collection, hw_json_copy (key));
  collection->vector_table.key_type =
      collection_keep_string (collection, hw_column_get_type_sql (first));
  collection_locate_source (collection);
  return source_init (&preflight->source, table, collection->key_columns,
                      "CONTEXT_SOURCE_KEY_REQUIRED", error);
}

static gboolean
check_new_table (Preflight *preflight, GError **error)
{
  VectorTable *table = &preflight->collection->vector_table;
  const char *content = hw_json_get_string (preflight->request, "content_column");
  const char *metadata = hw_json_get_string (preflight->request, "metadata_column");

  table->content_column = content;
  table->metadata_column = metadata;
  table->key_type = "text";
  if (preflight->source.owned != NULL)
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.table_name",
                          "Choose another name, or another mode.", "that table exists already");
  if (g_strcmp0 (content, "id") == 0 || g_strcmp0 (metadata, "id") == 0
      || (content != NULL && g_strcmp0 (content, metadata) == 0)
      || g_strcmp0 (hw_json_string_at (preflight->collection->key_columns, 0), "id") != 0)
    return hw_fail_field (error, CODE_REQUEST_INVALID, "source",
                          "Give each column a name of its own.",
                          "the key of a new table, and only that, is called id");
  if (!check_identifier (content, "source.content_column", error))
    return FALSE;
  return check_identifier (metadata, "source.metadata_column", error);
}

static gboolean
check_source (Preflight *preflight, GError **error)
{
  const char *schema = preflight->collection->vector_table.schema;
  const char *name = preflight->collection->vector_table.name;
  g_autoptr (GError) absence = NULL;
  HwTable *table;

  if (strcmp (schema, MANAGED_SCHEMA) == 0)
    return adopt_embeddings (preflight, error);
  if (!check_identifier (schema, "source.schema_name", error))
    return FALSE;
  if (!check_identifier (name, "source.table_name", error))
    return FALSE;
  if (hw_schema_name_is_system (schema))
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.schema_name",
                          "Choose a schema of yours.", "that schema is PostgreSQL's or Howdah's");
  if (preflight->collection->source_mode != SOURCE_EXISTING
      && hw_project_is_synced (hw_call_get_project (preflight->call)))
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.mode",
                          "Use the mode existing, or managed embeddings.",
                          "the tables of a synced project cannot be changed");
  table = hw_table_describe (preflight->connection, schema, name, &absence);
  preflight->source.owned = table;
  if (preflight->collection->source_mode == SOURCE_NEW_TABLE)
    return check_new_table (preflight, error);
  if (hw_json_get (preflight->request, "content_column") != NULL
      || hw_json_get (preflight->request, "metadata_column") != NULL)
    return hw_fail_field (error, CODE_REQUEST_INVALID, "source",
                          "Leave them out; text_column names the text to search.",
                          "content_column and metadata_column are for the mode new_table");
  if (table == NULL
      || (hw_table_get_kind (table) != HW_TABLE_ORDINARY
          && hw_table_get_kind (table) != HW_TABLE_PARTITIONED))
    return hw_fail_field (
        error, hw_error_is (absence, HW_CODE_MASKED) ? HW_CODE_MASKED : CODE_TABLE_UNSUPPORTED,
        "source.table_name", "discover_context_sources shows the candidates.", "%s",
        absence != NULL ? absence->message : "it is a view or a foreign table");
  return choose_key (preflight, table, error);
}

static gboolean
has_column (const Preflight *preflight, const char *name)
{
  const VectorTable *planned = &preflight->collection->vector_table;

  if (preflight->source.table != NULL)
    return hw_table_find_column (preflight->source.table, name) != NULL;
  return strcmp (name, "id") == 0 || g_strcmp0 (name, planned->content_column) == 0
         || g_strcmp0 (name, planned->metadata_column) == 0;
}

static gboolean
check_dimensions (const Vector *vector, int dimensions, GError **error)
{
  if (vector->dimensions != dimensions)
    return hw_fail (error, "CONTEXT_VECTOR_DIMENSION_INVALID", VECTORS_HINT,
                    "column \"%s\" has %d dimensions", vector->column, dimensions);
  return TRUE;
}

static gboolean
check_new_column (const Preflight *preflight, const Vector *vector, GError **error)
{
  if (!check_identifier (vector->column, "vector.column_name", error))
    return FALSE;
  if (has_column (preflight, vector->column))
    return hw_fail (error, CODE_COLUMN_CONFLICT,
                    "Choose another column_name, or the mode existing.",
                    "the table has a column \"%s\" already", vector->column);
  return TRUE;
}

static gboolean
check_managed_column (const EmbeddingSettings *embeddings, const Vector *vector, GError **error)
{
  if (strcmp (vector->column, "embedding") != 0)
    return hw_fail (error, "CONTEXT_VECTOR_COLUMN_MISSING", "Leave column_name out.",
                    "managed embeddings are in the column \"embedding\"");
  return check_dimensions (vector, (int) embeddings->dimensions, error);
}

static gboolean
check_vector_column (const Preflight *preflight, Vector *vector, GError **error)
{
  const HwColumn *column;
  int dimensions;

  if (vector->owns_column)
    return check_new_column (preflight, vector, error);
  if (preflight->collection->embeddings != NULL)
    return check_managed_column (preflight->collection->embeddings, vector, error);
  column = source_require_column (&preflight->source, vector->column, "indexing",
                                  "CONTEXT_VECTOR_COLUMN_MISSING", error);
  if (column == NULL)
    return FALSE;
  dimensions = count_dimensions (hw_column_get_type_sql (column), &vector->half);
  if (dimensions <= 0)
    return hw_fail (error, "CONTEXT_VECTOR_TYPE_UNSUPPORTED", VECTORS_HINT,
                    "column \"%s\" is no vector or halfvec with declared dimensions",
                    vector->column);
  if (hw_column_is (column, HW_COLUMN_NULLABLE))
    add_finding (preflight, "warnings", "CONTEXT_VECTOR_NULLABLE",
                 "Rows without a vector are skipped, and counted in skipped_row_count.");
  return check_dimensions (vector, dimensions, error);
}

/* One that the user has made serves, and stays theirs. */
static gboolean
choose_index (const Preflight *preflight, Vector *vector, GError **error)
{
  g_autofree char *class = g_strdup_printf ("%s_%s_ops", vector->half ? "halfvec" : "vector",
                                            metric_operator_class (vector->metric));
  g_autofree char *own = g_strdelimit (g_strconcat (INDEX_PREFIX, vector->id, NULL), "-", '_');
  gboolean wanted = strcmp (hw_call_get_string (preflight->call, "index_kind"), "hnsw") == 0;
  gboolean users_table =
      preflight->source.table != NULL && preflight->collection->embeddings == NULL;
  g_autoptr (HwJson) indexes = NULL;

  if (wanted && vector->dimensions > MAX_INDEXED_HALVES) {
    add_finding (preflight, "warnings", "CONTEXT_INDEX_UNAVAILABLE",
                 "Above 4,000 dimensions there is no index, and every search is exact.");
    wanted = FALSE;
  }
  if (!wanted)
    return TRUE;
  vector->index = INDEX_OWNED;
  vector->index_name = collection_keep_string (preflight->collection, own);
  if (!users_table)
    return TRUE;
  indexes = list_objects (hw_call_get_plugin (preflight->call), preflight->connection,
                          "list-indexes.sql", HW_PARAMETERS (preflight->source.sql, NULL), error);
  for (guint i = 0; i < hw_json_length (indexes); i++) {
    const HwJson *index = hw_json_at (indexes, i);

    if (hw_json_get_boolean (index, "is_valid")
        && hw_json_has_string (index, "operator_class", class)
        && hw_json_has_string (index, "column_name", vector->column)
        && !g_str_has_prefix (hw_json_get_string (index, "index_name"), INDEX_PREFIX)) {
      vector->index = INDEX_BORROWED;
      vector->index_name =
          collection_keep_string (preflight->collection, hw_json_get_string (index, "index_name"));
    }
  }
  if (vector->index == INDEX_OWNED)
    add_finding (preflight, "warnings", "CONTEXT_INDEX_BLOCKS_WRITES",
                 "Writes to the table wait while its index is built. An HNSW index that you build "
                 "beforehand is used instead.");
  return indexes != NULL;
}

static gboolean
add_vector (Preflight *preflight, const HwJson *request, GError **error)
{
  Collection *collection = preflight->collection;
  Vector *vector = collection_add_vector (collection, vector_read (request));
  g_autofree char *id = g_uuid_string_random ();

  vector->id = collection_keep_string (collection, id);
  vector->owns_column = collection->source_mode != SOURCE_EXISTING;
  if (vector->name == NULL)
    vector->name = vector->column;
  if (collection_find_vector (collection, vector->name, NULL) != vector)
    return hw_fail (error, CODE_COLUMN_CONFLICT, "Give each a name of its own.",
                    "two vectors have the same name");
  if (!check_vector_column (preflight, vector, error))
    return FALSE;
  return choose_index (preflight, vector, error);
}

static gboolean
check_vectors (Preflight *preflight, GError **error)
{
  const HwJson *more = hw_call_get (preflight->call, "additional_vectors");

  if (!add_vector (preflight, hw_call_get (preflight->call, "vector"), error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (more); i++)
    if (!add_vector (preflight, hw_json_at (more, i), error))
      return FALSE;
  preflight->collection->default_vector_name = preflight->collection->vectors[0].name;
  return TRUE;
}

static gboolean
check_text (Preflight *preflight, GError **error)
{
  return check_text_column (preflight->collection, &preflight->source,
                            hw_call_get_string (preflight->call, "text_column"), error);
}

static gboolean
check_results (Preflight *preflight, GError **error)
{
  return check_result_columns (preflight->collection, &preflight->source,
                               preflight->collection->result_columns, error);
}

static gboolean
add_filter (Preflight *preflight, Filter filter, GError **error)
{
  if (!resolve_filter (preflight->collection, &preflight->source, &filter, error))
    return FALSE;
  collection_add_filter (preflight->collection, filter);
  return TRUE;
}

static gboolean
check_filters (Preflight *preflight, GError **error)
{
  const HwJson *columns = hw_call_get (preflight->call, "filter_columns");
  const HwJson *paths = hw_call_get (preflight->call, "jsonb_filter_paths");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const char *column = hw_json_string_at (columns, i);

    if (!add_filter (preflight, (Filter){ .key = column, .column = column }, error))
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (paths); i++)
    if (!add_filter (preflight, filter_read (hw_json_at (paths, i)), error))
      return FALSE;
  return TRUE;
}

static gboolean
check_replication (Preflight *preflight, GError **error)
{
  return check_additions (preflight->collection, preflight->connection, error);
}

static gboolean
run_check (Preflight *preflight, const char *name, CheckFunc check)
{
  HwJson *entry =
             hw_json_append (hw_json_edit (preflight->report, "checks"), hw_json_new_object ()),
         *blocker;
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) description = NULL;
  gboolean passed = check (preflight, &failure);

  hw_json_set_string (entry, "code", name);
  hw_json_set_string (entry, "status", passed ? "pass" : "fail");
  hw_json_set_string (entry, "message", passed ? "in order" : failure->message);
  if (passed)
    return TRUE;
  description = hw_error_to_json (failure);
  blocker = hw_json_append (hw_json_edit (preflight->report, "blockers"), hw_json_new_object ());
  hw_json_set_string (blocker, "check", name);
  hw_json_carry (blocker, description, "code message hint");
  hw_json_carry (blocker, hw_json_get (description, "details"), "field");
  return FALSE;
}

static void
begin_draft (Collection *draft, HwCall *call, const HwJson *request)
{
  HwJson *key = hw_json_new_array ();

  hw_json_append_string (key, hw_json_get_string (request, "source_key_column") ?: "id");
  draft->source_mode = source_mode_from_name (hw_json_get_string (request, "mode"));
  draft->owns_table = draft->source_mode == SOURCE_NEW_TABLE;
  draft->vector_table = (VectorTable){
    .schema = hw_json_get_string (request, "schema_name"),
    .name = hw_json_get_string (request, "table_name"),
    .key_columns = collection_keep (draft, key),
    .key_type = "bigint",
  };
  draft->defined_text_column = hw_call_get_string (call, "text_column");
  draft->language = hw_call_get_string (call, "language");
  draft->result_columns =
      hw_call_get (call, "result_columns") ?: collection_keep (draft, hw_json_new_array ());
  draft->max_search_limit = hw_call_get_integer (call, "max_search_limit");
  draft->follow_source = hw_call_get_boolean (call, "follow_source");
  draft->fold_chunks = hw_call_get_boolean (call, "fold_chunks");
  collection_locate_source (draft);
}

static void
describe_ownership (const Collection *draft, HwJson *ownership)
{
  static const char *const index_owners[] = {
    [INDEX_NONE] = "none", [INDEX_OWNED] = "collection", [INDEX_BORROWED] = "user"
  };
  IndexOwnership index = draft->n_vectors > 0 ? draft->vectors[0].index : INDEX_NONE;
  const char *table_owner = "user";

  if (draft->source_mode == SOURCE_NEW_TABLE)
    table_owner = "collection";
  else if (draft->embeddings != NULL)
    table_owner = "embeddings";
  hw_json_set_string (ownership, "source_table", table_owner);
  hw_json_set_string (ownership, "vector_column",
                      draft->source_mode == SOURCE_EXISTING ? table_owner : "collection");
  hw_json_set_string (ownership, "index", index_owners[index]);
}

static void
list_actions (const Collection *draft, HwJson *actions)
{
  if (draft->source_mode == SOURCE_NEW_TABLE)
    hw_json_append_string (actions, "create_table");
  if (draft->source_mode == SOURCE_ADD_COLUMN)
    hw_json_append_string (actions, "add_vector_column");
  hw_json_append_string (actions, "map_points");
  if (draft->vectors[0].index == INDEX_OWNED)
    hw_json_append_string (actions, "build_hnsw_index");
  if (draft->text_column != NULL)
    hw_json_append_string (actions, "build_lexical_index");
  if (draft->text_column != NULL || draft->follow_source)
    hw_json_append_string (actions, "add_change_triggers");
}

static void
finish_report (const Preflight *preflight, gboolean eligible)
{
  const Collection *draft = preflight->collection;
  HwJson *actions = hw_json_set_array (preflight->report, "planned_actions");
  const char *classification = "unsupported";

  if (eligible) {
    list_actions (draft, actions);
    classification = draft->source_mode == SOURCE_EXISTING ? "ready_to_configure" : "needs_setup";
  }
  describe_ownership (draft, hw_json_set_object (preflight->report, "ownership"));
  hw_json_set_boolean (preflight->report, "eligible", eligible);
  hw_json_set_string (preflight->report, "classification", classification);
  hw_json_set_copy (preflight->report, "normalized_request",
                    hw_call_get_arguments (preflight->call));
  vector_table_write (&draft->vector_table,
                      hw_json_set_object (preflight->report, "source_identity"));
}

gboolean
preflight_definition (HwCall *call, Collection *draft, HwJson *report, GError **error)
{
  Preflight preflight = { call, hw_call_get_connection (call, error), report,
                          hw_call_get (call, "source"), .collection = draft };
  gboolean eligible;

  if (preflight.connection == NULL)
    return FALSE;
  begin_draft (draft, call, preflight.request);
  hw_json_set_array (report, "checks");
  hw_json_set_array (report, "blockers");
  hw_json_set_array (report, "warnings");
  run_check (&preflight, "runtime", check_runtime);
  run_check (&preflight, "name", check_name);
  if (run_check (&preflight, "source", check_source)) {
    run_check (&preflight, "vectors", check_vectors);
    run_check (&preflight, "text_column", check_text);
    run_check (&preflight, "result_columns", check_results);
    run_check (&preflight, "filters", check_filters);
    run_check (&preflight, "replication", check_replication);
  }
  eligible = hw_json_length (hw_json_get (report, "blockers")) == 0;
  finish_report (&preflight, eligible);
  source_clear (&preflight.source);
  return eligible;
}
