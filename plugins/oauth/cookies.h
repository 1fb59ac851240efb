/* The cookies that carry a browser's session. */
#pragma once

#include <howdah/howdah.h>

typedef enum {
  COOKIE_ACCOUNT,    /* Lax, since people arrive at the consent page from their client's site */
  COOKIE_FRONT_PAGE, /* Strict */
} Cookie;

/* Sets the cookie for the pages below @path. A NULL @session clears it. */
void cookie_set (Cookie cookie, HwRequest *request, const char *path, const char *session);
/* NULL if the browser has not sent the cookie. */
char *cookie_dup_session (Cookie cookie, HwRequest *request);
