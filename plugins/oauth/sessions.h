/* One-time links and the browser sessions that they open, as the store keeps them: by hash. */
#pragma once

#include "oauth.h"

#define LINK_MINUTES 15
#define SESSION_SECONDS 43200

typedef enum {
  SECRET_LINK,
  SECRET_SESSION,
} SecretKind;

typedef struct {
  char *id;
  char *name;
  char *role;
  char *form_token; /* what a page of ours sends back to show that it is ours */
} Member;

void member_free (Member *member);
/* The values for a page. */
HwJson *member_to_json (const Member *member);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Member, member_free)

/* Returns {url, expires_at}. @maker_id is the caller who asks for it. */
HwJson *sessions_make_link (const OAuth *oauth, const char *base, const char *member_id,
                            const char *maker_id, GError **error);
/* Sets *member, to NULL if @secret is NULL or is no live link or session. */
gboolean sessions_find (const OAuth *oauth, SecretKind kind, const char *secret, Member **member,
                        GError **error);
/* Uses a link up. Sets *session to the new session's secret, or to NULL if the link is not live. */
gboolean sessions_open (const OAuth *oauth, const char *link, char **session, GError **error);
gboolean sessions_end (const OAuth *oauth, const char *session, GError **error);
/* Also the links that are still unused. */
gboolean sessions_end_all (const OAuth *oauth, const char *member_id, GError **error);
