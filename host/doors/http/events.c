/* The channel to a client over HTTP. */
#include "doors/http/events.h"
#include "base/source.h"
#include "doors/http/identify.h"
#include "doors/http/relay.h"
#include "doors/mcp/request.h"

/* Proxies close a connection that is silent for long. */
#define KEEP_ALIVE_SECONDS 15

static GBytes *
new_comment (void)
{
  return g_bytes_new_static (":\n\n", strlen (":\n\n"));
}

/* A write can end its own stream, and no other. */
static gboolean
keep_alive (gpointer data)
{
  HwMcp *mcp = data;
  g_autoptr (GList) exchanges = g_hash_table_get_keys (mcp->event_streams);

  for (GList *link = exchanges; link != NULL; link = link->next)
    hw_relay_write (link->data, new_comment ());
  return G_SOURCE_CONTINUE;
}

static void
ensure_stream (HwHttpExchange *exchange)
{
  HwMcp *mcp = exchange->http->mcp;

  if (hw_relay_has_begun (exchange))
    return;
  hw_exchange_set_header (exchange, "Content-Type", "text/event-stream");
  hw_exchange_set_header (exchange, "Cache-Control", "no-cache");
  hw_relay_begin (exchange);
  if (mcp->event_streams == NULL) {
    mcp->event_streams = g_hash_table_new (NULL, NULL);
    mcp->keep_alive = hw_source_start (g_timeout_source_new_seconds (KEEP_ALIVE_SECONDS),
                                       mcp->context, keep_alive, mcp);
  }
  g_hash_table_add (mcp->event_streams, exchange);
}

void
hw_events_begin (HwHttpExchange *exchange)
{
  ensure_stream (exchange);
  hw_relay_write (exchange, new_comment ());
}

static void
send_event (GString *message, gpointer exchange)
{
  ensure_stream (exchange);
  g_string_append (g_string_prepend (message, "event: message\ndata: "), "\n\n");
  hw_relay_write (exchange, g_string_free_to_bytes (message));
}

static void
send_reply (GString *reply, guint status, gpointer data)
{
  HwHttpExchange *exchange = data;
  HwMcp *mcp = exchange->http->mcp;

  if (!hw_relay_has_begun (exchange)) {
    hw_exchange_respond_text (exchange, status, reply);
    return;
  }
  if (reply != NULL)
    send_event (reply, exchange);
  g_hash_table_remove (mcp->event_streams, exchange);
  if (g_hash_table_size (mcp->event_streams) == 0) {
    g_clear_pointer (&mcp->event_streams, g_hash_table_unref);
    hw_source_clear (&mcp->keep_alive);
  }
  hw_relay_end (exchange);
}

static void
challenge (const char *scopes, gpointer exchange)
{
  if (!hw_relay_has_begun (exchange))
    hw_identify_challenge (exchange, "insufficient_scope", scopes);
}

HwChannel
hw_events_get_channel (HwHttpExchange *exchange)
{
  const char *accepted = hw_exchange_get_header (exchange, "Accept");
  gboolean takes_events = accepted != NULL && strcasestr (accepted, "text/event-stream") != NULL;

  return (HwChannel){ send_reply, takes_events ? send_event : NULL, challenge, exchange };
}
