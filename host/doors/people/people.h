/* People at a plugin's door: the host's side of the SDK's HwPerson. */
#pragma once

#include "pipeline/pipeline.h"
#include "private/person-private.h"

/* Lets the plugins of @pipeline act for people.
 */
HwPersonServices *hw_people_new (HwPipeline *pipeline);
void hw_people_free (HwPersonServices *people);
HwPipeline *hw_people_get_pipeline (const HwHost *host);

/* The names of the shared commands that @person may run. */
HwJson *hw_people_list_commands (const HwPerson *person);
HwJson *hw_people_run (const HwPerson *person, const char *name, const HwJson *arguments,
                       const HwJson *options, GCancellable *cancellable, GError **error);
