/* What must hold before a collection or an embedding configuration can be made. */
#include "context-resources.h"
#include "context.h"

gboolean
check_may_name (HwCall *call, const char *column, GError **error)
{
  if (hw_call_require_scope (call, SCOPE_ROWS, error))
    return TRUE;
  g_prefix_error (error, "searches would reveal the values of column \"%s\": ", column);
  return FALSE;
}

char *
require_pgvector (HwPlugin *plugin, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) runtime = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "describe-runtime.sql"), HW_NO_PARAMETERS, error);

  if (runtime == NULL)
    return NULL;
  if (hw_result_get_boolean (runtime, 0, "recent"))
    return g_strdup (hw_result_get_text (runtime, 0, "pgvector"));
  hw_fail (error, CODE_CAPABILITY_UNAVAILABLE,
           "The operator must install it on the PostgreSQL server (`howdah setup` does, with "
           "micromamba on the "
           "PATH), and run CREATE EXTENSION vector in this database.",
           "the database lacks pgvector 0.8 or later");
  return NULL;
}

#define RECORD_TABLES "migrations", "context_collections", "embedding_configurations"

/* The number that ends these names is not known before there is a record. */
gboolean
check_collection_unpublished (HwConnection *connection, GError **error)
{
  static const char *const tables[] = { RECORD_TABLES, "context_points_*", "context_documents_*",
                                        "context_postings_*", NULL };

  return hw_publications_check_tables (connection, "howdah", tables, error);
}

gboolean
check_embeddings_unpublished (HwConnection *connection, GError **error)
{
  static const char *const tables[] = { RECORD_TABLES, "embedding_queue_*", NULL };
  static const char *const output[] = { "embeddings_*", NULL };

  if (!hw_publications_check_tables (connection, "howdah", tables, error))
    return FALSE;
  return hw_publications_check_tables (connection, MANAGED_SCHEMA, output, error);
}

gboolean
enroll_project (HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwConnection) store = NULL;

  if (!hw_connection_migrate (connection, "plugin context", context_get_resource (),
                              "/org/howdah/plugins/context/migrations/project", error))
    return FALSE;
  store = hw_host_connect_store (hw_call_get_host (call), hw_call_get_cancellable (call), error);
  if (store == NULL)
    return FALSE;
  return WRITE (store, error,
                "INSERT INTO howdah.context_projects VALUES (%V) ON CONFLICT DO NOTHING",
                hw_project_get_id (hw_call_get_project (call)));
}
