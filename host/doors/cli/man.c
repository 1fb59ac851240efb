/* `howdah man`: the man page, from the same tables as --help. The build installs what it prints. */
#include "base/resources.h"
#include "doors/cli/commands.h"
#include "private/resource-private.h"

/* The leading \& keeps a text that begins with a dot from being a request. */
static void
append_text (GString *page, const char *request, const char *text)
{
  g_autoptr (GString) escaped = g_string_new (text);

  g_string_replace (escaped, "\\", "\\e", 0);
  g_string_replace (escaped, "-", "\\-", 0);
  g_string_replace (escaped, "'", "\\(aq", 0);
  g_string_append_printf (page, "%s\\&%s\n", request, escaped->str);
}

static void
append_options (GString *page, const HwListedCommand *listed, const HwOption *options)
{
  for (; options != NULL && options->name != NULL; options++) {
    g_autofree char *name = g_strconcat ("--", options->name, NULL);
    g_autofree char *synopsis = g_strjoin (" ", name, options->placeholder, NULL);

    append_text (page, ".TP\n.B ", synopsis);
    append_text (page, "", hw_listed_command_translate (listed, options->description));
  }
}

static void
append_command (GString *page, const HwListedCommand *listed)
{
  g_autofree char *synopsis = hw_listed_command_dup_synopsis (listed);
  g_auto (GStrv) examples = hw_listed_command_list_examples (listed);

  append_text (page, ".SS howdah ", synopsis);
  append_text (page, "", hw_listed_command_translate (listed, listed->entry->summary));
  append_options (page, listed, listed->entry->options);
  g_string_append (page, ".PP\n.EX\n");
  for (GStrv example = examples; *example != NULL; example++)
    append_text (page, "$ ", *example);
  g_string_append (page, ".EE\n");
}

static gboolean
print_page (HwCommand *command, G_GNUC_UNUSED GError **error)
{
  g_autoptr (GArray) all =
      hw_commands_list (HW_RUN (command)->tables, HW_RUN (command)->pipeline->registry);
  g_autoptr (GString) page =
      g_string_new (hw_resource_get_text (hw_resources_get (), "/org/howdah/host", "howdah.1.in"));
  g_autoptr (GString) options = g_string_new (NULL), commands = g_string_new (NULL);
  g_autoptr (HwJson) result = hw_json_new_object ();

  append_options (options, &(HwListedCommand){ 0 }, hw_common_options);
  for (const HwListedCommand *listed = (gpointer) all->data; listed->entry != NULL; listed++)
    append_command (commands, listed);
  g_string_replace (page, "@VERSION@", HOWDAH_VERSION, 1);
  g_string_replace (page, "@OPTIONS@\n", options->str, 1);
  g_string_replace (page, "@COMMANDS@\n", commands->str, 1);
  hw_json_set_string (result, "page", page->str);
  hw_command_print (command, result, g_strchomp (page->str));
  return TRUE;
}

const HwCommandEntry hw_man_commands[] = {
  { "man", "", N_ ("Print the man page, with the commands of the enabled plugins"), NULL,
    print_page },
  { 0 },
};
