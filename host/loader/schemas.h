/* Turns the schemas in a manifest into those that are enforced and those that are listed. */
#pragma once

#include "private/extension-private.h"

/* Replaces each {"$fragment": NAME} under @schema with the plugin's fragments/NAME.json, or for
 * "howdah:NAME" the SDK's. Members beside the reference override the fragment's. */
gboolean hw_schemas_inline_fragments (HwPlugin *plugin, HwJson *schema, GError **error);
/* Refuses what real clients refuse in an input schema, and closes its objects. */
gboolean hw_schemas_make_portable (HwJson *schema, GError **error);
/* A copy for tools/list, without repeated descriptions or `additionalProperties: true`, and if
 * @lenient without false. */
HwJson *hw_schemas_copy_for_listing (const HwJson *schema, gboolean lenient);
/* Adds one of the host's own properties, from data/additions.json. */
void hw_schemas_add_property (HwJson *schema, const char *name, gboolean required);
const HwJson *hw_schemas_get_addition (const char *name);
const HwSchema *hw_schemas_get_manifest_schema (HwListing listing);
const HwSchema *hw_schemas_get_envelope_schema (void);
