/* The commands that need the whole server. */
#pragma once

#include "app/server.h"
#include "doors/cli/cli.h"

/* Each ends with a NULL name. Their texts are translated when they are shown. */
extern const HwCommandEntry hw_daemon_commands[];
extern const HwCommandEntry hw_doctor_commands[];
extern const HwCommandEntry hw_serve_commands[];
extern const HwCommandEntry hw_setup_commands[];

HwServer *hw_run_get_server (const HwRun *run);
/* Runs the main loop of a server that has started, until @run's stop has drained it. */
void hw_run_until_stopped (HwRun *run);
/* An MCP client's configuration for @url, with the starter token if @with_token. */
HwJson *hw_run_configure_client (HwRun *run, const char *url, gboolean with_token, GError **error);
