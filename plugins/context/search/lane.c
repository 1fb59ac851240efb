#include "search.h"

#include <math.h>

static void
clear_hit (gpointer data)
{
  g_free (((Hit *) data)->key);
  g_free (((Hit *) data)->group);
  hw_json_free (((Hit *) data)->properties);
}

Lane *
lane_new (gboolean ascending)
{
  Lane *lane = g_new (Lane, 1);

  *lane = (Lane){ g_array_new (FALSE, FALSE, sizeof (Hit)), ascending };
  g_array_set_clear_func (lane->hits, clear_hit);
  return lane;
}

void
lane_free (Lane *lane)
{
  if (lane != NULL)
    g_array_unref (lane->hits);
  g_free (lane);
}

Hit *
lane_add (Lane *lane, const HwResult *result, guint row, guint first)
{
  Hit hit = { g_ascii_strtoll (hw_result_get_text_at (result, row, first), NULL, 10),
              .score = g_ascii_strtod (hw_result_get_text_at (result, row, first + 2), NULL) };

  /* A vector of zeros has no cosine with anything. */
  if (!isfinite (hit.score))
    return NULL;
  hit.key = g_strdup (hw_result_get_text_at (result, row, first + 1));
  return lane_get (lane, g_array_append_val (lane->hits, hit)->len - 1);
}

gboolean
lane_add_row (const HwResult *result, guint row, gpointer lane)
{
  Hit *hit = lane_add (lane, result, row, 0);

  if (hit != NULL && hw_result_count_columns (result) > 3) {
    hit->group = g_strdup (hw_result_get_text_at (result, row, 3));
    hit->group_rank = g_ascii_strtoll (hw_result_get_text_at (result, row, 4), NULL, 10);
  }
  return TRUE;
}

static int
compare_hits (gconstpointer first, gconstpointer second, gpointer lane)
{
  const Hit *one = first, *other = second;

  if (one->score != other->score)
    return (one->score < other->score) == ((Lane *) lane)->ascending ? -1 : 1;
  return (one->point > other->point) - (one->point < other->point);
}

void
lane_sort (Lane *lane)
{
  g_array_sort_with_data (lane->hits, compare_hits, lane);
}

void
lane_cut (Lane *lane, guint limit)
{
  g_array_set_size (lane->hits, MIN (lane->hits->len, limit));
}

void
lane_fold (Lane *lane)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint kept = 0;

  for (guint i = 0; i < lane->hits->len; i++)
    if (!g_hash_table_contains (seen, lane_get (lane, i)->key)) {
      Hit first = *lane_get (lane, i);

      g_hash_table_add (seen, first.key);
      *lane_get (lane, i) = *lane_get (lane, kept);
      *lane_get (lane, kept++) = first;
    }
  lane_cut (lane, kept);
}

void
lane_score_by_rank (Lane *lane)
{
  lane->ascending = FALSE;
  for (guint i = 0; i < lane->hits->len; i++)
    lane_get (lane, i)->score = 1.0 / (RRF_K + i + 1);
}

Lane *
lane_sum (Lane *const *lanes, guint count, gboolean folding)
{
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Lane *sum = lane_new (FALSE);

  for (guint i = 0; i < count; i++)
    for (guint j = 0; j < lanes[i]->hits->len; j++) {
      const Hit *hit = lane_get (lanes[i], j);
      const char *identity = folding ? hit->key : HW_DIGITS (hit->point);
      guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, identity));

      if (place > 0) {
        lane_get (sum, place - 1)->score += hit->score;
      } else {
        Hit copy = { hit->point, hit->score, g_strdup (hit->key), .any_chunk = hit->any_chunk };

        g_hash_table_insert (places, g_strdup (identity),
                             GUINT_TO_POINTER (g_array_append_val (sum->hits, copy)->len));
      }
    }
  lane_sort (sum);
  return sum;
}
