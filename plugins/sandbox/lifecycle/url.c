/* The URLs of a sandbox. */
#include "lifecycle.h"

#define CONTAINER_HOST "host.docker.internal"
/* Stands in for the password, since a URL would have the stars percent-encoded. */
#define PLACEHOLDER "HOWDAH-HIDDEN-PASSWORD"

char *
sandbox_dup_password (const Sandbox *sandbox, GError **error)
{
  return hw_host_unseal (sandbox->profile->state->host,
                         hw_json_get_string (sandbox->record, "sealed_password"), error);
}

char *
sandbox_dup_url (const Sandbox *sandbox, gboolean container, GError **error)
{
  g_autofree char *admin = profile_dup_url (sandbox->profile, NULL, error), *admin_password = NULL,
                  *password = NULL;
  g_autofree char *bare = admin != NULL ? hw_url_split (admin, &admin_password, error) : NULL;
  g_autoptr (HwJson) parts = bare != NULL ? hw_url_describe (bare, error) : NULL;

  if (parts == NULL)
    return NULL;
  password = sandbox_dup_password (sandbox, error);
  if (password == NULL)
    return NULL;
  if (container
      && !g_regex_match_simple ("^(localhost|127\\.0\\.0\\.1|::1)$",
                                hw_json_get_string (parts, "host") ?: "", G_REGEX_CASELESS, 0)) {
    hw_fail (error, "local_container_unavailable", "Use connectionMode direct.",
             "the sandbox's server is not on a loopback address");
    return NULL;
  }
  return hw_url_change (bare, error, "user", sandbox->role, "password", password, "dbname",
                        sandbox->database, "host", container ? CONTAINER_HOST : NULL, NULL);
}

HwConnection *
sandbox_connect (const Sandbox *sandbox, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = sandbox_dup_url (sandbox, FALSE, error);

  return url != NULL ? hw_connection_open (url, cancellable, error) : NULL;
}

char *
dup_masked_url (const char *url)
{
  g_autofree char *password = NULL;
  g_autofree char *bare = hw_url_split (url, &password, NULL);
  g_autofree char *marked =
      hw_url_change (bare, NULL, "password", password != NULL ? PLACEHOLDER : NULL, NULL);
  GString *masked = g_string_new (marked);

  g_string_replace (masked, PLACEHOLDER, "****", 0);
  return g_string_free (masked, FALSE);
}

static void
set_pair (HwJson *result, const char *key, const char *direct, const char *container)
{
  HwJson *pair = hw_json_set_object (result, key);

  hw_json_set_string (pair, "direct", direct);
  hw_json_set_string (pair, "localContainer", container);
}

gboolean
sandbox_show_urls (const Sandbox *sandbox, gboolean with_password, HwJson *result, GError **error)
{
  g_autofree char *direct = sandbox_dup_url (sandbox, FALSE, error),
                  *container = sandbox_dup_url (sandbox, TRUE, NULL);
  g_autofree char *masked_direct = direct != NULL ? dup_masked_url (direct) : NULL;
  g_autofree char *masked_container = container != NULL ? dup_masked_url (container) : NULL;

  if (direct == NULL)
    return FALSE;
  if (with_password) {
    hw_json_set_string (result, "connectionString", direct);
    set_pair (result, "connectionStrings", direct, container);
  }
  hw_json_set_string (result, "connectionStringRedacted", masked_direct);
  set_pair (result, "connectionStringsRedacted", masked_direct, masked_container);
  set_pair (
      result, "connectionUsage", "For programs on the machine where Howdah runs.",
      container != NULL
          ? "For containers on that machine. On Linux, use direct with --network host instead, "
            "unless the server also listens on Docker's bridge."
          : NULL);
  return TRUE;
}
