/* Runs PostgreSQL's programs, under another account when Howdah is root. */
#include "postgres/process.h"

#include <glib/gi18n-lib.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>

#define ACCOUNT_NAME "howdah-postgres"
#define TAIL_LINES 4

static gboolean
find_account (const char *name, HwAccount *account)
{
  struct passwd entry, *found = NULL;
  char buffer[4096];

  if (getpwnam_r (name, &entry, buffer, sizeof buffer, &found) != 0 || found == NULL)
    return FALSE;
  *account = (HwAccount){ entry.pw_uid, entry.pw_gid };
  return TRUE;
}

/* Not `postgres` or `nobody`: each has other files and services that this server should not. */
gboolean
hw_account_choose (HwAccount *account, GError **error)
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

  *account = (HwAccount){ geteuid (), getegid () };
  if (account->user != 0 || find_account (ACCOUNT_NAME, account))
    return TRUE;
  /* It may fail only because another process has just added the account. */
  g_free (hw_process_run (NULL, NULL, add, &failure));
  return find_account (ACCOUNT_NAME, account)
         || hw_fail (error, HW_CODE_UNAVAILABLE,
                     _ ("Add that system account yourself, or run Howdah as an ordinary user."),
                     _ ("PostgreSQL cannot run as root, and the account %s could not be added: %s"),
                     ACCOUNT_NAME, failure != NULL ? failure->message : "?");
}

gboolean
hw_account_can_reach (const HwAccount *account, const char *path)
{
  g_autofree char *output = hw_process_run (
      account, "/", (const char *[]){ "/usr/bin/env", "test", "-x", path, NULL }, NULL);

  return output != NULL;
}

/* Runs between fork and exec, so it makes only calls that are safe there. */
static void
prepare_child (gpointer data)
{
  const HwAccount *account = data;

  (void) signal (SIGPIPE, SIG_DFL);
  /* What is installed into the shared cache must be readable by the server's account. */
  umask (022);
  if (account != NULL && account->user != geteuid ()
      && (setgroups (0, NULL) != 0 || setgid (account->group) != 0 || setuid (account->user) != 0))
    _exit (126);
}

char *
hw_process_dup_tail (const char *text)
{
  g_autofree char *valid = g_strstrip (g_utf8_make_valid (text, -1));
  g_auto (GStrv) lines = g_strsplit (valid, "\n", -1);
  guint count = g_strv_length (lines);

  return g_strjoinv ("\n", lines + (count > TAIL_LINES ? count - TAIL_LINES : 0));
}

char *
hw_process_run (const HwAccount *account, const char *folder, const char *const *argv,
                GError **error)
{
  /* The server outlives this process, and must hold none of its secrets or PG variables. */
  static const char *const clean_environment[] = { "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C",
                                                   NULL };
  g_autofree char *output = NULL, *complaints = NULL, *tail = NULL;
  int status;

  if (!g_spawn_sync (folder, (GStrv) argv, account != NULL ? (GStrv) clean_environment : NULL,
                     G_SPAWN_STDIN_FROM_DEV_NULL, prepare_child, (gpointer) account, &output,
                     &complaints, &status, error))
    return NULL;
  if (g_spawn_check_wait_status (status, NULL))
    return g_steal_pointer (&output);
  tail = hw_process_dup_tail (*complaints != '\0' ? complaints : output);
  hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah doctor`."), _ ("%s failed: %s"), argv[0],
           tail);
  return NULL;
}
