/* Those who want to hear of changes. Called on the main context, unless noted. */
#pragma once

#include "doors/mcp/request.h"

HwSubscriptions *hw_subscriptions_new (HwMcp *mcp);
void hw_subscriptions_free (HwSubscriptions *subscriptions);
void hw_subscriptions_end_all (HwSubscriptions *subscriptions);
/* Gives a legacy session the channel for its notifications, in place of any that it had. The
 * channel's reply, if it has one, ends it. */
void hw_subscriptions_attach (HwMcp *mcp, const HwPeer *peer, HwChannel channel);
void hw_subscriptions_end_session (HwMcp *mcp, const char *session);
int hw_subscriptions_get_log_level (HwSubscriptions *subscriptions, const char *session);
/* A change to @uri, or else to @listing. Safe on any thread. */
void hw_subscriptions_announce (HwMcp *mcp, HwListing listing, const char *uri);
