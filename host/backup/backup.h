/* A backup is a folder: the home's own files, a physical copy of each managed server, and a record.
 *
 * Physical, because change feeds, graphs and operations hold transaction ids, which no dump keeps.
 * The record is written last, so a folder without one is not a backup. */
#pragma once

#include "doors/cli/cli.h"
#include "postgres/cluster.h"

#define HW_BACKUP_FORMAT 1
#define HW_BACKUP_RECORD "backup.json"
#define HW_BACKUP_CONFIG "howdah.conf"
#define HW_CODE_BACKUP "BACKUP_INVALID"

gboolean hw_backup_make (HwCommand *command, GError **error);
gboolean hw_backup_restore (HwCommand *command, GError **error);

/* Where in a backup the server of @slot is. */
char *hw_backup_dup_server_folder (const char *backup, guint slot);
/* Does nothing if there is nothing at @source. A folder is merged into @target. */
gboolean hw_backup_copy (const char *source, const char *target, GError **error);
/* The key, and what else a state folder has that is worth keeping. */
gboolean hw_backup_copy_state (const char *from, const char *into, GError **error);
void hw_backup_remove (const char *path);
/* One of PostgreSQL's programs of that version. */
HwProgram *hw_backup_find_program (HwServer *server, guint major, const char *name, GError **error);
gboolean hw_backup_run (HwProgram *program, GCancellable *cancellable, GError **error);
