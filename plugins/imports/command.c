/* `howdah import`. It only calls the plugin's operator actions. */
#include "arguments.h"
#include "imports.h"
#include "read/names.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* The file is read more than once, which a pipe does not allow. Leaves *spool NULL for a file. */
static gboolean
spool_pipe (HwCommand *command, const char *file, char **spool, GError **error)
{
  gboolean standard = strcmp (file, "-") == 0;
  GStatBuf status;
  int descriptor;

  if (!standard
      && (g_stat (file, &status) != 0 || S_ISDIR (status.st_mode)
          || (S_ISREG (status.st_mode) && !g_str_has_prefix (file, "/dev/"))))
    return TRUE;
  descriptor = standard ? dup (STDIN_FILENO) : open (file, O_RDONLY | O_CLOEXEC);
  *spool = uploads_spool (hw_command_get_plugin (command), descriptor, error);
  if (descriptor >= 0)
    close (descriptor);
  return *spool != NULL;
}

/* Text from a file or a trigger must not steer the terminal. */
static void
print_aside (const char *text)
{
  g_autofree char *shown = g_strdup (text);

  for (char *byte = shown; *byte != '\0'; byte++)
    *byte = g_ascii_iscntrl (*byte) ? ' ' : *byte;
  g_printerr ("%s\n", shown);
}

static void
print_notes (HwCommand *command, const HwJson *notes)
{
  for (guint i = 0; hw_command_get_option (command, "json") == NULL && i < hw_json_length (notes);
       i++)
    print_aside (hw_json_string_at (notes, i));
}

static void
print_bad_rows (HwCommand *command, const HwJson *rows)
{
  /* The error's own message has the first. */
  if (hw_command_get_option (command, "json") != NULL || hw_json_length (rows) < 2)
    return;
  for (guint i = 0; i < hw_json_length (rows); i++) {
    const HwJson *row = hw_json_at (rows, i);
    const char *line = hw_json_as_digits (hw_json_get (row, "line"));
    const char *column = hw_json_get_string (row, "column"),
               *reason = hw_json_get_string (row, "message");
    g_autofree char *text =
        column != NULL ? g_strdup_printf (_ ("line %s, column \"%s\": %s"), line, column, reason)
                       : g_strdup_printf (_ ("line %s: %s"), line, reason);

    print_aside (text);
  }
}

static gboolean
preview (HwCommand *command, const char *project, const HwJson *arguments, GError **error)
{
  g_autoptr (HwJson) result =
      hw_command_call (command, "preview_import", project, arguments, HW_CONFIRM_IMPLIED, error);

  if (result == NULL)
    return FALSE;
  hw_command_print_table (command, result, hw_json_get (result, "columns"),
                          (const char *[]){ "name", "type", "nullable", "source", NULL });
  print_notes (command, hw_json_get (result, "notes"));
  if (hw_command_get_option (command, "json") == NULL)
    g_printerr (_ ("Rows in the file: %s. Nothing was imported.\n"),
                hw_json_as_digits (hw_json_get (result, "row_count")));
  return TRUE;
}

static void
explain_joining (const HwJson *import)
{
  if (hw_operation_read_state (import) == HW_OPERATION_SUCCEEDED)
    print_aside (_ ("The same import was cut off after it had committed, so its rows are not "
                    "loaded again. Repeat the command if you want them a second time."));
  else
    print_aside (_ ("The same import is unfinished, and is taken up in place of a new one."));
}

static gboolean
load (HwCommand *command, const char *project, const HwJson *arguments, GError **error)
{
  g_autoptr (HwJson) result =
      hw_command_call (command, "start_import", project, arguments, HW_CONFIRM_IMPLIED, error);
  g_autoptr (HwJson) ended = NULL;
  g_autofree char *summary = NULL;
  const HwJson *import;

  if (result == NULL)
    return FALSE;
  if (hw_json_get (result, "joined") != NULL)
    explain_joining (hw_json_get (result, "import"));
  ended = hw_command_await_operation (command, hw_json_get (result, "import"), error);
  if (ended == NULL) {
    print_bad_rows (command, hw_json_get (hw_error_get_details (*error), "row_errors"));
    return translate_error (error);
  }
  import = hw_json_set (result, "import", present_import (ended));
  summary = g_strdup_printf (
      _ ("Rows imported into %s.%s: %s"), hw_json_get_string (import, "target_schema"),
      hw_json_get_string (import, "target_table"),
      hw_json_as_digits (hw_json_get (hw_json_get (import, "progress"), "rows_imported")));
  print_notes (command, hw_json_get (import, "notes"));
  hw_command_print (command, result, summary);
  return TRUE;
}

static gboolean
name_table (HwJson *arguments, const char *file, GError **error)
{
  g_autofree char *base = g_path_get_basename (file);
  g_autofree char *name = NULL;

  if (hw_json_get (arguments, "target_table") != NULL)
    return TRUE;
  base[strcspn (base, ".")] = '\0';
  name = names_from_header (base);
  hw_json_set_string (arguments, "target_table", name);
  /* Rows that exist are never touched on the strength of a file's name. */
  if (*name == '\0'
      || g_strcmp0 (hw_json_get_string (arguments, "mode") ?: "create_table", "create_table") != 0)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("See `howdah import --help`."),
                    _ ("--table must name the table"));
  return TRUE;
}

static gboolean
import (HwCommand *command, GError **error)
{
  const char *file = hw_command_get_argument (command, 0);
  g_autoptr (HwJson) arguments = arguments_from_options (command, error);
  g_autofree char *project = NULL, *spool = NULL, *name = g_filename_display_basename (file);
  gboolean done;

  if (arguments == NULL)
    return FALSE;
  if (!name_table (arguments, file, error))
    return FALSE;
  project = hw_command_dup_project (command, error);
  if (project == NULL)
    return FALSE;
  if (!spool_pipe (command, file, &spool, error))
    return FALSE;
  hw_json_set_string (arguments, "path", spool ?: file);
  hw_json_set_string (arguments, "original_filename", name);
  done = (hw_command_get_option (command, "preview") != NULL ? preview : load) (command, project,
                                                                                arguments, error);
  if (spool != NULL)
    g_unlink (spool);
  return done;
}

void
imports_add_command (HwPlugin *plugin)
{
  g_autofree HwOption *options = arguments_dup_options ();

  hw_plugin_add_command (
      plugin, "import", "FILE",
      _ ("Load a CSV, TSV, JSON Lines or .xlsx file into a table; - reads stdin"), options, import);
}
