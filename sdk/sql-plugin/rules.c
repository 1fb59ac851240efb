/* What a tool's SQL may not say.
 *
 * It is refused here so that its author hears of it early, and by line. It is PostgreSQL that keeps
 * a reading tool from writing, and review.c that looks into the database's own functions. */
#include "internal.h"

#define ROW_CHANGES "insert update delete merge"
#define OTHER_CHANGES "truncate create drop call refresh comment lock notify analyze reindex"

gboolean
hw_sql_token_refuse (const HwSqlTool *tool, const HwSqlToken *token, const char *reason,
                     const char *hint, GError **error)
{
  return hw_sql_source_fail (&tool->source, token->text, error, hint, "%.*s %s", token->length,
                             token->text, reason);
}

static gboolean
refuse_write (const HwSqlTool *tool, const HwSqlToken *token, GError **error)
{
  return hw_sql_token_refuse (tool, token, _ ("writes, and the tool is not declared to"),
                              _ ("Add the line `-- @writes` at the top of the file."), error);
}

/* Anything but a table of its own could undo a policy, or take a column out from under its mask. */
static gboolean
changes_definitions (const HwSqlToken *first)
{
  const HwSqlToken *object = first + 1;

  if (!hw_sql_token_is (first, "create drop"))
    return hw_sql_token_is (first, "alter grant revoke reassign import");
  while (hw_sql_token_is (object, "temp temporary local unlogged"))
    object++;
  return !hw_sql_token_is (object, "table");
}

gboolean
hw_sql_check_beginning (const HwSqlTool *tool, const HwSqlToken *first, GError **error)
{
  if (hw_sql_token_is (first, "begin start commit end rollback abort savepoint release"))
    return hw_sql_token_refuse (tool, first, _ ("controls the transaction"),
                                _ ("Leave it out: Howdah runs the whole file as one transaction."),
                                error);
  if (hw_sql_token_is (first, "set reset discard prepare execute deallocate declare listen load")
      && !hw_sql_token_is (first + 1, "constraints"))
    return hw_sql_token_refuse (
        tool, first, _ ("changes the session, on which policies and other calls rely"),
        _ ("Leave it out. A setting belongs on the role, or in the database's URL."), error);
  if (hw_sql_token_is (first, "do copy"))
    return hw_sql_token_refuse (tool, first, _ ("cannot be used in a tool"),
                                _ ("Use plain statements, or call a function."), error);
  if (changes_definitions (first))
    return hw_sql_token_refuse (tool, first, _ ("changes the schema or its privileges"),
                                _ ("Do that in a migration. A tool can only make or drop a table."),
                                error);
  if (tool->writes || hw_sql_token_is (first, HW_SQL_QUERIES " show explain"))
    return TRUE;
  if (hw_sql_token_is (first, ROW_CHANGES " " OTHER_CHANGES))
    return refuse_write (tool, first, error);
  return hw_sql_token_refuse (tool, first, _ ("does not begin a query"),
                              _ ("Begin with SELECT, WITH, VALUES, TABLE, SHOW or EXPLAIN."),
                              error);
}

static gboolean
check_name (const HwSqlTool *tool, const HwSqlToken *token, const char *name, GError **error)
{
  /* Their work outlasts a rollback, or would be lost in it without a word. */
  static const char *const actions[] = { "pg_terminate_backend", "pg_cancel_backend",
                                         "pg_logical_emit_message", "pg_notify", NULL };
  /* They hold copies of text, to which no policy or mask applies. */
  static const char *const own_schemas[] = { "howdah", "polygres_embeddings", NULL };

  if (strcmp (name, "set_config") == 0 || (tool->writes && strcmp (name, "pg_settings") == 0))
    return hw_sql_token_refuse (
        tool, token, _ ("can change the settings on which policies rely"),
        _ ("Leave it out. A setting belongs on the role, or in the database's URL."), error);
  if (g_ascii_strncasecmp (token->text, "u&\"", 3) == 0)
    return hw_sql_token_refuse (tool, token, _ ("begins a name with Unicode escapes"),
                                _ ("Write the name itself, in UTF-8."), error);
  if (token[1].kind == '.' && g_strv_contains (own_schemas, name))
    return hw_sql_token_refuse (tool, token, _ ("is a schema of Howdah's own"),
                                _ ("Read the application's tables."), error);
  if (!tool->writes && g_strv_contains (actions, name))
    return refuse_write (tool, token, error);
  return TRUE;
}

/* These words are not reserved, so a column may bear one. */
static gboolean
begins_row_change (const HwSqlToken *token)
{
  if (!hw_sql_token_is (token, ROW_CHANGES) || strchr (";()", token[-1].kind) == NULL)
    return FALSE;
  if (hw_sql_token_is (token, "update"))
    return token[-1].kind != '(' ? token->opener == NULL
                                 : hw_sql_token_is (token - 2, "as materialized");
  return hw_sql_token_is (token + 1, "into from");
}

gboolean
hw_sql_examine_token (HwSqlTool *tool, HwSqlStatement *statement, const HwSqlToken *token,
                      GError **error)
{
  g_autofree char *name = hw_sql_token_dup_name (token);

  if (token->kind == HW_SQL_POSITIONAL)
    return hw_sql_token_refuse (tool, token, _ ("is not how a tool names a parameter"),
                                _ ("Declare it with `-- @param NAME TYPE`, and write :NAME here."),
                                error);
  if (name == NULL)
    return TRUE;
  /* No plan shows where its rows go, so no mask would follow them. */
  if (hw_sql_token_is (token, "into") && !hw_sql_token_is (token - 1, "insert merge as ."))
    return hw_sql_token_refuse (tool, token, _ ("makes a table of a query's rows"),
                                _ ("Use CREATE TABLE AS, in a tool that has `-- @writes`."), error);
  if (begins_row_change (token) && !tool->writes)
    return refuse_write (tool, token, error);
  statement->changes_rows |= begins_row_change (token);
  tool->destroys |=
      hw_sql_token_is (token, "delete truncate drop") && !hw_sql_token_is (token - 1, "on commit");
  if (hw_json_get (tool->names, name) == NULL)
    hw_json_set_integer (tool->names, name, hw_sql_find_line (tool->source.text, token->text));
  return check_name (tool, token, name, error);
}
