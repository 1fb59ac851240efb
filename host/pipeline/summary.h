#pragma once

#include <howdah/howdah.h>

/* A proposal's summary: the tool's @own_words, or if there are none, a sentence that is made from
 * the call. @own_words and @project_name may be NULL. */
char *hw_summary_compose (const char *own_words, const char *tool, const char *project_name,
                          const HwJson *arguments);
