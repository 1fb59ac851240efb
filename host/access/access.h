/* Who is calling, and through what kind of connection. Both are immutable once they are shared. */
#pragma once

#include "private/extension-private.h"

#define HW_LOCAL_CALLER "local"
#define HW_CODE_DENIED "MCP_REQUEST_DENIED"
#define HW_CODE_INVALID_TOKEN "INVALID_TOKEN"

/* Appends those of @scopes that the array @set lacks. */
void hw_scopes_add (HwJson *set, const HwJson *scopes);
gboolean hw_role_parse (const char *name, HwRole *role);
const char *hw_role_get_name (HwRole role);

typedef struct {
  HwJson *record; /* what the members below point into */
  const char *id;
  const char *name;
  const char *token_hash; /* NULL for the local user, and in a browser */
  HwRole role;
  const HwJson *scopes;   /* NULL for all that the role allows */
  const char *project_id; /* the only one within reach, or NULL for all */
  gboolean read_only;
  const HwJson *projects; /* the ids of those within reach, or NULL for all */
  const char *member_id;  /* the person behind the token, if there is one */
  const char *maker_id;   /* the member who made the token, if their rights bound it */
  const char *email;
  gboolean is_installation; /* its token came from a consent, so its client can ask for more */
  const HwJson *features;   /* NULL for all that are loaded */
  const char *approved_parameters; /* of an installation's URL, or NULL until they are known */
  gint64 expires_at;               /* as g_get_real_time() counts */
} HwCaller;

/* Takes a row of find-caller.sql or of find-member.sql. */
HwCaller *hw_caller_new_for_token (HwJson *record);
HwCaller *hw_caller_new_local (void);
HwCaller *hw_caller_ref (HwCaller *caller);
void hw_caller_unref (HwCaller *caller);
gboolean hw_caller_reaches (const HwCaller *caller, const char *project_id);
gboolean hw_fail_invalid_token (GError **error);

struct HwView {
  HwCaller *caller;
  char *project_id; /* NULL in multi-project mode */
  gboolean read_only;
  GStrv features; /* NULL for all that are loaded */
  gboolean compact;
  gboolean operator_actions;
  gboolean remote; /* it came over HTTP */
};

/* Takes @caller, and starts from its limits. */
HwView *hw_view_new (HwCaller *caller);
/* Leaves the view only those of its features that are among @features. */
void hw_view_limit_features (HwView *view, const char *const *features);
HwView *hw_view_ref (const HwView *view);
void hw_view_unref (HwView *view);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCaller, hw_caller_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwView, hw_view_unref)
