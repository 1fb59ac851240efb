/* Turns changes in the store into signals. It polls, since any process may have made them. */
#include "desktop.h"

static void
emit (Desktop *desktop, const char *signal, GVariant *parameters)
{
  g_dbus_connection_emit_signal (desktop->bus, NULL, OBJECT_PATH, BUS_NAME, signal, parameters,
                                 NULL);
}

static const char *
get_text (const HwJson *object, const char *key)
{
  return hw_json_get_string (object, key) ?: "";
}

static gboolean
ended_before (const HwJson *operation, GDateTime *moment)
{
  g_autoptr (GDateTime) end =
      g_date_time_new_from_iso8601 (get_text (operation, "finished_at"), NULL);

  return end != NULL && g_date_time_compare (end, moment) < 0;
}

static gboolean
watch_operations (Desktop *desktop, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) operations =
      hw_person_list_operations (desktop->person, NULL, LISTED_OPERATIONS, cancellable, error);
  g_autoptr (GHashTable) before = NULL;

  if (operations == NULL)
    return FALSE;
  before = desktop->operations;
  desktop->operations =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  for (guint i = hw_json_length (operations); i > 0; i--) {
    const HwJson *operation = hw_json_at (operations, i - 1);
    const char *id = get_text (operation, "id");
    GVariant *last = before != NULL ? g_hash_table_lookup (before, id) : NULL;
    GVariant *state = g_variant_ref_sink (g_variant_new (
        "(sssssxx)", id, get_text (operation, "project_id"), get_text (operation, "kind"),
        get_text (operation, "status"), get_text (operation, "stage"),
        hw_json_get_integer (operation, "processed_units"),
        hw_json_get_integer (operation, "total_units")));
    gboolean is_history = before == NULL && ended_before (operation, desktop->since);

    g_hash_table_insert (desktop->operations, g_strdup (id), state);
    if (!is_history && (last == NULL || !g_variant_equal (last, state)))
      emit (desktop, "OperationChanged", state);
  }
  return TRUE;
}

HwJson *
list_approvals (Desktop *desktop, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_new_array ();
  g_autoptr (HwJson) output = NULL;

  if (id != NULL)
    hw_json_append_string (arguments, id);
  output = hw_person_run (desktop->person, "approvals", arguments, NULL, cancellable, error);
  return output != NULL ? hw_json_steal (hw_json_edit (output, "result"), "approvals") : NULL;
}

static gboolean
is_listed (const HwJson *approvals, const char *id)
{
  for (guint i = 0; i < hw_json_length (approvals); i++)
    if (strcmp (get_text (hw_json_at (approvals, i), "id"), id) == 0)
      return TRUE;
  return FALSE;
}

static void
settle_missing (Desktop *desktop, const HwJson *pending, GCancellable *cancellable)
{
  GHashTableIter known;
  gpointer id, notification;

  g_hash_table_iter_init (&known, desktop->notifications);
  while (g_hash_table_iter_next (&known, &id, &notification)) {
    g_autoptr (HwJson) found = NULL;

    if (is_listed (pending, id))
      continue;
    found = list_approvals (desktop, id, cancellable, NULL);
    emit (desktop, "ApprovalSettled",
          g_variant_new ("(ss)", id,
                         hw_json_get_string (hw_json_at (found, 0), "status") ?: "expired"));
    notifications_withdraw (desktop, notification);
    g_hash_table_iter_remove (&known);
  }
}

static gboolean
watch_approvals (Desktop *desktop, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) pending = list_approvals (desktop, NULL, cancellable, error);

  if (pending == NULL)
    return FALSE;
  settle_missing (desktop, pending, cancellable);
  for (guint i = 0; i < hw_json_length (pending); i++) {
    const HwJson *approval = hw_json_at (pending, i);
    const char *id = get_text (approval, "id");
    Notification *notification;

    if (g_hash_table_contains (desktop->notifications, id))
      continue;
    emit (desktop, "ApprovalRequested",
          g_variant_new ("(ssss)", id, get_text (approval, "project_id"),
                         get_text (approval, "tool"), get_text (approval, "caller_name")));
    notification = g_new0 (Notification, 1);
    notification->id = notifications_show (desktop, approval, cancellable);
    g_hash_table_insert (desktop->notifications, g_strdup (id), notification);
  }
  return TRUE;
}

gboolean
watch (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  Desktop *desktop = hw_plugin_get_data (plugin);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&desktop->mutex);

  if (!g_atomic_int_get (&desktop->owns_name)) {
    g_clear_pointer (&desktop->since, g_date_time_unref);
    desktop->since = g_date_time_new_now_utc ();
    return TRUE;
  }
  if (watch_operations (desktop, cancellable, error)
      && watch_approvals (desktop, cancellable, error))
    return TRUE;
  /* An outage of the store is not worth two warnings a second. */
  if (hw_error_is (*error, HW_CODE_UNAVAILABLE))
    g_clear_error (error);
  return *error == NULL;
}
