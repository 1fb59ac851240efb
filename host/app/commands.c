/* The `howdah` command: opens a server with the plugins that its words call for, and runs it. */
#include "app/commands.h"
#include "base/layout.h"
#include "base/log.h"
#include "doors/cli/commands.h"

#include <stdio.h>

static const HwCommandEntry *const tables[] = {
  hw_setup_commands,  hw_serve_commands,  hw_call_commands, hw_plugin_commands,
  hw_doctor_commands, hw_daemon_commands, hw_man_commands,  NULL,
};

/* These tell of every plugin, so they load all the support plugins. */
static const char *const listing_commands[] = { "man", "plugins", "doctor", NULL };
/* These promise all the tools, so a mistake in a plugin in SQL stops them. */
static const char *const strict_commands[] = { "serve", "stdio", "plugins", "doctor", NULL };

HwServer *
hw_run_get_server (const HwRun *run)
{
  return HW_SERVER (run->pipeline->registry->host);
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
static HwServer *
open_server (char **words, GError **error)
{
  g_auto (GStrv) only = NULL, also = NULL, variable = NULL;
  HwFeatureChoice choice = { .serving = g_strcmp0 (words[0], "serve") == 0 };

  for (char **word = words; *word != NULL; word++)
    if (!g_utf8_validate (*word, -1, NULL)) {
      hw_fail (error, HW_CODE_VALIDATION, _ ("Use a UTF-8 locale."),
               _ ("an argument is not valid UTF-8"));
      return NULL;
    }
  only = peek_list (words, "--features");
  also = peek_list (words, "--also");
  variable = peek_list (words, "--database-url-env");
  choice.is_guest = variable != NULL && g_strcmp0 (words[0], "stdio") == 0;
  choice.only = only;
  choice.also = also;
  choice.allows_privileged_login =
      g_strv_contains ((const char *const *) words, "--allow-privileged-login");
  choice.occasion = (HwOccasion){
    .command = words[0],
    .lists_commands = hw_cli_is_help (words[0]) || g_strv_contains (listing_commands, words[0]),
    .may_listen = choice.serving,
    .skips_broken_sql = !g_strv_contains (strict_commands, words[0] ?: ""),
  };
  return hw_server_open (NULL, &choice, error);
}

/* A broken configuration leaves the host's own commands to list. */
static void
print_overview (char **words)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwServer) server = open_server (words, &error);
  g_autoptr (GArray) commands = hw_commands_list (tables, server != NULL ? server->registry : NULL);

  hw_commands_print_overview (commands, "");
  if (error != NULL)
    g_message (_ ("the commands of the plugins cannot be listed: %s"), error->message);
}

static gboolean
run_command (char **words, GCancellable *stop)
{
  g_autoptr (GHashTable) options = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (HwView) view = hw_view_new (hw_caller_new_local ());
  g_autoptr (GError) error = NULL;
  g_autoptr (HwServer) server = open_server (words, &error);
  HwRun run = {
    .command = { .view = view, .options = options, .cancellable = stop, .call = hw_run_call },
    .tables = tables,
    .pipeline = server != NULL ? server->pipeline : NULL,
    .stop = stop,
  };
  gboolean succeeded = server != NULL && hw_run_words (&run, words, &error);

  if (!succeeded)
    hw_run_report (&run, error);
  g_strfreev (run.command.arguments);
  g_free (run.request_id);
  return succeeded;
}

int
hw_cli_run (int argc, char **argv, GCancellable *stop)
{
  char **words = argv + MIN (argc, 1);

  hw_layout_bind_translations ();
  hw_log_install ();
  if (hw_cli_is_help (words[0]))
    print_overview (words);
  else if (strcmp (words[0], "--version") == 0)
    puts ("howdah " HOWDAH_VERSION);
  else if (!run_command (words, stop))
    return EXIT_FAILURE;
  return fflush (stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
