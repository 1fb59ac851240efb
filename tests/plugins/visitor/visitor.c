/* A test plugin with a task for each project. Files in the folder that the setting `folder` names
 * steer it:
 *
 * - `projects` lists the ids, and listing fails if the file is missing;
 * - a round is skipped while `ID.skip` exists, and otherwise fails with the text of `ID.failure`.
 *
 * Each call of one of its functions adds a line to the file `calls`. */
#include <howdah/howdah.h>
#include <stdio.h>

static char *
dup_path (HwPlugin *plugin, const char *name, const char *suffix)
{
  return g_strconcat (hw_plugin_get_setting (plugin, "folder"), "/", name, suffix, NULL);
}

static char *
read_file (HwPlugin *plugin, const char *name, const char *suffix)
{
  g_autofree char *path = dup_path (plugin, name, suffix);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static void
note_call (HwPlugin *plugin, const char *function, const char *project_id)
{
  g_autofree char *path = dup_path (plugin, "calls", "");
  FILE *calls = fopen (path, "ae");

  g_assert_nonnull (calls);
  (void) fprintf (calls, "%s %s\n", function, project_id);
  (void) fclose (calls);
}

static GStrv
list_projects (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  g_autofree char *ids = read_file (plugin, "projects", "");

  if (ids == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, NULL, "the list is missing");
    return NULL;
  }
  return g_strsplit (ids, " ", -1);
}

static HwRoundResult
run (HwRound *round, GError **error)
{
  HwPlugin *plugin = hw_round_get_plugin (round);
  const char *id = hw_project_get_id (hw_round_get_project (round));
  g_autofree char *failure = read_file (plugin, id, ".failure");
  g_autofree char *skip = read_file (plugin, id, ".skip");

  note_call (plugin, "run", id);
  if (skip != NULL)
    return HW_ROUND_SKIPPED;
  if (failure == NULL)
    return HW_ROUND_DONE;
  hw_fail (error, HW_CODE_UNAVAILABLE, NULL, "%s, try %u", failure, g_random_int ());
  return HW_ROUND_FAILED;
}

static HwRoundResult
run_without_project (HwPlugin *plugin, const char *project_id,
                     G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  note_call (plugin, "run_without_project", project_id);
  return HW_ROUND_SKIPPED;
}

static void
forget_project (HwPlugin *plugin, const char *project_id)
{
  note_call (plugin, "forget_project", project_id);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  static const HwProjectTask task = {
    .size = sizeof (HwProjectTask),
    .name = "visits",
    .interval_milliseconds = 50,
    .list_projects = list_projects,
    .run = run,
    .run_without_project = run_without_project,
    .forget_project = forget_project,
  };

  hw_plugin_add_project_task (plugin, &task);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "visitor", .init = init)
