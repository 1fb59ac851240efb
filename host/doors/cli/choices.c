/* The host's commands and the plugins', in one list. */
#include "doors/cli/choices.h"
#include "host-resources.h"
#include "loader/registry.h"

const HwOption hw_common_options[] = {
  { "features", "A,B", N_ ("Load these plugins instead of the configured ones") },
  { "also", "A,B", N_ ("Load these plugins as well") },
  { "json", NULL, N_ ("Print the result as JSON") },
  { "yes", NULL, N_ ("Confirm the action") },
  { NULL, NULL, NULL },
};

/* The host's come first, so no plugin can stand in for one. */
GArray *
hw_choices_list (const HwServer *server)
{
  const HwCommandEntry *tables[] = {
    hw_setup_commands,  hw_serve_commands,  hw_call_commands, hw_plugin_commands,
    hw_doctor_commands, hw_daemon_commands, hw_man_commands,
  };
  GArray *choices = g_array_new (TRUE, TRUE, sizeof (HwChoice));

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const HwCommandEntry *entry = tables[i]; entry->name != NULL; entry++)
      g_array_append_vals (choices, &(HwChoice){ entry, NULL }, 1);
  for (guint i = 0; server != NULL && i < server->registry->plugins->len; i++) {
    HwPlugin *plugin = server->registry->plugins->pdata[i];

    for (guint j = 0; j < plugin->commands->len; j++)
      g_array_append_vals (
          choices, &(HwChoice){ &g_array_index (plugin->commands, HwCommandEntry, j), plugin }, 1);
  }
  return choices;
}

/* A plugin has translated its own texts. */
const char *
hw_choice_translate (const HwChoice *choice, const char *text)
{
  return choice->plugin == NULL ? g_dgettext (GETTEXT_PACKAGE, text) : text;
}

char *
hw_choice_dup_synopsis (const HwChoice *choice)
{
  return g_strchomp (g_strjoin (" ", choice->entry->name, choice->entry->arguments, NULL));
}

GStrv
hw_choice_list_examples (const HwChoice *choice)
{
  const HwPlugin *plugin = choice->plugin;
  GResource *resource = plugin != NULL ? plugin->resource : host_get_resource ();
  g_autofree char *path = g_strconcat (plugin != NULL ? plugin->resource_root : "/org/howdah/host",
                                       "/examples.txt", NULL);
  g_autoptr (GBytes) file =
      resource != NULL ? g_resource_lookup_data (resource, path, 0, NULL) : NULL;
  g_auto (GStrv) lines = g_strsplit (file != NULL ? g_bytes_get_data (file, NULL) : "", "\n", -1);
  g_autofree char *name = g_regex_escape_string (choice->entry->name, -1);
  g_autofree char *pattern = g_strconcat ("\\bhowdah ", name, "( |$)", NULL);
  g_autoptr (GStrvBuilder) examples = g_strv_builder_new ();

  for (GStrv line = lines; *line != NULL; line++)
    if (g_regex_match_simple (pattern, *line, 0, 0))
      g_strv_builder_add (examples, *line);
  return g_strv_builder_end (examples);
}

void
hw_choices_print_overview (const GArray *choices, const char *prefix)
{
  g_print ("%s\n\n", _ ("Usage: howdah COMMAND [OPTION...]"));
  for (const HwChoice *choice = (gpointer) choices->data; choice->entry != NULL; choice++) {
    g_autofree char *synopsis = hw_choice_dup_synopsis (choice);

    if (g_str_has_prefix (choice->entry->name, prefix))
      g_print ("  %-25s  %s\n", synopsis, hw_choice_translate (choice, choice->entry->summary));
  }
  g_print (
      "\n%s\n",
      _ ("Each command takes --help. HOWDAH_HOME names the folder for configuration and state."));
}
