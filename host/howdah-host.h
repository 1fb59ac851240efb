/* The host as a library. It does its I/O on the main context that it is given, installs no signal
 * handler and never iterates a loop itself. Call every function on that context's thread. */
#pragma once

#include <howdah/howdah.h>

G_BEGIN_DECLS

typedef struct HwServer HwServer;
typedef void (*HwServerFunc) (HwServer *server, gpointer data);

/* Reads the configuration and loads the plugins. It needs no database. NULL for @home and
 * @features means the usual folders and the configured features. */
HW_API HwServer *hw_server_new (const char *home, const char *const *features, GError **error);

/* What the SDK's hw_host functions take, such as hw_host_dup_local_person() for calling tools. Any
 * thread may use it until the server is freed. */
HW_API HwHost *hw_server_get_host (HwServer *server);

/* Starts the workers and the plugins' services. @on_stopped is called once the server has
 * stopped, whether it was asked to or its standard input ended. */
HW_API gboolean hw_server_start (HwServer *server, GMainContext *context, HwServerFunc on_stopped,
                                 gpointer data, GError **error);

/* Serves HTTP at HOST:PORT, or at the configured address for NULL. Port 0 takes a free one.
 * Returns the URL of the MCP endpoint, which the server owns. */
HW_API const char *hw_server_listen (HwServer *server, const char *address, gboolean authenticate,
                                     GError **error);

/* Takes no more work, lets calls finish for the configured time, and cancels the rest. */
HW_API void hw_server_stop (HwServer *server);

/* A server that has served must have stopped. */
HW_API void hw_server_free (HwServer *server);

/* The `howdah` command. Cancelling @stop, from any thread, ends it in good order. */
HW_API int hw_cli_run (int argc, char **argv, GCancellable *stop);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwServer, hw_server_free)

G_END_DECLS
