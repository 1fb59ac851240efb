/* The authorization endpoint. */
#pragma once

#include "clients.h"
#include "sessions.h"

/* A client's request, once checked. The consent form posts it back, so nothing is kept between. */
typedef struct {
  Member *member;
  Client *client;
  const char *client_id;
  const char *redirect_uri;
  const char *code_challenge;
  const char *scope; /* NULL if the client named none */
  HwMcpQuery url;
} Authorization;

gboolean serve_authorization (Request *request, GError **error);
