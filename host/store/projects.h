/* Projects' records and their lives. The functions on HwHost are the SDK's hw_host ones. */
#pragma once

#include "app/server.h"

#define HW_PROJECT_ID_RANDOM_LENGTH 23

gboolean hw_projects_is_id (const char *text);
/* For the command line, where a name will do for an id. */
char *hw_projects_resolve (HwServer *server, const char *id_or_name, GError **error);
HwPool *hw_projects_new_pool (HwServer *server, const HwProject *project,
                              const char *sealed_secret);
/* A project for a database that the store knows nothing of. */
HwProject *hw_projects_new_unrecorded (HwServer *server, const char *url, GError **error);

HwConnection *hw_projects_administer (HwHost *host, const char *profile, const HwProject *project,
                                      GCancellable *cancellable, GError **error);
GPtrArray *hw_projects_list (HwHost *host, const HwView *view, const char *after, guint limit,
                             GCancellable *cancellable, GError **error);
gint64 hw_projects_count (HwHost *host, const HwView *view, GCancellable *cancellable,
                          GError **error);
HwProject *hw_projects_create (HwHost *host, const HwView *view, const char *name, const char *mode,
                               const char *profile, GCancellable *cancellable, GError **error);
HwProject *hw_projects_attach (HwHost *host, const char *name, const char *url,
                               GCancellable *cancellable, GError **error);
HwProject *hw_projects_provision (HwHost *host, const HwProject *project, GCancellable *cancellable,
                                  GError **error);
HwProject *hw_projects_set_state (HwHost *host, const HwProject *project, HwProjectState state,
                                  const char *reason, GCancellable *cancellable, GError **error);
gboolean hw_projects_delete (HwHost *host, const HwProject *project, GCancellable *cancellable,
                             GError **error);
