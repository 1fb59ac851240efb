#include "match.h"
#include "../base/image.h"

/* A fingerprint, and the parentheses around two images. */
#define ROW_OVERHEAD 24

/* A lock needs UPDATE, and under policies it passes over the rows that may not be updated. */
gboolean
match_can_lock (const Relation *relation, HwWriteEvents action)
{
  return relation->may_lock && (!relation->has_policies || action == HW_WRITE_UPDATE);
}

static const GPtrArray *
list_pinned (Session *session, const Effect *effect)
{
  const Relation *relation = effect->relation;
  GPtrArray *pinned = session_new_list (session);

  if (relation->key->len == 0)
    return relation->stored;
  g_ptr_array_extend (pinned, relation->key, NULL, NULL);
  for (guint i = 0; i < relation->stored->len; i++) {
    const Column *column = relation->stored->pdata[i];

    if (effect_find_value (effect, column->name) != NULL
        && !g_ptr_array_find (pinned, column, NULL))
      g_ptr_array_add (pinned, (gpointer) column);
  }
  return pinned;
}

/* Only the stronger lock keeps others from adding rows that refer to these. */
static const char *
choose_lock (const Effect *effect, const GPtrArray *keys)
{
  Reaction reaction;

  for (guint i = 0; i < keys->len; i++)
    if (effect_meets_key (effect, keys->pdata[i], &reaction))
      return "UPDATE";
  return effect->action == HW_WRITE_DELETE ? "UPDATE" : "NO KEY UPDATE";
}

static void
append_sum (const Effect *effect, const char *image, HwQuery *query)
{
  hw_query_append (
      query,
      ", (pg_catalog.sum (pg_catalog.hashtextextended (%S, %S)) FILTER (WHERE NOT " IS_NEW
      ") %% 18446744073709551616 + 18446744073709551616) %% 18446744073709551616 AS %S",
      image, HW_DIGITS (effect->relation->oid), image);
}

static guint64
read_sum (const HwResult *parts, guint row, const char *column)
{
  return g_ascii_strtoull (hw_result_get_text (parts, row, column) ?: "0", NULL, 10);
}

static void
read_parts (Session *session, const HwResult *parts, Effect *effect, const Match *match,
            Digest *digest)
{
  for (guint row = 0; row < hw_result_count_rows (parts); row++) {
    gint64 count = hw_result_get_integer (parts, row, "count");

    effect_add_part (session, effect,
                     (Part){ hw_result_get_integer (parts, row, "part"),
                             hw_result_get_text (parts, row, "places"), count });
    digest->count += count;
    digest->values += read_sum (parts, row, "pinned");
    if (match->sums_keys)
      digest->keys += read_sum (parts, row, "keyed");
    digest->has_new_rows |= hw_result_get_boolean (parts, row, "has_new_rows");
    digest->bytes += hw_result_get_integer (parts, row, "bytes") + count * ROW_OVERHEAD;
  }
}

gboolean
match_rows (Overlay *overlay, Effect *effect, const Match *match, Digest *digest, GError **error)
{
  Session *session = overlay->session;
  Relation *relation = effect->relation;
  const GPtrArray *keys = foreign_keys_list (session, relation, error);
  gboolean measures_whole = !session->writing && effect_needs_whole_rows (effect);
  g_autoptr (HwQuery) query = NULL;
  const HwResult *parts;

  if (keys == NULL)
    return FALSE;
  query = hw_query_new ("SELECT " PART " AS part, pg_catalog.count (*) AS count,"
                        " pg_catalog.array_agg (" PLACE ")::pg_catalog.text AS places,"
                        " pg_catalog.bool_or (" IS_NEW ") AS has_new_rows,"
                        " pg_catalog.sum (pg_catalog.octet_length (%S)) AS bytes",
                        measures_whole ? "whole" : "pinned");
  append_sum (effect, "pinned", query);
  if (match->sums_keys)
    append_sum (effect, "keyed", query);
  hw_query_append (query, " FROM (SELECT " PART ", " PLACE ", " IS_NEW ", %S AS pinned",
                   image_sql (session, list_pinned (session, effect)));
  if (match->sums_keys)
    hw_query_append (query, ", %S AS keyed", image_sql (session, relation->key));
  if (measures_whole)
    hw_query_append (query, ", %S AS whole", image_sql (session, relation->stored));
  hw_query_append (query, " FROM ");
  overlay_append_table (overlay, relation, effect->cause != NULL, query);
  hw_query_append (query, " AS %I WHERE ", match->alias);
  if (!match->append_condition (match->data, query, error))
    return FALSE;
  effect->locked = session->writing && match_can_lock (relation, effect->action);
  /* Either ending has each image made only once. */
  if (effect->locked)
    hw_query_append (query, " FOR %S OF %I", choose_lock (effect, keys), match->alias);
  else
    hw_query_append (query, " OFFSET 0");
  hw_query_append (query, ") AS matched GROUP BY 1 ORDER BY 1");

  parts = session_run (session, query, error);
  if (parts == NULL)
    return FALSE;
  read_parts (session, parts, effect, match, digest);
  return TRUE;
}
