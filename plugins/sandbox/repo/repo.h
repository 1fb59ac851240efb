/* Repositories on this machine, and the commands that run in them. For a caller that came over
 * HTTP, the operator's account does everything: reading, writing and running. */
#pragma once

#include "lifecycle/lifecycle.h"

#define PROJECT_FILE ".pgsandbox/project.json"

/* repository.c */

typedef struct {
  char *path;
  const Account *account; /* NULL for this process's own */
  HwJson *settings;       /* of PROJECT_FILE, or an empty object */
} Repository;

gboolean configure_repositories (State *state, GError **error);
/* The one that the argument repoPath names. */
gboolean repository_open (Repository *repository, const Job *job, GError **error);
void repository_clear (Repository *repository);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Repository, repository_clear)
/* The text of a small file, or NULL with errno set. */
char *repository_read (const Repository *repository, const char *name);
gboolean repository_save_settings (const Repository *repository, GError **error);

/* tools.c */

typedef struct {
  const char *key; /* in PROJECT_FILE */
  const char *missing_code;
} CommandKind;

extern const CommandKind migration_command, seed_command;

/* Opens the repository, and returns the argument `command`, or else the one that it has recorded.
 */
const HwJson *choose_command (const Job *job, Repository *repository, const CommandKind *kind,
                              GError **error);

/* version.c */

/* Returns the major version that the call or the repository asks for, or 0. @source gets which. */
guint find_wanted_version (const Job *job, const Repository *repository, const char **source);

/* checks.c */

gboolean check_command (const HwJson *command, GError **error);
/* The arguments of run_repo_command that shape its input and output. */
gboolean check_run_options (const Job *job, GError **error);
gboolean check_variable_name (const char *name, GError **error);

/* command.c */

/* Sets the contract's RUN in the job's result. Fails with @failure_code unless the command
 * succeeds. */
gboolean run_command (Job *job, const Repository *repository, const Sandbox *sandbox,
                      const HwJson *command, const char *failure_code, GError **error);

/* output.c */

#define MAX_OUTPUT_BYTES 8000

/* Sets stdout and stderr, as the arguments ask. @secrets ends with NULL. */
void show_output (Job *job, const HwProgram *program, const char *const *secrets);
