/* A response that is sent a piece at a time. It has no source of its own, so an open one costs
 * other requests nothing. */
#include "doors/http/relay.h"

/* HTTP/1.0 has no chunks, and takes the end of the connection for the body's. */
static gboolean
is_chunked (const HwHttpExchange *exchange)
{
  return exchange->request.version == SOUP_HTTP_1_1;
}

static void
write_text (HwHttpExchange *exchange, const char *text)
{
  hw_client_write (exchange->client, text, strlen (text));
}

void
hw_relay_begin (HwHttpExchange *exchange)
{
  if (is_chunked (exchange))
    hw_exchange_set_header (exchange, "Transfer-Encoding", "chunked");
  hw_exchange_set_header (exchange, "X-Accel-Buffering", "no");
  hw_exchange_write_head (exchange, SOUP_STATUS_OK, FALSE);
  hw_client_flush (exchange->client);
}

gboolean
hw_relay_has_begun (const HwHttpExchange *exchange)
{
  return exchange->status != 0;
}

void
hw_relay_write (HwHttpExchange *exchange, GBytes *bytes)
{
  g_autoptr (GBytes) owned = bytes;
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  char opening[24];

  if (hw_client_get_backlog (exchange->client) > HW_STREAM_BACKLOG_BYTES) {
    hw_client_abort (exchange->client);
  } else if (size > 0) {
    g_snprintf (opening, sizeof opening, "%" G_GSIZE_MODIFIER "x\r\n", size);
    write_text (exchange, is_chunked (exchange) ? opening : "");
    hw_client_write (exchange->client, data, size);
    write_text (exchange, is_chunked (exchange) ? "\r\n" : "");
    hw_client_flush (exchange->client);
  }
}

void
hw_relay_end (HwHttpExchange *exchange)
{
  write_text (exchange, is_chunked (exchange) ? "0\r\n\r\n" : "");
  hw_exchange_end (exchange, FALSE);
}
