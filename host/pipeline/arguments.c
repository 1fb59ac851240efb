/* Brings a call's arguments, in either of the contract's forms, to the one that handlers see. */
#include "pipeline/arguments.h"
#include "loader/schemas.h"
#include "private/error-private.h"
#include "private/schema-private.h"

const char *
hw_arguments_peek_project_id (const HwInvocation *invocation)
{
  const char *id = hw_json_get_string (invocation->envelope ?: invocation->arguments, "project_id");

  return id != NULL
             ? id
             : hw_json_get_string (hw_json_get (invocation->arguments, "arguments"), "project_id");
}

static gboolean
check_bounds (const HwJson *arguments, GError **error)
{
  if (hw_json_check_bounds (arguments, error))
    return TRUE;
  hw_error_set_detail (error, "direction", hw_json_new_string ("input"));
  return FALSE;
}

/* The same value under both names is harmless, and so is a null under one of them. Two different
 * values have no right answer. */
static gboolean
move_member (HwJson *from, const char *name, HwJson *to, const char *new_name, GError **error)
{
  g_autoptr (HwJson) value = hw_json_steal (from, name);
  const HwJson *present = hw_json_get (to, new_name);

  if (value != NULL && hw_json_kind (present) == HW_JSON_NULL)
    hw_json_set (to, new_name, g_steal_pointer (&value));
  if (hw_json_kind (value) == HW_JSON_NULL || hw_json_equal (value, present))
    return TRUE;
  hw_fail_field (error, HW_CODE_VALIDATION, new_name, "Give it once.",
                 "\"%.64s\" is given twice, with different values", new_name);
  hw_error_set_variant (error, "argument_unexpected");
  return FALSE;
}

static gboolean
move_to_envelope (HwInvocation *invocation, GError **error)
{
  const HwTool *tool = invocation->tool;

  return (tool->target != HW_TARGET_PROJECT
          || move_member (invocation->arguments, "project_id", invocation->envelope, "project_id",
                          error))
         && (tool->confirmation == NULL
             || move_member (invocation->arguments, "confirmation", invocation->envelope,
                             "confirmation", error));
}

static gboolean
flatten (HwInvocation *invocation, GError **error)
{
  g_autoptr (HwJson) inner = hw_json_steal (invocation->envelope, "arguments");

  invocation->nested = inner != NULL;
  while (hw_json_length (inner) > 0) {
    g_autofree char *name = g_strdup (hw_json_key_at (inner, 0));

    if (!move_member (inner, name, invocation->arguments, name, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_arguments_unwrap (HwInvocation *invocation, GError **error)
{
  const HwSchema *envelope_schema = hw_schemas_get_envelope_schema ();
  gboolean may_nest =
      hw_json_get (hw_json_get (invocation->tool->listed_input, "properties"), "arguments") == NULL;

  invocation->envelope = hw_json_new_object ();
  if (!check_bounds (invocation->arguments, error))
    return FALSE;
  if (may_nest && hw_json_get (invocation->arguments, "arguments") != NULL) {
    move_member (invocation->arguments, "arguments", invocation->envelope, "arguments", NULL);
    /* It may have come as a string, whose contents the bounds have not seen. */
    if (!hw_schema_apply (envelope_schema, invocation->envelope, HW_SCHEMA_STRICT, error)
        || !check_bounds (invocation->envelope, error) || !flatten (invocation, error))
      return FALSE;
  }
  return move_to_envelope (invocation, error)
         && hw_schema_apply (envelope_schema, invocation->envelope, HW_SCHEMA_STRICT, error)
         && check_bounds (invocation->envelope, error);
}

/* A fault within an argument, or its absence, may have a code of its own. */
static gboolean
refine_code (const HwTool *tool, GError **error)
{
  const HwJson *codes = hw_json_get (tool->manifest, "argumentCodes");
  const char *field = hw_json_get_string (hw_error_get_details (*error), "field");
  g_auto (GStrv) path = g_strsplit_set (field ?: "", ".[", -1);
  gboolean absent = g_strcmp0 (hw_error_get_variant (*error), "argument_required") == 0;

  for (guint i = 0; path[i] != NULL; i++)
    if ((absent || path[i + 1] != NULL) && hw_json_get (codes, path[i]) != NULL)
      hw_error_set_code (error, hw_json_get_string (codes, path[i]));
  return FALSE;
}

gboolean
hw_arguments_validate (HwInvocation *invocation, GError **error)
{
  const HwTool *tool = invocation->tool;
  HwSchemaMode mode = tool->lenient ? HW_SCHEMA_LENIENT : HW_SCHEMA_STRICT;
  gboolean valid;

  for (guint i = 0; i < hw_json_length (tool->aliases); i++)
    if (!move_member (invocation->arguments, hw_json_key_at (tool->aliases, i),
                      invocation->arguments, hw_json_string_at (tool->aliases, i), error))
      return FALSE;
  valid = tool->effect == HW_EFFECT_WRITE
              ? hw_schema_apply (tool->input, invocation->arguments, mode, error)
              : hw_schema_apply_to_read (tool->input, invocation->arguments, mode, error);
  if (!valid)
    return refine_code (tool, error);
  /* The schema parses objects that came as strings, so the bounds look once more. */
  return check_bounds (invocation->arguments, error);
}

void
hw_arguments_locate_error (const HwInvocation *invocation, GError **error)
{
  const char *field = hw_json_get_string (hw_error_get_details (*error), "field");
  g_autofree char *nested = NULL;

  if (!invocation->nested || field == NULL || strcmp (field, "project_id") == 0
      || g_str_has_prefix (field, "confirmation"))
    return;
  nested = g_strconcat ("arguments.", field, NULL);
  hw_error_set_detail (error, "field", hw_json_new_string (nested));
}
