/* Chooses the login for a caller's statement, and runs it.
 *
 * The reader is confined by PostgreSQL's own privileges, so it runs all that it can. But policies
 * are for the project's role, and where they would show the reader other rows, only that role
 * itself sees the right ones. A statement runs as that role if the review found nothing in it that
 * the reader could not have done too. */
#include "reading/reading.h"

#define SQLSTATE_NO_PRIVILEGE "42501"

static HwConnection *
acquire (HwCall *call, HwPool *pool, GError **error)
{
  HwConnection *connection = hw_pool_acquire (pool, hw_call_get_cancellable (call), error);

  /* A managed server may have moved. */
  if (connection == NULL && strstr ((*error)->message, "cannot connect") != NULL)
    forget_logins (call);
  return connection;
}

static gboolean
check_review (const Review *review, GError **error)
{
  const char *guarded = review->guarded ?: review->personal;

  if (review->escape != NULL && guarded != NULL)
    return hw_fail (error, CODE_NOT_ALLOWED,
                    "Leave it out. If the word is only part of a text, pass that in parameters.",
                    "%s could get around what decides the rows of %s, so no statement may use it",
                    review->escape, guarded);
  if (review->wider != NULL)
    return hw_fail (error, CODE_UNSAFE,
                    "The operator must revoke that from the login for SQL, or grant it to the "
                    "project's role too. read_table_rows shows what that role may read.",
                    "the login for SQL may read more of %s than the project's role", review->wider);
  return TRUE;
}

static gboolean
check_project_role_may_run (const Logins *logins, const Review *review, const HwJson *masks,
                            GError **error)
{
  const char *masked = find_masked_table (review->names, masks);

  if (logins->project_pool == NULL)
    return hw_fail (error, CODE_UNSAFE,
                    "Read it with read_table_rows. The operator can give both logins the same "
                    "policies and settings, or set use_project_role=true in place of url_env.",
                    "%s may show the login for SQL other rows than it shows the project's role",
                    review->personal);
  if (masked != NULL)
    return hw_fail (error, CODE_UNSAFE,
                    "Read it with read_table_rows. SQL can read it once its row security is "
                    "forced, and its policies are for PUBLIC and do not ask who reads.",
                    "only the project's own role sees the right rows of %s, and SQL cannot keep "
                    "the masks of %s from that role",
                    review->personal, masked);
  if (review->privileged != NULL)
    return hw_fail (error, CODE_NOT_ALLOWED, "Use the two in separate statements.",
                    "a statement that reads %s runs as the project's own role, and may not use %s",
                    review->personal, review->privileged);
  return TRUE;
}

static HwConnection *
choose_connection (HwCall *call, const Logins *logins, const char *sql, GError **error)
{
  gboolean has_masks = hw_project_has_masks (hw_call_get_project (call));
  g_autoptr (HwJson) masks = list_masks (call, error);
  g_autoptr (HwConnection) reader = NULL;
  g_auto (Review) review = { NULL };

  if (masks == NULL)
    return NULL;
  reader = acquire (call, logins->pool, error);
  if (reader == NULL)
    return NULL;
  if (!logins->shares_role && !check_confinement (call, reader, masks, error))
    return NULL;
  if (!review_statement (&review, hw_call_get_plugin (call), reader, &logins->role, sql, error))
    return NULL;
  if (!check_review (&review, error))
    return NULL;
  if (logins->shares_role
      && !guard_statement (hw_call_get_plugin (call), reader, logins, &review,
                           has_masks ? masks : NULL, sql, error))
    return NULL;
  if (review.personal == NULL)
    return g_steal_pointer (&reader);
  if (!check_project_role_may_run (logins, &review, masks, error))
    return NULL;
  g_clear_pointer (&reader, hw_connection_release);
  return acquire (call, logins->project_pool, error);
}

/* A table may be newer than the reader's grants, or have been revoked or masked since. */
static gboolean
may_have_old_grants (const Logins *logins, const GError *failure)
{
  return logins->project_pool != NULL
         && (hw_error_has_sqlstate (failure, SQLSTATE_NO_PRIVILEGE)
             || hw_error_is (failure, CODE_UNSAFE));
}

gboolean
read_for_caller (HwCall *call, const char *sql, guint max_rows, HwRowFunc func, gpointer data,
                 gboolean *more, GError **error)
{
  for (gboolean renew = FALSE;; renew = TRUE) {
    g_autoptr (Logins) logins = find_logins (call, renew, error);
    g_autoptr (HwConnection) connection = NULL;
    g_autoptr (GPtrArray) parameters = NULL;

    if (logins == NULL)
      return FALSE;
    connection = choose_connection (call, logins, sql, error);
    if (connection != NULL)
      parameters = hw_connection_encode_parameters (connection, sql,
                                                    hw_call_get (call, "parameters"), error);
    if (parameters != NULL
        && hw_connection_read_undone (connection, sql, parameters->len,
                                      (const char *const *) parameters->pdata, max_rows, func, data,
                                      more, error))
      return TRUE;
    if (renew || !may_have_old_grants (logins, *error))
      return FALSE;
    g_clear_error (error);
  }
}
