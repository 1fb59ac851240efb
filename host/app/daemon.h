/* A home's daemon: the one detached process that runs the plugins whose work must go on when no
 * client is there. It exists only while one of them has such work. */
#pragma once

#include "app/server.h"

/* The daemon holds a lock on this file for as long as it runs. */
#define HW_DAEMON_LOCK "daemon.lock"
/* Names the plugins that need it, for processes that have not loaded them, and its program. */
#define HW_DAEMON_RECORD "daemon.state"
#define HW_DAEMON_LOG "daemon.log"

/* As hw_plugin_start_daemon(). */
gboolean hw_daemon_request (HwPlugin *plugin, GError **error);
/* Requests it for each loaded plugin that says it has work. Logs its failures. */
void hw_daemon_review (HwServer *server);
/* Starts it if the record asks for it, unless it runs or the managed server was stopped. */
gboolean hw_daemon_ensure (HwServer *server, GError **error);
/* The same, for when a managed server has been started. Logs its failure. */
void hw_daemon_follow_server (HwHost *host);

/* One round of starting it again if it has died, with longer and longer pauses. Logs its failure.
 */
void hw_daemon_supervise (HwServer *server);
/* Takes the loaded plugins out of the record. */
gboolean hw_daemon_withdraw (HwServer *server, GError **error);
/* Its process id; 0 if there is none, and -1 if it is out of this process's sight. */
pid_t hw_daemon_find_process (const HwHome *home);
/* Ends it, and waits for that. */
void hw_daemon_stop (const HwHome *home);
