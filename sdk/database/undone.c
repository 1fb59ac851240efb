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

static gboolean
run (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hw_round_trip_run (connection, trip, &failure))
    return TRUE;
  /* It was prepared before a change of schema, and has been forgotten since. */
  if (hw_error_is (failure, HW_CODE_TABLE_CHANGED))
    return hw_round_trip_run (connection, trip, error);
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

  g_return_val_if_fail (hw_pool_get_masks (connection->pool) == NULL && !connection->in_transaction,
                        FALSE);

  if (!run (connection, &trip, error)
      || (rows->len > 0 && !hw_types_resolve (connection, rows->pdata[0], &types, error)))
    return FALSE;
  *more = trip.dropped;
  for (guint i = 0; i < rows->len; i++) {
    if (!is_utf8 (rows->pdata[i]))
      return hw_fail (error, HW_CODE_DATABASE, "Leave client_encoding as it is.",
                      "the statement changed the encoding of its rows");
    if (!func (&(HwResult){ rows->pdata[i], types, NULL }, 0, data)) {
      *more = TRUE;
      break;
    }
  }
  return TRUE;
}
