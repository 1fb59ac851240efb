/* `howdah approvals`, `howdah approve` and `howdah deny`. */
#include "pipeline/approvals.h"
#include "doors/cli/cli.h"

/* The host has already spelt out whatever in a summary could hide or reorder text. */
static void
append_description (GString *text, const HwJson *approval)
{
  g_autoptr (HwJson) particulars = hw_json_copy (approval);
  g_autoptr (HwJson) summary = hw_json_steal (particulars, "summary");
  g_autofree char *rest = hw_json_to_visible_text (particulars, HW_JSON_PRETTY);

  g_string_append_printf (text, "%s%s\n%s", text->len > 0 ? "\n\n" : "",
                          hw_json_as_string (summary), rest);
}

static gboolean
list (HwCommand *command, GError **error)
{
  HwJson *approvals =
      hw_approvals_list (HW_RUN (command)->server, hw_command_get_argument (command, 0), error);
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (GString) text = g_string_new (NULL);

  if (approvals == NULL)
    return FALSE;
  hw_json_set (result, "approvals", approvals);
  for (guint i = 0; i < hw_json_length (approvals); i++)
    append_description (text, hw_json_at (approvals, i));
  hw_command_print (command, result, text->len > 0 ? text->str : _ ("Nothing waits for approval."));
  return TRUE;
}

static gboolean
decide (HwCommand *command, gboolean approved, GError **error)
{
  const HwCaller *person = HW_RUN (command)->view->caller;
  g_autoptr (HwJson) approval = hw_approvals_decide (
      HW_RUN (command)->server, person, hw_command_get_argument (command, 0), approved, error);
  g_autoptr (GString) text = g_string_new (NULL);

  if (approval == NULL)
    return FALSE;
  append_description (text, approval);
  hw_command_print (command, approval, text->str);
  return TRUE;
}

static gboolean
approve (HwCommand *command, GError **error)
{
  return decide (command, TRUE, error);
}

static gboolean
deny (HwCommand *command, GError **error)
{
  return decide (command, FALSE, error);
}

const HwCommandEntry hw_approval_commands[] = {
  { "approvals", "[ID]", N_ ("Show the proposals that wait for a person"), NULL, list },
  { "approve", "ID", N_ ("Let a proposal go ahead"), NULL, approve },
  { "deny", "ID", N_ ("Refuse a proposal"), NULL, deny },
  { 0 },
};
