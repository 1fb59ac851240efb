/* The [masking] groups of howdah.conf. The SDK enforces them, on each project's pool. */
#pragma once

#include "core/server.h"

HwMasking *hw_masking_new (const HwConfig *config, GError **error);
void hw_masking_free (HwMasking *masking);
/* Gives a project's new pool the masks that hold for that project. */
void hw_masking_apply (const HwMasking *masking, const HwProject *project, HwPool *pool);

/* A finding without a hint is good news. */
typedef void (*HwMaskingFindingFunc) (gboolean fatal, const char *message, const char *hint,
                                      gpointer data);
/* Holds the masks against the databases of @projects, which must be all that there are. */
void hw_masking_review (const HwMasking *masking, const GPtrArray *projects,
                        GCancellable *cancellable, HwMaskingFindingFunc report, gpointer data);
