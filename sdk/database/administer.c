/* What an administrator does in making roles and databases. */
#include "internal.h"

#include <sodium.h>

#define PASSWORD_BYTES 32

static gboolean
close_database (HwConnection *admin, const char *name, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean open;

  if (hw_connection_execute_alone (admin, &failure, "REVOKE ALL ON DATABASE %I FROM PUBLIC", name))
    return TRUE;
  /* Of two hosts that do this at once, the second fails when the first has committed. */
  if (hw_connection_has_row (
          admin, "SELECT WHERE pg_catalog.has_database_privilege('public', $1, 'CONNECT')", name,
          &open, NULL)
      && !open)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
hw_connection_ensure_database (HwConnection *admin, const char *name, const char *owner,
                               GError **error)
{
  g_autofree char *quoted_owner =
      owner != NULL ? hw_quote_identifier (owner) : g_strdup ("DEFAULT");
  g_autoptr (GError) failure = NULL;
  gboolean found;

  if (!hw_connection_has_row (admin, "SELECT FROM pg_catalog.pg_database WHERE datname = $1", name,
                              &found, error))
    return FALSE;
  /* template0 has no sessions to wait for, and nothing that someone added. Another host may get
   * there first, which PostgreSQL reports in either of two ways. */
  if (!found
      && !hw_connection_execute_alone (
          admin, &failure, "CREATE DATABASE %I OWNER %S TEMPLATE template0 ENCODING 'UTF8'", name,
          quoted_owner)
      && !hw_error_has_sqlstate (failure, "42P04") && !hw_error_has_sqlstate (failure, "23505")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  return close_database (admin, name, error);
}

gboolean
hw_connection_join_role (HwConnection *admin, const char *role, GError **error)
{
  g_autoptr (HwResult) self =
      hw_connection_query (admin, "SELECT current_user", HW_NO_PARAMETERS, error);

  return self != NULL
         && hw_connection_execute (admin, error, "GRANT %I TO %I", role,
                                   hw_result_get_text_at (self, 0, 0));
}

char *
hw_password_new (void)
{
  guchar entropy[PASSWORD_BYTES];
  gsize size = 2 * sizeof entropy + 1;

  randombytes_buf (entropy, sizeof entropy);
  return sodium_bin2hex (g_malloc (size), size, entropy, sizeof entropy);
}

char *
hw_connection_hash_password (HwConnection *connection, const char *role, const char *password,
                             GError **error)
{
  char *verifier = PQencryptPasswordConn (connection->link, password, role, "scram-sha-256");
  char *copy = g_strdup (verifier);

  PQfreemem (verifier);
  if (copy == NULL)
    hw_fail (error, HW_CODE_INTERNAL, NULL, "libpq could not hash a password");
  return copy;
}
