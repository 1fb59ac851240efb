/* Where a deployment keeps its files. */
#pragma once

#include <howdah/howdah.h>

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
