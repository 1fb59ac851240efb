/* The authorization endpoint. */
#pragma once

#include "doors/http/parameters.h"
#include "oauth/visit.h"

/* A client's request, once checked. The consent form posts it back, so nothing is kept between. */
typedef struct {
  HwJson *member;
  HwJson *client;
  const char *client_id;
  const char *redirect_uri;
  const char *code_challenge;
  const char *scope; /* NULL if the client named none */
  HwConnectionParameters url;
} HwAuthorization;

gboolean hw_authorize (HwVisit *visit, GError **error);
