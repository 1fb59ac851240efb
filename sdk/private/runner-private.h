/* The life of the runner of durable operations, which the host drives. */
#pragma once

#include "private/extension-private.h"

/* Reads [operations]. It borrows its arguments; @plugins may still grow. Until it serves, it runs
 * only what this process asks for. */
HW_API HwOperations *hw_operations_new (HwHost *host, const GPtrArray *plugins,
                                        const char *store_profile, GError **error);
/* From now on, takes up any operation within its reach whose kind is loaded. */
HW_API void hw_operations_serve (HwOperations *operations);
/* Claims nothing more, and asks what is running to hand itself back. */
HW_API void hw_operations_wind_down (HwOperations *operations);
HW_API gboolean hw_operations_is_idle (HwOperations *operations);
/* As hw_person_list_operations(). @reach holds the ids of the projects that count, or is NULL. */
HW_API HwJson *hw_operations_list_latest (HwOperations *operations, const HwJson *reach,
                                          const char *project_id, guint limit,
                                          GCancellable *cancellable, GError **error);
/* In the transaction that follows a restore: fails the operations that must not go on.
 * @restored_profile is NULL if the store was not in the backup. */
HW_API gboolean hw_operations_rewind (HwConnection *store, const char *restored_profile,
                                      GError **error);
/* Lets a command's own operations finish, winds down, and joins every thread. */
HW_API void hw_operations_close (HwOperations *operations);
HW_API void hw_operations_free (HwOperations *operations);
