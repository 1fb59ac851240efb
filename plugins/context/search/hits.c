/* Turns a lane into a result. */
#include "search.h"

static HwJson *
describe_hit (const Search *search, const Hit *hit, guint rank, const char *score_kind,
              const char *metric)
{
  HwJson *shown = hw_json_new_object (), *source;

  hw_json_set_integer (shown, "point_id", hit->point);
  source = hw_json_set_object (shown, "source");
  hw_json_set_string (source, "schema", search->collection.schema);
  hw_json_set_string (source, "table", search->collection.table);
  hw_json_set_string (source, "id", hit->key);
  hw_json_set_integer (shown, "rank", rank);
  hw_json_set (shown, "score", hw_json_new_double (hit->score));
  hw_json_set_string (shown, "score_kind", score_kind);
  hw_json_set_string (shown, "metric", metric);
  if (strcmp (score_kind, "rrf") == 0)
    hw_json_set_integer (shown, "rrf_k", RRF_K);
  if (hit->group != NULL) {
    hw_json_set_string (shown, "group_value", hit->group);
    hw_json_set_integer (shown, "group_rank", hit->group_rank);
  }
  hw_json_merge (shown, hit->evidence);
  return shown;
}

static HwJson *
begin_answer (const Search *search)
{
  HwJson *collection = hw_json_set_object (search->result, "collection");

  hw_json_set_string (collection, "id", search->collection.id);
  hw_json_set_string (collection, "name", search->collection.name);
  return hw_json_set_array (search->result, "results");
}

gboolean
answer_ranked (const Search *search, Lane *lane, const char *mode, const char *score_kind,
               const char *metric, GError **error)
{
  HwJson *results = begin_answer (search);

  if (!properties_fill (search, lane, error))
    return FALSE;
  for (guint i = 0; i < lane->hits->len; i++) {
    Hit *hit = lane_get (lane, i);

    /* Without any, it has changed in the moment since it was ranked. */
    if (hit->properties != NULL)
      hw_json_set (hw_json_append (results, describe_hit (search, hit, hw_json_length (results) + 1,
                                                          score_kind, metric)),
                   "properties", g_steal_pointer (&hit->properties));
  }
  hw_json_set_string (search->result, "mode", mode);
  hw_json_set_copy (search->result, "warnings", search->warnings);
  return TRUE;
}

void
answer_scored (const Search *search, const Lane *lane)
{
  HwJson *results = begin_answer (search);

  for (guint i = 0; i < lane->hits->len; i++) {
    HwJson *shown = hw_json_append (results, hw_json_new_object ());

    hw_json_set_integer (shown, "point_id", lane_get (lane, i)->point);
    hw_json_set_string (shown, "source_key", lane_get (lane, i)->key);
    hw_json_set (shown, "score", hw_json_new_double (lane_get (lane, i)->score));
  }
}
