/* What the files of the clients plugin share. */
#pragma once

#include <howdah/admin.h>
#include <howdah/clients.h>
#include <howdah/howdah.h>

#include <glib/gi18n-lib.h>

/* What a client's configuration calls Howdah. */
#define SERVER_NAME "howdah"

/* dialects.c */

/* How one MCP client spells its configuration. */
typedef struct {
  const char *name;
  const char *file;
  const char *servers_key;
  const char *url_key; /* NULL if its file takes only commands */
  const char *headers_key;
  gboolean typed;
  gboolean toml;
} Dialect;

const Dialect *dialect_find (const char *name, GError **error);
/* The one that most clients understand. */
const Dialect *dialect_get_common (void);
/* Adds Howdah's entry to an empty @configuration, and returns that entry. */
HwJson *dialect_add_entry (const Dialect *dialect, HwJson *configuration, gboolean over_http);
void dialect_set_token (const Dialect *dialect, HwJson *entry, const char *token);
char *dialect_format (const Dialect *dialect, const HwJson *configuration);

/* connect.c */

void add_connect_command (HwPlugin *plugin);

/* plugin.c */

/* What makes tokens. Fails if the operator has left that plugin out. */
const HwAdminInterface *require_admin (HwPlugin *plugin, GError **error);
