/* Shared commands, run for a person: the same code as on the command line, under a role. */
#include "doors/cli/choices.h"
#include "doors/people/people.h"
#include "pipeline/audit.h"

/* FALSE for a command that is not shared, and so needs a shell. */
static gboolean
find_lowest_role (const HwChoice *choice, HwRole *role)
{
  gpointer value;

  if (choice->plugin == NULL)
    return FALSE;
  if (!g_hash_table_lookup_extended (choice->plugin->command_roles, choice->entry->name, NULL,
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
  g_autoptr (GArray) choices = hw_choices_list (HW_SERVER (person->host));
  HwJson *names = hw_json_new_array ();
  HwRole role;

  for (const HwChoice *choice = (gpointer) choices->data; choice->entry != NULL; choice++)
    if (find_lowest_role (choice, &role) && has_role (person->view, role))
      hw_json_append_string (names, choice->entry->name);
  return names;
}

static const HwChoice *
find_permitted (const HwPerson *person, const GArray *choices, const char *name, GError **error)
{
  const HwChoice *choice = (gpointer) choices->data;
  HwRole role;

  while (choice->entry != NULL && strcmp (choice->entry->name, name) != 0)
    choice++;
  if (choice->entry == NULL || !find_lowest_role (choice, &role)) {
    hw_fail (error, HW_CODE_VALIDATION, "Run it on the server's command line.",
             "no command of that name can be run from here");
    return NULL;
  }
  if (!has_role (person->view, role)) {
    hw_audit_note (HW_SERVER (person->host), person->view->caller->id, name, NULL, "denied",
                   HW_CODE_DENIED);
    hw_fail (error, HW_CODE_DENIED, "Ask an owner.",
             "\"%s\" needs the role %s, with access to every project", name,
             hw_role_get_name (role));
    return NULL;
  }
  return choice;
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
  g_autoptr (GArray) choices = hw_choices_list (HW_SERVER (person->host));
  const HwChoice *choice = find_permitted (person, choices, name, error);
  g_autoptr (HwJson) output = hw_json_new_object ();
  g_autoptr (GHashTable) values = NULL;
  g_auto (GStrv) words = NULL;
  HwRun run = { .server = HW_SERVER (person->host), .view = person->view };
  gboolean succeeded;

  if (choice == NULL)
    return NULL;
  words = read_arguments (choice->entry, arguments, error);
  if (words == NULL)
    return NULL;
  values = read_options (choice->entry, options, error);
  if (values == NULL)
    return NULL;

  run.command = (HwCommand){
    .plugin = choice->plugin,
    .view = person->view,
    .arguments = words,
    .options = values,
    .cancellable = cancellable,
    .output = output,
  };
  hw_audit_set_operator (person->view->caller);
  succeeded = choice->entry->func (&run.command, error);
  hw_audit_set_operator (NULL);
  return succeeded ? g_steal_pointer (&output) : NULL;
}
