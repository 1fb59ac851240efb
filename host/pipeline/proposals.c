/* Confirmation. A digest counts only while the store has it beside the same binding, so one that
 * is altered, expired, or meant for another caller, project, arguments or pinned facts gets a new
 * proposal. */
#include "pipeline/proposals.h"
#include "pipeline/summary.h"
#include "store/store.h"

#define APPROVAL_ID_LENGTH 9

HwProposal *
hw_proposal_new (const HwTool *tool)
{
  HwProposal *proposal;

  if (tool->confirmation == NULL)
    return NULL;
  proposal = g_new0 (HwProposal, 1);
  proposal->preview = hw_json_new_object ();
  proposal->summary = g_string_new (NULL);
  proposal->pins = g_string_new (NULL);
  return proposal;
}

void
hw_proposal_free (HwProposal *proposal)
{
  hw_json_free (proposal->preview);
  g_string_free (proposal->summary, TRUE);
  g_string_free (proposal->pins, TRUE);
  g_free (proposal);
}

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
  g_autoptr (HwJson) action = NULL;
  g_autofree char *canonical = NULL;

  if (invocation->binding != NULL)
    return TRUE;
  action = describe_action (invocation);
  hw_json_set_string (action, "caller", invocation->view->caller->id);
  canonical = hw_json_to_string (action, HW_JSON_CANONICAL);
  invocation->binding =
      hw_secrets_sign (invocation->pipeline->secrets, HW_KEY_PROPOSALS, canonical, error);
  return invocation->binding != NULL;
}

const char *
hw_proposals_get_digest (const HwInvocation *invocation)
{
  const HwJson *confirmation = hw_json_get (invocation->envelope, "confirmation");

  return hw_json_get_boolean (confirmation, "confirmed")
             ? hw_json_get_string (confirmation, "action_digest")
             : NULL;
}

/* An administrator in person could approve it anyway. */
static gboolean
needs_person (const HwInvocation *invocation)
{
  const HwView *view = invocation->view;

  return invocation->tool->needs_person
         && !(view->operator_actions && view->caller->role >= HW_ROLE_ADMIN
              && view->caller->projects == NULL);
}

static char *
dup_hint (const HwInvocation *invocation, const char *digest)
{
  const char *given = hw_proposals_get_digest (invocation);
  const char *opening = given != NULL && strcmp (given, digest) != 0
                            ? "Nothing has changed: that digest has expired, is for another call, "
                              "or is for something that is no longer as it was."
                            : "Nothing has changed yet.";

  if (invocation->approval_id != NULL)
    return g_strdup_printf (
        "%s A person must approve this, and you cannot. Show the summary to the "
        "user, and ask them to have an operator run `howdah approve %s`. Then repeat the call "
        "unchanged "
        "with this confirmation.",
        opening, invocation->approval_id);
  return g_strconcat (opening,
                      " Show the summary to the user; if they agree, repeat the "
                      "call unchanged with this confirmation.",
                      NULL);
}

/* @stored has the columns that propose.sql returns. */
static void
present (HwInvocation *invocation, const HwResult *stored, const HwProposal *proposal)
{
  const HwJson *preview = proposal->preview;
  g_autofree char *summary = hw_summary_compose (
      proposal->summary->str, invocation->tool->name,
      invocation->project != NULL ? invocation->project->name : NULL, invocation->arguments);
  const char *digest = hw_result_get_text (stored, 0, "digest");
  HwJson *result = hw_json_new_object ();
  g_autofree char *hint = dup_hint (invocation, digest);
  HwJson *confirmation;

  invocation->result = result;
  invocation->proposed = TRUE;
  hw_json_set_string (result, "status", "action_required");
  hw_json_set_string (result, "summary", summary);
  hw_json_set (result, "proposed_action", describe_action (invocation));
  if (hw_json_length (preview) > 0)
    hw_json_set (result, "preview", hw_json_copy (preview));
  hw_json_set_string (result, "confirmation_class", invocation->tool->confirmation);
  hw_json_set_string (result, "action_digest", digest);
  confirmation = hw_json_set_object (result, "confirmation");
  hw_json_set_boolean (confirmation, "confirmed", TRUE);
  hw_json_set_string (confirmation, "action_digest", digest);
  if (invocation->approval_id != NULL) {
    HwJson *approval = hw_json_set_object (result, "approval");

    hw_json_set_string (approval, "id", invocation->approval_id);
    hw_json_set_string (approval, "status", "pending");
  }
  hw_json_set (result, "expires_at", hw_result_get_json (stored, 0, "expires_at"));
  hw_json_set_string (result, "hint", hint);
}

static char *
seal_particulars (const HwInvocation *invocation, const HwProposal *proposal, GError **error)
{
  g_autoptr (HwJson) particulars = hw_json_new_object ();
  g_autofree char *text = NULL;

  hw_json_set (particulars, "arguments", hw_json_copy (invocation->arguments));
  hw_json_set_string (particulars, "summary", proposal->summary->str);
  hw_json_set_copy (particulars, "grounds", invocation->grounds);
  if (hw_json_length (proposal->preview) > 0)
    hw_json_set (particulars, "preview", hw_json_copy (proposal->preview));
  text = hw_json_to_string (particulars, HW_JSON_COMPACT);
  return hw_secrets_seal (invocation->pipeline->secrets, text, error);
}

/* The call's own binding must be known before its check runs, so the pinned facts join it here. */
static char *
dup_pinned_binding (const HwInvocation *invocation, const HwProposal *proposal)
{
  g_autofree char *both = g_strjoin ("\n", invocation->binding, proposal->pins->str, NULL);

  return proposal->pins->len > 0 ? hw_hash_text (both) : g_strdup (invocation->binding);
}

static HwResult *
record (const HwInvocation *invocation, const HwProposal *proposal, const char *binding,
        GError **error)
{
  /* Each proposal has a digest of its own, so that the same action can be done again on purpose. */
  g_autofree char *salted = hw_random_text (invocation->binding, 32);
  g_autofree char *digest =
      hw_secrets_sign (invocation->pipeline->secrets, HW_KEY_PROPOSALS, salted, error);
  g_autofree char *id = needs_person (invocation) ? hw_random_text ("a", APPROVAL_ID_LENGTH) : NULL;
  g_autofree char *particulars = NULL;
  const HwCaller *caller = invocation->view->caller;

  if (digest == NULL)
    return NULL;
  if (id != NULL) {
    particulars = seal_particulars (invocation, proposal, error);
    if (particulars == NULL)
      return NULL;
  }
  return hw_store_write (
      invocation->pipeline->store, invocation->cancellable, hw_resources_get_sql ("propose.sql"),
      HW_PARAMETERS (digest, binding, id, caller->id, caller->name, invocation->tool->name,
                     invocation->project != NULL ? invocation->project->id : NULL,
                     invocation->tool->confirmation, particulars),
      error);
}

/* The proposal that has the caller's digest, or else one that already waits for a person, who
 * should not be asked the same thing twice. A digest from before the policy counts for nothing. */
static HwResult *
find (const HwInvocation *invocation, const char *binding, GError **error)
{
  return hw_store_query (
      invocation->pipeline->store, invocation->cancellable,
      "SELECT digest, expires_at, approval.id AS approval_id, status"
      " FROM howdah.proposals LEFT JOIN howdah.approvals AS approval USING (digest)"
      " WHERE binding = $1 AND expires_at > now ()"
      " AND (digest = $2 AND (status IS NOT NULL OR NOT $3) OR status = 'pending' AND $3)"
      " ORDER BY digest = $2 DESC LIMIT 1",
      HW_PARAMETERS (binding, hw_proposals_get_digest (invocation) ?: "",
                     needs_person (invocation) ? "t" : "f"),
      error);
}

gboolean
hw_proposals_confirm (HwInvocation *invocation, const HwProposal *proposal, GError **error)
{
  g_autofree char *binding = NULL;
  g_autoptr (HwResult) stored = NULL;
  const char *status;
  gboolean is_new;

  if (proposal == NULL)
    return TRUE;
  binding = dup_pinned_binding (invocation, proposal);
  stored = find (invocation, binding, error);
  if (stored == NULL)
    return FALSE;
  is_new = hw_result_count_rows (stored) == 0;
  if (is_new) {
    hw_result_free (stored);
    stored = record (invocation, proposal, binding, error);
    if (stored == NULL)
      return FALSE;
  }
  invocation->approval_id = g_strdup (hw_result_get_text (stored, 0, "approval_id"));
  status = hw_result_get_text (stored, 0, "status");
  if (g_strcmp0 (status, "denied") == 0) {
    hw_fail (error, "APPROVAL_DENIED",
             "Nothing has changed. Tell the user, and do not propose it again unless they ask.",
             "a person has denied this action");
    hw_error_set_detail (error, "reason", hw_json_new_string ("approval_denied"));
    return FALSE;
  }
  if (is_new || g_strcmp0 (status, "pending") == 0)
    present (invocation, stored, proposal);
  return TRUE;
}
