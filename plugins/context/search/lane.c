#include "search.h"

#include <math.h>

static void
clear_hit (gpointer data)
{
  g_free (((Hit *) data)->key);
  g_free (((Hit *) data)->group);
  hw_json_free (((Hit *) data)->properties);
  hw_json_free (((Hit *) data)->reached);
  hw_json_free (((Hit *) data)->evidence);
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

static void
swap (Lane *lane, guint first, guint second)
{
  Hit hit = *lane_get (lane, first);

  *lane_get (lane, first) = *lane_get (lane, second);
  *lane_get (lane, second) = hit;
}

void
lane_fold (Lane *lane)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint kept = 0;

  for (guint i = 0; i < lane->hits->len; i++)
    if (g_hash_table_add (seen, lane_get (lane, i)->key))
      swap (lane, i, kept++);
  lane_cut (lane, kept);
}

static gconstpointer
identify (const Hit *hit, gboolean folding)
{
  return folding ? (gconstpointer) hit->key : &hit->point;
}

static GHashTable *
new_identity_table (gboolean folding)
{
  return g_hash_table_new (folding ? g_str_hash : g_int64_hash,
                           folding ? g_str_equal : g_int64_equal);
}

guint
lane_find (const Lane *lane, const Hit *hit, gboolean folding)
{
  for (guint i = 0; i < lane->hits->len; i++)
    if (folding ? strcmp (lane_get (lane, i)->key, hit->key) == 0
                : lane_get (lane, i)->point == hit->point)
      return i + 1;
  return 0;
}

void
lane_intersect (Lane *lane, const Lane *other, gboolean folding)
{
  g_autoptr (GHashTable) wanted = new_identity_table (folding);
  guint kept = 0;

  for (guint i = 0; i < other->hits->len; i++)
    g_hash_table_add (wanted, (gpointer) identify (lane_get (other, i), folding));
  for (guint i = 0; i < lane->hits->len; i++)
    if (g_hash_table_contains (wanted, identify (lane_get (lane, i), folding)))
      swap (lane, i, kept++);
  lane_cut (lane, kept);
}

/* Returns the rank of the copy. */
static guint
add_copy (Lane *lane, const Hit *hit, double score)
{
  Hit copy = { hit->point, score, g_strdup (hit->key), .any_chunk = hit->any_chunk };

  return g_array_append_val (lane->hits, copy)->len;
}

Lane *
lane_copy (const Lane *lane)
{
  Lane *copy = lane_new (lane->ascending);

  for (guint i = 0; i < lane->hits->len; i++)
    add_copy (copy, lane_get (lane, i), lane_get (lane, i)->score);
  return copy;
}

void
lane_score_by_rank (Lane *lane)
{
  lane->ascending = FALSE;
  for (guint i = 0; i < lane->hits->len; i++)
    lane_get (lane, i)->score = 1.0 / (RRF_K + i + 1);
}

/* Without @weights, the scores count as they are. */
Lane *
lane_fuse (Lane *const *lanes, const double *weights, guint count, gboolean folding)
{
  g_autoptr (GHashTable) ranks = new_identity_table (folding);
  Lane *sum = lane_new (FALSE);

  for (guint i = 0; i < count; i++)
    for (guint j = 0; j < lanes[i]->hits->len; j++) {
      const Hit *hit = lane_get (lanes[i], j);
      guint rank = GPOINTER_TO_UINT (g_hash_table_lookup (ranks, identify (hit, folding)));
      double score = weights != NULL ? weights[i] / (RRF_K + j + 1) : hit->score;

      if (rank > 0)
        lane_get (sum, rank - 1)->score += score;
      else
        g_hash_table_insert (ranks, (gpointer) identify (hit, folding),
                             GUINT_TO_POINTER (add_copy (sum, hit, score)));
    }
  lane_sort (sum);
  return sum;
}

Lane *
lane_sum (Lane *const *lanes, guint count, gboolean folding)
{
  return lane_fuse (lanes, NULL, count, folding);
}
