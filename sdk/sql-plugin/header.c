/* The comments at the top of a tool's file, which describe it and declare its parameters. */
#include "internal.h"

#define MAX_DESCRIPTION_CHARACTERS 2048
#define MAX_PARAMETERS 100

typedef gboolean (*ReadFunc) (HwSqlTool *tool, const char *place, const char *value,
                              GError **error);

HwSqlParameter *
hw_sql_tool_find_parameter (const HwSqlTool *tool, const char *name, gsize length)
{
  for (guint i = 0; i < tool->parameters->len; i++) {
    HwSqlParameter *parameter = tool->parameters->pdata[i];

    if (strlen (parameter->name) == length && strncmp (parameter->name, name, length) == 0)
      return parameter;
  }
  return NULL;
}

static gboolean
read_parameter (HwSqlTool *tool, const char *place, const char *value, GError **error)
{
  g_autoptr (HwSqlParameter) parameter = hw_sql_parameter_parse (value, error);

  if (parameter == NULL)
    return hw_sql_locate_error (error, tool->source.path,
                                hw_sql_find_line (tool->source.text, place));
  if (hw_sql_tool_find_parameter (tool, parameter->name, strlen (parameter->name)) != NULL)
    return hw_sql_source_fail (&tool->source, place, error,
                               _ ("Declare it once; it can be used any number of times."),
                               _ ("the parameter %s is declared twice"), parameter->name);
  if (tool->parameters->len == MAX_PARAMETERS)
    return hw_sql_source_fail (&tool->source, place, error,
                               _ ("Gather some in an array or in json."),
                               _ ("a tool has at most %d parameters"), MAX_PARAMETERS);
  parameter->place = place;
  g_ptr_array_add (tool->parameters, g_steal_pointer (&parameter));
  return TRUE;
}

static gboolean
read_writes (HwSqlTool *tool, const char *place, const char *value, GError **error)
{
  tool->writes = TRUE;
  tool->destroys = g_ascii_strcasecmp (value, "destructive") == 0;
  if (*value != '\0' && !tool->destroys)
    return hw_sql_source_fail (&tool->source, place, error,
                               _ ("For a tool that only reads, leave the line out."),
                               _ ("@writes stands alone, or before the word destructive"));
  return TRUE;
}

static gboolean
read_role (HwSqlTool *tool, const char *place, const char *value, GError **error)
{
  static const char *const roles[] = { "viewer", "developer", "admin", "owner", NULL };
  gboolean is_repeated = tool->role != NULL;

  g_free (tool->role);
  tool->role = g_ascii_strdown (value, -1);
  if (is_repeated || !g_strv_contains (roles, tool->role))
    return hw_sql_source_fail (&tool->source, place, error,
                               _ ("Name the lowest role that may call the tool, once."),
                               _ ("@role takes one of viewer, developer, admin and owner"));
  return TRUE;
}

static ReadFunc
find_reader (const char *key)
{
  static const struct {
    const char *key;
    ReadFunc read;
  } readers[] = { { "@param", read_parameter },
                  { "@writes", read_writes },
                  { "@role", read_role } };

  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    if (g_ascii_strcasecmp (key, readers[i].key) == 0)
      return readers[i].read;
  return NULL;
}

static gboolean
read_key (HwSqlTool *tool, const char *place, char *line, gboolean is_at_top, GError **error)
{
  gsize length = strcspn (line, " \t");
  g_autofree char *key = g_strndup (line, length);
  ReadFunc read = find_reader (key);

  if (read == NULL && !is_at_top)
    return TRUE;
  if (read == NULL)
    return hw_sql_source_fail (&tool->source, place, error,
                               _ ("The keys are @param, @writes and @role."),
                               _ ("there is no key %s"), key);
  if (!is_at_top)
    return hw_sql_source_fail (&tool->source, place, error, _ ("Move it to the top of the file."),
                               _ ("%s comes after the SQL has begun"), key);
  return read (tool, place, g_strchug (line + length), error);
}

static void
append_line (GString *text, const char *line)
{
  if (text->len > 0 && *line != '\0')
    g_string_append_c (text, ' ');
  g_string_append (text, line);
}

/* Text that was copied from a web page has no-break spaces, which would hide a key. */
static char *
dup_comment_text (const HwSqlToken *comment)
{
  gsize dashes = strspn (comment->text, "-");
  GString *text = g_string_new_len (comment->text + dashes, (gssize) (comment->length - dashes));

  g_string_replace (text, "\u00a0", " ", 0);
  return g_string_free (text, FALSE);
}

gboolean
hw_sql_header_read (HwSqlTool *tool, const HwSqlTokens *tokens, GError **error)
{
  const HwSqlToken *first = HW_SQL_FIRST_TOKEN (tokens);
  GString *continued = tool->description; /* what an indented line belongs to */

  for (guint i = 0; i < tokens->comments->len; i++) {
    const HwSqlToken *comment = &g_array_index (tokens->comments, HwSqlToken, i);
    gboolean is_at_top = first->kind == HW_SQL_END || comment->text < first->text;
    g_autofree char *line = dup_comment_text (comment);
    gboolean is_indented = *line == '\t' || strspn (line, " \t") > 1;
    guint known = tool->parameters->len;

    g_strstrip (line);
    if (!is_indented || *line == '@')
      continued = tool->description;
    if (*line == '@' && !read_key (tool, comment->text, line, is_at_top, error))
      return FALSE;
    if (*line != '@' && is_at_top)
      append_line (continued, line);
    if (tool->parameters->len > known)
      continued = ((HwSqlParameter *) tool->parameters->pdata[known])->description;
  }
  if (tool->description->len == 0)
    return hw_sql_source_fail (&tool->source, tool->source.text, error,
                               _ ("Begin the file with a -- comment that says what the tool does. "
                                  "If the file is no tool, put _ before its name."),
                               _ ("the tool has no description"));
  if (g_utf8_strlen (tool->description->str, -1) > MAX_DESCRIPTION_CHARACTERS)
    return hw_sql_source_fail (&tool->source, tool->source.text, error,
                               _ ("Put what agents need not read in a /* comment */."),
                               _ ("the description has more than %d characters"),
                               MAX_DESCRIPTION_CHARACTERS);
  return TRUE;
}
