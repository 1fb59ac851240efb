/* The vector that a search is for: given, embedded from text, or made of examples. */
#include "embeddings/configuration.h"
#include "embeddings/usage.h"
#include "search.h"

#include <math.h>

#define LARGEST_HALF 65504

static gboolean
read_numbers (const Vector *vector, const HwJson *given, const char *field, float *numbers,
              GError **error)
{
  guint count = vector->dimensions;
  double largest = vector->half || is_indexed_by_halves (vector) ? LARGEST_HALF : FLT_MAX;

  if (hw_json_kind (given) != HW_JSON_ARRAY || hw_json_length (given) != count)
    return hw_fail_field (
        error, CODE_EMBEDDING_INVALID, field, "Use the model that made the collection's vectors.",
        "the vector has %u dimensions, and must have %u", hw_json_length (given), count);
  for (guint i = 0; i < count; i++) {
    double number = hw_json_as_double (hw_json_at (given, i), NAN);

    if (!(fabs (number) <= largest))
      return hw_fail_field (error, CODE_EMBEDDING_INVALID, field, "Give finite numbers.",
                            "item %u of the vector is no number, or is too large", i + 1);
    numbers[i] = (float) number;
  }
  return TRUE;
}

static gboolean
check_direction (const Vector *vector, const float *numbers, const char *field, GError **error)
{
  for (gint64 i = vector->dimensions; i-- > 0;)
    if (numbers[i] != 0)
      return TRUE;
  if (vector->metric == METRIC_COSINE)
    return hw_fail_field (error, "CONTEXT_COSINE_ZERO_VECTOR", field,
                          "Give a vector that has a direction.",
                          "a vector of zeros has no cosine with anything");
  return TRUE;
}

char *
read_vector (const Vector *vector, const HwJson *numbers, const char *field, GError **error)
{
  g_autofree float *values = g_new0 (float, vector->dimensions);

  if (!read_numbers (vector, numbers, field, values, error))
    return NULL;
  if (!check_direction (vector, values, field, error))
    return NULL;
  /* As it was written, since printing it again takes longer than the search. */
  return hw_json_to_string (numbers, HW_JSON_COMPACT);
}

static char *
embed (const Search *search, const char *text, GError **error)
{
  const Collection *collection = &search->collection;
  const char *key = hw_json_get_string (search->arguments, "idempotency_key")
                        ?: hw_call_get_string (search->call, "idempotency_key");
  /* A plan may have several texts under its one key. */
  g_autofree char *numbered =
      key != NULL ? g_strdup_printf ("%u %s", hw_json_length (search->embedded), key) : NULL;
  Charge charge = { hw_call_get_plugin (search->call), hw_call_get_project (search->call),
                    .allowance = ALLOWANCE_QUERY,
                    .use_credits = hw_json_get_boolean (search->arguments, "use_credits"),
                    .query_key = numbered };

  if (collection->embeddings == NULL) {
    hw_fail (error, "EMBEDDING_SEARCH_NOT_READY",
             "Give the vector itself, or search a collection over managed embeddings.",
             "Howdah did not make the vectors of %s, and so cannot embed text to match them",
             collection->name);
    return NULL;
  }
  charge.model = settings_find_model (collection->embeddings, charge.plugin,
                                      collection->model_revision, error);
  if (charge.model == NULL)
    return NULL;
  return embed_query (&charge, text, collection->embeddings->dimensions,
                      hw_call_get_cancellable (search->call), error);
}

char *
resolve_query_vector (Search *search, const Vector *vector, const HwJson *numbers, const char *text,
                      GError **error)
{
  g_autofree char *made = NULL;

  if ((numbers != NULL) == (text != NULL)
      || (text != NULL && text[strspn (text, " \t\r\n")] == '\0')) {
    hw_fail (error, CODE_REQUEST_INVALID, "Give one of them.",
             "a search needs either a text that is not blank or a vector, and not both");
    return NULL;
  }
  if (numbers != NULL)
    return read_vector (vector, numbers, "embedding", error);
  if (hw_json_get (search->embedded, text) == NULL && search->embedding_failure == NULL) {
    made = embed (search, text, &search->embedding_failure);
    hw_json_set_string (search->embedded, text, made);
  }
  if (search->embedding_failure == NULL)
    return g_strdup (hw_json_get_string (search->embedded, text));
  g_propagate_error (error, g_error_copy (search->embedding_failure));
  return NULL;
}

static gboolean
take_vector (const HwResult *result, guint row, gpointer vectors)
{
  hw_json_append (vectors, hw_json_parse (hw_result_get_text_at (result, row, 0), -1, NULL));
  return TRUE;
}

static HwJson *
fetch_examples (const Search *search, const Vector *vector, const HwJson *ids, GError **error)
{
  g_autoptr (HwJson) vectors = hw_json_new_array ();
  g_autofree char *list = format_ids (ids);
  HwQuery *query = hw_query_new ("SELECT ");

  append_vector_column (search, query, vector);
  hw_query_append (query, "::text");
  search_append_from (search, query, NULL, NULL);
  hw_query_append (query,
                   " JOIN unnest (%V::bigint[]) AS wanted (id) ON wanted.id = p.point_id WHERE ",
                   list ?: "{}");
  append_vector_column (search, query, vector);
  hw_query_append (query, " IS NOT NULL");
  if (!search_stream (search, query, take_vector, vectors, error))
    return NULL;
  if (hw_json_length (vectors) == hw_json_length (ids))
    return g_steal_pointer (&vectors);
  hw_fail (error, CODE_POINT_KEY_INVALID,
           "Take the ids from a search, or from list_context_points.",
           "an example is no active point of the collection");
  return NULL;
}

static gboolean
add_mean (const Search *search, const Vector *vector, const HwJson *examples, double sign,
          double *sums, GError **error)
{
  gint64 count = vector->dimensions;
  const HwJson *vectors = examples;
  g_autoptr (HwJson) fetched = NULL;
  g_autofree float *numbers = g_new0 (float, count);

  if (hw_json_length (examples) > 0 && hw_json_kind (hw_json_at (examples, 0)) != HW_JSON_ARRAY) {
    fetched = fetch_examples (search, vector, examples, error);
    if (fetched == NULL)
      return FALSE;
    vectors = fetched;
  }

  for (guint i = 0; i < hw_json_length (vectors); i++) {
    if (!read_numbers (vector, hw_json_at (vectors, i),
                       sign > 0 ? "positive_vectors" : "negative_vectors", numbers, error))
      return FALSE;
    for (gint64 j = 0; j < count; j++)
      sums[j] += sign * numbers[j] / hw_json_length (vectors);
  }
  return TRUE;
}

char *
combine_examples (const Search *search, const Vector *vector, const HwJson *positive,
                  const HwJson *negative, GError **error)
{
  guint count = vector->dimensions;
  g_autofree double *sums = g_new0 (double, count);
  g_autofree float *numbers = g_new0 (float, count);

  if (!add_mean (search, vector, positive, 1, sums, error))
    return NULL;
  if (!add_mean (search, vector, negative, -1, sums, error))
    return NULL;
  for (guint i = 0; i < count; i++)
    numbers[i] = (float) CLAMP (sums[i], -FLT_MAX, FLT_MAX);
  if (!check_direction (vector, numbers, "collection", error))
    return NULL;
  return format_vector (numbers, count);
}
