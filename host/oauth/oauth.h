/* The authorization server, and the pages on which people sign in and consent. */
#pragma once

#include "wire/exchange.h"

#define HW_AUTHORIZE_PATH "/account/authorize"
#define HW_TOKEN_PATH "/oauth/token"
#define HW_REGISTER_PATH "/oauth/register"
#define HW_REVOKE_PATH "/oauth/revoke"
#define HW_RESOURCE_METADATA_PATH "/.well-known/oauth-protected-resource"
#define HW_SERVER_METADATA_PATH "/.well-known/oauth-authorization-server"

typedef struct HwDocuments HwDocuments;

struct HwOAuth {
  /* [oauth] */
  guint access_token_lifetime;
  guint refresh_token_lifetime;
  guint refresh_grace;
  gboolean dynamic_registration;
  GStrv redirect_schemes;
  GStrv private_hosts;
  char *ca_file;

  HwJson *scopes; /* those of the loaded tools that MCP offers */
  HwDocuments *documents;
};

HwOAuth *hw_oauth_new (HwServer *server, GError **error);
void hw_oauth_free (HwOAuth *oauth);
gboolean hw_oauth_has_path (const char *path);
/* FALSE if @path is not one of its own. */
gboolean hw_oauth_serve (HwHttpExchange *exchange, const char *path);
/* Adds the WWW-Authenticate header. @problem is RFC 6750's error or NULL; NULL @scopes are all. */
void hw_oauth_challenge (HwHttpExchange *exchange, const char *problem, const char *scopes);
