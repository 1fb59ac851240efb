/* Calls from the command line: `howdah call`, and those that plugins' commands make. */
#include "doors/cli/cli.h"
#include "doors/mcp/rpc.h"
#include "pipeline/catalog.h"
#include "store/projects.h"

#include <stdio.h>

static HwView *
make_view (HwRun *run, const HwTool *tool, const char *project, GError **error)
{
  g_autoptr (HwView) view = hw_view_new (hw_caller_new_local ());

  view->operator_actions = TRUE;
  if (project == NULL || tool->target == HW_TARGET_MULTI_PROJECT)
    return g_steal_pointer (&view);
  view->project_id = hw_projects_resolve (run->pipeline->store, project, error);
  return view->project_id != NULL ? g_steal_pointer (&view) : NULL;
}

static HwInvocation *
invoke (HwRun *run, const HwView *view, const HwTool *tool, const HwJson *arguments,
        const HwJson *confirmation)
{
  HwInvocation *invocation = hw_invocation_new (
      run->pipeline, view, tool, arguments != NULL ? hw_json_copy (arguments) : NULL, run->stop);

  if (confirmation != NULL)
    hw_json_set (invocation->arguments, "confirmation", hw_json_copy (confirmation));
  hw_invocation_run (invocation);
  g_free (run->request_id);
  run->request_id = g_strdup (invocation->request_id);
  return invocation;
}

typedef gboolean (*ConsentFunc) (HwCommand *command, const HwInvocation *proposal);

/* Without consent, the result is the proposal, and *proposed is set. */
static HwJson *
call_with_consent (HwRun *run, const char *name, const char *project, const HwJson *arguments,
                   ConsentFunc consent, gboolean *proposed, GError **error)
{
  const HwTool *tool = hw_registry_find_tool (run->pipeline->registry, name);
  g_autoptr (HwView) view = tool != NULL ? make_view (run, tool, project, error) : NULL;
  g_autoptr (HwInvocation) first = NULL, second = NULL;
  HwInvocation *last;

  if (tool == NULL) {
    g_autofree char *hint = hw_catalog_dup_loading_hint (run->pipeline->registry, name);

    hw_fail (error, HW_CODE_VALIDATION,
             hint ?: _ ("`howdah plugins` lists the tools and operator actions."),
             _ ("there is no tool \"%s\""), name);
    hw_error_set_variant (error, "tool_not_available");
  }
  if (view == NULL)
    return NULL;
  first = invoke (run, view, tool, arguments, NULL);
  if (first->proposed && first->error == NULL && consent (&run->command, first))
    second = invoke (run, view, tool, arguments, hw_json_get (first->result, "confirmation"));
  if (second != NULL && second->proposed && second->error == NULL) {
    hw_fail (error, "CONFIRMATION_REQUIRED", _ ("Nothing has changed. Read it, and try again."),
             _ ("what was confirmed has lapsed or is no longer what would happen: %s"),
             hw_json_get_string (second->result, "summary"));
    return NULL;
  }
  last = second ?: first;
  *proposed = last->proposed && last->error == NULL;
  if (last->error != NULL)
    g_propagate_error (error, g_steal_pointer (&last->error));
  return g_steal_pointer (&last->result);
}

static gboolean
always (G_GNUC_UNUSED HwCommand *command, G_GNUC_UNUSED const HwInvocation *proposal)
{
  return TRUE;
}

static gboolean
has_yes (HwCommand *command, G_GNUC_UNUSED const HwInvocation *proposal)
{
  return hw_command_get_option (command, "yes") != NULL;
}

static gboolean
prompt_for_consent (HwCommand *command, const HwInvocation *proposal)
{
  char answer[16];

  if (has_yes (command, proposal) || !isatty (STDIN_FILENO))
    return has_yes (command, proposal);
  g_printerr ("%s\n", hw_json_get_string (proposal->result, "summary"));
  if (proposal->project != NULL)
    g_printerr (_ ("Project: %s (%s)\n"), proposal->project->name, proposal->project->id);
  g_printerr ("%s", _ ("Go ahead? [y/N] "));
  return fgets (answer, sizeof answer, stdin) != NULL && rpmatch (answer) == 1;
}

HwJson *
hw_run_call (HwCommand *command, const char *tool, const char *project, const HwJson *arguments,
             HwConfirm confirm, GError **error)
{
  gboolean proposed = FALSE;
  g_autoptr (HwJson) result = call_with_consent (
      HW_RUN (command), tool, project, arguments,
      confirm == HW_CONFIRM_IMPLIED ? always : prompt_for_consent, &proposed, error);

  if (!proposed)
    return g_steal_pointer (&result);
  hw_fail (error, "CONFIRMATION_REQUIRED", NULL,
           _ ("%s was not confirmed, and nothing has changed"), tool);
  hw_error_set_hint (error, "%s %s", hw_json_get_string (result, "summary"),
                     _ ("Add --yes to go ahead."));
  return NULL;
}

static HwJson *
parse_arguments (const char *text, GError **error)
{
  g_autofree char *input = strcmp (text, "-") == 0 ? g_malloc (HW_MAX_MESSAGE_BYTES + 1) : NULL;
  gsize length = input != NULL ? fread (input, 1, HW_MAX_MESSAGE_BYTES + 1, stdin) : strlen (text);
  g_autoptr (HwJson) arguments = NULL;

  if (length > HW_MAX_MESSAGE_BYTES) {
    hw_fail_oversized (error);
    return NULL;
  }
  arguments = hw_json_parse (input ?: text, (gssize) length, error);
  if (arguments != NULL && hw_json_kind (arguments) != HW_JSON_OBJECT)
    hw_fail (error, HW_CODE_VALIDATION, _ ("Write them as '{\"name\": value}'."),
             _ ("the arguments must be a JSON object"));
  return hw_json_kind (arguments) == HW_JSON_OBJECT ? g_steal_pointer (&arguments) : NULL;
}

static gboolean
call (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) arguments =
      parse_arguments (hw_command_get_argument (command, 1) ?: "{}", error);
  g_autoptr (HwJson) result = NULL;
  gboolean proposed;

  /* Its output is always JSON, an error's too. */
  g_hash_table_insert (command->options, g_strdup ("json"), g_strdup (""));
  if (arguments == NULL)
    return FALSE;
  result = call_with_consent (HW_RUN (command), hw_command_get_argument (command, 0),
                              hw_command_get_option (command, "project"), arguments, has_yes,
                              &proposed, error);
  if (result == NULL)
    return FALSE;
  hw_command_print (command, result, NULL);
  if (proposed)
    g_printerr ("%s\n%s\n", hw_json_get_string (result, "summary"),
                _ ("This is only a proposal. Add --yes to go ahead."));
  return TRUE;
}

static const HwOption call_options[] = {
  { "project", "ID", N_ ("The project, by id or name") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_call_commands[] = {
  { "call", "TOOL [JSON]", N_ ("Call a tool or an operator action; - reads the JSON from stdin"),
    call_options, call },
  { 0 },
};
