/* Opens a link, and decides what may be kept in its session.
 *
 * Values are read as text, so they depend on settings; reads must be read-only and bounded. On a
 * direct link all that is set once and statements stay prepared. Behind a pooler the session is
 * someone else's a moment later, so each transaction carries the settings and nothing is kept. */
#include "internal.h"

#include <math.h>

/* Each prepared statement costs the server some tens of kilobytes. */
#define MAX_PREPARED_STATEMENTS 256

/* It uses no operator: the database's owner could define one, and have an administrator run it. */
static const char probe_sql[] =
    "SELECT pg_catalog.pg_backend_pid (), pg_catalog.current_setting "
    "('default_transaction_read_only'),"
    " extract (epoch FROM pg_catalog.current_setting ('statement_timeout')::interval),"
    " extract (epoch FROM pg_catalog.current_setting ('lock_timeout')::interval)";

HwConnection *
hw_session_new (HwPool *pool, guint default_milliseconds)
{
  HwConnection *connection = g_new0 (HwConnection, 1);

  connection->pool = pool;
  connection->default_milliseconds = default_milliseconds;
  connection->statement_milliseconds = default_milliseconds;
  connection->statements = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  connection->types = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  connection->harmless = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  connection->masked_tables =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) hw_table_unref);
  return connection;
}

void
hw_session_free (HwConnection *connection)
{
  PQfinish (connection->link);
  g_hash_table_unref (connection->statements);
  g_hash_table_unref (connection->types);
  g_hash_table_unref (connection->harmless);
  g_hash_table_unref (connection->masked_tables);
  g_free (connection);
}

/* Zero is no limit. */
static guint
stricter (guint first, guint second)
{
  return first == 0 || second == 0 ? MAX (first, second) : MIN (first, second);
}

/* The time zone is left alone: users' defaults, views and triggers depend on it. */
static char *
format_settings (const HwConnection *connection, guint statement_milliseconds,
                 guint lock_milliseconds, const char *read_only_setting, gboolean local)
{
  return g_strdup_printf (
      "SELECT pg_catalog.set_config (name, value, %s) FROM (VALUES ('DateStyle', 'ISO'),"
      " ('IntervalStyle', 'postgres'), ('extra_float_digits', '1'), ('bytea_output', 'hex'),"
      " ('statement_timeout', '%u'), ('lock_timeout', '%u')%s) AS setting (name, value)",
      local ? "true" : "false",
      stricter (statement_milliseconds, connection->role_statement_milliseconds),
      stricter (lock_milliseconds, connection->role_lock_milliseconds), read_only_setting);
}

char *
hw_session_dup_local_settings (HwConnection *connection, gboolean read_only)
{
  if (connection->direct && connection->statement_milliseconds == connection->default_milliseconds
      && connection->lock_milliseconds == 0)
    return NULL;
  return format_settings (connection, connection->statement_milliseconds,
                          connection->lock_milliseconds,
                          read_only ? ", ('transaction_read_only', 'on')" : "", TRUE);
}

/* However many notices come before a row, they are no part of its size. */
static void
ignore_notice (void *connection, G_GNUC_UNUSED const char *message)
{
  ((HwConnection *) connection)->arriving_bytes = 0;
}

static gboolean
connect_link (HwConnection *connection, GError **error)
{
  g_autofree char *url = hw_pool_dup_url (connection->pool, error);
  /* The URL overrides what comes before it, and what follows overrides the URL. */
  const char *const keywords[] = { "connect_timeout",           "keepalives_idle",
                                   "fallback_application_name", "dbname",
                                   "client_encoding",           NULL };
  const char *const values[] = { "5", "60", "howdah", url, "UTF8", NULL };
  g_autofree char *message = NULL;

  if (url == NULL || !hw_url_check (url, error))
    return FALSE;
  connection->link = PQconnectdbParams (keywords, values, TRUE);
  if (PQstatus (connection->link) == CONNECTION_OK && PQsetnonblocking (connection->link, 1) == 0) {
    PQsetNoticeProcessor (connection->link, ignore_notice, connection);
    return TRUE;
  }
  message = hw_link_dup_message (connection->link);
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  "Try again shortly; if it persists, the operator should run `howdah doctor`.",
                  "cannot connect to the database: %s", message);
}

static guint
parse_milliseconds (const char *seconds)
{
  return (guint) lround (g_ascii_strtod (seconds, NULL) * 1000);
}

gboolean
hw_session_open (HwConnection *connection, GError **error)
{
  g_autoptr (PGresult) probe = NULL;
  g_autoptr (PGresult) applied = NULL;
  g_autofree char *settings = NULL;

  g_clear_pointer (&connection->link, PQfinish);
  hw_session_forget (connection);
  connection->statements_made = 0;
  connection->may_be_stale = FALSE;
  connection->spent = FALSE;

  if (connect_link (connection, error))
    probe = hw_round_trip_script (connection, probe_sql, connection->cancellable, error);
  if (probe == NULL) {
    connection->spent = TRUE;
    return FALSE;
  }
  /* A pooler hands out a process id of its own making, for routing cancellations. */
  connection->direct =
      g_ascii_strtoll (PQgetvalue (probe, 0, 0), NULL, 10) == PQbackendPID (connection->link);
  connection->read_only_by_default = strcmp (PQgetvalue (probe, 0, 1), "on") == 0;
  connection->role_statement_milliseconds = parse_milliseconds (PQgetvalue (probe, 0, 2));
  connection->role_lock_milliseconds = parse_milliseconds (PQgetvalue (probe, 0, 3));
  if (!connection->direct)
    return TRUE;

  settings = format_settings (connection, connection->default_milliseconds, 0,
                              ", ('default_transaction_read_only', 'on')", FALSE);
  applied = hw_round_trip_script (connection, settings, connection->cancellable, error);
  connection->spent = applied == NULL;
  return applied != NULL;
}

void
hw_session_forget (HwConnection *connection)
{
  g_hash_table_remove_all (connection->statements);
  g_hash_table_remove_all (connection->types);
}

gboolean
hw_session_reset (HwConnection *connection)
{
  hw_connection_rollback (connection);
  g_hash_table_remove_all (connection->masked_tables);
  connection->cancellable = NULL;
  connection->statement_milliseconds = connection->default_milliseconds;
  connection->lock_milliseconds = 0;

  if (!connection->spent && connection->statements_made > MAX_PREPARED_STATEMENTS) {
    g_autoptr (PGresult) result = hw_round_trip_script (connection, "DEALLOCATE ALL", NULL, NULL);

    connection->spent = result == NULL;
    connection->statements_made = 0;
    hw_session_forget (connection);
  }
  connection->may_be_stale = TRUE;
  return !connection->spent && PQtransactionStatus (connection->link) == PQTRANS_IDLE;
}
