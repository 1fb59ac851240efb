/* A run of a command: its arguments, its calls and its output. */
#include "private/extension-private.h"

#include <glib/gi18n-lib.h>
#include <howdah/rights.h>
#include <stdio.h>

void
hw_plugin_share_command (HwPlugin *plugin, const char *name, HwRole role)
{
  g_return_if_fail (plugin->registering && name != NULL && role <= HW_ROLE_OWNER);

  g_hash_table_insert (plugin->command_roles, g_strdup (name), GUINT_TO_POINTER (role));
}

HwPlugin *
hw_command_get_plugin (HwCommand *command)
{
  return command->plugin;
}

GCancellable *
hw_command_get_cancellable (HwCommand *command)
{
  return command->cancellable;
}

HwJson *
hw_command_describe_caller (HwCommand *command)
{
  HwHost *host = command->plugin->host;

  return host->services->describe_view (host, command->view);
}

gboolean
hw_command_is_remote (HwCommand *command)
{
  return command->plugin->host->services->get_remote_caller (command->view) != NULL;
}

static gboolean
is_typed (const HwCommand *command)
{
  return command->output == NULL;
}

static gboolean
require_command_line (const HwCommand *command, GError **error)
{
  if (is_typed (command))
    return TRUE;
  return hw_fail (error, HW_CODE_VALIDATION, "Run it on the server's command line.",
                  "the command cannot do that from here");
}

const char *
hw_command_get_argument (HwCommand *command, guint index)
{
  return index < g_strv_length (command->arguments) ? command->arguments[index] : NULL;
}

const char *
hw_command_get_option (HwCommand *command, const char *name)
{
  return g_hash_table_lookup (command->options, name);
}

const char *
hw_command_get_secret (HwCommand *command, const char *name, GError **error)
{
  const char *variable = hw_command_get_option (command, name);
  const char *hint = _ ("Export the secret in a variable, and give that variable's name.");
  const char *secret;

  if (!require_command_line (command, error))
    return NULL;
  /* Someone who passed the secret itself must not see it printed. */
  if (variable == NULL || *variable == '\0'
      || variable[strspn (variable, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] != '\0') {
    hw_fail (error, HW_CODE_VALIDATION, hint, _ ("--%s needs the name of an environment variable"),
             name);
    return NULL;
  }
  secret = g_getenv (variable);
  if (secret == NULL || *secret == '\0') {
    hw_fail (error, HW_CODE_VALIDATION, hint, _ ("the environment variable %s is not set"),
             variable);
    return NULL;
  }
  return secret;
}

HwJson *
hw_command_call (HwCommand *command, const char *tool, const char *project, const HwJson *arguments,
                 HwConfirm confirm, GError **error)
{
  if (!require_command_line (command, error))
    return NULL;
  return command->call (command, tool, project, arguments, confirm, error);
}

char *
hw_command_dup_project (HwCommand *command, GError **error)
{
  const char *given = hw_command_get_option (command, "project");
  HwHost *host = command->plugin->host;
  g_autoptr (GPtrArray) projects = NULL;

  if (given != NULL)
    return g_strdup (given);
  /* Not through list_projects, whose feature may be off. */
  projects =
      host->services->list_projects (host, command->view, NULL, 2, command->cancellable, error);
  if (projects == NULL)
    return NULL;
  if (projects->len == 1)
    return g_strdup (hw_project_get_id (projects->pdata[0]));
  hw_fail (error, HW_CODE_VALIDATION, _ ("`howdah project list` shows them."),
           _ ("--project must name the project, unless there is just one"));
  return NULL;
}

char *
hw_command_resolve_project (HwCommand *command, const char *id_or_name, GError **error)
{
  HwHost *host = command->plugin->host;
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_autofree char *id = rights->resolve_project (host, id_or_name, error);
  g_autoptr (HwProject) project = NULL;

  if (id == NULL)
    return NULL;
  project = host->services->reach_project (host, command->view, id, command->cancellable, error);
  if (project == NULL)
    return NULL;
  return g_steal_pointer (&id);
}

void
hw_command_remark (HwCommand *command, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list values;

  if (!is_typed (command))
    return;
  va_start (values, format);
  text = g_strdup_vprintf (format, values);
  va_end (values);
  g_printerr ("%s", text);
}

static void
keep_output (HwJson *output, const HwJson *result, const char *text)
{
  const char *earlier = hw_json_get_string (output, "text");
  g_autofree char *all = earlier != NULL ? g_strjoin ("\n", earlier, text, NULL) : g_strdup (text);

  hw_json_set_copy (output, "result", result);
  hw_json_set_string (output, "text", all);
}

void
hw_command_print (HwCommand *command, const HwJson *result, const char *text)
{
  g_autofree char *json = NULL;

  if (!is_typed (command)) {
    keep_output (command->output, result, text);
    return;
  }
  if (hw_command_get_option (command, "json") != NULL)
    json = hw_json_to_string (result, HW_JSON_PRETTY);
  /* Not g_print(), which would turn what the locale lacks into question marks. */
  if (json != NULL || text != NULL)
    puts (json != NULL ? json : text);
  command->printed = TRUE;
}

/* A name chosen by an agent must not be able to steer the operator's terminal. */
static char *
dup_cell (const HwJson *value)
{
  g_autofree char *json = hw_json_to_string (value, HW_JSON_COMPACT);
  const char *text = value == NULL                            ? "-"
                     : hw_json_kind (value) == HW_JSON_STRING ? hw_json_as_string (value)
                                                              : json;
  GString *cell = g_string_new (NULL);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    g_string_append_unichar (
        cell, g_unichar_iscntrl (g_utf8_get_char (text)) ? ' ' : g_utf8_get_char (text));
  return g_string_free (cell, FALSE);
}

void
hw_command_print_table (HwCommand *command, const HwJson *result, const HwJson *items,
                        const char *const *keys)
{
  guint n_keys = g_strv_length ((GStrv) keys);
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  g_autofree glong *widths = g_new0 (glong, n_keys);
  g_autoptr (GString) text = g_string_new (NULL);

  g_return_if_fail (n_keys > 0);

  for (guint key = 0; key < n_keys; key++)
    g_ptr_array_add (cells, g_ascii_strup (keys[key], -1));
  for (guint item = 0; item < hw_json_length (items); item++)
    for (guint key = 0; key < n_keys; key++)
      g_ptr_array_add (cells, dup_cell (hw_json_get (hw_json_at (items, item), keys[key])));
  for (guint i = 0; i < cells->len; i++)
    widths[i % n_keys] = MAX (widths[i % n_keys], g_utf8_strlen (cells->pdata[i], -1));

  for (guint i = 0; i < cells->len; i++) {
    g_string_append (text, cells->pdata[i]);
    if (i % n_keys < n_keys - 1)
      g_string_append_printf (
          text, "%*s", (int) (widths[i % n_keys] - g_utf8_strlen (cells->pdata[i], -1)) + 2, "");
    else if (i < cells->len - 1)
      g_string_append_c (text, '\n');
  }
  hw_command_print (command, result, text->str);
}
