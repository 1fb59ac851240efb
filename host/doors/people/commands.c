/* Shared commands, run for a person: the same code as on the command line, under a role. */
#include "doors/cli/commands.h"
#include "doors/people/people.h"
#include "pipeline/audit.h"

static GArray *
list_plugin_commands (const HwPerson *person)
{
  return hw_commands_list (NULL, hw_people_get_pipeline (person->host)->registry);
}

/* FALSE for a command that is not shared, and so needs a shell. */
static gboolean
find_lowest_role (const HwListedCommand *listed, HwRole *role)
{
  gpointer value;

  if (!g_hash_table_lookup_extended (listed->plugin->command_roles, listed->entry->name, NULL,
                                     &value))
    return FALSE;
  *role = GPOINTER_TO_UINT (value);
  return TRUE;
}

/* An administrator's commands see the whole deployment, so the person must too. */
static gboolean
has_role (const HwView *view, HwRole role)
{
  return view->operator_actions && view->caller->role >= role
         && (role < HW_ROLE_ADMIN || view->caller->projects == NULL);
}

HwJson *
hw_people_list_commands (const HwPerson *person)
{
  g_autoptr (GArray) commands = list_plugin_commands (person);
  HwJson *names = hw_json_new_array ();
  HwRole role;

  for (const HwListedCommand *listed = (gpointer) commands->data; listed->entry != NULL; listed++)
    if (find_lowest_role (listed, &role) && has_role (person->view, role))
      hw_json_append_string (names, listed->entry->name);
  return names;
}

static const HwListedCommand *
find_permitted (const HwPerson *person, const GArray *commands, const char *name, GError **error)
{
  const HwListedCommand *listed = (gpointer) commands->data;
  HwRole role;

  while (listed->entry != NULL && strcmp (listed->entry->name, name) != 0)
    listed++;
  if (listed->entry == NULL || !find_lowest_role (listed, &role)) {
    hw_fail (error, HW_CODE_VALIDATION, "Run it on the server's command line.",
             "no command of that name can be run from here");
    return NULL;
  }
  if (!has_role (person->view, role)) {
    hw_audit_record (hw_people_get_pipeline (person->host),
                     &(HwAuditRecord){ .action = name,
                                       .caller = person->view->caller->id,
                                       .outcome = "denied",
                                       .code = HW_CODE_DENIED });
    hw_fail (error, HW_CODE_DENIED, "Ask an owner.",
             "\"%s\" needs the role %s, with access to every project", name,
             hw_role_get_name (role));
    return NULL;
  }
  return listed;
}

static GStrv
read_arguments (const HwCommandEntry *entry, const HwJson *given, GError **error)
{
  g_auto (GStrv) arguments = g_new0 (char *, hw_json_length (given) + 1);

  for (guint i = 0; i < hw_json_length (given); i++) {
    arguments[i] = g_strdup (hw_json_string_at (given, i));
    if (arguments[i] == NULL) {
      hw_fail (error, HW_CODE_VALIDATION, NULL, "each argument must be a string");
      return NULL;
    }
  }
  if (!hw_cli_check_arguments (entry, arguments, error))
    return NULL;
  return g_steal_pointer (&arguments);
}

static const char *
get_option_value (const HwOption *option, const HwJson *given)
{
  if (option->placeholder != NULL)
    return hw_json_get_string (given, option->name);
  return hw_json_get_boolean (given, option->name) ? "" : NULL;
}

/* The table borrows from @entry and @given. */
static GHashTable *
read_options (const HwCommandEntry *entry, const HwJson *given, GError **error)
{
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);

  for (const HwOption *option = entry->options; option != NULL && option->name != NULL; option++) {
    const char *value = get_option_value (option, given);

    if (value != NULL)
      g_hash_table_insert (options, (gpointer) option->name, (gpointer) value);
  }
  if (g_hash_table_size (options) != hw_json_length (given)) {
    hw_fail (error, HW_CODE_VALIDATION, "Give a string for an option, and true for a flag.",
             "an option is not one of the command's, or has the wrong type");
    return NULL;
  }
  return g_steal_pointer (&options);
}

HwJson *
hw_people_run (const HwPerson *person, const char *name, const HwJson *arguments,
               const HwJson *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) commands = list_plugin_commands (person);
  const HwListedCommand *listed = find_permitted (person, commands, name, error);
  g_autoptr (HwJson) output = hw_json_new_object ();
  g_autoptr (GHashTable) values = NULL;
  g_auto (GStrv) words = NULL;
  HwCommand command;
  gboolean succeeded;

  if (listed == NULL)
    return NULL;
  words = read_arguments (listed->entry, arguments, error);
  if (words == NULL)
    return NULL;
  values = read_options (listed->entry, options, error);
  if (values == NULL)
    return NULL;

  command = (HwCommand){
    .plugin = listed->plugin,
    .view = person->view,
    .arguments = words,
    .options = values,
    .cancellable = cancellable,
    .output = output,
  };
  hw_audit_set_operator (person->view->caller);
  succeeded = listed->entry->func (&command, error);
  hw_audit_set_operator (NULL);
  return succeeded ? g_steal_pointer (&output) : NULL;
}
