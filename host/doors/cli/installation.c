/* `howdah installation`. */
#include "doors/cli/cli.h"
#include "store/directory.h"
#include "store/installations.h"
#include "store/store.h"

static gboolean
list (HwCommand *command, GError **error)
{
  HwJson *installations =
      hw_store_list (HW_RUN (command)->server->store, hw_server_sql ("list-installations.sql"),
                     HW_NO_PARAMETERS, error);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (installations == NULL)
    return FALSE;
  hw_json_set (result, "installations", installations);
  hw_command_print_table (command, result, installations,
                          (const char *[]){ "id", "client", "member", "status", "read_only",
                                            "all_projects", "projects", "features", NULL });
  return TRUE;
}

static gboolean
revoke_installation (HwCommand *command, GError **error)
{
  const char *id = hw_command_get_argument (command, 0);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!hw_installations_revoke (HW_RUN (command)->server, id, HW_RUN (command)->view->caller->id,
                                NULL, error))
    return FALSE;
  hw_directory_outwait_caches ();
  hw_json_set_string (result, "id", id);
  hw_json_set_string (result, "status", "revoked");
  hw_command_print (command, result, NULL);
  return TRUE;
}

const HwCommandEntry hw_installation_commands[] = {
  { "installation list", "", N_ ("List what members have allowed OAuth clients"), NULL, list },
  { "installation revoke", "ID", N_ ("Revoke an installation"), NULL, revoke_installation },
  { 0 },
};
