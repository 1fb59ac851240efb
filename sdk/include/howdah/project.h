/* A project as the store last described it. A description never changes. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwProjectMode:
 * @HW_PROJECT_STANDARD: its users write its rows
 * @HW_PROJECT_SYNCED: its tables are a live copy of another database's
 *
 * Since: 1.2
 */
typedef enum {
  HW_PROJECT_STANDARD,
  HW_PROJECT_SYNCED,
} HwProjectMode;

/**
 * HwProjectState:
 * @HW_PROJECT_PROVISIONING: its database is being made
 * @HW_PROJECT_SYNCING: its sync is making a copy
 * @HW_PROJECT_READY: it can be used
 * @HW_PROJECT_FAILED: its database could not be made, or its sync has broken
 * @HW_PROJECT_DELETING: it is being deleted
 * @HW_PROJECT_DELETED: it is gone
 * @HW_PROJECT_SUSPENDED: someone has paused it
 * @HW_PROJECT_READ_ONLY: it is full, and can only be read
 *
 * Since: 1.2
 */
typedef enum {
  HW_PROJECT_PROVISIONING,
  HW_PROJECT_SYNCING,
  HW_PROJECT_READY,
  HW_PROJECT_FAILED,
  HW_PROJECT_DELETING,
  HW_PROJECT_DELETED,
  HW_PROJECT_SUSPENDED,
  HW_PROJECT_READ_ONLY,
} HwProjectState;

/**
 * hw_project_ref:
 * @project: (transfer none): a project
 *
 * Returns: (transfer full): @project
 * Since: 1.0
 */
HW_API HwProject *hw_project_ref (const HwProject *project);

/**
 * hw_project_unref:
 * @project: (transfer full) (nullable): a project
 *
 * Since: 1.0
 */
HW_API void hw_project_unref (HwProject *project);

/**
 * hw_project_get_id:
 *
 * Returns: (transfer none): `p` and 23 letters or digits
 * Since: 1.0
 */
HW_API const char *hw_project_get_id (const HwProject *project);

/**
 * hw_project_get_name:
 *
 * Returns: (transfer none): the name
 * Since: 1.0
 */
HW_API const char *hw_project_get_name (const HwProject *project);

/**
 * hw_project_is_synced:
 *
 * Returns: whether the project's mode is %HW_PROJECT_SYNCED
 * Since: 1.2
 */
HW_API gboolean hw_project_is_synced (const HwProject *project);

/**
 * hw_project_get_state:
 *
 * Returns: where the project is in its life
 * Since: 1.2
 */
HW_API HwProjectState hw_project_get_state (const HwProject *project);

/**
 * hw_project_get_status:
 *
 * Returns: (transfer none): the name under which tools show the project's state, such as "ready"
 * Since: 1.0
 */
HW_API const char *hw_project_get_status (const HwProject *project);

/**
 * hw_project_get_status_reason:
 *
 * Returns: (transfer none) (nullable): why the project is not ready
 * Since: 1.0
 */
HW_API const char *hw_project_get_status_reason (const HwProject *project);

/**
 * hw_project_get_profile:
 *
 * Returns: (transfer none) (nullable): the profile that holds it, or NULL for an attached database
 * Since: 1.0
 */
HW_API const char *hw_project_get_profile (const HwProject *project);

/**
 * hw_project_get_created_at:
 *
 * Returns: (transfer none) (nullable): when it was recorded, in ISO 8601; NULL if it is not in the
 *   store
 * Since: 1.0
 */
HW_API const char *hw_project_get_created_at (const HwProject *project);

/**
 * hw_project_connect:
 * @cancellable: (nullable): must outlive the connection
 *
 * Returns: (transfer full) (nullable): a connection as the project's own role
 * Since: 1.0
 */
HW_API HwConnection *hw_project_connect (const HwProject *project, GCancellable *cancellable,
                                         GError **error);

/**
 * hw_project_dup_url:
 *
 * The text holds the password: show it to operators only.
 *
 * Returns: (transfer full) (nullable): a URL or connection string for libpq
 * Since: 1.0
 */
HW_API char *hw_project_dup_url (const HwProject *project, GError **error);

/**
 * hw_project_describe:
 *
 * Returns: (transfer full): the project as tools show it, by the fragment `howdah:project`
 * Since: 1.1
 */
HW_API HwJson *hw_project_describe (const HwProject *project);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProject, hw_project_unref)

G_END_DECLS
