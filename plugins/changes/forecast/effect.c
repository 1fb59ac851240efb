#include "effect.h"

const char default_cell[] = "";

Effect *
effect_new (Session *session, Relation *relation, HwWriteEvents action)
{
  Effect *effect = session_new (session, Effect, 1);

  effect->relation = relation;
  effect->action = action;
  effect->values = session_new_list (session);
  effect->parts = session_new_list (session);
  return effect;
}

Value *
effect_add_value (Session *session, Effect *effect, const Column *column, ValueKind kind)
{
  Value *value = session_new (session, Value, 1);

  value->column = column;
  value->kind = kind;
  if (kind == VALUE_CELLS)
    value->cells = session_new_list (session);
  g_ptr_array_add (effect->values, value);
  return value;
}

void
effect_add_part (Session *session, Effect *effect, Part part)
{
  g_ptr_array_add (effect->parts, session_own (session, g_memdup2 (&part, sizeof part), g_free));
  effect->count += part.count;
}

const Value *
effect_find_value (const Effect *effect, const char *name)
{
  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    if (strcmp (value->column->name, name) == 0)
      return value;
  }
  return NULL;
}

static gboolean
takes_default (const Value *value, guint row)
{
  if (value->kind != VALUE_CELLS)
    return value->kind == VALUE_DEFAULT;
  if (row == G_MAXUINT)
    return g_ptr_array_find (value->cells, default_cell, NULL);
  return value->cells->pdata[row] == default_cell;
}

gboolean
value_is_unknown (const Value *value, guint row)
{
  const Column *column = value->column;

  if (takes_default (value, row))
    return column->expression == NULL && hw_column_is (column->described, HW_COLUMN_DEFAULTED);
  return value->kind == VALUE_UNKNOWN;
}

gboolean
value_has_null (const Value *value)
{
  if (takes_default (value, G_MAXUINT)
      && !hw_column_is (value->column->described, HW_COLUMN_DEFAULTED))
    return TRUE;
  if (value->kind == VALUE_CELLS)
    return g_ptr_array_find (value->cells, NULL, NULL);
  return value->kind == VALUE_CONSTANT && value->text == NULL;
}

/* A masked column is not computed, since a failure to do so would tell of the values. */
static void
add_computed (Session *session, Effect *effect, const Column *column)
{
  gboolean changes = effect->action == HW_WRITE_INSERT;
  gboolean known = column->expression != NULL && column->nameable
                   && !hw_column_is (column->described, HW_COLUMN_MASKED);

  for (guint i = 0; i < hw_json_length (column->inputs); i++) {
    const Column *input = relation_find_number (
        effect->relation, hw_json_as_integer (hw_json_at (column->inputs, i), 0));
    const Value *value = effect_find_value (effect, input->name);

    changes |= value != NULL;
    known &= value != NULL ? !value_is_unknown (value, G_MAXUINT) : input->readable;
  }
  if (changes)
    effect_add_value (session, effect, column, known ? VALUE_COMPUTED : VALUE_UNKNOWN);
}

void
effect_complete (Session *session, Effect *effect)
{
  const GPtrArray *columns = effect->relation->columns;

  for (guint i = 0; effect->action == HW_WRITE_INSERT && i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    if (!column->computed && effect_find_value (effect, column->name) == NULL)
      effect_add_value (session, effect, column, VALUE_DEFAULT);
  }
  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    if (column->computed)
      add_computed (session, effect, column);
  }
}

gboolean
effect_sets_any (const Effect *effect, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (effect_find_value (effect, hw_json_string_at (names, i)) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
effect_reaches (const Effect *effect, const Relation *relation)
{
  if (effect->relation->addressable != relation->addressable)
    return FALSE;
  for (guint i = 0; i < effect->parts->len; i++)
    if (relation_covers (relation, ((const Part *) effect->parts->pdata[i])->oid))
      return TRUE;
  return FALSE;
}

HwWriteEvents
effect_get_events (const Effect *effect)
{
  for (guint i = 0; effect->action == HW_WRITE_UPDATE && i < effect->values->len; i++)
    if (((const Value *) effect->values->pdata[i])->column->partitions)
      return HW_WRITE_UPDATE | HW_WRITE_DELETE | HW_WRITE_INSERT;
  return effect->action;
}

gboolean
effect_fires_triggers (const Effect *effect)
{
  return ((effect->relation->triggers | effect->relation->rules) & effect_get_events (effect)) != 0;
}

gboolean
effect_may_be_diverted (const Effect *effect)
{
  return (effect->relation->early_triggers & effect_get_events (effect)) != 0;
}

gboolean
effect_needs_whole_rows (const Effect *effect)
{
  return effect->action == HW_WRITE_DELETE || effect->cause != NULL
         || effect_fires_triggers (effect);
}

gboolean
effect_meets_key (const Effect *effect, const ForeignKey *key, Reaction *reaction)
{
  *reaction = effect->action == HW_WRITE_DELETE ? key->on_delete : key->on_update;
  if (!key->incoming || effect->action == HW_WRITE_INSERT)
    return FALSE;
  return effect->action == HW_WRITE_DELETE || effect_sets_any (effect, key->parent.columns);
}

void
effect_append_rows (const Effect *effect, const char *part_sql, const char *place_sql,
                    HwQuery *query)
{
  hw_query_append (query, "(false");
  for (guint i = 0; i < effect->parts->len; i++) {
    const Part *part = effect->parts->pdata[i];

    hw_query_append (query, " OR %S = %V::pg_catalog.oid AND %S = ANY (%V::%S[])", part_sql,
                     HW_DIGITS (part->oid), place_sql, part->places, effect->relation->place_type);
  }
  hw_query_append (query, ")");
}

/* A row that is not locked may be replaced meanwhile. Many releases of PostgreSQL then go on to the
 * new version without testing its ctid, so the test is repeated in a form that no scan can use. */
void
effect_append_where (const Effect *effect, HwQuery *query)
{
  gsize start = strlen (hw_query_get_sql (query)) + strlen (" WHERE ");
  g_autofree char *condition = NULL;

  hw_query_append (query, " WHERE ");
  effect_append_rows (effect, effect->relation->part_sql, effect->relation->place_sql, query);
  if (effect->locked)
    return;
  condition = g_strdup (hw_query_get_sql (query) + start);
  hw_query_append (query, " AND coalesce (%S, false)", condition);
}

HwWriteEvents
effect_reverse_action (HwWriteEvents action)
{
  if (action == HW_WRITE_UPDATE)
    return action;
  return action == HW_WRITE_INSERT ? HW_WRITE_DELETE : HW_WRITE_INSERT;
}

const char *
effect_name_action (HwWriteEvents action)
{
  if (action == HW_WRITE_INSERT)
    return "insert";
  return action == HW_WRITE_UPDATE ? "update" : "delete";
}
