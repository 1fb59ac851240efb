/* A client for HTTP and HTTPS. It blocks, so use it on a worker. It never follows a redirect. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwHttpRequest:
 * @url: an http or https URL
 * @method: (nullable): by default GET, or POST if there is a @body
 * @headers: (nullable): names and values in turn, up to a NULL name. A header whose value is NULL
 *   or empty is left out.
 * @bearer_token: (nullable): a token for the Authorization header
 * @body: (nullable): what to send
 * @body_length: the length of @body in bytes, or 0 if it is text that ends in NUL
 * @max_bytes: the most that the response's body may hold once it is decoded; 0 stands for 1 MiB
 * @timeout_seconds: how long the whole request may take; 0 stands for 30 seconds
 * @cancel_grace_seconds: how long it may go on after it is cancelled. Set this when an unknown
 *   outcome is worse than a short wait.
 * @accept_gzip: whether the server may compress the response
 * @public_only: whether to refuse the addresses of this machine and of private networks. Set this
 *   when a stranger chose @url. No proxy is used then.
 * @proxy: (nullable): the URL of a proxy, or "" for none. By default, the environment decides.
 * @connect_to: (nullable): the HOST:PORT to connect to, if that is not the one in @url. The
 *   server's certificate must still have the name in @url.
 * @ca_file: (nullable): a PEM file of authorities to trust beside the system's
 * @ca_pem: (nullable): the only authorities to trust, as PEM text
 * @insecure: whether to accept any certificate from the server
 * @certificate_pem: (nullable): the client's own certificate
 * @key_pem: (nullable): the key of that certificate, which must not be encrypted
 *
 * What to send. Set the members that you need by name, and leave the others zero.
 *
 * Since: 1.2
 */
typedef struct {
  const char *url;
  const char *method;
  const char *const *headers;
  const char *bearer_token;
  const char *body;
  gsize body_length;

  gsize max_bytes;
  guint timeout_seconds;
  guint cancel_grace_seconds;
  gboolean accept_gzip;

  gboolean public_only;
  const char *proxy;
  const char *connect_to;

  const char *ca_file;
  const char *ca_pem;
  gboolean insecure;
  const char *certificate_pem;
  const char *key_pem;

  /*< private >*/
  gpointer padding[8];
} HwHttpRequest;

/**
 * HwHttpFailure:
 * @HW_HTTP_FAILURE_NONE: a whole response has arrived
 * @HW_HTTP_FAILURE_OTHER: the network failed, time ran out, or the request was cancelled
 * @HW_HTTP_FAILURE_NOT_PUBLIC: `public_only` has refused the server's address
 * @HW_HTTP_FAILURE_TOO_LARGE: the body is larger than `max_bytes`
 * @HW_HTTP_FAILURE_SERVER_CERTIFICATE: the server's certificate could not be verified
 * @HW_HTTP_FAILURE_CLIENT_CERTIFICATE: the client's certificate or key cannot be used
 *
 * Why a request has no whole response.
 *
 * Since: 1.2
 */
typedef enum {
  HW_HTTP_FAILURE_NONE,
  HW_HTTP_FAILURE_OTHER,
  HW_HTTP_FAILURE_NOT_PUBLIC,
  HW_HTTP_FAILURE_TOO_LARGE,
  HW_HTTP_FAILURE_SERVER_CERTIFICATE,
  HW_HTTP_FAILURE_CLIENT_CERTIFICATE,
} HwHttpFailure;

/**
 * HwHttpResponse:
 * @status: the HTTP status, or 0 if none has arrived
 * @headers: (element-type utf8 utf8): the headers by their lower-case names, with repeats joined
 * @body: as much of the body as has arrived
 * @retry_seconds: how long Retry-After asks you to wait, or 0
 * @fresh_seconds: how long the response may be cached, or -1 if the server does not say
 * @sent: whether the server may have received the request, even though it failed
 * @failure: why it failed
 * @diagnosis: (nullable): the failure in full. Unlike the error, it can name hosts and files.
 *
 * What came of a request. Declare it as `g_auto (HwHttpResponse) response = { 0 }`.
 *
 * Since: 1.2
 */
typedef struct {
  guint status;
  GHashTable *headers;
  GString *body;
  gint64 retry_seconds;
  gint64 fresh_seconds;

  gboolean sent;
  HwHttpFailure failure;
  char *diagnosis;

  /*< private >*/
  gpointer padding[4];
} HwHttpResponse;

/**
 * HwHttpSession:
 *
 * Keeps connections open from one request to the next.
 *
 * Since: 1.2
 */
typedef struct HwHttpSession HwHttpSession;

/**
 * hw_http_send:
 * @session: (nullable): a session, or NULL to use a connection for this request alone
 * @request: what to send
 * @response: (out caller-allocates): a zeroed or used response, which is filled in on failure too
 * @cancellable: (nullable): ends the request within about a second
 * @error: gets %HW_CODE_UNAVAILABLE, unless the request was cancelled
 *
 * Sends a request and waits for the response. A request with a body is sent at most once.
 *
 * Returns: whether a whole response has arrived, whatever its status
 * Since: 1.2
 */
HW_API gboolean hw_http_send (HwHttpSession *session, const HwHttpRequest *request,
                              HwHttpResponse *response, GCancellable *cancellable, GError **error);

/**
 * hw_http_response_clear:
 * @response: a response
 *
 * Frees what @response holds, and zeroes it.
 *
 * Since: 1.2
 */
HW_API void hw_http_response_clear (HwHttpResponse *response);

/**
 * hw_http_session_new:
 *
 * Makes a session for several requests in a row.
 *
 * Returns: (transfer full): a session, which has no connection yet
 * Since: 1.2
 */
HW_API HwHttpSession *hw_http_session_new (void);

/**
 * hw_http_session_free:
 * @session: (transfer full) (nullable): a session
 *
 * Closes the session's connections.
 *
 * Since: 1.2
 */
HW_API void hw_http_session_free (HwHttpSession *session);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwHttpResponse, hw_http_response_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHttpSession, hw_http_session_free)

G_END_DECLS
