#include "offspring.h"
#include "../base/meter.h"
#include "../forecast/match.h"
#include "../forecast/references.h"
#include "locate.h"

typedef struct {
  Overlay *overlay;
  Effect *parents; /* as if they were deleted */
  const ForeignKey *key;
} Search;

Offspring *
offspring_watch (Session *session, Relation *relation, GError **error)
{
  Offspring *offspring = session_new (session, Offspring, 1);
  const GPtrArray *keys;

  *offspring = (Offspring){ session, session_new_list (session), session_new_list (session) };
  if ((relation->triggers & HW_WRITE_INSERT) == 0 || relation->key->len == 0)
    return offspring;
  keys = foreign_keys_list (session, relation, error);
  if (keys == NULL)
    return NULL;
  for (guint i = 0; i < keys->len; i++) {
    ForeignKey *key = keys->pdata[i];
    Meter *meter;

    if (key->outgoing || key->deferred || !key->validated)
      continue;
    meter = meter_new (session);
    meter_add_table (meter, key->child.oid);
    if (!meter_start (meter, error))
      return NULL;
    g_ptr_array_add (offspring->keys, key);
    g_ptr_array_add (offspring->meters, meter);
  }
  return offspring;
}

static gboolean
append_condition (gconstpointer data, HwQuery *query, G_GNUC_UNUSED GError **error)
{
  const Search *search = data;

  references_append_orphaned (search->overlay, search->parents, search->key, query);
  return TRUE;
}

static gboolean
follow_key (const Search *search, const Meter *meter, GPtrArray *effects, const Relation **older,
            GError **error)
{
  Session *session = search->overlay->session;
  Match match = { "child", append_condition, search, FALSE };
  Digest digest = { 0 };
  Reading reading;
  Relation *child;
  Effect *effect;

  if (!references_find_child (session, search->parents, search->key, &child, error))
    return FALSE;
  if (child == NULL || !child->addressable)
    return TRUE;
  effect = effect_new (session, child, HW_WRITE_DELETE);
  effect->cause = search->key;
  if (!match_rows (search->overlay, effect, &match, &digest, error))
    return FALSE;
  if (effect->count == 0)
    return TRUE;
  if (!meter_read (meter, &reading, error))
    return FALSE;
  if (!reading.known || reading.changed > 0) {
    *older = child;
    return TRUE;
  }
  overlay_add (search->overlay, effect);
  g_ptr_array_add (effects, effect);
  return TRUE;
}

GPtrArray *
offspring_find (const Offspring *offspring, RecordEntry *inserted, const Relation **older,
                GError **error)
{
  Session *session = offspring->session;
  GPtrArray *effects = session_new_list (session);
  Search search = { overlay_new (session),
                    effect_new (session, inserted->relation, HW_WRITE_DELETE), NULL };
  GPtrArray *found;

  if (offspring->keys->len == 0 || record_entry_get_rows (session, inserted)->len == 0)
    return effects;
  found = locate_rows (search.overlay, inserted, FALSE, located_new_set (session), error);
  if (found == NULL)
    return NULL;
  if (g_ptr_array_find (found, NULL, NULL))
    return effects;
  located_give_rows (session, search.parents, found);
  overlay_add (search.overlay, search.parents);
  for (guint i = 0; i < offspring->keys->len; i++) {
    search.key = offspring->keys->pdata[i];
    if (!follow_key (&search, offspring->meters->pdata[i], effects, older, error))
      return NULL;
  }
  return effects;
}
