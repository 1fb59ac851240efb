/* Asks the person through org.freedesktop.Notifications. GNotification would need a GApplication,
 * and the program that runs the host may have its own. */
#include "desktop.h"

#include <glib/gi18n-lib.h>

#define SERVICE "org.freedesktop.Notifications"
#define SERVICE_PATH "/org/freedesktop/Notifications"
#define TIMEOUT_MILLISECONDS 3000
#define SHOWN_CHARACTERS 400
#define UNTIL_ANSWERED 0

typedef struct {
  char *sender;
  GVariant *parameters;
} Press;

static GVariant *
ask_service (Desktop *desktop, const char *method, GVariant *parameters, const char *reply_type,
             GCancellable *cancellable)
{
  return g_dbus_connection_call_sync (
      desktop->bus, SERVICE, SERVICE_PATH, SERVICE, method, parameters, G_VARIANT_TYPE (reply_type),
      G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MILLISECONDS, cancellable, NULL);
}

static gboolean
reads_markup (Desktop *desktop, GCancellable *cancellable)
{
  g_autoptr (GVariant) reply = ask_service (desktop, "GetCapabilities", NULL, "(as)", cancellable);
  g_autofree const char **capabilities = NULL;

  if (reply != NULL)
    g_variant_get (reply, "(^a&s)", &capabilities);
  return capabilities == NULL || g_strv_contains (capabilities, "body-markup");
}

static char *
dup_particulars (const HwJson *approval)
{
  g_autoptr (HwJson) particulars = hw_json_new_object ();

  hw_json_carry (particulars, approval, "caller_name project_name arguments");
  return hw_json_to_visible_text (particulars, HW_JSON_COMPACT);
}

/* Nobody should approve what they cannot see, so a long proposal can only be denied here. */
guint
notifications_show (Desktop *desktop, const HwJson *approval, GCancellable *cancellable)
{
  const char *actions[] = { "approve", _ ("Approve"), "deny", _ ("Deny"), NULL };
  g_autofree char *title =
      g_strdup_printf (_ ("An agent wants to run %s"), hw_json_get_string (approval, "tool"));
  g_autofree char *particulars = dup_particulars (approval);
  g_autofree char *advice =
      g_strdup_printf (_ ("It is too long to show. See the console, or `howdah approvals %s`."),
                       hw_json_get_string (approval, "id"));
  gboolean fits = g_utf8_strlen (particulars, -1) <= SHOWN_CHARACTERS;
  const char *text = fits ? particulars : advice;
  g_autofree char *body =
      reads_markup (desktop, cancellable) ? g_markup_escape_text (text, -1) : g_strdup (text);
  g_autoptr (GVariant) reply = ask_service (
      desktop, "Notify",
      g_variant_new ("(susss^as@a{sv}i)", "Howdah", 0, BUS_NAME, title, body,
                     fits ? actions : actions + 2,
                     g_variant_new_parsed ("{'desktop-entry': <%s>}", BUS_NAME), UNTIL_ANSWERED),
      "(u)", cancellable);
  guint id = 0;

  if (reply != NULL)
    g_variant_get (reply, "(u)", &id);
  return id;
}

void
notifications_withdraw (Desktop *desktop, guint id)
{
  if (id != 0)
    g_dbus_connection_call (desktop->bus, SERVICE, SERVICE_PATH, SERVICE, "CloseNotification",
                            g_variant_new ("(u)", id), NULL, G_DBUS_CALL_FLAGS_NO_AUTO_START, -1,
                            NULL, NULL, NULL);
}

/* Any program can send a signal straight to us, and GLib before 2.80.1 would pass it on. */
static gboolean
is_service (Desktop *desktop, const char *sender)
{
  g_autoptr (GVariant) reply = g_dbus_connection_call_sync (
      desktop->bus, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus",
      "GetNameOwner", g_variant_new ("(s)", SERVICE), G_VARIANT_TYPE ("(s)"),
      G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MILLISECONDS, desktop->cancellable, NULL);
  const char *owner = NULL;

  if (reply != NULL)
    g_variant_get (reply, "(&s)", &owner);
  return g_strcmp0 (owner, sender) == 0;
}

/* As the arguments of a command; empty for another program's notification. */
static HwJson *
find_approval (Desktop *desktop, guint wanted)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&desktop->mutex);
  HwJson *arguments = hw_json_new_array ();
  GHashTableIter shown;
  gpointer id, notification;

  g_hash_table_iter_init (&shown, desktop->notifications);
  while (wanted != 0 && g_hash_table_iter_next (&shown, &id, &notification))
    if (GPOINTER_TO_UINT (notification) == wanted)
      hw_json_append_string (arguments, id);
  return arguments;
}

static void
decide (Desktop *desktop, gpointer data)
{
  g_autofree Press *press = data;
  g_autofree char *sender = press->sender;
  g_autoptr (GVariant) parameters = press->parameters;
  g_autoptr (HwJson) arguments = NULL, output = NULL;
  g_autoptr (GError) error = NULL;
  const char *action;
  guint id;

  g_variant_get (parameters, "(u&s)", &id, &action);
  arguments = find_approval (desktop, id);
  if (hw_json_length (arguments) != 1
      || (strcmp (action, "approve") != 0 && strcmp (action, "deny") != 0)
      || !is_service (desktop, sender))
    return;
  output = hw_person_run (desktop->person, action, arguments, NULL, desktop->cancellable, &error);
  if (output == NULL)
    g_warning (_ ("the approval %s could not be decided: %s"), hw_json_string_at (arguments, 0),
               error->message);
}

static void
notice_press (G_GNUC_UNUSED GDBusConnection *bus, const char *sender,
              G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *interface,
              G_GNUC_UNUSED const char *signal, GVariant *parameters, gpointer desktop)
{
  Press *press;

  if (!g_variant_is_of_type (parameters, G_VARIANT_TYPE ("(us)")))
    return;
  press = g_new (Press, 1);
  *press = (Press){ g_strdup (sender), g_variant_ref (parameters) };
  desktop_submit (desktop, decide, press);
}

guint
notifications_subscribe (Desktop *desktop)
{
  return g_dbus_connection_signal_subscribe (desktop->bus, SERVICE, SERVICE, "ActionInvoked",
                                             SERVICE_PATH, NULL, G_DBUS_SIGNAL_FLAGS_NONE,
                                             notice_press, desktop, NULL);
}
