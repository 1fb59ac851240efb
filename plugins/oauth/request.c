/* Reads a request's parameters, runs its endpoint, and turns an error into an answer. */
#include "request.h"
#include "page.h"
#include "urls.h"

#include <glib/gi18n-lib.h>

/* Enough for a consent to thousands of projects. */
#define MAX_PAGE_BODY_BYTES 262144
#define MAX_CLIENT_BODY_BYTES 16384

gboolean
request_has_header (const Request *request, const char *name, const char *value)
{
  return g_strcmp0 (hw_request_get_header (request->http, name), value) == 0;
}

/* Stricter than the host's check of every request, which lets in pages on other local ports. */
static gboolean
check_origin (const Request *request, GError **error)
{
  g_autofree char *origin = url_dup_origin (request->base);

  if (request_has_header (request, "Origin", origin)
      || request_has_header (request, "Origin", NULL))
    return TRUE;
  return hw_fail (error, "access_denied", NULL, "the form was not sent from a page at %s",
                  request->base);
}

static gboolean
has_form (const Request *request)
{
  const char *header = hw_request_get_header (request->http, "Content-Type") ?: "";
  g_autofree char *type = g_strstrip (g_strndup (header, strcspn (header, ";")));

  return g_ascii_strcasecmp (type, "application/x-www-form-urlencoded") == 0;
}

static gboolean
read_parameters (Request *request, GError **error)
{
  gsize size;
  const char *body = g_bytes_get_data (hw_request_get_body (request->http), &size);
  gboolean is_page = request->endpoint->kind == ANSWER_PAGE;
  gsize limit = is_page ? MAX_PAGE_BODY_BYTES : MAX_CLIENT_BODY_BYTES;

  if (size > limit)
    return hw_fail (error, "invalid_request", NULL, "the body is larger than %zu KiB",
                    limit / 1024);
  if (is_page && !fields_parse (request->query, request->raw_query, -1, error))
    return FALSE;
  if (is_page && request->posted && !check_origin (request, error))
    return FALSE;
  if (size == 0 || !has_form (request))
    return TRUE;
  return fields_parse (request->form, body, (gssize) size, error);
}

void
request_respond_json (Request *request, Status status, const HwJson *body)
{
  g_autofree char *text = hw_json_to_string (body, HW_JSON_COMPACT);

  hw_request_respond (request->http, status, "application/json", text, -1);
}

void
request_respond_empty (Request *request, Status status)
{
  hw_request_respond (request->http, status, NULL, "", 0);
}

void
request_redirect (Request *request, const char *url)
{
  g_autofree char *location = url_escape_loosely (url);

  hw_request_add_header (request->http, "Location", location);
  request_respond_empty (request, STATUS_SEE_OTHER);
}

static void
respond_error (Request *request, Status status, const char *code, const char *description,
               const char *hint)
{
  g_autoptr (HwJson) body = hw_json_new_object ();

  hw_json_set_string (body, "error", code);
  hw_json_set_string (body, "error_description", description);
  hw_json_set_string (body, "hint", hint);
  if (request->endpoint->kind == ANSWER_PAGE)
    page_show (request, status, "error.html", body);
  else
    request_respond_json (request, status, body);
}

/* The cause names hosts and paths, and we do not know who is asking. */
static void
respond_fault (Request *request, const GError *error)
{
  if (!hw_error_is (error, HW_CODE_UNAVAILABLE))
    g_warning (_ ("a request to %s failed: %s"), request->endpoint->path, error->message);
  respond_error (request, STATUS_UNAVAILABLE, "temporarily_unavailable",
                 "the server cannot use its store or its key file",
                 "Try again shortly; if it persists, the operator should run howdah doctor.");
}

static void
respond_refusal (Request *request, const GError *error)
{
  Status status = hw_error_is (error, "access_denied") ? STATUS_FORBIDDEN : STATUS_BAD_REQUEST;

  if (request->endpoint->kind == ANSWER_JSON && hw_error_is (error, "invalid_client")
      && !request_has_header (request, "Authorization", NULL)) {
    hw_request_add_header (request->http, "WWW-Authenticate", "Basic realm=\"howdah\"");
    status = STATUS_UNAUTHORIZED;
  }
  respond_error (request, status, hw_error_get_code (error), error->message,
                 hw_error_get_hint (error));
}

static gboolean
run_endpoint (Request *request, GError **error)
{
  if (!read_parameters (request, error))
    return FALSE;
  return request->endpoint->serve (request, error);
}

void
request_serve (const OAuth *oauth, const Endpoint *endpoint, HwRequest *http)
{
  g_autoptr (Fields) query = fields_new ();
  g_autoptr (Fields) form = fields_new ();
  g_autoptr (GError) error = NULL;
  Request request = {
    .http = http,
    .endpoint = endpoint,
    .oauth = oauth,
    .base = hw_request_get_base_url (http),
    .raw_query = hw_request_get_query (http) ?: "",
    .query = query,
    .form = form,
    .posted = strcmp (hw_request_get_method (http), "POST") == 0,
  };

  hw_request_add_header (http, "Cache-Control", "no-store");
  if (run_endpoint (&request, &error))
    return;
  if (g_ascii_islower (*hw_error_get_code (error)))
    respond_refusal (&request, error);
  else
    respond_fault (&request, error);
}
