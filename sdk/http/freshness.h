/* How long a response may be cached, by RFC 9111. */
#pragma once

#include <glib.h>

/* Takes the headers Cache-Control and Age, either of which may be NULL. Returns -1 if they set no
 * limit. */
gint64 hw_read_freshness (const char *cache_control, const char *age);
