/* A tenant is the role and the database that Howdah makes for a project on a profile. */
#pragma once

#include "store/store.h"

/* The name of both. */
char *hw_tenants_dup_name (const char *project_id);
/* Makes them, with pgvector where the server allows it. It can be repeated, so a step that a crash
 * cut short is simply done again. */
gboolean hw_tenants_make (HwStore *store, const HwProject *project, const char *password,
                          GCancellable *cancellable, GError **error);
/* See HwLifecycleInterface. */
gboolean hw_tenants_owns_database (HwStore *store, const HwProject *project, gboolean *owns,
                                   GCancellable *cancellable, GError **error);
/* Drops what Howdah made, and leaves whatever else has the name. */
gboolean hw_tenants_drop (HwStore *store, const HwProject *project, GCancellable *cancellable,
                          GError **error);
/* Records and mends the tenants that release 1.1 made. What fails is logged, and is tried again
 * when the store is next opened. */
void hw_tenants_adopt (HwStore *store, HwConnection *records, GCancellable *cancellable);
