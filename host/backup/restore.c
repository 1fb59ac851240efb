/* `howdah restore`. All is checked before the home is touched, and the main server's data moves
 * into place last, so a restore that was cut short can be repeated. */
#include "backup/backup.h"
#include "backup/rewind.h"
#include "postgres/managed.h"

#include <glib/gstdio.h>

/* Its source has moved on, or still feeds the home that was copied, through the very same slot.
 * ALTER SUBSCRIPTION would need a start for each database. */
#define DETACH_SUBSCRIPTIONS                                                                       \
  "UPDATE pg_catalog.pg_subscription SET subenabled = false, subslotname = NULL\n"

static char *
read_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static HwJson *
read_record (const char *backup, GError **error)
{
  g_autofree char *text = read_file (backup, HW_BACKUP_RECORD);
  g_autofree char *key = read_file (backup, HW_KEY_FILE);
  g_autoptr (HwJson) record = text != NULL ? hw_json_parse (text, -1, NULL) : NULL;
  const char *release = hw_json_get_string (record, "release");

  if (release == NULL || key == NULL)
    hw_fail (error, HW_CODE_BACKUP, _ ("Name a folder that `howdah backup` has finished writing."),
             _ ("%s is not a whole backup, or cannot be read"), backup);
  else if (hw_json_get_integer (record, "format") > HW_BACKUP_FORMAT
           || strverscmp (release, HOWDAH_VERSION) > 0)
    hw_fail (error, "SCHEMA_TOO_NEW", _ ("Restore it with that release or a later one."),
             _ ("the backup is from Howdah %s, which is newer than this one"), release);
  else
    return g_steal_pointer (&record);
  return NULL;
}

static gboolean
has_data (const HwCluster *cluster)
{
  g_autofree char *data =
      cluster->folder != NULL ? g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL) : NULL;

  return cluster->major != 0 || (data != NULL && g_file_test (data, G_FILE_TEST_EXISTS));
}

static gboolean
check_empty (HwServer *server, const char *backup, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, HW_CLUSTER_MAIN, error);
  g_autofree char *own_key = read_file (server->home->state_folder, HW_KEY_FILE);
  g_autofree char *key = read_file (backup, HW_KEY_FILE);

  return cluster != NULL
         && ((!has_data (cluster) && (own_key == NULL || strcmp (own_key, key) == 0))
             || hw_fail (
                 error, HW_CODE_BACKUP,
                 _ ("Set HOWDAH_HOME to an empty folder, or stop this home and move it away."),
                 _ ("%s is in use, and nothing has changed"), server->home->state_folder));
}

static gboolean
verify_server (HwRun *run, const char *backup, const HwJson *description, GError **error)
{
  guint major = (guint) hw_json_get_integer (description, "major");
  g_autofree char *folder =
      hw_backup_dup_server_folder (backup, (guint) hw_json_get_integer (description, "slot"));
  g_autoptr (HwJson) installation = hw_installation_ensure (run->server, major, error);
  g_autoptr (HwProgram) program =
      installation != NULL ? hw_backup_find_program (run->server, major, "pg_verifybackup", error)
                           : NULL;

  if (program == NULL)
    return FALSE;
  hw_program_add (program, "--quiet", "--exit-on-error", folder, NULL);
  if (hw_backup_run (program, run->stop, error))
    return TRUE;
  hw_error_set_hint (error, "%s",
                     _ ("The backup is damaged, and nothing has changed. Use another."));
  return FALSE;
}

/* Alone, the server replays its log and does as it is told, and nothing else can reach it. With the
 * old password, this home would take the original's server for its own whenever that has the port.
 */
static gboolean
recover (HwRun *run, const HwCluster *cluster, const char *draft, guint major,
         const HwAccount *account, GError **error)
{
  g_autofree char *password =
      hw_secrets_unseal (run->server->secrets, cluster->sealed_password, error);
  g_autofree char *script = g_strconcat (
      DETACH_SUBSCRIPTIONS "ALTER ROLE " HW_CLUSTER_ADMIN " PASSWORD '", password, "'\n", NULL);
  g_autoptr (HwProgram) program = NULL;

  if (password == NULL
      || (program = hw_backup_find_program (run->server, major, "postgres", error)) == NULL)
    return FALSE;
  hw_program_add (program, "--single", "-D", draft, "-c", "exit_on_error=on", "-c",
                  major >= 18 ? "max_active_replication_origins=1024"
                              : "max_replication_slots=1024",
                  "postgres", NULL);
  hw_program_set_input (program, script);
  hw_program_set_folder (program, draft);
  if (account->user != geteuid ())
    hw_program_set_account (program, account->user, account->group);
  return hw_backup_run (program, run->stop, error);
}

static gboolean
restore_server (HwRun *run, const char *backup, const HwJson *description, GError **error)
{
  guint slot = (guint) hw_json_get_integer (description, "slot");
  guint major = (guint) hw_json_get_integer (description, "major");
  g_autoptr (HwCluster) cluster = hw_cluster_read (run->server, slot, error);
  g_autofree char *source = hw_backup_dup_server_folder (backup, slot);
  g_autofree char *draft = NULL, *owner = NULL, *given = NULL;
  HwAccount account;

  if (cluster == NULL || has_data (cluster))
    return cluster != NULL;
  cluster->port = (guint) hw_json_get_integer (description, "port");
  if ((draft = hw_cluster_begin_draft (run->server, cluster, &account, error)) == NULL)
    return FALSE;
  owner = g_strdup_printf ("+%u:+%u", account.user, account.group);
  if (hw_backup_copy (source, draft, error)
      && (given = hw_process_run (
              NULL, NULL, (const char *[]){ "/bin/chown", "-Rh", owner, draft, NULL }, error))
             != NULL
      && recover (run, cluster, draft, major, &account, error))
    return hw_cluster_finish_draft (cluster, &account, error)
           && hw_cluster_create (run->server, cluster, error);
  hw_backup_remove (draft);
  return FALSE;
}

static gboolean
restore_config (HwCommand *command, const char *backup, GError **error)
{
  const char *target = HW_RUN (command)->server->home->config_file;
  g_autofree char *source = g_build_filename (backup, HW_BACKUP_CONFIG, NULL);
  g_autofree char *folder = g_path_get_dirname (target);

  if (!g_file_test (source, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_file_test (target, G_FILE_TEST_EXISTS)) {
    hw_command_remark (command,
                       _ ("Keeping %s. The backup's masks and other settings are in %s.\n"), target,
                       source);
    return TRUE;
  }
  g_mkdir_with_parents (folder, 0755);
  return hw_backup_copy (source, target, error);
}

gboolean
hw_backup_restore (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  const HwHome *home = run->server->home;
  g_autofree char *backup = g_canonicalize_filename (hw_command_get_argument (command, 0), NULL);
  g_autoptr (HwJson) record = read_record (backup, error);
  const HwJson *servers = hw_json_get (record, "servers");
  g_autoptr (HwFileLock) lock = NULL;
  g_autofree char *summary = NULL;

  if (record == NULL || !check_empty (run->server, backup, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (servers); i++)
    if (!verify_server (run, backup, hw_json_at (servers, i), error))
      return FALSE;
  if ((lock = hw_managed_lock (run->server, error)) == NULL
      || !check_empty (run->server, backup, error) || !restore_config (command, backup, error)
      || !hw_backup_copy_state (backup, home->state_folder, error) || !hw_rewind_mark (home, error))
    return FALSE;
  for (guint i = hw_json_length (servers); i > 0; i--)
    if (!restore_server (run, backup, hw_json_at (servers, i - 1), error))
      return FALSE;
  hw_json_free (hw_json_steal (record, "servers"));
  summary = g_strdup_printf (_ ("Restored the home as it was at %s."),
                             hw_json_get_string (record, "created_at"));
  hw_command_print (command, record, summary);
  return TRUE;
}
