/* Gives every error the code and the category that PGSandbox has for its cause. */
#include "sandbox.h"

/* The codes of each category, with a space on either side. Any other code is its own category. */
static const struct {
  const char *name, *codes;
} categories[] = {
  { "validation",
    " unknown_profile invalid_ttl invalid_row_limit invalid_extensions extension_not_allowed"
    " extension_setup_required invalid_base_digest single_statement_required invalid_artifact_name"
    " repo_not_found unsafe_command unclear_command missing_seed_command"
    " missing_schema_change_command invalid_arguments " },
  { "sql_analysis", " undefined_column undefined_table " },
  { "sql_syntax", " syntax_error " },
  { "timeout", " command_timeout lock_timeout statement_timeout " },
  { "postgres", " postgres_auth_failed postgres_connection_failed " },
  { "local_postgres", " local_postgres_unavailable local_postgres_install_failed " },
  { "config", " postgres_version_unavailable " },
  { "command_failed", " repo_command_failed seed_failed " },
  { "restore_failed", " template_restore_failed " },
  { "workflow",
    " missing_sandbox snapshot_not_found schema_snapshot_failed schema_snapshot_timeout"
    " schema_digest_version_mismatch schema_change_validation_error invalid_stdin stdin_too_large"
    " invalid_env_alias too_many_env_aliases invalid_output_limit invalid_tail_lines"
    " local_container_unavailable " },
  { "unknown", " " CODE_OTHER " " },
};

/* Beside the categories of that name, a workflow answers these with `ok: false` alone. */
static const char workflow_codes[] =
    " repo_command_failed seed_failed template_restore_failed template_not_found command_timeout"
    " invalid_artifact_name repo_not_found unsafe_command unclear_command missing_seed_command"
    " missing_schema_change_command ";

typedef struct {
  const char *prefix, *code;
} Cause;

static const Cause sqlstates[] = {
  { "23", "constraint_violation" },
  { "25006", "readonly_violation" },
  { "42501", "permission_denied" },
  { "42703", "undefined_column" },
  { "42P01", "undefined_table" },
  { "42601", "syntax_error" },
  { "55P03", "lock_timeout" },
  { "57014", "statement_timeout" },
  { "28", "postgres_auth_failed" },
  { "08", "postgres_connection_failed" },
  { NULL, CODE_OTHER },
};

/* For arguments that the host refuses before any tool sees them. */
static const Cause fields[] = {
  { "ttlMinutes", "invalid_ttl" },        { "rowLimit", "invalid_row_limit" },
  { "extensions", "invalid_extensions" }, { "baseDigest", "invalid_base_digest" },
  { "stdin", "invalid_stdin" },           { NULL, "invalid_arguments" },
};

static gboolean
contains_code (const char *codes, const char *code)
{
  g_autofree char *word = g_strconcat (" ", code, " ", NULL);

  return strstr (codes, word) != NULL;
}

static const char *
find_code (const Cause *causes, const char *text)
{
  while (causes->prefix != NULL && !g_str_has_prefix (text ?: "", causes->prefix))
    causes++;
  return causes->code;
}

static const char *
get_code (const GError *error)
{
  const HwJson *details = hw_error_get_details (error);
  const char *code = hw_error_get_code (error);

  if (g_ascii_islower (*code))
    return code;
  if (g_str_has_suffix (hw_json_get_string (details, "reason") ?: "", "_denied"))
    return "permission_denied";
  if (hw_error_is (error, HW_CODE_VALIDATION) && hw_json_get (details, "direction") == NULL)
    return find_code (fields, hw_json_get_string (details, "field"));
  if (hw_error_is (error, HW_CODE_TIMEOUT))
    return "statement_timeout";
  /* libpq gives no SQLSTATE for a connection that was refused. */
  if (hw_error_is (error, HW_CODE_UNAVAILABLE))
    return g_regex_match_simple ("authentication|password|pg_hba", error->message, 0, 0)
               ? "postgres_auth_failed"
               : "postgres_connection_failed";
  return find_code (sqlstates, hw_json_get_string (details, "sqlstate"));
}

static const char *
get_category (const char *code)
{
  for (gsize i = 0; i < G_N_ELEMENTS (categories); i++)
    if (contains_code (categories[i].codes, code))
      return categories[i].name;
  return code;
}

HwJson *
describe_failure (const GError *error)
{
  HwJson *failure = hw_json_new_object ();
  const char *code = get_code (error);

  hw_json_set_string (failure, "code", code);
  hw_json_set_string (failure, "category", get_category (code));
  hw_json_set_string (failure, "message", error->message);
  hw_json_set_string (failure, "hint",
                      hw_error_get_hint (error) ?: "Call doctor to check the profiles.");
  hw_json_carry (failure, hw_error_get_details (error),
                 "sqlstate detail position statementIndex requestedVersion sourceVersion "
                 "targetVersion resolvedProfile resolvedPostgresVersion gaps");
  hw_json_set_string (failure, "postgresHint",
                      hw_json_get_string (hw_error_get_details (error), "hint"));
  return failure;
}

gboolean
is_workflow_failure (const GError *error)
{
  const char *code = hw_error_get_code (error);

  return contains_code (workflow_codes, code) || strcmp (get_category (code), "workflow") == 0;
}
