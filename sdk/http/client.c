/* Sends a request with libcurl. */
#include "freshness.h"
#include "libcurl.h"
#include "public-address.h"

#include <howdah/error.h>
#include <howdah/http.h>

#define CONNECT_SECONDS 10L
#define DEFAULT_TIMEOUT_SECONDS 30
#define DEFAULT_MAX_BYTES ((gsize) 1024 * 1024)

struct HwHttpSession {
  const HwCurl *curl; /* these two are NULL until the first request */
  CURL *handle;
};

typedef struct {
  const HwCurl *curl;
  CURL *handle;
  const HwHttpRequest *request;
  HwHttpResponse *response;
  GCancellable *cancellable;
  gint64 cancelled_at;
  gboolean refused_address;
  struct curl_slist *headers;
  struct curl_slist *route;
  char diagnosis[CURL_ERROR_SIZE];
} Transfer;

#define SET(transfer, option, value)                                                               \
  (transfer)->curl->easy_setopt ((transfer)->handle, CURLOPT_##option, value)

HwHttpSession *
hw_http_session_new (void)
{
  return g_new0 (HwHttpSession, 1);
}

void
hw_http_session_free (HwHttpSession *session)
{
  if (session != NULL && session->handle != NULL)
    session->curl->easy_cleanup (session->handle);
  g_free (session);
}

static gboolean
start_session (HwHttpSession *session, GError **error)
{
  if (session->handle != NULL)
    return TRUE;
  session->curl = hw_curl_load (error);
  if (session->curl == NULL)
    return FALSE;
  session->handle = session->curl->easy_init ();
  if (session->handle == NULL)
    return hw_fail (error, HW_CODE_UNAVAILABLE, NULL, "libcurl cannot start");
  return TRUE;
}

void
hw_http_response_clear (HwHttpResponse *response)
{
  g_clear_pointer (&response->headers, g_hash_table_unref);
  if (response->body != NULL)
    g_string_free (response->body, TRUE);
  g_free (response->diagnosis);
  *response = (HwHttpResponse){ 0 };
}

/* Each address is checked as its socket is opened, so a name cannot resolve to one thing for the
 * check and to another for the connection. */
static curl_socket_t
open_public_socket (void *data, G_GNUC_UNUSED curlsocktype purpose, struct curl_sockaddr *target)
{
  Transfer *transfer = data;
  g_autoptr (GSocketAddress) address =
      g_socket_address_new_from_native (&target->addr, target->addrlen);

  if (G_IS_INET_SOCKET_ADDRESS (address)
      && hw_is_public_address (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address))))
    return socket (target->family, target->socktype | SOCK_CLOEXEC, target->protocol);
  transfer->refused_address = TRUE;
  return CURL_SOCKET_BAD;
}

static int
note_sending (void *data, G_GNUC_UNUSED char *peer, G_GNUC_UNUSED char *own,
              G_GNUC_UNUSED int peer_port, G_GNUC_UNUSED int own_port)
{
  ((Transfer *) data)->response->sent = TRUE;
  return CURL_PREREQFUNC_OK;
}

static size_t
take_bytes (char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *data)
{
  const Transfer *transfer = data;
  GString *body = transfer->response->body;

  if (body->len + count > (transfer->request->max_bytes ?: DEFAULT_MAX_BYTES))
    return 0;
  g_string_append_len (body, bytes, (gssize) count);
  return count;
}

static int
should_abort (void *data, G_GNUC_UNUSED curl_off_t expected, G_GNUC_UNUSED curl_off_t received,
              G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
  Transfer *transfer = data;
  gint64 now = g_get_monotonic_time ();

  if (!g_cancellable_is_cancelled (transfer->cancellable))
    return FALSE;
  if (transfer->cancelled_at == 0)
    transfer->cancelled_at = now;
  return now - transfer->cancelled_at
         >= transfer->request->cancel_grace_seconds * G_TIME_SPAN_SECOND;
}

static void
add_header (Transfer *transfer, const char *name, const char *prefix, const char *value)
{
  g_autofree char *line = NULL;

  if (value == NULL || *value == '\0')
    return;
  /* No value can begin another line. */
  line = g_strdelimit (g_strconcat (name, ": ", prefix, value, NULL), "\r\n", ' ');
  transfer->headers = transfer->curl->slist_append (transfer->headers, line);
}

static void
set_message (Transfer *transfer)
{
  const HwHttpRequest *request = transfer->request;

  /* Without this, libcurl waits for the server's leave before it sends a large body. */
  transfer->headers = transfer->curl->slist_append (NULL, "Expect:");
  for (const char *const *pair = request->headers; pair != NULL && *pair != NULL; pair += 2)
    add_header (transfer, pair[0], "", pair[1]);
  add_header (transfer, "Authorization", "Bearer ", request->bearer_token);

  SET (transfer, URL, request->url);
  SET (transfer, PROTOCOLS_STR, "http,https");
  SET (transfer, CUSTOMREQUEST, request->method);
  SET (transfer, NOBODY, (long) (g_strcmp0 (request->method, "HEAD") == 0));
  SET (transfer, USERAGENT, "howdah/" HOWDAH_VERSION);
  SET (transfer, HTTPHEADER, transfer->headers);
  if (request->accept_gzip)
    SET (transfer, ACCEPT_ENCODING, "gzip");
  if (request->body != NULL) {
    SET (transfer, POSTFIELDS, request->body);
    SET (transfer, POSTFIELDSIZE_LARGE,
         (curl_off_t) (request->body_length ?: strlen (request->body)));
  }
}

static void
set_route (Transfer *transfer)
{
  const HwHttpRequest *request = transfer->request;
  /* A proxy would resolve the name itself, out of our sight. */
  const char *proxy = request->public_only ? "" : request->proxy;

  if (proxy != NULL) {
    SET (transfer, PROXY, proxy);
    SET (transfer, NOPROXY, "");
  }
  if (request->connect_to != NULL) {
    g_autofree char *route = g_strconcat ("::", request->connect_to, NULL);

    transfer->route = transfer->curl->slist_append (NULL, route);
    SET (transfer, CONNECT_TO, transfer->route);
  }
  if (request->public_only) {
    SET (transfer, OPENSOCKETFUNCTION, open_public_socket);
    SET (transfer, OPENSOCKETDATA, transfer);
  }
  /* libcurl sends again what a reused connection leaves unanswered, which could make a change
   * twice. And a connection that is already open has not had its address checked. */
  SET (transfer, FRESH_CONNECT, (long) (request->body != NULL || request->public_only));
}

static void
set_pem (Transfer *transfer, CURLoption option, const char *text)
{
  struct curl_blob blob = { (void *) text, strlen (text ?: ""), CURL_BLOB_COPY };

  if (text != NULL)
    transfer->curl->easy_setopt (transfer->handle, option, &blob);
}

static void
set_tls (Transfer *transfer)
{
  const HwHttpRequest *request = transfer->request;

  if (request->ca_pem != NULL) {
    set_pem (transfer, CURLOPT_CAINFO_BLOB, request->ca_pem);
    SET (transfer, CAINFO, NULL);
    SET (transfer, CAPATH, NULL);
  } else if (request->ca_file != NULL) {
    SET (transfer, CAINFO, request->ca_file);
  }
  if (request->insecure) {
    SET (transfer, SSL_VERIFYPEER, 0L);
    SET (transfer, SSL_VERIFYHOST, 0L);
  }
  set_pem (transfer, CURLOPT_SSLCERT_BLOB, request->certificate_pem);
  set_pem (transfer, CURLOPT_SSLKEY_BLOB, request->key_pem);
  /* Or OpenSSL would ask the terminal for the passphrase of an encrypted key. */
  SET (transfer, KEYPASSWD, "");
}

static void
set_supervision (Transfer *transfer)
{
  SET (transfer, NOSIGNAL, 1L);
  SET (transfer, CONNECTTIMEOUT, CONNECT_SECONDS);
  SET (transfer, TIMEOUT, (long) (transfer->request->timeout_seconds ?: DEFAULT_TIMEOUT_SECONDS));
  SET (transfer, ERRORBUFFER, transfer->diagnosis);
  SET (transfer, PREREQFUNCTION, note_sending);
  SET (transfer, PREREQDATA, transfer);
  SET (transfer, WRITEFUNCTION, take_bytes);
  SET (transfer, WRITEDATA, transfer);
  SET (transfer, XFERINFOFUNCTION, should_abort);
  SET (transfer, XFERINFODATA, transfer);
  SET (transfer, NOPROGRESS, 0L);
}

static void
read_headers (const Transfer *transfer, GHashTable *headers)
{
  const HwCurl *curl = transfer->curl;

  for (struct curl_header *header =
           curl->easy_nextheader (transfer->handle, CURLH_HEADER, -1, NULL);
       header != NULL;
       header = curl->easy_nextheader (transfer->handle, CURLH_HEADER, -1, header)) {
    char *name = g_ascii_strdown (header->name, -1);
    const char *earlier = g_hash_table_lookup (headers, name);
    g_autofree char *value = g_utf8_make_valid (header->value, -1);

    g_hash_table_insert (headers, name,
                         earlier != NULL ? g_strjoin (", ", earlier, value, NULL)
                                         : g_steal_pointer (&value));
  }
}

static gint64
read_fresh_seconds (const HwCurl *curl, GHashTable *headers)
{
  const char *expires = g_hash_table_lookup (headers, "expires");
  gint64 seconds = hw_read_freshness (g_hash_table_lookup (headers, "cache-control"),
                                      g_hash_table_lookup (headers, "age"));

  if (seconds >= 0 || expires == NULL || *expires == '\0')
    return seconds;
  seconds = curl->getdate (expires, NULL) - g_get_real_time () / G_USEC_PER_SEC;
  return MAX (seconds, 0);
}

static void
read_head (const Transfer *transfer)
{
  HwHttpResponse *response = transfer->response;
  curl_off_t retry_seconds = 0;
  long status = 0;

  transfer->curl->easy_getinfo (transfer->handle, CURLINFO_RESPONSE_CODE, &status);
  transfer->curl->easy_getinfo (transfer->handle, CURLINFO_RETRY_AFTER, &retry_seconds);
  read_headers (transfer, response->headers);
  response->status = (guint) status;
  response->retry_seconds = MAX (retry_seconds, 0);
  response->fresh_seconds = read_fresh_seconds (transfer->curl, response->headers);
}

static HwHttpFailure
classify (const Transfer *transfer, CURLcode outcome)
{
  switch (outcome) {
  case CURLE_OK:
    return HW_HTTP_FAILURE_NONE;
  case CURLE_COULDNT_CONNECT:
    return transfer->refused_address ? HW_HTTP_FAILURE_NOT_PUBLIC : HW_HTTP_FAILURE_OTHER;
  case CURLE_WRITE_ERROR:
    return HW_HTTP_FAILURE_TOO_LARGE;
  case CURLE_PEER_FAILED_VERIFICATION:
  case CURLE_SSL_CACERT_BADFILE:
    return HW_HTTP_FAILURE_SERVER_CERTIFICATE;
  case CURLE_SSL_CERTPROBLEM:
    return HW_HTTP_FAILURE_CLIENT_CERTIFICATE;
  default:
    return HW_HTTP_FAILURE_OTHER;
  }
}

static gboolean
fail_transfer (const Transfer *transfer, CURLcode outcome, GError **error)
{
  HwHttpResponse *response = transfer->response;
  const char *cause = transfer->curl->easy_strerror (outcome);

  response->diagnosis =
      g_utf8_make_valid (*transfer->diagnosis != '\0' ? transfer->diagnosis : cause, -1);
  if (g_cancellable_set_error_if_cancelled (transfer->cancellable, error))
    return FALSE;
  if (response->failure == HW_HTTP_FAILURE_NOT_PUBLIC)
    cause = "the server's address is not a public one";
  else if (response->failure == HW_HTTP_FAILURE_TOO_LARGE)
    cause = "the response is too large";
  return hw_fail (error, HW_CODE_UNAVAILABLE, NULL, "%s", cause);
}

static gboolean
perform (Transfer *transfer, GError **error)
{
  CURLcode outcome;

  set_message (transfer);
  set_route (transfer);
  set_tls (transfer);
  set_supervision (transfer);
  outcome = transfer->curl->easy_perform (transfer->handle);
  read_head (transfer);
  transfer->response->failure = classify (transfer, outcome);

  /* The handle keeps its connections, and forgets all that points into this transfer. */
  transfer->curl->easy_reset (transfer->handle);
  transfer->curl->slist_free_all (transfer->headers);
  transfer->curl->slist_free_all (transfer->route);
  if (outcome != CURLE_OK)
    return fail_transfer (transfer, outcome, error);
  return TRUE;
}

gboolean
hw_http_send (HwHttpSession *session, const HwHttpRequest *request, HwHttpResponse *response,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (HwHttpSession) own_session = NULL;
  Transfer transfer = { .request = request, .response = response, .cancellable = cancellable };

  g_return_val_if_fail (request->url != NULL, FALSE);

  hw_http_response_clear (response);
  response->headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  response->body = g_string_new (NULL);
  if (session == NULL) {
    own_session = hw_http_session_new ();
    session = own_session;
  }
  if (!start_session (session, error)) {
    response->failure = HW_HTTP_FAILURE_OTHER;
    response->diagnosis = g_strdup ("libcurl is missing or cannot start");
    return FALSE;
  }
  transfer.curl = session->curl;
  transfer.handle = session->handle;
  return perform (&transfer, error);
}
