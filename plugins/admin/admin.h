/* What the files of the admin plugin share. */
#pragma once

#include <howdah/admin.h>
#include <howdah/howdah.h>

#include <glib/gi18n-lib.h>

/* How many random characters follow the letter that begins an id. */
#define ID_LENGTH 11

/* store.c */

/* All the rows of a query, as an array of objects. A fresh home has none, and is left as it is. */
HwJson *store_list (HwPlugin *plugin, const char *sql, gsize n_parameters,
                    const char *const *parameters, GError **error);

/* members.c */

/* In a change, NULL leaves a value as it is. */
typedef struct {
  const char *email;
  const char *role;
  char *projects; /* ids, separated by spaces */
  gboolean all_projects;
} MemberRights;

gboolean check_role (const char *role, GError **error);
HwJson *members_list (HwPlugin *plugin, GError **error);
HwJson *members_find (HwPlugin *plugin, const char *id_or_name, GError **error);
HwJson *members_add (HwPlugin *plugin, const char *name, const MemberRights *rights,
                     GError **error);
HwJson *members_change (HwPlugin *plugin, const char *id, const MemberRights *rights,
                        GError **error);
/* The member's tokens, installations and browser sessions end with them. */
gboolean members_remove (HwPlugin *plugin, const char *id, GError **error);

/* tokens.c */

typedef struct {
  const char *name;
  const char *role;      /* NULL to follow the member's */
  const char *member_id; /* whose rights bound the token's, or NULL */
  const char *scopes;    /* as they were typed, or NULL for all that the role allows */
  const char *project_id;
  gboolean read_only;
  const char *maker_id; /* a member, whose rights bound it too; or NULL for the local user */
  gboolean service;     /* it is free of its maker */
} TokenRights;

/* Returns {id, token, ...}: the one time that the token can be seen. */
HwJson *tokens_create (HwPlugin *plugin, const TokenRights *rights, GError **error);
char *tokens_dup_starter (HwPlugin *plugin, GError **error);
gboolean tokens_revoke (HwPlugin *plugin, const char *id, GError **error);

/* The commands. */

void add_approval_commands (HwPlugin *plugin);
void add_audit_command (HwPlugin *plugin);
void add_member_commands (HwPlugin *plugin);
void add_token_commands (HwPlugin *plugin);
