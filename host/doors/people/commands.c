/* The host's own commands, run for a person: the same code as on the command line, under a role. */
#include "doors/cli/cli.h"
#include "doors/people/people.h"
#include "pipeline/audit.h"

typedef struct {
  const char *name;
  HwRole role;
} Permission;

/* Whatever can give someone a role is the owner's. A command that is not here needs a shell. */
static const Permission permissions[] = {
  { "connect", HW_ROLE_VIEWER },
  { "approvals", HW_ROLE_ADMIN },
  { "approve", HW_ROLE_ADMIN },
  { "deny", HW_ROLE_ADMIN },
  { "audit", HW_ROLE_ADMIN },
  { "credits show", HW_ROLE_ADMIN },
  { "member list", HW_ROLE_ADMIN },
  { "token list", HW_ROLE_ADMIN },
  { "installation list", HW_ROLE_ADMIN },
  { "installation revoke", HW_ROLE_ADMIN },
  { "credits grant", HW_ROLE_OWNER },
  { "credits allow", HW_ROLE_OWNER },
  { "member add", HW_ROLE_OWNER },
  { "member set", HW_ROLE_OWNER },
  { "member remove", HW_ROLE_OWNER },
  { "login", HW_ROLE_OWNER },
  { "logout", HW_ROLE_OWNER },
  { "token create", HW_ROLE_OWNER },
  { "token revoke", HW_ROLE_OWNER },
};

/* An administrator's commands see the whole deployment, so the person must too. */
static gboolean
permits (const Permission *permission, const HwView *view)
{
  return view->operator_actions && view->caller->role >= permission->role
         && (permission->role < HW_ROLE_ADMIN || view->caller->projects == NULL);
}

HwJson *
hw_people_list_commands (const HwPerson *person)
{
  HwJson *names = hw_json_new_array ();

  for (gsize i = 0; i < G_N_ELEMENTS (permissions); i++)
    if (permits (&permissions[i], person->view))
      hw_json_append_string (names, permissions[i].name);
  return names;
}

static const HwCommandEntry *
find_permitted (const HwPerson *person, const char *name, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (permissions); i++) {
    if (strcmp (permissions[i].name, name) != 0)
      continue;
    if (permits (&permissions[i], person->view))
      return hw_cli_find_command (name);
    hw_audit_note (HW_SERVER (person->host), person->view->caller->id, name, NULL, "denied",
                   HW_CODE_DENIED);
    hw_fail (error, HW_CODE_DENIED, "Ask an owner.",
             "\"%s\" needs the role %s, with access to every project", name,
             hw_role_get_name (permissions[i].role));
    return NULL;
  }
  hw_fail (error, HW_CODE_VALIDATION, "Run it on the server's command line.",
           "no command of that name can be run from here");
  return NULL;
}

static gboolean
take_arguments (HwCommand *command, const HwJson *arguments, GError **error)
{
  command->arguments = g_new0 (char *, hw_json_length (arguments) + 1);
  for (guint i = 0; i < hw_json_length (arguments); i++)
    if ((command->arguments[i] = g_strdup (hw_json_string_at (arguments, i))) == NULL)
      return hw_fail (error, HW_CODE_VALIDATION, NULL, "each argument must be a string");
  return TRUE;
}

static gboolean
take_options (HwCommand *command, const HwOption *known, const HwJson *given, GError **error)
{
  for (const HwOption *option = known; option != NULL && option->name != NULL; option++) {
    const char *value = option->placeholder != NULL ? hw_json_get_string (given, option->name)
                        : hw_json_get_boolean (given, option->name) ? ""
                                                                    : NULL;

    if (value != NULL)
      g_hash_table_insert (command->options, (gpointer) option->name, (gpointer) value);
  }
  return g_hash_table_size (command->options) == hw_json_length (given)
         || hw_fail (error, HW_CODE_VALIDATION, "Give a string for an option, and true for a flag.",
                     "an option is not one of the command's, or has the wrong type");
}

HwJson *
hw_people_run (const HwPerson *person, const char *name, const HwJson *arguments,
               const HwJson *options, GCancellable *cancellable, GError **error)
{
  const HwCommandEntry *entry = find_permitted (person, name, error);
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (HwJson) output = hw_json_new_object ();
  HwRun run = { .command = { .options = values, .cancellable = cancellable, .output = output },
                .server = HW_SERVER (person->host),
                .view = person->view };
  gboolean succeeded;

  hw_audit_set_operator (person->view->caller);
  succeeded = entry != NULL && take_arguments (&run.command, arguments, error)
              && hw_cli_check_arguments (entry, run.command.arguments, error)
              && take_options (&run.command, entry->options, options, error)
              && entry->func (&run.command, error);
  hw_audit_set_operator (NULL);
  g_strfreev (run.command.arguments);
  return succeeded ? g_steal_pointer (&output) : NULL;
}
