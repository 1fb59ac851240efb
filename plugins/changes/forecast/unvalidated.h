/* A row that is older than a NOT VALID constraint may break it, and then cannot be written again.
 */
#pragma once

#include "overlay.h"

/* Sets *obstacle if that holds for a row of @effect, as it is after the first @depth effects. */
gboolean unvalidated_inspect (const Overlay *overlay, const Effect *effect, guint depth,
                              const char **obstacle, GError **error);
