/* The commands through which a source's URL comes in, and an operator accepts a risk. */
#include "sync.h"

#include <glib/gi18n-lib.h>

static HwJson *
call_with_url (HwCommand *command, const char *action, const char *project, GError **error)
{
  const char *url = hw_command_get_secret (command, "url-env", error);
  g_autoptr (HwJson) arguments = hw_json_new_object ();

  if (url == NULL)
    return NULL;
  hw_json_set_string (arguments, "url", url);
  if (hw_command_get_option (command, "accept-unlimited-wal") != NULL)
    hw_json_set_boolean (arguments, "accept_unlimited_wal", TRUE);
  if (project == NULL && hw_command_get_option (command, "accept-row-security") != NULL)
    hw_json_set_boolean (arguments, "accept_row_security", TRUE);
  if (project == NULL)
    hw_json_set_string (arguments, "attempt_id", hw_command_get_option (command, "attempt"));
  return hw_command_call (command, action, project, arguments, HW_CONFIRM_IMPLIED, error);
}

static gboolean
preflight (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) result = call_with_url (command, "preflight_source", NULL, error);
  const HwJson *attempt = hw_json_get (result, "preflight"),
               *checks = hw_json_get (attempt, "checks"),
               *failure = hw_json_get (attempt, "failure");

  if (result == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (checks); i++) {
    const HwJson *check = hw_json_at (checks, i);

    g_printerr ("%-8s%s\n", hw_json_get_string (check, "status"),
                hw_json_get_string (check, "code"));
    if (hw_json_get (check, "message") != NULL)
      g_printerr ("        %s\n        %s\n", hw_json_get_string (check, "message"),
                  hw_json_get_string (check, "fix") ?: "");
  }
  hw_command_print (command, result, hw_json_get_string (attempt, "attempt_id"));
  if (failure != NULL)
    return hw_fail (error, hw_json_get_string (failure, "code"),
                    _ ("Mend what failed, and run the preflight again."),
                    _ ("the source is not ready"));
  return TRUE;
}

static gboolean
reconnect (HwCommand *command, GError **error)
{
  g_autofree char *project = hw_command_dup_project (command, error);
  g_autoptr (HwJson) result = NULL;

  if (project == NULL)
    return FALSE;
  result = call_with_url (command, "reconnect_synchronization", project, error);
  if (result == NULL)
    return FALSE;
  hw_command_print (command, result, NULL);
  return TRUE;
}

static gboolean
accept_row_security (HwCommand *command, GError **error)
{
  g_autofree char *project = hw_command_dup_project (command, error);
  g_autoptr (HwJson) result = NULL;

  if (project == NULL)
    return FALSE;
  result = hw_command_call (command, "accept_synchronized_row_security", project, NULL,
                            HW_CONFIRM_ASK, error);
  if (result == NULL)
    return FALSE;
  hw_command_print (command, result, NULL);
  return TRUE;
}

void
add_commands (HwPlugin *plugin)
{
  const HwOption url = { "url-env", "VAR",
                         _ ("The environment variable that holds the source's URL") };
  const HwOption wal = { "accept-unlimited-wal", NULL,
                         _ ("Accept that a stalled sync can fill the source's disk") };
  const HwOption project = { "project", "ID", _ ("The project, by id or name") };
  const HwOption checking[] = {
    url,
    { "attempt", "ID", _ ("Repeat an attempt, and keep its selection") },
    { "accept-row-security", NULL, _ ("Accept that the copy shows the rows that policies hide") },
    wal,
    { 0 },
  };
  const HwOption reconnecting[] = { url, project, wal, { 0 } };
  const HwOption accepting[] = { project, { 0 } };

  hw_plugin_add_command (plugin, "sync preflight", "",
                         _ ("Check a database to be synced, and print an id for your agent"),
                         checking, preflight);
  hw_plugin_add_command (plugin, "sync reconnect", "",
                         _ ("Give a sync its source's new password or address"), reconnecting,
                         reconnect);
  hw_plugin_add_command (plugin, "sync accept-row-security", "",
                         _ ("Open a synced project whose source has gained row-level security"),
                         accepting, accept_row_security);
}
