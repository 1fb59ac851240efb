/* Requests to one API server. */
#include "kube.h"

#define REQUEST_SECONDS 30
#define MAX_ANSWER_BYTES ((gsize) 32 * 1024 * 1024)
#define MAX_MESSAGE_LENGTH 800
#define NAMES_ONLY "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

struct Client {
  const HwJson *cluster;
  const HwJson *user;
  CredentialCache *cache;
  GCancellable *cancellable;

  char *base_url;
  char *address;          /* HOST:PORT */
  const char *connect_to; /* the address, if the URL has another name */
  const char *proxy;
  gboolean secure;
  char *authority;
  gboolean skip_verification;

  Credentials credentials;
  HwHttpSession *session;
};

void
client_free (Client *client)
{
  hw_http_session_free (client->session);
  credentials_clear (&client->credentials);
  g_free (client->base_url);
  g_free (client->address);
  g_free (client->authority);
  g_free (client);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Client, client_free)

/* As HwHttpRequest has it: NULL leaves the choice to the environment, and "" is no proxy. */
static const char *
choose_proxy (const HwJson *cluster, const char *host)
{
  const char *proxy = hw_json_get_string (cluster, "proxy-url") ?: "";

  if (*proxy != '\0')
    return proxy;
  return g_regex_match_simple ("^(localhost|127\\.[0-9.]+|::1)$", host, 0, 0) ? "" : NULL;
}

static gboolean
read_address (Client *client, GError **error)
{
  const char *name = hw_json_get_string (client->cluster, "tls-server-name") ?: "";
  g_autoptr (GUri) uri =
      g_uri_parse (hw_json_get_string (client->cluster, "server") ?: "", G_URI_FLAGS_ENCODED, NULL);
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;
  int port;

  if (host == NULL || *host == '\0'
      || !g_regex_match_simple ("^https?$", g_uri_get_scheme (uri), 0, 0))
    return hw_fail (error, CODE_KUBECONFIG, "Give it as https://HOST:PORT.",
                    "the kubeconfig's server is no URL");
  client->secure = strcmp (g_uri_get_scheme (uri), "https") == 0;
  port = g_uri_get_port (uri);
  if (port <= 0)
    port = client->secure ? 443 : 80;
  client->address = g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%d" : "%s:%d", host, port);
  client->proxy = choose_proxy (client->cluster, host);

  /* The name that is verified is the one in the URL. */
  if (*name != '\0') {
    client->connect_to = client->address;
    host = name;
  }
  client->base_url = g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, host, port,
                                 g_uri_get_path (uri), NULL, NULL);
  if (g_str_has_suffix (client->base_url, "/"))
    *strrchr (client->base_url, '/') = '\0';
  return TRUE;
}

/* Where there is an authority, it alone counts: neither the system's nor a wish to skip the
 * check. */
static gboolean
read_authority (Client *client, GError **error)
{
  if (!read_data_or_file (client->cluster, "certificate-authority", &client->authority, error))
    return FALSE;
  client->skip_verification =
      client->authority == NULL && is_true (client->cluster, "insecure-skip-tls-verify");
  if (client->skip_verification)
    g_message ("the kubeconfig turns off the check of %s's certificate", client->address);
  return TRUE;
}

static gboolean
log_in (Client *client, gboolean renew, GError **error)
{
  /* A connection keeps the certificate with which it was opened. */
  hw_http_session_free (client->session);
  client->session = hw_http_session_new ();

  /* As with kubectl, plain HTTP gets no credentials: it is for `kubectl proxy`. */
  if (!client->secure)
    return TRUE;
  return credentials_obtain (&client->credentials, client->cache, client->cluster, client->user,
                             renew, client->cancellable, error);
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

static gboolean
read_context (Client *client, const HwJson *kubeconfig, const char *name, GError **error)
{
  const HwJson *context = find_entry (kubeconfig, "contexts", name, error);
  const char *user = hw_json_get_string (context, "user") ?: "";

  if (context == NULL)
    return FALSE;
  client->cluster =
      find_entry (kubeconfig, "clusters", hw_json_get_string (context, "cluster"), error);
  if (client->cluster == NULL)
    return FALSE;
  if (*user == '\0')
    return TRUE;
  client->user = find_entry (kubeconfig, "users", user, error);
  return client->user != NULL;
}

Client *
client_new (const HwJson *kubeconfig, const char *context, CredentialCache *cache,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (Client) client = g_new0 (Client, 1);

  client->cache = cache;
  client->cancellable = cancellable;
  if (!read_context (client, kubeconfig, context, error))
    return NULL;
  if (!read_address (client, error))
    return NULL;
  if (!read_authority (client, error))
    return NULL;
  if (!log_in (client, FALSE, error))
    return NULL;
  return g_steal_pointer (&client);
}

static void
add_header (GPtrArray *headers, const char *name, const char *value)
{
  g_ptr_array_add (headers, (gpointer) name);
  g_ptr_array_add (headers, (gpointer) value);
}

static GPtrArray *
list_headers (const Client *client, const Request *request)
{
  const HwJson *groups = hw_json_get (client->user, "as-groups");
  GPtrArray *headers = g_ptr_array_new ();

  add_header (headers, "Accept", request->names_only ? NAMES_ONLY : "application/json");
  add_header (headers, "Content-Type",
              strcmp (request->method, "PATCH") == 0 ? "application/merge-patch+json"
                                                     : "application/json");
  /* To pass these over would be to act with more rights than the kubeconfig means. */
  add_header (headers, "Impersonate-User", hw_json_get_string (client->user, "as"));
  for (guint i = 0; i < hw_json_length (groups); i++)
    add_header (headers, "Impersonate-Group", hw_json_string_at (groups, i));
  g_ptr_array_add (headers, NULL);
  return headers;
}

static const char *
get_failure_hint (HwHttpFailure failure)
{
  switch (failure) {
  case HW_HTTP_FAILURE_SERVER_CERTIFICATE:
    return "Check the kubeconfig's server and certificate-authority.";
  case HW_HTTP_FAILURE_CLIENT_CERTIFICATE:
    return "Check the kubeconfig's client-certificate and client-key.";
  default:
    return "Check the network, any VPN, and the kubeconfig's server.";
  }
}

static gboolean
perform (Client *client, const Request *request, HwHttpResponse *response, GError **error)
{
  g_autofree char *url = g_strconcat (client->base_url, request->path, NULL);
  g_autofree char *body =
      request->body != NULL ? hw_json_to_string (request->body, HW_JSON_COMPACT) : NULL;
  g_autoptr (GPtrArray) headers = list_headers (client, request);
  HwHttpRequest message = {
    .url = url,
    .method = request->method,
    .headers = (const char *const *) headers->pdata,
    .bearer_token = client->credentials.token,
    .body = body,
    .max_bytes = MAX_ANSWER_BYTES,
    .timeout_seconds = REQUEST_SECONDS,
    .accept_gzip = TRUE,
    .proxy = client->proxy,
    .connect_to = client->connect_to,
    .ca_pem = client->authority,
    .insecure = client->skip_verification,
    .certificate_pem = client->credentials.certificate,
    .key_pem = client->credentials.key,
  };

  /* The response has the fuller account of a failure. */
  if (hw_http_send (client->session, &message, response, client->cancellable, NULL))
    return TRUE;
  if (body != NULL && response->sent)
    return hw_fail (error, HW_CODE_AMBIGUOUS,
                    "Read whether the change is there before you make it again.",
                    "the Kubernetes API at %s gave no answer, and may have made the change: %s",
                    client->address, response->diagnosis);
  if (g_cancellable_set_error_if_cancelled (client->cancellable, error))
    return FALSE;
  return hw_fail (error, HW_CODE_UNAVAILABLE, get_failure_hint (response->failure),
                  "cannot reach the Kubernetes API at %s: %s", client->address,
                  response->diagnosis);
}

static const char *
get_status_hint (guint status)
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
fail_status (const HwHttpResponse *response, const HwJson *answer, GError **error)
{
  g_autofree char *text = g_strstrip (
      g_utf8_make_valid (hw_json_get_string (answer, "message") ?: response->body->str, -1));
  /* Before these words, the message quotes the whole object. */
  const char *strict = g_strrstr (text, "strict decoding error");
  const char *cause = strict ?: text;
  g_autofree char *shortened =
      g_utf8_substring (cause, 0, MIN (g_utf8_strlen (cause, -1), MAX_MESSAGE_LENGTH));

  hw_fail (error, CODE_API, get_status_hint (response->status), "%s", shortened);
  hw_error_set_detail (error, "status", hw_json_new_integer (response->status));
  hw_error_set_detail (error, "unknown_field", hw_json_new_boolean (strict != NULL));
}

HwJson *
client_send (Client *client, Request request, GError **error)
{
  g_auto (HwHttpResponse) response = { 0 };
  g_autoptr (HwJson) answer = NULL;

  if (!perform (client, &request, &response, error))
    return NULL;
  /* An exec plugin's credential can be revoked before it expires. */
  if (response.status == 401 && hw_json_get (client->user, "exec") != NULL) {
    if (!log_in (client, TRUE, error))
      return NULL;
    if (!perform (client, &request, &response, error))
      return NULL;
  }
  answer = hw_json_parse (response.body->str, (gssize) response.body->len, NULL);
  if (response.status / 100 != 2) {
    fail_status (&response, answer, error);
    return NULL;
  }
  if (hw_json_get_string (answer, "kind") == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, "Check the kubeconfig's server.",
             "%s does not answer as a Kubernetes API", client->address);
    return NULL;
  }
  return g_steal_pointer (&answer);
}

guint
get_api_status (const GError *error)
{
  return hw_error_is (error, CODE_API)
             ? (guint) hw_json_get_integer (hw_error_get_details (error), "status")
             : 0;
}
