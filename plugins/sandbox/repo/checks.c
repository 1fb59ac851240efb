/* The contract's rules for commands. They catch slips; the account is what confines a command. */
#include "repo.h"

#define MAX_PARTS 16
#define MAX_PART_BYTES 256
#define MAX_COMMAND_BYTES 2048
#define MAX_INPUT_BYTES 65536
#define MAX_ALIASES 16
#define MAX_TAIL_LINES 1000

#define SHELL "(^|/)(sh|bash|dash|zsh|fish|ksh|csh|tcsh|cmd|powershell|pwsh)$"
#define LAUNCHER                                                                                   \
  "(^|/"                                                                                           \
  ")(env|sudo|sudoedit|doas|su|runuser|xargs|nsenter|unshare|chroot|setsid|nohup|nice|stdbuf)$"
#define RESERVED_VARIABLE                                                                          \
  "^(PATH|HOME|PG(HOST|PORT|USER|PASSWORD|DATABASE|SSLMODE|SSLROOTCERT|SSLCERT|SSLKEY))$"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

gboolean
check_command (const HwJson *command, GError **error)
{
  gboolean is_valid = hw_json_kind (command) == HW_JSON_ARRAY && hw_json_length (command) >= 1
                      && hw_json_length (command) <= MAX_PARTS;
  gsize total = 0;

  for (guint i = 0; is_valid && i < hw_json_length (command); i++) {
    const char *part = hw_json_string_at (command, i) ?: "";

    total += strlen (part);
    is_valid = *part != '\0' && strlen (part) <= MAX_PART_BYTES && total <= MAX_COMMAND_BYTES
               && strpbrk (part, "\r\n") == NULL && g_utf8_validate (part, -1, NULL);
  }
  if (!is_valid)
    return hw_fail (
        error, "unclear_command", "Put anything longer in a script of the repository, or in stdin.",
        "a command must be 1 to %d non-empty strings on one line, of %d bytes each and %d in all",
        MAX_PARTS, MAX_PART_BYTES, MAX_COMMAND_BYTES);
  for (guint i = 0; i < hw_json_length (command); i++)
    if (matches (SHELL, hw_json_string_at (command, i))
        || (i == 0 && matches (LAUNCHER, hw_json_string_at (command, i))))
      return hw_fail (
          error, "unsafe_command",
          "Name the program itself, or an executable script such as ./scripts/migrate.sh.",
          "part %u of the command is a shell or a launcher", i + 1);
  return TRUE;
}

gboolean
check_variable_name (const char *name, GError **error)
{
  if (matches ("^[A-Z_][A-Z0-9_]{0,63}$", name ?: "") && !matches (RESERVED_VARIABLE, name))
    return TRUE;
  return hw_fail (error, "invalid_env_alias", "Use a name such as APP_DATABASE_URL.",
                  "a variable for the URL must be an identifier of at most 64 bytes, other than "
                  "PATH, HOME and libpq's own");
}

static gboolean
is_within (const Job *job, const char *argument, gint64 maximum)
{
  const HwJson *given = hw_json_get (job->arguments, argument);

  return given == NULL
         || (hw_json_as_integer (given, -1) >= 0 && hw_json_as_integer (given, -1) <= maximum);
}

gboolean
check_run_options (const Job *job, GError **error)
{
  const HwJson *aliases = hw_json_get (job->arguments, "databaseUrlEnvNames");

  if (strlen (hw_json_get_string (job->arguments, "stdin") ?: "") > MAX_INPUT_BYTES)
    return hw_fail (error, "stdin_too_large", "Put it in a file of the repository.",
                    "stdin has more than %d bytes", MAX_INPUT_BYTES);
  if (!is_within (job, "stdoutLimit", MAX_OUTPUT_BYTES)
      || !is_within (job, "stderrLimit", MAX_OUTPUT_BYTES))
    return hw_fail (error, "invalid_output_limit", "Use tailLines to see the end.",
                    "stdoutLimit and stderrLimit must be from 0 to %d", MAX_OUTPUT_BYTES);
  if (!is_within (job, "tailLines", MAX_TAIL_LINES))
    return hw_fail (error, "invalid_tail_lines", "Give one in that range.",
                    "tailLines must be from 0 to %d", MAX_TAIL_LINES);
  if (hw_json_length (aliases) > MAX_ALIASES)
    return hw_fail (error, "too_many_env_aliases", "Give only those that the command reads.",
                    "databaseUrlEnvNames has more than %d names", MAX_ALIASES);
  for (guint i = 0; i < hw_json_length (aliases); i++)
    if (!check_variable_name (hw_json_string_at (aliases, i), error))
      return FALSE;
  return TRUE;
}
