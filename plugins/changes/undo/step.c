/* Triggers and policies expect rows to come as the application makes them, parents first. And
 * triggers take the rows for new ones, so what they stamp, count or add has to be put right. */
#include "step.h"
#include "../base/meter.h"
#include "offspring.h"

static gboolean
has_parent_in (const Relation *child, const Relation *parent)
{
  for (guint i = 0; i < child->foreign_keys->len; i++) {
    const ForeignKey *key = child->foreign_keys->pdata[i];

    if (!key->outgoing)
      continue;
    /* The parent's own keys include those of its partitions and of the tables above it. */
    for (guint j = 0; j < parent->foreign_keys->len; j++) {
      const ForeignKey *other = parent->foreign_keys->pdata[j];

      if (other->incoming && other->parent.oid == key->parent.oid)
        return TRUE;
    }
  }
  return FALSE;
}

static Relation *
get_relation (const GPtrArray *reversals, guint index)
{
  return ((const Reversal *) reversals->pdata[index])->effect->relation;
}

/* Returns a table that refers to none of the others, or NULL if they form a cycle. */
static Relation *
find_root (const GPtrArray *inserts)
{
  for (guint i = 0; i < inserts->len; i++) {
    Relation *relation = get_relation (inserts, i);
    gboolean waits = FALSE;

    for (guint j = 0; j < inserts->len; j++)
      waits |= get_relation (inserts, j) != relation
               && has_parent_in (relation, get_relation (inserts, j));
    if (!waits)
      return relation;
  }
  return NULL;
}

static gboolean
has_deleted_from (const GPtrArray *entries, const Relation *relation)
{
  for (guint i = 0; i < entries->len; i++) {
    const RecordEntry *entry = entries->pdata[i];

    if (entry->action == HW_WRITE_DELETE && relation_overlaps (entry->relation, relation))
      return TRUE;
  }
  return FALSE;
}

/* Where the record has a table's real rows, those that a trigger has just made would double them.
 */
static gboolean
remove_offspring (Restoration *restoration, const Offspring *offspring, RecordEntry *returned,
                  GError **error)
{
  const Relation *older;
  const GPtrArray *effects = offspring_find (offspring, returned, &older, error);

  if (effects == NULL)
    return FALSE;
  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = effects->pdata[i];
    g_autoptr (HwQuery) query = hw_query_new ("DELETE FROM %S", effect->relation->sql);

    if (!has_deleted_from (restoration->entries, effect->relation))
      continue;
    effect_append_where (effect, query);
    if (session_run (restoration->session, query, error) == NULL)
      return FALSE;
  }
  return TRUE;
}

/* Takes the reversals of @relation out of @inserts, and writes them. */
static gboolean
insert_table (Restoration *restoration, Relation *relation, GPtrArray *inserts, GError **error)
{
  GPtrArray *own = session_new_list (restoration->session);
  const Offspring *offspring = offspring_watch (restoration->session, relation, error);
  guint first = restoration->inserted != NULL ? restoration->inserted->len : 0;

  if (offspring == NULL)
    return FALSE;
  for (guint i = inserts->len; i > 0; i--)
    if (get_relation (inserts, i - 1) == relation)
      g_ptr_array_insert (own, 0, g_ptr_array_remove_index (inserts, i - 1));
  if (!restore_together (restoration, own, error))
    return FALSE;
  for (guint i = first; restoration->inserted != NULL && i < restoration->inserted->len; i++)
    if (!remove_offspring (restoration, offspring, restoration->inserted->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
restore_in_order (Restoration *restoration, const GPtrArray *reversals, GError **error)
{
  Session *session = restoration->session;
  guint step = ((const Reversal *) reversals->pdata[0])->entry->step;
  GPtrArray *inserts = session_new_list (session), *updated = session_new_list (session);
  GPtrArray *rest;

  for (guint i = 0; i < reversals->len; i++) {
    Reversal *reversal = reversals->pdata[i];

    if (reversal->effect->action == HW_WRITE_INSERT)
      g_ptr_array_add (inserts, reversal);
    else
      g_ptr_array_add (updated, (gpointer) reversal->entry);
  }
  for (Relation *root = find_root (inserts); root != NULL; root = find_root (inserts))
    if (!insert_table (restoration, root, inserts, error))
      return FALSE;
  /* Triggers may have moved the rows that are to be updated. */
  rest = reversal_plan (overlay_new (session), updated, step, NULL, error);
  if (rest == NULL)
    return FALSE;
  g_ptr_array_extend (rest, inserts, NULL, NULL);
  return restore_together (restoration, rest, error);
}

/* An update of a key has to be in one statement with the rows that refer to it. */
static gboolean
needs_order (const GPtrArray *reversals)
{
  gboolean inserts = FALSE, is_watched = FALSE;

  for (guint i = 0; i < reversals->len; i++) {
    const Effect *effect = ((const Reversal *) reversals->pdata[i])->effect;
    const GPtrArray *keys = effect->relation->foreign_keys;
    Reaction reaction;

    inserts |= effect->action == HW_WRITE_INSERT;
    is_watched |= effect_fires_triggers (effect) || effect->relation->has_policies;
    for (guint j = 0; j < keys->len; j++)
      if (effect_meets_key (effect, keys->pdata[j], &reaction))
        return FALSE;
  }
  return inserts && is_watched;
}

static gboolean
check_unseen (const Meter *meter, const GPtrArray *reversals, const GPtrArray *unseen,
              GError **error)
{
  const ForeignKey *key = unseen->pdata[0];
  gint64 expected = 0;
  Reading reading;

  for (guint i = 0; i < reversals->len; i++) {
    const Effect *effect = ((const Reversal *) reversals->pdata[i])->effect;
    gboolean is_counted = FALSE;

    for (guint j = 0; j < unseen->len; j++)
      is_counted |= ((const ForeignKey *) unseen->pdata[j])->child.oid == effect->relation->oid;
    if (is_counted && effect->action != HW_WRITE_INSERT)
      expected += effect->count;
  }
  if (!meter_read (meter, &reading, error))
    return FALSE;
  if (reading.known && reading.changed <= expected)
    return TRUE;
  hw_fail (error, "CHANGE_CONFLICT",
           "Nothing has changed. Ask the database's owner to see to those rows.",
           "undoing %s cascade to rows that the project's role cannot see, as in %s",
           reading.known ? "would" : "might", foreign_key_quote_side (meter->session, &key->child));
  hw_error_set_variant (error, "referred_to");
  return FALSE;
}

static gboolean
write_reversals (Restoration *restoration, const GPtrArray *reversals, const GPtrArray *unseen,
                 GError **error)
{
  Meter *meter = meter_new (restoration->session);

  if (unseen->len == 0 && needs_order (reversals))
    return restore_in_order (restoration, reversals, error);
  if (unseen->len == 0)
    return restore_together (restoration, reversals, error);
  for (guint i = 0; i < unseen->len; i++)
    meter_add_table (meter, ((const ForeignKey *) unseen->pdata[i])->child.oid);
  if (!meter_start (meter, error) || !restore_together (restoration, reversals, error))
    return FALSE;
  return check_unseen (meter, reversals, unseen, error);
}

gboolean
undo_step (Restoration *restoration, const GPtrArray *reversals, const GPtrArray *unseen,
           GError **error)
{
  Session *session = restoration->session;
  gboolean fires_triggers = FALSE;

  for (guint i = 0; i < reversals->len; i++) {
    const Effect *effect = ((const Reversal *) reversals->pdata[i])->effect;

    if (foreign_keys_list (session, effect->relation, error) == NULL)
      return FALSE;
    fires_triggers |= effect_fires_triggers (effect);
  }
  restoration->inserted = fires_triggers ? session_new_list (session) : NULL;
  restoration->updated = fires_triggers ? session_new_list (session) : NULL;
  if (!write_reversals (restoration, reversals, unseen, error))
    return FALSE;
  return restore_settle (restoration, error);
}
