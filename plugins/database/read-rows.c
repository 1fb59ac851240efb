/* read_table_rows: one generated statement, and for a table one round trip. */
#include "database.h"
#include "keyset.h"
#include "row-errors.h"

#define MAX_COLUMNS 512
#define CODE_DENIED "ROW_READ_PERMISSION_DENIED"

typedef struct {
  HwPage *page;
  Keyset *keyset;
} RowQuery;

static const HwColumn *
find_readable (const HwTable *table, const char *name, const char *field, GError **error)
{
  const HwColumn *column = row_errors_find_column (table, name, field, error);

  if (column == NULL || hw_column_is (column, HW_COLUMN_READABLE))
    return column;
  row_errors_fail_column (error, CODE_DENIED, field, name,
                          "Leave it out, or ask the database's owner for SELECT on it.",
                          "may not be read by the project's role");
  return NULL;
}

static const HwColumn *
resolve_filter_key (const char *key, G_GNUC_UNUSED const HwJson **path, gpointer table,
                    GError **error)
{
  return find_readable (table, key, "filter", error);
}

static gboolean
choose_columns (const HwTable *table, const HwJson *names, GPtrArray *columns, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const HwColumn *column = find_readable (table, hw_json_string_at (names, i), "columns", error);

    if (column == NULL)
      return FALSE;
    g_ptr_array_add (columns, (gpointer) column);
  }
  for (guint i = 0; names == NULL && i < hw_table_count_columns (table); i++)
    if (hw_column_is (hw_table_get_column (table, i), HW_COLUMN_READABLE))
      g_ptr_array_add (columns, (gpointer) hw_table_get_column (table, i));
  if (columns->len > MAX_COLUMNS) {
    hw_fail_field (error, HW_CODE_VALIDATION, "columns", "Name up to 512 of them in columns.",
                   "%s has more than 512 columns", hw_table_get_sql (table));
    hw_error_set_variant (error, "payload_object_exceeds_512_fields_read");
    return FALSE;
  }
  if (columns->len == 0 && hw_table_count_columns (table) > 0)
    return hw_fail (error, CODE_DENIED, "Ask the database's owner to grant it SELECT.",
                    "the project's role may not read %s", hw_table_get_sql (table));
  if (columns->len == 0)
    return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Add a column to it first.",
                    "%s has no columns", hw_table_get_sql (table));
  return TRUE;
}

static gboolean
choose_order (HwConnection *connection, const HwTable *table, const HwJson *order, Keyset *keyset,
              GError **error)
{
  if (order == NULL)
    return keyset_add_own_order (keyset, connection, error);
  for (guint i = 0; i < hw_json_length (order); i++) {
    const char *name = hw_json_get_string (hw_json_at (order, i), "column");
    const HwColumn *column = find_readable (table, name, "order_by", error);

    if (column == NULL)
      return FALSE;
    if (!hw_column_check_unmasked (column, "ordering", "order_by", error))
      return FALSE;
    if (!hw_column_is (column, HW_COLUMN_SORTABLE))
      return row_errors_fail_column (error, "ROW_OPTION_INVALID", "order_by", name,
                                     "Order by another column.", "has a type with no order");
    keyset_add (keyset, column, hw_json_has_string (hw_json_at (order, i), "direction", "desc"));
  }
  return TRUE;
}

/* The columns and the limit may change from page to page; which rows are meant may not. */
static char *
dup_scope (HwCall *call, const HwTable *table)
{
  GString *scope = g_string_new (hw_project_get_id (hw_call_get_project (call)));

  hw_json_write (hw_call_get (call, "filter"), HW_JSON_CANONICAL,
                 g_string_append (scope, hw_table_get_sql (table)));
  return g_string_free (scope, FALSE);
}

static HwJson *
name_columns (const GPtrArray *columns, gsize *bytes)
{
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < columns->len; i++) {
    hw_json_append_string (names, hw_column_get_name (columns->pdata[i]));
    *bytes += strlen (hw_column_get_name (columns->pdata[i])) + strlen ("\"\",");
  }
  return names;
}

static gboolean
take_row (const HwResult *result, guint row, gpointer data)
{
  const RowQuery *reading = data;

  if (!hw_page_add_row (reading->page, result, row))
    return FALSE;
  keyset_pass (reading->keyset, result, row);
  return TRUE;
}

static gboolean
append_source (HwCall *call, const HwTable *table, HwQuery *query, GError **error)
{
  const HwJson *filter = hw_call_get (call, "filter");

  hw_query_append (query, " FROM %S AS t WHERE %S", hw_table_get_sql (table),
                   filter != NULL ? "" : "true");
  if (filter == NULL)
    return TRUE;
  return hw_filter_append (query, filter, "filter", resolve_filter_key, (gpointer) table, error);
}

/* Ties come in the same order only from the same plan. So the view is planned by itself, where a
 * page's columns, limit and offset cannot sway that. It still runs only as far as it is read. */
static gboolean
append_fenced_source (HwCall *call, const HwTable *table, HwQuery *query, GError **error)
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
  if (!append_source (call, table, query, error))
    return FALSE;
  hw_query_append (query, ") TABLE whole) AS t");
  return TRUE;
}

static HwQuery *
build_query (HwCall *call, const HwTable *table, const GPtrArray *columns, const RowQuery *reading,
             GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");

  for (guint i = 0; i < columns->len; i++)
    hw_page_select (reading->page, columns->pdata[i], query);
  keyset_append_select (reading->keyset, columns, query);
  if (keyset_is_unsorted (reading->keyset) ? !append_fenced_source (call, table, query, error)
                                           : !append_source (call, table, query, error))
    return NULL;
  keyset_append_condition (reading->keyset, query);
  /* The extra row tells a full page from the last one. */
  keyset_append_order (reading->keyset, (guint) hw_call_get_integer (call, "limit") + 1, query);
  hw_query_vouch (query);
  return g_steal_pointer (&query);
}

/* Turns off what lets one statement give its rows in another order the next time. */
static gboolean
begin_repeatable_scan (HwConnection *connection, GError **error)
{
  g_autoptr (HwQuery) settings =
      hw_query_new ("SELECT pg_catalog.set_config ('max_parallel_workers_per_gather', '0', true),"
                    " pg_catalog.set_config ('synchronize_seqscans', 'off', true),"
                    " pg_catalog.set_config ('plan_cache_mode', 'force_custom_plan', true)");
  g_autoptr (HwResult) result = NULL;

  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return FALSE;
  hw_query_vouch (settings);
  result = hw_connection_run (connection, settings, error);
  return result != NULL;
}

static gboolean
fill_page (HwConnection *connection, const HwTable *table, const HwQuery *query, RowQuery *reading,
           GError **error)
{
  gboolean filled;

  if (!keyset_is_unsorted (reading->keyset))
    return hw_table_stream (table, connection, query, take_row, reading, error);
  filled = begin_repeatable_scan (connection, error)
           && hw_table_stream (table, connection, query, take_row, reading, error);
  hw_connection_rollback (connection);
  return filled;
}

static gboolean
read_page (HwConnection *connection, const HwTable *table, gpointer call, GError **error)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_sized_new (hw_table_count_columns (table));
  g_autoptr (Keyset) keyset = keyset_new (table);
  g_autoptr (HwPage) page = NULL;
  g_autoptr (HwQuery) query = NULL;
  g_autofree char *scope = dup_scope (call, table), *next = NULL;
  gsize page_bytes = hw_call_get_page_bytes (call), name_bytes = 0;
  RowQuery reading;

  if (hw_table_is (table, HW_TABLE_SYSTEM))
    return row_errors_fail_system_table (table, error);
  if (!choose_columns (table, hw_call_get (call, "columns"), columns, error))
    return FALSE;
  if (!choose_order (connection, table, hw_call_get (call, "order_by"), keyset, error))
    return FALSE;
  if (!keyset_resume (keyset, scope, hw_call_get_string (call, "cursor"), error))
    return FALSE;

  hw_json_set (hw_call_get_result (call), "columns", name_columns (columns, &name_bytes));
  page = hw_page_new ((guint) hw_call_get_integer (call, "limit"),
                      page_bytes - MIN (name_bytes, page_bytes));
  reading = (RowQuery){ page, keyset };
  query = build_query (call, table, columns, &reading, error);
  if (query == NULL)
    return FALSE;
  if (!fill_page (connection, table, query, &reading, error))
    return FALSE;
  next = hw_page_has_more (page) ? keyset_dup_cursor (keyset, scope) : NULL;
  hw_page_finish (page, hw_call_get_result (call), "rows", next);
  return TRUE;
}

gboolean
database_read_table_rows (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection != NULL
      && hw_table_use (connection, hw_call_get_string (call, "schema_name"),
                       hw_call_get_string (call, "table_name"), read_page, call, error))
    return TRUE;
  return row_errors_translate_read (error, hw_call_get (call, "filter") != NULL);
}
