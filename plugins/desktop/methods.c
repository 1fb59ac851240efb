/* The methods of org.howdah.Howdah. None decides an approval: an agent may be on the bus. */
#include "desktop.h"

#include <howdah-json-glib.h>

typedef HwJson *(*AnswerFunc) (Desktop *desktop, GVariant *parameters, GError **error);
/* Returns a full reference to the reply's one value. */
typedef GVariant *(*EncodeFunc) (const HwJson *answer, GError **error);

typedef struct {
  const char *name;
  AnswerFunc answer;
  EncodeFunc encode;
  gboolean may_be_slow;
} Method;

static HwJson *
call_tool (Desktop *desktop, GVariant *parameters, GError **error)
{
  g_autoptr (HwJson) arguments = NULL;
  const char *name, *text;

  g_variant_get (parameters, "(&s&s)", &name, &text);
  if (*text != '\0') {
    arguments = hw_json_parse (text, -1, error);
    if (arguments == NULL)
      return NULL;
  }
  return hw_person_call (desktop->agent, name, arguments, desktop->cancellable, error);
}

static HwJson *
call_tool_typed (Desktop *desktop, GVariant *parameters, GError **error)
{
  g_autoptr (GVariant) dictionary = NULL;
  g_autoptr (HwJson) arguments = NULL;
  const char *name;

  g_variant_get (parameters, "(&s@a{sv})", &name, &dictionary);
  arguments = hw_json_from_variant (dictionary, error);
  if (arguments == NULL)
    return NULL;
  return hw_person_call (desktop->agent, name, arguments, desktop->cancellable, error);
}

static HwJson *
list_tools (Desktop *desktop, G_GNUC_UNUSED GVariant *parameters, G_GNUC_UNUSED GError **error)
{
  return hw_person_list_tools (desktop->agent);
}

static HwJson *
list_operations (Desktop *desktop, G_GNUC_UNUSED GVariant *parameters, GError **error)
{
  return hw_person_list_operations (desktop->agent, NULL, LISTED_OPERATIONS, desktop->cancellable,
                                    error);
}

static HwJson *
list_pending (Desktop *desktop, G_GNUC_UNUSED GVariant *parameters, GError **error)
{
  return list_approvals (desktop, NULL, desktop->cancellable, error);
}

static GVariant *
encode_text (const HwJson *answer, G_GNUC_UNUSED GError **error)
{
  return g_variant_ref_sink (
      g_variant_new_take_string (hw_json_to_string (answer, HW_JSON_COMPACT)));
}

static GVariant *
encode_objects (const HwJson *answer, GError **error)
{
  g_auto (GVariantBuilder) objects = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));

  for (guint i = 0; i < hw_json_length (answer); i++) {
    g_autoptr (GVariant) object = hw_json_to_variant (hw_json_at (answer, i), error);

    if (object == NULL)
      return NULL;
    g_variant_builder_add_value (&objects, object);
  }
  return g_variant_ref_sink (g_variant_builder_end (&objects));
}

static const Method methods[] = {
  { "CallTool", call_tool, encode_text, TRUE },
  { "CallToolTyped", call_tool_typed, hw_json_to_variant, TRUE },
  { "ListApprovals", list_pending, encode_text, FALSE },
  { "ListApprovalsTyped", list_pending, encode_objects, FALSE },
  { "ListOperations", list_operations, encode_text, FALSE },
  { "ListOperationsTyped", list_operations, encode_objects, FALSE },
  { "ListTools", list_tools, encode_text, FALSE },
  { "ListToolsTyped", list_tools, encode_objects, FALSE },
};

/* GDBus has already refused any method or signature that the interface does not declare. */
static const Method *
find_method (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (strcmp (methods[i].name, name) == 0)
      return &methods[i];
  g_assert_not_reached ();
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
  const Method *method = find_method (g_dbus_method_invocation_get_method_name (invocation));
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) answer = NULL;
  g_autoptr (GVariant) value = NULL;

  answer = method->answer (desktop, g_dbus_method_invocation_get_parameters (invocation), &error);
  if (answer != NULL)
    value = method->encode (answer, &error);
  if (value == NULL)
    return_error (invocation, error);
  else
    g_dbus_method_invocation_return_value (invocation, g_variant_new_tuple (&value, 1));
}

static void
begin_method (G_GNUC_UNUSED GDBusConnection *bus, G_GNUC_UNUSED const char *sender,
              G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *interface,
              const char *method, G_GNUC_UNUSED GVariant *parameters,
              GDBusMethodInvocation *invocation, gpointer data)
{
  Desktop *desktop = data;

  desktop_submit (find_method (method)->may_be_slow ? desktop->calls : desktop->others, run_method,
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
