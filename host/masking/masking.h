/* The [masking] groups of howdah.conf. The SDK enforces them, on each project's pool. */
#pragma once

#include "app/server.h"

HwMasking *hw_masking_new (HwServer *server, GError **error);
/* For a process that serves: follows howdah.conf, and the columns of the projects within reach. */
void hw_masking_start (HwMasking *masking);
/* Ends that, and notes the columns that this process may have made. It still needs the store. */
void hw_masking_stop (HwMasking *masking);
void hw_masking_free (HwMasking *masking);

/* Whether any project may have masks. */
gboolean hw_masking_has_patterns (HwMasking *masking);

/* Puts a project's new pool under masks: those of every group, until it has been followed. */
void hw_masking_apply (HwMasking *masking, const HwProject *project, HwPool *pool);
/* Works out which groups hold for @project as it is named now. That may ask the store, once for
 * each @generation of the projects. */
void hw_masking_follow (HwMasking *masking, const HwProject *project, guint generation);

/* Notes the columns that patterns match in a database that is new to Howdah. Failures are logged.
 */
void hw_masking_survey (const HwProject *project, GCancellable *cancellable);

/* A finding without a hint is good news. */
typedef void (*HwMaskingFindingFunc) (gboolean fatal, const char *message, const char *hint,
                                      gpointer data);
/* Holds the masks against the databases of @projects, which must be all that there are. */
void hw_masking_review (HwMasking *masking, const GPtrArray *projects, GCancellable *cancellable,
                        HwMaskingFindingFunc report, gpointer data);
