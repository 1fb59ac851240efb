/* Where a deployment keeps its files. */
#pragma once

#include <howdah/howdah.h>

#define HW_HOME_ID_FILE "home.id"
#define HW_MASKS_FILE "masks.json"

typedef struct {
  char *config_file;
  char *state_folder;
  char *cache_folder; /* shared by every home of this user */
} HwHome;

/* @folder is NULL for HOWDAH_HOME, or failing that the XDG or system folders. Creates nothing. */
HwHome *hw_home_new (const char *folder);
void hw_home_free (HwHome *home);
/* Returns the path of a file in the state folder, which it creates first. */
char *hw_home_prepare_file (const HwHome *home, const char *name, GError **error);

/* Fails with errno's text and FALSE. @action is translated and has one %s for @path. */
gboolean hw_fail_file (GError **error, const char *action, const char *path);

/* An exclusive lock on a file, between processes and between threads. */
typedef struct HwFileLock HwFileLock;

HwFileLock *hw_file_lock (const char *path, GError **error);
void hw_file_unlock (HwFileLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFileLock, hw_file_unlock)
