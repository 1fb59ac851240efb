/* Finds plugins on disk, and opens them. */
#pragma once

#include "loader/defaults.h"
#include "private/extension-private.h"

/* The names of the plugins that could be loaded, sorted. Opens none of them. */
GStrv hw_loader_list_available (void);
/* Whether @name is a folder of SQL. Reads none of its files. */
gboolean hw_loader_is_sql_plugin (const char *name);
char *hw_loader_dup_bundled_folder (void);
/* The file that @name would be loaded from, or NULL. */
char *hw_loader_find (const char *name);
/* Opens the file and checks its descriptor. The plugin's init has not run. */
HwPlugin *hw_loader_open (HwHost *host, const char *name, const char *path, GError **error);
