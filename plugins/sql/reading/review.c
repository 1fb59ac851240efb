/* Finds out what a statement can reach, by following its names through views, functions and
 * policies. It asks the catalog for each statement, so a REVOKE or a new policy holds at once. */
#include "reading/reading.h"

/* The symbols of functions in C that change a setting, or run SQL that they are given or make up.
 * A symbol stays the same under whatever name the function is declared. */
#define ESCAPING_SYMBOLS                                                                           \
  "^(set_config_by_name|(query|cursor|table|schema|database)_to_xml|ts_stat[12]$"                  \
  "|tsquery_rewrite_query|dblink_|crosstab|connectby_|xpath_table|set_user|pg_background_)"
/* What is open to every role, but tells or does more for the one that owns the things. */
#define OWNERS_SYMBOLS                                                                             \
  "^(pg_(terminate|cancel)_backend|pg_logical_emit_message|pg_stat_get_(activity|backend_)"        \
  "|pg_stat_statements|be_lo)"
#define OWNERS_VIEWS "^(information_schema\\.)?_?(pg_stats|pg_stat_activity|(pg_)?user_mapping)"
#define ASKS_WHO                                                                                   \
  "\\b((current|session|system)_user|current_role|(?-i:USER)|session_authorization|getpgusername"  \
  "|pg_has_role|has_\\w+_privilege|row_security_active)\\b|'role'"
#define QUOTES_AND_COMMENTS                                                                        \
  "\\b[eE]'([^'\\\\]|\\\\.|'')*+'|'[^']*'|\"[^\"]*\"|\\$(\\w*)\\$.*?\\$\\2\\$|--[^\\n]*|/"         \
  "\\*.*?\\*/"
#define RUNS_TEXT "\\bexecute\\b|\\bu&"
#define SETS "(^|;|\\b(begin|then|else|loop)\\b)\\s*(set|reset)\\b"
/* They hold copies of text, to which no policy applies. */
#define OWN_SCHEMAS "\\b(howdah|polygres_embeddings)\"?\\s*(\\.|/\\*|--)"
#define ASKS_SETTING "\\b(current_setting|pg_settings)\\b"

typedef struct {
  Review *review;
  HwPlugin *plugin;
  HwConnection *login;
  const ProjectRole *role;
  GString *policies;  /* their text, which is followed last */
  char *policy_table; /* the first that has one */
  gboolean in_policies;
  char *reads_setting;
} Search;

static void
clear_search (Search *search)
{
  g_string_free (search->policies, TRUE);
  g_free (search->policy_table);
  g_free (search->reads_setting);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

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
matches (const char *pattern, const char *text)
{
  return text != NULL && g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

static void
note (char **finding, const char *name)
{
  if (*finding == NULL)
    *finding = g_strdup (name);
}

static void
note_personal (const Search *search, const char *name)
{
  if (!search->role->is_login)
    note (&search->review->personal, search->in_policies ? search->policy_table : name);
}

/* What a policy does is not the caller's doing, and the row tools do it too. But nobody can tell
 * that it does the same for both roles. */
static void
note_deed (const Search *search, char **finding, const char *name)
{
  if (search->in_policies)
    note_personal (search, name);
  else
    note (finding, name);
}

static void
note_dependence (Search *search, const char *name, const char *definition)
{
  if (matches (ASKS_WHO, definition))
    note_personal (search, name);
  if (matches (ASKS_SETTING, definition)) {
    note (&search->reads_setting, search->in_policies ? search->policy_table : name);
    note (&search->review->guarded, name);
  }
}

static void
follow (Search *search, const char *name, const char *definition)
{
  if (definition == NULL)
    return;
  note_dependence (search, name, definition);
  if (matches (OWN_SCHEMAS, definition))
    note_deed (search, &search->review->escape, name);
  names_add_from (search->review->names, definition);
}

static void
examine_relation (Search *search, const HwResult *found, guint row)
{
  const char *name = hw_result_get_text (found, row, "name");
  const char *policies = hw_result_get_text (found, row, "policies");

  if (hw_result_get_boolean (found, row, "wider"))
    note_deed (search, &search->review->wider, name);
  if (matches (OWNERS_VIEWS, name))
    note_deed (search, &search->review->privileged, name);
  if (hw_result_get_boolean (found, row, "has_row_security"))
    note (&search->review->guarded, name);
  if (hw_result_get_boolean (found, row, "other_policies"))
    note_personal (search, name);
  if (policies != NULL) {
    note (&search->policy_table, name);
    note_dependence (search, name, policies);
    g_string_append_printf (search->policies, " %s", policies);
  }
  follow (search, name, hw_result_get_text (found, row, "definition"));
}

static gboolean
can_escape (const HwResult *found, guint row)
{
  const char *language = hw_result_get_text (found, row, "language");
  const char *definition = hw_result_get_text (found, row, "definition");
  g_autoptr (GRegex) prose = NULL;
  g_autofree char *code = NULL;

  if (hw_result_get_boolean (found, row, "sets_guard"))
    return TRUE;
  if (definition == NULL)
    return matches (ESCAPING_SYMBOLS, hw_result_get_text (found, row, "symbol"));
  if (strcmp (language, "sql") != 0 && strcmp (language, "plpgsql") != 0)
    return TRUE;
  prose = g_regex_new (QUOTES_AND_COMMENTS, G_REGEX_DOTALL, 0, NULL);
  code = g_regex_replace_literal (prose, definition, -1, 0, " ", 0, NULL);
  return code == NULL || matches (RUNS_TEXT, code) || matches (SETS, code);
}

static void
examine_function (Search *search, const HwResult *found, guint row)
{
  const char *name = hw_result_get_text (found, row, "name");

  if (can_escape (found, row))
    note_deed (search, &search->review->escape, name);
  if (!hw_result_get_boolean (found, row, "allowed")
      || matches (OWNERS_SYMBOLS, hw_result_get_text (found, row, "symbol")))
    note_deed (search, &search->review->privileged, name);
  follow (search, name, hw_result_get_text (found, row, "definition"));
}

static HwResult *
query (const Search *search, const char *file, gsize n_parameters, const char *const *parameters,
       GError **error)
{
  return hw_connection_query (search->login, hw_plugin_get_sql (search->plugin, file), n_parameters,
                              parameters, error);
}

static gboolean
examine (Search *search, const char *names, GError **error)
{
  g_autoptr (HwResult) relations =
      query (search, "review-relations.sql", HW_PARAMETERS (names, search->role->name), error);
  g_autoptr (HwResult) functions = NULL;

  if (relations == NULL)
    return FALSE;
  functions = query (search, "review-functions.sql", HW_PARAMETERS (names), error);
  if (functions == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (relations); row++)
    examine_relation (search, relations, row);
  for (guint row = 0; row < hw_result_count_rows (functions); row++)
    examine_function (search, functions, row);
  return TRUE;
}

/* Goes on until the definitions hold no new name. */
static gboolean
examine_all (Search *search, GError **error)
{
  for (;;) {
    g_autofree char *names = NULL;

    if (search->in_policies) {
      names_add_from (search->review->names, search->policies->str);
      g_string_truncate (search->policies, 0);
    }
    names = names_take_fresh (search->review->names);
    if (names == NULL)
      return TRUE;
    if (!examine (search, names, error))
      return FALSE;
  }
}

static gboolean
examine_everything (Search *search, GError **error)
{
  g_autoptr (HwResult) all = query (search, "list-relation-names.sql", HW_NO_PARAMETERS, error);

  if (all == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (all); row++) {
    const char *name = hw_result_get_text_at (all, row, 0);

    names_add (search->review->names, name, strlen (name));
  }
  return examine_all (search, error);
}

static gboolean
compare_settings (Search *search, GError **error)
{
  g_autoptr (HwResult) compared = NULL;

  if (search->reads_setting == NULL || search->role->is_login)
    return TRUE;
  compared = query (search, "compare-settings.sql", HW_PARAMETERS (search->role->name), error);
  if (compared == NULL)
    return FALSE;
  if (!search->role->same_options || !hw_result_get_boolean (compared, 0, "alike"))
    note (&search->review->personal, search->reads_setting);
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
examine_statistics (const Search *search, GError **error)
{
  g_auto (Review) whole = { .names = names_new () };
  g_auto (Search) all = { &whole, search->plugin, search->login, search->role,
                          .policies = g_string_new (NULL) };

  if (!examine_everything (&all, error))
    return FALSE;
  note (&search->review->wider, whole.wider);
  return TRUE;
}

/* Most statements name only ordinary tables, which one quick look tells. */
static gboolean
screen (const Search *search, const char *names, gboolean *ordinary, GError **error)
{
  g_autofree char *role = hw_quote_identifier (search->role->name);
  g_autoptr (HwResult) verdict =
      query (search, "screen-names.sql", HW_PARAMETERS (names, role, ESCAPING_SYMBOLS), error);

  *ordinary = verdict != NULL && strcmp (hw_result_get_text_at (verdict, 0, 0), "t") == 0;
  return verdict != NULL;
}

gboolean
review_statement (Review *review, HwPlugin *plugin, HwConnection *login, const ProjectRole *role,
                  const char *sql, GError **error)
{
  g_auto (Search) search = { review, plugin, login, role, .policies = g_string_new (NULL) };
  g_autofree char *names = NULL;
  gboolean ordinary;

  review->names = names_new ();
  names_add_from (review->names, sql);
  if (matches (OWN_SCHEMAS, sql))
    note (&review->escape, "a schema of Howdah's own");
  if (strcasestr (sql, "u&\"") != NULL)
    note (&review->escape, "a name with Unicode escapes");
  names = names_take_fresh (review->names);
  if (!screen (&search, names, &ordinary, error))
    return FALSE;
  if (ordinary && review->escape == NULL && !reads_statistics (review->names))
    return TRUE;

  if (!examine (&search, names, error) || !examine_all (&search, error))
    return FALSE;
  if (reads_statistics (review->names) && !examine_statistics (&search, error))
    return FALSE;
  if (review->escape != NULL && !examine_everything (&search, error))
    return FALSE;
  search.in_policies = TRUE;
  return examine_all (&search, error) && compare_settings (&search, error);
}
