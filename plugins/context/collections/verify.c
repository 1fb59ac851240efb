/* Holds a collection against the database as it is now, and repairs nothing. */
#include "collection.h"
#include "handlers.h"

typedef struct {
  HwPlugin *plugin;
  HwConnection *connection;
  Collection collection;
  Source source;
} Verification;

static gboolean
check_status (Verification *verification, GError **error)
{
  return collection_check_ready (&verification->collection, error);
}

static gboolean
check_source (Verification *verification, GError **error)
{
  if (!collection_open_source (&verification->collection, &verification->source,
                               verification->connection, error))
    return FALSE;
  if (!hw_table_has_row_key (verification->source.table, verification->collection.key_columns))
    return hw_fail (error, "CONTEXT_SOURCE_KEY_REQUIRED", NULL,
                    "the key is no longer unique and never NULL");
  return TRUE;
}

static gboolean
check_columns (Verification *verification, GError **error)
{
  const Collection *collection = &verification->collection;

  for (guint i = 0; i < collection->n_filters; i++)
    if (source_require_column (&verification->source, collection->filters[i].source_column,
                               "filtering", "CONTEXT_FILTER_COLUMN_INVALID", error)
        == NULL)
      return FALSE;
  for (guint i = 0; collection->embeddings == NULL && i < collection->n_vectors; i++) {
    const char *name = collection->vectors[i].column;

    if (count_dimensions (
            hw_column_get_type_sql (hw_table_find_column (verification->source.table, name)), NULL)
        != collection->vectors[i].dimensions)
      return hw_fail (error, "CONTEXT_VECTOR_DIMENSION_INVALID", NULL,
                      "column \"%s\" has another type now", name);
  }
  if (!check_text_column (collection, &verification->source, collection->defined_text_column,
                          error))
    return FALSE;
  return check_result_columns (collection, &verification->source, collection->result_columns,
                               error);
}

gboolean
check_index (HwPlugin *plugin, HwConnection *connection, const Collection *collection,
             const Source *source, const Vector *vector, GError **error)
{
  g_autoptr (HwJson) found = NULL;

  if (vector->index == INDEX_NONE)
    return TRUE;
  found =
      list_objects (plugin, connection, "list-indexes.sql",
                    HW_PARAMETERS (collection->chunks ?: source->sql, vector->index_name), error);
  if (found == NULL)
    return FALSE;
  if (!hw_json_get_boolean (hw_json_at (found, 0), "is_valid"))
    return hw_fail (error, "CONTEXT_INDEX_NOT_READY", "Use reindex_context_collection.",
                    "the index %s is missing or invalid", vector->index_name);
  return TRUE;
}

static gboolean
check_indexes (Verification *verification, GError **error)
{
  const Collection *collection = &verification->collection;

  for (guint i = 0; i < collection->n_vectors; i++)
    if (!check_index (verification->plugin, verification->connection, &verification->collection,
                      &verification->source, &collection->vectors[i], error))
      return FALSE;
  return TRUE;
}

/* A point that was unmapped on purpose is no fault, nor is one whose row a policy may hide. */
static gboolean
check_points (Verification *verification, GError **error)
{
  const Collection *collection = &verification->collection;
  const Source *source = &verification->source;
  const char *join = source_join (source, "s", "p");
  HwQuery *query = hw_query_new ("SELECT (SELECT count (*) FROM %S AS p WHERE active AND NOT "
                                 "pg_catalog.row_security_active (%V::text) AND NOT "
                                 "EXISTS (SELECT FROM %S AS s WHERE %S)) AS vanished, ",
                                 collection->points, source->sql, source->sql, join);
  g_autoptr (HwResult) counts = NULL;

  if (collection->chunks != NULL)
    hw_query_append (query,
                     "(SELECT count (*) FROM %S WHERE NOT EXISTS (SELECT FROM %S WHERE chunk_id = "
                     "id)) AS unmapped",
                     collection->chunks, collection->points);
  else
    hw_query_append (
        query,
        "(SELECT count (*) FROM %S AS s WHERE s.%I IS NOT NULL AND NOT EXISTS (SELECT FROM %S AS p "
        "WHERE %S)) AS unmapped",
        source->sql, collection_find_vector (collection, NULL, NULL)->column, collection->points,
        join);
  counts = fetch (verification->connection, query, error);
  if (counts == NULL)
    return FALSE;
  if (hw_result_get_integer (counts, 0, "vanished") + hw_result_get_integer (counts, 0, "unmapped")
      != 0)
    return hw_fail (
        error, "CONTEXT_SOURCE_KEY_ALIGNMENT_INVALID", NULL,
        "%s rows have no point and %s points no row; reconcile_context_points mends that",
        hw_result_get_text (counts, 0, "unmapped"), hw_result_get_text (counts, 0, "vanished"));
  return TRUE;
}

static gint64
count_withdrawn (Verification *verification)
{
  g_autoptr (HwResult) count =
      fetch (verification->connection,
             hw_query_new (
                 "SELECT count (*) AS withdrawn FROM %S AS p JOIN %S AS s ON %S WHERE NOT p.active",
                 verification->collection.points, verification->source.sql,
                 source_join (&verification->source, "s", "p")),
             NULL);

  return count != NULL ? hw_result_get_integer (count, 0, "withdrawn") : 0;
}

gboolean
collection_verify (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                   HwJson *outcomes, gint64 *withdrawn)
{
  static const struct {
    const char *name;
    gboolean (*run) (Verification *verification, GError **error);
    gboolean required; /* to those after it */
  } checks[] = { { "status", check_status, TRUE },
                 { "source", check_source, TRUE },
                 { "columns", check_columns, FALSE },
                 { "indexes", check_indexes, FALSE },
                 { "points", check_points, FALSE } };
  Verification verification = { plugin, connection, .collection = *collection };
  gboolean verified = TRUE, skipping = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++) {
    HwJson *outcome = hw_json_append (outcomes, hw_json_new_object ());
    g_autoptr (GError) failure = NULL;
    gboolean failed = !skipping && !checks[i].run (&verification, &failure);

    hw_json_set_string (outcome, "name", checks[i].name);
    hw_json_set_string (outcome, "status", skipping ? "skipped" : failed ? "fail" : "pass");
    hw_json_set_string (outcome, "code", failed ? hw_error_get_code (failure) : NULL);
    hw_json_set_string (outcome, "message",
                        skipping ? "an earlier check failed"
                        : failed ? failure->message
                                 : "in order");
    verified = verified && !failed;
    skipping = skipping || (failed && checks[i].required);
  }
  if (withdrawn != NULL)
    *withdrawn = skipping ? 0 : count_withdrawn (&verification);
  source_clear (&verification.source);
  return verified;
}

gboolean
verify_context_collection (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_auto (Collection) collection = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);

  if (connection == NULL)
    return FALSE;
  hw_json_set_boolean (result, "verified",
                       collection_verify (&collection, hw_call_get_plugin (call), connection,
                                          hw_json_set_array (result, "checks"), NULL));
  hw_json_set_string (result, "collection_id", collection.id);
  hw_json_set_string (result, "collection_name", collection.name);
  hw_json_set_now (result, "checked_at");
  return TRUE;
}

gboolean
get_context_index_status (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  HwJson *rows;

  if (connection == NULL)
    return FALSE;
  rows = list_objects (hw_call_get_plugin (call), connection, "list-indexes.sql",
                       HW_PARAMETERS (NULL, hw_call_get_string (call, "index_name")), error);
  if (rows == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "rows", rows);
  return TRUE;
}
