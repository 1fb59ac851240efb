/* A crash or a failover can make PostgreSQL forget an unfinished transaction's id and give it out
 * again, so an id is only good together with the incarnation of the server that gave it. */
#include "internal.h"

/* The incarnation of an id that no restart can take back. */
#define EVERY_INCARNATION ""

static char *
read_incarnation (HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) result =
      hw_connection_query_catalog (connection, "read-incarnation.sql", HW_NO_PARAMETERS, error);

  return result != NULL ? g_strdup (hw_result_get_text_at (result, 0, 0)) : NULL;
}

gboolean
hw_transaction_identify (HwConnection *connection, HwConnection *store, char **id,
                         char **incarnation, GError **error)
{
  g_autoptr (HwResult) transaction = hw_connection_query (
      connection, "SELECT pg_catalog.pg_current_xact_id ()::text", HW_NO_PARAMETERS, error);
  g_autofree char *own = NULL;
  g_autofree char *of_store = NULL;

  if (transaction == NULL)
    return FALSE;
  own = read_incarnation (connection, error);
  if (own == NULL)
    return FALSE;
  of_store = read_incarnation (store, error);
  if (of_store == NULL)
    return FALSE;
  *id = g_strdup (hw_result_get_text_at (transaction, 0, 0));
  /* On one server, the store's commit puts a later id on disk, so this one is never given again. */
  *incarnation = g_strdup (strcmp (own, of_store) == 0 ? EVERY_INCARNATION : own);
  return TRUE;
}

gboolean
hw_transaction_settle (HwConnection *connection, const char *id, const char *incarnation,
                       HwTransactionOutcome *outcome, GError **error)
{
  g_autofree char *current = read_incarnation (connection, error);
  g_autoptr (HwResult) answer = NULL;
  gboolean restarted;
  const char *status;

  if (current == NULL)
    return FALSE;
  restarted = strcmp (incarnation, EVERY_INCARNATION) != 0 && strcmp (incarnation, current) != 0;
  answer = hw_connection_query_catalog (connection, "settle-transaction.sql",
                                        HW_PARAMETERS (id, restarted ? "true" : "false"), error);
  if (answer == NULL)
    return FALSE;

  status = hw_result_get_text_at (answer, 0, 0);
  if (status == NULL)
    *outcome = HW_TRANSACTION_UNKNOWN;
  else if (strcmp (status, "committed") == 0)
    *outcome = HW_TRANSACTION_COMMITTED;
  else if (strcmp (status, "aborted") == 0)
    *outcome = HW_TRANSACTION_ABORTED;
  else
    *outcome = HW_TRANSACTION_RUNNING;
  return TRUE;
}
