/* Registers `howdah connect`, and the configuration that `setup` and `serve` print. */
#include "clients-resources.h"
#include "clients.h"

typedef struct {
  HwClientsInterface interface; /* first, so that its function can get back to the plugin */
  HwPlugin *plugin;
} Clients;

const HwAdminInterface *
require_admin (HwPlugin *plugin, GError **error)
{
  const HwAdminInterface *admin =
      hw_host_get_interface (hw_plugin_get_host (plugin), HW_ADMIN_INTERFACE, 1);

  if (admin == NULL)
    hw_fail (error, "FEATURE_UNKNOWN", _ ("Take it out of [server] without in howdah.conf."),
             _ ("this needs the plugin \"%s\""), "admin");
  return admin;
}

static char *
dup_starter_token (HwPlugin *plugin, GError **error)
{
  const HwAdminInterface *admin = require_admin (plugin, error);

  if (admin == NULL)
    return NULL;
  return admin->dup_starter_token (admin, error);
}

static HwJson *
configure (const HwClientsInterface *self, const char *url, gboolean with_token, GError **error)
{
  const Dialect *dialect = dialect_get_common ();
  g_autoptr (HwJson) configuration = hw_json_new_object ();
  HwJson *entry = dialect_add_entry (dialect, configuration, TRUE);

  hw_json_set_string (entry, dialect->url_key, url);
  if (with_token) {
    g_autofree char *token = dup_starter_token (((const Clients *) self)->plugin, error);

    if (token == NULL)
      return NULL;
    dialect_set_token (dialect, entry, token);
  }
  return g_steal_pointer (&configuration);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  Clients *clients = g_new (Clients, 1);

  clients->interface.configure = configure;
  clients->plugin = plugin;
  hw_plugin_set_data (plugin, clients, g_free);
  hw_plugin_add_interface (plugin, HW_CLIENTS_INTERFACE, 1, &clients->interface);
  add_connect_command (plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "clients", .summary = "Configurations for MCP clients",
                  .get_resource = clients_get_resource, .init = init)
