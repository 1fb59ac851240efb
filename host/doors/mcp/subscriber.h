/* One client that wants to hear of changes: a modern listen request, or a legacy session. All of it
 * is called on the main context. */
#pragma once

#include "doors/mcp/request.h"

#define HW_ALL_LISTINGS ((1U << (HW_LISTING_RESOURCES + 1)) - 1)

/* It is a counted box, since a look on a worker may outlast its place in the lists. */
typedef struct {
  HwMcp *mcp;
  int log_level;
  guint listings;       /* a bit for each HwListing that it wants */
  HwJson *resources;    /* each URI that it wants, to the fingerprint last seen */
  HwJson *fingerprints; /* of the listings */
  gboolean checking;

  /* Only while there is a way to reach it. */
  GQueue *queue;
  GList link;
  HwView *view;
  HwChannel channel;
  HwRpcRequest *request; /* NULL for a legacy session */
  GCancellable *disconnect;
  gulong disconnect_handler;
} HwSubscriber;

HwSubscriber *hw_subscriber_new (HwMcp *mcp);
void hw_subscriber_unref (HwSubscriber *subscriber);
/* Puts it into @queue, which holds a reference until it is closed or @disconnect is cancelled. */
void hw_subscriber_open (HwSubscriber *subscriber, GQueue *queue, const HwView *view,
                         HwChannel channel, GCancellable *disconnect);
void hw_subscriber_close (HwSubscriber *subscriber);
/* Takes @params. */
void hw_subscriber_notify (HwSubscriber *subscriber, const char *method, HwJson *params);
/* Of a change to @uri or else to @listing, if it wants to know. */
void hw_subscriber_tell (HwSubscriber *subscriber, HwListing listing, const char *uri);
/* Looks, on a worker, at what it can see, and tells it what has changed. FALSE if none was free. */
gboolean hw_subscriber_check (HwSubscriber *subscriber, gboolean at_resources);
