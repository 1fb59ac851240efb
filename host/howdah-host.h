/* The host as a library. It does its I/O on the main context that it is given, installs no signal
 * handler and never iterates a loop itself. Call every function on that context's thread. */
#pragma once

#include <howdah/howdah.h>

G_BEGIN_DECLS

/**
 * HwServer:
 *
 * A Howdah with its configuration and its plugins. A process may have several.
 *
 * Since: 1.1
 */
typedef struct HwServer HwServer;

/**
 * HwServerFunc:
 * @server: the server that has stopped
 * @data: what hw_server_start() was given
 *
 * Runs on the server's main context.
 *
 * Since: 1.1
 */
typedef void (*HwServerFunc) (HwServer *server, gpointer data);

/**
 * hw_server_new:
 * @home: (nullable): the home, or NULL for the usual folders
 * @features: (nullable) (array zero-terminated): the features, or NULL for the configured ones
 *
 * Reads the configuration and loads the plugins. It needs no database.
 *
 * Returns: (transfer full) (nullable): a server that has not started
 * Since: 1.1
 */
HW_API HwServer *hw_server_new (const char *home, const char *const *features, GError **error);

/**
 * hw_server_get_host:
 *
 * Any thread may use the host until the server is freed.
 *
 * Returns: (transfer none): what the SDK's functions take, such as hw_host_dup_local_person() for
 *   calling tools
 * Since: 1.1
 */
HW_API HwHost *hw_server_get_host (HwServer *server);

/**
 * hw_server_start:
 * @context: the main context on which the server does its I/O
 * @on_stopped: called once the server has stopped, whether it was asked to or its standard input
 *   ended
 *
 * Starts the workers and the plugins' services.
 *
 * Returns: whether it has started
 * Since: 1.1
 */
HW_API gboolean hw_server_start (HwServer *server, GMainContext *context, HwServerFunc on_stopped,
                                 gpointer data, GError **error);

/**
 * hw_server_listen:
 * @address: (nullable): HOST:PORT, or NULL for the configured address; port 0 takes a free one
 * @authenticate: whether clients need a token
 *
 * Serves HTTP.
 *
 * Returns: (transfer none) (nullable): the URL of the MCP endpoint
 * Since: 1.1
 */
HW_API const char *hw_server_listen (HwServer *server, const char *address, gboolean authenticate,
                                     GError **error);

/**
 * hw_server_stop:
 *
 * Takes no more work, lets calls finish for the configured time, and cancels the rest.
 *
 * Since: 1.1
 */
HW_API void hw_server_stop (HwServer *server);

/**
 * hw_server_free:
 * @server: (transfer full): a server; one that has served must have stopped
 *
 * Since: 1.1
 */
HW_API void hw_server_free (HwServer *server);

/**
 * hw_cli_run:
 * @stop: cancelling it, from any thread, ends the command in good order
 *
 * Runs the `howdah` command.
 *
 * Returns: its exit status
 * Since: 1.1
 */
HW_API int hw_cli_run (int argc, char **argv, GCancellable *stop);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwServer, hw_server_free)

G_END_DECLS
