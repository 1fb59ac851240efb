/* Only a document that could be read is kept; a failure is tried again the next time. */
#include "documents.h"
#include "urls.h"

#define MAX_KEPT 256
#define MAX_BYTES 16384
#define MAX_SECONDS 5
#define USUAL_FRESH_SECONDS 300
#define MAX_FRESH_SECONDS 86400
#define CANNOT_FETCH "the client's metadata document cannot be fetched: "

typedef struct {
  HwJson *document;
  gint64 fresh_until;
} Entry;

struct DocumentCache {
  GMutex mutex;
  GHashTable *entries; /* by URL */
};

static void
free_entry (gpointer entry)
{
  hw_json_free (((Entry *) entry)->document);
  g_free (entry);
}

DocumentCache *
document_cache_new (void)
{
  DocumentCache *cache = g_new (DocumentCache, 1);

  g_mutex_init (&cache->mutex);
  cache->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry);
  return cache;
}

void
document_cache_free (DocumentCache *cache)
{
  g_hash_table_unref (cache->entries);
  g_mutex_clear (&cache->mutex);
  g_free (cache);
}

static HwJson *
look_up (DocumentCache *cache, const char *url)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&cache->mutex);
  const Entry *entry = g_hash_table_lookup (cache->entries, url);

  if (entry == NULL || g_get_monotonic_time () >= entry->fresh_until)
    return NULL;
  return hw_json_copy (entry->document);
}

static void
keep (DocumentCache *cache, const char *url, const HwJson *document, gint64 seconds)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&cache->mutex);
  Entry entry = { hw_json_copy (document), g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND };

  if (g_hash_table_size (cache->entries) >= MAX_KEPT)
    g_hash_table_remove_all (cache->entries);
  g_hash_table_insert (cache->entries, g_strdup (url), g_memdup2 (&entry, sizeof entry));
}

static GUri *
parse_url (const char *url, GError **error)
{
  g_autoptr (GUri) uri = url_parse_strictly (url);

  if (uri != NULL && strlen (g_uri_get_path (uri)) > 1
      && !g_regex_match_simple ("/(\\.|%2e){1,2}(/|\\?|$)", url, G_REGEX_CASELESS, 0))
    return g_steal_pointer (&uri);
  hw_fail (error, "invalid_client", "Its maker must correct it.",
           "a client_id that is a URL needs a path, and no user, fragment or dot segment");
  return NULL;
}

static gboolean
may_be_private (const OAuth *oauth, GUri *uri)
{
  g_autofree char *bracketed = g_strdup_printf ("[%s]", g_uri_get_host (uri));

  for (GStrv host = oauth->settings.private_hosts; *host != NULL; host++)
    if (g_ascii_strcasecmp (*host, g_uri_get_host (uri)) == 0
        || g_ascii_strcasecmp (*host, bracketed) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
fetch (const OAuth *oauth, const char *url, HwHttpResponse *response, GCancellable *cancellable,
       GError **error)
{
  g_autoptr (GUri) uri = parse_url (url, error);
  g_autoptr (GError) failure = NULL;
  HwHttpRequest request = {
    .url = url,
    .headers = (const char *[]){ "Accept", "application/json", NULL },
    .max_bytes = MAX_BYTES,
    .timeout_seconds = MAX_SECONDS,
    .proxy = "",
    .ca_file = oauth->settings.ca_file,
  };

  if (uri == NULL)
    return FALSE;
  request.public_only = !may_be_private (oauth, uri);
  hw_http_send (NULL, &request, response, cancellable, &failure);
  if (response->failure == HW_HTTP_FAILURE_NOT_PUBLIC)
    return hw_fail (error, "invalid_client",
                    "The operator can allow its host with private_hosts under [oauth].",
                    CANNOT_FETCH "its address is not a public one");
  if (response->status != 0 && response->status != 200)
    return hw_fail (error, "invalid_client", "It must answer 200; a redirect is not followed.",
                    CANNOT_FETCH "its server answered with status %u", response->status);
  if (response->failure == HW_HTTP_FAILURE_TOO_LARGE)
    return hw_fail (error, "invalid_client", "Its maker must shorten it.",
                    CANNOT_FETCH "it is larger than %d KiB", MAX_BYTES / 1024);
  if (failure != NULL)
    return hw_fail (error, "invalid_client",
                    "Howdah must reach it without a proxy, and trust its certificate; see ca_file "
                    "under [oauth].",
                    CANNOT_FETCH "%s", failure->message);
  return TRUE;
}

HwJson *
documents_get (const OAuth *oauth, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) document = look_up (oauth->documents, url);
  g_auto (HwHttpResponse) response = { 0 };

  if (document != NULL)
    return g_steal_pointer (&document);
  if (!fetch (oauth, url, &response, cancellable, error))
    return NULL;
  document = hw_json_parse (response.body->str, (gssize) response.body->len, NULL);
  if (hw_json_kind (document) != HW_JSON_OBJECT || !hw_json_check_bounds (document, NULL)) {
    hw_fail (error, "invalid_client", "Its maker must correct it.",
             "the client's metadata document is not a JSON object of plain values");
    return NULL;
  }
  if (response.fresh_seconds < 0)
    keep (oauth->documents, url, document, USUAL_FRESH_SECONDS);
  else if (response.fresh_seconds > 0)
    keep (oauth->documents, url, document, MIN (response.fresh_seconds, MAX_FRESH_SECONDS));
  return g_steal_pointer (&document);
}
