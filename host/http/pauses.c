/* libsoup leaves a source in the main context for each paused message, and every iteration visits
 * them all: 500 waiting calls would cost the others a tenth of their speed. Pausing a message a
 * second time removes its source, but also forgets a resumption that has not run yet. So that is
 * done to those that have lain still for a whole tick. */
#include "http/pauses.h"
#include "core/source.h"

#define TICK_MILLISECONDS 50

void
hw_pauses_forget (HwHttpExchange *exchange)
{
  if (exchange->restless_link.data != NULL)
    g_queue_unlink (&exchange->http->restless, &exchange->restless_link);
  exchange->restless_link.data = NULL;
}

static gboolean
settle (gpointer data)
{
  HwHttp *http = data;

  if (g_queue_is_empty (&http->restless))
    hw_source_clear (&http->settling);
  for (GList *link = http->restless.head, *next; link != NULL; link = next) {
    HwHttpExchange *exchange = link->data;

    next = link->next;
    if (!exchange->stirred) {
      soup_server_message_pause (exchange->message);
      hw_pauses_forget (exchange);
    }
    exchange->stirred = FALSE;
  }
  return G_SOURCE_CONTINUE;
}

static void
stir (HwHttpExchange *exchange)
{
  HwHttp *http = exchange->http;

  exchange->stirred = TRUE;
  if (exchange->restless_link.data == NULL) {
    exchange->restless_link.data = exchange;
    g_queue_push_tail_link (&http->restless, &exchange->restless_link);
  }
  if (http->settling == NULL)
    http->settling = hw_source_start (g_timeout_source_new (TICK_MILLISECONDS),
                                      http->server->context, settle, http);
}

void
hw_pauses_begin (HwHttpExchange *exchange)
{
  if (exchange->paused)
    return;
  exchange->paused = TRUE;
  soup_server_message_pause (exchange->message);
  stir (exchange);
}

void
hw_pauses_interrupt (HwHttpExchange *exchange)
{
  soup_server_message_unpause (exchange->message);
  stir (exchange);
}

void
hw_pauses_end (HwHttpExchange *exchange)
{
  hw_pauses_forget (exchange);
  if (exchange->paused)
    soup_server_message_unpause (exchange->message);
}
