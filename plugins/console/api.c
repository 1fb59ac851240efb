/* What the console's pages ask of the server. The host decides who is asking and what they may. */
#include "console.h"

#define API FRONT_PAGE "api/"
#define LISTED_OPERATIONS 100
#define WHOLE_PAGE 20000

typedef HwJson *(*AnswerFunc) (const HwPerson *person, const HwJson *body,
                               GCancellable *cancellable, GError **error);

static HwJson *
describe_session (const HwPerson *person, G_GNUC_UNUSED const HwJson *body,
                  G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  return hw_person_describe (person);
}

static HwJson *
call_tool (const HwPerson *person, const HwJson *body, GCancellable *cancellable, GError **error)
{
  return hw_person_call (person, hw_json_get_string (body, "tool") ?: "",
                         hw_json_get (body, "arguments"), cancellable, error);
}

static HwJson *
run_command (const HwPerson *person, const HwJson *body, GCancellable *cancellable, GError **error)
{
  return hw_person_run (person, hw_json_get_string (body, "command") ?: "",
                        hw_json_get (body, "arguments"), hw_json_get (body, "options"), cancellable,
                        error);
}

static HwJson *
list_operations (const HwPerson *person, const HwJson *body, GCancellable *cancellable,
                 GError **error)
{
  return hw_person_list_operations (person, hw_json_get_string (body, "project_id"),
                                    LISTED_OPERATIONS, cancellable, error);
}

static HwJson *
read_manual (const HwPerson *person, const HwJson *body, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_new_object ();
  g_autoptr (HwJson) page = NULL;

  hw_json_carry (arguments, body, "document_id");
  hw_json_set_integer (arguments, "max_characters", WHOLE_PAGE);
  page = hw_person_call (person, "get_doc", arguments, cancellable, error);
  return page != NULL ? markdown_to_tree (hw_json_get_string (page, "content")) : NULL;
}

static HwJson *
sign_out (const HwPerson *person, G_GNUC_UNUSED const HwJson *body,
          G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  return hw_person_sign_out (person, error) ? hw_json_new_object () : NULL;
}

static const struct {
  const char *method, *path;
  AnswerFunc func;
} endpoints[] = {
  { "GET", API "session", describe_session }, { "POST", API "call", call_tool },
  { "POST", API "run", run_command },         { "POST", API "operations", list_operations },
  { "POST", API "manual", read_manual },      { "POST", API "sign-out", sign_out },
};

static HwJson *
answer (HwRequest *request, GError **error)
{
  g_autoptr (HwPerson) person = hw_request_find_person (request, error);
  gsize size, index = 0;
  const char *text = g_bytes_get_data (hw_request_get_body (request), &size);
  g_autoptr (HwJson) body = NULL;

  if (person == NULL)
    return NULL;
  if (size > 0) {
    body = hw_json_parse (text, (gssize) size, error);
    if (body == NULL)
      return NULL;
  }
  while (strcmp (endpoints[index].path, hw_request_get_path (request)) != 0)
    index++;
  return endpoints[index].func (person, body, hw_request_get_cancellable (request), error);
}

static guint
choose_status (const GError *error)
{
  return error == NULL                               ? 200
         : hw_error_is (error, HW_CODE_SIGNED_OUT)   ? 401
         : hw_error_is (error, "MCP_REQUEST_DENIED") ? 403
         : hw_error_is (error, "RATE_LIMITED")       ? 429
                                                     : 422;
}

static gboolean
serve_api (HwRequest *request, G_GNUC_UNUSED GError **unused)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) result = answer (request, &error);
  g_autofree char *text = NULL;

  if (hw_error_is (error, "RATE_LIMITED"))
    hw_request_add_header (
        request, "Retry-After",
        hw_json_as_digits (hw_json_get (hw_error_get_details (error), "retry_after_seconds")));
  if (result == NULL) {
    result = hw_json_new_object ();
    hw_json_set (result, "error", hw_error_to_json (error));
  }
  text = hw_json_to_string (result, HW_JSON_COMPACT);
  hw_request_add_header (request, "Cache-Control", "no-store");
  hw_request_respond (request, choose_status (error), "application/json", text, -1);
  return TRUE;
}

void
add_api_routes (HwPlugin *plugin)
{
  for (gsize i = 0; i < G_N_ELEMENTS (endpoints); i++)
    hw_plugin_add_route (plugin, endpoints[i].method, endpoints[i].path, HW_ROUTE_PUBLIC,
                         serve_api);
}
