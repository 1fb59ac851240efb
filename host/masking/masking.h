#pragma once

#include "core/server.h"

HwMasking *hw_masking_new (const HwConfig *config, GError **error);
void hw_masking_free (HwMasking *masking);
/* Gives a project's new pool the masks that hold for that project. */
void hw_masking_apply (const HwMasking *masking, const HwProject *project, HwPool *pool);
