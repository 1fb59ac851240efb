/* Named digests. They are kept in the control database, and so go when their sandbox does. */
#include "schema.h"
#include "tools.h"

static Sandbox *
find_named (Job *job, const char **name, GError **error)
{
  *name = job_get_artifact_name (job, "snapshotName", error);
  if (*name == NULL)
    return NULL;
  return find_sandbox (job, error);
}

static void
add_handle (Job *job, const char *type, const Sandbox *sandbox, const char *name)
{
  HwJson *handle = job_add_handle (job, type);

  hw_json_carry (handle, sandbox->record, "profile databaseId");
  hw_json_set_string (handle, "snapshotName", name);
}

static HwJson *
take_snapshot (const Job *job, const Sandbox *sandbox, GError **error)
{
  HwJson *digest = take_digest (job, sandbox, error);

  if (digest == NULL && hw_error_is (*error, HW_CODE_TIMEOUT)) {
    hw_error_set_code (error, "schema_snapshot_timeout");
    hw_error_set_hint (error,
                       "End the transactions that hold locks in the sandbox, and call again.");
  } else if (digest == NULL && !g_cancellable_is_cancelled (job->cancellable)) {
    hw_error_set_code (error, "schema_snapshot_failed");
  }
  return digest;
}

static void
summarize (const Job *job, const Sandbox *sandbox, const HwJson *digest, HwJson *summary)
{
  HwJson *counts;

  hw_json_carry (summary, job->arguments, "snapshotName");
  hw_json_carry (summary, sandbox->record, "profile databaseId databaseName");
  hw_json_set_now (summary, "createdAt");
  set_major (summary, "postgresVersion", profile_get_major (sandbox->profile));
  hw_json_carry (summary, digest, "digestVersion");
  counts = hw_json_set_object (summary, "objectCounts");
  hw_json_carry (counts, hw_json_get (digest, "relationCounts"),
                 "tables partitionedTables views materializedViews foreignTables");
  hw_json_set_copy (counts, "columns", hw_json_get (digest, "columnCount"));
  hw_json_set_copy (counts, "constraints", hw_json_get (digest, "constraintCount"));
  hw_json_set_copy (counts, "indexes", hw_json_get (digest, "indexCount"));
  for (const Section *section = sections; section->key != NULL; section++)
    hw_json_set_integer (counts, section->key, hw_json_length (hw_json_get (digest, section->key)));
  hw_json_set_nullable (summary, "notes", hw_json_get_string (job->arguments, "notes"));
}

static HwResult *
query_control_database (const Job *job, const char *sql, gsize n_parameters,
                        const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) control = control_database_open (job->profile, job->cancellable, error);

  return control != NULL ? hw_connection_write (control, sql, n_parameters, parameters, error)
                         : NULL;
}

gboolean
find_snapshot_time (const Job *job, const Sandbox *sandbox, const char *name, char **saved_at,
                    GError **error)
{
  g_autoptr (HwResult) row = query_control_database (
      job,
      "SELECT summary ->> 'createdAt' FROM howdah.snapshots WHERE sandbox_id = $1 AND name = $2",
      HW_PARAMETERS (sandbox->id, name), error);

  if (row == NULL)
    return FALSE;
  *saved_at = hw_result_count_rows (row) > 0 ? g_strdup (hw_result_get_text_at (row, 0, 0)) : NULL;
  return TRUE;
}

gboolean
create_schema_snapshot (Job *job, GError **error)
{
  const char *name;
  g_autoptr (Sandbox) sandbox = find_named (job, &name, error);
  g_autoptr (HwJson) digest = sandbox != NULL ? take_snapshot (job, sandbox, error) : NULL;
  g_autofree char *summary = NULL, *text = NULL;
  g_autoptr (HwResult) saved = NULL;

  if (digest == NULL)
    return FALSE;
  summarize (job, sandbox, digest, job->result);
  summary = hw_json_to_string (job->result, HW_JSON_COMPACT);
  text = hw_json_to_string (digest, HW_JSON_COMPACT);
  saved = query_control_database (job, hw_plugin_get_sql (job->state->plugin, "save-snapshot.sql"),
                                  HW_PARAMETERS (sandbox->id, name, summary, text), error);
  if (saved == NULL)
    return FALSE;
  add_handle (job, "schema-snapshot", sandbox, name);
  return job_succeed (job, "Saved the schema snapshot %s.", name);
}

gboolean
list_schema_snapshots (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);
  g_autoptr (HwResult) row = NULL;
  HwJson *summaries;

  if (sandbox == NULL)
    return FALSE;
  row = query_control_database (
      job, "SELECT json_agg (summary ORDER BY name) FROM howdah.snapshots WHERE sandbox_id = $1",
      HW_PARAMETERS (sandbox->id), error);
  if (row == NULL)
    return FALSE;
  summaries = hw_json_parse (hw_result_get_text_at (row, 0, 0) ?: "[]", -1, error);
  if (summaries == NULL)
    return FALSE;
  hw_json_free (job->result);
  job->result = summaries;
  add_handle (job, "schema-snapshot-list", sandbox, NULL);
  return job_succeed (job, "Listed %u schema snapshot(s).", hw_json_length (summaries));
}

gboolean
diff_schema_snapshot (Job *job, GError **error)
{
  const char *name;
  g_autoptr (Sandbox) sandbox = find_named (job, &name, error);
  g_autoptr (HwResult) row =
      sandbox != NULL ? query_control_database (
          job, "SELECT digest FROM howdah.snapshots WHERE sandbox_id = $1 AND name = $2",
          HW_PARAMETERS (sandbox->id, name), error)
                      : NULL;
  g_autoptr (HwJson) before = NULL, after = NULL;

  if (row == NULL)
    return FALSE;
  if (hw_result_count_rows (row) == 0)
    return hw_fail (error, "snapshot_not_found",
                    "list_schema_snapshots shows those that there are.",
                    "the sandbox has no snapshot %s", name);
  before = hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, error);
  if (before == NULL)
    return FALSE;
  after = take_snapshot (job, sandbox, error);
  if (after == NULL)
    return FALSE;
  hw_json_free (job->result);
  job->result = list_changed_objects (job, before, after);
  add_handle (job, "schema-snapshot", sandbox, name);
  return job_succeed (job, "Compared the schema with the snapshot %s.", name);
}

gboolean
delete_schema_snapshot (Job *job, GError **error)
{
  const char *name;
  g_autoptr (Sandbox) sandbox = find_named (job, &name, error);
  g_autoptr (HwResult) deleted =
      sandbox != NULL ? query_control_database (
          job, "DELETE FROM howdah.snapshots WHERE sandbox_id = $1 AND name = $2",
          HW_PARAMETERS (sandbox->id, name), error)
                      : NULL;

  if (deleted == NULL)
    return FALSE;
  hw_json_set_string (job->result, "snapshotName", name);
  hw_json_set_boolean (job->result, "deleted", hw_result_count_affected (deleted) > 0);
  add_handle (job, "schema-snapshot", sandbox, name);
  return job_succeed (job,
                      hw_result_count_affected (deleted) > 0 ? "Deleted the schema snapshot %s."
                                                             : "There was no schema snapshot %s.",
                      name);
}
