/* Reads a request's headers, and answers it. */
#include "http/exchange.h"
#include "http/address.h"
#include "http/http.h"
#include "http/pauses.h"
#include "pipeline/pipeline.h"

const char *
hw_exchange_get_header (const HwHttpExchange *exchange, const char *name)
{
  /* Repeats are joined, so that two values never pass for one. */
  return soup_message_headers_get_list (soup_server_message_get_request_headers (exchange->message),
                                        name);
}

void
hw_exchange_set_header (HwHttpExchange *exchange, const char *name, const char *value)
{
  soup_message_headers_append (soup_server_message_get_response_headers (exchange->message), name,
                               value);
}

gboolean
hw_exchange_has_method (const HwHttpExchange *exchange, const char *method)
{
  return strcmp (soup_server_message_get_method (exchange->message), method) == 0;
}

gboolean
hw_exchange_is_for_mcp (const HwHttpExchange *exchange)
{
  const char *path = g_uri_get_path (soup_server_message_get_uri (exchange->message));

  return strcmp (path, HW_MCP_PATH) == 0 || strcmp (path, HW_MCP_PATH "/") == 0;
}

/* Host has been held against the allowed names. It is right even through a forwarded port. */
char *
hw_exchange_dup_base (const HwHttpExchange *exchange)
{
  const HwConfig *config = exchange->http->server->config;
  g_autofree char *host = g_ascii_strdown (hw_exchange_get_header (exchange, "Host"), -1);

  return config->public_url != NULL
             ? g_strdup (exchange->http->base)
             : g_strconcat (hw_address_get_scheme (config), "://", host, NULL);
}

/* libsoup is lax about chunks and reads past their end, so nothing after them can be trusted. */
static gboolean
may_keep_alive (const HwHttpExchange *exchange)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (exchange->message);

  return !exchange->http->draining
         && soup_server_message_get_http_version (exchange->message) == SOUP_HTTP_1_1
         && !soup_message_headers_header_contains (headers, "Connection", "close")
         && soup_message_headers_get_encoding (headers) != SOUP_ENCODING_CHUNKED;
}

void
hw_exchange_respond (HwHttpExchange *exchange, guint status, GBytes *body)
{
  g_autoptr (GBytes) owned = body;
  gboolean keep_alive = may_keep_alive (exchange);

  /* libsoup would answer each of thousands of ranges with a copy of the body. */
  soup_message_headers_remove (soup_server_message_get_request_headers (exchange->message),
                               "Range");
  soup_server_message_set_status (exchange->message, status, NULL);
  if (body != NULL && g_bytes_get_size (body) > 0)
    soup_message_body_append_bytes (soup_server_message_get_response_body (exchange->message),
                                    body);
  if (!keep_alive)
    hw_exchange_set_header (exchange, "Connection", "close");
  hw_client_hold_response (exchange->client, keep_alive);
  hw_pauses_end (exchange);
}

void
hw_exchange_respond_text (HwHttpExchange *exchange, guint status, GString *json)
{
  if (json != NULL)
    hw_exchange_set_header (exchange, "Content-Type", "application/json");
  hw_exchange_respond (exchange, status, json != NULL ? g_string_free_to_bytes (json) : NULL);
}

void
hw_exchange_respond_json (HwHttpExchange *exchange, guint status, HwJson *body)
{
  GString *text = g_string_new (NULL);

  hw_json_write (body, HW_JSON_COMPACT, text);
  hw_json_free (body);
  hw_exchange_respond_text (exchange, status, text);
}

void
hw_exchange_fail (HwHttpExchange *exchange, guint status, const GError *error)
{
  if (status == SOUP_STATUS_SERVICE_UNAVAILABLE)
    hw_exchange_set_header (exchange, "Retry-After", "1");
  hw_exchange_respond_json (exchange, status, hw_error_to_envelope (error, NULL));
}

void
hw_exchange_refuse (HwHttpExchange *exchange, guint status, const char *hint, const char *message)
{
  g_autoptr (GError) error = NULL;

  hw_fail (&error, HW_CODE_DENIED, hint, "%s", message);
  hw_exchange_fail (exchange, status, error);
}

void
hw_exchange_refuse_method (HwHttpExchange *exchange, const char *allowed)
{
  hw_exchange_set_header (exchange, "Allow", allowed);
  hw_exchange_refuse (exchange, SOUP_STATUS_METHOD_NOT_ALLOWED,
                      "Use a method that the Allow header names.",
                      "this path does not take that method");
}

gboolean
hw_exchange_submit (HwHttpExchange *exchange, const char *lane, HwJobFunc work, HwJobFunc done,
                    gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (hw_scheduler_submit (exchange->http->server->scheduler, lane,
                           hw_client_get_cancellable (exchange->client), work, done, data, &error))
    return TRUE;
  hw_exchange_fail (exchange, SOUP_STATUS_SERVICE_UNAVAILABLE, error);
  return FALSE;
}
