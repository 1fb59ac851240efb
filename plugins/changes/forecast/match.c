#include "match.h"
#include "../base/image.h"
#include "policy.h"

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

static gboolean
meets_any_key (const Effect *effect, const GPtrArray *keys)
{
  Reaction reaction;

  for (guint i = 0; i < keys->len; i++)
    if (effect_meets_key (effect, keys->pdata[i], &reaction))
      return TRUE;
  return FALSE;
}

/* A fingerprint is linear in its columns' hashes, so two rows could swap values and keep the sum
 * unless it is hashed once more. */
static void
append_sum (const Effect *effect, const char *name, HwQuery *query)
{
  hw_query_append (query,
                   ", pg_catalog.sum (pg_catalog.hashint8extended (\"howdah %S\", %S))"
                   " FILTER (WHERE NOT " IS_NEW ") %% 18446744073709551616 AS %S",
                   name, HW_DIGITS (effect->relation->oid), name);
}

/* A negative sum wraps around, just as it should. */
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
    if (effect->recorder != NULL)
      g_string_append (effect->recorder->text, hw_result_get_text (parts, row, "record"));
    effect->n_new += hw_result_get_integer (parts, row, "n_new");
    digest->has_new_rows |= effect->n_new > 0;
    digest->bytes += hw_result_get_integer (parts, row, "bytes") + count * ROW_OVERHEAD;
  }
}

static gboolean
has_consequences (const Effect *effect, const GPtrArray *keys)
{
  return effect_fires_triggers (effect) || relation_is_inherited (effect->relation)
         || effect->cause != NULL || meets_any_key (effect, keys);
}

/* A cascade reaches even the rows that a policy would not let the role update. */
static gboolean
can_lock_in_passing (const Effect *effect)
{
  if (effect->cause != NULL && effect->relation->has_policies)
    return FALSE;
  return match_can_lock (effect->relation, effect->action);
}

/* If nothing else follows from the write, its own statement can lock the rows. It finds them by
 * their ctids, so it comes up short if any has been replaced since this look. */
static gboolean
needs_lock (const Overlay *overlay, const Effect *effect, const GPtrArray *keys)
{
  const Session *session = overlay->session;

  if (!overlay->locks || !effect->lockable)
    return FALSE;
  return !session->optimistic || !effect->relation->addressable || has_consequences (effect, keys);
}

gboolean
match_lock (Session *session, Effect *effect, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT FROM %S", effect->relation->sql);
  const HwResult *rows;

  effect_append_where (effect, query);
  hw_query_append (query, " FOR UPDATE");
  rows = session_run (session, query, error);
  if (rows == NULL)
    return FALSE;
  if (hw_result_count_rows (rows) < effect->count - effect->n_new)
    return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Try again.",
                    "rows of %s changed before they could be locked", effect->relation->sql);
  effect->locked = TRUE;
  return TRUE;
}

/* For rows under policies, which may or may not let the role lock them. */
static gboolean
lock_afterwards (const Overlay *overlay, Effect *effect, GError **error)
{
  const char *condition;
  gboolean barred = FALSE;

  if (!policy_read (overlay->session, effect->relation, POLICY_UPDATE, &condition, error))
    return FALSE;
  if (!policy_test (overlay, effect, POLICY_UPDATE, overlay->effects->len, &barred, error))
    return FALSE;
  effect->lockable = condition != NULL && !barred;
  if (!effect->lockable || !overlay->locks)
    return TRUE;
  return match_lock (overlay->session, effect, error);
}

static void
append_new_row (const Effect *effect, HwQuery *query)
{
  const GPtrArray *columns = effect->relation->columns;

  hw_query_append (query, ", %S AS " CARRIED, effect->recorder->carried);
  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];
    const Value *value = effect_find_value (effect, column->name);

    hw_query_append (query, ", ");
    if (value != NULL)
      overlay_append_value (effect, value, query);
    hw_query_append (query, value != NULL ? " AS %I" : "%I", column->name);
  }
}

static void
append_digest (Session *session, const Effect *effect, const Match *match, HwQuery *query)
{
  const Relation *relation = effect->relation;
  const GPtrArray *pinned = list_pinned (session, effect);
  gboolean is_whole =
      effect_needs_whole_rows (effect) || meets_any_key (effect, relation->foreign_keys);
  const GPtrArray *recorded = is_whole ? relation->stored : pinned;

  hw_query_append (query, "SELECT pg_catalog.min (" PART ") AS part, pg_catalog.count (*) AS count,"
                          " pg_catalog.array_agg (" PLACE ")::pg_catalog.text AS places,"
                          " pg_catalog.count (*) FILTER (WHERE " IS_NEW ") AS n_new,"
                          " pg_catalog.sum (\"howdah bytes\") AS bytes");
  append_sum (effect, "pinned", query);
  if (match->sums_keys)
    append_sum (effect, "keyed", query);
  if (effect->recorder != NULL)
    hw_query_append (query, ", pg_catalog.string_agg (%S, '') AS record",
                     effect->recorder->row_sql);

  hw_query_append (query, " FROM (SELECT " PART ", " PLACE ", " IS_NEW);
  hw_query_append (query, ", %S AS \"howdah pinned\", %S AS \"howdah bytes\"",
                   image_fingerprint_sql (session, pinned),
                   session->writing ? "0" : image_size_sql (session, recorded));
  if (match->sums_keys)
    hw_query_append (query, ", %S AS \"howdah keyed\"",
                     image_fingerprint_sql (session, relation->key));
  if (effect->recorder != NULL)
    append_new_row (effect, query);
}

gboolean
match_rows (Overlay *overlay, Effect *effect, const Match *match, Digest *digest, GError **error)
{
  Session *session = overlay->session;
  const GPtrArray *keys = foreign_keys_list (session, effect->relation, error);
  g_autoptr (HwQuery) query = hw_query_new (NULL);
  const HwResult *parts;

  if (keys == NULL)
    return FALSE;
  if (has_consequences (effect, keys))
    effect->recorder = NULL;
  append_digest (session, effect, match, query);
  hw_query_append (query, " FROM ");
  overlay_append_table (overlay, effect->relation, effect->cause != NULL, query);
  hw_query_append (query, " AS %I WHERE ", match->alias);
  if (!match->append_condition (match->data, query, error))
    return FALSE;
  effect->lockable = can_lock_in_passing (effect);
  effect->locked = needs_lock (overlay, effect, keys);
  /* Only the stronger lock keeps others from adding rows that refer to these. */
  if (effect->locked)
    hw_query_append (query, " FOR %S OF %I",
                     effect->action == HW_WRITE_DELETE || meets_any_key (effect, keys)
                         ? "UPDATE"
                         : "NO KEY UPDATE",
                     match->alias);
  if (!session->writing)
    hw_query_append (query, " LIMIT %d", (int) session->settings->max_rows + 1);
  /* Grouping would sort the rows. */
  hw_query_append (query, hw_json_length (effect->relation->members) > 1
                              ? ") AS matched GROUP BY " PART " ORDER BY 1"
                              : ") AS matched HAVING pg_catalog.count (*) > 0");

  parts = session_run (session, query, error);
  if (parts == NULL)
    return FALSE;
  read_parts (session, parts, effect, match, digest);
  if (digest->count > session->settings->max_rows)
    return hw_fail (error, "ROW_WRITE_REQUEST_TOO_LARGE",
                    "Make it in parts, with a range of the key in the filter.",
                    "the change is of more than %s",
                    session_count_rows (session, session->settings->max_rows));
  if (effect->lockable || !effect->relation->may_lock || effect->count == 0)
    return TRUE;
  return !has_consequences (effect, keys) || lock_afterwards (overlay, effect, error);
}
