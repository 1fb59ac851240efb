/* One client that wants to hear of changes. */
#include "doors/mcp/subscriber.h"
#include "doors/mcp/fingerprints.h"
#include "doors/mcp/modern.h"
#include "loader/offer.h"
#include "pipeline/catalog.h"

typedef struct {
  HwSubscriber *subscriber;
  HwMcp *mcp;
  HwView *view;
  GCancellable *cancellable;
  HwJson *resources; /* null for one that is no longer within reach */
  HwJson *fingerprints;
  GError *error;
} Check;

HwSubscriber *
hw_subscriber_new (HwMcp *mcp)
{
  HwSubscriber *subscriber = g_rc_box_new (HwSubscriber);

  *subscriber = (HwSubscriber){ mcp, HW_LOG_INFO, HW_ALL_LISTINGS, hw_json_new_object (),
                                .link.data = subscriber };
  return subscriber;
}

static void
clear_subscriber (gpointer data)
{
  hw_json_free (((HwSubscriber *) data)->resources);
  hw_json_free (((HwSubscriber *) data)->fingerprints);
}

void
hw_subscriber_unref (HwSubscriber *subscriber)
{
  g_rc_box_release_full (subscriber, clear_subscriber);
}

void
hw_subscriber_open (HwSubscriber *subscriber, GQueue *queue, const HwView *view, HwChannel channel,
                    GCancellable *disconnect)
{
  g_rc_box_acquire (subscriber);
  g_queue_push_head_link (queue, &subscriber->link);
  subscriber->queue = queue;
  subscriber->view = hw_view_ref (view);
  subscriber->channel = channel;
  subscriber->disconnect = disconnect != NULL ? g_object_ref (disconnect) : g_cancellable_new ();
  /* Not g_cancellable_connect(), whose handler may not disconnect itself. It is cancelled only on
   * the main context. */
  subscriber->disconnect_handler = g_signal_connect_swapped (
      subscriber->disconnect, "cancelled", G_CALLBACK (hw_subscriber_close), subscriber);
}

static void
add_subscription_id (const HwRpcRequest *request, HwJson *object)
{
  hw_json_set (hw_json_set_object (object, "_meta"), HW_META_PREFIX "subscriptionId",
               hw_json_copy (request->id));
}

static void
end_listening (HwRpcRequest *request)
{
  g_autoptr (HwJson) result = hw_json_new_object ();
  GString *text = hw_rpc_begin_result (request->id, 200);

  if (request->session != NULL && !request->withdrawn) {
    HwJson *params = hw_json_new_object ();

    hw_json_set (params, "requestId", hw_json_copy (request->id));
    request->channel.send (hw_rpc_message (NULL, "notifications/cancelled", params),
                           request->channel.data);
  }
  hw_json_set_string (result, "resultType", HW_RESULT_COMPLETE);
  add_subscription_id (request, result);
  hw_json_write (result, HW_JSON_COMPACT, text);
  hw_rpc_request_finish (request, g_string_append_c (text, '}'), 200);
}

void
hw_subscriber_close (HwSubscriber *subscriber)
{
  if (subscriber->queue == NULL)
    return;
  g_queue_unlink (g_steal_pointer (&subscriber->queue), &subscriber->link);
  g_signal_handler_disconnect (subscriber->disconnect, subscriber->disconnect_handler);
  g_clear_object (&subscriber->disconnect);
  g_clear_pointer (&subscriber->view, hw_view_unref);
  if (subscriber->request != NULL)
    end_listening (g_steal_pointer (&subscriber->request));
  else if (subscriber->channel.reply != NULL)
    subscriber->channel.reply (NULL, 200, subscriber->channel.data);
  hw_subscriber_unref (subscriber);
}

void
hw_subscriber_notify (HwSubscriber *subscriber, const char *method, HwJson *params)
{
  if (subscriber->request != NULL)
    add_subscription_id (subscriber->request, params);
  subscriber->channel.send (hw_rpc_message (NULL, method, params), subscriber->channel.data);
}

void
hw_subscriber_tell (HwSubscriber *subscriber, HwListing listing, const char *uri)
{
  g_autofree char *method = g_strdup_printf ("notifications/%s/%s", hw_listing_get_name (listing),
                                             uri != NULL ? "updated" : "list_changed");
  HwJson *params;

  if (subscriber->queue == NULL
      || (uri != NULL ? hw_json_get (subscriber->resources, uri) == NULL
                      : (subscriber->listings & 1U << listing) == 0))
    return;
  params = hw_json_new_object ();
  hw_json_set_string (params, "uri", uri);
  hw_subscriber_notify (subscriber, method, params);
}

static gboolean
is_out_of_reach (const GError *error)
{
  return hw_error_is (error, HW_CODE_INVALID_TOKEN) || hw_error_is (error, "PROJECT_NOT_FOUND")
         || hw_error_is_hidden_tool (error);
}

/* A failure that may pass changes nothing. */
static void
check_on_worker (gpointer data)
{
  Check *check = data;

  check->fingerprints = hw_fingerprint_listings (check->mcp->pipeline, &check->view,
                                                 check->cancellable, &check->error);
  for (guint i = 0; check->error == NULL && i < hw_json_length (check->resources); i++) {
    const char *uri = hw_json_key_at (check->resources, i);
    g_autoptr (GError) error = NULL;
    g_autofree char *fingerprint = hw_fingerprint_resource (check->mcp->pipeline, check->view, uri,
                                                            check->cancellable, &error);

    if (is_out_of_reach (error))
      hw_json_set (check->resources, uri, hw_json_new_null ());
    else
      hw_json_set_string (check->resources, uri,
                          hw_error_is (error, HW_CODE_RESOURCE_NOT_FOUND) ? "gone" : fingerprint);
  }
}

static void
compare (HwSubscriber *subscriber, Check *check)
{
  for (HwListing listing = HW_LISTING_TOOLS; listing <= HW_LISTING_RESOURCES; listing++)
    if (subscriber->fingerprints != NULL
        && !hw_json_equal (hw_json_at (subscriber->fingerprints, listing),
                           hw_json_at (check->fingerprints, listing)))
      hw_subscriber_tell (subscriber, listing, NULL);
  hw_json_free (subscriber->fingerprints);
  subscriber->fingerprints = g_steal_pointer (&check->fingerprints);

  for (guint i = 0; i < hw_json_length (check->resources); i++) {
    const char *uri = hw_json_key_at (check->resources, i);
    const char *now = hw_json_get_string (check->resources, uri),
               *before = hw_json_get_string (subscriber->resources, uri);

    if (now == NULL) {
      hw_json_free (hw_json_steal (subscriber->resources, uri));
    } else if (before != NULL && strcmp (now, before) != 0) {
      hw_json_set_string (subscriber->resources, uri, now);
      hw_subscriber_tell (subscriber, HW_LISTING_RESOURCES, uri);
    }
  }
}

static void
end_check (gpointer data)
{
  g_autofree Check *check = data;
  HwSubscriber *subscriber = check->subscriber;

  subscriber->checking = FALSE;
  if (check->fingerprints != NULL)
    compare (subscriber, check);
  else if (is_out_of_reach (check->error))
    hw_subscriber_close (subscriber);
  hw_subscriber_unref (subscriber);
  hw_view_unref (check->view);
  g_object_unref (check->cancellable);
  hw_json_free (check->resources);
  g_clear_error (&check->error);
}

gboolean
hw_subscriber_check (HwSubscriber *subscriber, gboolean at_resources)
{
  HwMcp *mcp = subscriber->mcp;
  Check *check;

  if (subscriber->checking)
    return TRUE;
  check = g_new (Check, 1);
  *check = (Check){ g_rc_box_acquire (subscriber), mcp, hw_view_ref (subscriber->view),
                    g_cancellable_new (), .resources = hw_json_new_object () };
  for (guint i = 0; at_resources && i < hw_json_length (subscriber->resources); i++)
    if (hw_fingerprint_is_watched (mcp->pipeline->registry,
                                   hw_json_key_at (subscriber->resources, i)))
      hw_json_set (check->resources, hw_json_key_at (subscriber->resources, i),
                   hw_json_copy (hw_json_at (subscriber->resources, i)));
  subscriber->checking = TRUE;
  /* A slow project must not hold up the others' checks of their rights. */
  if (hw_scheduler_submit (mcp->scheduler,
                           hw_json_length (check->resources) > 0 ? "watched resources"
                                                                 : "subscribers",
                           check->cancellable, check_on_worker, end_check, check, NULL))
    return TRUE;
  end_check (check);
  return FALSE;
}
