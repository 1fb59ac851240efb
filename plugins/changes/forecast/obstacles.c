/* What would keep an undo from being whole. Each reason is a format for the table's name. */
#include "forecast.h"
#include "policy.h"
#include "unvalidated.h"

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

  if (!has_key && effect_may_be_diverted (effect))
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

static const char *
find_in_insert (const Relation *relation)
{
  if (!relation->may_delete)
    return "the project's role may not delete rows from %s again";
  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    if (!column->readable && !column->computed)
      return "the project's role may not read all the columns of %s, and so could not tell "
             "whether the rows have changed";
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
  if (effect->cause != NULL && !effect->lockable)
    return "a policy of %s would not let the project's role lock the rows";
  if (effect->action == HW_WRITE_DELETE)
    return find_in_delete (effect);
  if (relation->key->len == 0 && !relation->addressable)
    return "the project's role may read neither a key nor all of %s";
  if (effect->action == HW_WRITE_UPDATE)
    return find_in_update (effect);
  return find_in_insert (relation);
}

static gboolean
test_policies (const Forecast *forecast, const Effect *effect, gboolean *barred, GError **error)
{
  const Overlay *overlay = forecast->overlay;

  if (effect->action == HW_WRITE_DELETE)
    return policy_test (overlay, effect, POLICY_INSERT, forecast->first, barred, error);
  if (effect->action == HW_WRITE_INSERT)
    return policy_test (overlay, effect, POLICY_DELETE, forecast->end, barred, error);
  if (!policy_test (overlay, effect, POLICY_READ, forecast->end, barred, error))
    return FALSE;
  if (!policy_test (overlay, effect, POLICY_UPDATE, forecast->end, barred, error))
    return FALSE;
  return policy_test (overlay, effect, POLICY_UPDATE_TO, forecast->first, barred, error);
}

static gboolean
inspect_effect (Forecast *forecast, const Effect *effect, GError **error)
{
  Session *session = forecast->overlay->session;
  const char *format = find_in_effect (effect);
  gboolean barred = forecast->policy_hides_rows;

  if (format == NULL && !test_policies (forecast, effect, &barred, error))
    return FALSE;
  if (barred)
    format = "a policy of %s would not let the project's role take it back";
  if (format == NULL)
    return unvalidated_inspect (forecast->overlay, effect, forecast->first, &forecast->obstacle,
                                error);
  forecast->obstacle = session_format (session, format, effect->relation->sql);
  return TRUE;
}

gboolean
forecast_find_obstacle (Forecast *forecast, GError **error)
{
  for (guint i = forecast->first; i < forecast->end && forecast->obstacle == NULL; i++)
    if (!inspect_effect (forecast, forecast->overlay->effects->pdata[i], error))
      return FALSE;
  return TRUE;
}
