/* Runs PostgreSQL's programs, under another account when Howdah is root. */
#pragma once

#include <howdah/howdah.h>
#include <sys/types.h>

typedef struct {
  uid_t user;
  gid_t group;
} HwAccount;

/* The current user; for root, the system account howdah-postgres, which it adds if need be. */
gboolean hw_account_choose (HwAccount *account, GError **error);
/* Whether the account can enter or execute @path. */
gboolean hw_account_can_reach (const HwAccount *account, const char *path);

/* Runs @argv, with no shell and no inherited descriptor, and waits for it. With an @account the
 * environment is a clean one. Returns its output; on failure the error holds the end of that. */
char *hw_process_run (const HwAccount *account, const char *folder, const char *const *argv,
                      GError **error);
/* The last lines of @text, for an error message. */
char *hw_process_dup_tail (const char *text);
