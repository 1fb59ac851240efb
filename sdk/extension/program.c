/* Runs another program; see howdah/program.h. */
#include <howdah/howdah.h>

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define DEFAULT_BYTES ((gsize) 1024 * 1024)
#define CHUNK_BYTES 65536
#define POLL_MILLISECONDS 20
#define CANNOT_START 126

enum {
  N_STREAMS = 2,
  INPUT = N_STREAMS,
  N_PIPES
};

struct HwProgram {
  GPtrArray *arguments;
  GStrv environment;
  char *folder, *input;
  uid_t user;
  gid_t group;
  gboolean may_gain_privileges;
  gsize max_bytes;
  gboolean keeps_end;

  struct pollfd pipes[N_PIPES];
  gsize fed;
  GString *kept[N_STREAMS];
  gsize written[N_STREAMS];
  int status;
  gboolean timed_out;
};

HwProgram *
hw_program_new (const char *name)
{
  HwProgram *program = g_new (HwProgram, 1);

  *program = (HwProgram){ .arguments = g_ptr_array_new_null_terminated (0, g_free, TRUE),
                          .environment = g_new0 (char *, 1),
                          .user = geteuid (),
                          .max_bytes = DEFAULT_BYTES,
                          .kept = { g_string_new (NULL), g_string_new (NULL) },
                          .status = -1 };
  hw_program_add (program, name, NULL);
  return program;
}

void
hw_program_free (HwProgram *program)
{
  if (program == NULL)
    return;
  g_ptr_array_unref (program->arguments);
  g_strfreev (program->environment);
  g_free (program->folder);
  g_free (program->input);
  for (int i = 0; i < N_STREAMS; i++)
    g_string_free (program->kept[i], TRUE);
  g_free (program);
}

void
hw_program_add (HwProgram *program, ...)
{
  va_list arguments;

  va_start (arguments, program);
  for (const char *argument = va_arg (arguments, const char *); argument != NULL;
       argument = va_arg (arguments, const char *))
    g_ptr_array_add (program->arguments, g_strdup (argument));
  va_end (arguments);
}

void
hw_program_set_variable (HwProgram *program, const char *name, const char *value)
{
  if (value != NULL)
    program->environment = g_environ_setenv (program->environment, name, value, TRUE);
}

void
hw_program_set_folder (HwProgram *program, const char *folder)
{
  g_free (program->folder);
  program->folder = g_strdup (folder);
}

void
hw_program_set_input (HwProgram *program, const char *text)
{
  g_free (program->input);
  program->input = g_strdup (text);
}

void
hw_program_set_account (HwProgram *program, uid_t user, gid_t group)
{
  program->user = user;
  program->group = group;
}

void
hw_program_allow_privileges (HwProgram *program)
{
  program->may_gain_privileges = TRUE;
}

void
hw_program_keep (HwProgram *program, gsize bytes, gboolean end)
{
  program->max_bytes = bytes;
  program->keeps_end = end;
}

static gboolean
change_account (const HwProgram *program)
{
  if (program->user == geteuid ())
    return TRUE;
  if (setgroups (0, NULL) != 0 || setgid (program->group) != 0 || setuid (program->user) != 0)
    return FALSE;
  if (program->may_gain_privileges)
    return TRUE;
  return prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

/* Runs between fork and exec, so it makes only calls that are safe there. The folder is entered
 * with the account's own rights, and a change of account would undo the signal. */
static void
prepare_child (gpointer data)
{
  static const char complaint[] = "the account cannot enter the folder\n";
  const HwProgram *program = data;

  (void) signal (SIGPIPE, SIG_DFL);
  if (setsid () < 0 || !change_account (program) || prctl (PR_SET_PDEATHSIG, SIGKILL) != 0)
    _exit (CANNOT_START);
  if (program->folder != NULL && chdir (program->folder) != 0)
    _exit (write (STDERR_FILENO, complaint, sizeof complaint - 1) < 0 ? EXIT_FAILURE
                                                                      : CANNOT_START);
}

static void
close_pipe (struct pollfd *end)
{
  if (end->fd >= 0)
    close (end->fd);
  end->fd = -1;
}

/* Returns whether there may be more at once. */
static gboolean
read_some (HwProgram *program, int stream)
{
  GString *kept = program->kept[stream];
  char chunk[CHUNK_BYTES];
  ssize_t count = read (program->pipes[stream].fd, chunk, sizeof chunk);

  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
    close_pipe (&program->pipes[stream]);
  if (count <= 0)
    return FALSE;
  program->written[stream] += (gsize) count;
  if (program->keeps_end || kept->len < program->max_bytes)
    g_string_append_len (kept, chunk, count);
  if (kept->len > program->max_bytes && program->keeps_end)
    g_string_erase (kept, 0, (gssize) (kept->len - program->max_bytes));
  g_string_truncate (kept, program->max_bytes);
  return TRUE;
}

static void
feed_some (HwProgram *program)
{
  const char *rest = (program->input ?: "") + program->fed;
  ssize_t count = write (program->pipes[INPUT].fd, rest, strlen (rest));

  program->fed += (gsize) MAX (count, 0);
  if (count < 0 ? errno != EAGAIN && errno != EINTR : rest[count] == '\0')
    close_pipe (&program->pipes[INPUT]);
}

/* It is left unreaped, so that its id cannot come to name another group. */
static gboolean
has_ended (GPid process)
{
  siginfo_t ending = { 0 };

  return waitid (P_PID, (id_t) process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0
         || ending.si_pid != 0;
}

static void
wait_for_end (HwProgram *program, GPid process, gint64 deadline, GCancellable *cancellable)
{
  while (!has_ended (process) && !g_cancellable_is_cancelled (cancellable)) {
    gboolean ending = program->pipes[HW_PROGRAM_OUTPUT].fd < 0;

    program->timed_out = g_get_monotonic_time () > deadline;
    if (program->timed_out)
      return;
    if (poll (program->pipes, N_PIPES, ending ? 1 : POLL_MILLISECONDS) <= 0)
      continue;
    for (int i = 0; i < N_STREAMS; i++)
      if (program->pipes[i].revents != 0)
        read_some (program, i);
    if (program->pipes[INPUT].revents != 0)
      feed_some (program);
  }
}

/* No more than a pipe can hold, since a process that has left the group could write for ever. */
static void
read_rest (HwProgram *program, int stream)
{
  gsize limit = program->written[stream] + DEFAULT_BYTES;

  while (program->pipes[stream].fd >= 0 && program->written[stream] < limit)
    if (!read_some (program, stream))
      return;
}

gboolean
hw_program_run (HwProgram *program, gint64 deadline, GCancellable *cancellable, GError **error)
{
  struct pollfd *pipes = program->pipes;
  g_autoptr (GError) failure = NULL;
  GPid process;
  int status = 0;

  if (!g_spawn_async_with_pipes (
          NULL, (GStrv) program->arguments->pdata, program->environment,
          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_CLOEXEC_PIPES,
          prepare_child, program, &process, &pipes[INPUT].fd, &pipes[HW_PROGRAM_OUTPUT].fd,
          &pipes[HW_PROGRAM_ERRORS].fd, &failure))
    return hw_fail (error, "PROGRAM_NOT_STARTED",
                    "Check its name, and that it is installed and executable.", "%s",
                    failure->message);
  for (int i = 0; i < N_PIPES; i++) {
    pipes[i].events = i == INPUT ? POLLOUT : POLLIN;
    fcntl (pipes[i].fd, F_SETFL, O_NONBLOCK);
  }
  wait_for_end (program, process, deadline, cancellable);
  kill (-process, SIGKILL);
  while (waitpid (process, &status, 0) < 0 && errno == EINTR)
    continue;
  program->status = WIFEXITED (status) ? WEXITSTATUS (status) : -1;
  for (int i = 0; i < N_STREAMS; i++)
    read_rest (program, i);
  for (int i = 0; i < N_PIPES; i++)
    close_pipe (&pipes[i]);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

int
hw_program_get_status (const HwProgram *program)
{
  return program->status;
}

gboolean
hw_program_has_timed_out (const HwProgram *program)
{
  return program->timed_out;
}

char *
hw_program_dup_text (const HwProgram *program, HwProgramStream stream, gboolean *cut)
{
  const GString *kept = program->kept[stream];

  if (cut != NULL)
    *cut = program->written[stream] > kept->len;
  return g_utf8_make_valid (kept->str, (gssize) kept->len);
}
