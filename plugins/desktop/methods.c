/* The methods of org.howdah.Howdah. None decides an approval: an agent may be on the bus. */
#include "desktop.h"

static HwJson *
call_tool (Desktop *desktop, GVariant *parameters, GError **error)
{
  g_autoptr (HwJson) arguments = NULL;
  const char *name, *text;

  g_variant_get (parameters, "(&s&s)", &name, &text);
  if (*text != '\0' && (arguments = hw_json_parse (text, -1, error)) == NULL)
    return NULL;
  return hw_person_call (desktop->agent, name, arguments, desktop->cancellable, error);
}

static HwJson *
answer (Desktop *desktop, const char *method, GVariant *parameters, GError **error)
{
  if (strcmp (method, "CallTool") == 0)
    return call_tool (desktop, parameters, error);
  if (strcmp (method, "ListTools") == 0)
    return hw_person_list_tools (desktop->agent);
  if (strcmp (method, "ListApprovals") == 0)
    return list_approvals (desktop, NULL, desktop->cancellable, error);
  return hw_person_list_operations (desktop->agent, NULL, LISTED_OPERATIONS, desktop->cancellable,
                                    error);
}

static void
return_error (GDBusMethodInvocation *invocation, const GError *error)
{
  g_autoptr (HwJson) description = hw_error_to_json (error);
  g_autofree char *name =
      g_strconcat (BUS_NAME ".Error.", hw_json_get_string (description, "code"), NULL);
  g_autofree char *message = g_strjoin ("\n", hw_json_get_string (description, "message"),
                                        hw_json_get_string (description, "hint"), NULL);

  g_dbus_method_invocation_return_dbus_error (
      invocation, g_dbus_is_error_name (name) ? name : BUS_NAME ".Error.Failed", message);
}

static void
run_method (Desktop *desktop, gpointer invocation)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) result =
      answer (desktop, g_dbus_method_invocation_get_method_name (invocation),
              g_dbus_method_invocation_get_parameters (invocation), &error);
  g_autofree char *text = hw_json_to_string (result, HW_JSON_COMPACT);

  if (result == NULL)
    return_error (invocation, error);
  else
    g_dbus_method_invocation_return_value (invocation, g_variant_new ("(s)", text));
}

static void
begin_method (G_GNUC_UNUSED GDBusConnection *bus, G_GNUC_UNUSED const char *sender,
              G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *interface,
              const char *method, G_GNUC_UNUSED GVariant *parameters,
              GDBusMethodInvocation *invocation, gpointer data)
{
  Desktop *desktop = data;

  desktop_submit (strcmp (method, "CallTool") == 0 ? desktop->calls : desktop->others, run_method,
                  invocation);
}

guint
methods_export (Desktop *desktop, GResource *resource, GError **error)
{
  static const GDBusInterfaceVTable table = { .method_call = begin_method };
  g_autoptr (GBytes) xml =
      g_resource_lookup_data (resource, "/org/howdah/plugins/desktop/" BUS_NAME ".xml", 0, NULL);
  g_autoptr (GDBusNodeInfo) node =
      g_dbus_node_info_new_for_xml (g_bytes_get_data (xml, NULL), NULL);

  return g_dbus_connection_register_object (desktop->bus, OBJECT_PATH, node->interfaces[0], &table,
                                            desktop, NULL, error);
}
