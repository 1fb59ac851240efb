/* What is shown of a command's output. Secrets go before any cut, which could leave part of one. */
#include "repo.h"

/* Control sequences, operating system commands, and the short escapes. */
#define ANSI_ESCAPE "\\x1B(?:\\[[0-?]*[ -/]*[@-~]|\\][^\\x07\\x1B]*(?:\\x07|\\x1B\\\\)|[ -/]*[0-~])"
#define DOCKER_LIFECYCLE                                                                           \
  "^(?:[^\\w\\n]*(?:Container|Network|Volume|Image) +\\S+ "                                        \
  "+(?:Creat|Recreat|Start|Stopp|Remov|Wait|Pull|Runn|Buil|Healthy|Exited)\\w*|"                   \
  " *\\[\\+\\] (?:Running|Creating|Building|Pulling)\\b).*\\n?"

static void
erase_matches (GString *text, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *kept = g_regex_replace_literal (regex, text->str, -1, 0, "", 0, NULL);

  if (kept != NULL)
    g_string_assign (text, kept);
}

static gsize
find_last_lines (const GString *text, gint64 count)
{
  gsize start = text->len;

  for (; count > 0 && start > 0; count--)
    for (start--; start > 0 && text->str[start - 1] != '\n'; start--)
      continue;
  return start;
}

static gboolean
is_inside_character (char byte)
{
  return (byte & 0xC0) == 0x80;
}

/* Returns whether anything was cut. */
static gboolean
cut (GString *text, gsize limit, const HwJson *tail_lines)
{
  gsize start = 0, end = text->len;
  gboolean shorter;

  if (tail_lines != NULL)
    start =
        MAX (find_last_lines (text, hw_json_as_integer (tail_lines, 0)), end - MIN (end, limit));
  else
    end = MIN (end, limit);
  while (is_inside_character (text->str[start]))
    start++;
  while (is_inside_character (text->str[end]))
    end--;
  shorter = end - start < text->len;
  g_string_erase (g_string_truncate (text, end), 0, (gssize) start);
  return shorter;
}

static void
show_stream (Job *job, const HwProgram *program, HwProgramStream stream, const char *const *secrets)
{
  const char *name = stream == HW_PROGRAM_OUTPUT ? "stdout" : "stderr";
  g_autofree char *limit_key = g_strconcat (name, "Limit", NULL),
                  *cut_key = g_strconcat (name, "Truncated", NULL);
  gboolean overflowed;
  g_autofree char *written = hw_program_dup_text (program, stream, &overflowed);
  g_autoptr (GString) text = g_string_new (written);

  if (hw_json_get_boolean (job->arguments, "stripAnsi"))
    erase_matches (text, ANSI_ESCAPE);
  for (; *secrets != NULL; secrets++)
    g_string_replace (text, *secrets, "[REDACTED]", 0);
  if (hw_json_get_boolean (job->arguments, "suppressDockerLifecycle"))
    erase_matches (text, DOCKER_LIFECYCLE);
  overflowed |= cut (
      text, (gsize) hw_json_as_integer (hw_json_get (job->arguments, limit_key), MAX_OUTPUT_BYTES),
      hw_json_get (job->arguments, "tailLines"));
  hw_json_set_string (job->result, name, text->str);
  hw_json_set_boolean (job->result, cut_key, overflowed);
}

void
show_output (Job *job, const HwProgram *program, const char *const *secrets)
{
  show_stream (job, program, HW_PROGRAM_OUTPUT, secrets);
  show_stream (job, program, HW_PROGRAM_ERRORS, secrets);
}
