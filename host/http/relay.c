/* A response that is sent a piece at a time. It has no source of its own, so an open one costs
 * other requests nothing. */
#include "http/relay.h"
#include "http/pauses.h"

void
hw_relay_begin (HwHttpExchange *exchange)
{
  soup_server_message_set_status (exchange->message, SOUP_STATUS_OK, NULL);
  soup_message_headers_set_encoding (soup_server_message_get_response_headers (exchange->message),
                                     SOUP_ENCODING_CHUNKED);
  /* Otherwise libsoup keeps every chunk until the response ends. */
  soup_message_body_set_accumulate (soup_server_message_get_response_body (exchange->message),
                                    FALSE);
  hw_exchange_set_header (exchange, "Connection", "close");
  hw_exchange_set_header (exchange, "X-Accel-Buffering", "no");
  /* libsoup pauses a message by itself whenever it runs out of chunks. Pausing it now makes that so
   * from the start, even if its handler has not yet returned. */
  hw_pauses_begin (exchange);
}

gboolean
hw_relay_has_begun (const HwHttpExchange *exchange)
{
  return soup_server_message_get_status (exchange->message) != SOUP_STATUS_NONE;
}

void
hw_relay_write (HwHttpExchange *exchange, GBytes *bytes)
{
  g_autoptr (GBytes) owned = bytes;
  gboolean behind = hw_client_get_backlog (exchange->client) > HW_STREAM_BACKLOG_BYTES;

  if (!behind && g_bytes_get_size (bytes) > 0)
    soup_message_body_append_bytes (soup_server_message_get_response_body (exchange->message),
                                    bytes);
  hw_pauses_interrupt (exchange);
  if (behind)
    hw_client_abort (exchange->client);
}

void
hw_relay_end (HwHttpExchange *exchange)
{
  soup_message_body_complete (soup_server_message_get_response_body (exchange->message));
  hw_pauses_end (exchange);
}
