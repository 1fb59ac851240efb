/* `howdah open`, which the application's launcher runs. */
#include "desktop.h"

#include <glib/gi18n-lib.h>

#define START_MILLISECONDS 60000

/* A server that was started by hand may serve as well, so a failure is only reported. */
static void
activate_service (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, &error);
  g_autoptr (GVariant) reply = NULL;

  if (bus != NULL)
    reply = g_dbus_connection_call_sync (bus, BUS_NAME, OBJECT_PATH, BUS_NAME, "ListOperations",
                                         NULL, NULL, G_DBUS_CALL_FLAGS_NONE, START_MILLISECONDS,
                                         NULL, &error);
  if (reply == NULL)
    g_printerr (
        _ ("The session bus did not start a server, so `howdah serve` must be running: %s\n"),
        error->message);
}

/* Any user can read a browser's arguments, so the link goes by way of a private file. */
static char *
write_forwarder (HwPlugin *plugin, const char *link, GError **error)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, error);
  g_autofree char *path = folder != NULL ? g_build_filename (folder, "open.html", NULL) : NULL;
  g_autofree char *page = g_markup_printf_escaped (
      "<!doctype html>\n<meta http-equiv=\"refresh\" content=\"0; url=%s\">\n", link);

  if (path == NULL)
    return NULL;
  if (!g_file_set_contents_full (path, page, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
    return NULL;
  return g_filename_to_uri (path, NULL, error);
}

static gboolean
open_console (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  const Desktop *desktop = hw_plugin_get_data (plugin);
  g_autoptr (GAppInfo) browser = g_app_info_get_default_for_uri_scheme ("http");
  g_autoptr (HwJson) output = NULL;
  g_autofree char *uri = NULL;

  if (browser == NULL)
    return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("`howdah login` prints a link to open by hand."),
                    _ ("no web browser is set up"));
  activate_service ();
  output = hw_person_run (desktop->person, "login", NULL, NULL, NULL, error);
  if (output == NULL)
    return FALSE;
  uri = write_forwarder (plugin, hw_json_get_string (output, "text"), error);
  if (uri == NULL)
    return FALSE;
  return g_app_info_launch_uris (browser, &(GList){ .data = uri }, NULL, error);
}

void
add_commands (HwPlugin *plugin)
{
  hw_plugin_add_command (plugin, "open", "", _ ("Start the server, and sign a browser in"), NULL,
                         open_console);
}
