#include "policy.h"

static gboolean
describe (Session *session, const Relation *relation, PolicyKind kind, const char **condition,
          const HwJson **inputs, GError **error)
{
  static const struct {
    const char *command, *of_new_rows;
  } kinds[] = {
    [POLICY_READ] = { "r", "false" },   [POLICY_INSERT] = { "a", "true" },
    [POLICY_UPDATE] = { "w", "false" }, [POLICY_UPDATE_TO] = { "w", "true" },
    [POLICY_DELETE] = { "d", "false" },
  };
  const HwResult *policy;

  *condition = NULL;
  /* A policy may use columns that the role cannot read. */
  if (!relation->has_policies || !relation->addressable)
    return TRUE;
  policy = session_ask (
      session, "describe-policies.sql",
      HW_PARAMETERS (HW_DIGITS (relation->oid), kinds[kind].command, kinds[kind].of_new_rows),
      error);
  if (policy == NULL)
    return FALSE;
  *condition = hw_result_get_text (policy, 0, "condition");
  *inputs = session_own_json (session, hw_result_get_json (policy, 0, "inputs"));
  return TRUE;
}

gboolean
policy_read (Session *session, const Relation *relation, PolicyKind kind, const char **condition,
             GError **error)
{
  const HwJson *inputs;

  return describe (session, relation, kind, condition, &inputs, error);
}

/* The overlay has NULL for a value that only the write will tell. */
static gboolean
may_rest_on_unknown (const Overlay *overlay, const Relation *relation, guint depth,
                     const HwJson *inputs)
{
  for (guint i = 0; i < depth; i++) {
    const Effect *effect = overlay->effects->pdata[i];

    if (effect->action == HW_WRITE_DELETE || !effect_reaches (effect, relation))
      continue;
    if (effect_may_be_diverted (effect))
      return TRUE;
    for (guint j = 0; j < effect->values->len; j++) {
      const Value *value = effect->values->pdata[j];

      if (value_is_unknown (value, G_MAXUINT)
          && hw_json_contains (inputs, HW_DIGITS (value->column->number)))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean
policy_test (const Overlay *overlay, const Effect *effect, PolicyKind kind, guint depth,
             gboolean *barred, GError **error)
{
  const Relation *relation = effect->relation;
  g_autoptr (HwQuery) query = hw_query_new ("SELECT FROM ");
  const HwJson *inputs = NULL;
  const HwResult *rows;
  const char *condition;

  if (!describe (overlay->session, relation, kind, &condition, &inputs, error))
    return FALSE;
  if (condition == NULL) {
    /* The rows that a call names have passed one policy, but those of a cascade have passed none.
     */
    *barred |= relation->has_policies && effect->cause != NULL;
    return TRUE;
  }
  overlay_append_rows (overlay, effect, depth, NULL, query);
  hw_query_append (query, " AS %I WHERE (%S) IS %S LIMIT 1", hw_table_get_name (relation->table),
                   condition,
                   may_rest_on_unknown (overlay, relation, depth, inputs) ? "FALSE" : "NOT TRUE");
  rows = session_run (overlay->session, query, error);
  if (rows == NULL)
    return FALSE;
  *barred |= hw_result_count_rows (rows) > 0;
  return TRUE;
}
