/* Callers outside a call, for a plugin that keeps things on their behalf. A caller is named as
 * hw_call_get_remote_caller() names it, so NULL is the user who started the process. These block.
 */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_host_find_project_for:
 * @caller: (nullable): a member's or a token's id
 *
 * Like hw_call_find_project(), by the rights that @caller has at this moment. A member who was
 * removed and a token that was revoked reach no project.
 *
 * Returns: (transfer full) (nullable): the project, or NULL with `PROJECT_NOT_FOUND`
 * Since: 1.2
 */
HW_API HwProject *hw_host_find_project_for (HwHost *host, const char *caller, const char *id,
                                            GCancellable *cancellable, GError **error);

/**
 * hw_host_list_called_projects:
 * @caller: (nullable): a member's or a token's id
 * @tool: one that writes, since the audit trail has no others
 * @before: a time, in ISO 8601
 *
 * Asks the audit trail which projects the calls of @tool that @caller had made by then may have
 * worked on. One that failed counts for none. One that named no project, on a connection that was
 * fixed to none, counts for every project of its time.
 *
 * Returns: (transfer full) (nullable): an array of ids, also of projects that have been deleted
 * Since: 1.2
 */
HW_API HwJson *hw_host_list_called_projects (HwHost *host, const char *caller, const char *tool,
                                             const char *before, GCancellable *cancellable,
                                             GError **error);

G_END_DECLS
