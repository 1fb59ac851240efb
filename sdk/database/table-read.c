/* Reads that use a cached description, and notice when it has gone out of date.
 *
 * Asking PostgreSQL to describe the table's shape again runs nothing and fits into the read's own
 * round trip, so a changed column is never missed. Under masks a stamp goes along too, since a view
 * can come to show a masked column without changing its shape. */
#include "internal.h"

/* The first may find the description stale, and the second the prepared statement. */
#define MAX_ATTEMPTS 3
#define SHORT_VALUE 1024
#define MAX_FETCHED_CELLS 2048

static gboolean
deserves_another_attempt (const GError *failure, gboolean was_cached)
{
  if (hw_error_is (failure, HW_CODE_TABLE_CHANGED))
    return TRUE;
  return was_cached && !hw_error_is (failure, HW_CODE_TIMEOUT)
         && !hw_error_is (failure, HW_CODE_CANCELLED)
         && !hw_error_is (failure, HW_CODE_UNAVAILABLE);
}

/* No UTF-8 name holds this byte. */
static char *
dup_key (const char *schema, const char *name)
{
  return g_strconcat (schema, "\xFF", name, NULL);
}

static HwTable *
describe_and_keep (HwConnection *connection, const char *schema, const char *name, GError **error)
{
  g_autoptr (HwTable) table = hw_table_describe (connection, schema, name, error);
  g_autofree char *key = dup_key (schema, name);

  if (table == NULL)
    return NULL;
  if (table->stamp_sql != NULL) {
    g_auto (HwRoundTrip) trip = { .sql = table->stamp_sql, .prepare = TRUE };

    if (!hw_round_trip_run (connection, &trip, error))
      return NULL;
    table->stamp = g_strdup (PQgetvalue (trip.rows, 0, 0));
  }
  hw_pool_keep_table (connection->pool, key, table);
  return g_steal_pointer (&table);
}

HwTable *
hw_table_recall (HwConnection *connection, const char *schema, const char *name, GError **error)
{
  g_autofree char *key = dup_key (schema, name);

  return hw_pool_find_table (connection->pool, key)
             ?: describe_and_keep (connection, schema, name, error);
}

gboolean
hw_table_use (HwConnection *connection, const char *schema, const char *name, HwTableFunc func,
              gpointer data, GError **error)
{
  g_autofree char *key = dup_key (schema, name);

  for (guint attempt = 1;; attempt++) {
    g_autoptr (HwTable) table = attempt == 1 ? hw_pool_find_table (connection->pool, key) : NULL;
    g_autoptr (GError) failure = NULL;
    gboolean was_cached = table != NULL;

    if (!was_cached)
      table = describe_and_keep (connection, schema, name, &failure);
    if (table != NULL && func (connection, table, data, &failure))
      return TRUE;
    if (attempt == MAX_ATTEMPTS || !deserves_another_attempt (failure, was_cached)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
}

static gboolean
has_long_value (const PGresult *rows)
{
  for (int row = 0; row < PQntuples (rows); row++)
    for (int column = 0; column < PQnfields (rows); column++)
      if (PQgetlength (rows, row, column) >= SHORT_VALUE)
        return TRUE;
  return FALSE;
}

/* Taking rows one at a time bounds memory, but costs libpq a tenth of a read's time. So a page is
 * first fetched whole with its values cut short, which is just as bounded; nearly always nothing
 * was cut, and that is the answer. Otherwise it leaves the round trip without rows. */
static gboolean
fetch_if_short (HwTable *table, HwConnection *connection, const HwQuery *query, HwRoundTrip *trip,
                GError **error)
{
  const char *const *full = trip->parameters;
  g_autofree const char **parameters = NULL;
  gboolean succeeded;

  if (!query->paged || query->max_cut_cells > MAX_FETCHED_CELLS
      || g_atomic_int_get (&table->has_long_values))
    return TRUE;
  trip->parameters = parameters = g_memdup2 (full, trip->n_parameters * sizeof *full);
  if (query->cut_parameter != 0)
    parameters[query->cut_parameter - 1] = G_STRINGIFY (SHORT_VALUE);
  succeeded = hw_round_trip_run_masked (connection, trip, error);
  trip->parameters = full;

  if (succeeded && query->cut_parameter != 0 && has_long_value (trip->rows)) {
    g_atomic_int_set (&table->has_long_values, TRUE);
    hw_round_trip_clear (trip);
  }
  return succeeded;
}

gboolean
hw_table_stream (const HwTable *table, HwConnection *connection, const HwQuery *query,
                 HwRowFunc func, gpointer data, GError **error)
{
  g_auto (HwRoundTrip) trip = {
    .shape_sql = table->shape_sql,
    .expected_shape = table->shape,
    .stamp_sql = table->stamp_sql,
    .expected_stamp = table->stamp,
    .sql = query->sql->str,
    .n_parameters = query->parameters->len,
    .parameters = (const char *const *) query->parameters->pdata,
    .prepare = TRUE,
    .vouched = query->vouched,
  };
  HwResult fetched = { 0 };

  if (!fetch_if_short ((HwTable *) table, connection, query, &trip, error))
    return FALSE;
  if (trip.rows != NULL) {
    fetched.rows = trip.rows;
    fetched.masked = trip.masked;
    for (guint row = 0; row < hw_result_count_rows (&fetched); row++)
      if (!func (&fetched, row, data))
        break;
    return TRUE;
  }
  trip.row_func = func;
  trip.row_data = data;
  return hw_round_trip_run_masked (connection, &trip, error);
}
