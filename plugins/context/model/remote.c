/* A provider that speaks OpenAI's embeddings API. What it says in an error is never passed on: that
 * may quote the text or the key. */
#include "models.h"

#include <math.h>

#define MAX_ANSWER_BYTES ((gsize) 64 * 1024 * 1024)
#define MAX_RETRY_SECONDS 3600
/* A request that is given up has an unknown outcome, so one that is nearly done may finish. */
#define CANCEL_GRACE_SECONDS 5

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

static char *
dup_url (const Model *model)
{
  if (g_str_has_suffix (model->url, "/embeddings") || strchr (model->url, '?') != NULL)
    return g_strdup (model->url);
  return g_build_path ("/", model->url, "embeddings", NULL);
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
    vector[i] = (float) hw_json_as_double (hw_json_at (numbers, i), NAN);
    if (!isfinite (vector[i]))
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

static const char *
choose_refusal_code (guint status)
{
  switch (status) {
  case 401:
  case 403:
    return "EMBEDDING_PROVIDER_CREDENTIALS_MISSING";
  case 400:
  case 413:
  case 422:
    return CODE_REJECTED;
  case 408:
    return CODE_PROVIDER_UNAVAILABLE;
  case 429:
    return CODE_RATE_LIMITED;
  default:
    return status >= 500 ? CODE_PROVIDER_UNAVAILABLE : CODE_MODEL_UNAVAILABLE;
  }
}

static gboolean
fail_status (guint status, GError **error)
{
  gboolean retryable = status == 408 || status == 429 || status >= 500;

  if (status == 504)
    return fail_unknown (error, "a gateway gave up waiting for it");
  hw_fail (error, choose_refusal_code (status),
           retryable ? "Try again later."
                     : "The operator should check the model's url, name, key and limits.",
           "the provider answered with status %u", status);
  hw_error_set_retryable (error, retryable);
  return FALSE;
}

gboolean
remote_embed (const Model *model, Embedding *embedding, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = dup_url (model);
  g_autofree char *body = dup_body (model, embedding);
  HwHttpRequest request = {
    .url = url,
    .headers = (const char *[]){ "Content-Type", "application/json", NULL },
    .bearer_token = model->key_variable != NULL ? g_getenv (model->key_variable) : NULL,
    .body = body,
    .max_bytes = MAX_ANSWER_BYTES,
    .timeout_seconds = model->timeout_seconds,
    .cancel_grace_seconds = CANCEL_GRACE_SECONDS,
  };
  g_auto (HwHttpResponse) response = { 0 };
  g_autoptr (GError) failure = NULL;
  gboolean answered = hw_http_send (NULL, &request, &response, cancellable, &failure);

  embedding->retry_seconds = (guint) MIN (response.retry_seconds, MAX_RETRY_SECONDS);
  if (response.status >= 300)
    return fail_status (response.status, error);
  if (answered)
    return read_answer (response.body, embedding, error);
  if (response.sent)
    return fail_unknown (error, failure->message);
  hw_fail (error, CODE_PROVIDER_UNAVAILABLE,
           "Try again later; if it persists, the operator should check its url.",
           "the provider cannot be reached: %s", failure->message);
  hw_error_set_retryable (error, TRUE);
  return FALSE;
}
