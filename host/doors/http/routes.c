/* Runs a plugin's route on a worker, and carries its response or its stream to the client. */
#include "doors/http/routes.h"
#include "doors/http/http-server.h"
#include "doors/http/identify.h"
#include "doors/http/sign-in.h"
#include "doors/http/status.h"
#include "doors/http/streams.h"
#include "doors/mcp/protocol.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"

/* These are the host's to set. */
#define FRAMING_HEADERS "Connection, Content-Length, Date, Transfer-Encoding"

typedef struct {
  HwHttpExchange *exchange;
  const HwRoute *route; /* or else: */
  const HwSignInInterface *sign_in;
  const HwSignInRoute *sign_in_route;
  HwRequest request;
  GError *error;
} RouteCall;

static void
free_route_call (RouteCall *call)
{
  HwRequest *request = &call->request;

  g_free (request->path);
  g_free (request->base);
  g_hash_table_unref (request->parameters);
  g_hash_table_unref (request->headers);
  g_bytes_unref (request->body);
  hw_json_free (request->caller);
  g_ptr_array_unref (request->response_headers);
  g_clear_pointer (&request->response_body, g_bytes_unref);
  g_clear_pointer (&request->stream, hw_stream_abandon);
  g_clear_error (&call->error);
  g_free (call);
}

static void
run_route (gpointer data)
{
  RouteCall *call = data;
  const HwSignInInterface *sign_in = call->sign_in;
  gboolean answered;

  if (sign_in != NULL)
    answered = sign_in->serve (sign_in, call->sign_in_route, &call->request, &call->error);
  else
    answered = call->route->func (&call->request, &call->error);
  if ((!answered || call->request.status == 0) && call->error == NULL)
    hw_fail (&call->error, HW_CODE_INTERNAL, NULL, "the route gave no response");
}

static void
send_response (gpointer data)
{
  RouteCall *call = data;
  HwRequest *request = &call->request;

  for (guint i = 0; call->error == NULL && i < request->response_headers->len; i += 2)
    if (!soup_header_contains (FRAMING_HEADERS, request->response_headers->pdata[i]))
      hw_exchange_set_header (call->exchange, request->response_headers->pdata[i],
                              request->response_headers->pdata[i + 1]);
  hw_exchange_set_header (call->exchange, "X-Content-Type-Options", "nosniff");

  if (call->error != NULL)
    hw_exchange_fail (call->exchange,
                      hw_error_is (call->error, HW_CODE_INTERNAL)      ? 500
                      : hw_error_is (call->error, HW_CODE_UNAVAILABLE) ? 503
                                                                       : 400,
                      call->error);
  else if (request->stream != NULL && !hw_exchange_has_method (call->exchange, "HEAD"))
    hw_streams_begin (call->exchange, g_steal_pointer (&request->stream));
  else
    hw_exchange_respond (call->exchange, request->status,
                         g_steal_pointer (&request->response_body));
  free_route_call (call);
}

/* The longest path wins. *other_method is set if only the method is wrong. */
static const HwRoute *
find_route (const HwHttpExchange *exchange, const char *path, HwPlugin **owner,
            const char **other_method)
{
  const GPtrArray *plugins = exchange->http->pipeline->registry->plugins;
  const HwRoute *best = NULL;

  for (guint i = 0; path != NULL && i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];

    for (guint j = 0; j < plugin->routes->len; j++) {
      const HwRoute *route = &g_array_index (plugin->routes, HwRoute, j);

      if (g_str_has_suffix (route->path, "/") ? !g_str_has_prefix (path, route->path)
                                              : strcmp (path, route->path) != 0)
        continue;
      if (!hw_exchange_has_method (exchange, route->method)) {
        *other_method = route->method;
      } else if (best == NULL || strlen (route->path) > strlen (best->path)) {
        best = route;
        *owner = plugin;
      }
    }
  }
  return best;
}

/* An escaped slash is refused, so that decoding cannot make new segments. */
static char *
decode_path (const char *path)
{
  g_autofree char *decoded = g_uri_unescape_string (path, "/");

  return decoded != NULL && g_utf8_validate (decoded, -1, NULL) ? g_steal_pointer (&decoded) : NULL;
}

/* Repeats are joined, so that two values never pass for one. */
static void
copy_header (const char *name, const char *value, gpointer headers)
{
  char *key = g_ascii_strdown (name, -1);
  const char *earlier = g_hash_table_lookup (headers, key);
  g_autofree char *valid = g_utf8_make_valid (value, -1);

  g_hash_table_insert (headers, key,
                       earlier != NULL ? g_strjoin (", ", earlier, valid, NULL)
                                       : g_steal_pointer (&valid));
}

static RouteCall *
new_route_call (HwHttpExchange *exchange)
{
  GUri *uri = exchange->request.uri;
  RouteCall *call = g_new0 (RouteCall, 1);
  HwRequest *request = &call->request;

  call->exchange = exchange;
  request->method = exchange->request.method;
  request->path = decode_path (g_uri_get_path (uri)) ?: g_strdup (g_uri_get_path (uri));
  request->query = g_uri_get_query (uri);
  request->parameters = soup_form_decode (g_uri_get_query (uri) ?: "");
  request->headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  soup_message_headers_foreach (exchange->request.headers, copy_header, request->headers);
  request->body = g_string_free_to_bytes (g_steal_pointer (&exchange->request.body));
  request->cancellable = hw_client_get_cancellable (exchange->client);
  request->view = exchange->view;
  request->base = hw_exchange_dup_base (exchange);
  request->authenticates = exchange->http->authenticate;
  request->caller =
      exchange->view != NULL
          ? hw_catalog_describe_view (exchange->http->pipeline->registry, exchange->view)
          : NULL;
  request->response_headers = g_ptr_array_new_with_free_func (g_free);
  return call;
}

static void
submit (RouteCall *call, const char *lane)
{
  if (!hw_exchange_submit (call->exchange, lane, run_route, send_response, call))
    free_route_call (call);
}

static void
call_route (HwHttpExchange *exchange)
{
  RouteCall *call = new_route_call (exchange);
  const char *other_method;

  call->route = find_route (exchange, call->request.path, &call->request.plugin, &other_method);
  /* The token is the host's business. */
  g_hash_table_remove (call->request.headers, "authorization");
  submit (call, call->route->path);
}

static void
call_route_as_caller (HwHttpExchange *exchange)
{
  const HwHttpServer *http = exchange->http;
  g_autoptr (GError) error = NULL;

  if (hw_rates_admit (http->pipeline->rates, exchange->view->caller, HW_ALLOWANCE_CALLS, &error)) {
    call_route (exchange);
    return;
  }
  hw_audit_note_refusal (http->pipeline, http->scheduler, exchange->view->caller, "route", error);
  hw_exchange_set_header (
      exchange, "Retry-After",
      hw_json_as_digits (hw_json_get (hw_error_get_details (error), "retry_after_seconds")));
  hw_exchange_fail (exchange, 429, error);
}

/* From the root, and from the front page's path without its last slash. */
static gboolean
lead_to_front_page (HwHttpExchange *exchange, const char *path)
{
  const char *front_page = exchange->http->pipeline->registry->front_page;
  g_autofree char *closed = g_strconcat (path, "/", NULL);
  g_autofree char *base = NULL, *url = NULL;

  if (front_page == NULL || !hw_exchange_has_method (exchange, "GET")
      || (strcmp (path, "/") != 0 && strcmp (closed, front_page) != 0))
    return FALSE;
  base = hw_exchange_dup_base (exchange);
  url = g_strconcat (base, front_page, NULL);
  hw_exchange_set_header (exchange, "Location", url);
  hw_exchange_respond (exchange, SOUP_STATUS_SEE_OTHER, NULL);
  return TRUE;
}

/* FALSE if @path is not the sign-in plugin's. */
static gboolean
serve_sign_in (HwHttpExchange *exchange, const char *path)
{
  const HwRegistry *registry = exchange->http->pipeline->registry;
  const HwSignInInterface *sign_in = hw_sign_in_get_interface (registry);
  const HwSignInRoute *route;
  RouteCall *call;

  if (sign_in == NULL || !exchange->http->authenticate)
    return FALSE;
  route = sign_in->find_route (sign_in, path);
  if (route == NULL)
    return FALSE;
  if (!soup_header_contains (route->methods, exchange->request.method)) {
    hw_exchange_refuse_method (exchange, route->methods);
    return TRUE;
  }
  call = new_route_call (exchange);
  call->sign_in = sign_in;
  call->sign_in_route = route;
  call->request.plugin = hw_sign_in_get_plugin (registry);
  submit (call, route->queue);
  return TRUE;
}

static void
serve_route (HwHttpExchange *exchange, const char *path)
{
  g_autofree char *decoded = decode_path (path);
  const char *other_method = NULL;
  HwPlugin *plugin;
  const HwRoute *route = find_route (exchange, decoded, &plugin, &other_method);

  if (route != NULL && route->access == HW_ROUTE_PUBLIC)
    call_route (exchange);
  else if (route != NULL)
    hw_identify (exchange, NULL, call_route_as_caller);
  else if (other_method != NULL)
    hw_exchange_refuse_method (exchange, other_method);
  else if (!lead_to_front_page (exchange, path))
    hw_exchange_refuse (exchange, SOUP_STATUS_NOT_FOUND, "The MCP endpoint is " HW_MCP_PATH ".",
                        "there is nothing at this path");
}

void
hw_routes_serve (HwHttpExchange *exchange, const char *path)
{
  /* It comes first, so that no other plugin can take one of its paths. */
  if (!serve_sign_in (exchange, path))
    serve_route (exchange, path);
}
