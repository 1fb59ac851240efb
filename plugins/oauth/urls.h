/* Decisions about URLs: the server's own, and those to which a browser may be sent with a code. */
#pragma once

#include <glib.h>

/* Escapes what could break out of a header, and leaves a well-formed URL or query as it is. */
char *url_escape_loosely (const char *text);
/* Parses an absolute URL that every browser reads as we do, and that has no user or fragment. */
GUri *url_parse_strictly (const char *text);
/* As a browser writes it in the Origin header. NULL if @url is none. */
char *url_dup_origin (const char *url);
/* Whether both have one scheme and port, and either the same host or loopback's. */
gboolean url_is_same_server (GUri *first, GUri *second);

/* HTTPS, HTTP on loopback, or one of @schemes. */
gboolean redirect_is_usable (const char *text, char *const *schemes);
/* Exactly, but for the port on loopback, which a desktop client picks anew each time. */
gboolean redirect_matches (const char *registered, const char *asked);
