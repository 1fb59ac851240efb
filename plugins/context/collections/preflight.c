/* Holds a collection's definition against the database, and completes it. Every check that fails
 * becomes a blocker, so that one call shows all that is wrong. */
#include "collection.h"
#include "embeddings/configuration.h"

#define CODE_TABLE_UNSUPPORTED "CONTEXT_SOURCE_TABLE_UNSUPPORTED"
#define CODE_COLUMN_CONFLICT "CONTEXT_VECTOR_COLUMN_CONFLICT"

typedef struct {
  HwCall *call;
  HwConnection *connection;
  HwJson *report;
  const HwJson *source;
  const char *mode;
  Collection collection; /* as it would be */
  Origin origin;
} Exam;

typedef gboolean (*CheckFunc) (Exam *exam, GError **error);

gboolean
check_identifier (const char *name, const char *field, GError **error)
{
  return name == NULL || (*name != '\0' && strlen (name) <= 63)
         || hw_fail_field (error, "CONTEXT_IDENTIFIER_INVALID", field, "Choose a shorter one.",
                           "a name may have at most 63 bytes");
}

static gboolean
is_mode (const Exam *exam, const char *mode)
{
  return strcmp (exam->mode, mode) == 0;
}

static void
remark (const Exam *exam, const char *list, const char *code, const char *message)
{
  HwJson *entry = hw_json_append (hw_json_edit (exam->report, list), hw_json_new_object ());

  hw_json_set_string (entry, "code", code);
  hw_json_set_string (entry, "message", message);
}

static gboolean
check_runtime (Exam *exam, GError **error)
{
  g_autofree char *pgvector =
      require_pgvector (hw_call_get_plugin (exam->call), exam->connection, error);

  return pgvector != NULL
         && check_language (exam->connection, hw_call_get_string (exam->call, "language"), error);
}

static gboolean
check_name (Exam *exam, GError **error)
{
  const char *name = hw_call_get_string (exam->call, "name");
  g_auto (Collection) rival = { 0 };

  if (!g_regex_match_simple ("\\A[A-Za-z_][A-Za-z0-9_]{0,62}\\z", name, 0, 0))
    return hw_fail_field (error, "CONTEXT_IDENTIFIER_INVALID", "name",
                          "Use up to 63 letters, digits and underscores, and no digit first.",
                          "a collection cannot have that name");
  return !collection_load (&rival, hw_call_get_plugin (exam->call), exam->connection, name, NULL)
         || hw_fail_field (error, "CONTEXT_COLLECTION_NAME_CONFLICT", "name",
                           "Choose another name, or use that one.",
                           "the project has a collection of that name");
}

static gboolean
adopt_embeddings (Exam *exam, HwJson *record, GError **error)
{
  g_autoptr (HwResult) found =
      fetch (exam->connection,
             hw_query_new ("SELECT id, jsonb_build_object ('settings', settings, 'number', "
                           "number)::text FROM " CONFIGURATIONS
                           " WHERE 'embeddings_' || number = %V AND NOT output_deleted",
                           hw_json_get_string (record, "table_name")),
             NULL);

  if (found == NULL || hw_result_count_rows (found) == 0 || !is_mode (exam, "existing"))
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source",
                          "get_embedding_context_handoff gives the definition.",
                          "that is no existing table of managed embeddings");
  hw_json_set_string (record, "configuration_id", hw_result_get_text_at (found, 0, 0));
  hw_json_set (record, "configuration",
               hw_json_parse (hw_result_get_text_at (found, 0, 1), -1, NULL));
  hw_json_set_boolean (record, "follow_source", TRUE);
  collection_init (&exam->collection, hw_json_copy (record));
  return collection_open_origin (&exam->collection, &exam->origin, exam->connection, error);
}

/* Unless it is named, the key is `id` if that will do, and otherwise the primary key. */
static gboolean
choose_key (Exam *exam, HwJson *record, const HwTable *table, GError **error)
{
  g_autoptr (HwJson) options = hw_table_list_row_keys (table);
  const HwJson *given = hw_json_get (exam->source, "source_key_columns");
  HwJson *key = hw_json_edit (record, "source_key_columns");

  if (given != NULL)
    key = hw_json_set (record, "source_key_columns", hw_json_copy (given));
  else if (hw_json_get (exam->source, "source_key_column") == NULL
           && !hw_table_has_row_key (table, key) && hw_json_length (options) > 0)
    key = hw_json_set (record, "source_key_columns", hw_json_copy (hw_json_at (options, 0)));
  if (!hw_table_has_row_key (table, key))
    return hw_fail_field (error, "CONTEXT_SOURCE_KEY_REQUIRED", "source.source_key_column",
                          "Give the table a primary key, or name another.",
                          "the key must be unique and never NULL");
  hw_json_set_string (record, "source_key_column", hw_json_string_at (key, 0));
  hw_json_set_string (
      record, "source_key_type",
      hw_column_get_type_sql (hw_table_find_column (table, hw_json_string_at (key, 0))));
  collection_init (&exam->collection, hw_json_copy (record));
  return origin_init (&exam->origin, table, exam->collection.key_columns,
                      "CONTEXT_SOURCE_KEY_REQUIRED", error);
}

static gboolean
check_new_table (Exam *exam, HwJson *record, GError **error)
{
  const char *content = hw_json_get_string (exam->source, "content_column"),
             *metadata = hw_json_get_string (exam->source, "metadata_column");

  hw_json_carry (record, exam->source, "content_column metadata_column");
  hw_json_set_string (record, "source_key_type", "text");
  collection_init (&exam->collection, hw_json_copy (record));
  if (exam->origin.owned != NULL)
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.table_name",
                          "Choose another name, or another mode.", "that table exists already");
  if (g_strcmp0 (content, "id") == 0 || g_strcmp0 (metadata, "id") == 0
      || (content != NULL && g_strcmp0 (content, metadata) == 0)
      || g_strcmp0 (hw_json_string_at (exam->collection.key_columns, 0), "id") != 0)
    return hw_fail_field (error, CODE_REQUEST_INVALID, "source",
                          "Give each column a name of its own.",
                          "the key of a new table, and only that, is called id");
  return check_identifier (content, "source.content_column", error)
         && check_identifier (metadata, "source.metadata_column", error);
}

static gboolean
check_source (Exam *exam, GError **error)
{
  g_autoptr (HwJson) record = hw_json_copy (exam->collection.record);
  const char *schema = hw_json_get_string (record, "schema_name"),
             *name = hw_json_get_string (record, "table_name");
  g_autoptr (GError) absence = NULL;
  HwTable *table;

  if (strcmp (schema, MANAGED_SCHEMA) == 0)
    return adopt_embeddings (exam, record, error);
  if (!check_identifier (schema, "source.schema_name", error)
      || !check_identifier (name, "source.table_name", error))
    return FALSE;
  if (hw_schema_name_is_system (schema))
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.schema_name",
                          "Choose a schema of yours.", "that schema is PostgreSQL's or Howdah's");
  if (!is_mode (exam, "existing")
      && strcmp (hw_project_get_mode (hw_call_get_project (exam->call)), "synced") == 0)
    return hw_fail_field (error, CODE_TABLE_UNSUPPORTED, "source.mode",
                          "Use the mode existing, or managed embeddings.",
                          "the tables of a synced project cannot be changed");
  table = exam->origin.owned = hw_table_describe (exam->connection, schema, name, &absence);
  if (is_mode (exam, "new_table"))
    return check_new_table (exam, record, error);
  if (hw_json_get (exam->source, "content_column") != NULL
      || hw_json_get (exam->source, "metadata_column") != NULL)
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
  return choose_key (exam, record, table, error);
}

static gboolean
check_vector_column (const Exam *exam, HwJson *vector, GError **error)
{
  const char *name = hw_json_get_string (vector, "column_name"),
             *hint = "discover_context_sources shows each table's vectors.";
  const HwJson *record = exam->collection.record;
  const HwColumn *column;
  gboolean half = FALSE;
  gint64 dimensions = hw_json_get_integer (exam->collection.settings, "dimensions");

  if (!is_mode (exam, "existing"))
    return check_identifier (name, "vector.column_name", error)
           && ((exam->origin.table != NULL
                    ? hw_table_find_column (exam->origin.table, name) == NULL
                    : strcmp (name, "id") != 0
                          && g_strcmp0 (name, hw_json_get_string (record, "content_column")) != 0
                          && g_strcmp0 (name, hw_json_get_string (record, "metadata_column")) != 0)
               || hw_fail (error, CODE_COLUMN_CONFLICT,
                           "Choose another column_name, or the mode existing.",
                           "the table has a column \"%s\" already", name));
  if (exam->collection.settings != NULL && strcmp (name, "embedding") != 0)
    return hw_fail (error, "CONTEXT_VECTOR_COLUMN_MISSING", "Leave column_name out.",
                    "managed embeddings are in the column \"embedding\"");
  if (exam->collection.settings == NULL) {
    if ((column = origin_require_column (&exam->origin, name, "indexing",
                                         "CONTEXT_VECTOR_COLUMN_MISSING", error))
        == NULL)
      return FALSE;
    if ((dimensions = count_dimensions (hw_column_get_type_sql (column), &half)) <= 0)
      return hw_fail (error, "CONTEXT_VECTOR_TYPE_UNSUPPORTED", hint,
                      "column \"%s\" is no vector or halfvec with declared dimensions", name);
    if (hw_column_is (column, HW_COLUMN_NULLABLE))
      remark (exam, "warnings", "CONTEXT_VECTOR_NULLABLE",
              "Rows without a vector are skipped, and counted in skipped_row_count.");
  }
  hw_json_set_boolean (vector, "half", half);
  return dimensions == hw_json_get_integer (vector, "dimensions")
         || hw_fail (error, "CONTEXT_VECTOR_DIMENSION_INVALID", hint,
                     "column \"%s\" has %d dimensions", name, (int) dimensions);
}

/* One that the user has made serves, and stays theirs. */
static gboolean
choose_index (const Exam *exam, HwJson *vector, GError **error)
{
  g_autofree char *class =
      g_strdup_printf ("%s_%s_ops", hw_json_get_boolean (vector, "half") ? "halfvec" : "vector",
                       find_metric (vector)->operator_class);
  g_autofree char *own =
      g_strdelimit (g_strconcat (INDEX_PREFIX, hw_json_get_string (vector, "id"), NULL), "-", '_');
  gboolean wanted = strcmp (hw_call_get_string (exam->call, "index_kind"), "hnsw") == 0;
  gboolean users_table = exam->origin.table != NULL && exam->collection.settings == NULL;
  g_autoptr (HwJson) indexes = NULL;

  if (wanted && hw_json_get_integer (vector, "dimensions") > MAX_INDEXED_HALVES) {
    remark (exam, "warnings", "CONTEXT_INDEX_UNAVAILABLE",
            "Above 4,000 dimensions there is no index, and every search is exact.");
    wanted = FALSE;
  }
  hw_json_set_string (vector, "index_kind", wanted ? "hnsw" : "none");
  hw_json_set_boolean (vector, "owns_index", wanted);
  hw_json_set_string (vector, "index_name", wanted ? own : NULL);
  if (!wanted || !users_table)
    return TRUE;
  indexes = list_objects (hw_call_get_plugin (exam->call), exam->connection, "list-indexes.sql",
                          HW_PARAMETERS (exam->origin.sql, NULL), error);
  for (guint i = 0; i < hw_json_length (indexes); i++) {
    const HwJson *index = hw_json_at (indexes, i);

    if (hw_json_get_boolean (index, "is_valid")
        && hw_json_has_string (index, "operator_class", class)
        && hw_json_equal (hw_json_get (index, "column_name"), hw_json_get (vector, "column_name"))
        && !g_str_has_prefix (hw_json_get_string (index, "index_name"), INDEX_PREFIX)) {
      hw_json_set_boolean (vector, "owns_index", FALSE);
      hw_json_carry (vector, index, "index_name");
    }
  }
  if (hw_json_get_boolean (vector, "owns_index"))
    remark (exam, "warnings", "CONTEXT_INDEX_BLOCKS_WRITES",
            "Writes to the table wait while its index is built. An HNSW index that you build "
            "beforehand is used instead.");
  return indexes != NULL;
}

static gboolean
check_vectors (Exam *exam, GError **error)
{
  const HwJson *more = hw_call_get (exam->call, "additional_vectors");
  HwJson *vectors = hw_json_edit (exam->collection.record, "vectors");

  for (guint i = 0; i <= hw_json_length (more); i++) {
    HwJson *vector =
        hw_json_append (vectors, hw_json_copy (i == 0 ? hw_call_get (exam->call, "vector")
                                                      : hw_json_at (more, i - 1)));
    g_autofree char *id = g_uuid_string_random ();

    hw_json_set_string (vector, "id", id);
    hw_json_set_boolean (vector, "owns_vector_column", !is_mode (exam, "existing"));
    if (hw_json_get (vector, "name") == NULL)
      hw_json_set_copy (vector, "name", hw_json_get (vector, "column_name"));
    if (collection_find_vector (&exam->collection, hw_json_get_string (vector, "name"), NULL)
        != vector)
      return hw_fail (error, CODE_COLUMN_CONFLICT, "Give each a name of its own.",
                      "two vectors have the same name");
    if (!check_vector_column (exam, vector, error) || !choose_index (exam, vector, error))
      return FALSE;
  }
  hw_json_set_copy (exam->collection.record, "default_vector_name",
                    hw_json_get (hw_json_at (vectors, 0), "name"));
  return TRUE;
}

static gboolean
check_text (Exam *exam, GError **error)
{
  return check_text_column (&exam->collection, &exam->origin,
                            hw_call_get_string (exam->call, "text_column"), error);
}

static gboolean
check_results (Exam *exam, GError **error)
{
  return check_result_columns (&exam->collection, &exam->origin,
                               hw_json_get (exam->collection.record, "result_columns"), error);
}

static gboolean
check_filters (Exam *exam, GError **error)
{
  const HwJson *columns = hw_call_get (exam->call, "filter_columns"),
               *paths = hw_call_get (exam->call, "jsonb_filter_paths");
  guint count = hw_json_length (columns);

  for (guint i = 0; i < count + hw_json_length (paths); i++) {
    g_autoptr (HwJson) request =
        i < count ? hw_json_new_object () : hw_json_copy (hw_json_at (paths, i - count));
    HwJson *filter;

    hw_json_set_copy (request, "key", hw_json_at (columns, i));
    hw_json_set_copy (request, "column", hw_json_at (columns, i));
    if ((filter = make_filter (&exam->collection, &exam->origin, request, error)) == NULL)
      return FALSE;
    hw_json_append (hw_json_edit (exam->collection.record, "filters"), filter);
  }
  return TRUE;
}

static gboolean
check_replication (Exam *exam, GError **error)
{
  return check_additions (&exam->collection, exam->connection, error);
}

static gboolean
run_check (Exam *exam, const char *name, CheckFunc check)
{
  HwJson *entry = hw_json_append (hw_json_edit (exam->report, "checks"), hw_json_new_object ()),
         *blocker;
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) description = NULL;
  gboolean passed = check (exam, &failure);

  hw_json_set_string (entry, "code", name);
  hw_json_set_string (entry, "status", passed ? "pass" : "fail");
  hw_json_set_string (entry, "message", passed ? "in order" : failure->message);
  if (passed)
    return TRUE;
  description = hw_error_to_json (failure);
  blocker = hw_json_append (hw_json_edit (exam->report, "blockers"), hw_json_new_object ());
  hw_json_set_string (blocker, "check", name);
  hw_json_carry (blocker, description, "code message hint");
  hw_json_carry (blocker, hw_json_get (description, "details"), "field");
  return FALSE;
}

static HwJson *
draft (const Exam *exam)
{
  const char *key = hw_json_get_string (exam->source, "source_key_column") ?: "id";
  HwJson *record = hw_json_new_object ();

  hw_json_set_array (record, "result_columns");
  hw_json_carry (record, hw_call_get_arguments (exam->call),
                 "text_column language result_columns max_search_limit follow_source fold_chunks");
  hw_json_carry (record, exam->source, "schema_name table_name");
  hw_json_set_string (record, "source_mode", exam->mode);
  hw_json_set_boolean (record, "owns_source_table", is_mode (exam, "new_table"));
  hw_json_set_string (record, "source_key_column", key);
  hw_json_set_string (record, "source_key_type", "bigint");
  hw_json_append_string (hw_json_set_array (record, "source_key_columns"), key);
  hw_json_set_array (record, "vectors");
  hw_json_set_array (record, "filters");
  return record;
}

static void
summarize (const Exam *exam, gboolean eligible)
{
  const HwJson *record = exam->collection.record,
               *vector = hw_json_at (hw_json_get (record, "vectors"), 0);
  HwJson *actions = hw_json_set_array (exam->report, "planned_actions"),
         *ownership = hw_json_set_object (exam->report, "ownership");

  hw_json_set_boolean (exam->report, "eligible", eligible);
  hw_json_set_string (exam->report, "classification",
                      !eligible                    ? "unsupported"
                      : is_mode (exam, "existing") ? "ready_to_configure"
                                                   : "needs_setup");
  hw_json_set_copy (exam->report, "normalized_request", hw_call_get_arguments (exam->call));
  hw_json_carry (hw_json_set_object (exam->report, "source_identity"), record,
                 "schema_name table_name source_key_column source_key_columns source_key_type");
  hw_json_set_string (ownership, "source_table",
                      is_mode (exam, "new_table")         ? "collection"
                      : exam->collection.settings != NULL ? "embeddings"
                                                          : "user");
  hw_json_set_string (ownership, "vector_column",
                      is_mode (exam, "existing") ? hw_json_get_string (ownership, "source_table")
                                                 : "collection");
  hw_json_set_string (ownership, "index",
                      hw_json_get_boolean (vector, "owns_index")   ? "collection"
                      : hw_json_get (vector, "index_name") != NULL ? "user"
                                                                   : "none");
  if (!eligible)
    return;
  if (!is_mode (exam, "existing"))
    hw_json_append_string (actions,
                           is_mode (exam, "new_table") ? "create_table" : "add_vector_column");
  hw_json_append_string (actions, "map_points");
  if (hw_json_get_boolean (vector, "owns_index"))
    hw_json_append_string (actions, "build_hnsw_index");
  if (exam->collection.text_column != NULL)
    hw_json_append_string (actions, "build_lexical_index");
  if (exam->collection.text_column != NULL || hw_json_get_boolean (record, "follow_source"))
    hw_json_append_string (actions, "add_change_triggers");
}

HwJson *
examine_definition (HwCall *call, HwJson *report, GError **error)
{
  Exam exam = { call, hw_call_get_connection (call, error), report,
                .source = hw_call_get (call, "source") };
  HwJson *definition = NULL;

  if (exam.connection == NULL)
    return NULL;
  exam.mode = hw_json_get_string (exam.source, "mode");
  collection_init (&exam.collection, draft (&exam));
  hw_json_set_array (report, "checks");
  hw_json_set_array (report, "blockers");
  hw_json_set_array (report, "warnings");
  run_check (&exam, "runtime", check_runtime);
  run_check (&exam, "name", check_name);
  if (run_check (&exam, "source", check_source)) {
    run_check (&exam, "vectors", check_vectors);
    run_check (&exam, "text_column", check_text);
    run_check (&exam, "result_columns", check_results);
    run_check (&exam, "filters", check_filters);
    run_check (&exam, "replication", check_replication);
  }
  summarize (&exam, hw_json_length (hw_json_get (report, "blockers")) == 0);
  if (hw_json_get_boolean (report, "eligible"))
    definition = hw_json_copy (exam.collection.record);
  origin_clear (&exam.origin);
  collection_clear (&exam.collection);
  return definition;
}
