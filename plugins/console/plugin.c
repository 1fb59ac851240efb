/* The console's own files, which hold no data and so are public. */
#include "console-resources.h"
#include "console.h"

/* Trusted Types with no policy: a browser refuses to make markup of any string. */
#define POLICY                                                                                     \
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "  \
  "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "                                  \
  "require-trusted-types-for 'script'; trusted-types 'none'"

static const char *
get_content_type (const char *file)
{
  return g_str_has_suffix (file, ".js")    ? "text/javascript; charset=utf-8"
         : g_str_has_suffix (file, ".css") ? "text/css; charset=utf-8"
         : g_str_has_suffix (file, ".svg") ? "image/svg+xml"
                                           : "text/html; charset=utf-8";
}

static gboolean
serve_file (HwRequest *request, G_GNUC_UNUSED GError **error)
{
  const char *name = hw_request_get_path (request) + strlen (FRONT_PAGE);
  g_autofree char *path =
      g_strconcat ("/org/howdah/plugins/console/web/", *name != '\0' ? name : "index.html", NULL);
  g_autoptr (GBytes) file = g_resource_lookup_data (console_get_resource (), path, 0, NULL);

  hw_request_add_header (request, "Content-Security-Policy", POLICY);
  hw_request_add_header (request, "Cross-Origin-Opener-Policy", "same-origin");
  hw_request_add_header (request, "Referrer-Policy", "same-origin");
  hw_request_add_header (request, "Cache-Control", "no-cache");
  if (file == NULL)
    hw_request_respond (request, 404, "text/plain", "The console has no such file.\n", -1);
  else
    hw_request_respond (request, 200, get_content_type (path), g_bytes_get_data (file, NULL),
                        (gssize) g_bytes_get_size (file));
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  static const HwSettingSpec no_settings[] = { { 0 } };

  hw_plugin_set_front_page (plugin, FRONT_PAGE);
  hw_plugin_add_route (plugin, "GET", FRONT_PAGE, HW_ROUTE_PUBLIC, serve_file);
  add_api_routes (plugin);
  return hw_plugin_read_settings (plugin, no_settings, NULL, error);
}

HW_DEFINE_PLUGIN (.name = "console", .summary = "The web console",
                  .get_resource = console_get_resource, .init = init)
