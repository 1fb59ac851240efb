/* The runner of durable operations, as the server sees it. Plugins reach it through the SDK. */
#pragma once

#include "base/config.h"
#include "loader/registry.h"
#include "private/operation-private.h"
#include "store/directory.h"
#include "store/store.h"

/* Reads [operations], and gives @host its operations. It wakes waiting calls through @host too.
 * Until it serves, it runs only what this process asks for. */
HwOperations *hw_operations_new (HwHost *host, const HwConfig *config, HwStore *store,
                                 HwDirectory *directory, const HwRegistry *registry,
                                 GError **error);
/* From now on, takes up any operation within its reach whose kind is loaded. */
void hw_operations_serve (HwOperations *operations);
/* Claims nothing more, and asks what is running to hand itself back. */
void hw_operations_wind_down (HwOperations *operations);
gboolean hw_operations_is_idle (HwOperations *operations);
/* As hw_person_list_operations(). @reach holds the ids of the projects that count, or is NULL. */
HwJson *hw_operations_list_latest (HwOperations *operations, const HwJson *reach,
                                   const char *project_id, guint limit, GCancellable *cancellable,
                                   GError **error);
/* In the transaction that follows a restore: fails the operations that must not go on.
 * @restored_profile is NULL if the store was not in the backup. */
gboolean hw_operations_rewind (HwConnection *store, const char *restored_profile, GError **error);
/* Lets a command's own operations finish, winds down, and joins every thread. */
void hw_operations_close (HwOperations *operations);
void hw_operations_free (HwOperations *operations);
