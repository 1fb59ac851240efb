/* One-time links and the browser sessions that they open, as the store keeps them: by hash. */
#pragma once

#include "app/server.h"

#define HW_ACCOUNT_PATH "/account"
#define HW_SIGN_IN_PATH HW_ACCOUNT_PATH "/sign-in"
#define HW_SIGN_OUT_PATH HW_ACCOUNT_PATH "/sign-out"
#define HW_LINK_MINUTES 15
#define HW_SESSION_SECONDS 43200

typedef enum {
  HW_SIGN_IN_LINK,
  HW_SIGN_IN_SESSION,
} HwSignInKind;

/* Returns {url, expires_at}. @maker_id is the caller who asks for it. */
HwJson *hw_sessions_make_link (HwServer *server, const char *base, const char *member_id,
                               const char *maker_id, GError **error);
/* Sets *member to what hw_caller_new_for_token() takes, or to NULL if @secret is no live link or
 * session. */
gboolean hw_sessions_find (HwServer *server, HwSignInKind kind, const char *secret, HwJson **member,
                           GError **error);
/* Uses a link up. Sets *session to the new session's secret, or to NULL if the link is not live. */
gboolean hw_sessions_open (HwServer *server, const char *link, char **session, GError **error);
/* What a page of ours sends back to show that it is ours. @session and @sent may be NULL. */
char *hw_sessions_dup_token (const char *session);
gboolean hw_sessions_check_token (const char *session, const char *sent);
gboolean hw_sessions_end (HwServer *server, const char *session, GError **error);
/* Also the links that are still unused. */
gboolean hw_sessions_end_all (HwServer *server, const char *member_id, GError **error);
