/* What all the files of the oauth plugin share. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/sign-in.h>

#define ACCOUNT_PATH "/account"
#define AUTHORIZE_PATH ACCOUNT_PATH "/authorize"
#define SIGN_IN_PATH ACCOUNT_PATH "/sign-in"
#define SIGN_OUT_PATH ACCOUNT_PATH "/sign-out"
#define TOKEN_PATH "/oauth/token"
#define REGISTER_PATH "/oauth/register"
#define REVOKE_PATH "/oauth/revoke"
#define RESOURCE_METADATA_PATH "/.well-known/oauth-protected-resource"
#define SERVER_METADATA_PATH "/.well-known/oauth-authorization-server"

/* [oauth] */
typedef struct {
  guint access_token_lifetime;
  guint refresh_token_lifetime;
  guint refresh_grace;
  gboolean dynamic_registration;
  GStrv redirect_schemes;
  GStrv private_hosts;
  char *ca_file;
} Settings;

typedef struct DocumentCache DocumentCache;

typedef struct {
  HwSignInInterface interface;
  HwPlugin *plugin;
  HwHost *host;
  DocumentCache *documents;

  /* Only a host that listens has these. */
  const HwSignInServer *server;
  Settings settings;
} OAuth;
