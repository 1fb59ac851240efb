/* Asks the person through org.freedesktop.Notifications. GNotification would need a GApplication,
 * and the program that runs the host may have its own. */
#include "desktop.h"

#include <glib/gi18n-lib.h>

#define SERVICE "org.freedesktop.Notifications"
#define SERVICE_PATH "/org/freedesktop/Notifications"
#define TIMEOUT_MILLISECONDS 3000
#define SHOWN_CHARACTERS 600
/* Longer than a double click, and shorter than it takes to read a proposal. */
#define SETTLING_TIME (700 * G_TIME_SPAN_MILLISECOND)
#define UNTIL_ANSWERED 0

typedef struct {
  char *sender;
  GVariant *parameters;
  gint64 time;
} Press;

static GVariant *
call_service (Desktop *desktop, const char *method, GVariant *parameters, const char *reply_type,
              GCancellable *cancellable)
{
  return g_dbus_connection_call_sync (
      desktop->bus, SERVICE, SERVICE_PATH, SERVICE, method, parameters, G_VARIANT_TYPE (reply_type),
      G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MILLISECONDS, cancellable, NULL);
}

static gboolean
reads_markup (Desktop *desktop, GCancellable *cancellable)
{
  g_autoptr (GVariant) reply = call_service (desktop, "GetCapabilities", NULL, "(as)", cancellable);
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

/* The summary comes first. Sets *whole to whether it and the particulars are there in full. */
static char *
compose_body (const HwJson *approval, gboolean *whole)
{
  const char *summary = hw_json_get_string (approval, "summary");
  g_autofree char *particulars = dup_particulars (approval);
  glong length = g_utf8_strlen (summary, -1);
  g_autofree char *start = g_utf8_substring (summary, 0, MIN (length, SHOWN_CHARACTERS));
  g_autofree char *advice =
      g_strdup_printf (_ ("It is too long to show. See the console, or `howdah approvals %s`."),
                       hw_json_get_string (approval, "id"));

  *whole = length + g_utf8_strlen (particulars, -1) <= SHOWN_CHARACTERS;
  return g_strconcat (start, length > SHOWN_CHARACTERS ? "...\n" : "\n",
                      *whole ? particulars : advice, NULL);
}

/* Nobody should approve what they cannot see, so a long proposal can only be denied here. */
guint
notifications_show (Desktop *desktop, const HwJson *approval, GCancellable *cancellable)
{
  const char *actions[] = { "approve", _ ("Approve"), "deny", _ ("Deny"), NULL };
  g_autofree char *title =
      g_strdup_printf (_ ("An agent wants to run %s"), hw_json_get_string (approval, "tool"));
  gboolean fits;
  g_autofree char *text = compose_body (approval, &fits);
  g_autofree char *body =
      reads_markup (desktop, cancellable) ? g_markup_escape_text (text, -1) : g_strdup (text);
  g_autoptr (GVariant) reply = call_service (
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

static void
note_gap (Desktop *desktop, gint64 time)
{
  GHashTableIter shown;
  gpointer notification;

  g_hash_table_iter_init (&shown, desktop->notifications);
  while (g_hash_table_iter_next (&shown, NULL, &notification))
    ((Notification *) notification)->moved_at = time;
}

static void
close_notification (Desktop *desktop, guint id)
{
  g_dbus_connection_call (desktop->bus, SERVICE, SERVICE_PATH, SERVICE, "CloseNotification",
                          g_variant_new ("(u)", id), NULL, G_DBUS_CALL_FLAGS_NO_AUTO_START, -1,
                          NULL, NULL, NULL);
}

void
notifications_withdraw (Desktop *desktop, const Notification *notification)
{
  if (notification->id == 0)
    return;
  close_notification (desktop, notification->id);
  if (!notification->pressed)
    note_gap (desktop, g_get_monotonic_time ());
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

/* A press takes a notification off the screen, even one that counts for nothing. */
static void
show_again (Desktop *desktop, const char *approval_id, Notification *notification)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) found = list_approvals (desktop, approval_id, desktop->cancellable, &error);

  if (found == NULL) {
    g_warning (_ ("the approval %s could not be shown again: %s"), approval_id, error->message);
    return;
  }
  close_notification (desktop, notification->id);
  notification->id = notifications_show (desktop, hw_json_at (found, 0), desktop->cancellable);
}

/* Returns the approval that a press decides. It is none for another program's notification, or for
 * one that has only just slid under the pointer, as it does in a double click. */
static char *
take_press (Desktop *desktop, guint pressed_id, gint64 time)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&desktop->mutex);
  GHashTableIter shown;
  gpointer approval_id, value;

  g_hash_table_iter_init (&shown, desktop->notifications);
  while (pressed_id != 0 && g_hash_table_iter_next (&shown, &approval_id, &value)) {
    Notification *notification = value;

    if (notification->id != pressed_id || notification->pressed)
      continue;
    notification->pressed =
        time < notification->moved_at || time > notification->moved_at + SETTLING_TIME;
    note_gap (desktop, time);
    if (notification->pressed)
      return g_strdup (approval_id);
    show_again (desktop, approval_id, notification);
    break;
  }
  return NULL;
}

static void
decide (Desktop *desktop, gpointer data)
{
  g_autofree Press *press = data;
  g_autofree char *sender = press->sender;
  g_autoptr (GVariant) parameters = press->parameters;
  g_autoptr (HwJson) arguments = hw_json_new_array (), output = NULL;
  g_autofree char *approval_id = NULL;
  g_autoptr (GError) error = NULL;
  const char *action;
  guint id;

  g_variant_get (parameters, "(u&s)", &id, &action);
  if (strcmp (action, "approve") != 0 && strcmp (action, "deny") != 0)
    return;
  if (!is_service (desktop, sender))
    return;
  approval_id = take_press (desktop, id, press->time);
  if (approval_id == NULL)
    return;
  hw_json_append_string (arguments, approval_id);
  output = hw_person_run (desktop->person, action, arguments, NULL, desktop->cancellable, &error);
  if (output == NULL)
    g_warning (_ ("the approval %s could not be decided: %s"), approval_id, error->message);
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
  *press = (Press){ g_strdup (sender), g_variant_ref (parameters), g_get_monotonic_time () };
  desktop_submit (((Desktop *) desktop)->others, decide, press);
}

guint
notifications_subscribe (Desktop *desktop)
{
  return g_dbus_connection_signal_subscribe (desktop->bus, SERVICE, SERVICE, "ActionInvoked",
                                             SERVICE_PATH, NULL, G_DBUS_SIGNAL_FLAGS_NONE,
                                             notice_press, desktop, NULL);
}
