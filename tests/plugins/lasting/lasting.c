/* A test plugin whose task must outlast clients while the file `work` is in its folder. Each round
 * writes the process id and the setting `word` to the file `round`. */
#include <howdah/daemon.h>
#include <howdah/howdah.h>
#include <unistd.h>

static char *
dup_path (HwPlugin *plugin, const char *name, GError **error)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, error);

  return folder != NULL ? g_build_filename (folder, name, NULL) : NULL;
}

static gboolean
check_work (HwPlugin *plugin, gboolean *has_work, GError **error)
{
  g_autofree char *path = dup_path (plugin, "work", error);

  *has_work = path != NULL && g_file_test (path, G_FILE_TEST_EXISTS);
  return path != NULL;
}

static gboolean
note_round (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  g_autofree char *path = dup_path (plugin, "round", error);
  g_autofree char *text =
      g_strdup_printf ("%d %s", getpid (), hw_plugin_get_setting (plugin, "word") ?: "none");

  return path != NULL && g_file_set_contents (path, text, -1, error);
}

static gboolean
begin (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  g_autofree char *path = dup_path (plugin, "work", error);

  if (path == NULL || !g_file_set_contents (path, "", 0, error))
    return FALSE;
  return hw_plugin_start_daemon (plugin, error);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_set_daemon_check (plugin, check_work);
  hw_plugin_add_task (plugin, "rounds", 100, note_round);
  hw_plugin_add_command (plugin, "begin", "", "Begin lasting work", NULL, begin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "lasting", .init = init)
