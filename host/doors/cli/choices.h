/* Every command that can be run, and what can be told about each. */
#pragma once

#include "doors/cli/cli.h"

typedef struct {
  const HwCommandEntry *entry;
  HwPlugin *plugin; /* NULL for the host's own */
} HwChoice;

/* What every command takes. */
extern const HwOption hw_common_options[];

/* Ends with a NULL entry. @server may be NULL. */
GArray *hw_choices_list (const HwServer *server);
const char *hw_choice_translate (const HwChoice *choice, const char *text);
char *hw_choice_dup_synopsis (const HwChoice *choice);
/* The lines of its examples.txt that run it. */
GStrv hw_choice_list_examples (const HwChoice *choice);
void hw_choices_print_overview (const GArray *choices, const char *prefix);
