/* Text that is compiled into a GResource. */
#pragma once

#include <howdah/types.h>

/* The file must be stored uncompressed: the text is then the resource's own memory, and lasts. */
HW_API const char *hw_resource_get_text (GResource *resource, const char *folder, const char *file);
/* The folder's files in order of name; empty if there is no such folder. */
HW_API GStrv hw_resource_list (GResource *resource, const char *folder);
/* A file of the SDK's own, such as "sql", "describe-table.sql". */
HW_API const char *hw_sdk_get_text (const char *folder, const char *file);
