/* `howdah backup`. */
#include "backup.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean
start_server (const Backup *backup, guint slot, GError **error)
{
  /* The host starts its daemon along with the main server. */
  if (slot == HW_MANAGED_MAIN_SLOT)
    return hw_host_wake_profile (backup->host, HW_MANAGED_PROFILE, error);
  return backup->managed->start (backup->managed, slot, G_MAXINT64, error);
}

static gboolean
copy_server (const Backup *backup, guint slot, guint major, GError **error)
{
  g_autofree char *folder = dup_server_folder (backup, slot);
  g_autofree char *url = NULL, *bare_url = NULL, *password = NULL;
  g_autoptr (HwProgram) program = NULL;

  if (!start_server (backup, slot, error))
    return FALSE;
  url = backup->managed->dup_url (backup->managed, slot, error);
  if (url == NULL)
    return FALSE;
  bare_url = hw_url_split (url, &password, error);
  if (bare_url == NULL)
    return FALSE;
  program = find_postgres_program (backup, major, "pg_basebackup", error);
  if (program == NULL)
    return FALSE;
  hw_program_add (program, "--dbname", bare_url, "--pgdata", folder, "--checkpoint=fast",
                  "--no-password", NULL);
  hw_program_set_variable (program, "PGPASSWORD", password);
  return run_postgres_program (backup, program, error);
}

static gboolean
copy_servers (const Backup *backup, HwJson *descriptions, GError **error)
{
  if (backup->managed == NULL)
    return TRUE;
  for (guint slot = HW_MANAGED_MAIN_SLOT; slot <= HW_MANAGED_LAST_SLOT; slot++) {
    HwManagedServer server;
    HwJson *description;

    if (!backup->managed->describe (backup->managed, slot, &server, error))
      return FALSE;
    if (server.state == HW_MANAGED_ABSENT)
      continue;
    if (!copy_server (backup, slot, server.major, error))
      return FALSE;
    description = hw_json_append (descriptions, hw_json_new_object ());
    hw_json_set_integer (description, "slot", slot);
    hw_json_set_integer (description, "major", server.major);
    hw_json_set_integer (description, "port", server.port);
  }
  return TRUE;
}

static gboolean
fill_folder (const Backup *backup, GError **error)
{
  g_autofree char *config = g_build_filename (backup->folder, CONFIG_FILE, NULL);
  g_autofree char *record_path = g_build_filename (backup->folder, RECORD_FILE, NULL);
  g_autoptr (HwJson) record = hw_json_new_object ();
  g_autofree char *text = NULL;

  hw_json_set_integer (record, "format", BACKUP_FORMAT);
  hw_json_set_string (record, "release", hw_host_get_version (backup->host));
  hw_json_set_now (record, "created_at");
  if (!copy_files (backup->config_file, config, error))
    return FALSE;
  /* The files come first: a graph that is older than its database catches up, and a newer one lies.
   */
  if (!copy_state (backup->state_folder, backup->folder, error))
    return FALSE;
  if (!copy_servers (backup, hw_json_set_array (record, "servers"), error))
    return FALSE;
  if (!run_utility ((const char *[]){ "/bin/sync", "-f", backup->folder, NULL }, error))
    return FALSE;
  text = hw_json_to_string (record, HW_JSON_PRETTY);
  return write_durably (record_path, text, error);
}

static void
remove_unfinished (const Backup *backup)
{
  g_autoptr (GError) error = NULL;

  if (!run_utility ((const char *[]){ "/bin/rm", "-rf", "--", backup->folder, NULL }, &error))
    g_warning ("%s", error->message);
}

static void
list_left_out (const Backup *backup, HwJson *left_out)
{
  g_autoptr (HwJson) profiles = hw_host_list_profiles (backup->host);

  for (guint i = 0; i < hw_json_length (profiles); i++) {
    const char *name = hw_json_string_at (profiles, i);

    if (backup->managed != NULL && strcmp (name, HW_MANAGED_PROFILE) == 0)
      continue;
    hw_json_append_string (left_out, name);
    g_printerr (_ ("The databases on the profile %s are not in it: back that server up too.\n"),
                name);
  }
}

gboolean
make_backup (const Backup *backup, GError **error)
{
  g_autofree char *key = g_build_filename (backup->state_folder, KEY_FILE, NULL);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!g_file_test (key, G_FILE_TEST_EXISTS))
    return hw_fail (error, CODE_INVALID, _ ("Check HOWDAH_HOME, and which user runs this."),
                    _ ("%s holds nothing to back up"), backup->state_folder);
  if (g_mkdir (backup->folder, 0700) != 0)
    return hw_fail (error, CODE_INVALID,
                    _ ("Name a folder that is not there yet, inside one that is."),
                    _ ("cannot create %s: %s"), backup->folder, g_strerror (errno));
  if (!fill_folder (backup, error)) {
    remove_unfinished (backup);
    return FALSE;
  }
  hw_host_audit (backup->host, &(HwAuditRecord){ .action = "backup" });
  hw_json_set_string (result, "folder", backup->folder);
  list_left_out (backup, hw_json_set_array (result, "profiles_left_out"));
  hw_command_print (backup->command, result, backup->folder);
  return TRUE;
}
