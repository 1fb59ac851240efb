/* The cookies that carry a browser's session. @base is the server's URL as that browser knows it.
 */
#pragma once

#include <glib.h>

typedef enum {
  HW_COOKIE_ACCOUNT,    /* Lax, since people arrive at the consent page from their client's site */
  HW_COOKIE_FRONT_PAGE, /* Strict */
} HwCookie;

/* The value of a Set-Cookie header for the pages below @path. A NULL @session clears it. */
char *hw_cookie_format (HwCookie cookie, const char *base, const char *path, const char *session);
/* The session in a Cookie header. Either may be NULL. */
char *hw_cookie_dup (HwCookie cookie, const char *base, const char *header);
