/* A program that runs Howdah on a main context of its own: it serves agents on a free port, calls a
 * tool itself, and stops in good order on Ctrl-C. A GTK program would pass the default context. */
#include <glib-unix.h>
#include <howdah-host.h>

typedef struct {
  HwServer *server;
  GMainLoop *loop;
  GCancellable *cancellable;
  guint reasons_to_run; /* the server, and the call, which must not outlive it */
} Application;

static void
release (Application *application)
{
  if (--application->reasons_to_run == 0)
    g_main_loop_quit (application->loop);
}

/* A call blocks, so it gets a thread and the loop goes on. */
static void
call_in_thread (GTask *task, G_GNUC_UNUSED gpointer source, gpointer host,
                GCancellable *cancellable)
{
  g_autoptr (HwPerson) person = hw_host_dup_local_person (host);
  GError *error = NULL;
  HwJson *result = hw_person_call (person, "list_projects", NULL, cancellable, &error);

  if (result != NULL)
    g_task_return_pointer (task, result, (GDestroyNotify) hw_json_free);
  else
    g_task_return_error (task, error);
}

static void
show_projects (G_GNUC_UNUSED GObject *source, GAsyncResult *outcome, gpointer application)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) result = g_task_propagate_pointer (G_TASK (outcome), &error);
  const HwJson *projects = hw_json_get (result, "projects");

  if (result == NULL)
    g_printerr ("%s\n", error->message);
  for (guint i = 0; i < hw_json_length (projects); i++)
    g_print ("project %s\n", hw_json_get_string (hw_json_at (projects, i), "name"));
  release (application);
}

static void
begin_call (Application *application)
{
  g_autoptr (GTask) task = g_task_new (NULL, application->cancellable, show_projects, application);

  application->reasons_to_run++;
  g_task_set_task_data (task, hw_server_get_host (application->server), NULL);
  g_task_run_in_thread (task, call_in_thread);
}

static gboolean
begin_to_stop (gpointer data)
{
  Application *application = data;

  g_cancellable_cancel (application->cancellable);
  hw_server_stop (application->server);
  return G_SOURCE_REMOVE;
}

static void
note_stopped (G_GNUC_UNUSED HwServer *server, gpointer application)
{
  release (application);
}

static gboolean
run (GMainContext *context, GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (context, FALSE);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GSource) interrupt = g_unix_signal_source_new (SIGINT);
  g_autoptr (HwServer) server = hw_server_new (NULL, NULL, error);
  Application application = { server, loop, cancellable, .reasons_to_run = 1 };
  const char *url;

  if (server == NULL || !hw_server_start (server, context, note_stopped, &application, error)
      || (url = hw_server_listen (server, "127.0.0.1:0", TRUE, error)) == NULL)
    return FALSE;
  g_source_set_callback (interrupt, begin_to_stop, &application, NULL);
  g_source_attach (interrupt, context);
  g_print ("serving %s\n", url);
  begin_call (&application);
  g_main_loop_run (loop);
  return TRUE;
}

int
main (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GError) error = NULL;

  /* The host leaves signals to the program, and a client may hang up at any moment. */
  (void) signal (SIGPIPE, SIG_IGN);
  g_main_context_push_thread_default (context);
  if (!run (context, &error))
    g_printerr ("%s\n", error->message);
  g_main_context_pop_thread_default (context);
  return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
