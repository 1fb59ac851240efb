/* The project's type for each of the source's. Values travel as text, so text can hold any. */
#include "target.h"

static gboolean
make_enum (HwConnection *connection, const HwJson *base, GError **error)
{
  const char *schema = hw_json_get_string (base, "schema"),
             *name = hw_json_get_string (base, "enum");
  const HwJson *labels = hw_json_get (base, "labels");
  g_autoptr (HwJson) present = query_json (
      connection,
      "SELECT to_json (ARRAY (SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = oid_of "
      "ORDER BY enumsortorder))::text FROM to_regtype (format ('%I.%I', $1::text, $2::text)) AS "
      "oid_of WHERE oid_of IS NOT NULL",
      HW_PARAMETERS (schema, name), error);

  if (present == NULL)
    return FALSE;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (hw_json_kind (present) != HW_JSON_ARRAY) {
    if (!run_statement (connection, hw_query_new ("CREATE SCHEMA IF NOT EXISTS %I", schema), error))
      return FALSE;
    if (!run_statement (connection, hw_query_new ("CREATE TYPE %I.%I AS ENUM ()", schema, name),
                        error))
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (labels); i++) {
    const char *neighbour = hw_json_string_at (i > 0 ? labels : present, i > 0 ? i - 1 : 0);
    HwQuery *query;

    if (hw_json_contains (present, hw_json_string_at (labels, i)))
      continue;
    query =
        hw_query_new ("ALTER TYPE %I.%I ADD VALUE %L", schema, name, hw_json_string_at (labels, i));
    if (neighbour != NULL)
      hw_query_append (query, i > 0 ? " AFTER %L" : " BEFORE %L", neighbour);
    if (!run_statement (connection, query, error))
      return FALSE;
  }
  return hw_connection_commit (connection, error);
}

/* The project's role can add only the extensions that PostgreSQL trusts. */
static gboolean
append_extension_type (HwConnection *connection, const HwJson *base, HwQuery *type, GError **error)
{
  const char *extension = hw_json_get_string (base, "extension");
  g_autoptr (HwJson) schema = NULL;

  if (hw_connection_begin (connection, HW_ACCESS_WRITE, NULL)
      && run_statement (connection, hw_query_new ("CREATE EXTENSION IF NOT EXISTS %I", extension),
                        NULL))
    hw_connection_commit (connection, NULL);
  hw_connection_rollback (connection);
  schema =
      query_json (connection,
                  "SELECT to_json (nspname)::text FROM pg_catalog.pg_extension JOIN "
                  "pg_catalog.pg_namespace AS n ON n.oid = extnamespace JOIN pg_catalog.pg_type "
                  "ON typnamespace = n.oid WHERE extname = $1 AND typname = $2",
                  HW_PARAMETERS (extension, hw_json_get_string (base, "name")), error);
  if (hw_json_as_string (schema) != NULL)
    hw_query_append (type, "%I.%I%S", hw_json_as_string (schema), hw_json_get_string (base, "name"),
                     hw_json_get_string (base, "modifier") ?: "");
  else
    hw_query_append (type, "text");
  return schema != NULL;
}

static gboolean
append_type (HwConnection *connection, const HwJson *base, HwQuery *type, GError **error)
{
  if (hw_json_get (base, "extension") != NULL)
    return append_extension_type (connection, base, type, error);
  if (hw_json_get (base, "enum") == NULL) {
    hw_query_append (type, "%S", hw_json_get_string (base, "sql") ?: "text");
    return TRUE;
  }
  hw_query_append (type, "%I.%I", hw_json_get_string (base, "schema"),
                   hw_json_get_string (base, "enum"));
  return make_enum (connection, base, error);
}

HwJson *
prepare_types (HwConnection *connection, const HwJson *entry, GError **error)
{
  const HwJson *columns = hw_json_get (entry, "columns");
  g_autoptr (HwJson) types = hw_json_new_object ();

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *base = hw_json_get (hw_json_at (columns, i), "base");
    g_autoptr (HwQuery) type = hw_query_new ("");

    if (!append_type (connection, base, type, error))
      return NULL;
    hw_query_append (type, hw_json_get_boolean (base, "array") ? "[]" : "");
    hw_json_set_string (types, hw_json_get_string (hw_json_at (columns, i), "name"),
                        hw_query_get_sql (type));
  }
  return g_steal_pointer (&types);
}
