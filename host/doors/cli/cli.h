/* What the host's own commands share. */
#pragma once

#include "access/access.h"
#include "app/server.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwCommand command; /* first, so that a command's function can get back to its run */
  HwServer *server;
  const HwView *view; /* of who runs it */
  GCancellable *stop;
  char *request_id; /* of the last call, for an error's envelope */
} HwRun;

#define HW_RUN(command) ((HwRun *) (command))

/* Each ends with a NULL name. Their texts are translated when they are shown. */
extern const HwCommandEntry hw_call_commands[];
extern const HwCommandEntry hw_daemon_commands[];
extern const HwCommandEntry hw_doctor_commands[];
extern const HwCommandEntry hw_man_commands[];
extern const HwCommandEntry hw_plugin_commands[];
extern const HwCommandEntry hw_serve_commands[];
extern const HwCommandEntry hw_setup_commands[];

gboolean hw_cli_check_arguments (const HwCommandEntry *entry, char **arguments, GError **error);
/* Runs the main loop of a server that has started, until @run's stop has drained it. */
void hw_run_until_stopped (HwRun *run);
/* What hw_command_call() runs. */
HwJson *hw_run_call (HwCommand *command, const char *tool, const char *project,
                     const HwJson *arguments, HwConfirm confirm, GError **error);
/* An MCP client's configuration for @url, with the starter token if @with_token. */
HwJson *hw_run_configure_client (HwRun *run, const char *url, gboolean with_token, GError **error);
