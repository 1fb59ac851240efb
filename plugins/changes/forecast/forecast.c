#include "forecast.h"
#include "policy.h"

/* For the record of an inserted row: its fingerprint and a key. */
#define INSERTED_ROW_BYTES 64

typedef struct {
  const Step *step;
  const char *policy;
} Selection;

static const HwColumn *
resolve_key (const char *key, G_GNUC_UNUSED const HwJson **path, gpointer table, GError **error)
{
  const HwColumn *column = hw_table_require_column (table, key, "filter", error);

  if (column == NULL || hw_column_is (column, HW_COLUMN_READABLE))
    return column;
  hw_fail (error, "ROW_READ_PERMISSION_DENIED", "Filter by another column.",
           "column \"%s\" may not be read by the project's role", key);
  return NULL;
}

static gboolean
append_selection (gconstpointer data, HwQuery *query, GError **error)
{
  const Selection *selection = data;
  const Step *step = selection->step;

  hw_query_append (query, "%S", selection->policy ?: "true");
  if (step->filter == NULL)
    return TRUE;
  hw_query_append (query, " AND ");
  return hw_filter_append (query, step->filter, "filter", resolve_key,
                           step->effect->relation->table, error);
}

static gboolean
select_rows (Forecast *forecast, GError **error)
{
  const Step *step = forecast->step;
  const Relation *relation = step->effect->relation;
  Selection selection = { step, NULL };
  /* A policy knows the table by its name. */
  Match match = { hw_table_get_name (relation->table), append_selection, &selection,
                  forecast->number > 1 };

  if (!policy_read (forecast->overlay->session, relation,
                    step->effect->action == HW_WRITE_UPDATE ? POLICY_UPDATE : POLICY_DELETE,
                    &selection.policy, error))
    return FALSE;
  if (match_rows (forecast->overlay, step->effect, &match, &forecast->digest, error))
    return TRUE;
  if (step->filter != NULL && hw_error_has_sqlstate (*error, "22"))
    hw_error_translate_rows (error, HW_ACCESS_READ, "filter");
  return FALSE;
}

/* An inheritance child has columns, keys and triggers of its own, so it gets its own effect. */
static gboolean
add_for_child (Forecast *forecast, const Part *part, GError **error)
{
  Session *session = forecast->overlay->session;
  const Effect *whole = forecast->step->effect;
  Relation *child;
  Effect *effect;

  if (!relation_find (session, part->oid, &child, error))
    return FALSE;
  if (child == NULL || child->addressable != whole->relation->addressable)
    child = whole->relation;
  effect = effect_new (session, child, whole->action);
  effect->n_new = part->oid == whole->relation->oid ? whole->n_new : 0;
  effect->lockable = whole->lockable;
  effect->locked = whole->locked;
  effect_add_part (session, effect, *part);
  for (guint i = 0; i < forecast->step->n_given; i++) {
    const Value *given = whole->values->pdata[i];
    const Column *column = relation_find_column (child, given->column->name);

    effect_add_value (session, effect, column, VALUE_CONSTANT)->text = given->text;
  }
  effect_complete (session, effect);
  overlay_add (forecast->overlay, effect);
  return TRUE;
}

/* Some keys react to a row that moves between partitions as if it were deleted. */
static gboolean
check_moves (const Effect *effect, GError **error)
{
  const GPtrArray *keys = effect->relation->foreign_keys;
  gboolean may_move = effect_get_events (effect) != effect->action;

  for (guint i = 0; may_move && i < keys->len; i++) {
    const ForeignKey *key = keys->pdata[i];
    gboolean cascades = key->on_delete != REACTION_NONE && key->on_delete != REACTION_RESTRICT;

    if (key->incoming && key->takes_moves_for_deletes && cascades)
      return hw_fail (
          error, "ROW_TARGET_UNSUPPORTED",
          "Insert the rows anew and delete the old ones, with apply_changes.",
          "rows of %s may move to another partition, which the foreign key \"%s\" would "
          "take for their deletion",
          effect->relation->sql, key->name);
  }
  return TRUE;
}

static gboolean
add_named_rows (Forecast *forecast, GError **error)
{
  const Step *step = forecast->step;
  Effect *effect = step->effect;

  if (effect->action == HW_WRITE_INSERT) {
    overlay_add_insert (forecast->overlay, effect, step->n_rows);
    forecast->digest.count = step->n_rows;
    forecast->digest.bytes = step->n_rows * INSERTED_ROW_BYTES;
    return TRUE;
  }
  if (!select_rows (forecast, error))
    return FALSE;
  if (effect->count == 0)
    return TRUE;
  if (!relation_is_inherited (effect->relation)) {
    overlay_add (forecast->overlay, effect);
    return TRUE;
  }
  for (guint i = 0; i < effect->parts->len; i++)
    if (!add_for_child (forecast, effect->parts->pdata[i], error))
      return FALSE;
  return TRUE;
}

Forecast *
forecast_step (Overlay *overlay, const Step *step, guint number, GError **error)
{
  Forecast *forecast = session_new (overlay->session, Forecast, 1);

  *forecast = (Forecast){ step, number, overlay, .first = overlay->effects->len };
  if (!add_named_rows (forecast, error))
    return NULL;
  forecast->cascades =
      cascade_follow (overlay, forecast->first, number > 1, &forecast->digest, error);
  if (forecast->cascades == NULL)
    return NULL;
  forecast->end = overlay->effects->len;
  for (guint i = forecast->first; i < forecast->end; i++)
    if (!check_moves (overlay->effects->pdata[i], error))
      return NULL;
  if (step->effect->action == HW_WRITE_INSERT
      && !policy_test (overlay, step->effect, POLICY_READ, forecast->end,
                       &forecast->policy_hides_rows, error))
    return NULL;
  if (!forecast_find_obstacle (forecast, error))
    return NULL;
  return forecast;
}

static const char *
word_pin (const Forecast *forecast, const char *basis, guint64 sum)
{
  const Effect *effect = forecast->step->effect;
  gint64 shape = effect->relation->shape;

  for (guint i = forecast->first; i < forecast->end; i++)
    shape += ((const Effect *) forecast->overlay->effects->pdata[i])->relation->shape;
  return session_format (forecast->overlay->session,
                         "step %u: table %s %s, %s rows of %s, %s %" G_GINT64_MODIFIER "x",
                         forecast->number, HW_DIGITS (effect->relation->oid), HW_DIGITS (shape),
                         HW_DIGITS (effect->count), HW_DIGITS (forecast->digest.count), basis, sum);
}

/* The weaker facts are for the write alone, whose rows may differ from the overlay's in what the
 * overlay could not know. */
void
forecast_pin (const Forecast *forecast, gboolean after_triggers)
{
  HwCall *call = forecast->overlay->session->call;

  hw_call_pin (call, "%s", word_pin (forecast, "values", forecast->digest.values));
  if (after_triggers)
    hw_call_pin (call, "%s", word_pin (forecast, "keys", forecast->digest.keys));
  if (forecast->digest.has_new_rows)
    hw_call_pin (call, "%s", word_pin (forecast, "counts", 0));
  if (after_triggers || forecast->digest.has_new_rows)
    hw_call_pin (call, WEAK_PINS);
}

gboolean
forecast_check_pins (const Forecast *forecast, gboolean strictly, GError **error)
{
  HwCall *call = forecast->overlay->session->call;

  if (hw_call_was_pinned (call, "%s", word_pin (forecast, "values", forecast->digest.values)))
    return TRUE;
  if (!strictly
      && (hw_call_was_pinned (call, "%s", word_pin (forecast, "keys", forecast->digest.keys))
          || hw_call_was_pinned (call, "%s", word_pin (forecast, "counts", 0))))
    return TRUE;
  return hw_fail (error, HW_CODE_OUTDATED,
                  "Nothing was written. If others keep changing these rows, try again later. If an "
                  "earlier step's triggers or generated keys decide which rows match, make the "
                  "steps one at a time.",
                  "the rows of %s that match are not those of the proposal",
                  forecast->step->effect->relation->sql);
}

gboolean
forecast_fires_triggers (const Forecast *forecast)
{
  for (guint i = forecast->first; i < forecast->end; i++)
    if (effect_fires_triggers (forecast->overlay->effects->pdata[i]))
      return TRUE;
  return effect_fires_triggers (forecast->step->effect);
}

gboolean
forecast_may_be_diverted (const Forecast *forecast)
{
  for (guint i = forecast->first; i < forecast->end; i++)
    if (effect_may_be_diverted (forecast->overlay->effects->pdata[i]))
      return TRUE;
  return FALSE;
}

const Cascade *
forecast_find_open_cascade (const Forecast *forecast)
{
  for (guint i = 0; i < forecast->cascades->len; i++)
    if (((const Cascade *) forecast->cascades->pdata[i])->may_be_more)
      return forecast->cascades->pdata[i];
  return NULL;
}

void
forecast_outline (const Forecast *forecast, HwJson *object)
{
  const Effect *effect = forecast->step->effect;
  HwJson *cascades;

  hw_json_set_string (object, "action", effect_name_action (effect->action));
  relation_describe (effect->relation, object);
  hw_json_set_integer (object, "row_count", effect->count);
  cascades = hw_json_set_array (object, "cascades");
  for (guint i = 0; i < forecast->cascades->len; i++) {
    const Cascade *cascade = forecast->cascades->pdata[i];
    HwJson *item = hw_json_append (cascades, hw_json_new_object ());

    hw_json_set_string (item, "schema", cascade->key->child.schema);
    hw_json_set_string (item, "table", cascade->key->child.name);
    hw_json_set_string (item, "constraint", cascade->key->name);
    hw_json_set_string (item, "action", cascade->action);
    hw_json_set_integer (item, "count", cascade->count);
    if (cascade->may_be_more)
      hw_json_set_boolean (item, "may_be_more", TRUE);
  }
}
