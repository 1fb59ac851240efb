/* Applies the files of a folder that are pending, after one confirmation. */
#include "folder.h"
#include "report.h"
#include "run.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

static gboolean
check_project (const HwProject *project, GError **error)
{
  if (project != NULL && hw_project_is_synced (project))
    return hw_fail (error, "SYNCED_PROJECT_SURFACE_UNAVAILABLE", _ ("Migrate its source instead."),
                    _ ("the project is a synced copy of another database"));
  if (project != NULL && hw_project_get_state (project) != HW_PROJECT_READY)
    return hw_fail (error, "PROJECT_NOT_READY", _ ("`howdah project list` shows them."),
                    _ ("no migration can run while the project's status is %s"),
                    hw_project_get_status (project));
  return TRUE;
}

static gboolean
check_files (const GPtrArray *files, GError **error)
{
  for (guint i = 0; i < files->len; i++) {
    const DdlFile *file = files->pdata[i];

    if (file->state == DDL_FILE_EDITED)
      return hw_fail (error, DDL_CODE_CHANGED,
                      _ ("Nothing has run. Put the file back as it was, and make the change in a "
                         "new one."),
                      _ ("%s was edited after it ran at %s"), file->path, file->entry->applied_at);
    if (file->state == DDL_FILE_RENAMED)
      return hw_fail (
          error, DDL_CODE_CHANGED,
          _ ("Nothing has run. Give the file that name, or add a comment to it if it is "
             "to run again."),
          _ ("the SQL of %s has already run, as \"%s\""), file->path, file->entry->name);
  }
  return TRUE;
}

static void
remark_on_files (HwCommand *command, const GPtrArray *files, const GPtrArray *ledger)
{
  guint last_applied = 0;

  for (guint i = 0; i < files->len; i++)
    if (((const DdlFile *) files->pdata[i])->state == DDL_FILE_APPLIED)
      last_applied = i;
  for (guint i = 0; i < files->len; i++) {
    const DdlFile *file = files->pdata[i];

    if (file->state == DDL_FILE_EMPTY)
      hw_command_remark (command, _ ("%s has no statement, and is left out.\n"), file->path);
    if (file->state == DDL_FILE_PENDING && i < last_applied)
      hw_command_remark (
          command, _ ("%s sorts before a migration that has run, so it runs late.\n"), file->path);
  }
  for (guint i = 0; i < ledger->len; i++) {
    g_autoptr (HwJson) name = hw_json_new_string (((const DdlEntry *) ledger->pdata[i])->name);
    g_autofree char *shown = hw_json_to_visible_text (name, HW_JSON_COMPACT);

    if (!ddl_folder_has (files, ledger->pdata[i]))
      hw_command_remark (command, _ ("The migration %s has run, but has no file here.\n"), shown);
  }
}

typedef struct {
  GPtrArray *baseline;   /* the files that are only to be recorded */
  GPtrArray *files;      /* those that are to run */
  GPtrArray *migrations; /* theirs, in the same order */
} Pending;

static void
clear_pending (Pending *pending)
{
  g_ptr_array_unref (pending->baseline);
  g_ptr_array_unref (pending->files);
  g_ptr_array_unref (pending->migrations);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pending, clear_pending)

/* Only --json would show PostgreSQL's detail and hint otherwise. */
static gboolean
blame_file (const DdlFile *file, GError **error)
{
  const HwJson *details = hw_error_get_details (*error);
  g_autoptr (HwJson) lines = hw_json_new_array ();
  const char *const parts[] = { hw_json_get_string (details, "detail"),
                                hw_json_get_string (details, "hint"),
                                hw_json_get_string (details, "left_for_next_run"),
                                hw_error_get_hint (*error) };
  g_autofree char *hint = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL)
      hw_json_append_string (lines, parts[i]);
  hint = hw_json_join (lines, "\n");
  hw_error_set_hint (error, "%s", hint);
  hw_error_set_detail (error, "file", hw_json_new_string (file->path));
  g_prefix_error (error, "%s: ", file->path);
  return FALSE;
}

static gboolean
find_pending (const GPtrArray *files, Pending *pending, GError **error)
{
  for (guint i = 0; i < files->len; i++) {
    DdlFile *file = files->pdata[i];
    DdlMigration *migration;

    if (file->state == DDL_FILE_BASELINE)
      g_ptr_array_add (pending->baseline, file);
    if (file->state != DDL_FILE_PENDING && file->state != DDL_FILE_INCOMPLETE)
      continue;
    migration = ddl_migration_new (file->name, file->text, error);
    if (migration == NULL)
      return blame_file (file, error);
    g_ptr_array_add (pending->files, file);
    g_ptr_array_add (pending->migrations, migration);
    if (!ddl_ledger_check (file->entry, migration, error))
      return blame_file (file, error);
  }
  return TRUE;
}

static DdlForecast *
foresee (const DdlTarget *target, const Pending *pending, GError **error)
{
  g_autoptr (DdlForecast) forecast = ddl_forecast_new (target, NULL);

  if (!ddl_report_add_ledger (forecast, error))
    return NULL;
  forecast->may_filter = TRUE;
  for (guint i = 0; i < pending->files->len; i++) {
    const DdlFile *file = pending->files->pdata[i];

    forecast->name = file->path;
    if (!ddl_report_add_migration (forecast, pending->migrations->pdata[i], file->entry, error)) {
      blame_file (file, error);
      return NULL;
    }
  }
  return g_steal_pointer (&forecast);
}

static void
show_files (HwCommand *command, const char *heading, const GPtrArray *files)
{
  if (files->len > 0)
    hw_command_remark (command, "%s\n", heading);
  for (guint i = 0; i < files->len; i++)
    hw_command_remark (command, "  %s\n", ((const DdlFile *) files->pdata[i])->path);
}

static void
show_proposal (HwCommand *command, const Pending *pending, const HwJson *preview)
{
  g_autofree char *summary = ddl_report_summarize (preview, TRUE);

  /* A table's name must not steer the terminal. */
  for (char *byte = summary; *byte != '\0'; byte++)
    if (g_ascii_iscntrl (*byte))
      *byte = ' ';
  show_files (command, _ ("To record as applied, without running them:"), pending->baseline);
  show_files (command, _ ("To apply, in this order:"), pending->files);
  hw_command_remark (command, "%s\n", summary);
}

static gboolean
ask (HwCommand *command)
{
  char answer[16];

  if (!isatty (STDIN_FILENO))
    return FALSE;
  hw_command_remark (command, "%s", _ ("Go ahead? [y/N] "));
  return fgets (answer, sizeof answer, stdin) != NULL && rpmatch (answer) == 1;
}

static gboolean
confirm (HwCommand *command, const DdlTarget *target, const Pending *pending, GError **error)
{
  g_autoptr (DdlForecast) forecast = foresee (target, pending, error), later = NULL;
  g_autoptr (HwJson) preview = forecast != NULL ? ddl_report_make_preview (forecast, error) : NULL;
  g_autofree char *pin = NULL, *later_pin = NULL;

  if (preview == NULL)
    return FALSE;
  show_proposal (command, pending, preview);
  if (hw_command_get_option (command, "yes") != NULL)
    return TRUE;
  if (!ask (command)) {
    hw_fail (error, "CONFIRMATION_REQUIRED", _ ("Add --yes to go ahead."),
             _ ("the migrations were not confirmed, and nothing has changed"));
    hw_error_set_detail (error, "preview", g_steal_pointer (&preview));
    return FALSE;
  }
  later = foresee (target, pending, error);
  if (later == NULL)
    return FALSE;
  pin = ddl_report_dup_pin (forecast);
  later_pin = ddl_report_dup_pin (later);
  if (strcmp (pin, later_pin) == 0)
    return TRUE;
  return hw_fail (error, "CONFIRMATION_REQUIRED",
                  _ ("Nothing has changed. Read it, and try again."),
                  _ ("what would be dropped is no longer what was confirmed"));
}

static void
print_progress (HwCommand *command, const char *format, const DdlFile *file)
{
  g_autofree char *line = g_strdup_printf (format, file->path);

  if (hw_command_get_option (command, "json") == NULL)
    hw_command_print (command, NULL, line);
}

/* Each has a session of its own, as it would if it were applied by itself. */
static gboolean
run_pending (HwCommand *command, const DdlTarget *first, const Pending *pending, HwJson *outcomes,
             GError **error)
{
  const DdlRequest request = { .caller_name = g_get_user_name () };

  for (guint i = 0; i < pending->files->len; i++) {
    const DdlFile *file = pending->files->pdata[i];
    g_autoptr (DdlTarget) target =
        ddl_target_open (first->plugin, first->project, first->url, first->cancellable, error);
    HwJson *outcome =
        target != NULL ? ddl_run (target, pending->migrations->pdata[i], &request, error) : NULL;

    if (outcome == NULL) {
      hw_error_set_detail (error, "applied", hw_json_copy (outcomes));
      return blame_file (file, error);
    }
    hw_json_set_string (hw_json_append (outcomes, outcome), "file", file->path);
    print_progress (command,
                    hw_json_has_string (outcome, "status", "applied")
                        ? _ ("Applied %s")
                        : _ ("Another process has applied %s"),
                    file);
  }
  return TRUE;
}

gboolean
ddl_folder_apply (HwCommand *command, const DdlTarget *target, GPtrArray *files, GError **error)
{
  g_autoptr (GPtrArray) ledger = NULL;
  g_autoptr (HwJson) result = hw_json_new_object ();
  HwJson *outcomes = hw_json_set_array (result, "migrations");
  const char *baseline = hw_command_get_option (command, "baseline");
  g_auto (Pending) pending = {
    .baseline = g_ptr_array_new (),
    .files = g_ptr_array_new (),
    .migrations = g_ptr_array_new_with_free_func ((GDestroyNotify) ddl_migration_free),
  };

  if (!check_project (target->project, error))
    return FALSE;
  ledger = ddl_ledger_read (target, error);
  if (ledger == NULL)
    return FALSE;
  ddl_folder_compare (files, ledger);
  if (baseline != NULL && !ddl_folder_mark_baseline (files, baseline, error))
    return FALSE;
  if (!check_files (files, error) || !find_pending (files, &pending, error))
    return FALSE;
  remark_on_files (command, files, ledger);
  if (pending.baseline->len + pending.files->len == 0) {
    hw_command_print (command, result, _ ("Nothing to apply."));
    return TRUE;
  }
  if (!confirm (command, target, &pending, error))
    return FALSE;
  if (pending.baseline->len > 0
      && !ddl_folder_record_baseline (target, pending.baseline, outcomes, error))
    return FALSE;
  for (guint i = 0; i < pending.baseline->len; i++)
    print_progress (command, _ ("Recorded %s"), pending.baseline->pdata[i]);
  if (!run_pending (command, target, &pending, outcomes, error))
    return FALSE;
  hw_command_print (command, result, NULL);
  return TRUE;
}
