/* Reads a sandbox's schema from the catalog: in full, or as a digest. */
#include "schema.h"
#include "tools.h"

#define CATALOG_MILLISECONDS 30000

const Section sections[] = {
  { "extensions", "Extensions", "extension" },
  { "functions", "Functions", "function" },
  { "triggers", "Triggers", "trigger" },
  { "enums", "Enums", "enum" },
  { "sequences", "Sequences", "sequence" },
  { "policies", "Policies", "policy" },
  { NULL },
};

/* Definitions are printed relative to the search path, so the sandbox's own must not count. */
static HwJson *
read_catalog (const Job *job, const Sandbox *sandbox, const char *ending, const char *schema,
              const char *table, GError **error)
{
  HwPlugin *plugin = job->state->plugin;
  g_autofree char *sql = g_strconcat (hw_plugin_get_sql (plugin, "catalog.sql"),
                                      hw_plugin_get_sql (plugin, ending), NULL);
  g_autoptr (HwConnection) connection = sandbox_connect (sandbox, job->cancellable, error);
  g_autoptr (HwJson) members = hw_json_new_object ();
  g_autoptr (HwResult) rows = NULL;

  if (connection == NULL)
    return NULL;
  hw_connection_set_timeouts (connection, CATALOG_MILLISECONDS, 0);
  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return NULL;
  if (!hw_connection_execute (connection, error, "SET LOCAL search_path = public"))
    return NULL;
  if (!hw_connection_execute (connection, error, "SET LOCAL jit = off"))
    return NULL;
  rows = hw_connection_query (connection, sql, HW_PARAMETERS (schema, table), error);
  if (rows == NULL)
    return NULL;
  for (guint i = 0; i < hw_result_count_rows (rows); i++) {
    HwJson *value = hw_json_parse (hw_result_get_text_at (rows, i, 1) ?: "[]", -1, error);

    if (value == NULL)
      return NULL;
    hw_json_set (members, hw_result_get_text_at (rows, i, 0), value);
  }
  return g_steal_pointer (&members);
}

char *
dup_hash (const HwJson *value, HwJsonStyle style)
{
  g_autofree char *text = hw_json_to_string (value, style);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

HwJson *
take_digest (const Job *job, const Sandbox *sandbox, GError **error)
{
  g_autoptr (HwJson) members = read_catalog (job, sandbox, "digest.sql", NULL, NULL, error),
                     covered = hw_json_new_object ();
  g_autofree char *checksum = NULL;
  HwJson *digest;

  if (members == NULL)
    return NULL;
  /* A schema that has nothing of the further sections keeps the checksum that PGSandbox gives it.
   */
  hw_json_set_integer (covered, "digestVersion", DIGEST_VERSION);
  hw_json_carry (covered, members, "tables extensions");
  for (const Section *section = sections; section->key != NULL; section++)
    if (hw_json_length (hw_json_get (members, section->key)) > 0)
      hw_json_carry (covered, members, section->key);
  checksum = dup_hash (covered, HW_JSON_COMPACT);

  digest = hw_json_new_object ();
  sandbox_identify (sandbox, digest);
  hw_json_carry (digest, covered, "digestVersion");
  hw_json_set_string (digest, "checksum", checksum);
  hw_json_merge (digest, members);
  return digest;
}

gboolean
describe_schema (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);
  g_autoptr (HwJson) members =
      sandbox != NULL
          ? read_catalog (job, sandbox, "describe.sql", job_get_text (job, "tableSchema"),
                          job_get_text (job, "tableName"), error)
          : NULL;

  if (members == NULL)
    return FALSE;
  sandbox_identify (sandbox, job->result);
  hw_json_merge (job->result, members);
  return job_succeed (job, "Described %u relation(s).",
                      hw_json_length (hw_json_get (members, "relations")));
}

gboolean
schema_digest (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);
  g_autoptr (HwJson) digest = sandbox != NULL ? take_digest (job, sandbox, error) : NULL;

  if (digest == NULL)
    return FALSE;
  hw_json_merge (job->result, digest);
  return job_succeed (job, "Digested %u relation(s).",
                      hw_json_length (hw_json_get (digest, "tables")));
}

/* Any list may be absent, but what is there must be lists of things with names. */
static gboolean
has_names (const HwJson *list)
{
  for (guint i = 0; i < hw_json_length (list); i++) {
    const HwJson *item = hw_json_at (list, i);

    if (hw_json_get_string (item, "name") == NULL || !has_names (hw_json_get (item, "columns"))
        || !has_names (hw_json_get (item, "indexes"))
        || !has_names (hw_json_get (item, "constraints")))
      return FALSE;
  }
  return list == NULL || hw_json_kind (list) == HW_JSON_ARRAY;
}

static HwJson *
read_given_digest (const HwJson *given, GError **error)
{
  const HwJson *digest = hw_json_get (given, "result") ?: given;
  gboolean is_valid = hw_json_get_string (digest, "checksum") != NULL
                      && hw_json_get (digest, "tables") != NULL
                      && has_names (hw_json_get (digest, "tables"));

  for (const Section *section = sections; section->key != NULL; section++)
    is_valid &= has_names (hw_json_get (digest, section->key));
  if (!is_valid)
    hw_fail (error, "invalid_base_digest",
             "Give all that schema_digest returned, not its checksum alone.",
             "baseDigest is no digest");
  else if (hw_json_get_integer (digest, "digestVersion") != DIGEST_VERSION)
    hw_fail (error, "schema_digest_version_mismatch", "Take a new one with schema_digest.",
             "baseDigest is not of version %d", DIGEST_VERSION);
  else
    return hw_json_copy (digest);
  return NULL;
}

static HwJson *
read_base (Job *job, GError **error)
{
  const HwJson *given = hw_json_get (job->arguments, "baseDigest");
  const char *id = job_get_text (job, "baseDatabaseId"),
             *name = job_get_text (job, "baseDatabaseName");
  g_autoptr (Sandbox) base = NULL;

  if ((given != NULL) == (id != NULL || name != NULL)) {
    hw_fail (error, "invalid_base_digest",
             "Give either baseDigest, or a second sandbox as baseDatabaseId or baseDatabaseName.",
             "there must be exactly one thing to compare with");
    return NULL;
  }
  if (given != NULL)
    return read_given_digest (given, error);
  base = search_sandbox (job, id, name, error);
  if (base == NULL) {
    g_prefix_error (error, "the base: ");
    return NULL;
  }
  return take_digest (job, base, error);
}

gboolean
schema_diff (Job *job, GError **error)
{
  g_autoptr (HwJson) before = read_base (job, error);
  g_autoptr (Sandbox) sandbox = before != NULL ? find_sandbox (job, error) : NULL;
  g_autoptr (HwJson) after = sandbox != NULL ? take_digest (job, sandbox, error) : NULL;

  if (after == NULL)
    return FALSE;
  if (hw_json_get (before, "functions") == NULL)
    job_warn (job, "The base digest has no functions, triggers, enums, sequences or policies, so "
                   "those were not compared.");
  sandbox_identify (sandbox, job->result);
  compare_digests (before, after, job->result);
  return job_succeed (job, hw_json_get_boolean (job->result, "changed")
                               ? "The schemas differ."
                               : "The schemas are the same.");
}
