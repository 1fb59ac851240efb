/* Reads a request's headers, and answers it. */
#include "doors/http/exchange.h"
#include "doors/http/http-server.h"
#include "pipeline/pipeline.h"
#include "wire/address.h"

HwHttpExchange *
hw_exchange_new (HwHttpServer *http, HwClient *client, const HwIncoming *request)
{
  HwHttpExchange *exchange = g_new (HwHttpExchange, 1);

  *exchange = (HwHttpExchange){ .http = http,
                                .client = client,
                                .request = *request,
                                .response_headers = g_string_sized_new (200),
                                .link.data = exchange };
  return exchange;
}

void
hw_exchanges_tidy (HwHttpServer *http)
{
  while (!g_queue_is_empty (&http->answered)) {
    HwHttpExchange *exchange = g_queue_pop_head_link (&http->answered)->data;

    hw_incoming_clear (&exchange->request);
    g_string_free (exchange->response_headers, TRUE);
    g_clear_pointer (&exchange->view, hw_view_unref);
    g_free (exchange);
  }
}

const char *
hw_exchange_get_header (const HwHttpExchange *exchange, const char *name)
{
  /* Repeats are joined, so that two values never pass for one. */
  return soup_message_headers_get_list (exchange->request.headers, name);
}

void
hw_exchange_set_header (HwHttpExchange *exchange, const char *name, const char *value)
{
  GString *headers = g_string_append (g_string_append (exchange->response_headers, name), ": ");
  gsize start = headers->len;

  /* No value can begin another line. */
  g_strdelimit (g_string_append (headers, value)->str + start, "\r\n", ' ');
  g_string_append (headers, "\r\n");
}

gboolean
hw_exchange_has_method (const HwHttpExchange *exchange, const char *method)
{
  return strcmp (exchange->request.method, method) == 0;
}

gboolean
hw_exchange_is_for_mcp (const HwHttpExchange *exchange)
{
  const char *path = g_uri_get_path (exchange->request.uri);

  return strcmp (path, HW_MCP_PATH) == 0 || strcmp (path, HW_MCP_PATH "/") == 0;
}

/* Host has been held against the allowed names. It is right even through a forwarded port. */
char *
hw_exchange_dup_base (const HwHttpExchange *exchange)
{
  const HwConfig *config = exchange->http->pipeline->config;
  g_autofree char *host = g_ascii_strdown (hw_exchange_get_header (exchange, "Host"), -1);

  return config->public_url != NULL
             ? g_strdup (exchange->http->base)
             : g_strconcat (hw_address_get_scheme (config), "://", host, NULL);
}

static const char *
get_date (HwHttpServer *http)
{
  gint64 second = g_get_real_time () / G_USEC_PER_SEC;

  if (second != http->date_second) {
    g_autoptr (GDateTime) now = g_date_time_new_from_unix_utc (second);

    g_free (http->date);
    http->date = soup_date_time_to_string (now, SOUP_DATE_HTTP);
    http->date_second = second;
  }
  return http->date;
}

void
hw_exchange_write_head (HwHttpExchange *exchange, guint status, gboolean keep_alive)
{
  char line[80];

  exchange->status = status;
  hw_exchange_set_header (exchange, "Date", get_date (exchange->http));
  if (!keep_alive)
    hw_exchange_set_header (exchange, "Connection", "close");
  g_string_append (exchange->response_headers, "\r\n");
  g_snprintf (line, sizeof line, "HTTP/1.1 %u %s\r\n", status, soup_status_get_phrase (status));
  hw_client_write (exchange->client, line, strlen (line));
  hw_client_write (exchange->client, exchange->response_headers->str,
                   exchange->response_headers->len);
}

void
hw_exchange_end (HwHttpExchange *exchange, gboolean keep_alive)
{
  g_queue_push_tail_link (&exchange->http->answered, &exchange->link);
  hw_client_finish (exchange->client, keep_alive);
}

void
hw_exchange_respond (HwHttpExchange *exchange, guint status, GBytes *body)
{
  g_autoptr (GBytes) owned = body;
  gsize size = 0;
  const char *data = body != NULL ? g_bytes_get_data (body, &size) : NULL;
  gboolean has_body = status != SOUP_STATUS_NO_CONTENT && status != SOUP_STATUS_NOT_MODIFIED;
  gboolean keep_alive =
      !exchange->http->draining && exchange->request.version == SOUP_HTTP_1_1
      && !soup_message_headers_header_contains (exchange->request.headers, "Connection", "close");

  if (has_body)
    hw_exchange_set_header (exchange, "Content-Length", HW_DIGITS (size));
  hw_exchange_write_head (exchange, status, keep_alive);
  if (has_body && !hw_exchange_has_method (exchange, "HEAD"))
    hw_client_write (exchange->client, data, size);
  hw_exchange_end (exchange, keep_alive);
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

  if (hw_scheduler_submit (exchange->http->scheduler, lane,
                           hw_client_get_cancellable (exchange->client), work, done, data, &error))
    return TRUE;
  hw_exchange_fail (exchange, SOUP_STATUS_SERVICE_UNAVAILABLE, error);
  return FALSE;
}
