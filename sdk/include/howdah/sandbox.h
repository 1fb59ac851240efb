/* The interface "sandbox", which the plugin of that name offers to the others. It checks no scope.
 */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_SANDBOX_INTERFACE "sandbox"

/* A throwaway copy of a project, without its masked values. */
typedef struct HwClone HwClone;

/**
 * HwSandboxInterface:
 * @open_clone: copies @project, within ten minutes, and appends to the array @warnings what
 * differs.
 *   @cancellable must outlive the clone.
 * @close_clone: deletes it; if the process dies first, the next cleanup does
 * @connect: a connection as its owner, who is no superuser
 * @digest: its schema as it has been committed
 * @compare: sets in @result what the tool schema_diff says of two digests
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
};

G_END_DECLS
