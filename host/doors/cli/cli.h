/* The command line as a door: one run of one command. */
#pragma once

#include "pipeline/pipeline.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwCommand command; /* first, so that a command's function can get back to its run */
  const HwCommandEntry *const *tables; /* the host's own commands, up to a NULL */
  HwPipeline *pipeline;
  GCancellable *stop;
  char *request_id; /* of the last call, for an error's envelope */
} HwRun;

#define HW_RUN(command) ((HwRun *) (command))

/* Each ends with a NULL name. Their texts are translated when they are shown. */
extern const HwCommandEntry hw_call_commands[];
extern const HwCommandEntry hw_man_commands[];
extern const HwCommandEntry hw_plugin_commands[];

/* Whether @word, which may be NULL, asks for help. */
gboolean hw_cli_is_help (const char *word);
gboolean hw_cli_check_arguments (const HwCommandEntry *entry, char **arguments, GError **error);
/* Finds the command that @words name, parses its options, and runs it. */
gboolean hw_run_words (HwRun *run, char **words, GError **error);
/* Prints why the run has failed. */
void hw_run_report (const HwRun *run, const GError *error);
/* What hw_command_call() runs. */
HwJson *hw_run_call (HwCommand *command, const char *tool, const char *project,
                     const HwJson *arguments, HwConfirm confirm, GError **error);
