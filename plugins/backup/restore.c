/* `howdah restore`. All is checked before the home is touched, and the main server's data moves
 * into place last, so a restore that was cut short can be repeated. */
#include "backup.h"

#include <glib/gstdio.h>

/* The host rewinds the store once for each id that it finds in this file. */
#define MARK_FILE "restore.id"

/* Its source has moved on, or still feeds the home that was copied, through the very same slot.
 * ALTER SUBSCRIPTION would need a start for each database. */
#define DETACH_SUBSCRIPTIONS                                                                       \
  "UPDATE pg_catalog.pg_subscription SET subenabled = false, subslotname = NULL\n"

/* One of the servers in a backup. */
typedef struct {
  const Backup *backup;
  guint slot;
  guint major;
  guint port;
} SavedServer;

static char *
read_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static HwJson *
read_record (const Backup *backup, GError **error)
{
  g_autofree char *text = read_file (backup->folder, RECORD_FILE);
  g_autofree char *key = read_file (backup->folder, KEY_FILE);
  g_autoptr (HwJson) record = text != NULL ? hw_json_parse (text, -1, NULL) : NULL;
  const char *release = hw_json_get_string (record, "release");

  if (release == NULL || key == NULL) {
    hw_fail (error, CODE_INVALID, _ ("Name a folder that `howdah backup` has finished writing."),
             _ ("%s is not a whole backup, or cannot be read"), backup->folder);
    return NULL;
  }
  if (hw_json_get_integer (record, "format") > BACKUP_FORMAT
      || strverscmp (release, hw_host_get_version (backup->host)) > 0) {
    hw_fail (error, "SCHEMA_TOO_NEW", _ ("Restore it with that release or a later one."),
             _ ("the backup is from Howdah %s, which is newer than this one"), release);
    return NULL;
  }
  return g_steal_pointer (&record);
}

static GArray *
list_saved_servers (const Backup *backup, const HwJson *descriptions)
{
  GArray *servers = g_array_new (FALSE, FALSE, sizeof (SavedServer));

  for (guint i = 0; i < hw_json_length (descriptions); i++) {
    const HwJson *description = hw_json_at (descriptions, i);
    const SavedServer server = {
      .backup = backup,
      .slot = (guint) hw_json_get_integer (description, "slot"),
      .major = (guint) hw_json_get_integer (description, "major"),
      .port = (guint) hw_json_get_integer (description, "port"),
    };

    g_array_append_val (servers, server);
  }
  return servers;
}

/* Sets @found to whether the home has any data in @slot. */
static gboolean
find_data (const Backup *backup, guint slot, gboolean *found, GError **error)
{
  HwManagedServer server;

  *found = FALSE;
  if (backup->managed == NULL)
    return TRUE;
  if (!backup->managed->describe (backup->managed, slot, &server, error))
    return FALSE;
  *found = server.state != HW_MANAGED_ABSENT
           || (server.data_folder != NULL && g_file_test (server.data_folder, G_FILE_TEST_EXISTS));
  return TRUE;
}

static gboolean
check_empty (const Backup *backup, GError **error)
{
  g_autofree char *own_key = read_file (backup->state_folder, KEY_FILE);
  g_autofree char *key = read_file (backup->folder, KEY_FILE);
  gboolean has_data;

  if (!find_data (backup, HW_MANAGED_MAIN_SLOT, &has_data, error))
    return FALSE;
  if (has_data || (own_key != NULL && g_strcmp0 (own_key, key) != 0))
    return hw_fail (error, CODE_INVALID,
                    _ ("Set HOWDAH_HOME to an empty folder, or stop this home and move it away."),
                    _ ("%s is in use, and nothing has changed"), backup->state_folder);
  return TRUE;
}

static gboolean
verify_server (const SavedServer *server, GError **error)
{
  const Backup *backup = server->backup;
  g_autofree char *folder = dup_server_folder (backup, server->slot);
  g_autoptr (HwProgram) program = NULL;
  HwBinaries binaries;

  if (backup->managed == NULL)
    return hw_fail (
        error, CODE_INVALID, _ ("Take it out of [server] without."),
        _ ("the backup has a managed server, and the plugin \"managed\" is not loaded"));
  if (!backup->managed->install_binaries (backup->managed, server->major, &binaries,
                                          backup->cancellable, error))
    return FALSE;
  program = find_postgres_program (backup, server->major, "pg_verifybackup", error);
  if (program == NULL)
    return FALSE;
  hw_program_add (program, "--quiet", "--exit-on-error", folder, NULL);
  if (!run_postgres_program (backup, program, error)) {
    hw_error_set_hint (error, "%s",
                       _ ("The backup is damaged, and nothing has changed. Use another."));
    return FALSE;
  }
  return TRUE;
}

/* Alone, the server replays its log and does as it is told, and nothing else can reach it. With the
 * old password, this home would take the original's server for its own whenever that has the port.
 */
static gboolean
recover (const SavedServer *server, const char *folder, uid_t user, gid_t group,
         const char *password, GError **error)
{
  g_autofree char *script = g_strconcat (
      DETACH_SUBSCRIPTIONS "ALTER ROLE " HW_MANAGED_ADMIN " PASSWORD '", password, "'\n", NULL);
  g_autoptr (HwProgram) program =
      find_postgres_program (server->backup, server->major, "postgres", error);

  if (program == NULL)
    return FALSE;
  hw_program_add (program, "--single", "-D", folder, "-c", "exit_on_error=on", "-c",
                  server->major >= 18 ? "max_active_replication_origins=1024"
                                      : "max_replication_slots=1024",
                  "postgres", NULL);
  hw_program_set_input (program, script);
  hw_program_set_folder (program, folder);
  hw_program_set_account (program, user, group);
  hw_program_allow_privileges (program);
  return run_postgres_program (server->backup, program, error);
}

static gboolean
fill_data_folder (const char *folder, uid_t user, gid_t group, const char *password, gpointer data,
                  GError **error)
{
  const SavedServer *server = data;
  g_autofree char *source = dup_server_folder (server->backup, server->slot);
  g_autofree char *owner = g_strdup_printf ("+%u:+%u", user, group);

  if (!copy_files (source, folder, error))
    return FALSE;
  if (!run_utility ((const char *[]){ "/bin/chown", "-Rh", owner, folder, NULL }, error))
    return FALSE;
  return recover (server, folder, user, group, password, error);
}

static gboolean
restore_server (SavedServer *server, GError **error)
{
  const HwManagedInterface *managed = server->backup->managed;
  gboolean is_restored;

  if (!find_data (server->backup, server->slot, &is_restored, error))
    return FALSE;
  if (is_restored)
    return TRUE;
  return managed->adopt (managed, server->slot, server->port, fill_data_folder, server, error);
}

static gboolean
restore_config (const Backup *backup, GError **error)
{
  g_autofree char *source = g_build_filename (backup->folder, CONFIG_FILE, NULL);
  g_autofree char *folder = g_path_get_dirname (backup->config_file);

  if (!g_file_test (source, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_file_test (backup->config_file, G_FILE_TEST_EXISTS)) {
    g_printerr (_ ("Keeping %s. The backup's masks and other settings are in %s.\n"),
                backup->config_file, source);
    return TRUE;
  }
  if (g_mkdir_with_parents (folder, 0755) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), folder);
  return copy_files (source, backup->config_file, error);
}

static gboolean
restore_files (const Backup *backup, GError **error)
{
  g_autofree char *mark = hw_host_prepare_file (backup->host, MARK_FILE, error);
  g_autofree char *id = g_uuid_string_random ();

  if (mark == NULL)
    return FALSE;
  if (!restore_config (backup, error))
    return FALSE;
  if (!copy_state (backup->folder, backup->state_folder, error))
    return FALSE;
  return write_durably (mark, id, error);
}

static gboolean
fill_home (const Backup *backup, GArray *servers, GError **error)
{
  g_autoptr (HwFileLock) lock = NULL;

  if (backup->managed != NULL) {
    lock = backup->managed->lock (backup->managed, error);
    if (lock == NULL)
      return FALSE;
  }
  /* Another process may have begun to use the home while the backup was verified. */
  if (!check_empty (backup, error))
    return FALSE;
  if (!restore_files (backup, error))
    return FALSE;
  for (guint i = servers->len; i > 0; i--)
    if (!restore_server (&g_array_index (servers, SavedServer, i - 1), error))
      return FALSE;
  return TRUE;
}

gboolean
restore_backup (const Backup *backup, GError **error)
{
  g_autoptr (HwJson) record = read_record (backup, error);
  g_autoptr (HwJson) descriptions = NULL;
  g_autoptr (GArray) servers = NULL;
  g_autofree char *summary = NULL;

  if (record == NULL || !check_empty (backup, error))
    return FALSE;
  descriptions = hw_json_steal (record, "servers");
  servers = list_saved_servers (backup, descriptions);
  for (guint i = 0; i < servers->len; i++)
    if (!verify_server (&g_array_index (servers, SavedServer, i), error))
      return FALSE;
  if (!fill_home (backup, servers, error))
    return FALSE;
  summary = g_strdup_printf (_ ("Restored the home as it was at %s."),
                             hw_json_get_string (record, "created_at"));
  hw_command_print (backup->command, record, summary);
  return TRUE;
}
