#include "origin.h"

gboolean
origin_init (Origin *origin, const HwTable *table, const HwJson *key_columns, const char *code,
             GError **error)
{
  origin->table = table;
  origin->key_columns = key_columns;
  origin->sql = hw_table_get_sql (table);
  origin->strings = g_string_chunk_new (1024);
  for (guint i = 0; i < hw_json_length (key_columns); i++)
    if (origin_require_column (origin, hw_json_string_at (key_columns, i), "identifying rows", code,
                               error)
        == NULL)
      return FALSE;
  return TRUE;
}

gboolean
origin_open (Origin *origin, HwConnection *connection, const char *schema, const char *table,
             const HwJson *key_columns, const char *code, GError **error)
{
  GError *failure = NULL;

  origin->owned = hw_table_describe (connection, schema, table, &failure);
  if (origin->owned != NULL)
    return origin_init (origin, origin->owned, key_columns, code, error);
  if (hw_error_is (failure, HW_CODE_TABLE_NOT_FOUND))
    hw_error_set_code (&failure, code);
  g_propagate_error (error, failure);
  return FALSE;
}

void
origin_clear (Origin *origin)
{
  g_clear_pointer (&origin->strings, g_string_chunk_free);
  g_clear_pointer (&origin->owned, hw_table_unref);
}

const HwColumn *
origin_require_column (const Origin *origin, const char *name, const char *use, const char *code,
                       GError **error)
{
  const HwColumn *column = hw_table_find_column (origin->table, name);

  if (column != NULL && hw_column_is (column, HW_COLUMN_READABLE)) {
    if (!hw_column_check_unmasked (column, use, NULL, error))
      return NULL;
    return column;
  }
  hw_fail (error, code, "list_tables shows the table as it is.",
           "%s has no column \"%s\" that may be read", origin->sql, name);
  return NULL;
}

gboolean
column_holds_text (const HwColumn *column)
{
  const char *type = hw_column_get_type_sql (column);

  return !g_str_has_suffix (type, "]")
         && (g_str_has_suffix (type, "text") || g_str_has_prefix (type, "character"));
}

int
count_dimensions (const char *type_sql, gboolean *half)
{
  const char *name = strrchr (type_sql, '.') != NULL ? strrchr (type_sql, '.') + 1 : type_sql;
  const char *size = name + strcspn (name, "(");
  gboolean is_half = size - name == 7 && g_str_has_prefix (name, "halfvec");

  if (half != NULL)
    *half = is_half;
  if (g_str_has_suffix (name, "]")
      || (!is_half && (size - name != 6 || !g_str_has_prefix (name, "vector"))))
    return -1;
  return *size != '\0' ? (int) g_ascii_strtoll (size + 1, NULL, 10) : 0;
}

/* Takes @query. */
static const char *
keep (const Origin *origin, HwQuery *query)
{
  g_autoptr (HwQuery) owned = query;

  return g_string_chunk_insert (origin->strings, hw_query_get_sql (query));
}

/* The copy is as wide as it can be, so that widening the user's column breaks nothing. */
static const char *
get_copy_type (const Origin *origin, guint index)
{
  const char *type = hw_column_get_type_sql (
      hw_table_find_column (origin->table, hw_json_string_at (origin->key_columns, index)));

  if (strcmp (type, "smallint") == 0 || strcmp (type, "integer") == 0)
    return "bigint";
  return g_str_has_prefix (type, "character varying") && !g_str_has_suffix (type, "]") ? "text"
                                                                                       : type;
}

static const char *
list_keys (const Origin *origin, const char *alias, const char *suffix)
{
  HwQuery *list = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (origin->key_columns); i++) {
    hw_query_append (list, "%S%S%S", i > 0 ? ", " : "", alias ?: "", alias != NULL ? "." : "");
    if (g_strcmp0 (alias, "s") == 0)
      hw_query_append (list, "%I%S", hw_json_string_at (origin->key_columns, i), suffix);
    else
      hw_query_append (list, "key_%d%S", i + 1, suffix);
  }
  return keep (origin, list);
}

const char *
origin_keys (const Origin *origin, const char *alias)
{
  return list_keys (origin, alias, "");
}

const char *
origin_key_definitions (const Origin *origin)
{
  HwQuery *list = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (origin->key_columns); i++)
    hw_query_append (list, "%Skey_%d %S NOT NULL", i > 0 ? ", " : "", i + 1,
                     get_copy_type (origin, i));
  return keep (origin, list);
}

const char *
origin_key_json (const Origin *origin, const char *alias)
{
  return keep (origin, hw_query_new ("pg_catalog.jsonb_build_array (%S)::text",
                                     list_keys (origin, alias, "::text")));
}

const char *
origin_key_text (const Origin *origin, const char *alias)
{
  return hw_json_length (origin->key_columns) > 1 ? origin_key_json (origin, alias)
                                                  : list_keys (origin, alias, "::text");
}

const char *
origin_key_values (const Origin *origin, const char *member)
{
  HwQuery *values = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (origin->key_columns); i++)
    hw_query_append (values, "%S(%S ->> %d)::%S", i > 0 ? ", " : "", member, i,
                     get_copy_type (origin, i));
  return keep (origin, values);
}

const char *
origin_join (const Origin *origin, const char *first, const char *second)
{
  return keep (origin, hw_query_new ("(%S) = (%S)", origin_keys (origin, first),
                                     origin_keys (origin, second)));
}

const char *
origin_text (const Origin *origin, const char *column)
{
  return keep (origin, hw_query_new ("(s.%I::text COLLATE \"C\")", column));
}

const char *
origin_hash (const Origin *origin, const char *column)
{
  return keep (origin,
               hw_query_new ("pg_catalog.hashtextextended (%S, 0)", origin_text (origin, column)));
}

void
origin_append_scope (const Origin *origin, HwQuery *query, const char *alias, const HwJson *keys)
{
  g_autofree char *text = keys != NULL ? hw_json_to_string (keys, HW_JSON_COMPACT) : NULL;

  if (keys == NULL) {
    hw_query_append (query, "true");
    return;
  }
  hw_query_append (query, "(%S) IN (SELECT %S FROM pg_catalog.jsonb_array_elements (%V))",
                   origin_keys (origin, alias), origin_key_values (origin, "value"), text);
}
