/* What a deployment gets unless it says otherwise. */
#pragma once

#include <glib.h>

/* The features that are on unless the deployment says otherwise. */
GStrv hw_loader_list_defaults (gboolean serving);
/* A token may name these before the feature that uses them is enabled. */
GStrv hw_loader_list_contract_scopes (void);
