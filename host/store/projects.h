/* Projects' records and their lives. The SDK documents most of these as hw_host functions. */
#pragma once

#include "store/directory.h"

#define HW_PROJECT_ID_RANDOM_LENGTH 23

gboolean hw_projects_is_id (const char *text);
/* For the command line, where a name will do for an id. */
char *hw_projects_resolve (HwStore *store, const char *id_or_name, GError **error);
HwPool *hw_projects_new_pool (HwStore *store, const HwProject *project, const char *sealed_secret);
/* A project for a database that the store knows nothing of. */
HwProject *hw_projects_new_unrecorded (HwStore *store, const char *url, GError **error);

HwConnection *hw_projects_administer (HwStore *store, const char *profile, const HwProject *project,
                                      GCancellable *cancellable, GError **error);
GPtrArray *hw_projects_list (HwDirectory *directory, const HwView *view, const char *after,
                             guint limit, GCancellable *cancellable, GError **error);
gint64 hw_projects_count (HwDirectory *directory, const HwView *view, GCancellable *cancellable,
                          GError **error);
HwProject *hw_projects_create (HwDirectory *directory, const HwView *view, const char *name,
                               const char *mode, const char *profile, GCancellable *cancellable,
                               GError **error);
HwProject *hw_projects_attach (HwDirectory *directory, const char *name, const char *url,
                               GCancellable *cancellable, GError **error);
HwProject *hw_projects_provision (HwDirectory *directory, const HwProject *project,
                                  GCancellable *cancellable, GError **error);
HwProject *hw_projects_set_state (HwDirectory *directory, const HwProject *project,
                                  HwProjectState state, const char *reason,
                                  GCancellable *cancellable, GError **error);
gboolean hw_projects_delete (HwDirectory *directory, const HwProject *project,
                             GCancellable *cancellable, GError **error);
