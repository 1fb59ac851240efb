/* The host as a library, on a context that is not the default one. */
#include "howdah-host.h"

#include <glib/gstdio.h>

static const char body[] =
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\",\"params\":{\"_meta\":{"
    "\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\",\"io.modelcontextprotocol/"
    "clientCapabilities\":{}}}}";

typedef struct {
  const char *url;
  GMainContext *context;
  char response[16384];
  int answered;
} Client;

static gpointer
ask_for_tools (gpointer data)
{
  Client *client = data;
  g_autoptr (GSocketClient) connector =
      g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, NULL);
  g_autoptr (GSocketConnection) connection =
      g_socket_client_connect_to_uri (connector, client->url, 0, NULL, NULL);
  GOutputStream *output = g_io_stream_get_output_stream (G_IO_STREAM (connection));

  g_output_stream_printf (
      output, NULL, NULL, NULL,
      "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: "
      "application/json\r\n"
      "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/list\r\nContent-Length: %zu\r\n\r\n",
      strlen (body));
  /* So that the host has to come back for the body. */
  g_usleep (50000);
  g_output_stream_write_all (output, body, strlen (body), NULL, NULL, NULL);
  g_input_stream_read_all (g_io_stream_get_input_stream (G_IO_STREAM (connection)),
                           client->response, sizeof client->response - 1, NULL, NULL, NULL);
  g_atomic_int_set (&client->answered, TRUE);
  g_main_context_wakeup (client->context);
  return NULL;
}

static void
note_stopped (G_GNUC_UNUSED HwServer *server, gpointer stopped)
{
  *(gboolean *) stopped = TRUE;
}

static void
test_own_context (void)
{
  g_autofree char *home = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (HwServer) server = hw_server_new (home, (const char *[]){ "docs", NULL }, NULL);
  Client client = { .context = context };
  struct sigaction action;
  gboolean stopped = FALSE;
  GThread *thread;

  g_assert_true (hw_server_start (server, context, note_stopped, &stopped, NULL));
  client.url = hw_server_listen (server, "127.0.0.1:0", FALSE, NULL);
  thread = g_thread_new ("client", ask_for_tools, &client);
  while (!g_atomic_int_get (&client.answered))
    g_main_context_iteration (context, TRUE);
  g_thread_join (thread);
  g_assert_nonnull (strstr (client.response, "\"search_docs\""));

  sigaction (SIGTERM, NULL, &action);
  g_assert_true (action.sa_handler == SIG_DFL);
  hw_server_stop (server);
  while (!stopped)
    g_main_context_iteration (context, TRUE);
  /* Which also shows that nothing was written there. */
  g_assert_cmpint (g_rmdir (home), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/embedding/own-context", test_own_context);
  return g_test_run ();
}
