/* What a person reads before a project is made, paused or deleted. */
#include "projects.h"

#include <howdah/lifecycle.h>

#define NAMED_TABLES 10

static const char *
get_project_name (HwCall *call)
{
  return hw_project_get_name (hw_call_get_project (call));
}

gboolean
summarize_creation (HwCall *call, G_GNUC_UNUSED GError **error)
{
  g_autoptr (HwJson) profiles = hw_host_list_profiles (hw_call_get_host (call));

  hw_call_summarize (call,
                     "Create the project \"%s\", with an empty database on the server \"%s\".",
                     hw_call_get_string (call, "name"),
                     hw_call_get_string (call, "region") ?: hw_json_string_at (profiles, 0));
  return TRUE;
}

gboolean
summarize_provisioning (HwCall *call, G_GNUC_UNUSED GError **error)
{
  hw_call_summarize (call, "Try again to make the database of the project \"%s\".",
                     get_project_name (call));
  return TRUE;
}

gboolean
summarize_attachment (HwCall *call, GError **error)
{
  g_autoptr (HwJson) address = NULL;

  if (!hw_call_needs_summary (call))
    return TRUE;
  address = hw_url_describe (hw_call_get_string (call, "url"), error);
  if (address == NULL)
    return FALSE;
  hw_call_summarize (call, "Attach the database \"%s\" on %s as the project \"%s\".",
                     hw_json_get_string (address, "dbname") ?: "",
                     hw_json_get_string (address, "host") ?: "this machine",
                     hw_call_get_string (call, "name"));
  return TRUE;
}

gboolean
summarize_pause (HwCall *call, G_GNUC_UNUSED GError **error)
{
  hw_call_summarize (call,
                     "Pause the project \"%s\". No tool can read or write its data until it is "
                     "restored, and its database keeps running.",
                     get_project_name (call));
  return TRUE;
}

gboolean
summarize_restoration (HwCall *call, G_GNUC_UNUSED GError **error)
{
  hw_call_summarize (call, "Restore the paused project \"%s\", so that tools can use it again.",
                     get_project_name (call));
  return TRUE;
}

static void
summarize_tables (HwCall *call, const HwResult *contents)
{
  gint64 count = hw_result_get_integer (contents, 0, "table_count");
  g_autofree char *tables = hw_format_count (count, "table", "tables");
  g_autofree char *rows =
      hw_format_count (hw_result_get_integer (contents, 0, "row_count"), "row", "rows");

  if (count == 0) {
    hw_call_summarize (call, "It has no tables.");
    return;
  }
  hw_call_summarize (call, "It takes %s, and has %s with about %s: %s%s.",
                     hw_result_get_text (contents, 0, "size"), tables, rows,
                     hw_result_get_text (contents, 0, "names"),
                     count > NAMED_TABLES ? " and others" : "");
  hw_call_pin (call, "tables %s", hw_result_get_text (contents, 0, "identities"));
}

/* A database that lets nobody in can still be dropped. */
static void
summarize_contents (HwCall *call)
{
  g_autoptr (GError) failure = NULL;
  HwConnection *connection = hw_call_get_connection (call, &failure);
  g_autoptr (HwResult) contents = NULL;

  if (connection != NULL)
    contents = hw_connection_query (
        connection, hw_plugin_get_sql (hw_call_get_plugin (call), "list-contents.sql"),
        HW_PARAMETERS (HW_DIGITS (NAMED_TABLES)), &failure);
  if (contents != NULL)
    summarize_tables (call, contents);
  else
    hw_call_summarize (call, "Its tables cannot be listed: %s.", failure->message);
}

gboolean
summarize_deletion (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  const HwProject *project = hw_call_get_project (call);
  gboolean drops;

  if (!lifecycle->owns_database (host, project, &drops, hw_call_get_cancellable (call), error))
    return FALSE;
  hw_call_pin (call, "drops %d", drops);
  if (drops) {
    hw_call_summarize (call, "Delete the project \"%s\", and drop its database for good.",
                       get_project_name (call));
    summarize_contents (call);
  } else if (hw_project_get_profile (project) == NULL) {
    hw_call_summarize (call, "Forget the attached project \"%s\". Its database and its rows stay.",
                       get_project_name (call));
  } else {
    hw_call_summarize (call,
                       "Delete the project \"%s\". No database is dropped, since none that Howdah "
                       "made has the project's name.",
                       get_project_name (call));
  }
  if (hw_project_is_synced (project))
    hw_call_summarize (call,
                       "Its replication slot and its publication are removed from the source, "
                       "whose tables stay as they are.");
  return TRUE;
}
