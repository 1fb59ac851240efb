/* Confirmation. A digest counts only while the store has it beside the same binding, so one that
 * is altered, expired, or meant for another caller, project or arguments gets a new proposal. */
#include "pipeline/proposals.h"
#include "store/store.h"

static HwJson *
describe_action (const HwInvocation *invocation)
{
  HwJson *action = hw_json_new_object ();

  hw_json_set_string (action, "tool", invocation->tool->name);
  hw_json_set_string (action, "project_id",
                      invocation->project != NULL ? invocation->project->id : NULL);
  hw_json_set (action, "arguments", hw_json_copy (invocation->arguments));
  return action;
}

gboolean
hw_proposals_bind (HwInvocation *invocation, GError **error)
{
  g_autoptr (HwJson) action = describe_action (invocation);
  g_autofree char *canonical = NULL;

  hw_json_set_string (action, "caller", invocation->view->caller->id);
  canonical = hw_json_to_string (action, HW_JSON_CANONICAL);
  invocation->binding =
      hw_secrets_sign (invocation->server->secrets, HW_KEY_PROPOSALS, canonical, error);
  return invocation->binding != NULL;
}

const char *
hw_proposals_get_digest (const HwInvocation *invocation)
{
  const HwJson *confirmation = hw_json_get (invocation->envelope, "confirmation");

  return hw_json_as_boolean (hw_json_get (confirmation, "confirmed"))
             ? hw_json_get_string (confirmation, "action_digest")
             : NULL;
}

static gboolean
propose (HwInvocation *invocation, GError **error)
{
  /* Each proposal has a digest of its own, so that the same action can be done again on purpose. */
  g_autofree char *salted = hw_random_text (invocation->binding, 32);
  g_autofree char *digest =
      hw_secrets_sign (invocation->server->secrets, HW_KEY_PROPOSALS, salted, error);
  g_autoptr (HwResult) stored = NULL;
  HwJson *result, *confirmation;

  if (digest == NULL
      || (stored = hw_store_write (invocation->server->store, invocation->cancellable,
                                   hw_server_sql ("propose.sql"),
                                   HW_PARAMETERS (digest, invocation->binding), error))
             == NULL)
    return FALSE;
  invocation->proposed = TRUE;
  invocation->result = result = hw_json_new_object ();
  hw_json_set_string (result, "status", "action_required");
  hw_json_set (result, "proposed_action", describe_action (invocation));
  hw_json_set_string (result, "confirmation_class", invocation->tool->confirmation);
  hw_json_set_string (result, "action_digest", digest);
  confirmation = hw_json_set_object (result, "confirmation");
  hw_json_set_boolean (confirmation, "confirmed", TRUE);
  hw_json_set_string (confirmation, "action_digest", digest);
  hw_json_set (result, "expires_at", hw_result_get_json (stored, 0, "expires_at"));
  hw_json_set_string (
      result, "hint",
      hw_proposals_get_digest (invocation) != NULL
          ? "Nothing has changed: that digest has expired or is for another call. Show this "
            "proposal to the user; if they agree, repeat the call with this confirmation."
          : "Nothing has changed yet. Show proposed_action to the user; if they agree, repeat the "
            "call unchanged with this confirmation.");
  return TRUE;
}

gboolean
hw_proposals_confirm (HwInvocation *invocation, GError **error)
{
  const char *digest = hw_proposals_get_digest (invocation);
  g_autoptr (HwResult) found = NULL;

  if (invocation->tool->confirmation == NULL)
    return TRUE;
  if (digest == NULL)
    return propose (invocation, error);
  found = hw_store_query (
      invocation->server->store, invocation->cancellable,
      "SELECT FROM howdah.proposals WHERE digest = $1 AND binding = $2 AND expires_at > now ()",
      HW_PARAMETERS (digest, invocation->binding), error);
  return found != NULL && (hw_result_count_rows (found) > 0 || propose (invocation, error));
}
