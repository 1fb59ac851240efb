/* What the host needs of errors beyond the public API. */
#pragma once

#include <howdah/error.h>

HW_API const char *hw_error_get_variant (const GError *error);
