/* Which folders a caller may use, and the files in them. */
#include "repo.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <pwd.h>
#include <sys/fsuid.h>

#define CODE_INVALID "CONFIGURATION_INVALID"
#define MAX_FILE_BYTES ((off_t) 1024 * 1024)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static gboolean
read_account (Account *account, const char *name, GError **error)
{
  struct passwd entry, *found = NULL;
  char buffer[4096];

  if (getpwnam_r (name, &entry, buffer, sizeof buffer, &found) != 0 || found == NULL)
    return hw_fail (error, CODE_INVALID, _ ("Create it, or name another."),
                    _ ("[sandbox] repo_account names no account"));
  if (entry.pw_uid == 0 || entry.pw_gid == 0 || entry.pw_uid == geteuid ())
    return hw_fail (
        error, CODE_INVALID, _ ("Create an account for it that owns nothing but the repositories."),
        _ ("[sandbox] repo_account must be neither root nor the account that runs Howdah"));
  if (geteuid () != 0)
    return hw_fail (error, CODE_INVALID,
                    _ ("Start Howdah as root, or leave out repo_account and repo_folders."),
                    _ ("only root can run commands as [sandbox] repo_account"));
  *account = (Account){ entry.pw_uid, entry.pw_gid, g_strdup (entry.pw_dir) };
  return TRUE;
}

gboolean
configure_repositories (State *state, GError **error)
{
  g_autoptr (HwJson) folders = hw_split_items (state->given.repo_folders);
  const char *account = state->given.repo_account ?: "";

  if (hw_json_length (folders) == 0 && *account == '\0')
    return TRUE;
  if (hw_json_length (folders) == 0 || *account == '\0')
    return hw_fail (error, CODE_INVALID, _ ("Set both, or neither."),
                    _ ("[sandbox] repo_folders and repo_account go together"));
  state->repo_folders = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (folders); i++) {
    const char *folder = hw_json_string_at (folders, i);
    g_autofree char *real = g_path_is_absolute (folder) ? realpath (folder, NULL) : NULL;

    if (real == NULL || !g_file_test (real, G_FILE_TEST_IS_DIR))
      return hw_fail (error, CODE_INVALID,
                      _ ("Give the absolute paths of folders, separated by commas."),
                      _ ("[sandbox] repo_folders has %s, which is no folder"), folder);
    hw_json_append_string (state->repo_folders, real);
  }
  if (!read_account (&state->account, account, error))
    return FALSE;
  hw_plugin_share_local_tools (state->plugin);
  return TRUE;
}

/* While it lasts, this thread alone reaches files as the account. So a link in a repository leads
 * nowhere that the repository's own commands could not go. */
typedef const Account *FileIdentity;

static FileIdentity
assume_identity (const Account *account)
{
  if (account != NULL) {
    setfsgid (account->group);
    setfsuid (account->user);
  }
  return account;
}

static void
restore_identity (G_GNUC_UNUSED FileIdentity account)
{
  int reason = errno;

  setfsuid (geteuid ());
  setfsgid (getegid ());
  errno = reason;
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (FileIdentity, restore_identity, NULL)

char *
repository_read (const Repository *repository, const char *name)
{
  G_GNUC_UNUSED g_auto (FileIdentity) identity = assume_identity (repository->account);
  g_autofree char *path = g_build_filename (repository->path, name, NULL), *bytes = NULL;
  /* A pipe of that name must not hold the worker. */
  int descriptor = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  struct stat status;
  ssize_t length = -1;

  if (descriptor < 0)
    return NULL;
  if (fstat (descriptor, &status) == 0 && S_ISREG (status.st_mode)
      && status.st_size <= MAX_FILE_BYTES) {
    bytes = g_malloc0 ((gsize) status.st_size + 1);
    length = read (descriptor, bytes, (gsize) status.st_size);
  }
  close (descriptor);
  errno = EINVAL;
  if (length < 0)
    return NULL;
  return g_str_has_prefix (bytes, BYTE_ORDER_MARK)
             ? g_utf8_make_valid (bytes + strlen (BYTE_ORDER_MARK), -1)
             : g_utf8_make_valid (bytes, length);
}

gboolean
repository_save_settings (const Repository *repository, GError **error)
{
  G_GNUC_UNUSED g_auto (FileIdentity) identity = assume_identity (repository->account);
  g_autofree char *path = g_build_filename (repository->path, PROJECT_FILE, NULL),
                  *folder = g_path_get_dirname (path);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;

  hw_json_write (repository->settings, HW_JSON_PRETTY, text);
  g_string_append_c (text, '\n');
  g_mkdir (folder, 0777);
  if (!g_file_set_contents (path, text->str, (gssize) text->len, &failure))
    return hw_fail (error, CODE_OTHER, "Check the repository's permissions.",
                    "cannot write " PROJECT_FILE ": %s", failure->message);
  return TRUE;
}

static gboolean
is_allowed (const State *state, const char *path)
{
  for (guint i = 0; i < hw_json_length (state->repo_folders); i++) {
    const char *folder = hw_json_string_at (state->repo_folders, i);

    if (g_str_has_prefix (path, folder)
        && (g_str_has_suffix (folder, "/") || strchr ("/", path[strlen (folder)]) != NULL))
      return TRUE;
  }
  return FALSE;
}

static gboolean
refuse_settings (const char *cause, GError **error)
{
  return hw_fail (error, CODE_OTHER, "Mend or delete it; prepare_for_repo writes a new one.",
                  "cannot read " PROJECT_FILE ": %s", cause);
}

static gboolean
load_settings (Repository *repository, GError **error)
{
  g_autofree char *text = repository_read (repository, PROJECT_FILE);
  int reason = errno;
  g_autoptr (GError) failure = NULL;

  if (text == NULL && reason != ENOENT)
    return refuse_settings (reason == EINVAL ? "it is no small file" : g_strerror (reason), error);
  repository->settings = hw_json_parse (text ?: "{}", -1, &failure);
  if (repository->settings == NULL)
    return refuse_settings (failure->message, error);
  if (hw_json_kind (repository->settings) != HW_JSON_OBJECT)
    return refuse_settings ("it is no JSON object", error);
  return TRUE;
}

gboolean
repository_open (Repository *repository, const Job *job, GError **error)
{
  repository->account = job->caller != NULL ? &job->state->account : NULL;
  repository->path = realpath (hw_json_get_string (job->arguments, "repoPath"), NULL);
  if (repository->path != NULL && g_file_test (repository->path, G_FILE_TEST_IS_DIR)
      && (job->caller == NULL || is_allowed (job->state, repository->path)))
    return load_settings (repository, error);
  /* The same words for all, so that nobody learns what exists elsewhere. */
  return hw_fail (error, "repo_not_found",
                  "Give the absolute path of a repository on the machine where Howdah runs.",
                  job->caller != NULL ? "repoPath is no folder that the operator allows"
                                      : "repoPath is no folder");
}

void
repository_clear (Repository *repository)
{
  g_free (repository->path);
  hw_json_free (repository->settings);
}
