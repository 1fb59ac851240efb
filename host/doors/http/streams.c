/* Carries a plugin's stream to its client, for as long as the caller has the rights with which it
 * was opened. */
#include "doors/http/streams.h"
#include "base/source.h"
#include "doors/http/relay.h"
#include "store/directory.h"

#define CHECK_SECONDS 1

/* Counted, since a check may outlast the stream. */
typedef struct {
  GList link;
  HwDirectory *directory;
  HwScheduler *scheduler;
  HwHttpExchange *exchange; /* NULL once it has ended */
  HwStream *stream;
  GSource *signal;
  GSource *disconnect;

  /* For one that was opened with a token. */
  HwCaller *caller;
  GSource *check_timer;
  gboolean checking;
  gboolean rights_changed; /* the worker's, while it checks */
} Relay;

static void
clear_relay (gpointer relay)
{
  g_clear_pointer (&((Relay *) relay)->caller, hw_caller_unref);
}

static void
end_relay (Relay *relay)
{
  HwHttpExchange *exchange = g_steal_pointer (&relay->exchange);

  hw_stream_abandon (relay->stream);
  hw_source_clear (&relay->signal);
  hw_source_clear (&relay->disconnect);
  hw_source_clear (&relay->check_timer);
  g_queue_unlink (&exchange->http->streams, &relay->link);
  g_rc_box_release_full (relay, clear_relay);
  hw_relay_end (exchange);
}

static gboolean
relay_bytes (gpointer data)
{
  Relay *relay = data;
  HwHttpExchange *exchange = relay->exchange;
  HwStreamState state;

  hw_relay_write (exchange, hw_stream_take (relay->stream, &state));
  if (state == HW_STREAM_OVERFLOWED)
    hw_client_abort (exchange->client);
  if (state != HW_STREAM_OPEN || exchange->http->draining)
    end_relay (relay);
  return G_SOURCE_CONTINUE;
}

static gboolean
lose_client (G_GNUC_UNUSED GCancellable *cancellable, gpointer relay)
{
  end_relay (relay);
  return G_SOURCE_REMOVE;
}

/* Only the plugin knows which rights its stream rests on, so any change counts. So does a store
 * that cannot tell, as it does for a request. */
static void
check_rights (gpointer data)
{
  Relay *relay = data;
  g_autoptr (HwCaller) caller = hw_directory_find_caller (
      relay->directory, relay->caller->token_hash, HW_LOOKUP_RECENT, NULL, NULL);

  relay->rights_changed = caller == NULL || !hw_json_equal (caller->record, relay->caller->record);
}

static void
end_check (gpointer data)
{
  Relay *relay = data;

  relay->checking = FALSE;
  /* An abort, so that the client does not take what it has for the whole. */
  if (relay->rights_changed && relay->exchange != NULL) {
    hw_client_abort (relay->exchange->client);
    end_relay (relay);
  }
  g_rc_box_release_full (relay, clear_relay);
}

static gboolean
begin_check (gpointer data)
{
  Relay *relay = data;

  if (relay->checking)
    return G_SOURCE_CONTINUE;
  relay->checking = hw_scheduler_submit (relay->scheduler, "streams' rights", NULL, check_rights,
                                         end_check, relay, NULL);
  if (relay->checking)
    g_rc_box_acquire (relay);
  return G_SOURCE_CONTINUE;
}

void
hw_streams_begin (HwHttpExchange *exchange, HwStream *stream)
{
  const HwHttpServer *http = exchange->http;
  Relay *relay = g_rc_box_new (Relay);

  *relay = (Relay){ .link.data = relay,
                    .directory = http->pipeline->directory,
                    .scheduler = http->scheduler,
                    .exchange = exchange,
                    .stream = stream };
  relay->signal = hw_source_new_signal (http->context, relay_bytes, relay);
  relay->disconnect =
      hw_source_start (g_cancellable_source_new (hw_client_get_cancellable (exchange->client)),
                       http->context, G_SOURCE_FUNC (lose_client), relay);
  if (exchange->view != NULL && exchange->view->caller->token_hash != NULL) {
    relay->caller = hw_caller_ref (exchange->view->caller);
    relay->check_timer = hw_source_start (g_timeout_source_new_seconds (CHECK_SECONDS),
                                          http->context, begin_check, relay);
  }
  g_queue_push_tail_link (&exchange->http->streams, &relay->link);
  hw_relay_begin (exchange);
  hw_stream_attach (stream, relay->signal);
}

void
hw_streams_end_all (HwHttpServer *http)
{
  for (GList *link = http->streams.head; link != NULL; link = link->next)
    g_source_set_ready_time (((Relay *) link->data)->signal, 0);
}
