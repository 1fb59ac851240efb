/* Where a request's head ends, and whether its body's length is beyond doubt. */
#pragma once

#include <glib.h>

/* Sets *head_length, to 0 if the head is not complete. Returns the status with which to refuse
 * the request, or 0. */
guint hw_framing_inspect (const GString *input, gsize *head_length);
