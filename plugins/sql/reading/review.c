/* Finds out what a statement can reach, by following its names through views, functions and
 * policies. It asks the catalog for each statement, so a REVOKE or a new policy holds at once. */
#include "reading/reading.h"

typedef struct {
  Review *review;
  HwPlugin *plugin;
  HwConnection *login;
  const ProjectRole *role;
  GString *policies;  /* their text, which is followed last */
  char *policy_table; /* the first that has one */
  gboolean in_policies;
  char *reads_setting;
} Traversal;

static void
clear_traversal (Traversal *traversal)
{
  g_string_free (traversal->policies, TRUE);
  g_free (traversal->policy_table);
  g_free (traversal->reads_setting);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Traversal, clear_traversal)

void
review_clear (Review *review)
{
  g_clear_pointer (&review->names, names_free);
  g_free (review->wider);
  g_free (review->personal);
  g_free (review->guarded);
  g_free (review->escape);
  g_free (review->privileged);
}

static gboolean
matches (const Traversal *traversal, Pattern pattern, const char *text)
{
  return patterns_match (get_patterns (traversal->plugin), pattern, text);
}

static void
note (char **finding, const char *name)
{
  if (*finding == NULL)
    *finding = g_strdup (name);
}

static void
note_personal (const Traversal *traversal, const char *name)
{
  if (!traversal->role->is_login)
    note (&traversal->review->personal, traversal->in_policies ? traversal->policy_table : name);
}

/* What a policy does is not the caller's doing, and the row tools do it too. But nobody can tell
 * that it does the same for both roles. */
static void
note_capability (const Traversal *traversal, char **finding, const char *name)
{
  if (traversal->in_policies)
    note_personal (traversal, name);
  else
    note (finding, name);
}

static void
note_dependence (Traversal *traversal, const char *name, const char *definition)
{
  if (matches (traversal, PATTERN_READS_ROLE, definition))
    note_personal (traversal, name);
  if (matches (traversal, PATTERN_READS_SETTING, definition)) {
    note (&traversal->reads_setting, traversal->in_policies ? traversal->policy_table : name);
    note (&traversal->review->guarded, name);
  }
}

static void
follow (Traversal *traversal, const char *name, const char *definition)
{
  if (definition == NULL)
    return;
  note_dependence (traversal, name, definition);
  if (matches (traversal, PATTERN_OWN_SCHEMA, definition))
    note_capability (traversal, &traversal->review->escape, name);
  names_add_from (traversal->review->names, definition);
}

static void
examine_relation (Traversal *traversal, const HwResult *found, guint row)
{
  const char *name = hw_result_get_text (found, row, "name");
  const char *policies = hw_result_get_text (found, row, "policies");

  if (hw_result_get_boolean (found, row, "wider"))
    note_capability (traversal, &traversal->review->wider, name);
  if (matches (traversal, PATTERN_OWNERS_VIEW, name))
    note_capability (traversal, &traversal->review->privileged, name);
  if (hw_result_get_boolean (found, row, "has_row_security"))
    note (&traversal->review->guarded, name);
  if (hw_result_get_boolean (found, row, "other_policies"))
    note_personal (traversal, name);
  if (policies != NULL) {
    note (&traversal->policy_table, name);
    note_dependence (traversal, name, policies);
    g_string_append_printf (traversal->policies, " %s", policies);
  }
  follow (traversal, name, hw_result_get_text (found, row, "definition"));
}

static gboolean
can_escape (const Traversal *traversal, const HwResult *found, guint row)
{
  const char *language = hw_result_get_text (found, row, "language");
  const char *definition = hw_result_get_text (found, row, "definition");
  const GRegex *prose = get_patterns (traversal->plugin)->compiled[PATTERN_QUOTE_OR_COMMENT];
  g_autofree char *code = NULL;

  if (hw_result_get_boolean (found, row, "sets_guard"))
    return TRUE;
  if (definition == NULL)
    return matches (traversal, PATTERN_ESCAPING_SYMBOL, hw_result_get_text (found, row, "symbol"));
  if (strcmp (language, "sql") != 0 && strcmp (language, "plpgsql") != 0)
    return TRUE;
  code = g_regex_replace_literal (prose, definition, -1, 0, " ", 0, NULL);
  return code == NULL || matches (traversal, PATTERN_RUNS_TEXT, code)
         || matches (traversal, PATTERN_CHANGES_SETTING, code);
}

static void
examine_function (Traversal *traversal, const HwResult *found, guint row)
{
  const char *name = hw_result_get_text (found, row, "name");
  const char *symbol = hw_result_get_text (found, row, "symbol");
  const char *definition = hw_result_get_text (found, row, "definition");

  if (can_escape (traversal, found, row))
    note_capability (traversal, &traversal->review->escape, name);
  if (!hw_result_get_boolean (found, row, "allowed")
      || matches (traversal, PATTERN_OWNERS_SYMBOL, symbol)
      || matches (traversal, PATTERN_LASTING_SYMBOL, symbol))
    note_capability (traversal, &traversal->review->privileged, name);
  if (matches (traversal, PATTERN_NOTABLE_SYMBOL, symbol)
      || matches (traversal, PATTERN_NOTABLE_WORD, definition))
    traversal->review->may_act = TRUE;
  follow (traversal, name, definition);
}

static HwResult *
query (const Traversal *traversal, const char *file, gsize n_parameters,
       const char *const *parameters, GError **error)
{
  return hw_connection_query (traversal->login, hw_plugin_get_sql (traversal->plugin, file),
                              n_parameters, parameters, error);
}

static gboolean
examine (Traversal *traversal, const char *names, GError **error)
{
  g_autoptr (HwResult) relations = query (traversal, "review-relations.sql",
                                          HW_PARAMETERS (names, traversal->role->name), error);
  g_autoptr (HwResult) functions = NULL;

  if (relations == NULL)
    return FALSE;
  functions = query (traversal, "review-functions.sql", HW_PARAMETERS (names, NULL, names), error);
  if (functions == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (relations); row++)
    examine_relation (traversal, relations, row);
  for (guint row = 0; row < hw_result_count_rows (functions); row++)
    examine_function (traversal, functions, row);
  return TRUE;
}

/* Goes on until the definitions hold no new name. */
static gboolean
examine_all (Traversal *traversal, GError **error)
{
  for (;;) {
    g_autofree char *names = NULL;

    if (traversal->in_policies) {
      names_add_from (traversal->review->names, traversal->policies->str);
      g_string_truncate (traversal->policies, 0);
    }
    names = names_take_pending (traversal->review->names);
    if (names == NULL)
      return TRUE;
    if (!examine (traversal, names, error))
      return FALSE;
  }
}

static gboolean
examine_everything (Traversal *traversal, GError **error)
{
  g_autoptr (HwResult) all = query (traversal, "list-relation-names.sql", HW_NO_PARAMETERS, error);

  if (all == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (all); row++) {
    const char *name = hw_result_get_text_at (all, row, 0);

    names_add (traversal->review->names, name, strlen (name));
  }
  return examine_all (traversal, error);
}

static gboolean
compare_settings (Traversal *traversal, GError **error)
{
  g_autoptr (HwResult) compared = NULL;

  if (traversal->reads_setting == NULL || traversal->role->is_login)
    return TRUE;
  compared =
      query (traversal, "compare-settings.sql", HW_PARAMETERS (traversal->role->name), error);
  if (compared == NULL)
    return FALSE;
  if (!traversal->role->same_options || !hw_result_get_boolean (compared, 0, "alike"))
    note (&traversal->review->personal, traversal->reads_setting);
  return TRUE;
}

static gboolean
reads_statistics (const Names *names)
{
  return names_has (names, "pg_stats") || names_has (names, "pg_stats_ext")
         || names_has (names, "pg_stats_ext_exprs");
}

/* Statistics quote values of every table that the login may read, named or not. */
static gboolean
examine_statistics (const Traversal *traversal, GError **error)
{
  g_auto (Review) whole = { .names = names_new () };
  g_auto (Traversal) all = { &whole, traversal->plugin, traversal->login, traversal->role,
                             .policies = g_string_new (NULL) };

  if (!examine_everything (&all, error))
    return FALSE;
  note (&traversal->review->wider, whole.wider);
  return TRUE;
}

/* Most statements name only ordinary tables, which one quick look tells. */
static gboolean
screen (const Traversal *traversal, const char *names, gboolean *ordinary, GError **error)
{
  const GRegex *notable = get_patterns (traversal->plugin)->compiled[PATTERN_NOTABLE_SYMBOL];
  g_autofree char *role = hw_quote_identifier (traversal->role->name);
  g_autoptr (HwResult) verdict =
      query (traversal, "screen-names.sql",
             HW_PARAMETERS (names, role, g_regex_get_pattern (notable)), error);

  *ordinary = verdict != NULL && strcmp (hw_result_get_text_at (verdict, 0, 0), "t") == 0;
  return verdict != NULL;
}

gboolean
review_statement (Review *review, HwPlugin *plugin, HwConnection *login, const ProjectRole *role,
                  const char *sql, GError **error)
{
  g_auto (Traversal) traversal = { review, plugin, login, role, .policies = g_string_new (NULL) };
  g_autofree char *names = NULL;
  gboolean ordinary;

  review->names = names_new ();
  names_add_from (review->names, sql);
  if (matches (&traversal, PATTERN_OWN_SCHEMA, sql))
    note (&review->escape, "a schema of Howdah's own");
  if (strcasestr (sql, "u&\"") != NULL)
    note (&review->escape, "a name with Unicode escapes");
  names = names_take_pending (review->names);
  if (!screen (&traversal, names, &ordinary, error))
    return FALSE;
  if (ordinary && review->escape == NULL && !reads_statistics (review->names))
    return TRUE;

  if (!examine (&traversal, names, error))
    return FALSE;
  if (!examine_all (&traversal, error))
    return FALSE;
  if (reads_statistics (review->names) && !examine_statistics (&traversal, error))
    return FALSE;
  if (review->escape != NULL && !examine_everything (&traversal, error))
    return FALSE;
  traversal.in_policies = TRUE;
  if (!examine_all (&traversal, error))
    return FALSE;
  return compare_settings (&traversal, error);
}
