/* What members and tokens may do, for a plugin that manages them or keeps things on their behalf.
 * The host offers this as an interface, whose functions block. A `caller` is named as
 * hw_call_get_remote_caller() names it, so NULL is the user who started the process. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_RIGHTS_INTERFACE:
 *
 * The name to give to hw_host_get_interface(). The host always offers version 1.
 *
 * Since: 1.2
 */
#define HW_RIGHTS_INTERFACE "howdah:rights"

/**
 * HwRightsInterface:
 * @forget_cached: Drops what the host has cached about tokens and members. Call it after changing
 *   them in the store. With `everywhere`, it waits for a second, until every other process has
 *   forgotten them too.
 * @list_scopes: Returns an array of the scopes that a token may have: those of the contract, then
 *   those of the other loaded tools.
 * @resolve_project: Returns the id of the project that a person has named, whoever may reach it.
 * @find_project_for: Does as hw_call_find_project(), by the rights that `caller` has at this
 *   moment. A member who was removed and a token that was revoked reach no project.
 * @list_called_projects: Asks the audit trail which projects `caller` may have worked on through
 *   `tool`, which must be one that writes, by the time `before` in ISO 8601. It returns an array of
 *   ids, also of deleted projects. A call that failed counts for none. One that named no project,
 *   on a connection that was fixed to none, counts for every project of its time.
 * @unseal_approval: Takes a proposal that waits for a person, with the `tool`, `project_id`,
 *   `project_name` and `particulars` that the store has for it. It replaces `particulars` with the
 *   `summary`, `arguments` and `preview` that are sealed in it. The summary is safe to print, and a
 *   preview that is older than one of the masks is withheld.
 *
 * You own what a function returns, and NULL or FALSE means that the error is set. Later versions
 * add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  void (*forget_cached) (HwHost *host, gboolean everywhere);
  HwJson *(*list_scopes) (HwHost *host);
  char *(*resolve_project) (HwHost *host, const char *id_or_name, GError **error);
  HwProject *(*find_project_for) (HwHost *host, const char *caller, const char *id,
                                  GCancellable *cancellable, GError **error);
  HwJson *(*list_called_projects) (HwHost *host, const char *caller, const char *tool,
                                   const char *before, GCancellable *cancellable, GError **error);
  gboolean (*unseal_approval) (HwHost *host, HwJson *approval, GError **error);
} HwRightsInterface;

G_END_DECLS
