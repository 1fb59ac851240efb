/* Joins the listener to libsoup, and routes each request. */
#include "http/http.h"
#include "core/source.h"
#include "http/address.h"
#include "http/lease.h"
#include "http/origin.h"
#include "http/pauses.h"
#include "http/routes.h"
#include "http/status.h"
#include "mcp/rpc.h"
#include "mcp/streamable.h"
#include "oauth/oauth.h"
#include "pipeline/pipeline.h"

#include <glib/gi18n-lib.h>

G_DEFINE_QUARK (howdah - exchange, exchange)

static char *
explain (guint status)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) envelope = NULL;

  if (status == SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE)
    hw_fail_oversized (&error);
  else if (status == SOUP_STATUS_SERVICE_UNAVAILABLE)
    hw_fail (&error, HW_CODE_UNAVAILABLE, "Try again shortly.",
             "too many large requests are arriving at once");
  else if (status == SOUP_STATUS_REQUEST_TIMEOUT)
    hw_fail (&error, HW_CODE_DENIED, "Send the whole request at once.",
             "the request took too long to arrive");
  else if (status == HW_STATUS_TLS_REQUIRED)
    hw_fail (&error, HW_CODE_DENIED, "Begin the URL with https://.",
             "this server speaks only HTTPS");
  else if (status == SOUP_STATUS_BAD_REQUEST)
    hw_fail (&error, HW_CODE_DENIED,
             "Percent-encode the URL, and send either one Content-Length of digits or chunks.",
             "the request's URL, headers or body length cannot be read");
  else
    hw_fail (&error, HW_CODE_DENIED, "Send fewer or shorter headers.",
             "the request's head is larger than 32 KiB");
  envelope = hw_error_to_envelope (error, NULL);
  return hw_json_to_string (envelope, HW_JSON_COMPACT);
}

static void
lend_client (HwClient *client, gpointer data)
{
  HwHttp *http = data;
  g_autoptr (GIOStream) lease = hw_lease_new (client);
  GSocketAddress *address = hw_listener_get_address (http->listener);

  /* libsoup starts the message before this returns, and attaches its sources to the thread's
   * default context. It wants a peer address, which nothing here uses. */
  http->arriving = client;
  g_main_context_push_thread_default (http->server->context);
  soup_server_accept_iostream (http->soups[http->turn++ % G_N_ELEMENTS (http->soups)], lease,
                               address, address, NULL);
  g_main_context_pop_thread_default (http->server->context);
  http->arriving = NULL;
}

static void
free_exchange (gpointer data)
{
  HwHttpExchange *exchange = data;

  hw_pauses_forget (exchange);
  g_clear_pointer (&exchange->view, hw_view_unref);
  g_free (exchange);
}

static void
begin_exchange (G_GNUC_UNUSED SoupServer *soup, SoupServerMessage *message, gpointer data)
{
  HwHttp *http = data;
  HwHttpExchange *exchange = g_new (HwHttpExchange, 1);

  *exchange = (HwHttpExchange){ .http = http, .message = message, .client = http->arriving };
  g_object_set_qdata_full (G_OBJECT (message), exchange_quark (), exchange, free_exchange);
}

static void
route (G_GNUC_UNUSED SoupServer *soup, SoupServerMessage *message, const char *path,
       G_GNUC_UNUSED GHashTable *query, G_GNUC_UNUSED gpointer data)
{
  HwHttpExchange *exchange = g_object_get_qdata (G_OBJECT (message), exchange_quark ());

  if (!hw_client_request_complete (exchange->client))
    hw_exchange_respond (exchange, SOUP_STATUS_BAD_REQUEST, NULL);
  else if (!hw_origin_admit (exchange))
    return;
  else if (hw_exchange_is_for_mcp (exchange))
    hw_streamable_serve (exchange);
  else if (!hw_status_serve (exchange, path) && !hw_oauth_serve (exchange, path))
    hw_routes_serve (exchange, path);

  if (soup_server_message_get_status (message) == SOUP_STATUS_NONE)
    hw_pauses_begin (exchange);
}

static void
name_server (HwHttp *http)
{
  const HwConfig *config = http->server->config;
  g_autofree char *authority = NULL;
  g_autoptr (GUri) base = NULL;
  const char *name;

  http->port = g_inet_socket_address_get_port (
      G_INET_SOCKET_ADDRESS (hw_listener_get_address (http->listener)));
  authority = g_strdup_printf ("%s:%u", http->host, http->port);
  http->url = g_strconcat (hw_address_get_scheme (config), "://", authority, HW_MCP_PATH, NULL);
  http->base = hw_address_dup_base (config, authority);
  base = g_uri_parse (http->base, G_URI_FLAGS_ENCODED, NULL);
  http->origin = base != NULL ? hw_address_dup_origin (base) : g_strdup (http->base);
  name = base != NULL ? g_uri_get_host (base) : http->host;
  http->name = g_strdup_printf (base != NULL && strchr (name, ':') != NULL ? "[%s]" : "%s", name);
  if (http->authenticate)
    http->presence = hw_presence_announce (http->server->home, http->base);
}

static gboolean
start_listening (HwHttp *http, const char *address_text, GError **error)
{
  const HwConfig *config = http->server->config;
  HwListenerOptions options = { .max_connections = config->max_connections,
                                .request_seconds = config->request_timeout,
                                .idle_seconds = config->idle_timeout,
                                .serve = lend_client,
                                .explain = explain,
                                .data = http };
  g_autoptr (GSocketAddress) address = hw_address_parse (address_text, &http->host, error);

  if (address == NULL || !hw_address_check_config (config, error)
      || !hw_address_check_exposure (config, address, http->authenticate, error))
    return FALSE;
  if (config->tls_certificate != NULL
      && (options.certificate = http->certificate = hw_certificate_load (config, error)) == NULL)
    return FALSE;
  if ((http->listener = hw_listener_new (address, &options, http->server->context, error))
      == NULL) {
    g_prefix_error (error, _ ("cannot listen on %s: "), address_text);
    hw_error_set_hint (error, "%s",
                       _ ("Stop what is using the address, or choose another with --listen."));
    return FALSE;
  }
  name_server (http);
  return TRUE;
}

HwHttp *
hw_http_new (HwServer *server, const char *address, gboolean authenticate, GError **error)
{
  HwHttp *http = g_new0 (HwHttp, 1);

  http->server = server;
  http->authenticate = authenticate;
  http->ended_sessions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (http->soups); i++) {
    http->soups[i] = soup_server_new ("raw-paths", TRUE, NULL);
    g_signal_connect (http->soups[i], "request-started", G_CALLBACK (begin_exchange), http);
    soup_server_add_handler (http->soups[i], NULL, route, NULL, NULL);
  }
  if ((http->oauth = hw_oauth_new (server, error)) == NULL
      || !start_listening (http, address, error))
    g_clear_pointer (&http, hw_http_free);
  return http;
}

void
hw_http_free (HwHttp *http)
{
  for (gsize i = 0; i < G_N_ELEMENTS (http->soups); i++)
    g_object_unref (http->soups[i]);
  g_clear_pointer (&http->listener, hw_listener_free);
  g_clear_pointer (&http->certificate, hw_certificate_free);
  g_clear_pointer (&http->oauth, hw_oauth_free);
  g_clear_pointer (&http->presence, hw_presence_withdraw);
  g_hash_table_unref (http->ended_sessions);
  g_free (http->host);
  hw_source_clear (&http->settling);
  g_free (http->url);
  g_free (http->base);
  g_free (http->origin);
  g_free (http->name);
  g_free (http);
}

const char *
hw_http_get_url (const HwHttp *http)
{
  return http->url;
}

void
hw_http_drain (HwHttp *http)
{
  http->draining = TRUE;
  hw_listener_drain (http->listener);
  hw_routes_end_streams (http);
}

void
hw_http_abort (HwHttp *http)
{
  hw_listener_abort (http->listener);
}

gboolean
hw_http_is_idle (const HwHttp *http)
{
  return hw_listener_is_empty (http->listener);
}
