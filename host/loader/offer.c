/* Prompts and resources. Each becomes a tool that reads, takes strings and gives content, so that
 * one catalog and one pipeline guard all three. */
#include "loader/offer.h"
#include "loader/schemas.h"
#include "loader/uri.h"

const char *
hw_listing_get_name (HwListing listing)
{
  return (const char *[]){ "tools", "prompts", "resources" }[listing];
}

static void
add_argument (HwJson *schema, const char *name, gboolean required)
{
  hw_json_set_string (hw_json_set_object (hw_json_edit (schema, "properties"), name), "type",
                      "string");
  if (required)
    hw_json_append_string (hw_json_edit (schema, "required"), name);
}

static void
take_prompt_arguments (const HwJson *manifest, HwJson *schema)
{
  const HwJson *arguments = hw_json_get (manifest, "arguments");

  for (guint i = 0; i < hw_json_length (arguments); i++)
    add_argument (schema, hw_json_get_string (hw_json_at (arguments, i), "name"),
                  hw_json_get_boolean (hw_json_at (arguments, i), "required"));
}

static void
take_uri_variables (HwJson *manifest, HwJson *schema)
{
  g_autoptr (HwJson) names = hw_uri_list_variables (hw_json_get_string (manifest, "uri"));

  for (guint i = 0; i < hw_json_length (names); i++)
    if (strcmp (hw_json_string_at (names, i), "project_id") != 0)
      add_argument (schema, hw_json_string_at (names, i), TRUE);
  hw_json_set_string (manifest, "target",
                      hw_json_contains (names, "project_id") ? "project" : "connection");
}

HwTool *
hw_offer_load (HwPlugin *plugin, HwListing listing, const char *file, GError **error)
{
  HwJson *manifest = hw_tool_read_manifest (plugin, hw_listing_get_name (listing), file,
                                            hw_schemas_get_manifest_schema (listing), error);
  HwJson *schema;

  if (manifest == NULL)
    return NULL;
  hw_json_set_string (manifest, "effect", "read");
  hw_json_set_string (manifest, "rendering", "content");
  schema = hw_json_set_object (manifest, "inputSchema");
  hw_json_set_string (schema, "type", "object");
  hw_json_set_object (schema, "properties");
  hw_json_set_array (schema, "required");
  if (listing == HW_LISTING_PROMPTS)
    take_prompt_arguments (manifest, schema);
  else
    take_uri_variables (manifest, schema);
  return hw_tool_new (plugin, listing, manifest, error);
}

const char *
hw_offer_get_uri (const HwTool *resource)
{
  return hw_json_get_string (resource->manifest, "uri");
}

gboolean
hw_offer_is_template (const HwTool *resource)
{
  return strchr (hw_offer_get_uri (resource), '{') != NULL;
}
