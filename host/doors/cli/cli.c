/* Finds the command that was asked for, parses its options, and reports how it went. */
#include "doors/cli/commands.h"
#include "pipeline/pipeline.h"

#include <stdio.h>

/* Returns how many words of @words the command's name takes, or 0 if it is another. */
static guint
match_name (const char *name, char **words)
{
  g_autofree char *two = words[1] != NULL ? g_strjoin (" ", words[0], words[1], NULL) : NULL;

  if (g_strcmp0 (name, two) == 0)
    return 2;
  return strcmp (name, words[0]) == 0 ? 1 : 0;
}

static gboolean
keep_option (const char *name, const char *value, gpointer options, GError **error)
{
  /* Not converted from the locale's encoding: arguments were checked to be UTF-8. */
  if (g_hash_table_insert (options, g_strdup (name + strlen ("--")),
                           g_strdup (value != NULL ? value : "")))
    return TRUE;
  return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("%s is given twice"), name);
}

static void
add_options (GOptionGroup *group, const HwListedCommand *listed, const HwOption *options)
{
  for (; options != NULL && options->name != NULL; options++) {
    GOptionEntry entries[] = {
      { options->name, 0,
        options->placeholder != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
        G_OPTION_ARG_CALLBACK, keep_option,
        hw_listed_command_translate (listed, options->description), options->placeholder },
      G_OPTION_ENTRY_NULL,
    };

    g_option_group_add_entries (group, entries);
  }
}

gboolean
hw_cli_check_arguments (const HwCommandEntry *entry, char **arguments, GError **error)
{
  g_auto (GStrv) names = hw_split_list (entry->arguments);
  guint given = g_strv_length (arguments);

  if (given > g_strv_length (names))
    return g_str_has_suffix (entry->arguments, "...]")
           || hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("too many arguments"));
  return names[given] == NULL || *names[given] == '['
         || hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("%s is missing"), names[given]);
}

static void
add_examples (GOptionContext *context, const HwListedCommand *listed)
{
  g_auto (GStrv) examples = hw_listed_command_list_examples (listed);
  g_autofree char *lines = g_strjoinv ("\n  ", examples);
  g_autofree char *text = g_strconcat (_ ("Examples:"), "\n  ", lines, NULL);

  g_option_context_set_description (context, *examples != NULL ? text : NULL);
}

/* @words begins with the last word of the command's name, which stands in for the program's. */
static gboolean
parse_words (HwCommand *command, const HwListedCommand *listed, char **words, GError **error)
{
  g_autofree char *synopsis = hw_listed_command_dup_synopsis (listed);
  g_autoptr (GOptionContext) context = g_option_context_new (synopsis);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_auto (GStrv) rest = g_strdupv (words);
  GOptionGroup *group = g_option_group_new ("main", "", "", command->options, NULL);

  add_options (group, listed, listed->entry->options);
  add_options (group, &(HwListedCommand){ 0 }, hw_common_options);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context,
                                hw_listed_command_translate (listed, listed->entry->summary));
  add_examples (context, listed);
  if (g_option_context_parse_strv (context, &rest, error)) {
    for (GStrv word = rest + 1; *word != NULL; word++)
      if (strcmp (*word, "--") != 0)
        g_strv_builder_add (arguments, *word);
    command->arguments = g_strv_builder_end (arguments);
    if (hw_cli_check_arguments (listed->entry, command->arguments, error))
      return TRUE;
  }
  hw_error_set_code (error, HW_CODE_VALIDATION);
  hw_error_set_hint (error, _ ("See `howdah %s --help`."), listed->entry->name);
  return FALSE;
}

gboolean
hw_cli_is_help (const char *word)
{
  return word == NULL || strcmp (word, "--help") == 0 || strcmp (word, "-h") == 0
         || strcmp (word, "help") == 0;
}

gboolean
hw_run_words (HwRun *run, char **words, GError **error)
{
  g_autoptr (GArray) commands = hw_commands_list (run->tables, run->pipeline->registry);
  g_autofree char *family = g_strconcat (words[0], " ", NULL);
  gboolean has_family = FALSE;
  const char *left_out;

  for (const HwListedCommand *listed = (gpointer) commands->data; listed->entry != NULL; listed++) {
    guint length = match_name (listed->entry->name, words);

    has_family = has_family || g_str_has_prefix (listed->entry->name, family);
    if (length == 0)
      continue;
    run->command.plugin = listed->plugin;
    return parse_words (&run->command, listed, words + length - 1, error)
           && listed->entry->func (&run->command, error);
  }
  left_out = hw_declarations_find_command (run->pipeline->registry->declarations, words[0]);
  if (!has_family && left_out != NULL)
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("Take it out of [server] without in howdah.conf."),
        _ ("\"%s\" is a command of the plugin %s, which is left out"), words[0], left_out);
  if (!has_family)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("`howdah --help` lists those of the host and of the enabled plugins."),
                    _ ("there is no command \"%s\""), words[0]);
  if (words[1] == NULL || !hw_cli_is_help (words[1]))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Add --help to list them."),
                    _ ("\"%s\" needs one of its subcommands"), words[0]);
  hw_commands_print_overview (commands, family);
  return TRUE;
}

void
hw_run_report (const HwRun *run, const GError *error)
{
  g_autoptr (HwJson) envelope = hw_error_to_envelope (error, run->request_id);
  g_autofree char *json = hw_json_to_string (envelope, HW_JSON_PRETTY);

  /* There is one JSON document on stdout, even if a command fails after its result. */
  if (g_hash_table_contains (run->command.options, "json") && !run->command.printed)
    puts (json);
  g_printerr ("howdah: %s\n", hw_json_get_string (hw_json_get (envelope, "error"), "message"));
  if (hw_error_get_hint (error) != NULL)
    g_printerr ("%s\n", hw_error_get_hint (error));
}
