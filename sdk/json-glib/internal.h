#pragma once

#include "howdah-json-glib.h"

/* Like hw_json_to_node(), for a node that Howdah will read again and json-glib will never print. So
 * a fraction such as 19.99 stays a number, as a tool's argument must. */
JsonNode *hw_json_to_argument_node (const HwJson *value, GError **error);
