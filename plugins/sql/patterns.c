#include "patterns.h"

static const struct {
  const char *text;
  GRegexCompileFlags flags;
} sources[N_PATTERNS] = {
  /* The symbols of functions in C that change a setting, or run SQL that they are given or make up.
   * A symbol stays the same under whatever name the function is declared. */
  [PATTERN_ESCAPING_SYMBOL] = { "^(set_config_by_name|(query|cursor|table|schema|database)_to_xml"
                                "|ts_stat[12]$|tsquery_rewrite_query|dblink_|crosstab|connectby_"
                                "|xpath_table|set_user|pg_background_)",
                                G_REGEX_CASELESS },
  /* What is open to every role, but tells or does more for the one that owns the things. */
  [PATTERN_OWNERS_SYMBOL] = { "^(pg_(terminate|cancel)_backend|pg_logical_emit_message"
                              "|pg_stat_get_(activity|backend_)|pg_stat_statements|be_lo)",
                              G_REGEX_CASELESS },
  [PATTERN_OWNERS_VIEW] = { "^(information_schema\\.)?_?"
                            "(pg_stats|pg_stat_activity|(pg_)?user_mapping)",
                            G_REGEX_CASELESS },
  [PATTERN_READS_ROLE] = { "\\b((current|session|system)_user|current_role|(?-i:USER)"
                           "|session_authorization|getpgusername|pg_has_role"
                           "|has_\\w+_privilege|row_security_active)\\b|'role'",
                           G_REGEX_CASELESS },
  [PATTERN_QUOTE_OR_COMMENT] = { "\\b[eE]'([^'\\\\]|\\\\.|'')*+'|'[^']*'|\"[^\"]*\""
                                 "|\\$(\\w*)\\$.*?\\$\\2\\$|--[^\\n]*|/\\*.*?\\*/",
                                 G_REGEX_DOTALL },
  [PATTERN_RUNS_TEXT] = { "\\bexecute\\b|\\bu&", G_REGEX_CASELESS },
  [PATTERN_CHANGES_SETTING] = { "(^|;|\\b(begin|then|else|loop)\\b)\\s*(set|reset)\\b",
                                G_REGEX_CASELESS },
  /* They hold copies of text, to which no policy applies. */
  [PATTERN_OWN_SCHEMA] = { "\\b(howdah|polygres_embeddings)\"?\\s*(\\.|/\\*|--)",
                           G_REGEX_CASELESS },
  [PATTERN_READS_SETTING] = { "\\b(current_setting|pg_settings)\\b", G_REGEX_CASELESS },
  [PATTERN_CREATE_INDEX] = { "\\A(CREATE\\s+(?:UNIQUE\\s+)?INDEX)\\b(?:\\s+CONCURRENTLY\\b)?",
                             G_REGEX_CASELESS },
  [PATTERN_TO_SAVEPOINT] = { "\\bTO\\b", G_REGEX_CASELESS },
};

gboolean
patterns_compile (Patterns *patterns, GError **error)
{
  for (guint i = 0; i < N_PATTERNS; i++) {
    patterns->compiled[i] = g_regex_new (sources[i].text, sources[i].flags, 0, error);
    if (patterns->compiled[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

void
patterns_clear (Patterns *patterns)
{
  for (guint i = 0; i < N_PATTERNS; i++)
    g_clear_pointer (&patterns->compiled[i], g_regex_unref);
}

gboolean
patterns_match (const Patterns *patterns, Pattern pattern, const char *text)
{
  return text != NULL && g_regex_match (patterns->compiled[pattern], text, 0, NULL);
}
