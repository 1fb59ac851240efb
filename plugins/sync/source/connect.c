#include "source.h"

/* An observation must not queue up behind the source's own migrations. */
#define STATEMENT_MILLISECONDS 20000
#define LOCK_MILLISECONDS 2000

/* libpq gives no code for a connection that failed, only words. */
static void
classify (const HwJson *settings, GError **error)
{
  const char *message = (*error)->message;
  gboolean answered = strstr (message, "FATAL") != NULL || strstr (message, "password") != NULL;

  if (answered ? strstr (message, "no encryption") != NULL
                     && hw_json_has_string (settings, "sslmode", "disable")
               : g_regex_match_simple ("SSL|certificate", message, 0, 0)) {
    hw_error_set_code (error, CODE_TLS_REQUIRED);
    hw_error_set_hint (error, "Make sslmode and sslrootcert in the URL suit the server's ssl "
                              "settings and its pg_hba.conf.");
  } else if (answered
             && !g_regex_match_simple ("database system|too many|slots are", message, 0, 0)) {
    hw_error_set_code (error, CODE_AUTH_FAILED);
    hw_error_set_hint (error, "Check the role, its password, the database's name and the server's "
                              "pg_hba.conf. `howdah sync reconnect` gives a sync another URL.");
  } else {
    hw_error_set_code (error, "SOURCE_NETWORK_UNREACHABLE");
    hw_error_set_hint (error, "Check that the server runs, and its host, port, listen_addresses "
                              "and firewall.");
  }
}

HwConnection *
source_connect (const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) settings = hw_url_describe (url, error);
  g_autoptr (HwConnection) source = NULL;

  /* The project's server connects too, and would fill these in from other defaults. */
  if (settings != NULL
      && ((hw_json_get (settings, "host") ?: hw_json_get (settings, "hostaddr")) == NULL
          || hw_json_get (settings, "user") == NULL))
    hw_fail (error, CODE_URL_INVALID, "Use postgresql://USER:PASSWORD@HOST:PORT/DATABASE.",
             "the URL must name the host and the user");
  if (*error != NULL) {
    hw_error_set_code (error, CODE_URL_INVALID);
    return NULL;
  }
  source = hw_connection_open (url, cancellable, error);
  if (source == NULL) {
    if (hw_error_is (*error, HW_CODE_UNAVAILABLE))
      classify (settings, error);
    return NULL;
  }
  hw_connection_set_timeouts (source, STATEMENT_MILLISECONDS, LOCK_MILLISECONDS);
  /* Replication passes no pooler, so the session is ours. A policy must make a read fail, and not
   * leave rows out of it. */
  if (!hw_connection_execute (source, error,
                              "SELECT pg_catalog.set_config ('search_path', 'pg_catalog', false), "
                              "pg_catalog.set_config ('jit', 'off', false), "
                              "pg_catalog.set_config ('row_security', 'off', false)"))
    return NULL;
  return g_steal_pointer (&source);
}

HwConnection *
source_connect_sealed (HwPlugin *plugin, const char *secret, GCancellable *cancellable,
                       GError **error)
{
  g_autofree char *url = hw_host_unseal (hw_plugin_get_host (plugin), secret, error);

  return url != NULL ? source_connect (url, cancellable, error) : NULL;
}

static char *
dup_accepted_tables (const HwJson *accepted)
{
  return accepted != NULL ? hw_json_to_string (accepted, HW_JSON_COMPACT) : NULL;
}

HwJson *
source_describe (HwPlugin *plugin, HwConnection *source, const HwJson *wanted,
                 const char *publication, const HwJson *accepted, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *exempt = dup_accepted_tables (accepted);
  g_autofree char *text = NULL;

  for (guint i = 0; i < hw_json_length (wanted); i++)
    hw_json_carry (hw_json_append (names, hw_json_new_object ()), hw_json_at (wanted, i),
                   "schema_name table_name oid");
  text = hw_json_to_string (names, HW_JSON_COMPACT);
  return query_json_rows (source, hw_plugin_get_sql (plugin, "describe-tables.sql"),
                          HW_PARAMETERS (text, publication, NULL, NULL, NULL, exempt), error);
}

HwJson *
source_list (HwPlugin *plugin, HwConnection *source, const HwJson *after, const char *limit,
             const HwJson *accepted, GError **error)
{
  g_autofree char *exempt = dup_accepted_tables (accepted);

  return query_json_rows (source, hw_plugin_get_sql (plugin, "describe-tables.sql"),
                          HW_PARAMETERS (NULL, NULL, NAME_OF (after), limit, exempt), error);
}

/* libpq takes a list, and tries each in turn. */
static gboolean
are_local (const char *hosts)
{
  g_auto (GStrv) each = g_strsplit (hosts ?: "", ",", -1);

  for (char **host = each; *host != NULL; host++) {
    g_autoptr (GInetAddress) address = g_inet_address_new_from_string (*host);
    gboolean local = address != NULL ? g_inet_address_get_is_loopback (address)
                                     : **host == '/' || strcmp (*host, "localhost") == 0;

    if (!local)
      return FALSE;
  }
  return TRUE;
}

gboolean
is_local (const HwJson *settings)
{
  return are_local (hw_json_get_string (settings, "host"))
         && are_local (hw_json_get_string (settings, "hostaddr"));
}
