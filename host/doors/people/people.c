/* Finds the person behind a request, and takes their calls through the pipeline. */
#include "doors/people/people.h"
#include "doors/http/sign-in.h"
#include "doors/mcp/definitions.h"
#include "doors/mcp/revision.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/pipeline.h"
#include "private/runner-private.h"

#include <sodium.h>

typedef struct {
  HwPersonServices services; /* first, so that the host's table leads here */
  HwPipeline *pipeline;
} People;

HwPipeline *
hw_people_get_pipeline (const HwHost *host)
{
  return ((const People *) host->people)->pipeline;
}

/* Takes @caller. */
static HwPerson *
new_person (HwHost *host, HwCaller *caller)
{
  HwPerson *person = g_new0 (HwPerson, 1);

  person->host = host;
  person->view = hw_view_new (caller);
  person->view->operator_actions = TRUE;
  return person;
}

static void
free_person (HwPerson *person)
{
  hw_view_unref (person->view);
  g_free (person->base);
  g_free (person->session);
  g_free (person);
}

static HwPerson *
dup_local (HwHost *host)
{
  return new_person (host, hw_caller_new_local ());
}

static HwPerson *
dup_agent (const HwPerson *person)
{
  HwPerson *agent = new_person (person->host, hw_caller_ref (person->view->caller));

  agent->view->operator_actions = FALSE;
  agent->view->remote = person->view->remote;
  return agent;
}

/* What a page sends back to show that it is ours. @session may be NULL. */
static char *
dup_request_token (const char *session)
{
  g_autofree char *seed = g_strconcat ("form ", session, NULL);

  return hw_hash_text (seed);
}

/* Without authentication the token is no secret. It still guards, since a browser lets no other
 * origin send the header. */
static gboolean
has_request_token (HwRequest *request, const char *session)
{
  const char *sent = hw_request_get_header (request, HW_REQUEST_TOKEN_HEADER) ?: "";
  g_autofree char *token = dup_request_token (session);

  return strlen (sent) == strlen (token) && sodium_memcmp (sent, token, strlen (token)) == 0;
}

static HwPerson *
find (HwRequest *request, GError **error)
{
  HwHost *host = request->plugin->host;
  HwPipeline *pipeline = hw_people_get_pipeline (host);
  g_autofree char *session = NULL;
  g_autoptr (HwCaller) caller = NULL;
  HwPerson *person;

  if (request->authenticates)
    caller = hw_sign_in_find_browser_caller (pipeline->registry, pipeline->directory, request,
                                             &session, error);
  else
    caller = hw_caller_new_local ();
  if (caller == NULL)
    return NULL;
  if (strcmp (request->method, "GET") != 0 && !has_request_token (request, session)) {
    hw_fail (error, HW_CODE_DENIED, "Reload the page, and try again.",
             "the request does not belong to this browser's session");
    return NULL;
  }
  person = new_person (host, g_steal_pointer (&caller));
  person->view->remote = TRUE;
  person->base = g_strdup (request->base);
  person->session = g_steal_pointer (&session);
  return person;
}

/* With no project fixed, the catalog needs no store and cannot fail. */
static GPtrArray *
list_visible (const HwPerson *person)
{
  return hw_catalog_list (hw_people_get_pipeline (person->host), person->view, HW_LISTING_TOOLS,
                          NULL, NULL);
}

static HwJson *
describe (const HwPerson *person)
{
  HwJson *description =
      hw_catalog_describe_view (hw_people_get_pipeline (person->host)->registry, person->view);
  HwJson *names = hw_json_set_array (description, "tools");
  g_autoptr (GPtrArray) tools = list_visible (person);

  for (guint i = 0; i < tools->len; i++)
    hw_json_append_string (names, ((const HwTool *) tools->pdata[i])->name);
  hw_json_set (description, "commands", hw_people_list_commands (person));
  if (person->base != NULL) {
    g_autofree char *token = dup_request_token (person->session);

    hw_json_set_string (description, "base", person->base);
    hw_json_set_string (description, "request_token", token);
    hw_json_set_boolean (description, "signed_in", person->session != NULL);
    hw_json_set_integer (description, "rate_limit",
                         hw_people_get_pipeline (person->host)->config->rate_limit);
  }
  return description;
}

static HwJson *
list_tools (const HwPerson *person)
{
  g_autoptr (GPtrArray) tools = list_visible (person);
  HwJson *definitions = hw_json_new_array ();

  for (guint i = 0; i < tools->len; i++)
    hw_json_append (definitions, hw_tool_define (tools->pdata[i], FALSE, HW_REVISION_MODERN));
  return definitions;
}

/* The local user in person is the program that runs the host, and has no limit. */
static gboolean
count_against_rate (const HwPerson *person, HwAllowance allowance, const char *action,
                    GError **error)
{
  HwPipeline *pipeline = hw_people_get_pipeline (person->host);
  const HwView *view = person->view;

  if (person->host->serving_since == 0 || (view->operator_actions && !view->remote))
    return TRUE;
  if (hw_rates_admit (pipeline->rates, view->caller, allowance, error))
    return TRUE;
  if (hw_rates_admit_record (pipeline->rates, view->caller->id, HW_CODE_RATE_LIMITED))
    hw_audit_record (pipeline, &(HwAuditRecord){ .action = action,
                                                 .caller = view->caller->id,
                                                 .outcome = "denied",
                                                 .code = HW_CODE_RATE_LIMITED });
  return FALSE;
}

static HwJson *
call (const HwPerson *person, const char *name, const HwJson *arguments, GCancellable *cancellable,
      GError **error)
{
  HwPipeline *pipeline = hw_people_get_pipeline (person->host);
  const HwTool *tool = hw_registry_find_tool (pipeline->registry, name);
  g_autoptr (GCancellable) own = cancellable == NULL ? g_cancellable_new () : NULL;
  g_autoptr (HwInvocation) invocation = NULL;

  if (tool == NULL) {
    hw_fail (error, HW_CODE_VALIDATION, "List the tools, and check that its feature is enabled.",
             "no loaded plugin has a tool of that name");
    hw_error_set_variant (error, "tool_not_available");
    return NULL;
  }
  if (!count_against_rate (person, HW_ALLOWANCE_CALLS, tool->name, error))
    return NULL;
  invocation =
      hw_invocation_new (pipeline, person->view, tool,
                         arguments != NULL ? hw_json_copy (arguments) : NULL, cancellable ?: own);
  hw_invocation_run (invocation);
  if (invocation->error != NULL) {
    hw_error_set_detail (&invocation->error, "request_id",
                         hw_json_new_string (invocation->request_id));
    g_propagate_error (error, g_steal_pointer (&invocation->error));
  }
  return g_steal_pointer (&invocation->result);
}

static HwJson *
run (const HwPerson *person, const char *command, const HwJson *arguments, const HwJson *options,
     GCancellable *cancellable, GError **error)
{
  if (!count_against_rate (person, HW_ALLOWANCE_COMMANDS, "command", error))
    return NULL;
  return hw_people_run (person, command, arguments, options, cancellable, error);
}

static HwJson *
list_operations (const HwPerson *person, const char *project_id, guint limit,
                 GCancellable *cancellable, GError **error)
{
  if (!count_against_rate (person, HW_ALLOWANCE_COMMANDS, "list operations", error))
    return NULL;
  return hw_operations_list_latest (person->host->operations, person->view->caller->projects,
                                    project_id, limit, cancellable, error);
}

static gboolean
sign_out (const HwPerson *person, GError **error)
{
  const HwSignInInterface *sign_in =
      hw_sign_in_get_interface (hw_people_get_pipeline (person->host)->registry);

  if (person->session == NULL)
    return TRUE;
  return sign_in->sign_out (sign_in, person->session, error);
}

static const HwPersonServices services = {
  .find = find,
  .dup_local = dup_local,
  .dup_agent = dup_agent,
  .free = free_person,
  .describe = describe,
  .list_tools = list_tools,
  .call = call,
  .run = run,
  .list_operations = list_operations,
  .sign_out = sign_out,
};

HwPersonServices *
hw_people_new (HwPipeline *pipeline)
{
  People *people = g_new (People, 1);

  people->services = services;
  people->pipeline = pipeline;
  return &people->services;
}

void
hw_people_free (HwPersonServices *people)
{
  g_free ((People *) people);
}
