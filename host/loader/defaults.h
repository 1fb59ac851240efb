/* What a deployment gets unless it says otherwise. */
#pragma once

#include <glib.h>

/* The features that are on unless the deployment says otherwise. */
GStrv hw_loader_list_defaults (gboolean serving);
/* The same on the database of --database-url-env, where FEATURE:TOOL stands for a single tool. It
 * includes what the features @also, which may be NULL, need of others. */
GStrv hw_loader_list_guest_defaults (const char *const *also);
/* The bundled feature that has @tool, loaded or not, or NULL. */
char *hw_loader_dup_feature_of (const char *tool);
/* A token may name these before the feature that uses them is enabled. */
GStrv hw_loader_list_contract_scopes (void);
