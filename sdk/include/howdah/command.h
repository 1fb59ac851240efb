/* One run of a command. On the command line, the local user runs it as the owner. A command that
 * its plugin shares can also be run by a person elsewhere, through hw_person_run(). */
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
 * HwRole:
 * @HW_ROLE_VIEWER: only reads
 * @HW_ROLE_DEVELOPER: reads and writes
 * @HW_ROLE_ADMIN: also manages projects, and decides approvals
 * @HW_ROLE_OWNER: also gives others their roles
 *
 * Each role may do all that the ones before it may.
 *
 * Since: 1.2
 */
typedef enum {
  HW_ROLE_VIEWER,
  HW_ROLE_DEVELOPER,
  HW_ROLE_ADMIN,
  HW_ROLE_OWNER,
} HwRole;

/**
 * hw_plugin_share_command:
 * @name: a command that the plugin has added
 * @role: the lowest role that may run it
 *
 * Lets people run a command from the console and the desktop. Call it from the descriptor's init
 * function. From %HW_ROLE_ADMIN up, the person must also have access to every project.
 *
 * For a person, the command runs on a worker of the server, and must write only through
 * hw_command_print() and hw_command_remark(). It cannot call tools or read secrets there, since it
 * would do so with the server's rights and from the server's environment.
 *
 * Since: 1.2
 */
HW_API void hw_plugin_share_command (HwPlugin *plugin, const char *name, HwRole role);

/**
 * hw_command_get_plugin:
 *
 * Returns: (transfer none): the plugin that added the command
 * Since: 1.0
 */
HW_API HwPlugin *hw_command_get_plugin (HwCommand *command);

/**
 * hw_command_get_cancellable:
 *
 * Returns: (transfer none) (nullable): what is cancelled when the command is to stop
 * Since: 1.2
 */
HW_API GCancellable *hw_command_get_cancellable (HwCommand *command);

/**
 * hw_command_describe_caller:
 *
 * The `id` is a member's, or "local" for the user who started the process.
 *
 * Returns: (transfer full): who runs the command, as hw_call_describe_caller() has it
 * Since: 1.2
 */
HW_API HwJson *hw_command_describe_caller (HwCommand *command);

/**
 * hw_command_is_remote:
 *
 * Someone who is remote must not learn this machine's paths.
 *
 * Returns: whether the command was asked for over HTTP
 * Since: 1.2
 */
HW_API gboolean hw_command_is_remote (HwCommand *command);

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
 * hw_command_resolve_project:
 *
 * Looks up a project that a person has named, among those that whoever runs the command may reach.
 *
 * Returns: (transfer full) (nullable): the project's id, or NULL with `PROJECT_NOT_FOUND`
 * Since: 1.2
 */
HW_API char *hw_command_resolve_project (HwCommand *command, const char *id_or_name,
                                         GError **error);

/**
 * hw_command_remark:
 *
 * Writes to standard error, for whoever typed the command. A person elsewhere does not get it.
 *
 * Since: 1.2
 */
HW_API void hw_command_remark (HwCommand *command, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * hw_command_print:
 * @text: (nullable): what people and scripts get, without the last newline
 *
 * Prints @result if --json was given, and otherwise @text. A person elsewhere gets both:
 * the last result, and all the texts.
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
