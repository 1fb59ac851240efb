/* Reads the rows behind nodes, live and with one statement for each table. */
#include "query.h"

/* What an HwPage keeps for a cursor. */
#define PAGE_RESERVE 3200

typedef struct {
  const View *view;
  guint number;
  const Space *space;
  HwJson *keys;
  GArray *places; /* of each key, among the caller's nodes */

  const HwJson *filter;
  gboolean *passed;

  guint depth;
  gsize bytes;
  HwPage *page;
  guint n_shown;
  GPtrArray *properties;
} Batch;

static gboolean
run_batch (const View *view, guint space, const Node *nodes, guint count, Batch *batch,
           HwTableFunc func, GError **error)
{
  g_autoptr (HwJson) keys = hw_json_new_array ();
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (guint));
  char buffer[HW_DIGITS_SIZE];

  batch->view = view;
  batch->keys = keys;
  batch->places = places;
  batch->number = space;
  batch->space = &view->layout->spaces[space];
  for (guint i = 0; i < count; i++)
    if (nodes[i].space == space) {
      hw_json_append (keys,
                      split_id (batch->space, overlay_get_id (view->overlay, nodes[i], buffer)));
      g_array_append_val (places, i);
    }
  /* A filter is put to PostgreSQL in any case, which may refuse its values. */
  if (places->len == 0 && batch->filter == NULL)
    return TRUE;
  return hw_table_use (view->connection, batch->space->schema, batch->space->table, func, batch,
                       error);
}

static guint
get_place (const Batch *batch, const HwResult *result, guint row)
{
  return g_array_index (
      batch->places, guint,
      g_ascii_strtoull (hw_result_get_text_at (result, row, hw_result_count_columns (result) - 1),
                        NULL, 10));
}

static gboolean
take_pass (const HwResult *result, guint row, gpointer data)
{
  const Batch *batch = data;

  batch->passed[get_place (batch, result, row)] = TRUE;
  return TRUE;
}

static const HwColumn *
resolve_column (const char *name, G_GNUC_UNUSED const HwJson **path, gpointer table, GError **error)
{
  const HwColumn *column = hw_table_find_column (table, name);

  if (column == NULL)
    hw_fail (error, CODE_COLUMN_NOT_FOUND, "See get_graph_status.",
             "%s no longer has the column \"%s\"", hw_table_get_sql (table), name);
  return column;
}

static gboolean
check_batch (HwConnection *connection, const HwTable *table, gpointer data, GError **error)
{
  Batch *batch = data;
  g_autoptr (HwQuery) query = hw_query_new ("SELECT w.place");

  append_wanted (batch->space, query, batch->keys);
  hw_query_append (query, ", LATERAL (SELECT");
  append_lookup (batch->space, query);
  hw_query_append (query, batch->filter != NULL ? " AND " : "");
  if (batch->filter != NULL
      && !hw_filter_append (query, batch->filter, "filters", resolve_column, (gpointer) table,
                            error))
    return FALSE;
  hw_query_append (query, " LIMIT 1) AS found");
  hw_query_vouch (query);
  return hw_table_stream (table, connection, query, take_pass, batch, error);
}

/* The contract has one code for every fault in the values of filters. */
static void
refuse_filter (const char *cause, GError **error)
{
  g_autofree char *message = g_strdup (cause);

  g_clear_error (error);
  hw_fail_field (error, CODE_FILTER_INVALID, "filters",
                 "Give each value in the form that properties show it in.", "%s", message);
}

gboolean
rows_check (const View *view, guint space, const Node *nodes, guint count, const HwJson *filter,
            gboolean *passed, GError **error)
{
  if (run_batch (view, space, nodes, count, &(Batch){ .filter = filter, .passed = passed },
                 check_batch, error))
    return TRUE;
  if (filter == NULL)
    return FALSE;
  if (hw_error_is (*error, HW_CODE_VALIDATION))
    refuse_filter ((*error)->message, error);
  else if (hw_error_is (*error, HW_CODE_VALUE) || hw_error_has_sqlstate (*error, "22"))
    refuse_filter ("a value of filters does not suit the type of its column", error);
  return FALSE;
}

static gboolean
take_properties (const HwResult *result, guint row, gpointer data)
{
  const Batch *batch = data;
  gpointer *properties = &batch->properties->pdata[get_place (batch, result, row)];

  hw_json_free (*properties);
  /* A page for which nothing was selected would give every cell. */
  *properties = batch->n_shown > 0 ? hw_page_read_row (batch->page, result, row, batch->depth)
                                   : hw_json_new_object ();
  return TRUE;
}

static gboolean
read_batch (HwConnection *connection, const HwTable *table, gpointer data, GError **error)
{
  Batch *batch = data;
  g_autoptr (HwPage) page = hw_page_new (batch->places->len, batch->bytes + PAGE_RESERVE);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT found.*, w.place");

  append_wanted (batch->space, query, batch->keys);
  hw_query_append (query, ", LATERAL (SELECT ");
  batch->page = page;
  batch->n_shown = 0;
  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);

    if (columns_include (batch->view, batch->number, column)) {
      hw_page_select (page, column, query);
      batch->n_shown++;
    }
  }
  append_lookup (batch->space, query);
  hw_query_append (query, " LIMIT 1) AS found");
  hw_query_vouch (query);
  return hw_table_stream (table, connection, query, take_properties, batch, error);
}

GPtrArray *
rows_read (const View *view, const Node *nodes, guint count, guint depth, gsize bytes,
           GError **error)
{
  g_autoptr (GPtrArray) properties = g_ptr_array_new_full (count, (GDestroyNotify) hw_json_free);

  g_ptr_array_set_size (properties, (int) count);
  for (guint space = 0; space < view->layout->n_tables; space++)
    if (!run_batch (view, space, nodes, count,
                    &(Batch){ .depth = depth, .bytes = bytes, .properties = properties },
                    read_batch, error))
      return NULL;
  return g_steal_pointer (&properties);
}
