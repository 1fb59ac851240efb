/* Finds plugins on disk, and opens them. */
#pragma once

#include "private/extension-private.h"

/* The names of the plugins that could be loaded, sorted. Opens none of them. */
GStrv hw_loader_list_available (void);
/* The features that are on unless the deployment says otherwise. */
GStrv hw_loader_list_defaults (gboolean serving);
/* A token may name these before the feature that uses them is enabled. */
GStrv hw_loader_list_contract_scopes (void);
/* The file that @name would be loaded from, or NULL. */
char *hw_loader_find (const char *name);
/* Opens the file and checks its descriptor. The plugin's init has not run. */
HwPlugin *hw_loader_open (HwHost *host, const char *name, const char *path, GError **error);
