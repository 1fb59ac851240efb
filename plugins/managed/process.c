/* Runs programs, under another account when Howdah is root. */
#include "process.h"

#include <pwd.h>

#define ACCOUNT_NAME "howdah-postgres"
#define LAST_LINES 4
#define KEPT_BYTES 65536

char *
dup_last_lines (const char *text)
{
  g_autofree char *valid = g_strstrip (g_utf8_make_valid (text, -1));
  g_auto (GStrv) lines = g_strsplit (valid, "\n", -1);
  guint count = g_strv_length (lines);

  return g_strjoinv ("\n", lines + (count > LAST_LINES ? count - LAST_LINES : 0));
}

static HwProgram *
new_program (const char *const *argv)
{
  HwProgram *program = hw_program_new (argv[0]);

  for (const char *const *argument = argv + 1; *argument != NULL; argument++)
    hw_program_add (program, *argument, NULL);
  hw_program_keep (program, KEPT_BYTES, TRUE);
  return program;
}

static gboolean
run_program (HwProgram *program, const char *name, GCancellable *cancellable, GError **error)
{
  g_autofree char *complaints = NULL, *output = NULL, *last_lines = NULL;

  if (!hw_program_run (program, G_MAXINT64, cancellable, error))
    return FALSE;
  if (hw_program_get_status (program) == 0)
    return TRUE;
  complaints = hw_program_dup_text (program, HW_PROGRAM_ERRORS, NULL);
  output = hw_program_dup_text (program, HW_PROGRAM_OUTPUT, NULL);
  last_lines = dup_last_lines (*complaints != '\0' ? complaints : output);
  return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah doctor`."), _ ("%s failed: %s"), name,
                  last_lines);
}

gboolean
process_run_as (const Account *account, const char *folder, const char *const *argv, GError **error)
{
  g_autoptr (HwProgram) program = new_program (argv);

  /* The server outlives this process, and must hold none of its secrets or PG variables. */
  hw_program_set_variable (program, "PATH", "/usr/local/bin:/usr/bin:/bin");
  hw_program_set_variable (program, "LANG", "C");
  hw_program_set_account (program, account->user, account->group);
  /* The server's archive_command may need a setuid program, such as sudo. */
  hw_program_allow_privileges (program);
  hw_program_set_folder (program, folder);
  return run_program (program, argv[0], NULL, error);
}

gboolean
process_run (const char *const *argv, char **output, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwProgram) program = new_program (argv);
  g_auto (GStrv) variables = g_listenv ();

  for (GStrv variable = variables; *variable != NULL; variable++)
    hw_program_set_variable (program, *variable, g_getenv (*variable));
  if (!run_program (program, argv[0], cancellable, error))
    return FALSE;
  if (output != NULL)
    *output = hw_program_dup_text (program, HW_PROGRAM_OUTPUT, NULL);
  return TRUE;
}

gboolean
remove_folder (const char *path, GError **error)
{
  return process_run ((const char *[]){ "/bin/rm", "-rf", "--", path, NULL }, NULL, NULL, error);
}

static gboolean
find_account (const char *name, Account *account)
{
  struct passwd entry, *found = NULL;
  char buffer[4096];

  if (getpwnam_r (name, &entry, buffer, sizeof buffer, &found) != 0 || found == NULL)
    return FALSE;
  *account = (Account){ entry.pw_uid, entry.pw_gid };
  return TRUE;
}

/* Not `postgres` or `nobody`: each has other files and services that this server should not. */
gboolean
account_choose (Account *account, GError **error)
{
  static const char *const add[] = { "/usr/sbin/useradd",
                                     "--system",
                                     "--user-group",
                                     "--no-create-home",
                                     "--home-dir=/nonexistent",
                                     "--shell=/usr/sbin/nologin",
                                     ACCOUNT_NAME,
                                     NULL };
  g_autoptr (GError) failure = NULL;

  *account = (Account){ geteuid (), getegid () };
  if (account->user != 0 || find_account (ACCOUNT_NAME, account))
    return TRUE;
  /* It may fail only because another process has just added the account. */
  process_run (add, NULL, NULL, &failure);
  if (find_account (ACCOUNT_NAME, account))
    return TRUE;
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  _ ("Add that system account yourself, or run Howdah as an ordinary user."),
                  _ ("PostgreSQL cannot run as root, and the account %s could not be added: %s"),
                  ACCOUNT_NAME, failure != NULL ? failure->message : "?");
}

gboolean
account_can_reach (const Account *account, const char *path)
{
  return process_run_as (account, "/", (const char *[]){ "test", "-x", path, NULL }, NULL);
}
