/* Runs programs, under another account when Howdah is root. */
#pragma once

#include "managed.h"

typedef struct {
  uid_t user;
  gid_t group;
} Account;

/* The current user; for root, the system account howdah-postgres, which it adds if need be. */
gboolean account_choose (Account *account, GError **error);
/* Whether the account can enter or execute @path. */
gboolean account_can_reach (const Account *account, const char *path);

/* Runs @argv in @folder as @account, with a clean environment. */
gboolean process_run_as (const Account *account, const char *folder, const char *const *argv,
                         GError **error);
/* Runs @argv with this process's account and environment. @output may be NULL. */
gboolean process_run (const char *const *argv, char **output, GCancellable *cancellable,
                      GError **error);
gboolean remove_folder (const char *path, GError **error);
/* The last lines of @text, for an error message. */
char *dup_last_lines (const char *text);
