/* Each address is judged as its socket is opened, so a name cannot resolve to one thing for the
 * check and another for the connection. For the same reason there is no proxy and no redirect. */
#include "oauth/fetch.h"
#include "oauth/public-address.h"

#include <curl/curl.h>
#include <libsoup/soup.h>

#define MAX_BYTES 16384
#define MAX_SECONDS 5L
#define USUAL_FRESH_SECONDS 300
#define MAX_FRESH_SECONDS 86400

typedef struct {
  gboolean allow_private;
  gboolean refused_address;
  GCancellable *cancellable;
  GString *body;
} Transfer;

static curl_socket_t
open_socket (void *data, G_GNUC_UNUSED curlsocktype purpose, struct curl_sockaddr *target)
{
  Transfer *transfer = data;
  g_autoptr (GSocketAddress) address =
      g_socket_address_new_from_native (&target->addr, target->addrlen);

  if (G_IS_INET_SOCKET_ADDRESS (address)
      && (transfer->allow_private
          || hw_is_public_address (
              g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)))))
    return socket (target->family, target->socktype | SOCK_CLOEXEC, target->protocol);
  transfer->refused_address = TRUE;
  return CURL_SOCKET_BAD;
}

static size_t
take_bytes (char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *data)
{
  GString *body = ((Transfer *) data)->body;

  if (body->len + count > MAX_BYTES)
    return 0;
  g_string_append_len (body, bytes, (gssize) count);
  return count;
}

static int
check_cancelled (void *data, G_GNUC_UNUSED curl_off_t expected, G_GNUC_UNUSED curl_off_t received,
                 G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
  return g_cancellable_is_cancelled (((Transfer *) data)->cancellable);
}

static CURLcode
perform (CURL *curl, const char *url, const char *ca_file, Transfer *transfer)
{
  struct curl_slist *headers = curl_slist_append (NULL, "Accept: application/json");
  CURLcode outcome;

  curl_easy_setopt (curl, CURLOPT_URL, url);
  curl_easy_setopt (curl, CURLOPT_PROTOCOLS_STR, "https");
  curl_easy_setopt (curl, CURLOPT_PROXY, "");
  curl_easy_setopt (curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt (curl, CURLOPT_TIMEOUT, MAX_SECONDS);
  curl_easy_setopt (curl, CURLOPT_USERAGENT, "howdah/" HOWDAH_VERSION);
  curl_easy_setopt (curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt (curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
  curl_easy_setopt (curl, CURLOPT_OPENSOCKETDATA, transfer);
  curl_easy_setopt (curl, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt (curl, CURLOPT_WRITEDATA, transfer);
  curl_easy_setopt (curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
  curl_easy_setopt (curl, CURLOPT_XFERINFODATA, transfer);
  curl_easy_setopt (curl, CURLOPT_NOPROGRESS, 0L);
  if (ca_file != NULL)
    curl_easy_setopt (curl, CURLOPT_CAINFO, ca_file);
  outcome = curl_easy_perform (curl);
  curl_slist_free_all (headers);
  return outcome;
}

/* With repeats joined. Empty if there is none. */
static char *
dup_header (CURL *curl, const char *name)
{
  GString *value = g_string_new (NULL);
  struct curl_header *header;

  for (size_t i = 0; curl_easy_header (curl, name, i, CURLH_HEADER, -1, &header) == CURLHE_OK; i++)
    g_string_append_printf (value, "%s%s", i > 0 ? "," : "", header->value);
  return g_string_free (value, FALSE);
}

static gint64
read_seconds (const char *text)
{
  return (gint64) MIN (g_ascii_strtoull (text ?: "", NULL, 10), G_MAXINT);
}

static gint64
read_freshness (CURL *curl)
{
  g_autofree char *control = dup_header (curl, "Cache-Control");
  g_autofree char *expires = dup_header (curl, "Expires"), *age = dup_header (curl, "Age");
  g_autoptr (GHashTable) rules = soup_header_parse_param_list (control);
  gint64 seconds = USUAL_FRESH_SECONDS;

  if (g_hash_table_contains (rules, "no-store") || g_hash_table_contains (rules, "no-cache"))
    return 0;
  if (g_hash_table_contains (rules, "max-age"))
    seconds = read_seconds (g_hash_table_lookup (rules, "max-age")) - read_seconds (age);
  else if (*expires != '\0')
    seconds = curl_getdate (expires, NULL) - g_get_real_time () / G_USEC_PER_SEC;
  return MIN (seconds, MAX_FRESH_SECONDS);
}

static gboolean
judge (CURL *curl, CURLcode outcome, const Transfer *transfer, GError **error)
{
  long status = 0;

  curl_easy_getinfo (curl, CURLINFO_RESPONSE_CODE, &status);
  if (outcome == CURLE_COULDNT_CONNECT && transfer->refused_address)
    return hw_fail (error, "invalid_client",
                    "The operator can allow its host with private_hosts under [oauth].",
                    "its address is not a public one");
  if (status != 0 && status != SOUP_STATUS_OK)
    return hw_fail (error, "invalid_client", "It must answer 200; a redirect is not followed.",
                    "its server answered with status %ld", status);
  if (outcome == CURLE_WRITE_ERROR)
    return hw_fail (error, "invalid_client", "Its maker must shorten it.",
                    "it is larger than %d KiB", MAX_BYTES / 1024);
  return outcome == CURLE_OK
         || hw_fail (error, "invalid_client",
                     "Howdah must reach it without a proxy, and trust its certificate; see ca_file "
                     "under [oauth].",
                     "%s", curl_easy_strerror (outcome));
}

GString *
hw_fetch (const char *url, gboolean allow_private, const char *ca_file, gint64 *fresh_seconds,
          GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) body = g_string_new (NULL);
  Transfer transfer = { .allow_private = allow_private, .cancellable = cancellable, .body = body };
  /* This also starts libcurl on first need, which is safe on any thread since 7.84. */
  CURL *curl = curl_easy_init ();
  gboolean fetched = curl != NULL
                         ? judge (curl, perform (curl, url, ca_file, &transfer), &transfer, error)
                         : hw_fail (error, HW_CODE_INTERNAL, NULL, "libcurl cannot start");

  *fresh_seconds = fetched ? read_freshness (curl) : 0;
  curl_easy_cleanup (curl);
  return fetched ? g_steal_pointer (&body) : NULL;
}
