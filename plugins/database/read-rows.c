/* read_table_rows: one generated statement, and for a table one round trip. A count adds another
 * statement, which sees the same snapshot. */
#include "database.h"
#include "grouping.h"
#include "keyset.h"
#include "row-errors.h"
#include "row-source.h"

#define MAX_COLUMNS 512
#define CODE_DENIED "ROW_READ_PERMISSION_DENIED"

typedef struct {
  HwCall *call;
  const HwTable *table;
  Grouping *grouping; /* NULL for rows as they are */
  GPtrArray *columns;
  HwJson *names; /* of the columns, in the result */
  Keyset *keyset;
  HwPage *page;
} Reading;

static void
clear_reading (Reading *reading)
{
  hw_page_free (reading->page);
  keyset_free (reading->keyset);
  g_ptr_array_unref (reading->columns);
  g_clear_pointer (&reading->grouping, grouping_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reading, clear_reading)

static gboolean
choose_columns (const HwTable *table, const HwJson *names, GPtrArray *columns, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const HwColumn *column =
        row_source_find_column (table, hw_json_string_at (names, i), "columns", error);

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
    const HwColumn *column = row_source_find_column (table, name, "order_by", error);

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

static gboolean
choose_rows (Reading *reading, HwConnection *connection, GError **error)
{
  if (!choose_columns (reading->table, hw_call_get (reading->call, "columns"), reading->columns,
                       error))
    return FALSE;
  for (guint i = 0; i < reading->columns->len; i++)
    hw_json_append_string (reading->names, hw_column_get_name (reading->columns->pdata[i]));
  return choose_order (connection, reading->table, hw_call_get (reading->call, "order_by"),
                       reading->keyset, error);
}

static gboolean
choose_groups (Reading *reading, GError **error)
{
  reading->grouping = grouping_new (reading->call, reading->table, error);
  if (reading->grouping == NULL)
    return FALSE;
  grouping_list_columns (reading->grouping, reading->columns, reading->names);
  return grouping_choose_order (reading->grouping, reading->keyset, error);
}

/* The columns and the limit may change from page to page; which rows are meant may not. */
static char *
dup_scope (const Reading *reading)
{
  GString *scope = g_string_new (hw_project_get_id (hw_call_get_project (reading->call)));

  hw_json_write (hw_call_get (reading->call, "filter"), HW_JSON_CANONICAL,
                 g_string_append (scope, hw_table_get_sql (reading->table)));
  if (reading->grouping != NULL)
    grouping_append_scope (reading->grouping, scope);
  return g_string_free (scope, FALSE);
}

/* The list of columns takes its room from the rows. */
static HwPage *
new_page (const Reading *reading)
{
  gsize bytes = hw_call_get_page_bytes (reading->call);

  for (guint i = 0; i < reading->columns->len; i++)
    bytes -= MIN (bytes, strlen (hw_json_string_at (reading->names, i)) + strlen ("\"\","));
  return hw_page_new ((guint) hw_call_get_integer (reading->call, "limit"), bytes);
}

static gboolean
append_source (const Reading *reading, HwQuery *query, GError **error)
{
  const HwJson *filter = hw_call_get (reading->call, "filter");

  if (reading->grouping != NULL)
    return grouping_append_source (reading->grouping, query, error);
  if (keyset_is_unsorted (reading->keyset))
    return row_source_append_fenced (reading->table, filter, query, error);
  return row_source_append (reading->table, filter, query, error);
}

static HwQuery *
build_query (const Reading *reading, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");

  for (guint i = 0; i < reading->columns->len; i++)
    hw_page_select_as (reading->page, reading->columns->pdata[i],
                       hw_json_string_at (reading->names, i), query);
  keyset_append_select (reading->keyset, reading->columns, query);
  if (!append_source (reading, query, error))
    return NULL;
  keyset_append_condition (reading->keyset, query);
  /* The extra row tells a full page from the last one. */
  keyset_append_order (reading->keyset, (guint) hw_call_get_integer (reading->call, "limit") + 1,
                       query);
  hw_query_vouch (query);
  return g_steal_pointer (&query);
}

static gboolean
take_row (const HwResult *result, guint row, gpointer data)
{
  const Reading *reading = data;

  if (!hw_page_add_row (reading->page, result, row))
    return FALSE;
  keyset_pass (reading->keyset, result, row);
  return TRUE;
}

static gboolean
has_groups (const Reading *reading)
{
  return reading->grouping != NULL && grouping_has_keys (reading->grouping);
}

static gboolean
take_counts (const HwResult *result, guint row, gpointer data)
{
  const Reading *reading = data;
  HwJson *answer = hw_call_get_result (reading->call);

  hw_json_set_integer (answer, "total_count", hw_result_get_integer (result, row, "total_count"));
  if (has_groups (reading))
    hw_json_set_integer (answer, "group_count", hw_result_get_integer (result, row, "group_count"));
  return TRUE;
}

static gboolean
append_counts (const Reading *reading, HwQuery *query, GError **error)
{
  if (has_groups (reading))
    return grouping_append_counts (reading->grouping, query, error);
  hw_query_append (query, "SELECT pg_catalog.count(*) AS total_count");
  return row_source_append (reading->table, hw_call_get (reading->call, "filter"), query, error);
}

static gboolean
count_rows (Reading *reading, HwConnection *connection, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new (NULL);

  if (!append_counts (reading, query, error))
    return FALSE;
  hw_query_vouch (query);
  return hw_table_stream (reading->table, connection, query, take_counts, reading, error);
}

/* Turns off what lets one statement give its rows in another order the next time. */
static gboolean
make_scans_repeatable (HwConnection *connection, GError **error)
{
  g_autoptr (HwQuery) settings =
      hw_query_new ("SELECT pg_catalog.set_config ('max_parallel_workers_per_gather', '0', true),"
                    " pg_catalog.set_config ('synchronize_seqscans', 'off', true),"
                    " pg_catalog.set_config ('plan_cache_mode', 'force_custom_plan', true)");
  g_autoptr (HwResult) result = NULL;

  hw_query_vouch (settings);
  result = hw_connection_run (connection, settings, error);
  return result != NULL;
}

static gboolean
wants_count (const Reading *reading)
{
  return hw_json_as_boolean (hw_call_get (reading->call, "count"));
}

static gboolean
fill_in_transaction (Reading *reading, HwConnection *connection, const HwQuery *query,
                     GError **error)
{
  if (!hw_connection_begin (connection, wants_count (reading) ? HW_ACCESS_SNAPSHOT : HW_ACCESS_READ,
                            error))
    return FALSE;
  if (wants_count (reading) && !count_rows (reading, connection, error))
    return FALSE;
  if (keyset_is_unsorted (reading->keyset) && !make_scans_repeatable (connection, error))
    return FALSE;
  return hw_table_stream (reading->table, connection, query, take_row, reading, error);
}

static gboolean
fill_page (Reading *reading, HwConnection *connection, GError **error)
{
  g_autoptr (HwQuery) query = build_query (reading, error);
  gboolean filled;

  if (query == NULL)
    return FALSE;
  if (!wants_count (reading) && !keyset_is_unsorted (reading->keyset))
    return hw_table_stream (reading->table, connection, query, take_row, reading, error);
  filled = fill_in_transaction (reading, connection, query, error);
  hw_connection_rollback (connection);
  return filled;
}

static gboolean
read_page (HwConnection *connection, const HwTable *table, gpointer call, GError **error)
{
  g_auto (Reading) reading = {
    .call = call,
    .table = table,
    .columns = g_ptr_array_sized_new (hw_table_count_columns (table)),
    .names = hw_json_set_array (hw_call_get_result (call), "columns"),
    .keyset = keyset_new (table),
  };
  g_autofree char *scope = NULL, *next = NULL;

  if (hw_table_is (table, HW_TABLE_SYSTEM))
    return row_errors_fail_system_table (table, error);
  if (grouping_is_wanted (call) ? !choose_groups (&reading, error)
                                : !choose_rows (&reading, connection, error))
    return FALSE;
  scope = dup_scope (&reading);
  if (!keyset_resume (reading.keyset, scope, hw_call_get_string (call, "cursor"), error))
    return FALSE;

  reading.page = new_page (&reading);
  if (!fill_page (&reading, connection, error))
    return FALSE;
  next = hw_page_has_more (reading.page) ? keyset_dup_cursor (reading.keyset, scope) : NULL;
  hw_page_finish (reading.page, hw_call_get_result (call), "rows", next);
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
  return hw_error_translate_rows (error, HW_ACCESS_READ,
                                  hw_call_get (call, "filter") != NULL ? "filter" : NULL);
}
