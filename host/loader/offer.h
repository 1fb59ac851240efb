/* Prompts and resources. */
#pragma once

#include "loader/tool.h"

/* The folder of a plugin's resource that has such manifests, and the member of MCP's list. */
const char *hw_listing_get_name (HwListing listing);
HwTool *hw_offer_load (HwPlugin *plugin, HwListing listing, const char *file, GError **error);
/* A resource's URI, or its template. */
const char *hw_offer_get_uri (const HwTool *resource);
gboolean hw_offer_is_template (const HwTool *resource);
