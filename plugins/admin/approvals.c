/* `howdah approvals`, `howdah approve` and `howdah deny`. They are commands and not tools, so that
 * nothing that MCP can reach decides a proposal. */
#include "admin.h"

#include <howdah/rights.h>

#define REQUEST_ID_LENGTH 24

/* Those that are pending, or with an @id, that one whatever its status. */
static HwJson *
read_approvals (HwPlugin *plugin, const char *id, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_autoptr (HwJson) approvals = hw_json_new_array ();
  g_autoptr (HwJson) records = store_list (plugin, hw_plugin_get_sql (plugin, "list-approvals.sql"),
                                           HW_PARAMETERS (id), error);

  if (records == NULL)
    return NULL;
  if (id != NULL && hw_json_length (records) == 0) {
    hw_fail (error, "APPROVAL_NOT_FOUND",
             _ ("`howdah approvals` lists those that wait. After 15 minutes, the agent must "
                "propose again."),
             _ ("no approval has that id, or it has expired"));
    return NULL;
  }
  for (guint i = 0; i < hw_json_length (records); i++) {
    HwJson *approval = hw_json_append (approvals, hw_json_copy (hw_json_at (records, i)));

    if (!rights->unseal_approval (host, approval, error))
      return NULL;
  }
  return g_steal_pointer (&approvals);
}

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
list_approvals (HwCommand *command, GError **error)
{
  HwJson *approvals =
      read_approvals (hw_command_get_plugin (command), hw_command_get_argument (command, 0), error);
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
record_decision (HwCommand *command, const char *id, const char *status, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  g_autoptr (HwJson) person = hw_command_describe_caller (command);
  g_autofree char *request_id = hw_random_text ("req_", REQUEST_ID_LENGTH);
  g_autoptr (HwResult) decided = hw_host_write_store (
      hw_plugin_get_host (plugin), NULL, hw_plugin_get_sql (plugin, "decide-approval.sql"),
      HW_PARAMETERS (id, status, request_id, hw_json_get_string (person, "id"),
                     hw_json_get_string (person, "name")),
      error);

  if (decided == NULL)
    return FALSE;
  if (hw_result_count_affected (decided) == 0)
    return hw_fail (error, "APPROVAL_NOT_PENDING",
                    _ ("A decision is final; the agent can propose again."),
                    _ ("that approval has already been decided"));
  return TRUE;
}

static gboolean
decide (HwCommand *command, const char *status, GError **error)
{
  g_autoptr (HwJson) found =
      read_approvals (hw_command_get_plugin (command), hw_command_get_argument (command, 0), error);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (HwJson) approval = NULL;

  if (found == NULL)
    return FALSE;
  approval = hw_json_copy (hw_json_at (found, 0));
  if (!record_decision (command, hw_json_get_string (approval, "id"), status, error))
    return FALSE;
  hw_json_set_string (approval, "status", status);
  append_description (text, approval);
  hw_command_print (command, approval, text->str);
  return TRUE;
}

static gboolean
approve (HwCommand *command, GError **error)
{
  return decide (command, "approved", error);
}

static gboolean
deny (HwCommand *command, GError **error)
{
  return decide (command, "denied", error);
}

void
add_approval_commands (HwPlugin *plugin)
{
  hw_plugin_add_command (plugin, "approvals", "[ID]",
                         _ ("Show the proposals that wait for a person"), NULL, list_approvals);
  hw_plugin_add_command (plugin, "approve", "ID", _ ("Let a proposal go ahead"), NULL, approve);
  hw_plugin_add_command (plugin, "deny", "ID", _ ("Refuse a proposal"), NULL, deny);

  hw_plugin_share_command (plugin, "approvals", HW_ROLE_ADMIN);
  hw_plugin_share_command (plugin, "approve", HW_ROLE_ADMIN);
  hw_plugin_share_command (plugin, "deny", HW_ROLE_ADMIN);
}
