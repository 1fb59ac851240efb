/* What kind of statement a caller gave. This chooses how to run it and what to say; it is
 * PostgreSQL that keeps it from writing. */
#include "sql.h"

char *
dup_only_statement (const char *sql, const char *field, GError **error)
{
  g_autoptr (HwJson) statements = hw_script_split (sql);

  if (hw_json_length (statements) == 1)
    return g_strdup (hw_json_string_at (statements, 0));
  hw_fail_field (error, "SQL_SINGLE_STATEMENT_REQUIRED", field, "Give one statement at a time.",
                 "%s has %u statements", field, hw_json_length (statements));
  return NULL;
}

gboolean
is_among (const char *text, gsize length, const char *words)
{
  for (const char *word = words;; word += strcspn (word, "|") + 1) {
    if (strcspn (word, "|") == length && g_ascii_strncasecmp (word, text, length) == 0)
      return TRUE;
    if (strchr (word, '|') == NULL)
      return FALSE;
  }
}

gboolean
begins_with (const char *statement, const char *words)
{
  return is_among (statement, strspn (statement, G_CSET_a_2_z G_CSET_A_2_Z), words);
}

gboolean
is_query (const char *statement)
{
  return *statement == '(' || begins_with (statement, "select|with|values|table");
}
