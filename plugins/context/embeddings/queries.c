/* Embeds the text of a query. With a key, it is asked for and charged only once. */
#include "usage.h"

static char *
request_vector (const Model *model, Embedding *embedding, GCancellable *cancellable, GError **error)
{
  gboolean done = model_embed (model, embedding, cancellable, error);
  g_autofree float *vector = embedding->vectors;

  return done ? format_vector (vector, embedding->dimensions) : NULL;
}

/* Sets *earlier to the charge that has this key, if that can be built on. */
static gboolean
find_earlier_charge (const Charge *charge, HwResult **earlier, GError **error)
{
  g_autoptr (HwConnection) store =
      hw_host_connect_store (hw_plugin_get_host (charge->plugin), NULL, error);
  g_autoptr (HwResult) found = NULL;

  if (store == NULL)
    return FALSE;
  found =
      fetch (store,
             hw_query_new ("SELECT id, settled, request_hash, vector, held_from <= now () AS held "
                           "FROM howdah.embedding_charges WHERE project_id = %V AND query_key = %V",
                           hw_project_get_id (charge->project), charge->query_key),
             error);
  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  if (strcmp (hw_result_get_text (found, 0, "request_hash"), charge->request_hash) != 0)
    return hw_fail (error, "EMBEDDING_USAGE_CONFLICT", "Use a new idempotency_key.",
                    "that key was used for another text");
  if (hw_result_get_boolean (found, 0, "settled")) {
    *earlier = g_steal_pointer (&found);
    return TRUE;
  }
  return hw_fail (error, CODE_OUTCOME_UNKNOWN,
                  hw_result_get_boolean (found, 0, "held")
                      ? "Keep the key. The operator must first run `howdah embeddings reconcile`."
                      : "Repeat the call with the same key in a moment.",
                  "the outcome of the earlier request with that key is not known yet");
}

/* The operator has found that the earlier request was charged, but its answer is lost. */
static char *
request_prepaid (const Charge *charge, const char *id, Embedding *embedding,
                 GCancellable *cancellable, GError **error)
{
  char *vector = request_vector (charge->model, embedding, cancellable, error);
  g_autoptr (HwConnection) store =
      vector != NULL ? hw_host_connect_store (hw_plugin_get_host (charge->plugin), NULL, NULL)
                     : NULL;

  if (store != NULL)
    WRITE (store, NULL, "UPDATE howdah.embedding_charges SET vector = %V WHERE id = %V", vector,
           id);
  return vector;
}

static char *
request_and_charge (const Charge *charge, Embedding *embedding, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *id = g_uuid_string_random ();
  gboolean reserved = usage_reserve (charge, id, &failure);
  char *vector = reserved ? request_vector (charge->model, embedding, cancellable, &failure) : NULL;
  gint64 tokens = embedding->tokens ?: USAGE_AS_RESERVED;

  /* If this fails too, the reservation comes to be held, which is right. */
  if (hw_error_is (failure, CODE_OUTCOME_UNKNOWN))
    usage_hold (charge->plugin, id, NULL, NULL);
  else if (reserved || hw_error_is (failure, HW_CODE_AMBIGUOUS))
    usage_settle (charge->plugin, id, vector != NULL ? tokens : 0, vector, NULL);
  if (hw_error_has_sqlstate (failure, "23505"))
    hw_fail (error, CODE_OUTCOME_UNKNOWN, "Repeat the call with the same key in a moment.",
             "another request with that key is under way");
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return vector;
}

char *
embed_query (Charge *charge, const char *text, guint dimensions, GCancellable *cancellable,
             GError **error)
{
  const Model *model = charge->model;
  Embedding embedding = { &text, 1, dimensions, .query = TRUE };
  g_autofree char *request = NULL, *hash = NULL;
  g_autoptr (HwResult) earlier = NULL;
  g_autoptr (GArray) tokens = NULL;

  /* There is nothing to count, and a read should not wait for a write. */
  if (model->url == NULL && model->microcredits_per_token == 0)
    return request_vector (model, &embedding, cancellable, error);
  request = g_strdup_printf ("%s %u %s", model->id, dimensions, text);
  hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, request, -1);
  charge->request_hash = hash;
  if (!model_check (model, error))
    return NULL;
  tokens = model_split (model, text, error);
  if (tokens == NULL)
    return NULL;
  if (charge->query_key != NULL && !find_earlier_charge (charge, &earlier, error))
    return NULL;
  if (earlier != NULL)
    return g_strdup (hw_result_get_text (earlier, 0, "vector"))
               ?: request_prepaid (charge, hw_result_get_text (earlier, 0, "id"), &embedding,
                                   cancellable, error);
  charge->tokens = CLAMP (tokens->len, 1, model->max_tokens);
  charge->requests = 1;
  return request_and_charge (charge, &embedding, cancellable, error);
}
