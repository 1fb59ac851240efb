/* Finds the command that was asked for, parses its options, and reports how it went. */
#include "base/layout.h"
#include "base/log.h"
#include "doors/cli/choices.h"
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
add_options (GOptionGroup *group, const HwChoice *choice, const HwOption *options)
{
  for (; options != NULL && options->name != NULL; options++) {
    GOptionEntry entries[] = {
      { options->name, 0,
        options->placeholder != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
        G_OPTION_ARG_CALLBACK, keep_option, hw_choice_translate (choice, options->description),
        options->placeholder },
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
    return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("too many arguments"));
  return names[given] == NULL || *names[given] == '['
         || hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("%s is missing"), names[given]);
}

static void
add_examples (GOptionContext *context, const HwChoice *choice)
{
  g_auto (GStrv) examples = hw_choice_list_examples (choice);
  g_autofree char *lines = g_strjoinv ("\n  ", examples);
  g_autofree char *text = g_strconcat (_ ("Examples:"), "\n  ", lines, NULL);

  g_option_context_set_description (context, *examples != NULL ? text : NULL);
}

/* @words begins with the last word of the command's name, which stands in for the program's. */
static gboolean
parse_words (HwCommand *command, const HwChoice *choice, char **words, GError **error)
{
  g_autofree char *synopsis = hw_choice_dup_synopsis (choice);
  g_autoptr (GOptionContext) context = g_option_context_new (synopsis);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_auto (GStrv) rest = g_strdupv (words);
  GOptionGroup *group = g_option_group_new ("main", "", "", command->options, NULL);

  add_options (group, choice, choice->entry->options);
  add_options (group, &(HwChoice){ 0 }, hw_common_options);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, hw_choice_translate (choice, choice->entry->summary));
  add_examples (context, choice);
  if (g_option_context_parse_strv (context, &rest, error)) {
    for (GStrv word = rest + 1; *word != NULL; word++)
      if (strcmp (*word, "--") != 0)
        g_strv_builder_add (arguments, *word);
    command->arguments = g_strv_builder_end (arguments);
    if (hw_cli_check_arguments (choice->entry, command->arguments, error))
      return TRUE;
  }
  hw_error_set_code (error, HW_CODE_VALIDATION);
  hw_error_set_hint (error, _ ("See `howdah %s --help`."), choice->entry->name);
  return FALSE;
}

static gboolean
is_help (const char *word)
{
  return word == NULL || strcmp (word, "--help") == 0 || strcmp (word, "-h") == 0
         || strcmp (word, "help") == 0;
}

static gboolean
run_words (HwRun *run, char **words, GError **error)
{
  g_autoptr (GArray) choices = hw_choices_list (run->server);
  g_autofree char *family = g_strconcat (words[0], " ", NULL);
  gboolean has_family = FALSE;
  const char *left_out;

  for (const HwChoice *choice = (gpointer) choices->data; choice->entry != NULL; choice++) {
    guint length = match_name (choice->entry->name, words);

    has_family = has_family || g_str_has_prefix (choice->entry->name, family);
    if (length == 0)
      continue;
    run->command.plugin = choice->plugin;
    return parse_words (&run->command, choice, words + length - 1, error)
           && choice->entry->func (&run->command, error);
  }
  left_out = hw_declarations_find_command (run->server->registry->declarations, words[0]);
  if (!has_family && left_out != NULL)
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("Take it out of [server] without in howdah.conf."),
        _ ("\"%s\" is a command of the plugin %s, which is left out"), words[0], left_out);
  if (!has_family)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("`howdah --help` lists those of the host and of the enabled plugins."),
                    _ ("there is no command \"%s\""), words[0]);
  if (words[1] == NULL || !is_help (words[1]))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Add --help to list them."),
                    _ ("\"%s\" needs one of its subcommands"), words[0]);
  hw_choices_print_overview (choices, family);
  return TRUE;
}

static GStrv
peek_list (char **words, const char *option)
{
  for (char **word = words; *word != NULL; word++) {
    if (strcmp (*word, option) == 0 && word[1] != NULL)
      return hw_split_list (word[1]);
    if (g_str_has_prefix (*word, option) && (*word)[strlen (option)] == '=')
      return hw_split_list (*word + strlen (option) + 1);
  }
  return NULL;
}

/* Plugins bring commands and options, so they must be chosen before anything can be parsed. */
static gboolean
load_server (HwRun *run, char **words, GError **error)
{
  HwOccasion occasion = {
    .command = words[0],
    .lists_commands =
        is_help (words[0])
        || g_strv_contains ((const char *[]){ "man", "plugins", "doctor", NULL }, words[0]),
    .may_listen = g_strcmp0 (words[0], "serve") == 0,
  };
  g_auto (GStrv) only = NULL, also = NULL;

  for (char **word = words; *word != NULL; word++)
    if (!g_utf8_validate (*word, -1, NULL))
      return hw_fail (error, HW_CODE_VALIDATION, _ ("Use a UTF-8 locale."),
                      _ ("an argument is not valid UTF-8"));
  only = peek_list (words, "--features");
  also = peek_list (words, "--also");
  run->server =
      hw_server_open (NULL, &(HwFeatureChoice){ only, also, occasion.may_listen, occasion }, error);
  return run->server != NULL;
}

static void
report (const HwRun *run, const GError *error, gboolean as_json)
{
  g_autoptr (HwJson) envelope = hw_error_to_envelope (error, run->request_id);
  g_autofree char *json = hw_json_to_string (envelope, HW_JSON_PRETTY);

  if (as_json)
    puts (json);
  g_printerr ("howdah: %s\n", hw_json_get_string (hw_json_get (envelope, "error"), "message"));
  if (hw_error_get_hint (error) != NULL)
    g_printerr ("%s\n", hw_error_get_hint (error));
}

int
hw_cli_run (int argc, char **argv, GCancellable *stop)
{
  g_autoptr (GHashTable) options = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (HwView) view = hw_view_new (hw_caller_new_local ());
  HwRun run = {
    .command = { .view = view, .options = options, .cancellable = stop, .call = hw_run_call },
    .view = view,
    .stop = stop
  };
  char **words = argv + MIN (argc, 1);
  g_autoptr (GError) error = NULL;
  gboolean succeeded = TRUE;

  hw_layout_bind_translations ();
  hw_log_install ();
  if (is_help (words[0])) {
    g_autoptr (GArray) choices =
        hw_choices_list (load_server (&run, words, NULL) ? run.server : NULL);

    hw_choices_print_overview (choices, "");
  } else if (strcmp (words[0], "--version") == 0) {
    puts ("howdah " HOWDAH_VERSION);
  } else if (!load_server (&run, words, &error) || !run_words (&run, words, &error)) {
    succeeded = FALSE;
    /* There is one JSON document on stdout, even if a command fails after its result. */
    report (&run, error, g_hash_table_contains (options, "json") && !run.command.printed);
  }
  g_clear_pointer (&run.server, hw_server_free);
  g_strfreev (run.command.arguments);
  g_free (run.request_id);
  return succeeded && fflush (stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
