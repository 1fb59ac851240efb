/* A connection to PostgreSQL, lent by a pool. Every function blocks, so call them on a worker;
 * the call's cancellation ends the running statement. Outside a transaction that was begun with
 * HW_ACCESS_WRITE, PostgreSQL holds every statement to read-only. Nothing may rely on the
 * session: a pooler may sit in between. On a project with masks, see mask.h. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/* Expands to the count and the array that hw_connection_query() takes. NULL is SQL NULL. */
#define HW_PARAMETERS(...)                                                                         \
  G_N_ELEMENTS (((const char *const[]){ __VA_ARGS__ })), ((const char *const[]){ __VA_ARGS__ })
#define HW_NO_PARAMETERS 0, NULL

/**
 * HwAccess:
 * @HW_ACCESS_READ: read-only; each statement sees the latest commits
 * @HW_ACCESS_SNAPSHOT: read-only; all statements see one snapshot
 * @HW_ACCESS_WRITE: read committed, unless the database's own default is read-only
 *
 * Since: 1.0
 */
typedef enum {
  HW_ACCESS_READ,
  HW_ACCESS_SNAPSHOT,
  HW_ACCESS_WRITE,
} HwAccess;

/**
 * HwRowFunc:
 * @result: valid during the call
 * @row: the row of @result to look at
 *
 * Returns: TRUE for the next row, FALSE to discard the rest
 * Since: 1.0
 */
typedef gboolean (*HwRowFunc) (const HwResult *result, guint row, gpointer data);

/**
 * hw_connection_release:
 * @connection: (transfer full) (nullable): a connection
 *
 * Rolls back an open transaction and returns the connection to its pool.
 *
 * Since: 1.0
 */
HW_API void hw_connection_release (HwConnection *connection);

/**
 * hw_connection_set_timeouts:
 * @statement_milliseconds: the limit for each statement, or 0 for none
 * @lock_milliseconds: the limit for each wait on a lock, or 0 for none
 *
 * Sets the limits for the transactions that follow, until the connection is released. A lower
 * limit of the role's own still holds.
 *
 * Since: 1.0
 */
HW_API void hw_connection_set_timeouts (HwConnection *connection, guint statement_milliseconds,
                                        guint lock_milliseconds);

/**
 * hw_connection_query:
 * @sql: one statement of fixed text, which the connection may keep prepared
 *
 * Returns: (transfer full) (nullable): all its rows
 * Since: 1.0
 */
HW_API HwResult *hw_connection_query (HwConnection *connection, const char *sql, gsize n_parameters,
                                      const char *const *parameters, GError **error);

/**
 * hw_connection_write:
 *
 * Like hw_connection_query() for a statement that writes: it joins the open transaction, or else
 * commits in one of its own.
 *
 * Returns: (transfer full) (nullable): all its rows
 * Since: 1.0
 */
HW_API HwResult *hw_connection_write (HwConnection *connection, const char *sql, gsize n_parameters,
                                      const char *const *parameters, GError **error);

/**
 * hw_connection_run:
 *
 * Returns: (transfer full) (nullable): all the rows of one generated statement
 * Since: 1.0
 */
HW_API HwResult *hw_connection_run (HwConnection *connection, const HwQuery *query, GError **error);

/**
 * hw_connection_stream:
 *
 * Runs one statement and hands its rows to @func as they arrive, so that memory stays bounded.
 *
 * Returns: whether the statement succeeded
 * Since: 1.0
 */
HW_API gboolean hw_connection_stream (HwConnection *connection, const HwQuery *query,
                                      HwRowFunc func, gpointer data, GError **error);

/**
 * hw_connection_execute:
 * @format: one statement, as for hw_query_append()
 *
 * Returns: whether it succeeded
 * Since: 1.0
 */
HW_API gboolean hw_connection_execute (HwConnection *connection, GError **error, const char *format,
                                       ...);

/**
 * hw_connection_execute_alone:
 * @format: one statement without parameters, as for hw_query_append()
 *
 * Runs what cannot run in a transaction, such as CREATE DATABASE, with no time limit.
 *
 * Returns: whether it succeeded
 * Since: 1.0
 */
HW_API gboolean hw_connection_execute_alone (HwConnection *connection, GError **error,
                                             const char *format, ...);

/**
 * hw_connection_begin:
 *
 * Returns: whether a transaction began
 * Since: 1.0
 */
HW_API gboolean hw_connection_begin (HwConnection *connection, HwAccess access, GError **error);

/**
 * hw_connection_commit:
 *
 * Fails with %HW_CODE_AMBIGUOUS if the link broke while the commit was under way.
 *
 * Returns: whether the transaction is known to have committed
 * Since: 1.0
 */
HW_API gboolean hw_connection_commit (HwConnection *connection, GError **error);

/**
 * hw_connection_rollback:
 *
 * Ends the open transaction, if there is one.
 *
 * Since: 1.0
 */
HW_API void hw_connection_rollback (HwConnection *connection);

/**
 * hw_connection_migrate:
 * @component: the name under which the database records the version, such as the plugin's
 * @folder: a folder of @resource that holds `0001-name.sql`, `0002-name.sql` and so on
 *
 * Creates the schema `howdah` if need be, and applies the scripts that this database lacks, all in
 * one transaction. A database that a newer release migrated is refused and left as it is. So is
 * one with a publication that would pick up what the scripts make; see publication.h.
 *
 * Returns: whether the database is now current
 * Since: 1.0
 */
HW_API gboolean hw_connection_migrate (HwConnection *connection, const char *component,
                                       GResource *resource, const char *folder, GError **error);

/**
 * hw_connection_has_row:
 * @parameter: bound to $1
 * @found: (out): whether the statement returned any row
 *
 * Returns: whether the statement succeeded
 * Since: 1.1
 */
HW_API gboolean hw_connection_has_row (HwConnection *connection, const char *sql,
                                       const char *parameter, gboolean *found, GError **error);

/**
 * hw_connection_ensure_database:
 * @owner: (nullable): NULL for the administrator
 *
 * Makes a database unless it is there, and closes it to other roles. Several may do so at once.
 *
 * Returns: whether it is there and closed
 * Since: 1.1
 */
HW_API gboolean hw_connection_ensure_database (HwConnection *admin, const char *name,
                                               const char *owner, GError **error);

/**
 * hw_connection_join_role:
 *
 * An administrator who is no superuser must be a member of a role in order to give it a database,
 * or to see its sessions. The statement names the administrator, since `TO CURRENT_USER` crashes
 * some hosted servers.
 *
 * Returns: whether the connection's own role was made a member of @role, in the open transaction
 * Since: 1.2
 */
HW_API gboolean hw_connection_join_role (HwConnection *admin, const char *role, GError **error);

/**
 * hw_connection_check_unprivileged:
 * @access: what the SQL will be allowed to do, since some rights matter only to SQL that writes
 *
 * Fails with %HW_CODE_PRIVILEGED_LOGIN if the login, or a role that it can become, can reach beyond
 * its database: the server's files and programs, or other databases. The message says how, and the
 * hint names the option that hw_host_allows_privileged_login() reports. Owning the database is no
 * such privilege.
 *
 * Returns: whether the login is known to be confined to its database
 * Since: 1.2
 */
HW_API gboolean hw_connection_check_unprivileged (HwConnection *connection, HwAccess access,
                                                  GError **error);

/**
 * hw_password_new:
 *
 * Returns: (transfer full): a random password for a role, of letters and digits
 * Since: 1.1
 */
HW_API char *hw_password_new (void);

/**
 * hw_connection_hash_password:
 *
 * Returns: (transfer full) (nullable): a verifier for CREATE ROLE, so that the password itself
 *   reaches no server log
 * Since: 1.1
 */
HW_API char *hw_connection_hash_password (HwConnection *connection, const char *role,
                                          const char *password, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConnection, hw_connection_release)

G_END_DECLS
