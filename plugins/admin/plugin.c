/* Registers the commands, and offers tokens to other plugins. */
#include "admin-resources.h"
#include "admin.h"

typedef struct {
  HwAdminInterface interface; /* first, so that its functions can get back to the plugin */
  HwPlugin *plugin;
} Admin;

static HwPlugin *
get_plugin (const HwAdminInterface *self)
{
  return ((const Admin *) self)->plugin;
}

static HwJson *
create_token (const HwAdminInterface *self, const char *name, const char *role,
              const char *project_id, gboolean read_only, GError **error)
{
  TokenRights rights = {
    .name = name,
    .role = role,
    .project_id = project_id,
    .read_only = read_only,
  };

  if (!check_role (role, error))
    return NULL;
  return tokens_create (get_plugin (self), &rights, error);
}

static char *
dup_starter_token (const HwAdminInterface *self, GError **error)
{
  return tokens_dup_starter (get_plugin (self), error);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  Admin *admin = g_new (Admin, 1);

  admin->plugin = plugin;
  admin->interface = (HwAdminInterface){
    .create_token = create_token,
    .dup_starter_token = dup_starter_token,
  };
  hw_plugin_set_data (plugin, admin, g_free);
  hw_plugin_add_interface (plugin, HW_ADMIN_INTERFACE, 1, &admin->interface);
  add_approval_commands (plugin);
  add_audit_command (plugin);
  add_member_commands (plugin);
  add_token_commands (plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "admin", .summary = "Members, tokens, approvals and the audit trail",
                  .get_resource = admin_get_resource, .init = init)
