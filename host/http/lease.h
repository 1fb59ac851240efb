/* A client, lent to libsoup as a stream for the length of one request. */
#pragma once

#include "http/client.h"

/* Closing the stream calls hw_client_finish(). */
GIOStream *hw_lease_new (HwClient *client);
