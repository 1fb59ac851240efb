/* What would keep an undo from being whole. Each reason is a format for the table's name. */
#include "forecast.h"

static const char *
find_in_delete (const Effect *effect)
{
  const Relation *relation = effect->relation;

  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    if (column->computed)
      continue;
    if (!column->readable || !column->nameable)
      return "the project's role may not read all the columns of %s";
    if (!hw_column_is (column->described, HW_COLUMN_INSERTABLE))
      return "the project's role may not insert rows into %s again";
  }
  return NULL;
}

static const char *
find_in_update (const Effect *effect)
{
  const Relation *relation = effect->relation;
  gboolean has_key = relation->key->len > 0;

  if (!has_key && (relation->early_triggers & HW_WRITE_UPDATE) != 0)
    return "%s has no key by which to find the rows once its triggers have altered them";
  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];
    const Column *column = value->column;
    gboolean identifies =
        has_key ? g_ptr_array_find (relation->key, column, NULL) : !column->computed;

    if (identifies && value_is_unknown (value, G_MAXUINT))
      return "rows of %s get values that cannot be foreseen, and could not be found again";
    if (column->computed)
      continue;
    if (!column->readable || !hw_column_is (column->described, HW_COLUMN_UPDATABLE))
      return "the project's role may not both read and update the columns of %s that change";
  }
  return NULL;
}

static gboolean
reaches_hidden_child (const Effect *effect)
{
  const Part *part = effect->parts->pdata[0];

  if (!relation_is_inherited (effect->relation) || effect->action == HW_WRITE_INSERT)
    return FALSE;
  return part->oid != effect->relation->oid || !effect->relation->addressable;
}

static const char *
find_in_effect (const Effect *effect)
{
  const Relation *relation = effect->relation;

  if (relation->rules != 0)
    return "%s has rules, which may write anything";
  if (reaches_hidden_child (effect))
    return "the project's role may not read the tables that inherit from %s";
  if (effect->cause != NULL && !relation->may_lock)
    return "the project's role may not lock the rows of %s, which needs UPDATE";
  if (effect->action == HW_WRITE_DELETE)
    return find_in_delete (effect);
  if (relation->key->len == 0 && !relation->addressable)
    return "the project's role may read neither a key nor all of %s";
  if (effect->action == HW_WRITE_UPDATE)
    return find_in_update (effect);
  return relation->may_delete ? NULL : "the project's role may not delete rows from %s again";
}

const char *
forecast_find_obstacle (const Forecast *forecast)
{
  Session *session = forecast->overlay->session;

  if (forecast->policy_hides_rows || forecast->policy_bars_undo)
    return session_format (session, "a policy of %s would not let the project's role take it back",
                           forecast->step->effect->relation->sql);
  for (guint i = 0; i < forecast->cascades->len; i++) {
    const Cascade *cascade = forecast->cascades->pdata[i];

    if (cascade->may_be_more)
      return session_format (session,
                             "the foreign key \"%s\" may cascade to rows of %s that a policy or a "
                             "missing privilege hides from the project's role",
                             cascade->key->name,
                             foreign_key_quote_side (session, &cascade->key->child));
  }
  for (guint i = forecast->first; i < forecast->end; i++) {
    const Effect *effect = forecast->overlay->effects->pdata[i];
    const char *format = find_in_effect (effect);

    if (format != NULL)
      return session_format (session, format, effect->relation->sql);
  }
  return NULL;
}
