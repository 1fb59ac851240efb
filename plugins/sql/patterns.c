#include "patterns.h"

/* The symbols of functions in C. A symbol stays the same under whatever name the function is
 * declared. These change a setting, or run SQL that they are given or make up: */
#define ESCAPING                                                                                   \
  "set_config_by_name|(query|cursor|table|schema|database)_to_xml|ts_stat[12]$"                    \
  "|tsquery_rewrite_query|dblink_|crosstab|connectby_|xpath_table|set_user|pg_background_"
/* These act on the server, though the transaction is read-only. Most outlast its rollback. */
#define LASTING                                                                                    \
  "pg_(terminate_backend|cancel_backend|notify|log_|logical_(emit|slot_get)|stat_reset"            \
  "|stat_(statements|kcache|monitor)_reset|(create|copy|drop|sync)_[a-z_]*(slot|restore_point)"    \
  "|replication_slot_advance|replication_origin_(advance|create|drop|[a-z]+_(setup|reset))"        \
  "|switch_wal|backup_st|(start|stop)_backup|promote|reload_conf|rotate_logfile|wal_replay_"       \
  "|(clear|restore)_[a-z]+_stats|import_system|nextoid|file_(write|rename|unlink|sync)"            \
  "|truncate_visibility|buffercache_evict)|be_lo(write|_(creat|from|put|trunc|unlink|import|"      \
  "export))"                                                                                       \
  "|brin_(de)?summarize|gin_clean|heap_force_|autoprewarm_|cron_|http_request"
/* These read the server's files. */
#define REACHING "pg_(read_(binary_)?file|ls_dir|stat_file)"
/* What a function's body can do in a read-only transaction, other than through a function. */
#define COMMANDS "do|copy|notify|analy[sz]e|reindex|checkpoint|prepare"

static const struct {
  const char *text;
  GRegexCompileFlags flags;
} sources[N_PATTERNS] = {
  [PATTERN_ESCAPING_SYMBOL] = { "^(" ESCAPING ")", G_REGEX_CASELESS },
  [PATTERN_LASTING_SYMBOL] = { "^(" LASTING ")", G_REGEX_CASELESS },
  [PATTERN_NOTABLE_SYMBOL] = { "^(" ESCAPING "|" LASTING "|" REACHING ")", G_REGEX_CASELESS },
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
  [PATTERN_LASTING_COMMAND] = { "(^|;|\\b(begin|then|else|loop)\\b)\\s*"
                                "(" COMMANDS ")\\b"
                                "(?!\\s*(:?\\s*=|(end|else|when)\\b))|\\btransaction_read_only\\b",
                                G_REGEX_CASELESS },
  [PATTERN_NOTABLE_WORD] = { "\\b(" COMMANDS "|execute|transaction_read_only)\\b",
                             G_REGEX_CASELESS },
  /* Some releases let set_config reset transaction_read_only, after which a query can write. */
  [PATTERN_HARMLESS_SETTING] = { "\\Aset_config\\s*\\(\\s*'(?!transaction_read_only)[\\w.]+'"
                                 "(::text)?\\s*,",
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
