/* Guesses indexes from the columns that a plan filters, joins and sorts by. The guesses may be
 * poor, since each is measured. */
#include "trial.h"

#define MAX_CANDIDATES 20

static void
collect_text (GString *text, const HwJson *node, const char *keys)
{
  g_auto (GStrv) names = g_strsplit (keys, "|", -1);

  for (GStrv name = names; *name != NULL; name++) {
    const HwJson *value = hw_json_get (node, *name);

    g_string_append_printf (text, " %s ", hw_json_as_string (value) ?: "");
    for (guint i = 0; i < hw_json_length (value); i++)
      g_string_append_printf (text, " %s ", hw_json_string_at (value, i) ?: "");
  }
}

/* Whether @text has the column between @before and @after, which are patterns. */
static gboolean
mentions (const GString *text, const char *before, const char *mention, const char *after)
{
  g_autofree char *escaped = g_regex_escape_string (mention, -1);
  g_autofree char *pattern =
      g_strdup_printf ("%s(?<![\\w.\"])%s(?![\\w\"])%s", before, escaped, after);

  return g_regex_match_simple (pattern, text->str, 0, 0);
}

static void G_GNUC_PRINTF (3, 4)
    propose (HwJson *candidates, const char *target, const char *format, ...)
{
  g_autoptr (GString) statement = g_string_new (NULL);
  va_list arguments;

  g_string_printf (statement, "CREATE INDEX ON %s (", target);
  va_start (arguments, format);
  g_string_append_vprintf (statement, format, arguments);
  va_end (arguments);
  g_string_append_c (statement, ')');
  if (hw_json_length (candidates) < MAX_CANDIDATES
      && !hw_json_contains (candidates, statement->str))
    hw_json_append_string (candidates, statement->str);
}

static void
propose_for_table (const HwResult *columns, const GString *filters, const GString *links,
                   HwJson *candidates)
{
  g_autoptr (GString) equal = g_string_new (NULL);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  const char *target = NULL;

  for (guint i = 0; i < hw_result_count_rows (columns); i++) {
    const char *name = hw_result_get_text (columns, i, "name"),
               *mention = hw_result_get_text (columns, i, "mention");

    target = hw_result_get_text (columns, i, "target");
    if (mentions (filters, "lower\\(\\(?", mention, "")) {
      propose (candidates, target, "lower(%s)", name);
      continue;
    }
    if (mentions (filters, "", mention, "(\\)::\\w+)? (=|IS NULL)"))
      g_string_append_printf (equal, "%s%s", equal->len > 0 ? ", " : "", name);
    else if (mentions (filters, "", mention, "") || mentions (links, "", mention, ""))
      g_ptr_array_add (others, (char *) name);
    else
      continue;
    if (!hw_result_get_boolean (columns, i, "leads"))
      propose (candidates, target, "%s", name);
  }
  if (strchr (equal->str, ',') != NULL)
    propose (candidates, target, "%s", equal->str);
  for (guint i = 0; equal->len > 0 && i < others->len; i++)
    propose (candidates, target, "%s, %s", equal->str, (char *) others->pdata[i]);
}

gboolean
propose_indexes (const Trial *trial, const HwJson *nodes, HwJson *candidates, GError **error)
{
  g_autoptr (GString) filters = g_string_new (NULL), links = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (nodes); i++) {
    collect_text (filters, hw_json_at (nodes, i), "Filter|Index Cond|Recheck Cond");
    collect_text (links, hw_json_at (nodes, i),
                  "Hash Cond|Merge Cond|Join Filter|Sort Key|Group Key");
  }
  for (guint i = 0; i < hw_json_length (nodes); i++) {
    const HwJson *node = hw_json_at (nodes, i);
    g_autoptr (HwResult) columns = NULL;

    if (hw_json_get (node, "Relation Name") == NULL)
      continue;
    columns = trial_query (trial, "list-columns.sql",
                           HW_PARAMETERS (hw_json_get_string (node, "Schema"),
                                          hw_json_get_string (node, "Relation Name"),
                                          hw_json_get_string (node, "Alias")),
                           error);
    if (columns == NULL)
      return FALSE;
    propose_for_table (columns, filters, links, candidates);
  }
  return TRUE;
}
