/* The people who may sign in and hold tokens. Each is described as {id, name, email?, role,
 * all_projects, projects?, created_at}. */
#pragma once

#include "app/server.h"

/* In a change, NULL leaves a value as it is. */
typedef struct {
  const char *email;
  const char *role;
  const char *projects; /* ids, separated by spaces */
  gboolean all_projects;
} HwMemberRights;

HwJson *hw_members_list (HwServer *server, GError **error);
HwJson *hw_members_find (HwServer *server, const char *id_or_name, GError **error);
HwJson *hw_members_add (HwServer *server, const char *name, const HwMemberRights *rights,
                        GError **error);
HwJson *hw_members_change (HwServer *server, const char *id, const HwMemberRights *rights,
                           GError **error);
/* The member's tokens, installations and browser sessions end with them. */
gboolean hw_members_remove (HwServer *server, const char *id, GError **error);
