/* Requests to one API server, with libcurl. Redirects are not followed. */
#include "kube.h"

#include <curl/curl.h>

#define CONNECT_SECONDS 10L
#define REQUEST_SECONDS 30L
#define MAX_ANSWER_BYTES ((gsize) 32 * 1024 * 1024)
#define MAX_MESSAGE_LENGTH 800
#define NAMES_ONLY "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

struct Client {
  CURL *curl;
  const HwJson *cluster, *user;
  CredentialCache *cache;
  GCancellable *cancellable;
  char *base_url, *address;
  gboolean secure;
  struct curl_slist *route;
  Credentials credentials;
  GString *answer;
  char complaint[CURL_ERROR_SIZE];
};

void
client_free (Client *client)
{
  curl_easy_cleanup (client->curl);
  curl_slist_free_all (client->route);
  credentials_clear (&client->credentials);
  g_string_free (client->answer, TRUE);
  g_free (client->base_url);
  g_free (client->address);
  g_free (client);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Client, client_free)

static size_t
take_bytes (char *bytes, G_GNUC_UNUSED size_t size, size_t count, void *data)
{
  return g_string_append_len (data, bytes, (gssize) count)->len <= MAX_ANSWER_BYTES ? count : 0;
}

static int
heed_cancellation (void *data, G_GNUC_UNUSED curl_off_t expected, G_GNUC_UNUSED curl_off_t received,
                   G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
  return g_cancellable_is_cancelled (data);
}

static void
set_pem (CURL *curl, CURLoption option, char *text)
{
  struct curl_blob blob = { text, strlen (text ?: ""), CURL_BLOB_COPY };

  curl_easy_setopt (curl, option, text != NULL ? &blob : NULL);
}

/* To verify another name than the server's, libcurl is given that name and a route to the server.
 */
static gboolean
locate (Client *client, GError **error)
{
  const char *name = hw_json_get_string (client->cluster, "tls-server-name") ?: "";
  const char *proxy = hw_json_get_string (client->cluster, "proxy-url") ?: "";
  g_autoptr (GUri) uri =
      g_uri_parse (hw_json_get_string (client->cluster, "server") ?: "", G_URI_FLAGS_ENCODED, NULL);
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;
  g_autofree char *route = NULL;
  int port;

  if (host == NULL || *host == '\0'
      || !g_regex_match_simple ("^https?$", g_uri_get_scheme (uri), 0, 0))
    return hw_fail (error, CODE_KUBECONFIG, "Give it as https://HOST:PORT.",
                    "the kubeconfig's server is no URL");
  client->secure = strcmp (g_uri_get_scheme (uri), "https") == 0;
  port = g_uri_get_port (uri) > 0 ? g_uri_get_port (uri) : client->secure ? 443 : 80;
  client->address = g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%d" : "%s:%d", host, port);
  client->base_url =
      g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, *name != '\0' ? name : host,
                  port, g_uri_get_path (uri), NULL, NULL);
  if (g_str_has_suffix (client->base_url, "/"))
    *strrchr (client->base_url, '/') = '\0';
  if (*name != '\0')
    curl_easy_setopt (client->curl, CURLOPT_CONNECT_TO,
                      client->route = curl_slist_append (
                          NULL, route = g_strconcat ("::", client->address, NULL)));
  if (*proxy != '\0') {
    curl_easy_setopt (client->curl, CURLOPT_PROXY, proxy);
    curl_easy_setopt (client->curl, CURLOPT_NOPROXY, "");
  } else if (g_regex_match_simple ("^(localhost|127\\.[0-9.]+|::1)$", host, 0, 0)) {
    curl_easy_setopt (client->curl, CURLOPT_NOPROXY, "*");
  }
  return TRUE;
}

static gboolean
trust (Client *client, GError **error)
{
  g_autofree char *authority = NULL;

  if (!read_attachment (client->cluster, "certificate-authority", &authority, error))
    return FALSE;
  /* Where there is an authority, it alone counts: neither the system's nor a wish to skip the
   * check. */
  if (authority != NULL) {
    set_pem (client->curl, CURLOPT_CAINFO_BLOB, authority);
    curl_easy_setopt (client->curl, CURLOPT_CAINFO, NULL);
    curl_easy_setopt (client->curl, CURLOPT_CAPATH, NULL);
  } else if (is_true (client->cluster, "insecure-skip-tls-verify")) {
    g_message ("the kubeconfig turns off the check of %s's certificate", client->address);
    curl_easy_setopt (client->curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt (client->curl, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  return TRUE;
}

/* As with kubectl, plain HTTP gets no credentials: it is for `kubectl proxy`. */
static gboolean
log_in (Client *client, gboolean renew, GError **error)
{
  if (client->secure
      && !credentials_obtain (&client->credentials, client->cache, client->cluster, client->user,
                              renew, client->cancellable, error))
    return FALSE;
  set_pem (client->curl, CURLOPT_SSLCERT_BLOB, client->credentials.certificate);
  set_pem (client->curl, CURLOPT_SSLKEY_BLOB, client->credentials.key);
  return TRUE;
}

static const HwJson *
find_entry (const HwJson *kubeconfig, const char *list, const char *name, GError **error)
{
  const HwJson *entry = hw_json_get (hw_json_get (kubeconfig, list), name ?: "");

  if (entry == NULL)
    hw_fail (error, CODE_KUBECONFIG, "Use one of list_contexts, or mend the kubeconfig.",
             "the kubeconfig's %s do not include '%.200s'", list, name ?: "");
  return entry;
}

Client *
client_new (const HwJson *kubeconfig, const char *context, CredentialCache *cache,
            GCancellable *cancellable, GError **error)
{
  const HwJson *entry = find_entry (kubeconfig, "contexts", context, error);
  const char *user = hw_json_get_string (entry, "user") ?: "";
  g_autoptr (Client) client = g_new (Client, 1);

  *client = (Client){ .curl = curl_easy_init (),
                      .cache = cache,
                      .cancellable = cancellable,
                      .answer = g_string_new (NULL) };
  if (entry == NULL
      || (client->cluster =
              find_entry (kubeconfig, "clusters", hw_json_get_string (entry, "cluster"), error))
             == NULL
      || (*user != '\0' && (client->user = find_entry (kubeconfig, "users", user, error)) == NULL))
    return NULL;
  curl_easy_setopt (client->curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt (client->curl, CURLOPT_USERAGENT, "howdah/" HOWDAH_VERSION);
  curl_easy_setopt (client->curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
  curl_easy_setopt (client->curl, CURLOPT_TIMEOUT, REQUEST_SECONDS);
  curl_easy_setopt (client->curl, CURLOPT_ACCEPT_ENCODING, "gzip");
  curl_easy_setopt (client->curl, CURLOPT_ERRORBUFFER, client->complaint);
  curl_easy_setopt (client->curl, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt (client->curl, CURLOPT_WRITEDATA, client->answer);
  curl_easy_setopt (client->curl, CURLOPT_XFERINFOFUNCTION, heed_cancellation);
  curl_easy_setopt (client->curl, CURLOPT_XFERINFODATA, cancellable);
  curl_easy_setopt (client->curl, CURLOPT_NOPROGRESS, 0L);
  /* Or OpenSSL would ask the terminal for the passphrase of an encrypted key. */
  curl_easy_setopt (client->curl, CURLOPT_KEYPASSWD, "");
  return locate (client, error) && trust (client, error) && log_in (client, FALSE, error)
             ? g_steal_pointer (&client)
             : NULL;
}

static struct curl_slist *
add_header (struct curl_slist *headers, const char *start, const char *value)
{
  g_autofree char *line = g_strdelimit (g_strconcat (start, value, NULL), "\r\n", ' ');

  return value != NULL && *value != '\0' ? curl_slist_append (headers, line) : headers;
}

static struct curl_slist *
list_headers (const Client *client, const Request *request)
{
  const HwJson *groups = hw_json_get (client->user, "as-groups");
  struct curl_slist *headers = curl_slist_append (NULL, "Expect:");

  headers = add_header (headers, "Accept: ", request->names_only ? NAMES_ONLY : "application/json");
  headers = add_header (headers, "Content-Type: ",
                        strcmp (request->method, "PATCH") == 0 ? "application/merge-patch+json"
                                                               : "application/json");
  headers = add_header (headers, "Authorization: Bearer ", client->credentials.token);
  /* To pass these over would be to act with more rights than the kubeconfig means. */
  headers = add_header (headers, "Impersonate-User: ", hw_json_get_string (client->user, "as"));
  for (guint i = 0; i < hw_json_length (groups); i++)
    headers = add_header (headers, "Impersonate-Group: ", hw_json_string_at (groups, i));
  return headers;
}

static gboolean
fail_transfer (const Client *client, const Request *request, CURLcode outcome, GError **error)
{
  const char *cause = *client->complaint != '\0' ? client->complaint : curl_easy_strerror (outcome);
  long sent_bytes = 0;

  curl_easy_getinfo (client->curl, CURLINFO_REQUEST_SIZE, &sent_bytes);
  if (request->body != NULL && sent_bytes > 0)
    return hw_fail (error, HW_CODE_AMBIGUOUS,
                    "Read whether the change is there before you make it again.",
                    "the Kubernetes API at %s gave no answer, and may have made the change: %s",
                    client->address, cause);
  if (g_cancellable_set_error_if_cancelled (client->cancellable, error))
    return FALSE;
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE
                      ? "Check the kubeconfig's server and certificate-authority."
                  : outcome == CURLE_SSL_CERTPROBLEM
                      ? "Check the kubeconfig's client-certificate and client-key."
                      : "Check the network, any VPN, and the kubeconfig's server.",
                  "cannot reach the Kubernetes API at %s: %s", client->address, cause);
}

/* Returns the HTTP status, or 0 with @error set. */
static long
perform (Client *client, const Request *request, gboolean reconnect, GError **error)
{
  g_autofree char *url = g_strconcat (client->base_url, request->path, NULL);
  g_autofree char *body =
      request->body != NULL ? hw_json_to_string (request->body, HW_JSON_COMPACT) : NULL;
  struct curl_slist *headers = list_headers (client, request);
  long status = 0;
  CURLcode outcome;

  g_string_truncate (client->answer, 0);
  curl_easy_setopt (client->curl, CURLOPT_URL, url);
  curl_easy_setopt (client->curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt (client->curl, CURLOPT_POSTFIELDS, body);
  if (body == NULL)
    curl_easy_setopt (client->curl, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt (client->curl, CURLOPT_CUSTOMREQUEST, request->method);
  /* libcurl sends again what a reused connection leaves unanswered, which could start two restores.
   */
  curl_easy_setopt (client->curl, CURLOPT_FRESH_CONNECT, (long) (reconnect || body != NULL));
  outcome = curl_easy_perform (client->curl);
  curl_slist_free_all (headers);
  curl_easy_getinfo (client->curl, CURLINFO_RESPONSE_CODE, &status);
  return outcome == CURLE_OK ? status : fail_transfer (client, request, outcome, error);
}

static const char *
advise (long status)
{
  switch (status) {
  case 401:
    return "The kubeconfig's credentials have expired or are wrong; log in again.";
  case 403:
    return "Have the cluster's administrator grant that; Howdah's manual lists the rights that it "
           "needs.";
  case 404:
    return "Check that the Percona Operator for PostgreSQL is installed in this context.";
  case 409:
    return "Someone else keeps changing it, and nothing was changed; read it, and call again.";
  case 410:
    return "The cursor has expired; list again without it.";
  default:
    return status == 429 || status >= 500 ? "Read the present state, and try again shortly."
                                          : "Nothing was changed; correct what the message names.";
  }
}

static void
fail_status (const Client *client, long status, const HwJson *answer, GError **error)
{
  g_autofree char *text = g_strstrip (
      g_utf8_make_valid (hw_json_get_string (answer, "message") ?: client->answer->str, -1));
  /* Before these words, the message quotes the whole object. */
  const char *strict = g_strrstr (text, "strict decoding error"), *cause = strict ?: text;
  g_autofree char *shortened =
      g_utf8_substring (cause, 0, MIN (g_utf8_strlen (cause, -1), MAX_MESSAGE_LENGTH));

  hw_fail (error, CODE_API, advise (status), "%s", shortened);
  hw_error_set_detail (error, "status", hw_json_new_integer (status));
  hw_error_set_detail (error, "unknown_field", hw_json_new_boolean (strict != NULL));
}

HwJson *
client_send (Client *client, Request request, GError **error)
{
  long status = perform (client, &request, FALSE, error);
  g_autoptr (HwJson) answer = NULL;

  /* A plugin's credential can be revoked before it expires. */
  if (status == 401 && hw_json_get (client->user, "exec") != NULL)
    status = log_in (client, TRUE, error) ? perform (client, &request, TRUE, error) : 0;
  if (status == 0)
    return NULL;
  answer = hw_json_parse (client->answer->str, (gssize) client->answer->len, NULL);
  if (status / 100 != 2)
    fail_status (client, status, answer, error);
  else if (hw_json_get_string (answer, "kind") == NULL)
    hw_fail (error, HW_CODE_UNAVAILABLE, "Check the kubeconfig's server.",
             "%s does not answer as a Kubernetes API", client->address);
  else
    return g_steal_pointer (&answer);
  return NULL;
}

guint
get_api_status (const GError *error)
{
  return hw_error_is (error, CODE_API)
             ? (guint) hw_json_get_integer (hw_error_get_details (error), "status")
             : 0;
}
