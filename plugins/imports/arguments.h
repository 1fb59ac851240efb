/* The options of `howdah import`, and the arguments of the operator actions that they stand for. */
#pragma once

#include <howdah/howdah.h>

HwOption *arguments_dup_options (void);
HwJson *arguments_from_options (HwCommand *command, GError **error);
