/* Runs a plugin's code for a call, and holds what it returns to the bounds. */
#include "pipeline/handler.h"
#include "pipeline/catalog.h"
#include "private/error-private.h"
#include "private/json-private.h"

static gboolean
run_on (HwInvocation *invocation, HwHandlerFunc func, HwProposal *proposal, HwJson *result,
        GError **error)
{
  const HwTool *tool = invocation->tool;
  g_autoptr (GError) failure = NULL;
  HwCall call = {
    .plugin = tool->plugin,
    .tool_name = tool->name,
    .cancellable = invocation->cancellable,
    .view = invocation->view,
    .arguments = invocation->arguments,
    .result = result,
    .page_bytes = invocation->pipeline->config->page_size,
    .project = invocation->project,
    .dialogue = &invocation->dialogue,
    .proposal = proposal,
    .pins = invocation->pins,
    .grounds = invocation->grounds,
  };
  gboolean succeeded = func != NULL ? func (&call, &failure)
                                    : hw_call_answer_with_rows (&call, tool->sql_file, &failure);

  hw_connection_release (call.connection);
  invocation->grounds = call.grounds;
  if (succeeded)
    return TRUE;
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    hw_fail (error, HW_CODE_INTERNAL, NULL, "%s failed without giving a cause", tool->name);
  return FALSE;
}

static HwJson *
run (HwInvocation *invocation, HwHandlerFunc func, HwProposal *proposal, GError **error)
{
  g_autoptr (HwJson) result = hw_json_new_object ();

  return run_on (invocation, func, proposal, result, error) ? g_steal_pointer (&result) : NULL;
}

static void
note_missing_tools (const HwInvocation *invocation, const HwJson *names, GString *text)
{
  const HwRegistry *registry = invocation->pipeline->registry;
  g_autoptr (GString) missing = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwTool *tool = hw_registry_find_tool (registry, name);

    if (tool == NULL || !hw_catalog_allows (invocation->view, tool, NULL, NULL))
      g_string_append_printf (missing, "%s%s", missing->len > 0 ? ", " : "", name);
  }
  if (missing->len > 0)
    g_string_append_printf (text,
                            "\nThis connection does not offer: %s. Before you begin, tell me "
                            "which steps cannot be done, and do not work around them.\n",
                            missing->str);
}

/* The arguments follow as JSON rather than being woven in, so that they cannot pass for steps. */
static HwJson *
recite_prompt (const HwInvocation *invocation)
{
  const HwTool *prompt = invocation->tool;
  g_autoptr (GString) text = g_string_new (prompt->text);
  g_autoptr (HwJson) choices = hw_json_copy (invocation->arguments);
  HwCall call = { .result = hw_json_new_object () };

  if (invocation->project != NULL)
    hw_json_set_string (choices, "project_id", invocation->project->id);
  if (hw_json_length (choices) > 0) {
    hw_json_write (choices, HW_JSON_COMPACT, g_string_append (text, "\nMy choices, as JSON: "));
    g_string_append_c (text, '\n');
  }
  note_missing_tools (invocation, hw_json_get (prompt->manifest, "tools"), text);
  hw_call_add_text (&call, text->str);
  return call.result;
}

gboolean
hw_handler_run (HwInvocation *invocation, GError **error)
{
  const HwTool *tool = invocation->tool;

  invocation->result = tool->text != NULL ? recite_prompt (invocation)
                                          : run (invocation, tool->handler, NULL, error);
  return invocation->result != NULL;
}

gboolean
hw_handler_run_choices (HwInvocation *invocation, GError **error)
{
  invocation->result = run (invocation, invocation->tool->choices, NULL, error);
  return invocation->result != NULL;
}

gboolean
hw_handler_check (HwInvocation *invocation, HwProposal *proposal, GError **error)
{
  g_autoptr (HwJson) preview = NULL;

  if (invocation->tool->check == NULL)
    return TRUE;
  preview = run (invocation, invocation->tool->check, proposal, error);
  if (preview == NULL)
    return FALSE;
  if (proposal == NULL)
    return TRUE;
  invocation->replayed = proposal->is_replay;
  if (proposal->is_replay)
    invocation->result = g_steal_pointer (&preview);
  else
    hw_json_merge (proposal->preview, preview);
  return TRUE;
}

gboolean
hw_handler_check_replay (HwInvocation *invocation, GError **error)
{
  HwHandlerFunc check = invocation->tool->replay_check;

  if (check == NULL || run_on (invocation, check, NULL, invocation->result, error))
    return TRUE;
  g_clear_pointer (&invocation->result, hw_json_free);
  g_prefix_error (error, "the call has already run, and its result is withheld: ");
  hw_error_set_hint (error, "Do not propose it anew. Once the cause is gone, this same call gives "
                            "the result.");
  return FALSE;
}

static gboolean
refuse_oversized (const HwInvocation *invocation, const GError *broken, GError **error)
{
  const char *bound = hw_error_get_variant (broken);
  gboolean pageable = hw_json_get (invocation->arguments, "limit") != NULL
                      && (strstr (bound, "mib") != NULL || strstr (bound, "items") != NULL);
  gboolean writes = invocation->tool->effect == HW_EFFECT_WRITE;
  g_autofree char *variant = g_strconcat (bound,
                                          writes     ? "_write"
                                          : pageable ? "_page"
                                                     : "_read",
                                          NULL);

  hw_fail (error, HW_CODE_VALIDATION,
           writes     ? "The change may have been made: read before you repeat it."
           : pageable ? "Lower the limit."
                      : "Ask for less.",
           "the result cannot be sent: %s", broken->message);
  hw_error_set_variant (error, g_str_has_prefix (bound, "payload_") ? variant : "output_invalid");
  hw_error_set_detail (error, "direction", hw_json_new_string ("output"));
  return FALSE;
}

/* Media and documents are single long strings, so only their size is bounded. */
static gboolean
bound_size (HwInvocation *invocation, GError **error)
{
  g_autofree char *text = hw_json_to_string (invocation->result, HW_JSON_COMPACT);
  g_autoptr (GError) failure = NULL;

  if (strlen (text) <= HW_MAX_BYTES)
    return TRUE;
  hw_fail (&failure, HW_CODE_VALIDATION, NULL, "it is larger than 1 MiB");
  hw_error_set_variant (&failure, "payload_exceeds_the_1_mib_mcp_limit");
  return refuse_oversized (invocation, failure, error);
}

gboolean
hw_handler_bound_result (HwInvocation *invocation, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (invocation->tool->gives_content && !invocation->proposed)
    return bound_size (invocation, error);
  if (!invocation->tool->own_rendering || invocation->proposed)
    hw_json_set_string (invocation->result, "request_id", invocation->request_id);
  if (invocation->tool->trusted_result)
    return bound_size (invocation, error);
  /* A tool that stands in for another server's has that server's shapes, however deep. */
  if (invocation->tool->own_rendering && !bound_size (invocation, error))
    return FALSE;
  if (!invocation->tool->own_rendering && !hw_json_check_bounds (invocation->result, &failure))
    return refuse_oversized (invocation, failure, error);
  if (invocation->proposed
      || hw_schema_check (invocation->tool->output, invocation->result, &failure))
    return TRUE;
  hw_fail (error, HW_CODE_VALIDATION,
           "This is a fault in the tool; give the request_id to the operator.",
           "the result breaks the tool's output schema: %s", failure->message);
  hw_error_set_variant (error, "output_invalid");
  return FALSE;
}
