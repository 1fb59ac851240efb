/* Runs a plugin's route on a worker, and carries its response or its stream to the client. */
#include "doors/http/routes.h"
#include "doors/http/http.h"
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
} Visit;

gboolean
hw_routes_is_reserved (const char *path)
{
  return strcmp (path, HW_MCP_PATH) == 0 || strcmp (path, HW_MCP_PATH "/") == 0
         || hw_status_has_path (path);
}

static void
free_visit (Visit *visit)
{
  HwRequest *request = &visit->request;

  g_free (request->path);
  g_free (request->base);
  g_hash_table_unref (request->parameters);
  g_hash_table_unref (request->headers);
  g_bytes_unref (request->body);
  hw_json_free (request->caller);
  g_ptr_array_unref (request->response_headers);
  g_clear_pointer (&request->response_body, g_bytes_unref);
  g_clear_pointer (&request->stream, hw_stream_abandon);
  g_clear_error (&visit->error);
  g_free (visit);
}

static void
run_route (gpointer data)
{
  Visit *visit = data;
  const HwSignInInterface *sign_in = visit->sign_in;
  gboolean answered;

  if (sign_in != NULL)
    answered = sign_in->serve (sign_in, visit->sign_in_route, &visit->request, &visit->error);
  else
    answered = visit->route->func (&visit->request, &visit->error);
  if ((!answered || visit->request.status == 0) && visit->error == NULL)
    hw_fail (&visit->error, HW_CODE_INTERNAL, NULL, "the route gave no response");
}

static void
send_response (gpointer data)
{
  Visit *visit = data;
  HwRequest *request = &visit->request;

  for (guint i = 0; visit->error == NULL && i < request->response_headers->len; i += 2)
    if (!soup_header_contains (FRAMING_HEADERS, request->response_headers->pdata[i]))
      hw_exchange_set_header (visit->exchange, request->response_headers->pdata[i],
                              request->response_headers->pdata[i + 1]);
  hw_exchange_set_header (visit->exchange, "X-Content-Type-Options", "nosniff");

  if (visit->error != NULL)
    hw_exchange_fail (visit->exchange,
                      hw_error_is (visit->error, HW_CODE_INTERNAL)      ? 500
                      : hw_error_is (visit->error, HW_CODE_UNAVAILABLE) ? 503
                                                                        : 400,
                      visit->error);
  else if (request->stream != NULL && !hw_exchange_has_method (visit->exchange, "HEAD"))
    hw_streams_begin (visit->exchange, g_steal_pointer (&request->stream));
  else
    hw_exchange_respond (visit->exchange, request->status,
                         g_steal_pointer (&request->response_body));
  free_visit (visit);
}

/* The longest path wins. *other_method is set if only the method is wrong. */
static const HwRoute *
find_route (const HwHttpExchange *exchange, const char *path, HwPlugin **owner,
            const char **other_method)
{
  const GPtrArray *plugins = exchange->http->server->registry->plugins;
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

static Visit *
new_visit (HwHttpExchange *exchange)
{
  GUri *uri = exchange->request.uri;
  Visit *visit = g_new0 (Visit, 1);
  HwRequest *request = &visit->request;

  visit->exchange = exchange;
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
          ? hw_catalog_describe_view (exchange->http->server->registry, exchange->view)
          : NULL;
  request->response_headers = g_ptr_array_new_with_free_func (g_free);
  return visit;
}

static void
submit (Visit *visit, const char *lane)
{
  if (!hw_exchange_submit (visit->exchange, lane, run_route, send_response, visit))
    free_visit (visit);
}

static void
visit_route (HwHttpExchange *exchange)
{
  Visit *visit = new_visit (exchange);
  const char *other_method;

  visit->route = find_route (exchange, visit->request.path, &visit->request.plugin, &other_method);
  /* The token is the host's business. */
  g_hash_table_remove (visit->request.headers, "authorization");
  submit (visit, visit->route->path);
}

static void
visit_as_caller (HwHttpExchange *exchange)
{
  HwServer *server = exchange->http->server;
  g_autoptr (GError) error = NULL;

  if (hw_rates_admit (hw_mcp_get_rates (server->mcp), exchange->view->caller, HW_ALLOWANCE_CALLS,
                      &error)) {
    visit_route (exchange);
    return;
  }
  hw_audit_note_refusal (server, exchange->view->caller, "route", error);
  hw_exchange_set_header (
      exchange, "Retry-After",
      hw_json_as_digits (hw_json_get (hw_error_get_details (error), "retry_after_seconds")));
  hw_exchange_fail (exchange, 429, error);
}

/* From the root, and from the front page's path without its last slash. */
static gboolean
lead_to_front_page (HwHttpExchange *exchange, const char *path)
{
  const char *front_page = exchange->http->server->registry->front_page;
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
  const HwRegistry *registry = exchange->http->server->registry;
  const HwSignInInterface *sign_in = hw_sign_in_get_interface (registry);
  const HwSignInRoute *route;
  Visit *visit;

  if (sign_in == NULL || !exchange->http->authenticate)
    return FALSE;
  route = sign_in->find_route (sign_in, path);
  if (route == NULL)
    return FALSE;
  if (!soup_header_contains (route->methods, exchange->request.method)) {
    hw_exchange_refuse_method (exchange, route->methods);
    return TRUE;
  }
  visit = new_visit (exchange);
  visit->sign_in = sign_in;
  visit->sign_in_route = route;
  visit->request.plugin = hw_sign_in_get_plugin (registry);
  submit (visit, route->queue);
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
    visit_route (exchange);
  else if (route != NULL)
    hw_identify (exchange, NULL, visit_as_caller);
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
