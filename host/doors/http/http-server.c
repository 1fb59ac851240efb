/* Starts the listener, and routes each request. */
#include "doors/http/http-server.h"
#include "doors/http/origin.h"
#include "doors/http/routes.h"
#include "doors/http/sign-in.h"
#include "doors/http/status.h"
#include "doors/http/streamable.h"
#include "doors/http/streams.h"
#include "doors/mcp/rpc.h"
#include "pipeline/pipeline.h"
#include "wire/address.h"

#include <glib/gi18n-lib.h>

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
route (HwClient *client, const HwIncoming *request, gpointer http)
{
  HwHttpExchange *exchange = hw_exchange_new (http, client, request);
  const char *path = g_uri_get_path (request->uri);

  if (!hw_origin_admit (exchange))
    return;
  if (hw_exchange_is_for_mcp (exchange))
    hw_streamable_serve (exchange);
  else if (!hw_status_serve (exchange, path))
    hw_routes_serve (exchange, path);
}

static void
tidy (gpointer http)
{
  hw_exchanges_tidy (http);
}

static void
name_server (HwHttpServer *http)
{
  const HwConfig *config = http->pipeline->config;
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
    http->presence = hw_presence_announce (http->home, http->base);
}

static gboolean
start_listening (HwHttpServer *http, const char *address_text, GError **error)
{
  const HwConfig *config = http->pipeline->config;
  HwListenerOptions options = { .max_connections = config->max_connections,
                                .request_seconds = config->request_timeout,
                                .idle_seconds = config->idle_timeout,
                                .serve = route,
                                .tidy = tidy,
                                .explain = explain,
                                .data = http };
  g_autoptr (GSocketAddress) address = hw_address_parse (address_text, &http->host, error);

  if (address == NULL || !hw_address_check_config (config, error)
      || !hw_address_check_exposure (config, address, http->authenticate, error))
    return FALSE;
  if (config->tls_certificate != NULL) {
    http->certificate = hw_certificate_load (config, error);
    if (http->certificate == NULL)
      return FALSE;
    options.certificate = http->certificate;
  }
  http->listener = hw_listener_new (address, &options, http->context, error);
  if (http->listener == NULL) {
    g_prefix_error (error, _ ("cannot listen on %s: "), address_text);
    hw_error_set_hint (error, "%s",
                       _ ("Stop what is using the address, or choose another with --listen."));
    return FALSE;
  }
  name_server (http);
  http->sign_in = hw_sign_in_new (http->pipeline->registry, http->base, error);
  return http->sign_in != NULL;
}

HwHttpServer *
hw_http_server_new (HwMcp *mcp, const HwHome *home, const char *address, gboolean authenticate,
                    GError **error)
{
  HwHttpServer *http = g_new0 (HwHttpServer, 1);

  http->home = home;
  http->pipeline = mcp->pipeline;
  http->mcp = mcp;
  http->scheduler = mcp->scheduler;
  http->context = mcp->context;
  http->authenticate = authenticate;
  http->ended_sessions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (!start_listening (http, address, error))
    g_clear_pointer (&http, hw_http_server_free);
  return http;
}

void
hw_http_server_free (HwHttpServer *http)
{
  g_clear_pointer (&http->listener, hw_listener_free);
  g_clear_pointer (&http->certificate, hw_certificate_free);
  g_clear_pointer (&http->sign_in, hw_sign_in_free);
  g_clear_pointer (&http->presence, hw_presence_withdraw);
  g_hash_table_unref (http->ended_sessions);
  g_free (http->host);
  g_free (http->date);
  g_free (http->url);
  g_free (http->base);
  g_free (http->origin);
  g_free (http->name);
  g_free (http);
}

const char *
hw_http_server_get_url (const HwHttpServer *http)
{
  return http->url;
}

void
hw_http_server_drain (HwHttpServer *http)
{
  http->draining = TRUE;
  hw_listener_drain (http->listener);
  hw_streams_end_all (http);
}

void
hw_http_server_abort (HwHttpServer *http)
{
  hw_listener_abort (http->listener);
}

gboolean
hw_http_server_is_idle (const HwHttpServer *http)
{
  return hw_listener_is_empty (http->listener);
}
