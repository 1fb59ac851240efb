/* The interface "sandbox", which the plugin of that name offers to the others. It checks no scope.
 */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_SANDBOX_INTERFACE "sandbox"

/**
 * HW_CODE_CLONE_PARTIAL:
 *
 * The project's role cannot read all of its tables and rows.
 *
 * Since: 1.2
 */
#define HW_CODE_CLONE_PARTIAL "CLONE_PARTIAL"

/**
 * HW_CODE_VERSION_UNAVAILABLE:
 *
 * No server of that major version of PostgreSQL can be had.
 *
 * Since: 1.2
 */
#define HW_CODE_VERSION_UNAVAILABLE "POSTGRES_VERSION_UNAVAILABLE"

/**
 * HwClone:
 *
 * A throwaway copy of a project, without its masked values.
 *
 * Since: 1.1
 */
typedef struct HwClone HwClone;

/**
 * HwCloneFlags:
 * @HW_CLONE_DEFAULT: prefer the project's major version of PostgreSQL, and fail with
 *   %HW_CODE_CLONE_PARTIAL if its role cannot read all of its tables and rows
 * @HW_CLONE_ACCEPT_PARTIAL: copy what that role can read
 * @HW_CLONE_SAME_VERSION: fail with %HW_CODE_VERSION_UNAVAILABLE rather than use another version
 *
 * Since: 1.2
 */
typedef enum {
  HW_CLONE_DEFAULT = 0,
  HW_CLONE_ACCEPT_PARTIAL = 1 << 0,
  HW_CLONE_SAME_VERSION = 1 << 1,
} HwCloneFlags;

/**
 * HwSandboxInterface:
 * @open_clone: copies @project, within ten minutes, and appends to the array @warnings what
 * differs.
 *   @cancellable must outlive the clone.
 * @close_clone: deletes it; if the process dies first, the next cleanup does
 * @connect: a connection as its owner, who is no superuser
 * @digest: its schema as it has been committed
 * @compare: sets in @result what the tool schema_diff says of two digests
 * @preview: from version 2, for a tool's check. It makes and starts nothing, and returns
 *   `{postgres_version, size_bytes, partial, gaps?, caveat?}`, or fails as @open_with would.
 *   `gaps` has `{table, reason, columns?}` for what the clone would lack, by a mask or otherwise,
 *   and `caveat` says the same in sentences.
 * @open_with: from version 2. Like @open_clone, and sets `warnings`, `postgres_version`, `partial`
 *   and any `gaps` in the object @report.
 *
 * All block. Later versions add members at the end.
 *
 * Since: 1.1
 */
typedef struct HwSandboxInterface HwSandboxInterface;
struct HwSandboxInterface {
  HwClone *(*open_clone) (const HwSandboxInterface *self, const HwProject *project,
                          HwJson *warnings, GCancellable *cancellable, GError **error);
  void (*close_clone) (HwClone *clone);
  HwConnection *(*connect) (HwClone *clone, GError **error);
  HwJson *(*digest) (HwClone *clone, GError **error);
  void (*compare) (const HwJson *before, const HwJson *after, HwJson *result);
  HwJson *(*preview) (const HwSandboxInterface *self, const HwProject *project, HwCloneFlags flags,
                      GCancellable *cancellable, GError **error);
  HwClone *(*open_with) (const HwSandboxInterface *self, const HwProject *project,
                         HwCloneFlags flags, HwJson *report, GCancellable *cancellable,
                         GError **error);
};

G_END_DECLS
