/* What making a backup and restoring one share. */
#include "backup/backup.h"

/* A running host may remove a plugin's file while it is being copied. */
#define COPY_ATTEMPTS 3

char *
hw_backup_dup_server_folder (const char *backup, guint slot)
{
  return slot == HW_CLUSTER_MAIN ? g_build_filename (backup, "postgres", NULL)
                                 : g_strdup_printf ("%s/postgres-%u", backup, slot);
}

gboolean
hw_backup_copy (const char *source, const char *target, GError **error)
{
  const char *argv[] = { "/bin/cp", "-RHT", "--preserve=timestamps", "--", source, target, NULL };
  const char *close_up[] = { "/bin/chmod", "-R", "go=", "--", target, NULL };
  g_autofree char *output = NULL;

  if (!g_file_test (source, G_FILE_TEST_EXISTS))
    return TRUE;
  for (int attempt = 1; output == NULL && attempt <= COPY_ATTEMPTS; attempt++)
    output = hw_process_run (NULL, NULL, argv, attempt == COPY_ATTEMPTS ? error : NULL);
  if (output == NULL)
    return FALSE;
  g_free (output);
  return (output = hw_process_run (NULL, NULL, close_up, error)) != NULL;
}

gboolean
hw_backup_copy_state (const char *from, const char *into, GError **error)
{
  static const char *const names[] = { HW_KEY_FILE, HW_HOME_ID_FILE, HW_MASKS_FILE,
                                       HW_PLUGIN_STATE_FOLDER };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *source = g_build_filename (from, names[i], NULL);
    g_autofree char *target = g_build_filename (into, names[i], NULL);

    if (!hw_backup_copy (source, target, error))
      return FALSE;
  }
  return TRUE;
}

void
hw_backup_remove (const char *path)
{
  g_free (
      hw_process_run (NULL, NULL, (const char *[]){ "/bin/rm", "-rf", "--", path, NULL }, NULL));
}

HwProgram *
hw_backup_find_program (HwServer *server, guint major, const char *name, GError **error)
{
  g_autoptr (HwInstallation) installation = hw_installation_find (server, major, error);
  g_autofree char *path =
      installation != NULL ? g_build_filename (installation->bindir, name, NULL) : NULL;

  return path != NULL ? hw_program_new (path) : NULL;
}

gboolean
hw_backup_run (HwProgram *program, GCancellable *cancellable, GError **error)
{
  g_autofree char *complaints = NULL, *tail = NULL;

  hw_program_keep (program, 4096, TRUE);
  if (!hw_program_run (program, G_MAXINT64, cancellable, error))
    return FALSE;
  if (hw_program_get_status (program) == 0)
    return TRUE;
  complaints = hw_program_dup_text (program, HW_PROGRAM_ERRORS, NULL);
  tail = hw_process_dup_tail (complaints);
  return hw_fail (error, HW_CODE_BACKUP,
                  _ ("Mend what it names, such as a full disk, and try again."), "%s", tail);
}

const HwCommandEntry hw_backup_commands[] = {
  { "backup", "FOLDER", N_ ("Copy the whole home into a new folder, while it goes on serving"),
    NULL, hw_backup_make },
  { "restore", "FOLDER", N_ ("Fill an empty home from a backup"), NULL, hw_backup_restore },
  { 0 },
};
