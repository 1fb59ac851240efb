/* One statement of a caller's, in a transaction that is rolled back, in one round trip. */
#include "internal.h"

static gboolean
is_utf8 (const PGresult *row)
{
  for (int i = 0; i < PQnfields (row); i++)
    if (!g_utf8_validate_len (PQgetvalue (row, 0, i), (gsize) PQgetlength (row, 0, i), NULL)
        || !g_utf8_validate (PQfname (row, i), -1, NULL))
      return FALSE;
  return TRUE;
}

/* The host would mask what is computed from a masked column. But here a caller has a hand in the
 * computing, and could learn the value from whether that fails, so either outcome is withheld. */
gboolean
hw_round_trip_run_for_caller (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  gboolean succeeded;

  if (hw_pool_get_masks (connection->pool) != NULL)
    trip->shape_sql = trip->sql;
  succeeded = hw_round_trip_run_masked (connection, trip, error);
  for (int i = 0; trip->masked != NULL && trip->masked[i] != '\0'; i++)
    if (trip->masked[i] == HW_CELL_MASKED && PQftable (trip->shape, i) == InvalidOid) {
      g_clear_error (error);
      return hw_fail (error, HW_CODE_MASKED,
                      "The plugin's author must do without it. A masked column can only be "
                      "returned as it is.",
                      "column %d of the result is computed from a masked column", i + 1);
    }
  return succeeded;
}

static gboolean
run (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hw_round_trip_run_for_caller (connection, trip, &failure))
    return TRUE;
  /* It was prepared before a change of schema, and has been forgotten since. */
  if (hw_error_is (failure, HW_CODE_TABLE_CHANGED))
    return hw_round_trip_run_for_caller (connection, trip, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
hw_connection_read_undone (HwConnection *connection, const char *sql, gsize n_parameters,
                           const char *const *parameters, guint max_rows, HwRowFunc func,
                           gpointer data, gboolean *more, GError **error)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) PQclear);
  g_auto (HwRoundTrip) trip = { .sql = sql,
                                .n_parameters = n_parameters,
                                .parameters = parameters,
                                .prepare = TRUE,
                                .kept = rows,
                                .max_rows = max_rows };
  g_autofree HwType *types = NULL;

  g_return_val_if_fail (!connection->in_transaction, FALSE);

  if (!run (connection, &trip, error)
      || (rows->len > 0 && !hw_types_resolve (connection, rows->pdata[0], &types, error)))
    return FALSE;
  *more = trip.dropped;
  for (guint i = 0; i < rows->len; i++) {
    if (!is_utf8 (rows->pdata[i]))
      return hw_fail (error, HW_CODE_DATABASE, "Leave client_encoding as it is.",
                      "the statement changed the encoding of its rows");
    if (!func (&(HwResult){ rows->pdata[i], types, trip.masked }, 0, data)) {
      *more = TRUE;
      break;
    }
  }
  return TRUE;
}
