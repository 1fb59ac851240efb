/* The home's daemon, which runs the work that must outlast every client. */
#pragma once

#include <howdah/types.h>
#include <sys/types.h>

G_BEGIN_DECLS

/**
 * HwWorkCheckFunc:
 * @has_work: (out): whether the plugin has work that must go on without clients
 *
 * It may block and use the store. The daemon calls it every second, so keep it cheap.
 *
 * Returns: whether it could tell
 * Since: 1.2
 */
typedef gboolean (*HwWorkCheckFunc) (HwPlugin *plugin, gboolean *has_work, GError **error);

/**
 * hw_plugin_set_daemon_check:
 *
 * Says that the plugin's tasks, services and operations must outlast every client for as long as
 * @check finds work. The home's daemon then runs them, beside any other host. It is one detached
 * process that loads only such plugins, and that ends with `howdah postgres stop`.
 *
 * Since: 1.2
 */
HW_API void hw_plugin_set_daemon_check (HwPlugin *plugin, HwWorkCheckFunc check);

/**
 * hw_plugin_start_daemon:
 *
 * Call it once new work has been committed, so that the check would find it. For work that is
 * already there when a process opens the store, the host does so itself. It blocks for a moment.
 *
 * Returns: whether the daemon runs, or will once the managed server does
 * Since: 1.2
 */
HW_API gboolean hw_plugin_start_daemon (HwPlugin *plugin, GError **error);

/**
 * HW_DAEMON_INTERFACE:
 *
 * The name to give to hw_host_get_interface(). The host always offers version 1.
 *
 * Since: 1.2
 */
#define HW_DAEMON_INTERFACE "howdah:daemon"

/**
 * HwDaemonInterface:
 * @find_process: Returns the daemon's process id, 0 if there is none, or -1 if it is out of this
 *   process's sight.
 * @stop: Ends the daemon, and waits for that. Call it before you stop the server that the store is
 *   on, so that the daemon can still hand its operations back.
 *
 * For the plugin that starts and stops that server. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  pid_t (*find_process) (HwHost *host);
  void (*stop) (HwHost *host);
} HwDaemonInterface;

G_END_DECLS
