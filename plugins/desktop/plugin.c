/* The service's life on the session bus. */
#include "desktop-resources.h"
#include "desktop.h"

#include <glib/gi18n-lib.h>

#define WATCH_MILLISECONDS 500
#define MAX_CALLS 32

typedef struct {
  JobFunc func;
  gpointer data;
} Job;

static void
run_job (gpointer data, gpointer desktop)
{
  g_autofree Job *job = data;

  job->func (desktop, job->data);
}

void
desktop_submit (GThreadPool *threads, JobFunc func, gpointer data)
{
  g_thread_pool_push (threads, g_memdup2 (&(Job){ func, data }, sizeof (Job)), NULL);
}

static void
gain_name (G_GNUC_UNUSED GDBusConnection *bus, G_GNUC_UNUSED const char *name, gpointer desktop)
{
  g_atomic_int_set (&((Desktop *) desktop)->owns_name, TRUE);
}

static void
lose_name (G_GNUC_UNUSED GDBusConnection *bus, G_GNUC_UNUSED const char *name, gpointer desktop)
{
  g_atomic_int_set (&((Desktop *) desktop)->owns_name, FALSE);
}

/* A connection of its own: the shared one would end the process when the bus goes. */
static GDBusConnection *
connect_to_bus (GError **error)
{
  g_autofree char *address = g_dbus_address_get_for_bus_sync (G_BUS_TYPE_SESSION, NULL, error);

  if (address == NULL)
    return NULL;
  return g_dbus_connection_new_for_address_sync (
      address,
      G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT
          | G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
      NULL, NULL, error);
}

static gboolean
start (HwPlugin *plugin, GError **error)
{
  Desktop *desktop = hw_plugin_get_data (plugin);
  g_autoptr (GError) failure = NULL;

  /* The same configuration serves over SSH, and under clients that pass on no environment. */
  desktop->bus = connect_to_bus (&failure);
  if (desktop->bus == NULL) {
    g_warning (_ ("the feature desktop does nothing, since there is no session bus: %s"),
               failure->message);
    return TRUE;
  }
  desktop->object = methods_export (desktop, desktop_get_resource (), error);
  if (desktop->object == 0)
    return FALSE;
  desktop->cancellable = g_cancellable_new ();
  desktop->calls = g_thread_pool_new (run_job, desktop, MAX_CALLS, FALSE, NULL);
  desktop->others = g_thread_pool_new (run_job, desktop, 1, FALSE, NULL);
  desktop->subscription = notifications_subscribe (desktop);
  desktop->since = g_date_time_new_now_utc ();
  desktop->name = g_bus_own_name_on_connection (desktop->bus, BUS_NAME, G_BUS_NAME_OWNER_FLAGS_NONE,
                                                gain_name, lose_name, desktop, NULL);
  return TRUE;
}

static void
withdraw (G_GNUC_UNUSED gpointer approval, gpointer notification, gpointer desktop)
{
  notifications_withdraw (desktop, notification);
}

static void
stop (HwPlugin *plugin)
{
  Desktop *desktop = hw_plugin_get_data (plugin);

  if (desktop->bus == NULL)
    return;
  g_dbus_connection_signal_unsubscribe (desktop->bus, desktop->subscription);
  g_dbus_connection_unregister_object (desktop->bus, desktop->object);
  g_cancellable_cancel (desktop->cancellable);
  g_thread_pool_free (desktop->calls, FALSE, TRUE);
  g_thread_pool_free (desktop->others, FALSE, TRUE);
  g_hash_table_foreach (desktop->notifications, withdraw, desktop);
  g_bus_unown_name (desktop->name);
  g_dbus_connection_flush_sync (desktop->bus, NULL, NULL);
  g_dbus_connection_close_sync (desktop->bus, NULL, NULL);
}

static void
free_desktop (gpointer data)
{
  Desktop *desktop = data;

  hw_person_free (desktop->person);
  hw_person_free (desktop->agent);
  g_clear_object (&desktop->bus);
  g_clear_object (&desktop->cancellable);
  g_clear_pointer (&desktop->since, g_date_time_unref);
  g_clear_pointer (&desktop->operations, g_hash_table_unref);
  g_hash_table_unref (desktop->notifications);
  g_mutex_clear (&desktop->mutex);
  g_free (desktop);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  static const HwSettingSpec no_settings[] = { { 0 } };
  Desktop *desktop = g_new0 (Desktop, 1);

  desktop->person = hw_host_dup_local_person (hw_plugin_get_host (plugin));
  desktop->agent = hw_person_dup_agent (desktop->person);
  desktop->notifications = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&desktop->mutex);
  hw_plugin_set_data (plugin, desktop, free_desktop);
  hw_plugin_add_service (plugin, "session bus", start, stop);
  hw_plugin_add_task (plugin, "signals", WATCH_MILLISECONDS, watch);
  add_commands (plugin);
  return hw_plugin_read_settings (plugin, no_settings, NULL, error);
}

HW_DEFINE_PLUGIN (.name = "desktop", .summary = "A D-Bus service, and notifications for approvals",
                  .get_resource = desktop_get_resource, .init = init)
