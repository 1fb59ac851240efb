/* Making, pausing and deleting projects. The host offers this as an interface, whose functions
 * block and check no rights. */
#pragma once

#include <howdah/project.h>

G_BEGIN_DECLS

/**
 * HW_LIFECYCLE_INTERFACE:
 *
 * The name to give to hw_host_get_interface(). The host always offers version 1.
 *
 * Since: 1.2
 */
#define HW_LIFECYCLE_INTERFACE "howdah:lifecycle"

/**
 * HwLifecycleInterface:
 * @create_project: Records a project, gives the caller access to it, and makes its role and
 *   database. If that last step fails, the project comes back as %HW_PROJECT_FAILED. `profile` is
 *   NULL for the default.
 * @attach_project: Records an existing database as a project, once a connection to it has worked.
 * @provision_project: Finishes making a project that is %HW_PROJECT_FAILED.
 * @set_state: Changes the state, unless another process has done so since `project` was read.
 *   `reason` says why the project is not ready, or is NULL.
 * @owns_database: Finds out whether the project's database is the very one that Howdah made for it,
 *   and neither attached, gone, nor another that has taken its name.
 * @delete_project: Drops the database and role that Howdah made. Any other database is only
 *   forgotten.
 *
 * A function that returns a project gives the caller a reference to it as it is afterwards. NULL or
 * FALSE means that the error is set. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  HwProject *(*create_project) (HwCall *call, const char *name, HwProjectMode mode,
                                const char *profile, GError **error);
  HwProject *(*attach_project) (HwHost *host, const char *name, const char *url,
                                GCancellable *cancellable, GError **error);
  HwProject *(*provision_project) (HwHost *host, const HwProject *project,
                                   GCancellable *cancellable, GError **error);
  HwProject *(*set_state) (HwHost *host, const HwProject *project, HwProjectState state,
                           const char *reason, GCancellable *cancellable, GError **error);
  gboolean (*owns_database) (HwHost *host, const HwProject *project, gboolean *owns,
                             GCancellable *cancellable, GError **error);
  gboolean (*delete_project) (HwHost *host, const HwProject *project, GCancellable *cancellable,
                              GError **error);
} HwLifecycleInterface;

G_END_DECLS
