/* Keeps a query that runs as the application's own role from doing more than read.
 *
 * A read-only transaction still lets a role end its other sessions, write to the WAL and more, and
 * a guest may revoke nothing. So the query is refused if it can reach such a function, or SQL that
 * is only made while it runs. The review has already ruled that out for nearly every query.
 *
 * That role can also read masked columns, so under masks every query is followed, and is refused if
 * it reaches something that could show them. */
#include "reading/reading.h"

#define HINT_UNKNOWN_SQL                                                                           \
  "Write the query out instead. The operator can allow it by giving SQL a login of its own, as "   \
  "url_env under [sql PROJECT] in howdah.conf."

typedef struct {
  HwPlugin *plugin;
  HwConnection *login;
  const Logins *logins;
  const HwJson *masks; /* NULL in a project without any */
  Mentions *mentions;
} Guard;

static gboolean
matches (const Guard *guard, Pattern pattern, const char *text)
{
  return patterns_match (get_patterns (guard->plugin), pattern, text);
}

static gboolean
refuse_lasting (const char *name, GError **error)
{
  return hw_fail (error, CODE_NOT_ALLOWED, "Leave it out, or ask the user to run it.",
                  "the statement reaches %s, which does more than read, and SQL is read-only",
                  name);
}

static gboolean
refuse_unknown_sql (const char *name, GError **error)
{
  return hw_fail (error, CODE_NOT_ALLOWED, HINT_UNKNOWN_SQL,
                  "the statement reaches %s, which runs code that cannot be checked beforehand, "
                  "and SQL runs as the application's own role",
                  name);
}

static char *
follow (const Guard *guard, const char *sql, GError **error)
{
  char *code = mentions_add_from (guard->mentions, get_patterns (guard->plugin), sql);

  if (code == NULL)
    hw_fail (error, CODE_NOT_ALLOWED, "Write the name's characters themselves.",
             "the statement reaches a name whose Unicode escapes cannot be checked");
  return code;
}

static gboolean
check_symbol (const Guard *guard, const char *name, const char *symbol, GError **error)
{
  if (matches (guard, PATTERN_LASTING_SYMBOL, symbol))
    return refuse_lasting (name, error);
  if (strcmp (symbol, "set_config_by_name") == 0)
    return hw_fail (error, CODE_NOT_ALLOWED,
                    "Write the setting's name out, as in set_config('work_mem', '64MB', true).",
                    "the statement reaches %s in a way that could end the read-only mode", name);
  if (matches (guard, PATTERN_ESCAPING_SYMBOL, symbol))
    return refuse_unknown_sql (name, error);
  return TRUE;
}

/* A body is only text, so a function is taken to return all of each table that it mentions. */
static gboolean
check_masked_tables (const Guard *guard, const char *name, const char *definition, GError **error)
{
  g_auto (Mentions) own = mentions_new ();
  g_autofree char *code = mentions_add_from (&own, get_patterns (guard->plugin), definition);
  const char *table = find_masked_table (own.words, guard->masks);

  if (table == NULL)
    return TRUE;
  return hw_fail (error, HW_CODE_MASKED, "Do without it, and read the tables themselves.",
                  "the statement reaches %s, which may read the masked columns of %s", name, table);
}

static gboolean
check_function (const Guard *guard, const HwResult *found, guint row, GError **error)
{
  const char *name = hw_result_get_text (found, row, "name");
  const char *symbol = hw_result_get_text (found, row, "symbol");
  const char *language = hw_result_get_text (found, row, "language");
  const char *definition = hw_result_get_text (found, row, "definition");
  g_autofree char *code = NULL;

  if (symbol != NULL)
    return check_symbol (guard, name, symbol, error);
  if (definition == NULL)
    return TRUE;
  if (strcmp (language, "sql") != 0 && strcmp (language, "plpgsql") != 0)
    return refuse_unknown_sql (name, error);
  code = follow (guard, definition, error);
  if (code == NULL)
    return FALSE;
  if (matches (guard, PATTERN_RUNS_TEXT, code))
    return refuse_unknown_sql (name, error);
  if (matches (guard, PATTERN_LASTING_COMMAND, code))
    return refuse_lasting (name, error);
  return guard->masks == NULL || check_masked_tables (guard, name, definition, error);
}

static gboolean
check_copies (const Guard *guard, const char *calls, const char *fields, const char *words,
              GError **error)
{
  g_autoptr (HwResult) found =
      hw_connection_query (guard->login, hw_plugin_get_sql (guard->plugin, "find-copies.sql"),
                           HW_PARAMETERS (words, calls, fields), error);

  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  return hw_fail (error, HW_CODE_MASKED,
                  "Do without it. list_activity and get_top_queries work under masks.",
                  "the statement reaches %s, which could show masked values",
                  hw_result_get_text_at (found, 0, 0));
}

static gboolean
check_functions (const Guard *guard, const char *calls, const char *fields, const char *words,
                 GError **error)
{
  g_autoptr (HwResult) found =
      hw_connection_query (guard->login, hw_plugin_get_sql (guard->plugin, "review-functions.sql"),
                           HW_PARAMETERS (calls, fields, words), error);

  if (found == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (found); row++)
    if (!check_function (guard, found, row, error))
      return FALSE;
  return TRUE;
}

/* Policies are left out: what they do is not the caller's doing, and the row tools do it too. */
static gboolean
follow_views (const Guard *guard, const char *words, GError **error)
{
  g_autoptr (HwResult) found =
      hw_connection_query (guard->login, hw_plugin_get_sql (guard->plugin, "review-relations.sql"),
                           HW_PARAMETERS (words, guard->logins->role.name), error);

  if (found == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (found); row++) {
    g_autofree char *code =
        follow (guard, hw_result_get_text (found, row, "definition") ?: "", error);

    if (code == NULL)
      return FALSE;
  }
  return TRUE;
}

/* Goes on until the definitions hold no new name. */
static gboolean
check_reach (const Guard *guard, GError **error)
{
  for (;;) {
    g_autofree char *calls = names_take_pending (guard->mentions->calls);
    g_autofree char *fields = names_take_pending (guard->mentions->fields);
    g_autofree char *words = names_take_pending (guard->mentions->words);

    if (calls == NULL && fields == NULL && words == NULL)
      return TRUE;
    if (!check_functions (guard, calls, fields, words, error))
      return FALSE;
    if (guard->masks != NULL && !check_copies (guard, calls, fields, words, error))
      return FALSE;
    if (!follow_views (guard, words, error))
      return FALSE;
  }
}

/* EXPLAIN ANALYZE runs CREATE TABLE AS even in a read-only transaction. */
static gboolean
explains_creation (const char *sql, const Names *names)
{
  return begins_with (sql, "explain") && (names_has (names, "create") || names_has (names, "into"));
}

/* pg_read_all_data opens these too, and is otherwise just what a login for reading should have. */
static gboolean
reads_passwords (const Logins *logins, const Names *names)
{
  return logins->must_be_unprivileged
         && (names_has (names, "pg_authid") || names_has (names, "pg_shadow"));
}

static gboolean
check_masks (const Guard *guard, const char *sql, GError **error)
{
  /* What it names may have been prepared before there was a mask. */
  if (begins_with (sql, "explain") && names_has (guard->mentions->words, "execute"))
    return refuse_unknown_sql ("EXECUTE", error);
  return check_masked_columns (guard->plugin, guard->login, guard->masks, sql, error);
}

static gboolean
check_statement (HwPlugin *plugin, HwConnection *login, const Logins *logins, const HwJson *masks,
                 const char *sql, GError **error)
{
  g_auto (Mentions) mentions = mentions_new ();
  const Guard guard = { plugin, login, logins, masks, &mentions };
  g_autofree char *code = follow (&guard, sql, error);

  if (code == NULL)
    return FALSE;
  if (explains_creation (sql, mentions.words))
    return hw_fail (error, CODE_NOT_READ_ONLY, HINT_READ_ONLY,
                    "the statement would write, and SQL is read-only");
  if (masks != NULL && !check_masks (&guard, sql, error))
    return FALSE;
  if (!check_reach (&guard, error))
    return FALSE;
  if (reads_passwords (logins, mentions.words))
    return hw_fail (error, HW_CODE_PRIVILEGED_LOGIN, "Read pg_roles instead.",
                    "the server's password hashes lie beyond this database; reading them needs "
                    "--allow-privileged-login");
  /* The login may have gained a privilege since its first query. */
  if (logins->must_be_unprivileged)
    return hw_connection_check_unprivileged (login, HW_ACCESS_READ, error);
  return TRUE;
}

static gboolean
needs_closer_look (const Logins *logins, const Review *review, const char *sql)
{
  if (review->may_act || review->escape != NULL)
    return TRUE;
  return explains_creation (sql, review->names) || reads_passwords (logins, review->names);
}

gboolean
guard_statement (HwPlugin *plugin, HwConnection *login, const Logins *logins, const Review *review,
                 const HwJson *masks, const char *sql, GError **error)
{
  if (masks == NULL && !needs_closer_look (logins, review, sql))
    return TRUE;
  return check_statement (plugin, login, logins, masks, sql, error);
}
