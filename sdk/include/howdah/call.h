/* One call of a tool, as its handler sees it. By then the host has checked access and arguments,
 * filled in defaults and obtained any confirmation. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_call_get_host:
 *
 * Returns: (transfer none): the host
 * Since: 1.0
 */
HW_API HwHost *hw_call_get_host (HwCall *call);

/**
 * hw_call_get_plugin:
 *
 * Returns: (transfer none): the plugin that owns the tool
 * Since: 1.0
 */
HW_API HwPlugin *hw_call_get_plugin (HwCall *call);

/**
 * hw_call_get_tool_name:
 *
 * Returns: (transfer none): the tool's name
 * Since: 1.0
 */
HW_API const char *hw_call_get_tool_name (HwCall *call);

/**
 * hw_call_get_cancellable:
 *
 * Returns: (transfer none): cancelled when the client gives up or the host stops
 * Since: 1.0
 */
HW_API GCancellable *hw_call_get_cancellable (HwCall *call);

/**
 * hw_call_describe_caller:
 *
 * Returns: (transfer full): `{id, name, role, scopes[], targeting_mode, project_id?, read_only,
 *   features[]}`
 * Since: 1.0
 */
HW_API HwJson *hw_call_describe_caller (HwCall *call);

/**
 * hw_call_get_remote_caller:
 *
 * Over HTTP, the id of the member behind the token, or else that of the token.
 *
 * Returns: (transfer none) (nullable): NULL if the caller started this process, and so has its
 *   rights on this machine anyway
 * Since: 1.1
 */
HW_API const char *hw_call_get_remote_caller (HwCall *call);

/**
 * hw_call_find_project:
 *
 * For a tool whose target is not `project`. It checks neither scopes nor the project's status.
 *
 * Returns: (transfer full) (nullable): the project, if the caller and its connection may reach it
 * Since: 1.1
 */
HW_API HwProject *hw_call_find_project (HwCall *call, const char *id, GError **error);

/**
 * hw_call_require_scope:
 *
 * For a tool whose scope depends on its arguments, and whose manifest has `anyScopes`.
 *
 * Returns: whether the caller has @scope
 * Since: 1.1
 */
HW_API gboolean hw_call_require_scope (HwCall *call, const char *scope, GError **error);

/**
 * hw_call_get_arguments:
 *
 * Returns: (transfer none): the arguments, without `project_id` and `confirmation`
 * Since: 1.0
 */
HW_API const HwJson *hw_call_get_arguments (HwCall *call);

/**
 * hw_call_get:
 *
 * Returns: (transfer none) (nullable): one argument
 * Since: 1.0
 */
HW_API const HwJson *hw_call_get (HwCall *call, const char *name);

/**
 * hw_call_get_string:
 *
 * Returns: (transfer none) (nullable): a string argument
 * Since: 1.0
 */
HW_API const char *hw_call_get_string (HwCall *call, const char *name);

/**
 * hw_call_get_integer:
 *
 * Returns: an integer argument, or 0 if it is absent
 * Since: 1.0
 */
HW_API gint64 hw_call_get_integer (HwCall *call, const char *name);

/**
 * hw_call_get_boolean:
 *
 * Returns: whether a boolean argument is true
 * Since: 1.0
 */
HW_API gboolean hw_call_get_boolean (HwCall *call, const char *name);

/**
 * hw_call_get_result:
 *
 * Returns: (transfer none): the object that the handler fills in
 * Since: 1.0
 */
HW_API HwJson *hw_call_get_result (HwCall *call);

/**
 * hw_call_get_page_bytes:
 *
 * Returns: the size at which a page of results ends
 * Since: 1.0
 */
HW_API gsize hw_call_get_page_bytes (HwCall *call);

/**
 * hw_call_get_project:
 *
 * Returns: (transfer none) (nullable): the project, for a tool whose target is `project`
 * Since: 1.0
 */
HW_API const HwProject *hw_call_get_project (HwCall *call);

/**
 * hw_call_get_connection:
 *
 * Connects on first use. The host releases the connection when the handler returns, and rolls back
 * what was not committed.
 *
 * Returns: (transfer none) (nullable): a connection to the call's project
 * Since: 1.0
 */
HW_API HwConnection *hw_call_get_connection (HwCall *call, GError **error);

/**
 * hw_call_query:
 * @file: a file in the plugin's `sql` folder
 *
 * Runs a statement in the call's project. A line `-- args: a, b` in the file binds those arguments
 * to $1 and $2; arrays and objects go as JSON.
 *
 * Returns: (transfer full) (nullable): all its rows
 * Since: 1.0
 */
HW_API HwResult *hw_call_query (HwCall *call, const char *file, GError **error);

/**
 * hw_call_page_query:
 * @sql: a statement with `OFFSET $1 LIMIT $2`; @parameters follow as $3 and so on
 *
 * For rankings, which have no key to go on from. Sets the result's @key to one page of objects, as
 * hw_result_get_object() gives them, by the call's `limit` and `cursor`, as hw_page_finish() does.
 *
 * Returns: whether the statement succeeded
 * Since: 1.1
 */
HW_API gboolean hw_call_page_query (HwCall *call, HwConnection *connection, const char *sql,
                                    gsize n_parameters, const char *const *parameters,
                                    const char *key, GError **error);

/**
 * hw_call_list_projects:
 *
 * Like hw_host_list_projects(), without those that the caller may not see.
 *
 * Returns: (transfer full) (element-type HwProject) (nullable): at most @limit projects
 * Since: 1.1
 */
HW_API GPtrArray *hw_call_list_projects (HwCall *call, const char *after, guint limit,
                                         GError **error);

/**
 * hw_call_count_projects:
 *
 * Returns: the number of projects that the caller may see, or -1 with @error set
 * Since: 1.1
 */
HW_API gint64 hw_call_count_projects (HwCall *call, GError **error);

G_END_DECLS
