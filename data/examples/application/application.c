/* A program that runs Howdah on a main context of its own. It serves agents on a free port, calls a
 * tool itself without blocking its loop, and stops in good order on Ctrl-C. A GTK program would
 * pass the default context. */
#include <glib-unix.h>
#include <howdah-host.h>
#include <howdah-json-glib.h>

typedef struct {
  HwServer *server;
  HwPerson *person;
  GMainLoop *loop;
  GCancellable *cancellable;
  guint holds; /* the server, and each call, since none may outlive it */
} Application;

static void
release (Application *application)
{
  application->holds--;
  if (application->holds == 0)
    g_main_loop_quit (application->loop);
}

static void
show_tools (G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer application)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) tools = hw_person_list_tools_finish (result, &error);

  if (tools == NULL)
    g_printerr ("%s\n", error->message);
  else
    g_print ("%u tools\n", json_array_get_length (json_node_get_array (tools)));
  release (application);
}

static void
print_projects (JsonObject *listing)
{
  JsonArray *projects = json_object_get_array_member (listing, "projects");

  for (guint i = 0; i < json_array_get_length (projects); i++) {
    JsonObject *project = json_array_get_object_element (projects, i);

    g_print ("project %s\n", json_object_get_string_member (project, "name"));
  }
}

static void
show_projects (G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer application)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) listing = hw_person_call_finish (result, &error);

  if (listing == NULL)
    g_printerr ("%s\n", error->message);
  else
    print_projects (json_node_get_object (listing));
  release (application);
}

static void
begin_calls (Application *application)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) arguments = json_node_init_object (json_node_alloc (), object);

  application->holds++;
  hw_person_list_tools_async (application->person, application->cancellable, show_tools,
                              application);

  json_object_set_int_member (object, "limit", 10);
  application->holds++;
  hw_person_call_async (application->person, "list_projects", arguments, application->cancellable,
                        show_projects, application);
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
serve (HwServer *server, GMainContext *context, GError **error)
{
  g_autoptr (HwPerson) person = hw_host_dup_local_person (hw_server_get_host (server));
  g_autoptr (GMainLoop) loop = g_main_loop_new (context, FALSE);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GSource) interrupt = g_unix_signal_source_new (SIGINT);
  Application application = { server, person, loop, cancellable, .holds = 1 };
  const char *url;

  if (!hw_server_start (server, context, note_stopped, &application, error))
    return FALSE;
  url = hw_server_listen (server, "127.0.0.1:0", TRUE, error);
  if (url == NULL)
    return FALSE;
  g_source_set_callback (interrupt, begin_to_stop, &application, NULL);
  g_source_attach (interrupt, context);
  g_print ("serving %s\n", url);
  begin_calls (&application);
  g_main_loop_run (loop);
  return TRUE;
}

int
main (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  /* The callbacks of asynchronous calls run on the thread's default context. */
  G_GNUC_UNUSED g_autoptr (GMainContextPusher) pusher = g_main_context_pusher_new (context);
  g_autoptr (GError) error = NULL;
  g_autoptr (HwServer) server = NULL;

  /* The host leaves signals to the program, and a client may hang up at any moment. */
  (void) signal (SIGPIPE, SIG_IGN);
  server = hw_server_new (NULL, NULL, &error);
  if (server == NULL || !serve (server, context, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
