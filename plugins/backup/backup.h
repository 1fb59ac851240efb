/* A backup is a folder: the home's own files, a physical copy of each managed server, and a record.
 *
 * Physical, because change feeds, graphs and operations hold transaction ids, which no dump keeps.
 * The record is written last, so a folder without one is not a backup. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/managed.h>

#include <glib/gi18n-lib.h>

#define BACKUP_FORMAT 1
#define RECORD_FILE "backup.json"
#define CONFIG_FILE "howdah.conf"
#define KEY_FILE "secret.key"
#define CODE_INVALID "BACKUP_INVALID"

/* One run of either command. */
typedef struct {
  HwCommand *command;
  GCancellable *cancellable;
  HwHost *host;
  const HwManagedInterface *managed; /* NULL if that plugin is left out */
  const char *state_folder;          /* of the home */
  const char *config_file;           /* of the home */
  const char *folder;                /* of the backup */
} Backup;

/* backup.c */
gboolean make_backup (const Backup *backup, GError **error);

/* restore.c */
gboolean restore_backup (const Backup *backup, GError **error);

/* files.c */

/* Where in the backup the server of @slot is. */
char *dup_server_folder (const Backup *backup, guint slot);
/* Does nothing if there is nothing at @source. A folder is merged into @target. */
gboolean copy_files (const char *source, const char *target, GError **error);
/* The key, and what else a state folder has that is worth keeping. */
gboolean copy_state (const char *from, const char *into, GError **error);
gboolean write_durably (const char *path, const char *text, GError **error);

/* programs.c */

/* One of PostgreSQL's programs of that version. */
HwProgram *find_postgres_program (const Backup *backup, guint major, const char *name,
                                  GError **error);
gboolean run_postgres_program (const Backup *backup, HwProgram *program, GError **error);
/* Runs one of the system's programs, such as cp. */
gboolean run_utility (const char *const *argv, GError **error);
