/* Background work that a plugin does for each of its projects.
 *
 * The plugin says which projects have work, and what one round of that work does for one project.
 * The SDK then goes through those projects again and again while the host serves. It:
 *
 * - leaves out the projects that this process may not work on (see hw_host_tends_project());
 * - finds each project, and tells the plugin about those that are gone;
 * - visits a project less often while nothing happens in it;
 * - logs a failure when it first occurs, and logs one more line when the work succeeds again.
 *
 * A task that warms a cache in every project looks like this:
 *
 *   static HwRoundResult
 *   warm_cache (HwRound *round, GError **error)
 *   {
 *     HwConnection *connection = hw_round_get_connection (round, error);
 *
 *     if (connection == NULL)
 *       return HW_ROUND_FAILED;
 *     if (!hw_connection_execute (connection, error, "SELECT count (*) FROM prices"))
 *       return HW_ROUND_FAILED;
 *     return HW_ROUND_DONE;
 *   }
 *
 *   static const HwProjectTask warming = {
 *     .size = sizeof (HwProjectTask),
 *     .name = "warming",
 *     .interval_milliseconds = 60000,
 *     .run = warm_cache,
 *   };
 *
 * and the plugin's `init` calls `hw_plugin_add_project_task (plugin, &warming)`.
 *
 * The intervals say how often a round may come at most. Do not count on a round coming at a certain
 * time, or in a certain process: several processes may serve the same project. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwRound:
 *
 * One visit of a task to one project. It is valid until the task's function returns.
 *
 * Since: 1.2
 */
typedef struct HwRound HwRound;

/**
 * HwRoundResult:
 * @HW_ROUND_FAILED: The work failed, and the error is set.
 * @HW_ROUND_SKIPPED: The work was not tried, for example because the project is suspended. An
 *   earlier failure is therefore not taken to be over.
 * @HW_ROUND_DONE: The work succeeded, or there was none to do.
 *
 * How a round ended.
 *
 * Since: 1.2
 */
typedef enum {
  HW_ROUND_FAILED,
  HW_ROUND_SKIPPED,
  HW_ROUND_DONE,
} HwRoundResult;

/**
 * HwProjectTask:
 * @size: Set it to `sizeof (HwProjectTask)`. Later versions only add members at the end.
 * @name: The task's name, which the log shows.
 * @interval_milliseconds: The time from one pass through the projects to the next.
 * @idle_interval_milliseconds: The time between the rounds of an idle project, or 0 to treat it
 *   like any other. A project is idle some seconds after the last hw_plugin_wake_project().
 * @list_projects: (nullable): Begins each pass. It returns the ids of the projects that may have
 *   work, which the SDK frees, or NULL with the error set. Without it, all projects have work.
 * @run: Does one round for one project, whatever that project's status is.
 * @run_without_project: (nullable): Takes the place of @run when the project cannot be found,
 *   because the store does not answer or the project is gone. It is for work that must go on even
 *   then. While @list_projects fails, it is called for the projects of the last list.
 * @finish_pass: (nullable): Ends each pass, for example to store what its rounds have gathered.
 * @forget_project: (nullable): Frees what the plugin keeps for a project that is gone. It may be
 *   called more than once for the same project.
 *
 * A plugin's background work for its projects. The functions of one task run on a worker, one at a
 * time, so they may block and need no lock among themselves. None of them is called in a read-only
 * process, or before there is a store.
 *
 * Since: 1.2
 */
typedef struct {
  gsize size;
  const char *name;
  guint interval_milliseconds;
  guint idle_interval_milliseconds;
  GStrv (*list_projects) (HwPlugin *plugin, GCancellable *cancellable, GError **error);
  HwRoundResult (*run) (HwRound *round, GError **error);
  HwRoundResult (*run_without_project) (HwPlugin *plugin, const char *project_id,
                                        GCancellable *cancellable, GError **error);
  gboolean (*finish_pass) (HwPlugin *plugin, GCancellable *cancellable, GError **error);
  void (*forget_project) (HwPlugin *plugin, const char *project_id);
} HwProjectTask;

/**
 * hw_plugin_add_project_task:
 * @plugin: a plugin whose `init` is running
 * @task: (transfer none): the task, which is copied
 *
 * Adds work that is done for each project while the host serves. For periodic work that concerns no
 * project, use hw_plugin_add_task().
 *
 * Since: 1.2
 */
HW_API void hw_plugin_add_project_task (HwPlugin *plugin, const HwProjectTask *task);

/**
 * hw_plugin_wake_project:
 * @plugin: a plugin
 * @project_id: a project's id
 *
 * Tells the plugin's tasks that the project is not idle. Call it when a round finds work, and when
 * a call is likely to cause some. Any thread may call it, and it does not wait for a round.
 *
 * Since: 1.2
 */
HW_API void hw_plugin_wake_project (HwPlugin *plugin, const char *project_id);

/**
 * hw_round_get_plugin:
 * @round: a round
 *
 * Returns: (transfer none): the plugin that added the task
 * Since: 1.2
 */
HW_API HwPlugin *hw_round_get_plugin (const HwRound *round);

/**
 * hw_round_get_project:
 * @round: a round
 *
 * Returns: (transfer none): the project, as it was a moment ago
 * Since: 1.2
 */
HW_API const HwProject *hw_round_get_project (const HwRound *round);

/**
 * hw_round_get_cancellable:
 * @round: a round
 *
 * Returns: (transfer none): what is cancelled when the host stops
 * Since: 1.2
 */
HW_API GCancellable *hw_round_get_cancellable (const HwRound *round);

/**
 * hw_round_get_connection:
 * @round: a round
 * @error: where to put an error
 *
 * Connects as the project's role on first use. The connection goes back to the pool when the round
 * ends. Unless the next round is due within a second it is closed, so that it does not stand in the
 * way of the owner's DROP DATABASE.
 *
 * Returns: (transfer none) (nullable): the round's connection, or NULL with @error set
 * Since: 1.2
 */
HW_API HwConnection *hw_round_get_connection (HwRound *round, GError **error);

G_END_DECLS
