#include "source.h"

gboolean
source_init (Source *source, const HwTable *table, const HwJson *key_columns, const char *code,
             GError **error)
{
  source->table = table;
  source->key_columns = key_columns;
  source->sql = hw_table_get_sql (table);
  source->strings = g_string_chunk_new (1024);
  for (guint i = 0; i < hw_json_length (key_columns); i++)
    if (source_require_column (source, hw_json_string_at (key_columns, i), "identifying rows", code,
                               error)
        == NULL)
      return FALSE;
  return TRUE;
}

gboolean
source_open (Source *source, HwConnection *connection, const char *schema, const char *table,
             const HwJson *key_columns, const char *code, GError **error)
{
  GError *failure = NULL;

  source->owned = hw_table_describe (connection, schema, table, &failure);
  if (source->owned != NULL)
    return source_init (source, source->owned, key_columns, code, error);
  if (hw_error_is (failure, HW_CODE_TABLE_NOT_FOUND))
    hw_error_set_code (&failure, code);
  g_propagate_error (error, failure);
  return FALSE;
}

void
source_clear (Source *source)
{
  g_clear_pointer (&source->strings, g_string_chunk_free);
  g_clear_pointer (&source->owned, hw_table_unref);
}

const HwColumn *
source_require_column (const Source *source, const char *name, const char *use, const char *code,
                       GError **error)
{
  const HwColumn *column = hw_table_find_column (source->table, name);

  if (column != NULL && hw_column_is (column, HW_COLUMN_READABLE)) {
    if (!hw_column_check_unmasked (column, use, NULL, error))
      return NULL;
    return column;
  }
  hw_fail (error, code, "list_tables shows the table as it is.",
           "%s has no column \"%s\" that may be read", source->sql, name);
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
keep (const Source *source, HwQuery *query)
{
  g_autoptr (HwQuery) owned = query;

  return g_string_chunk_insert (source->strings, hw_query_get_sql (query));
}

/* The copy is as wide as it can be, so that widening the user's column breaks nothing. */
static const char *
get_copy_type (const Source *source, guint index)
{
  const char *type = hw_column_get_type_sql (
      hw_table_find_column (source->table, hw_json_string_at (source->key_columns, index)));

  if (strcmp (type, "smallint") == 0 || strcmp (type, "integer") == 0)
    return "bigint";
  return g_str_has_prefix (type, "character varying") && !g_str_has_suffix (type, "]") ? "text"
                                                                                       : type;
}

static const char *
list_keys (const Source *source, const char *alias, const char *suffix)
{
  HwQuery *list = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (source->key_columns); i++) {
    hw_query_append (list, "%S%S%S", i > 0 ? ", " : "", alias ?: "", alias != NULL ? "." : "");
    if (g_strcmp0 (alias, "s") == 0)
      hw_query_append (list, "%I%S", hw_json_string_at (source->key_columns, i), suffix);
    else
      hw_query_append (list, "key_%d%S", i + 1, suffix);
  }
  return keep (source, list);
}

const char *
source_keys (const Source *source, const char *alias)
{
  return list_keys (source, alias, "");
}

const char *
source_key_definitions (const Source *source)
{
  HwQuery *list = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (source->key_columns); i++)
    hw_query_append (list, "%Skey_%d %S NOT NULL", i > 0 ? ", " : "", i + 1,
                     get_copy_type (source, i));
  return keep (source, list);
}

const char *
source_key_json (const Source *source, const char *alias)
{
  return keep (source, hw_query_new ("pg_catalog.jsonb_build_array (%S)::text",
                                     list_keys (source, alias, "::text")));
}

const char *
source_key_text (const Source *source, const char *alias)
{
  return hw_json_length (source->key_columns) > 1 ? source_key_json (source, alias)
                                                  : list_keys (source, alias, "::text");
}

const char *
source_key_values (const Source *source, const char *member)
{
  HwQuery *values = hw_query_new ("");

  for (guint i = 0; i < hw_json_length (source->key_columns); i++)
    hw_query_append (values, "%S(%S ->> %d)::%S", i > 0 ? ", " : "", member, i,
                     get_copy_type (source, i));
  return keep (source, values);
}

const char *
source_join (const Source *source, const char *first, const char *second)
{
  return keep (source, hw_query_new ("(%S) = (%S)", source_keys (source, first),
                                     source_keys (source, second)));
}

const char *
source_text (const Source *source, const char *column)
{
  return keep (source, hw_query_new ("(s.%I::text COLLATE \"C\")", column));
}

const char *
source_hash (const Source *source, const char *column)
{
  return keep (source,
               hw_query_new ("pg_catalog.hashtextextended (%S, 0)", source_text (source, column)));
}

void
source_append_scope (const Source *source, HwQuery *query, const char *alias, const HwJson *keys)
{
  g_autofree char *text = keys != NULL ? hw_json_to_string (keys, HW_JSON_COMPACT) : NULL;

  if (keys == NULL) {
    hw_query_append (query, "true");
    return;
  }
  hw_query_append (query, "(%S) IN (SELECT %S FROM pg_catalog.jsonb_array_elements (%V))",
                   source_keys (source, alias), source_key_values (source, "value"), text);
}
