/* People at a plugin's door: the host's side of the SDK's HwPerson. */
#pragma once

#include "app/server.h"
#include "private/person-private.h"

extern const HwPersonServices hw_person_services;

/* The names of the host's commands that @person may run. */
HwJson *hw_people_list_commands (const HwPerson *person);
HwJson *hw_people_run (const HwPerson *person, const char *name, const HwJson *arguments,
                       const HwJson *options, GCancellable *cancellable, GError **error);
