#include "migration.h"

static guint
count_lines (const char *start, const char *end)
{
  guint count = 0;

  for (; start < end; start++)
    count += *start == '\n';
  return count;
}

gboolean
ddl_statement_blame (const DdlStatement *statement, GError **error)
{
  const char *sql = statement->sql;
  gint64 position = hw_json_get_integer (hw_error_get_details (*error), "position");
  const char *fault =
      g_utf8_offset_to_pointer (sql, CLAMP (position - 1, 0, g_utf8_strlen (sql, -1)));
  guint line = statement->line + count_lines (sql, fault);

  g_prefix_error (error, "statement %u, line %u: ", statement->number, line);
  hw_error_set_detail (error, "statement", hw_json_new_integer (statement->number));
  hw_error_set_detail (error, "line", hw_json_new_integer (line));
  return FALSE;
}

gboolean
ddl_statement_is_alone (const DdlStatement *statement)
{
  return statement->placement == DDL_ALONE || statement->placement == DDL_CONCURRENT;
}

/* Returns the three constants of `SELECT set_config (...)`, or NULL. */
static const HwJson *
match_set_config (const DdlStatement *statement)
{
  const HwJson *targets = hw_json_get (statement->node, "targetList");
  const HwJson *call = ddl_tree_get (hw_json_at (targets, 0), "ResTarget.val.FuncCall");
  const HwJson *arguments = hw_json_get (call, "args");
  DdlName function = ddl_name_from_list (hw_json_get (call, "funcname"), 0);

  /* The other two members are in every SELECT. */
  if (strcmp (statement->type, "SelectStmt") != 0 || hw_json_length (statement->node) != 3)
    return NULL;
  if (hw_json_length (targets) != 1 || g_strcmp0 (function.name, "set_config") != 0)
    return NULL;
  if (function.schema != NULL && strcmp (function.schema, "pg_catalog") != 0)
    return NULL;
  if (hw_json_length (arguments) != 3 || hw_json_get (hw_json_at (arguments, 2), "A_Const") == NULL)
    return NULL;
  if (ddl_tree_get_text (hw_json_at (arguments, 0)) == NULL
      || ddl_tree_get_text (hw_json_at (arguments, 1)) == NULL)
    return NULL;
  return arguments;
}

gboolean
ddl_statement_get_setting (const DdlStatement *statement, const char **name, const char **value)
{
  const HwJson *call = match_set_config (statement);

  if (call != NULL) {
    *name = ddl_tree_get_text (hw_json_at (call, 0));
    *value = ddl_tree_get_text (hw_json_at (call, 1));
    return TRUE;
  }
  *name = hw_json_get_string (statement->node, "name") ?: "all";
  *value = ddl_tree_get_text (hw_json_at (hw_json_get (statement->node, "args"), 0));
  return strcmp (statement->type, "VariableSetStmt") == 0;
}

gboolean
ddl_code_commits (const char *body)
{
  return ddl_matches (body,
                      "(;|\\b(begin|then|else|loop)\\b|\\n)\\s*(commit|rollback)\\s*(;|and\\b)");
}

static gboolean
is_concurrent (const DdlStatement *statement)
{
  if (strcmp (statement->type, "ReindexStmt") == 0)
    return ddl_tree_has_option (hw_json_get (statement->node, "params"), "concurrently");
  return ddl_is_among (statement->type, "IndexStmt DropStmt AlterTableStmt")
         && ddl_tree_has (statement->node, "concurrent");
}

static gboolean
needs_no_transaction (const DdlStatement *statement)
{
  const HwJson *node = statement->node;

  if (strcmp (statement->type, "VacuumStmt") == 0)
    return hw_json_get_boolean (node, "is_vacuumcmd");
  if (ddl_is_among (statement->type, "ReindexStmt ClusterStmt"))
    return hw_json_get (node, "relation") == NULL;
  if (strcmp (statement->type, "DoStmt") == 0)
    return ddl_code_commits (statement->sql);
  if (strcmp (statement->type, "AlterDatabaseStmt") == 0)
    return ddl_tree_has_option (hw_json_get (node, "options"), "tablespace");
  return ddl_is_among (statement->type,
                       "CreatedbStmt DropdbStmt CreateTableSpaceStmt DropTableSpaceStmt "
                       "AlterSystemStmt CreateSubscriptionStmt AlterSubscriptionStmt "
                       "DropSubscriptionStmt");
}

static gboolean
place_transaction_control (DdlStatement *statement, GError **error)
{
  const char *kind = hw_json_get_string (statement->node, "kind");

  if (ddl_is_among (kind, "TRANS_STMT_SAVEPOINT TRANS_STMT_RELEASE TRANS_STMT_ROLLBACK_TO"))
    return TRUE;
  if (!ddl_is_among (kind, "TRANS_STMT_BEGIN TRANS_STMT_START TRANS_STMT_COMMIT"))
    return hw_fail (error, DDL_CODE_INVALID, "Leave it out. A migration that fails is rolled back.",
                    "a migration cannot roll back or prepare its own transaction");
  if (ddl_matches (statement->sql, "serializable|repeatable|read\\s+only"))
    return hw_fail (error, DDL_CODE_INVALID, "Use a plain BEGIN, and LOCK TABLE if need be.",
                    "a migration's transaction is always READ COMMITTED and READ WRITE");
  statement->placement = DDL_SKIPPED;
  return TRUE;
}

static gboolean
read_statement (DdlStatement *statement, GError **error)
{
  const char *fault;

  statement->tree = ddl_parse (statement->sql, &fault);
  statement->type = hw_json_key_at (statement->tree, 0) ?: "";
  statement->node = hw_json_at (statement->tree, 0);
  statement->misparsed = fault != NULL;
  if (fault != NULL && *fault == '\\')
    return hw_fail (error, DDL_CODE_INVALID, "Take that line out, and use only SQL.",
                    "%.*s is a command of psql, and not SQL",
                    (int) strspn (fault, "\\" G_CSET_a_2_z), fault);
  if (strcmp (statement->type, "CopyStmt") == 0
      && hw_json_get (statement->node, "filename") == NULL)
    return hw_fail (error, DDL_CODE_INVALID, "Use INSERT, as pg_dump --inserts writes it.",
                    "COPY with STDIN or STDOUT cannot run in a migration");
  if (strcmp (statement->type, "TransactionStmt") == 0)
    return place_transaction_control (statement, error);
  if (is_concurrent (statement))
    statement->placement = DDL_CONCURRENT;
  else if (needs_no_transaction (statement))
    statement->placement = DDL_ALONE;
  return TRUE;
}

/* PostgreSQL lets nothing use an enum's new value until it has been committed. */
static gboolean
is_new_value_used (const DdlMigration *migration, const DdlStatement *adding)
{
  g_autoptr (GString) value = g_string_new (hw_json_get_string (adding->node, "newVal"));
  g_autofree char *escaped = NULL, *pattern = NULL;

  g_string_replace (value, "'", "''", 0);
  escaped = g_regex_escape_string (value->str, -1);
  pattern = g_strdup_printf ("['\"${,]\\s*%s\\s*['\"$},]|\\benum_(range|first|last)\\b", escaped);
  for (guint i = adding->number; i < migration->statements->len; i++) {
    const DdlStatement *later = ddl_migration_get (migration, i);

    if (strcmp (later->type, "AlterEnumStmt") != 0 && ddl_matches (later->sql, pattern))
      return TRUE;
  }
  return FALSE;
}

static void
place_enum_values (const DdlMigration *migration)
{
  for (guint i = 0; i < migration->statements->len; i++) {
    DdlStatement *statement = ddl_migration_get (migration, i);

    if (strcmp (statement->type, "AlterEnumStmt") != 0
        || hw_json_get (statement->node, "oldVal") != NULL)
      continue;
    if (is_new_value_used (migration, statement))
      statement->placement = DDL_COMMITS_AFTER;
  }
}

/* A COMMIT is skipped, so what it would have ended would last too long. */
static gboolean
check_local_settings (const DdlMigration *migration, GError **error)
{
  gboolean set_locally = FALSE;

  for (guint i = 0; i + 1 < migration->statements->len; i++) {
    const DdlStatement *statement = ddl_migration_get (migration, i);

    if (strcmp (statement->type, "VariableSetStmt") == 0
        && hw_json_get_boolean (statement->node, "is_local"))
      set_locally |= !g_str_has_suffix (hw_json_get_string (statement->node, "name"), "_timeout");
    if (set_locally && hw_json_has_string (statement->node, "kind", "TRANS_STMT_COMMIT")) {
      hw_fail (error, DDL_CODE_INVALID, "Put what follows the COMMIT into another migration.",
               "a migration is one transaction, so this COMMIT would not end the SET LOCAL");
      return ddl_statement_blame (statement, error);
    }
  }
  return TRUE;
}

static void
free_statement (gpointer data)
{
  DdlStatement *statement = data;

  g_free (statement->sql);
  hw_json_free (statement->tree);
  hw_json_free (statement->locks);
  g_free (statement);
}

DdlMigration *
ddl_migration_new (const char *name, const char *normalized, GError **error)
{
  g_autoptr (DdlMigration) migration = g_new (DdlMigration, 1);
  g_autoptr (HwJson) texts = hw_script_split (normalized);
  const char *rest = normalized;
  guint line = 1;

  migration->name = g_strdup (name);
  migration->checksum = ddl_text_dup_checksum (normalized);
  migration->statements = g_ptr_array_new_with_free_func (free_statement);
  for (guint i = 0; i < hw_json_length (texts); i++) {
    const char *sql = hw_json_string_at (texts, i), *start = strstr (rest, sql);
    DdlStatement *statement = g_new (DdlStatement, 1);

    line += count_lines (rest, start);
    *statement = (DdlStatement){ g_strdup (sql), i + 1, line, .locks = hw_json_new_object () };
    g_ptr_array_add (migration->statements, statement);
    rest = start + strlen (sql);
    line += count_lines (start, rest);
    if (!read_statement (statement, error)) {
      ddl_statement_blame (statement, error);
      return NULL;
    }
  }
  if (!check_local_settings (migration, error))
    return NULL;
  place_enum_values (migration);
  return g_steal_pointer (&migration);
}

void
ddl_migration_free (DdlMigration *migration)
{
  g_free (migration->name);
  g_free (migration->checksum);
  g_ptr_array_unref (migration->statements);
  g_free (migration);
}

DdlStatement *
ddl_migration_get (const DdlMigration *migration, guint index)
{
  return g_ptr_array_index (migration->statements, index);
}

gboolean
ddl_migration_is_atomic (const DdlMigration *migration)
{
  for (guint i = 0; i < migration->statements->len; i++) {
    DdlPlacement placement = ddl_migration_get (migration, i)->placement;

    if (placement != DDL_JOINS && placement != DDL_SKIPPED)
      return FALSE;
  }
  return TRUE;
}

char *
ddl_migration_hash_start (const DdlMigration *migration, guint count)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < MIN (count, migration->statements->len); i++) {
    const char *sql = ddl_migration_get (migration, i)->sql;

    g_checksum_update (checksum, (const guchar *) sql, (gssize) strlen (sql) + 1);
  }
  return g_strdup (g_checksum_get_string (checksum));
}
