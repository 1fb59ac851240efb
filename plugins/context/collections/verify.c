/* Holds a collection against the database as it is now, and repairs nothing. */
#include "collection.h"
#include "handlers.h"

typedef struct {
  HwPlugin *plugin;
  HwConnection *connection;
  Collection collection;
  Origin origin;
} Subject;

static gboolean
check_status (Subject *subject, GError **error)
{
  return collection_check_ready (&subject->collection, error);
}

static gboolean
check_source (Subject *subject, GError **error)
{
  return collection_open_origin (&subject->collection, &subject->origin, subject->connection, error)
         && (hw_table_has_row_key (subject->origin.table, subject->collection.key_columns)
             || hw_fail (error, "CONTEXT_SOURCE_KEY_REQUIRED", NULL,
                         "the key is no longer unique and never NULL"));
}

static gboolean
check_columns (Subject *subject, GError **error)
{
  const Collection *collection = &subject->collection;
  const HwJson *filters = hw_json_get (collection->record, "filters"),
               *vectors = hw_json_get (collection->record, "vectors");

  for (guint i = 0; i < hw_json_length (filters); i++)
    if (origin_require_column (&subject->origin,
                               hw_json_get_string (hw_json_at (filters, i), "source_column"),
                               "filtering", "CONTEXT_FILTER_COLUMN_INVALID", error)
        == NULL)
      return FALSE;
  for (guint i = 0; collection->settings == NULL && i < hw_json_length (vectors); i++) {
    const char *name = hw_json_get_string (hw_json_at (vectors, i), "column_name");

    if (count_dimensions (
            hw_column_get_type_sql (hw_table_find_column (subject->origin.table, name)), NULL)
        != hw_json_get_integer (hw_json_at (vectors, i), "dimensions"))
      return hw_fail (error, "CONTEXT_VECTOR_DIMENSION_INVALID", NULL,
                      "column \"%s\" has another type now", name);
  }
  return check_text_column (collection, &subject->origin,
                            hw_json_get_string (collection->record, "text_column"), error)
         && check_result_columns (collection, &subject->origin,
                                  hw_json_get (collection->record, "result_columns"), error);
}

gboolean
check_index (HwPlugin *plugin, HwConnection *connection, const Collection *collection,
             const Origin *origin, const HwJson *vector, GError **error)
{
  const char *name = hw_json_get_string (vector, "index_name");
  g_autoptr (HwJson) found =
      name != NULL ? list_objects (plugin, connection, "list-indexes.sql",
                                   HW_PARAMETERS (collection->chunks ?: origin->sql, name), error)
                   : NULL;

  return name == NULL || hw_json_get_boolean (hw_json_at (found, 0), "is_valid")
         || (found != NULL
             && hw_fail (error, "CONTEXT_INDEX_NOT_READY", "Use reindex_context_collection.",
                         "the index %s is missing or invalid", name));
}

static gboolean
check_indexes (Subject *subject, GError **error)
{
  const HwJson *vectors = hw_json_get (subject->collection.record, "vectors");

  for (guint i = 0; i < hw_json_length (vectors); i++)
    if (!check_index (subject->plugin, subject->connection, &subject->collection, &subject->origin,
                      hw_json_at (vectors, i), error))
      return FALSE;
  return TRUE;
}

/* A point that was unmapped on purpose is no fault, nor is one whose row a policy may hide. */
static gboolean
check_points (Subject *subject, GError **error)
{
  const Collection *collection = &subject->collection;
  const Origin *origin = &subject->origin;
  const char *join = origin_join (origin, "s", "p");
  HwQuery *query = hw_query_new ("SELECT (SELECT count (*) FROM %S AS p WHERE active AND NOT "
                                 "pg_catalog.row_security_active (%V::text) AND NOT "
                                 "EXISTS (SELECT FROM %S AS s WHERE %S)) AS vanished, ",
                                 collection->points, origin->sql, origin->sql, join);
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
        origin->sql,
        hw_json_get_string (collection_find_vector (collection, NULL, NULL), "column_name"),
        collection->points, join);
  if ((counts = fetch (subject->connection, query, error)) == NULL)
    return FALSE;
  return hw_result_get_integer (counts, 0, "vanished")
                 + hw_result_get_integer (counts, 0, "unmapped")
             == 0
         || hw_fail (
             error, "CONTEXT_SOURCE_KEY_ALIGNMENT_INVALID", NULL,
             "%s rows have no point and %s points no row; reconcile_context_points mends that",
             hw_result_get_text (counts, 0, "unmapped"),
             hw_result_get_text (counts, 0, "vanished"));
}

static gint64
count_withdrawn (Subject *subject)
{
  g_autoptr (HwResult) count =
      fetch (subject->connection,
             hw_query_new (
                 "SELECT count (*) AS withdrawn FROM %S AS p JOIN %S AS s ON %S WHERE NOT p.active",
                 subject->collection.points, subject->origin.sql,
                 origin_join (&subject->origin, "s", "p")),
             NULL);

  return count != NULL ? hw_result_get_integer (count, 0, "withdrawn") : 0;
}

gboolean
collection_verify (const Collection *collection, HwPlugin *plugin, HwConnection *connection,
                   HwJson *outcomes, gint64 *withdrawn)
{
  static const struct {
    const char *name;
    gboolean (*run) (Subject *subject, GError **error);
    gboolean vital; /* to those after it */
  } checks[] = { { "status", check_status, TRUE },
                 { "source", check_source, TRUE },
                 { "columns", check_columns, FALSE },
                 { "indexes", check_indexes, FALSE },
                 { "points", check_points, FALSE } };
  Subject subject = { plugin, connection, .collection = *collection };
  gboolean verified = TRUE, skipping = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++) {
    HwJson *outcome = hw_json_append (outcomes, hw_json_new_object ());
    g_autoptr (GError) failure = NULL;
    gboolean failed = !skipping && !checks[i].run (&subject, &failure);

    hw_json_set_string (outcome, "name", checks[i].name);
    hw_json_set_string (outcome, "status", skipping ? "skipped" : failed ? "fail" : "pass");
    hw_json_set_string (outcome, "code", failed ? hw_error_get_code (failure) : NULL);
    hw_json_set_string (outcome, "message",
                        skipping ? "an earlier check failed"
                        : failed ? failure->message
                                 : "in order");
    verified = verified && !failed;
    skipping = skipping || (failed && checks[i].vital);
  }
  if (withdrawn != NULL)
    *withdrawn = skipping ? 0 : count_withdrawn (&subject);
  origin_clear (&subject.origin);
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
  HwJson *rows =
      connection != NULL
          ? list_objects (hw_call_get_plugin (call), connection, "list-indexes.sql",
                          HW_PARAMETERS (NULL, hw_call_get_string (call, "index_name")), error)
          : NULL;

  return rows != NULL && hw_json_set (hw_call_get_result (call), "rows", rows) != NULL;
}
