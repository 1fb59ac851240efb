/* The reply to a call whose invocation has ended. */
#include "doors/mcp/rendering.h"
#include "doors/mcp/modern.h"
#include "doors/mcp/questions.h"
#include "doors/mcp/revision.h"
#include "pipeline/state.h"
#include "private/json-private.h"
#include "store/store.h"

/* Text and structure must each suffice alone. An error is text only, since some clients hold any
 * structured content against the output schema. */
static GString *
render_json (const HwRpcRequest *request)
{
  const HwInvocation *invocation = request->invocation;
  const HwTool *tool = invocation->tool;
  g_autoptr (HwJson) envelope =
      invocation->error != NULL ? hw_error_to_envelope (invocation->error, invocation->request_id)
                                : NULL;
  g_autofree char *own =
      tool->own_rendering && !invocation->proposed
          ? tool->plugin->render (tool->name, invocation->result, invocation->error)
          : NULL;
  g_autofree char *valid = own != NULL ? g_utf8_make_valid (own, -1) : NULL;
  const char *cursor =
      valid != NULL ? hw_json_get_string (invocation->result, "next_cursor") : NULL;
  g_autoptr (GString) json = g_string_sized_new (1000);
  GString *text;

  hw_json_write (envelope != NULL ? envelope : invocation->result, HW_JSON_COMPACT, json);
  text = g_string_append (
      hw_rpc_request_open_result (request, HW_RESULT_COMPLETE, 3 * json->len + 500),
      "\"content\":[{\"type\":\"text\",\"text\":");
  hw_json_write_string (text, valid != NULL ? valid : json->str,
                        valid != NULL ? strlen (valid) : json->len);
  /* Another server's text may have no place for it, and a list must not seem whole when it is not.
   */
  if (cursor != NULL && strstr (valid, cursor) == NULL) {
    g_autofree char *note =
        g_strconcat ("There is more. Call again with this cursor: ", cursor, NULL);

    hw_json_write_string (g_string_append (text, "},{\"type\":\"text\",\"text\":"), note,
                          strlen (note));
  }
  g_string_append (text, "}]");
  if (envelope != NULL)
    g_string_append (text, ",\"isError\":true");
  else if (hw_revision_has_structure (request->revision))
    g_string_append_len (g_string_append (text, ",\"structuredContent\":"), json->str,
                         (gssize) json->len);
  return g_string_append (text, "}}");
}

/* A kind of block that the revision lacks would make a client refuse the whole result. */
static HwJson *
adapt_block (const HwJson *block, const char *revision)
{
  const char *type = hw_json_get_string (block, "type");
  HwJson *text;

  if ((g_strcmp0 (type, "audio") != 0 || hw_revision_has_annotations (revision))
      && (g_strcmp0 (type, "resource_link") != 0 || hw_revision_has_structure (revision)))
    return hw_json_copy (block);
  text = hw_json_new_object ();
  hw_json_set_string (text, "type", "text");
  hw_json_set_string (text, "text",
                      hw_json_get_string (block, "uri")
                          ?: "(a sound, which this client cannot take)");
  return text;
}

static HwJson *
make_message (const HwJson *block, const char *revision)
{
  HwJson *message = hw_json_new_object ();

  hw_json_set_string (message, "role", hw_json_get_string (block, "role") ?: "user");
  hw_json_free (
      hw_json_steal (hw_json_set (message, "content", adapt_block (block, revision)), "role"));
  return message;
}

static HwJson *
make_contents (const HwRpcRequest *request, const HwJson *block)
{
  HwJson *contents = hw_json_new_object ();

  hw_json_set_string (contents, "uri", hw_json_get_string (request->params, "uri"));
  hw_json_set_string (contents, "mimeType",
                      hw_json_get_string (block, "mimeType")
                          ?: hw_json_get_string (request->invocation->tool->manifest, "mimeType"));
  if (hw_json_get (block, "resource") != NULL)
    hw_json_merge (contents, hw_json_get (block, "resource"));
  else if (hw_json_get (block, "data") != NULL)
    hw_json_set_string (contents, "blob", hw_json_get_string (block, "data"));
  else
    hw_json_set_string (contents, "text",
                        hw_json_get_string (block, "text") ?: hw_json_get_string (block, "uri"));
  return contents;
}

static GString *
render_content (const HwRpcRequest *request)
{
  const HwTool *tool = request->invocation->tool;
  const HwJson *blocks = hw_json_get (request->invocation->result, "content");
  HwJson *result = hw_json_new_object ();
  HwJson *items = hw_json_set_array (
      result, (const char *[]){ "content", "messages", "contents" }[tool->listing]);

  for (guint i = 0; i < hw_json_length (blocks); i++)
    hw_json_append (items, tool->listing == HW_LISTING_TOOLS
                               ? adapt_block (hw_json_at (blocks, i), request->revision)
                           : tool->listing == HW_LISTING_PROMPTS
                               ? make_message (hw_json_at (blocks, i), request->revision)
                               : make_contents (request, hw_json_at (blocks, i)));
  if (tool->listing == HW_LISTING_PROMPTS)
    hw_json_set_string (result, "description", hw_json_get_string (tool->manifest, "description"));
  return tool->listing == HW_LISTING_RESOURCES
             ? hw_rpc_request_render_cacheable (request, result)
             : hw_rpc_request_render (request, HW_RESULT_COMPLETE, result);
}

/* Only an OAuth client can go and ask for more. It gets a new grant in place of its old one, so
 * what it holds is named along with what it lacks. */
static char *
dup_wanted_scopes (const HwRpcRequest *request)
{
  const HwInvocation *invocation = request->invocation;
  const char *lacking =
      hw_json_get_string (hw_error_get_details (invocation->error), "required_scope");
  g_autoptr (HwJson) wanted = NULL;

  if (lacking == NULL || !invocation->view->caller->is_installation
      || request->channel.challenge == NULL)
    return NULL;
  wanted = hw_json_copy (invocation->view->caller->scopes);
  hw_json_append_string (wanted, lacking);
  hw_scopes_add (wanted, invocation->tool->scopes);
  return hw_store_join (wanted);
}

void
hw_rendering_render (HwRpcRequest *request)
{
  const HwInvocation *invocation = request->invocation;
  const GError *error = invocation->error;

  request->wanted_scopes = error != NULL ? dup_wanted_scopes (request) : NULL;
  request->status = request->wanted_scopes != NULL ? 403 : 200;
  if (request->modern && hw_error_is (error, HW_CODE_CANNOT_ASK)) {
    request->text = hw_questions_render_incapable (request);
    request->status = 400;
  } else if (error != NULL
             && (invocation->tool->listing != HW_LISTING_TOOLS
                 || hw_error_is (error, HW_CODE_STATE_INVALID))) {
    request->text = hw_rpc_request_render_error (request, error);
  } else if (error == NULL && invocation->tool->gives_content && !invocation->proposed) {
    request->text = render_content (request);
  } else {
    request->text = render_json (request);
  }
}
