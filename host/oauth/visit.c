/* Carries a request to a worker and its answer back. In between, the worker is alone with
 * its headers. */
#include "oauth/visit.h"
#include "oauth/page.h"
#include "wire/address.h"

#include <glib/gi18n-lib.h>

/* Enough for a consent to thousands of projects. */
#define MAX_PAGE_BODY_BYTES 262144
#define MAX_CLIENT_BODY_BYTES 16384
#define MAX_NAMES 64

const char *
hw_fields_get (const HwFields *fields, const char *name)
{
  for (guint i = 0; i < fields->len; i += 2)
    if (strcmp (fields->pdata[i], name) == 0 && *(const char *) fields->pdata[i + 1] != '\0')
      return fields->pdata[i + 1];
  return NULL;
}

gboolean
hw_fields_have (const HwFields *fields, const char *name, const char *value)
{
  for (guint i = 0; i < fields->len; i += 2)
    if (strcmp (fields->pdata[i], name) == 0 && strcmp (fields->pdata[i + 1], value) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
read_fields (HwFields *fields, const char *text, gssize length, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GUriParamsIter pairs;
  char *name, *value;
  guint names = 0;

  g_uri_params_iter_init (&pairs, text, length, "&", G_URI_PARAMS_WWW_FORM);
  while (g_uri_params_iter_next (&pairs, &name, &value, &failure)) {
    gboolean surplus = !g_str_has_suffix (name, "[]")
                       && (++names > MAX_NAMES || hw_fields_get (fields, name) != NULL);

    g_ptr_array_add (fields, name);
    g_ptr_array_add (fields, value);
    if (surplus)
      return hw_fail (error, "invalid_request", NULL,
                      "a parameter is given twice, or there are too many");
  }
  return failure == NULL
         || hw_fail (error, "invalid_request", NULL,
                     "the parameters are not name=value pairs in percent-encoded UTF-8");
}

gboolean
hw_visit_has_header (const HwVisit *visit, const char *name, const char *value)
{
  return g_strcmp0 (hw_exchange_get_header (visit->exchange, name), value) == 0;
}

/* Stricter than the check for every request, which lets in pages on other local ports. */
static gboolean
check_sender (const HwVisit *visit, GError **error)
{
  g_autoptr (GUri) base = g_uri_parse (visit->base, G_URI_FLAGS_ENCODED, NULL);
  g_autofree char *origin = base != NULL ? hw_address_dup_origin (base) : NULL;

  return hw_visit_has_header (visit, "Origin", origin)
         || hw_visit_has_header (visit, "Origin", NULL)
         || hw_fail (error, "access_denied", NULL, "the form was not sent from a page at %s",
                     visit->base);
}

static gboolean
read_request (HwVisit *visit, GError **error)
{
  const GString *body = visit->exchange->request.body;
  const char *type = soup_message_headers_get_content_type (visit->exchange->request.headers, NULL);
  gboolean is_page = visit->endpoint->kind == HW_ANSWER_PAGE;
  int limit = is_page ? MAX_PAGE_BODY_BYTES : MAX_CLIENT_BODY_BYTES;

  if (body->len > (gsize) limit)
    return hw_fail (error, "invalid_request", NULL, "the body is larger than %d KiB", limit / 1024);
  if (is_page
      && (!read_fields (visit->query, visit->raw_query, -1, error)
          || (visit->posted && !check_sender (visit, error))))
    return FALSE;
  return body->len == 0 || type == NULL
         || g_ascii_strcasecmp (type, SOUP_FORM_MIME_TYPE_URLENCODED) != 0
         || read_fields (visit->form, body->str, (gssize) body->len, error);
}

void
hw_visit_answer (HwVisit *visit, guint status, HwJson *body)
{
  visit->status = status;
  hw_exchange_set_header (visit->exchange, "Content-Type", "application/json");
  hw_json_write (body, HW_JSON_COMPACT, visit->body);
  hw_json_free (body);
}

char *
hw_escape_loosely (const char *text)
{
  return g_uri_escape_string (text, "%:/?[]@" G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS, FALSE);
}

void
hw_visit_redirect (HwVisit *visit, const char *url)
{
  g_autofree char *location = hw_escape_loosely (url);

  visit->status = SOUP_STATUS_SEE_OTHER;
  hw_exchange_set_header (visit->exchange, "Location", location);
}

gboolean
hw_is_oauth_error (const GError *error)
{
  return g_ascii_islower (*hw_error_get_code (error));
}

/* Another error's cause names hosts and paths, and we do not know who is asking. */
static void
answer_error (HwVisit *visit, const GError *error)
{
  gboolean ours = !hw_is_oauth_error (error);
  guint status = ours                                   ? SOUP_STATUS_SERVICE_UNAVAILABLE
                 : hw_error_is (error, "access_denied") ? SOUP_STATUS_FORBIDDEN
                                                        : SOUP_STATUS_BAD_REQUEST;
  HwJson *body = hw_json_new_object ();

  if (ours && !hw_error_is (error, HW_CODE_UNAVAILABLE))
    g_warning (_ ("a request to %s failed: %s"), visit->endpoint->path, error->message);
  hw_json_set_string (body, "error", ours ? "temporarily_unavailable" : hw_error_get_code (error));
  hw_json_set_string (body, "error_description",
                      ours ? "the server cannot use its store or its key file" : error->message);
  hw_json_set_string (
      body, "hint",
      ours ? "Try again shortly; if it persists, the operator should run howdah doctor."
           : hw_error_get_hint (error));
  if (visit->endpoint->kind == HW_ANSWER_PAGE) {
    hw_page_show (visit, status, "error.html", body);
  } else if (hw_error_is (error, "invalid_client")
             && !hw_visit_has_header (visit, "Authorization", NULL)) {
    hw_exchange_set_header (visit->exchange, "WWW-Authenticate", "Basic realm=\"howdah\"");
    hw_visit_answer (visit, SOUP_STATUS_UNAUTHORIZED, body);
  } else {
    hw_visit_answer (visit, status, body);
  }
}

static void
run (gpointer data)
{
  HwVisit *visit = data;
  g_autoptr (GError) error = NULL;

  if (!read_request (visit, &error) || !visit->endpoint->func (visit, &error))
    answer_error (visit, error);
}

static void
free_visit (HwVisit *visit)
{
  g_free (visit->base);
  g_ptr_array_unref (visit->query);
  g_ptr_array_unref (visit->form);
  g_string_free (visit->body, TRUE);
  g_free (visit);
}

static void
respond (gpointer data)
{
  HwVisit *visit = data;

  hw_exchange_set_header (visit->exchange, "Cache-Control", "no-store");
  hw_exchange_set_header (visit->exchange, "X-Content-Type-Options", "nosniff");
  hw_exchange_respond (visit->exchange, visit->status,
                       g_bytes_new (visit->body->str, visit->body->len));
  free_visit (visit);
}

void
hw_visit_serve (HwHttpExchange *exchange, const HwEndpoint *endpoint)
{
  HwVisit *visit;

  if (!soup_header_contains (endpoint->methods, exchange->request.method)) {
    hw_exchange_refuse_method (exchange, endpoint->methods);
    return;
  }
  visit = g_new (HwVisit, 1);
  *visit = (HwVisit){
    .exchange = exchange,
    .endpoint = endpoint,
    .server = exchange->http->server,
    .oauth = exchange->http->oauth,
    .base = hw_exchange_dup_base (exchange),
    .raw_query = g_uri_get_query (exchange->request.uri) ?: "",
    .query = g_ptr_array_new_with_free_func (g_free),
    .form = g_ptr_array_new_with_free_func (g_free),
    .posted = hw_exchange_has_method (exchange, "POST"),
    .status = SOUP_STATUS_OK,
    .body = g_string_new (NULL),
  };
  /* Anyone can send these, so they share no lane with callers' look-ups; and a page may wait for a
   * client's document, which a refresh should not. */
  if (!hw_exchange_submit (exchange, endpoint->kind == HW_ANSWER_PAGE ? "sign-in pages" : "OAuth",
                           run, respond, visit))
    free_visit (visit);
}
