#include "cascade.h"
#include "references.h"

#define MAX_EFFECTS 1000

typedef struct {
  Overlay *overlay;
  gboolean sums_keys;
  Digest *digest;
  GPtrArray *cascades;

  /* Where the walk is. */
  const Effect *effect;
  const ForeignKey *key;
  Reaction reaction;
} Walk;

static gboolean
deletes (const Walk *walk)
{
  return walk->reaction == REACTION_CASCADE && walk->effect->action == HW_WRITE_DELETE;
}

static Cascade *
ensure_cascade (const Walk *walk)
{
  const char *action = walk->reaction == REACTION_SET_NULL ? "set_null"
                       : walk->reaction == REACTION_SET_DEFAULT
                           ? "set_default"
                           : effect_name_action (walk->effect->action);
  Cascade *cascade;

  for (guint i = 0; i < walk->cascades->len; i++) {
    cascade = walk->cascades->pdata[i];
    if (cascade->key->child.oid == walk->key->child.oid
        && strcmp (cascade->key->name, walk->key->name) == 0
        && strcmp (cascade->action, action) == 0)
      return cascade;
  }
  cascade = session_new (walk->overlay->session, Cascade, 1);
  *cascade = (Cascade){ .key = walk->key, .action = action };
  g_ptr_array_add (walk->cascades, cascade);
  return cascade;
}

static void
append_generation (const Walk *walk, HwQuery *query)
{
  const HwJson *names = walk->key->parent.columns;

  hw_query_append (query, "SELECT child." PART ", child." PLACE);
  for (guint i = 0; i < hw_json_length (names); i++)
    hw_query_append (query, ", child.%I", hw_json_string_at (names, i));
  hw_query_append (query, " FROM ");
  overlay_append_table (walk->overlay, walk->effect->relation, TRUE, query);
  hw_query_append (query, " AS child");
}

/* A tree in one table is followed to its end at once, however deep it is. A row has one parent, so
 * any cycle leads back to a row that the overlay has already deleted. */
static gboolean
append_condition (gconstpointer data, HwQuery *query, G_GNUC_UNUSED GError **error)
{
  const Walk *walk = data;
  const ForeignKey *key = walk->key;
  gint64 oid = walk->effect->relation->oid;

  if (!deletes (walk) || key->child.oid != oid || key->parent.oid != oid) {
    references_append_orphaned (walk->overlay, walk->effect, key, query);
    return TRUE;
  }
  hw_query_append (query, "(" PART ", " PLACE ") IN (WITH RECURSIVE reached AS (");
  append_generation (walk, query);
  hw_query_append (query, " WHERE ");
  references_append_orphaned (walk->overlay, walk->effect, key, query);
  hw_query_append (query, " UNION ALL ");
  append_generation (walk, query);
  hw_query_append (query, " JOIN reached AS parent ON %S) SELECT " PART ", " PLACE " FROM reached)",
                   key->condition);
  return TRUE;
}

static void
pass_on (Session *session, const Value *from, Effect *effect, const Column *column)
{
  gboolean constant = from->kind == VALUE_CONSTANT && column->nameable;
  Value *value =
      effect_add_value (session, effect, column, constant ? VALUE_CONSTANT : VALUE_UNKNOWN);

  value->text = from->text;
  value->source_type = from->source_type ?: from->column->type_sql;
}

static Effect *
new_effect (const Walk *walk, Relation *child)
{
  Session *session = walk->overlay->session;
  const ForeignKey *key = walk->key;
  Effect *effect = effect_new (session, child, deletes (walk) ? HW_WRITE_DELETE : HW_WRITE_UPDATE);

  effect->cause = key;
  if (deletes (walk))
    return effect;
  for (guint i = 0; i < hw_json_length (key->child.columns); i++) {
    const Column *column = relation_find_column (child, hw_json_string_at (key->child.columns, i));
    const Value *from =
        effect_find_value (walk->effect, hw_json_string_at (key->parent.columns, i));

    if (walk->reaction == REACTION_CASCADE) {
      if (from != NULL)
        pass_on (session, from, effect, column);
    } else if (walk->effect->action == HW_WRITE_UPDATE
               || hw_json_contains (key->cleared_columns, column->name)) {
      effect_add_value (session, effect, column,
                        walk->reaction == REACTION_SET_NULL ? VALUE_CONSTANT : VALUE_DEFAULT);
    }
  }
  effect_complete (session, effect);
  return effect;
}

static gboolean
follow_key (const Walk *walk, GError **error)
{
  Match match = { "child", append_condition, walk, walk->sums_keys };
  Relation *child;
  Effect *effect;

  if (!references_find_child (walk->overlay->session, walk->effect, walk->key, &child, error))
    return FALSE;
  if (child == NULL || child->may_hide_rows || !walk->effect->lockable)
    ensure_cascade (walk)->may_be_more = TRUE;
  if (child == NULL)
    return TRUE;
  effect = new_effect (walk, child);
  if (!match_rows (walk->overlay, effect, &match, walk->digest, error))
    return FALSE;
  if (effect->count == 0)
    return TRUE;
  if (walk->overlay->effects->len >= MAX_EFFECTS)
    return hw_fail (error, "ROW_WRITE_REQUEST_TOO_LARGE",
                    "Change the rows at the far end of the foreign keys first.",
                    "foreign keys would cascade in more than 1,000 steps");
  ensure_cascade (walk)->count += effect->count;
  overlay_add (walk->overlay, effect);
  return TRUE;
}

/* The overlay grows meanwhile. */
static gboolean
follow_effects (Walk *walk, guint first, gboolean deleting, GError **error)
{
  for (guint i = first; i < walk->overlay->effects->len; i++) {
    const GPtrArray *keys;

    walk->effect = walk->overlay->effects->pdata[i];
    keys = foreign_keys_list (walk->overlay->session, walk->effect->relation, error);
    if (keys == NULL)
      return FALSE;
    for (guint j = 0; j < keys->len; j++) {
      walk->key = keys->pdata[j];
      if (!effect_meets_key (walk->effect, walk->key, &walk->reaction))
        continue;
      if (walk->reaction == REACTION_NONE || walk->reaction == REACTION_RESTRICT)
        continue;
      if (deletes (walk) == deleting && !follow_key (walk, error))
        return FALSE;
    }
  }
  return TRUE;
}

GPtrArray *
cascade_follow (Overlay *overlay, guint first, gboolean sums_keys, Digest *digest, GError **error)
{
  Walk walk = { overlay, sums_keys, digest, .cascades = session_new_list (overlay->session) };

  /* Deletes go first, so that a row which one path deletes is not counted as updated by another. */
  if (!follow_effects (&walk, first, TRUE, error) || !follow_effects (&walk, first, FALSE, error))
    return NULL;
  return walk.cascades;
}
