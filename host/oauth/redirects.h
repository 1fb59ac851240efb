/* The addresses to which a browser may be sent with a code. */
#pragma once

#include "oauth/oauth.h"

/* Parses an absolute URL that every browser reads as we do, and that has no user or fragment. */
GUri *hw_redirects_parse (const char *text);
/* HTTPS, HTTP on loopback, or a scheme of [oauth] redirect_schemes. */
gboolean hw_redirects_is_usable (const HwOAuth *oauth, const char *text);
/* Exactly, but for the port on loopback, which a desktop client picks anew each time. */
gboolean hw_redirects_match (const char *registered, const char *asked);
/* Where the address leads, in words for the consent page. */
HwJson *hw_redirects_describe (const char *text);
