/* What the host offers to plugins. Functions with a GCancellable block, so call them on a
 * worker; the cancellable may be NULL. They check no rights: the tool's manifest does that. */
#pragma once

#include <howdah/project.h>

G_BEGIN_DECLS

/**
 * hw_host_get_version:
 *
 * Returns: (transfer none): Howdah's version
 * Since: 1.0
 */
HW_API const char *hw_host_get_version (HwHost *host);

/**
 * hw_host_is_read_only:
 *
 * Such a process changes nothing in a project's database, not even what Howdah keeps there.
 *
 * Returns: whether all of this process is read-only, as under `howdah stdio --read-only`
 * Since: 1.2
 */
HW_API gboolean hw_host_is_read_only (HwHost *host);

/**
 * hw_host_allows_privileged_login:
 *
 * Unless it does, ask hw_connection_check_unprivileged() before you run SQL that a caller wrote.
 *
 * Returns: whether the operator gave `--allow-privileged-login`, or its setting
 * Since: 1.2
 */
HW_API gboolean hw_host_allows_privileged_login (HwHost *host);

/**
 * hw_host_tends_project:
 *
 * Ask before a task or a service connects to a project. A process that is fixed to one project
 * leaves all others alone, and a read-only one tends none.
 *
 * Returns: whether this process may work on the project without being called
 * Since: 1.2
 */
HW_API gboolean hw_host_tends_project (HwHost *host, const char *id);

/**
 * hw_host_get_interface:
 *
 * Names that begin with `howdah:` are the host's own, such as %HW_LIFECYCLE_INTERFACE.
 *
 * Returns: (transfer none) (nullable): what the host or a loaded plugin offers as @name in @version
 *   or later
 * Since: 1.0
 */
HW_API gconstpointer hw_host_get_interface (HwHost *host, const char *name, guint version);

/**
 * hw_host_find_project:
 *
 * Returns: (transfer full) (nullable): the project, as it was up to a second ago
 * Since: 1.1
 */
HW_API HwProject *hw_host_find_project (HwHost *host, const char *id, GCancellable *cancellable,
                                        GError **error);

/**
 * hw_host_read_project:
 *
 * Asks the store, for work that must not undo what another process has just done for a newer
 * status.
 *
 * Returns: (transfer full) (nullable): the project, as it is now
 * Since: 1.2
 */
HW_API HwProject *hw_host_read_project (HwHost *host, const char *id, GCancellable *cancellable,
                                        GError **error);

/**
 * hw_host_has_store:
 *
 * Returns: whether a store is configured or has been made, so that opening it would create nothing
 * Since: 1.0
 */
HW_API gboolean hw_host_has_store (HwHost *host);

/**
 * hw_host_connect_store:
 *
 * Opens the store on first need, with every loaded plugin's migrations applied. Release the
 * connection before any other call that needs the store.
 *
 * Returns: (transfer full) (nullable): a connection to the store
 * Since: 1.0
 */
HW_API HwConnection *hw_host_connect_store (HwHost *host, GCancellable *cancellable,
                                            GError **error);

/**
 * hw_host_query_store:
 *
 * Runs one statement that reads the store, on a connection of its own.
 *
 * Returns: (transfer full) (nullable): its rows
 * Since: 1.2
 */
HW_API HwResult *hw_host_query_store (HwHost *host, GCancellable *cancellable, const char *sql,
                                      gsize n_parameters, const char *const *parameters,
                                      GError **error);

/**
 * hw_host_write_store:
 *
 * Runs one statement that changes the store, in a transaction of its own.
 *
 * Returns: (transfer full) (nullable): its rows
 * Since: 1.2
 */
HW_API HwResult *hw_host_write_store (HwHost *host, GCancellable *cancellable, const char *sql,
                                      gsize n_parameters, const char *const *parameters,
                                      GError **error);

/**
 * hw_host_list_profiles:
 *
 * Returns: (transfer full): the names of the profiles, as an array with the default first
 * Since: 1.0
 */
HW_API HwJson *hw_host_list_profiles (HwHost *host);

/**
 * hw_host_administer:
 * @profile: one of hw_host_list_profiles()
 * @project: (nullable): one on that profile, whose database to enter
 *
 * No mask holds on this connection, and a project's role can change its database's search_path.
 *
 * Returns: (transfer full) (nullable): a connection as the profile's administrator
 * Since: 1.1
 */
HW_API HwConnection *hw_host_administer (HwHost *host, const char *profile,
                                         const HwProject *project, GCancellable *cancellable,
                                         GError **error);

/**
 * hw_host_seal:
 *
 * Returns: (transfer full) (nullable): @secret, encrypted under the home's key, as text to store
 * Since: 1.1
 */
HW_API char *hw_host_seal (HwHost *host, const char *secret, GError **error);

/**
 * hw_host_unseal:
 *
 * Returns: (transfer full) (nullable): what hw_host_seal() was given
 * Since: 1.1
 */
HW_API char *hw_host_unseal (HwHost *host, const char *sealed, GError **error);

/**
 * hw_host_list_projects:
 * @after: (nullable): the id after which to go on
 *
 * Returns: (transfer full) (element-type HwProject) (nullable): at most @limit projects, oldest
 *   first
 * Since: 1.0
 */
HW_API GPtrArray *hw_host_list_projects (HwHost *host, const char *after, guint limit,
                                         GCancellable *cancellable, GError **error);

/**
 * hw_host_wake:
 *
 * Resumes this process's calls that are in hw_call_wait() on @topic. It never blocks.
 *
 * Since: 1.1
 */
HW_API void hw_host_wake (HwHost *host, const char *topic);

/**
 * HwListing:
 *
 * What a client can list.
 *
 * Since: 1.1
 */
typedef enum {
  HW_LISTING_TOOLS,
  HW_LISTING_PROMPTS,
  HW_LISTING_RESOURCES,
} HwListing;

/**
 * hw_host_announce_listing:
 *
 * Tells this process's subscribed clients to list again. It never blocks. The host does so itself
 * when a caller's rights or a project's state change.
 *
 * Since: 1.1
 */
HW_API void hw_host_announce_listing (HwHost *host, HwListing listing);

/**
 * hw_host_announce_resource:
 *
 * Tells this process's clients that subscribed to @uri that it has changed. It never blocks.
 *
 * Since: 1.1
 */
HW_API void hw_host_announce_resource (HwHost *host, const char *uri);

/**
 * hw_host_dup_url:
 *
 * Says where people and clients reach this home's server. That is the configured address, unless
 * servers are running only elsewhere.
 *
 * Returns: (transfer full) (nullable): the URL, without a slash at its end
 * Since: 1.2
 */
HW_API char *hw_host_dup_url (HwHost *host, GError **error);

/**
 * HwAuditRecord:
 * @action: what was done, such as "token revoke"; never a secret or a row's value
 * @subject: (nullable): the id or name of what it was done to
 * @caller: (nullable): who did it; NULL for whoever runs this thread's command
 * @project_id: (nullable): the project that it concerns
 * @outcome: (nullable): NULL for "succeeded"
 * @code: (nullable): an error's code
 *
 * This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const char *action;
  const char *subject;
  const char *caller;
  const char *project_id;
  const char *outcome;
  const char *code;
} HwAuditRecord;

/**
 * hw_host_audit:
 *
 * Adds a change that no tool made to the audit trail. The host records the calls of tools itself.
 *
 * Since: 1.2
 */
HW_API void hw_host_audit (HwHost *host, const HwAuditRecord *record);

G_END_DECLS
