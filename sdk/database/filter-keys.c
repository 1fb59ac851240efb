/* What lies behind a filter's key, which is a column or a place inside a json column. */
#include "filter-internal.h"

char *
hw_column_dup_path_sql (HwQuery *query, const HwColumn *column, const HwJson *path)
{
  static const HwType text_array = { .form = HW_FORM_TEXT, .array = TRUE };
  char *text;

  if (path == NULL)
    return NULL;
  hw_value_encode (&text_array, path, HW_VALUE_TO_STORE, &text);
  g_ptr_array_add (query->parameters, text);
  return g_strdup_printf ("(%s #> $%u::text[])", column->sql, query->parameters->len);
}

void
hw_filter_append_values (HwQuery *query, const HwColumn *column, const HwJson *path)
{
  g_autofree char *path_sql = hw_column_dup_path_sql (query, column, path);
  const char *sql = path_sql ?: column->sql;
  gboolean json = column->type.form == HW_FORM_JSON;

  if (!json && !column->type.array) {
    hw_query_append (query, "pg_catalog.array_remove(ARRAY[%I::text], NULL)", column->name);
    return;
  }
  /* 1.0 matches 1, so the two are one value. */
  hw_query_append (query, "ARRAY(SELECT DISTINCT %S FROM ",
                   json ? "CASE pg_catalog.jsonb_typeof(element) WHEN 'number' THEN"
                          " pg_catalog.trim_scale(element::numeric)::text ELSE element #>> '{}' END"
                        : "element::text");
  if (!column->type.array)
    hw_query_append (query,
                     "pg_catalog.jsonb_array_elements(CASE pg_catalog.jsonb_typeof(%S)"
                     " WHEN 'array' THEN %S ELSE pg_catalog.jsonb_build_array(%S) END)",
                     sql, sql, sql);
  else if (json)
    hw_query_append (query, "pg_catalog.unnest(%S)", sql);
  else
    hw_query_append (query, "pg_catalog.unnest(%I::text[])", column->name);
  hw_query_append (query, " AS elements (element) WHERE element %S)",
                   json ? "<> 'null'" : "IS NOT NULL");
}
