/* Runs the programs that copy and check files. */
#include "backup.h"

#define KEPT_BYTES 4096
#define LAST_LINES 4

/* Sets @complaint to the last lines of its errors, unless it has succeeded. */
static gboolean
run (HwProgram *program, char **complaint, GCancellable *cancellable, GError **error)
{
  g_autofree char *errors = NULL;
  g_auto (GStrv) lines = NULL;
  guint count;

  hw_program_keep (program, KEPT_BYTES, TRUE);
  if (!hw_program_run (program, G_MAXINT64, cancellable, error))
    return FALSE;
  if (hw_program_get_status (program) == 0)
    return TRUE;
  errors = g_strstrip (hw_program_dup_text (program, HW_PROGRAM_ERRORS, NULL));
  lines = g_strsplit (errors, "\n", -1);
  count = g_strv_length (lines);
  *complaint = g_strjoinv ("\n", lines + (count > LAST_LINES ? count - LAST_LINES : 0));
  return TRUE;
}

HwProgram *
find_postgres_program (const Backup *backup, guint major, const char *name, GError **error)
{
  g_autofree char *path = NULL;
  HwBinaries binaries;

  if (!backup->managed->find_binaries (backup->managed, major, &binaries, error))
    return NULL;
  path = g_build_filename (binaries.folder, name, NULL);
  return hw_program_new (path);
}

gboolean
run_postgres_program (const Backup *backup, HwProgram *program, GError **error)
{
  g_autofree char *complaint = NULL;

  if (!run (program, &complaint, backup->cancellable, error))
    return FALSE;
  if (complaint != NULL)
    return hw_fail (error, CODE_INVALID,
                    _ ("Mend what it names, such as a full disk, and try again."), "%s", complaint);
  return TRUE;
}

gboolean
run_utility (const char *const *argv, GError **error)
{
  g_autoptr (HwProgram) program = hw_program_new (argv[0]);
  g_autofree char *complaint = NULL;

  for (const char *const *argument = argv + 1; *argument != NULL; argument++)
    hw_program_add (program, *argument, NULL);
  if (!run (program, &complaint, NULL, error))
    return FALSE;
  if (complaint != NULL)
    return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah doctor`."), _ ("%s failed: %s"),
                    argv[0], complaint);
  return TRUE;
}
