/* Those who want to hear of changes, and the methods by which they say so.
 *
 * Other processes change rights and projects too, so each subscriber's view is looked at once a
 * second. The directory's cache makes that one query for all of them. */
#include "doors/mcp/subscriptions.h"
#include "base/source.h"
#include "doors/mcp/fingerprints.h"
#include "doors/mcp/methods.h"
#include "doors/mcp/notices.h"
#include "doors/mcp/subscriber.h"
#include "loader/offer.h"

#define TICK_MILLISECONDS 1000
#define TICKS_BETWEEN_READS 3
#define MAX_RESOURCES 100
#define MAX_SESSIONS 20000

struct HwSubscriptions {
  HwMcp *mcp;
  GQueue open;
  GHashTable *sessions; /* the legacy ones that have asked for anything */
  GSource *timer;
  guint ticks;
};

typedef struct {
  HwSubscriptions *subscriptions;
  HwListing listing;
  char *uri;
} Announcement;

HwSubscriptions *
hw_subscriptions_new (HwMcp *mcp)
{
  HwSubscriptions *subscriptions = g_new0 (HwSubscriptions, 1);

  subscriptions->mcp = mcp;
  subscriptions->sessions =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_subscriber_unref);
  return subscriptions;
}

void
hw_subscriptions_free (HwSubscriptions *subscriptions)
{
  hw_source_clear (&subscriptions->timer);
  g_hash_table_unref (subscriptions->sessions);
  g_free (subscriptions);
}

void
hw_subscriptions_end_all (HwSubscriptions *subscriptions)
{
  while (!g_queue_is_empty (&subscriptions->open))
    hw_subscriber_close (g_queue_peek_head (&subscriptions->open));
}

static gboolean
can_change (const HwSubscriber *subscriber)
{
  return subscriber->view->caller->token_hash != NULL || subscriber->view->project_id != NULL
         || hw_json_length (subscriber->resources) > 0;
}

/* Those for whom no worker is free come first the next time. */
static gboolean
tick (gpointer data)
{
  HwSubscriptions *subscriptions = data;
  gboolean at_resources = ++subscriptions->ticks % TICKS_BETWEEN_READS == 0;

  for (guint left = subscriptions->open.length; left > 0; left--) {
    HwSubscriber *subscriber = g_queue_peek_head (&subscriptions->open);

    if (can_change (subscriber) && !hw_subscriber_check (subscriber, at_resources))
      break;
    g_queue_push_tail_link (&subscriptions->open, g_queue_pop_head_link (&subscriptions->open));
  }
  if (g_queue_is_empty (&subscriptions->open))
    hw_source_clear (&subscriptions->timer);
  return G_SOURCE_CONTINUE;
}

/* FALSE if it is over already, in which case it must still be closed. */
static gboolean
open_subscriber (HwMcp *mcp, HwSubscriber *subscriber, const HwView *view, HwChannel channel,
                 GCancellable *disconnect)
{
  HwSubscriptions *subscriptions = mcp->subscriptions;

  hw_subscriber_open (subscriber, &subscriptions->open, view, channel, disconnect);
  if (subscriptions->timer == NULL)
    subscriptions->timer = hw_source_start (g_timeout_source_new (TICK_MILLISECONDS), mcp->context,
                                            tick, subscriptions);
  return !mcp->draining && !g_cancellable_is_cancelled (disconnect);
}

/* Sending can close a subscriber whose client has fallen behind, so this goes over a copy. */
static void
tell_all (gpointer data)
{
  g_autofree Announcement *announcement = data;
  g_autofree char *uri = announcement->uri;
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_subscriber_unref);

  for (GList *link = announcement->subscriptions->open.head; link != NULL; link = link->next)
    g_ptr_array_add (all, g_rc_box_acquire (link->data));
  for (guint i = 0; i < all->len; i++)
    hw_subscriber_tell (all->pdata[i], announcement->listing, uri);
}

void
hw_subscriptions_announce (HwMcp *mcp, HwListing listing, const char *uri)
{
  Announcement announcement = { mcp->subscriptions, listing, g_strdup (uri) };

  hw_mcp_post (mcp, tell_all, g_memdup2 (&announcement, sizeof announcement));
}

/* Modern */

static const HwJson *
get_wishes (const HwRpcRequest *request)
{
  return hw_json_get (request->params, "notifications");
}

/* A resource that cannot be read now is left out, so that a subscription reveals nothing. */
static void
take_first_check (gpointer data)
{
  HwRpcRequest *request = data;
  HwMcp *mcp = request->mcp;
  const HwJson *uris = hw_json_get (get_wishes (request), "resourceSubscriptions");
  HwJson *fingerprints =
      hw_fingerprint_listings (mcp->pipeline, &request->view, request->cancellable, NULL);
  HwJson *resources;

  request->scratch = hw_json_new_object ();
  if (fingerprints != NULL)
    hw_json_set (request->scratch, "fingerprints", fingerprints);
  resources = hw_json_set_object (request->scratch, "resources");
  for (guint i = 0; i < MIN (hw_json_length (uris), MAX_RESOURCES); i++) {
    const char *uri = hw_json_string_at (uris, i) ?: "";
    g_autofree char *fingerprint =
        hw_fingerprint_resource (mcp->pipeline, request->view, uri, request->cancellable, NULL);

    hw_json_set_string (resources, uri, fingerprint);
  }
}

static HwJson *
honour_wishes (HwSubscriber *subscriber, const HwJson *wishes)
{
  HwJson *params = hw_json_new_object ();
  HwJson *honoured = hw_json_set_object (params, "notifications");

  subscriber->listings = 0;
  for (HwListing listing = HW_LISTING_TOOLS; listing <= HW_LISTING_RESOURCES; listing++) {
    g_autofree char *wish = g_strconcat (hw_listing_get_name (listing), "ListChanged", NULL);

    if (hw_json_get_boolean (wishes, wish)) {
      subscriber->listings |= 1U << listing;
      hw_json_set_boolean (honoured, wish, TRUE);
    }
  }
  for (guint i = 0; i < hw_json_length (subscriber->resources); i++)
    hw_json_append_string (hw_json_ensure_array (honoured, "resourceSubscriptions"),
                           hw_json_key_at (subscriber->resources, i));
  return params;
}

static void
acknowledge (gpointer data)
{
  HwRpcRequest *request = data;
  HwSubscriber *subscriber = hw_subscriber_new (request->mcp);

  subscriber->request = request;
  subscriber->fingerprints = hw_json_steal (request->scratch, "fingerprints");
  hw_json_merge (subscriber->resources, hw_json_get (request->scratch, "resources"));
  if (open_subscriber (request->mcp, subscriber, request->view, request->channel,
                       request->cancellable))
    hw_subscriber_notify (subscriber, "notifications/subscriptions/acknowledged",
                          honour_wishes (subscriber, get_wishes (request)));
  else
    hw_subscriber_close (subscriber);
  hw_subscriber_unref (subscriber);
}

void
hw_method_listen (HwRpcRequest *request, const HwPeer *peer)
{
  g_autoptr (GError) error = NULL;

  hw_rpc_request_detach (request, peer);
  if (hw_json_kind (get_wishes (request)) != HW_JSON_OBJECT)
    hw_rpc_request_refuse (request, "params.notifications must be an object");
  else if (request->channel.send == NULL)
    hw_rpc_request_refuse (request, "the Accept header must include text/event-stream");
  else if (!hw_rpc_request_count (request, "subscriptions/listen", &error))
    hw_rpc_request_fail (request, error);
  else
    hw_rpc_request_submit (request, "watched resources", take_first_check, acknowledge);
}

/* Legacy */

static gboolean
is_unreachable (G_GNUC_UNUSED gpointer session, gpointer subscriber, G_GNUC_UNUSED gpointer data)
{
  return ((HwSubscriber *) subscriber)->queue == NULL;
}

static HwSubscriber *
ensure_session (HwSubscriptions *subscriptions, const char *session)
{
  HwSubscriber *subscriber = g_hash_table_lookup (subscriptions->sessions, session);

  if (subscriber != NULL)
    return subscriber;
  /* Clients seldom end their sessions. */
  if (g_hash_table_size (subscriptions->sessions) >= MAX_SESSIONS)
    g_hash_table_foreach_remove (subscriptions->sessions, is_unreachable, NULL);
  subscriber = hw_subscriber_new (subscriptions->mcp);
  g_hash_table_insert (subscriptions->sessions, g_strdup (session), subscriber);
  return subscriber;
}

void
hw_subscriptions_attach (HwMcp *mcp, const HwPeer *peer, HwChannel channel)
{
  HwSubscriber *subscriber = ensure_session (mcp->subscriptions, peer->session);

  hw_subscriber_close (subscriber);
  if (!open_subscriber (mcp, subscriber, peer->view, channel, peer->disconnect))
    hw_subscriber_close (subscriber);
  else if (can_change (subscriber))
    hw_subscriber_check (subscriber, FALSE);
}

void
hw_subscriptions_end_session (HwMcp *mcp, const char *session)
{
  hw_subscriber_close (ensure_session (mcp->subscriptions, session));
  g_hash_table_remove (mcp->subscriptions->sessions, session);
}

int
hw_subscriptions_get_log_level (HwSubscriptions *subscriptions, const char *session)
{
  const HwSubscriber *subscriber =
      session != NULL ? g_hash_table_lookup (subscriptions->sessions, session) : NULL;

  return subscriber != NULL ? subscriber->log_level : HW_LOG_INFO;
}

void
hw_method_set_log_level (HwRpcRequest *request, const HwPeer *peer)
{
  int level = hw_notices_parse_level (hw_json_get_string (request->params, "level"));

  if (level == HW_LOG_NOTHING) {
    hw_rpc_request_refuse (request,
                           "params.level must be one of syslog's, from debug to emergency");
    return;
  }
  ensure_session (request->mcp->subscriptions, peer->session)->log_level = level;
  hw_rpc_request_succeed (request, hw_json_new_object ());
}

static void
read_first (gpointer data)
{
  HwRpcRequest *request = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *fingerprint = hw_fingerprint_resource (
      request->mcp->pipeline, request->view, hw_json_get_string (request->params, "uri"),
      request->cancellable, &error);

  if (fingerprint != NULL)
    request->scratch = hw_json_new_string (fingerprint);
  else
    request->text = hw_rpc_request_render_error (request, error);
}

static void
add_resource (gpointer data)
{
  HwRpcRequest *request = data;
  HwJson *resources = ensure_session (request->mcp->subscriptions, request->session)->resources;

  if (request->text != NULL) {
    hw_rpc_request_finish (request, request->text, 200);
  } else if (hw_json_length (resources) >= MAX_RESOURCES) {
    hw_rpc_request_refuse (request, "a session has at most %d subscriptions; end one first",
                           MAX_RESOURCES);
  } else {
    hw_json_set (resources, hw_json_get_string (request->params, "uri"),
                 g_steal_pointer (&request->scratch));
    hw_rpc_request_succeed (request, hw_json_new_object ());
  }
}

void
hw_method_subscribe (HwRpcRequest *request, const HwPeer *peer)
{
  g_autoptr (GError) error = NULL;

  hw_rpc_request_detach (request, peer);
  if (hw_json_get_string (request->params, "uri") == NULL)
    hw_rpc_request_refuse (request, "params.uri must be a string");
  else if (!hw_rpc_request_count (request, "resources/subscribe", &error))
    hw_rpc_request_fail (request, error);
  else
    hw_rpc_request_submit (request, "watched resources", read_first, add_resource);
}

void
hw_method_unsubscribe (HwRpcRequest *request, const HwPeer *peer)
{
  hw_json_free (
      hw_json_steal (ensure_session (request->mcp->subscriptions, peer->session)->resources,
                     hw_json_get_string (request->params, "uri") ?: ""));
  hw_rpc_request_succeed (request, hw_json_new_object ());
}
