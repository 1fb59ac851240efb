/* A folder's manifest. It is read by line, since GKeyFile cannot say where a mistake is. */
#include "internal.h"

#define GROUP "[plugin]"
#define DEFAULT_SCOPE "rows"

static gboolean
read_setting (HwSqlManifest *manifest, char *line, GError **error)
{
  char *equals = strchr (line, '='), *value;
  char **field;

  if (equals == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Mend it, or put # before a comment."),
                    _ ("this line is neither [plugin] nor KEY=VALUE"));
  *equals = '\0';
  value = g_strstrip (equals + 1);
  g_strchomp (line);
  if (g_ascii_strcasecmp (line, "description") == 0)
    field = &manifest->description;
  else if (g_ascii_strcasecmp (line, "scope") == 0)
    field = &manifest->scope;
  else
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("The keys are description and scope. A tool is declared in its own file."),
                    _ ("there is no key \"%s\""), line);
  if (*field != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Remove one of the two."),
                    _ ("the key \"%s\" is given twice"), line);
  if (field == &manifest->scope && !g_regex_match_simple ("^[A-Za-z_]+$", value, 0, 0))
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("For mcp:shop:read and mcp:shop:write, write scope=shop."),
                    _ ("a scope is one word of a-z and _"));
  *field = field == &manifest->scope ? g_ascii_strdown (value, -1) : g_strdup (value);
  return TRUE;
}

gboolean
hw_sql_manifest_read (HwSqlManifest *manifest, const HwSqlSource *source, GError **error)
{
  g_auto (GStrv) lines = g_strsplit (source->text, "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++) {
    char *line = g_strstrip (lines[i]);

    if (*line == '\0' || *line == '#' || *line == ';' || g_ascii_strcasecmp (line, GROUP) == 0)
      continue;
    if (!read_setting (manifest, line, error))
      return hw_sql_locate_error (error, source->path, i + 1);
  }
  if (manifest->scope == NULL)
    manifest->scope = g_strdup (DEFAULT_SCOPE);
  return TRUE;
}
