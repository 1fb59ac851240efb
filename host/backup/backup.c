/* `howdah backup`. */
#include "backup/backup.h"
#include "pipeline/audit.h"
#include "postgres/managed.h"
#include "postgres/profile.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean
copy_server (HwRun *run, const char *backup, const HwCluster *cluster, GError **error)
{
  g_autofree char *folder = hw_backup_dup_server_folder (backup, cluster->slot);
  g_autofree char *url = NULL, *place = NULL, *password = NULL;
  g_autoptr (HwProgram) program = NULL;

  if (!hw_managed_start (run->server, cluster->slot, error)
      || (url = hw_managed_dup_url (run->server, cluster->slot, error)) == NULL
      || (place = hw_url_split (url, &password, error)) == NULL
      || (program = hw_backup_find_program (run->server, cluster->major, "pg_basebackup", error))
             == NULL)
    return FALSE;
  hw_program_add (program, "--dbname", place, "--pgdata", folder, "--checkpoint=fast",
                  "--no-password", NULL);
  hw_program_set_variable (program, "PGPASSWORD", password);
  return hw_backup_run (program, run->stop, error);
}

static gboolean
copy_servers (HwRun *run, const char *backup, HwJson *servers, GError **error)
{
  for (guint slot = HW_CLUSTER_MAIN; slot <= HW_CLUSTER_LAST_SLOT; slot++) {
    g_autoptr (HwCluster) cluster = hw_cluster_read (run->server, slot, error);
    HwJson *description;

    if (cluster == NULL || (cluster->major != 0 && !copy_server (run, backup, cluster, error)))
      return FALSE;
    if (cluster->major == 0)
      continue;
    description = hw_json_append (servers, hw_json_new_object ());
    hw_json_set_integer (description, "slot", slot);
    hw_json_set_integer (description, "major", cluster->major);
    hw_json_set_integer (description, "port", cluster->port);
  }
  return TRUE;
}

/* The files come first: a graph that is older than its database catches up, and a newer one lies.
 */
static gboolean
fill (HwRun *run, const char *backup, GError **error)
{
  const HwHome *home = run->server->home;
  g_autofree char *config = g_build_filename (backup, HW_BACKUP_CONFIG, NULL);
  g_autofree char *path = g_build_filename (backup, HW_BACKUP_RECORD, NULL);
  g_autoptr (HwJson) record = hw_json_new_object ();
  g_autofree char *text = NULL, *flushed = NULL;

  hw_json_set_integer (record, "format", HW_BACKUP_FORMAT);
  hw_json_set_string (record, "release", HOWDAH_VERSION);
  hw_json_set_now (record, "created_at");
  if (!hw_backup_copy (home->config_file, config, error)
      || !hw_backup_copy_state (home->state_folder, backup, error)
      || !copy_servers (run, backup, hw_json_set_array (record, "servers"), error))
    return FALSE;
  flushed = hw_process_run (NULL, NULL, (const char *[]){ "/bin/sync", "-f", backup, NULL }, error);
  text = hw_json_to_string (record, HW_JSON_PRETTY);
  return flushed != NULL
         && g_file_set_contents_full (path, text, -1,
                                      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                      0600, error);
}

static void
list_left_out (HwCommand *command, HwJson *result)
{
  g_autoptr (HwJson) profiles = hw_profile_list (HW_RUN (command)->server);
  HwJson *left_out = hw_json_set_array (result, "profiles_left_out");

  for (guint i = 0; i < hw_json_length (profiles); i++) {
    const char *name = hw_json_string_at (profiles, i);

    if (hw_profile_is_managed (name))
      continue;
    hw_json_append_string (left_out, name);
    hw_command_remark (
        command, _ ("The databases on the profile %s are not in it: back that server up too.\n"),
        name);
  }
}

gboolean
hw_backup_make (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  g_autofree char *backup = g_canonicalize_filename (hw_command_get_argument (command, 0), NULL);
  g_autofree char *key = g_build_filename (run->server->home->state_folder, HW_KEY_FILE, NULL);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!g_file_test (key, G_FILE_TEST_EXISTS))
    return hw_fail (error, HW_CODE_BACKUP, _ ("Check HOWDAH_HOME, and which user runs this."),
                    _ ("%s holds nothing to back up"), run->server->home->state_folder);
  if (g_mkdir (backup, 0700) != 0)
    return hw_fail (error, HW_CODE_BACKUP,
                    _ ("Name a folder that is not there yet, inside one that is."),
                    _ ("cannot create %s: %s"), backup, g_strerror (errno));
  if (!fill (run, backup, error)) {
    hw_backup_remove (backup);
    return FALSE;
  }
  hw_audit_note_command (run->server, "backup", NULL, NULL);
  hw_json_set_string (result, "folder", backup);
  list_left_out (command, result);
  hw_command_print (command, result, backup);
  return TRUE;
}
