/* How the host puts a project under the masks that the interface "masking" decides on. Safe on any
 * thread. */
#pragma once

#include "pool-private.h"

#include <howdah/masking.h>

/* Returns NULL until the plugin has been loaded. */
HW_API const HwMaskingInterface *hw_host_get_masking (HwHost *host);
/* Whether any project may have masks. */
HW_API gboolean hw_host_has_masks (HwHost *host);

/* Only before the pool is first used. It then lends nothing until hw_project_update_masks(). */
HW_API void hw_pool_enable_masks (HwPool *pool, const char *project_id);
/* Call it for each description of a project, before anything can use that. It may ask the store. */
HW_API void hw_project_update_masks (const HwProject *project, HwHost *host, guint generation);

/* Adds @project, with its masks of the moment, to a call's grounds, which it makes if need be. */
HW_API void hw_grounds_add_project (HwJson **grounds, const HwProject *project);

/* For the pool, which shares its set with the connections that are opened beside it. */
void hw_pool_set_masks (HwPool *pool, HwMaskSet *set);
void hw_mask_set_unref (HwMaskSet *set);
