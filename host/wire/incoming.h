/* One HTTP/1 request, as its bytes arrive. */
#pragma once

#include <libsoup/soup.h>

/* Room for arguments over the contract's 1 MiB, so that those get the contract's own error. */
#define HW_MAX_MESSAGE_BYTES ((gsize) 4 * 1024 * 1024)

typedef enum {
  HW_INCOMING_HEAD,
  HW_INCOMING_BODY, /* or one chunk of it */
  HW_INCOMING_CHUNK_END,
  HW_INCOMING_CHUNK_SIZE,
  HW_INCOMING_TRAILER,
  HW_INCOMING_COMPLETE,
} HwIncomingStage;

/* All zero, it waits for its head. */
typedef struct {
  HwIncomingStage stage;
  gboolean chunked;
  gsize left;  /* of the body or the chunk */
  gsize taken; /* since the head, with the chunks' framing */

  char *method;
  GUri *uri; /* its path and query are still percent-encoded */
  SoupHTTPVersion version;
  SoupMessageHeaders *headers;
  GString *body;
} HwIncoming;

/* Takes from the start of @input what belongs to the request, and none of the next one. Returns the
 * status with which to refuse it, or 0. */
guint hw_incoming_feed (HwIncoming *request, GString *input);
void hw_incoming_clear (HwIncoming *request);
