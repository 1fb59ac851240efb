/* What the host needs of errors beyond the public API. */
#pragma once

#include <howdah/error.h>

HW_API const char *hw_error_get_variant (const GError *error);

void hw_error_remove_detail (GError **error, const char *key);
/* Keeps a detail that is shown only if the statement turns out to be the caller's own. */
void hw_error_hold_detail (GError **error, const char *key, HwJson *value);
/* Shows those details, and returns them as they were held, or NULL. */
const HwJson *hw_error_release_details (GError **error);
