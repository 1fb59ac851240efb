/* Refuses the tables and columns that would stop a subscriber; see howdah/publication.h. */
#include "guard.h"
#include "database/internal.h"
#include "private/resource-private.h"
#include "publication-resources.h"

#define FIRST_WITH_SCHEMA_PUBLICATIONS 150000

static const char *
get_sql (const char *file)
{
  return hw_resource_get_text (hw_publication_get_resource (), "/org/howdah/publication/sql", file);
}

/* Takes @query, which reads only the catalog. */
static HwResult *
fetch (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  hw_query_vouch (query);
  return hw_connection_run (connection, query, error);
}

static gboolean
refuse (const HwResult *found, GError **error)
{
  const char *publication = hw_result_get_text (found, 0, "publication");

  hw_fail (error, HW_CODE_PUBLISHED,
           "Nothing was made. The operator can publish tables and columns by name, or prepare the "
           "subscribers and say so as the manual's page on the change feed shows.",
           "the publication \"%s\"%s would pick up %s, and that would stop each subscriber that "
           "lacks it",
           publication,
           hw_result_get_boolean (found, 0, "takes_all")
               ? ", by which the database publishes all its tables,"
               : "",
           hw_result_get_text (found, 0, "names"));
  hw_error_set_detail (error, "publication", hw_json_new_string (publication));
  hw_error_set_detail (error, "objects",
                       hw_json_parse (hw_result_get_text (found, 0, "objects"), -1, NULL));
  return FALSE;
}

/* @additions is what find-publication.sql takes. */
static gboolean
check (HwConnection *connection, const HwJson *additions, GError **error)
{
  HwQuery *query =
      hw_query_new ("WITH RECURSIVE published_schemas AS (%S),\n%S",
                    PQserverVersion (connection->link) >= FIRST_WITH_SCHEMA_PUBLICATIONS
                        ? "SELECT pnpubid, pnnspid FROM pg_catalog.pg_publication_namespace"
                        : "SELECT 0::oid, 0::oid WHERE false",
                    get_sql ("find-publication.sql"));
  g_autoptr (HwResult) found = NULL;

  g_ptr_array_add (query->parameters, hw_json_to_string (additions, HW_JSON_COMPACT));
  found = fetch (connection, query, error);
  if (found == NULL)
    return FALSE;
  return hw_result_count_rows (found) == 0 || refuse (found, error);
}

static HwJson *
add_table (HwJson *additions, const char *schema, const char *table)
{
  HwJson *addition = hw_json_append (additions, hw_json_new_object ());

  hw_json_set_string (addition, "schema", schema);
  hw_json_set_string (addition, "table", table);
  return addition;
}

/* Row writes ask each time, and most databases have no publication: this spares them the planning
 * of the long statement. */
static gboolean
check_if_published (HwConnection *connection, const HwJson *additions, GError **error)
{
  g_autoptr (HwResult) any = hw_connection_query (
      connection, "SELECT FROM pg_catalog.pg_publication LIMIT 1", HW_NO_PARAMETERS, error);

  if (any == NULL)
    return FALSE;
  return hw_result_count_rows (any) == 0 || check (connection, additions, error);
}

gboolean
hw_publications_check_tables (HwConnection *connection, const char *schema,
                              const char *const *tables, GError **error)
{
  g_autoptr (HwJson) additions = hw_json_new_array ();

  g_return_val_if_fail (schema != NULL && tables != NULL, FALSE);

  for (guint i = 0; tables[i] != NULL; i++)
    add_table (additions, schema, tables[i]);
  return check_if_published (connection, additions, error);
}

gboolean
hw_publications_check_column (HwConnection *connection, const char *schema, const char *table,
                              const char *column, GError **error)
{
  g_autoptr (HwJson) additions = hw_json_new_array ();

  g_return_val_if_fail (schema != NULL && table != NULL && column != NULL, FALSE);

  hw_json_set_string (add_table (additions, schema, table), "column", column);
  return check_if_published (connection, additions, error);
}

gboolean
hw_publications_check_transaction (HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) made =
      fetch (connection, hw_query_new ("%S", get_sql ("list-additions.sql")), error);
  g_autoptr (HwJson) additions = NULL;

  if (made == NULL)
    return FALSE;
  additions = hw_json_parse (hw_result_get_text_at (made, 0, 0), -1, error);
  return additions != NULL && check_if_published (connection, additions, error);
}
