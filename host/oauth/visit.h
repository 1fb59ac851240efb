/* One request to an endpoint that takes no bearer token. Its function runs on a worker. */
#pragma once

#include "oauth/oauth.h"

typedef struct HwVisit HwVisit;

typedef enum {
  HW_ANSWER_JSON, /* for a client */
  HW_ANSWER_PAGE, /* for a person; a POST must come from one of our pages */
} HwAnswerKind;

/* An error's code is OAuth's own, in lower case. Any other means that the server has a fault. */
typedef struct {
  const char *path;
  const char *methods;
  HwAnswerKind kind;
  gboolean (*func) (HwVisit *visit, GError **error);
} HwEndpoint;

/* Decoded names and values, in turn. */
typedef GPtrArray HwFields;

struct HwVisit {
  HwHttpExchange *exchange;
  const HwEndpoint *endpoint;
  HwServer *server;
  const HwOAuth *oauth;
  char *base;
  const char *raw_query; /* never NULL */
  HwFields *query;
  HwFields *form;
  gboolean posted;

  guint status;
  GString *body;
};

void hw_visit_serve (HwHttpExchange *exchange, const HwEndpoint *endpoint);
/* NULL if the field is absent or empty. Only a name that ends in [] can be there twice. */
const char *hw_fields_get (const HwFields *fields, const char *name);
gboolean hw_fields_have (const HwFields *fields, const char *name, const char *value);
gboolean hw_visit_has_header (const HwVisit *visit, const char *name, const char *value);
/* Takes @body. */
void hw_visit_answer (HwVisit *visit, guint status, HwJson *body);
void hw_visit_redirect (HwVisit *visit, const char *url);
/* Escapes what could break out of a header, and leaves a well-formed URL or query as it is. */
char *hw_escape_loosely (const char *text);
gboolean hw_is_oauth_error (const GError *error);
