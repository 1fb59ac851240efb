/* One request to an endpoint, on a worker. */
#pragma once

#include "fields.h"
#include "oauth.h"

typedef enum {
  STATUS_OK = 200,
  STATUS_CREATED = 201,
  STATUS_SEE_OTHER = 303,
  STATUS_BAD_REQUEST = 400,
  STATUS_UNAUTHORIZED = 401,
  STATUS_FORBIDDEN = 403,
  STATUS_UNAVAILABLE = 503,
} Status;

typedef enum {
  ANSWER_JSON, /* for a client */
  ANSWER_PAGE, /* for a person; a POST must come from one of our pages */
} AnswerKind;

typedef struct Request Request;

/* @serve either answers or fails. An error's code is OAuth's own, in lower case; any other means
 * that the server has a fault. */
typedef struct {
  HwSignInRoute route;
  AnswerKind kind;
  const char *path;
  gboolean (*serve) (Request *request, GError **error);
} Endpoint;

struct Request {
  HwRequest *http;
  const Endpoint *endpoint;
  const OAuth *oauth;
  const char *base;      /* the server's URL, as this client knows it */
  const char *raw_query; /* never NULL */
  Fields *query;
  Fields *form;
  gboolean posted;
};

void request_serve (const OAuth *oauth, const Endpoint *endpoint, HwRequest *http);
/* With a NULL @value, whether the header is absent. */
gboolean request_has_header (const Request *request, const char *name, const char *value);
void request_respond_json (Request *request, Status status, const HwJson *body);
void request_respond_empty (Request *request, Status status);
void request_redirect (Request *request, const char *url);
