/* The host's commands and the plugins', in one list. */
#include "doors/cli/commands.h"
#include "base/resources.h"
#include "loader/registry.h"

const HwOption hw_common_options[] = {
  { "features", "A,B", N_ ("Load these plugins instead of the configured ones") },
  { "also", "A,B", N_ ("Load these plugins as well") },
  { "allow-privileged-login", NULL, N_ ("Let SQL run as a superuser or a similar login") },
  { "json", NULL, N_ ("Print the result as JSON") },
  { "yes", NULL, N_ ("Confirm the action") },
  { NULL, NULL, NULL },
};

static void
append_plugin_commands (GArray *commands, const HwRegistry *registry, gboolean of_support)
{
  for (guint i = 0; i < registry->plugins->len; i++) {
    HwPlugin *plugin = registry->plugins->pdata[i];

    if (plugin->is_support != of_support)
      continue;
    for (guint j = 0; j < plugin->commands->len; j++) {
      HwListedCommand listed = { &g_array_index (plugin->commands, HwCommandEntry, j), plugin };

      g_array_append_val (commands, listed);
    }
  }
}

/* The host's come first, so no plugin can stand in for one. */
GArray *
hw_commands_list (const HwCommandEntry *const *tables, const HwRegistry *registry)
{
  GArray *commands = g_array_new (TRUE, TRUE, sizeof (HwListedCommand));

  for (gsize i = 0; tables != NULL && tables[i] != NULL; i++)
    for (const HwCommandEntry *entry = tables[i]; entry->name != NULL; entry++)
      g_array_append_vals (commands, &(HwListedCommand){ entry, NULL }, 1);
  if (registry != NULL) {
    append_plugin_commands (commands, registry, TRUE);
    append_plugin_commands (commands, registry, FALSE);
  }
  return commands;
}

/* A plugin has translated its own texts. */
const char *
hw_listed_command_translate (const HwListedCommand *listed, const char *text)
{
  return listed->plugin == NULL ? g_dgettext (GETTEXT_PACKAGE, text) : text;
}

char *
hw_listed_command_dup_synopsis (const HwListedCommand *listed)
{
  return g_strchomp (g_strjoin (" ", listed->entry->name, listed->entry->arguments, NULL));
}

GStrv
hw_listed_command_list_examples (const HwListedCommand *listed)
{
  const HwPlugin *plugin = listed->plugin;
  GResource *resource = plugin != NULL ? plugin->resource : hw_resources_get ();
  g_autofree char *path = g_strconcat (plugin != NULL ? plugin->resource_root : "/org/howdah/host",
                                       "/examples.txt", NULL);
  g_autoptr (GBytes) file =
      resource != NULL ? g_resource_lookup_data (resource, path, 0, NULL) : NULL;
  g_auto (GStrv) lines = g_strsplit (file != NULL ? g_bytes_get_data (file, NULL) : "", "\n", -1);
  g_autofree char *name = g_regex_escape_string (listed->entry->name, -1);
  g_autofree char *pattern = g_strconcat ("\\bhowdah ", name, "( |$)", NULL);
  g_autoptr (GStrvBuilder) examples = g_strv_builder_new ();

  for (GStrv line = lines; *line != NULL; line++)
    if (g_regex_match_simple (pattern, *line, 0, 0))
      g_strv_builder_add (examples, *line);
  return g_strv_builder_end (examples);
}

void
hw_commands_print_overview (const GArray *commands, const char *prefix)
{
  g_print ("%s\n\n", _ ("Usage: howdah COMMAND [OPTION...]"));
  for (const HwListedCommand *listed = (gpointer) commands->data; listed->entry != NULL; listed++) {
    g_autofree char *synopsis = hw_listed_command_dup_synopsis (listed);

    if (g_str_has_prefix (listed->entry->name, prefix))
      g_print ("  %-25s  %s\n", synopsis,
               hw_listed_command_translate (listed, listed->entry->summary));
  }
  g_print (
      "\n%s\n",
      _ ("Each command takes --help. HOWDAH_HOME names the folder for configuration and state."));
}
