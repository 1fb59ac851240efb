/* clone_database. */
#include "copy.h"
#include "tools.h"

#define DEFAULT_SECONDS 240
/* It describes the source's server, and a sandbox's has seldom loaded it. */
#define ALWAYS_SKIPPED "pg_stat_statements"

typedef struct {
  Transfer transfer;
  const Source *source;
  const Sandbox *sandbox;
  gboolean schema_only;
} Clone;

static char *
choose_programs (Job *job, const Source *source, GError **error)
{
  g_autoptr (HwConnection) ledger = ledger_open (job->profile, job->cancellable, error);
  guint from = (guint) hw_result_get_integer (source->facts, 0, "major"),
        to = profile_get_major (job->profile);
  char *bindir = NULL;

  if (ledger == NULL)
    return NULL;
  if (from <= to) {
    bindir = choose_bindir (job->state, from, to, error);
  } else {
    hw_fail (error, "restore_incompatible", NULL,
             "the source has PostgreSQL %u, which is newer than the profile's %u", from, to);
    hw_error_set_hint (error, "Clone with postgresVersion \"%u\" or later.", from);
  }
  if (bindir == NULL) {
    hw_error_set_detail (error, "sourceVersion", hw_json_new_string (HW_DIGITS (from)));
    hw_error_set_detail (error, "targetVersion", hw_json_new_string (HW_DIGITS (to)));
  }
  return bindir;
}

static gboolean
dump (const Clone *clone, GError **error)
{
  const Source *source = clone->source;
  const HwJson *tables = hw_json_get (source->plan, "tables");
  g_autoptr (HwProgram) program = new_dump (&clone->transfer, source->url, error);

  if (program == NULL)
    return FALSE;
  /* The file is read once, at once. */
  hw_program_add (program, "--compress=0", "--snapshot",
                  hw_result_get_text (source->facts, 0, "snapshot"), NULL);
  if (clone->schema_only)
    hw_program_add (program, "--schema-only", NULL);
  /* A clone gets the rows that the project's tools would show. */
  if (source->project != NULL)
    hw_program_add (program, "--enable-row-security", NULL);
  /* A large object belongs to no column, so no mask could cover it. */
  if (clone->transfer.discreet)
    hw_program_add (program, "--no-blobs", NULL);
  for (guint i = 0; i < hw_json_length (source->hidden_schemas); i++)
    hw_program_add (program, "--exclude-schema", hw_json_string_at (source->hidden_schemas, i),
                    NULL);
  for (guint i = 0; i < hw_json_length (tables); i++)
    hw_program_add (program, "--exclude-table-data",
                    hw_json_get_string (hw_json_at (tables, i), "sql"), NULL);
  return run_program (&clone->transfer, program, error);
}

static gboolean
fill_masked_tables (gpointer data, GError **error)
{
  const Clone *clone = data;

  return copy_masked_tables (clone->source, clone->sandbox, clone->transfer.job->cancellable,
                             error);
}

/* They were restored empty, so that PostgreSQL itself finds what depends on them. */
static gboolean
drop_excluded (const Clone *clone, GError **error)
{
  const HwJson *tables = hw_json_get (clone->source->plan, "tables");
  g_autoptr (HwConnection) connection =
      sandbox_connect (clone->sandbox, clone->transfer.job->cancellable, error);

  for (guint i = 0; connection != NULL && i < hw_json_length (tables); i++)
    if (hw_json_get_boolean (hw_json_at (tables, i), "excluded")
        && !hw_connection_execute_alone (connection, error, "DROP TABLE IF EXISTS %S CASCADE",
                                         hw_json_get_string (hw_json_at (tables, i), "sql")))
      return FALSE;
  return connection != NULL
         && (clone->schema_only || hw_connection_execute_alone (connection, error, "ANALYZE"));
}

/* Returns whether any table has masked columns. */
static gboolean
warn_of_masks (Job *job, const HwJson *tables)
{
  g_autoptr (HwJson) thinned = hw_json_new_array (), emptied = hw_json_new_array ();
  g_autofree char *thinned_names = NULL, *emptied_names = NULL;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);

    if (!hw_json_get_boolean (table, "excluded"))
      hw_json_append_string (hw_json_length (hw_json_get (table, "columns")) > 0 ? thinned
                                                                                 : emptied,
                             hw_json_get_string (table, "sql"));
  }
  if (hw_json_length (thinned) > 0)
    job_warn (job, "Masked columns are NULL, and may be, in %s.",
              thinned_names = join_names (thinned));
  if (hw_json_length (emptied) > 0)
    job_warn (job, "A mask keeps all rows out of %s; foreign keys to those are gone.",
              emptied_names = join_names (emptied));
  return hw_json_length (thinned) > 0;
}

static gboolean
transfer (Clone *clone, Source *source, const HwJson *extensions, const HwJson *skipped,
          GError **error)
{
  Job *job = clone->transfer.job;
  RestorePlan plan = { extensions, skipped, hw_json_get (source->plan, "omitted"),
                       .from_project = source->project != NULL, .data = clone };

  if (!clone->schema_only && warn_of_masks (job, hw_json_get (source->plan, "tables")))
    plan.before_data = fill_masked_tables;
  if (!dump (clone, error))
    return FALSE;
  /* An open snapshot holds back the source's vacuum. */
  if (plan.before_data == NULL)
    g_clear_pointer (&source->connection, hw_connection_release);
  return restore_dump (&clone->transfer, clone->sandbox, &plan, error)
         && drop_excluded (clone, error);
}

static void
explain_timeout (Job *job, const Source *source, gint64 seconds, GError **error)
{
  HwJson *handle = job_add_handle (job, "clone-timeout");

  hw_json_set_integer (handle, "timeoutSeconds", seconds);
  hw_json_set_integer (handle, "sourceSizeBytes",
                       hw_result_get_integer (source->facts, 0, "bytes"));
  hw_error_set_hint (error, "Raise timeoutSeconds, up to %d, or use schemaOnly or excludeTables.",
                     MAX_TIMEOUT_SECONDS);
}

Sandbox *
make_clone (Job *job, const HwProject *project, GError **error)
{
  gint64 seconds = job_get_seconds (job, DEFAULT_SECONDS);
  g_autoptr (HwJson) extensions = NULL, skipped = NULL;
  g_auto (Source) source = { 0 };
  g_autofree char *bindir = NULL;
  g_autoptr (Draft) file = NULL;
  g_autoptr (Sandbox) sandbox = NULL;
  Clone clone = { .transfer = { job, .deadline = deadline_after (seconds),
                                .failure_code = CODE_OTHER },
                  .source = &source,
                  .schema_only = hw_json_get_boolean (job->arguments, "schemaOnly") };

  if (resolve_profile (job, error) == NULL
      || (extensions = read_wanted_extensions (job, error)) == NULL
      || (skipped = read_extension_names (job, "excludeSourceExtensions", error)) == NULL
      || !source_open (&source, job, project, (guint) seconds * 1000, error)
      || (bindir = choose_programs (job, &source, error)) == NULL
      || (file = draft_new (job->state, NULL, error)) == NULL
      || (sandbox = sandbox_begin (job, job->profile, NULL, error)) == NULL)
    return NULL;
  if (!hw_json_contains (skipped, ALWAYS_SKIPPED))
    hw_json_append_string (skipped, ALWAYS_SKIPPED);
  clone.sandbox = sandbox;
  clone.transfer.bindir = bindir;
  clone.transfer.path = file->path;
  clone.transfer.discreet = source.project != NULL && hw_project_has_masks (source.project);
  if (!sandbox_make_database (sandbox, NULL, job->cancellable, error)
      || !transfer (&clone, &source, extensions, skipped, error)
      || !sandbox_show_new (sandbox, job->result, error)) {
    if (hw_error_is (*error, "command_timeout"))
      explain_timeout (job, &source, seconds, error);
    return NULL;
  }
  hw_json_set_copy (job->result, "installedExtensions", extensions);
  hw_json_set_string (job->result, "source", source.project != NULL ? "project" : "external");
  hw_json_set_boolean (job->result, "schemaOnly", clone.schema_only);
  hw_json_set_integer (job->result, "sourceSizeBytes",
                       hw_result_get_integer (source.facts, 0, "bytes"));
  hw_json_set_copy (job->result, "excludedSourceExtensions", skipped);
  return g_steal_pointer (&sandbox);
}

gboolean
clone_database (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = make_clone (job, NULL, error);

  return sandbox != NULL && sandbox_finish (sandbox, NULL, error)
         && job_succeed (job, "Cloned the source into the sandbox %s.", sandbox->database);
}
