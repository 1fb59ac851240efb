/* One run of a command on the command line. The local user is the owner. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwConfirm:
 * @HW_CONFIRM_ASK: --yes confirms; otherwise a terminal is asked, and a script is refused
 * @HW_CONFIRM_IMPLIED: typing the command is confirmation enough
 *
 * Since: 1.0
 */
typedef enum {
  HW_CONFIRM_ASK,
  HW_CONFIRM_IMPLIED,
} HwConfirm;

/**
 * hw_command_get_plugin:
 *
 * Returns: (transfer none): the plugin that added the command
 * Since: 1.0
 */
HW_API HwPlugin *hw_command_get_plugin (HwCommand *command);

/**
 * hw_command_get_argument:
 *
 * Returns: (transfer none) (nullable): a positional argument, counted from 0
 * Since: 1.0
 */
HW_API const char *hw_command_get_argument (HwCommand *command, guint index);

/**
 * hw_command_get_option:
 *
 * Returns: (transfer none) (nullable): an option's value, "" for a flag, or NULL if it was not
 *   given
 * Since: 1.0
 */
HW_API const char *hw_command_get_option (HwCommand *command, const char *name);

/**
 * hw_command_get_secret:
 *
 * Secrets stay out of argv: an option such as --url-env names the variable that holds one.
 *
 * Returns: (transfer none) (nullable): the value of the variable that the option @name names
 * Since: 1.0
 */
HW_API const char *hw_command_get_secret (HwCommand *command, const char *name, GError **error);

/**
 * hw_command_call:
 * @project: (nullable): a project's id or name
 * @arguments: (nullable): an object
 *
 * Calls a tool or an operator action through the host's pipeline, and waits for it.
 *
 * Returns: (transfer full) (nullable): the result
 * Since: 1.0
 */
HW_API HwJson *hw_command_call (HwCommand *command, const char *tool, const char *project,
                                const HwJson *arguments, HwConfirm confirm, GError **error);

/**
 * hw_command_dup_project:
 *
 * Returns: (transfer full) (nullable): what the option --project names, or else the only project
 * Since: 1.1
 */
HW_API char *hw_command_dup_project (HwCommand *command, GError **error);

/**
 * hw_command_print:
 * @text: (nullable): what people and scripts get, without the last newline
 *
 * Prints @result if --json was given, and otherwise @text.
 *
 * Since: 1.0
 */
HW_API void hw_command_print (HwCommand *command, const HwJson *result, const char *text);

/**
 * hw_command_print_table:
 * @items: an array of objects
 * @keys: the members to show, ending in NULL
 *
 * Like hw_command_print(), with @items as aligned columns for the text.
 *
 * Since: 1.0
 */
HW_API void hw_command_print_table (HwCommand *command, const HwJson *result, const HwJson *items,
                                    const char *const *keys);

G_END_DECLS
