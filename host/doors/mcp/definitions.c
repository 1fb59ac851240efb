/* Tools, prompts and resources as clients see them listed. */
#include "doors/mcp/definitions.h"
#include "doors/mcp/revision.h"
#include "loader/offer.h"
#include "loader/schemas.h"

static HwJson *
outline_field (const HwJson *schema)
{
  const HwJson *alternatives = hw_json_get (schema, "anyOf");
  HwJson *outline = hw_json_new_object ();

  hw_json_carry (outline, schema, "type");
  for (guint i = 0; i < hw_json_length (alternatives); i++)
    hw_json_append (hw_json_ensure_array (outline, "anyOf"),
                    outline_field (hw_json_at (alternatives, i)));
  return outline;
}

/* A result's own fields and their types. The whole schemas would be a third of the catalog, and no
 * caller needs them to make a call. Whatever fits a schema also fits its outline. */
static HwJson *
outline_result (const HwJson *schema)
{
  const HwJson *fields = hw_json_get (schema, "properties");
  HwJson *outline = hw_json_new_object ();
  HwJson *outlined;

  hw_json_set_string (outline, "type", "object");
  outlined = hw_json_set_object (outline, "properties");
  for (guint i = 0; i < hw_json_length (fields); i++)
    if (strcmp (hw_json_key_at (fields, i), "request_id") != 0)
      hw_json_set (outlined, hw_json_key_at (fields, i), outline_field (hw_json_at (fields, i)));
  return outline;
}

static HwJson *
define_output (const HwTool *tool)
{
  HwJson *result = outline_result (hw_json_get (tool->manifest, "outputSchema"));
  HwJson *widened, *alternatives;

  if (tool->confirmation == NULL)
    return result;
  widened = hw_json_new_object ();
  hw_json_set_string (widened, "type", "object");
  alternatives = hw_json_set_array (widened, "anyOf");
  hw_json_append (alternatives, result);
  hw_json_append (alternatives, hw_json_copy (hw_schemas_get_addition ("proposal")));
  return widened;
}

static HwJson *
define_annotations (const HwTool *tool)
{
  HwJson *annotations = hw_json_new_object ();
  gboolean writes = tool->effect == HW_EFFECT_WRITE;

  hw_json_set_boolean (annotations, "readOnlyHint", !writes);
  hw_json_set_boolean (annotations, "destructiveHint",
                       g_strcmp0 (tool->confirmation, "destructive") == 0);
  hw_json_set_boolean (
      annotations, "idempotentHint",
      !writes
          || hw_json_has_string (hw_json_get (tool->manifest, "idempotency"), "key", "required"));
  hw_json_set_boolean (annotations, "openWorldHint", FALSE);
  hw_json_merge (annotations, hw_json_get (tool->manifest, "annotations"));
  return annotations;
}

HwJson *
hw_tool_define (const HwTool *tool, gboolean fixed_project, const char *revision)
{
  HwJson *definition = hw_json_new_object ();
  HwJson *input;

  hw_json_set_string (definition, "name", tool->name);
  if (hw_revision_has_structure (revision))
    hw_json_set_string (definition, "title", hw_json_get_string (tool->manifest, "title"));
  hw_json_set_string (definition, "description",
                      hw_json_get_string (tool->manifest, "description"));

  input = hw_json_set (definition, "inputSchema", hw_json_copy (tool->listed_input));
  if (tool->target == HW_TARGET_PROJECT && !fixed_project)
    hw_schemas_add_property (input, "project_id", TRUE);
  if (tool->confirmation != NULL)
    hw_schemas_add_property (input, "confirmation", FALSE);

  if (hw_revision_has_structure (revision) && !tool->gives_content)
    hw_json_set (definition, "outputSchema", define_output (tool));
  if (hw_revision_has_annotations (revision))
    hw_json_set (definition, "annotations", define_annotations (tool));
  return definition;
}

static HwJson *
define_arguments (const HwTool *prompt, gboolean fixed_project)
{
  const HwJson *own = hw_json_get (prompt->manifest, "arguments");
  HwJson *arguments = hw_json_new_array ();

  if (prompt->target == HW_TARGET_PROJECT && !fixed_project) {
    HwJson *project = hw_json_append (arguments, hw_json_new_object ());

    hw_json_set_string (project, "name", "project_id");
    hw_json_set_string (project, "description", "The project's id, from the list of projects.");
    hw_json_set_boolean (project, "required", TRUE);
  }
  for (guint i = 0; i < hw_json_length (own); i++)
    hw_json_append (arguments, hw_json_copy (hw_json_at (own, i)));
  return arguments;
}

HwJson *
hw_offer_define (const HwTool *offer, gboolean fixed_project, const char *revision)
{
  HwJson *definition = hw_json_new_object ();

  hw_json_set_string (definition, "name", offer->name);
  if (hw_revision_has_structure (revision))
    hw_json_set_string (definition, "title", hw_json_get_string (offer->manifest, "title"));
  hw_json_set_string (definition, "description",
                      hw_json_get_string (offer->manifest, "description"));
  if (offer->listing == HW_LISTING_PROMPTS) {
    hw_json_set (definition, "arguments", define_arguments (offer, fixed_project));
    return definition;
  }
  hw_json_set_string (definition, hw_offer_is_template (offer) ? "uriTemplate" : "uri",
                      hw_offer_get_uri (offer));
  hw_json_set_string (definition, "mimeType", hw_json_get_string (offer->manifest, "mimeType"));
  return definition;
}
