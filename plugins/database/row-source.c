/* The FROM and WHERE of a read. */
#include "row-source.h"
#include "row-errors.h"

const HwColumn *
row_source_find_column (const HwTable *table, const char *name, const char *field, GError **error)
{
  const HwColumn *column = hw_table_require_column (table, name, field, error);

  if (column == NULL || hw_column_is (column, HW_COLUMN_READABLE))
    return column;
  row_errors_fail_column (error, "ROW_READ_PERMISSION_DENIED", field, name,
                          "Leave it out, or ask the database's owner for SELECT on it.",
                          "may not be read by the project's role");
  return NULL;
}

static const HwColumn *
resolve_filter_key (const char *key, G_GNUC_UNUSED const HwJson **path, gpointer table,
                    GError **error)
{
  return row_source_find_column (table, key, "filter", error);
}

gboolean
row_source_append (const HwTable *table, const HwJson *filter, HwQuery *query, GError **error)
{
  hw_query_append (query, " FROM %S AS t WHERE %S", hw_table_get_sql (table),
                   filter != NULL ? "" : "true");
  if (filter == NULL)
    return TRUE;
  return hw_filter_append (query, filter, "filter", resolve_filter_key, (gpointer) table, error);
}

/* Ties come in the same order only from the same plan. So the view is planned by itself, where a
 * page's columns, limit and offset cannot sway that. It still runs only as far as it is read. */
gboolean
row_source_append_fenced (const HwTable *table, const HwJson *filter, HwQuery *query,
                          GError **error)
{
  const char *separator = "";

  hw_query_append (query, " FROM (WITH whole AS MATERIALIZED (SELECT ");
  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);

    if (hw_column_is (column, HW_COLUMN_READABLE)) {
      hw_query_append (query, "%S%I", separator, hw_column_get_name (column));
      separator = ", ";
    }
  }
  if (!row_source_append (table, filter, query, error))
    return FALSE;
  hw_query_append (query, ") TABLE whole) AS t");
  return TRUE;
}
