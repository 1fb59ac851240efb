/* Every command that can be run, and what can be told about each. */
#pragma once

#include "doors/cli/cli.h"

typedef struct {
  const HwCommandEntry *entry;
  HwPlugin *plugin; /* NULL for the host's own */
} HwListedCommand;

/* What every command takes. */
extern const HwOption hw_common_options[];

/* The commands of @tables, then those of @registry; either may be NULL. Ends with a NULL entry. */
GArray *hw_commands_list (const HwCommandEntry *const *tables, const HwRegistry *registry);
const char *hw_listed_command_translate (const HwListedCommand *listed, const char *text);
char *hw_listed_command_dup_synopsis (const HwListedCommand *listed);
/* The lines of its examples.txt that run it. */
GStrv hw_listed_command_list_examples (const HwListedCommand *listed);
void hw_commands_print_overview (const GArray *commands, const char *prefix);
