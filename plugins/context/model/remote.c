/* A provider that speaks OpenAI's embeddings API. What it says in an error is never passed on: that
 * may quote the text or the key. */
#include "models.h"

#include <curl/curl.h>
#include <math.h>

#define CONNECT_SECONDS 10L
#define MAX_ANSWER_BYTES ((gsize) 64 * 1024 * 1024)
#define MAX_RETRY_SECONDS 3600
/* A request that is given up has an unknown outcome, so one that is nearly done may finish. */
#define CANCEL_PATIENCE (5 * G_TIME_SPAN_SECOND)

typedef struct {
  GString *answer;
  GCancellable *cancellable;
  gint64 cancelled_at;
  gboolean sent;
} Transfer;

static size_t
take_bytes (char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *data)
{
  GString *answer = ((Transfer *) data)->answer;

  if (answer->len + count > MAX_ANSWER_BYTES)
    return 0;
  g_string_append_len (answer, bytes, (gssize) count);
  return count;
}

static int
watch (void *data, G_GNUC_UNUSED curl_off_t expected, G_GNUC_UNUSED curl_off_t received,
       G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
  Transfer *transfer = data;

  if (transfer->cancelled_at == 0 && g_cancellable_is_cancelled (transfer->cancellable))
    transfer->cancelled_at = g_get_monotonic_time ();
  return transfer->cancelled_at != 0
         && g_get_monotonic_time () > transfer->cancelled_at + CANCEL_PATIENCE;
}

static int
note_sending (void *data, G_GNUC_UNUSED char *peer, G_GNUC_UNUSED char *own,
              G_GNUC_UNUSED int peer_port, G_GNUC_UNUSED int own_port)
{
  ((Transfer *) data)->sent = TRUE;
  return CURL_PREREQFUNC_OK;
}

static char *
dup_body (const Model *model, const Embedding *embedding)
{
  g_autoptr (HwJson) body = hw_json_new_object ();
  HwJson *input = hw_json_set_array (body, "input");

  for (guint i = 0; i < embedding->count; i++)
    hw_json_append_string (input, embedding->texts[i]);
  hw_json_set_string (body, "model", model->remote_name);
  hw_json_set_string (body, "encoding_format", "float");
  /* A model that has only one size may refuse to be told it. */
  if (hw_json_length (model->dimensions) > 1)
    hw_json_set_integer (body, "dimensions", embedding->dimensions);
  return hw_json_to_string (body, HW_JSON_COMPACT);
}

static CURLcode
perform (CURL *curl, const Model *model, const Embedding *embedding, Transfer *transfer)
{
  g_autofree char *body = dup_body (model, embedding);
  g_autofree char *url =
      g_str_has_suffix (model->url, "/embeddings") || strchr (model->url, '?') != NULL
          ? g_strdup (model->url)
          : g_build_path ("/", model->url, "embeddings", NULL);
  struct curl_slist *headers =
      curl_slist_append (curl_slist_append (NULL, "Content-Type: application/json"), "Expect:");
  CURLcode outcome;

  curl_easy_setopt (curl, CURLOPT_URL, url);
  curl_easy_setopt (curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt (curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
  curl_easy_setopt (curl, CURLOPT_TIMEOUT, (long) model->timeout_seconds);
  curl_easy_setopt (curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt (curl, CURLOPT_POSTFIELDS, body);
  curl_easy_setopt (curl, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt (curl, CURLOPT_WRITEDATA, transfer);
  curl_easy_setopt (curl, CURLOPT_PREREQFUNCTION, note_sending);
  curl_easy_setopt (curl, CURLOPT_PREREQDATA, transfer);
  curl_easy_setopt (curl, CURLOPT_XFERINFOFUNCTION, watch);
  curl_easy_setopt (curl, CURLOPT_XFERINFODATA, transfer);
  curl_easy_setopt (curl, CURLOPT_NOPROGRESS, 0L);
  if (model->key_variable != NULL) {
    curl_easy_setopt (curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt (curl, CURLOPT_XOAUTH2_BEARER, g_getenv (model->key_variable));
  }
  outcome = curl_easy_perform (curl);
  curl_slist_free_all (headers);
  return outcome;
}

static gboolean
fail_unknown (GError **error, const char *cause)
{
  return hw_fail (
      error, CODE_OUTCOME_UNKNOWN,
      "The operator should check the provider's usage, then run `howdah embeddings reconcile`.",
      "the provider may or may not have done the work: %s", cause);
}

static gboolean
read_vector (const HwJson *numbers, guint dimensions, float *vector)
{
  gboolean any = FALSE;

  for (guint i = 0; i < dimensions; i++) {
    if (!isfinite (vector[i] = (float) hw_json_as_double (hw_json_at (numbers, i), NAN)))
      return FALSE;
    any = any || vector[i] != 0;
  }
  return any && hw_json_length (numbers) == dimensions;
}

/* The items may come in any order. */
static gboolean
read_answer (const GString *text, Embedding *embedding, GError **error)
{
  g_autoptr (HwJson) answer = hw_json_parse (text->str, (gssize) text->len, NULL);
  const HwJson *items = hw_json_get (answer, "data"), *usage = hw_json_get (answer, "usage");
  g_autofree gboolean *seen = g_new0 (gboolean, embedding->count);

  if (hw_json_length (items) != embedding->count)
    return fail_unknown (error, "its answer does not have one vector for each text");
  for (guint i = 0; i < embedding->count; i++) {
    guint64 index = hw_json_as_integer (hw_json_get (hw_json_at (items, i), "index"), i);

    if (index >= embedding->count || seen[index]
        || !read_vector (hw_json_get (hw_json_at (items, i), "embedding"), embedding->dimensions,
                         embedding->vectors + index * embedding->dimensions))
      return fail_unknown (error,
                           "a vector in its answer has other dimensions, or is zero or not finite");
    seen[index] = TRUE;
  }
  embedding->tokens =
      CLAMP (hw_json_as_integer (
                 hw_json_get (usage, "prompt_tokens") ?: hw_json_get (usage, "total_tokens"), 0),
             0, G_MAXINT32);
  return TRUE;
}

static gboolean
refuse_status (long status, GError **error)
{
  gboolean passing = status == 408 || status == 429 || status >= 500;

  if (status == 504)
    return fail_unknown (error, "a gateway gave up waiting for it");
  hw_fail (error,
           status == 429                    ? CODE_RATE_LIMITED
           : passing                        ? CODE_PROVIDER_UNAVAILABLE
           : status == 401 || status == 403 ? "EMBEDDING_PROVIDER_CREDENTIALS_MISSING"
           : status == 400 || status == 413 || status == 422 ? CODE_REJECTED
                                                             : CODE_MODEL_UNAVAILABLE,
           passing ? "Try again later."
                   : "The operator should check the model's url, name, key and limits.",
           "the provider answered with status %ld", status);
  hw_error_set_retryable (error, passing);
  return FALSE;
}

gboolean
remote_embed (const Model *model, Embedding *embedding, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) answer = g_string_new (NULL);
  Transfer transfer = { .answer = answer, .cancellable = cancellable };
  CURL *curl = curl_easy_init ();
  CURLcode outcome = curl != NULL ? perform (curl, model, embedding, &transfer) : CURLE_FAILED_INIT;
  curl_off_t pause = 0;
  long status = 0;

  curl_easy_getinfo (curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo (curl, CURLINFO_RETRY_AFTER, &pause);
  curl_easy_cleanup (curl);
  embedding->retry_seconds = (guint) CLAMP (pause, 0, MAX_RETRY_SECONDS);
  if (status >= 300)
    return refuse_status (status, error);
  if (outcome == CURLE_OK)
    return read_answer (answer, embedding, error);
  if (transfer.sent)
    return fail_unknown (error, curl_easy_strerror (outcome));
  hw_fail (error, CODE_PROVIDER_UNAVAILABLE,
           "Try again later; if it persists, the operator should check its url.",
           "the provider cannot be reached: %s", curl_easy_strerror (outcome));
  hw_error_set_retryable (error, TRUE);
  return FALSE;
}
