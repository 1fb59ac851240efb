/* clone_database. */
#include "copy.h"
#include "tools.h"

#define DEFAULT_SECONDS 240
#define PREVIEW_MILLISECONDS 30000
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
  g_autoptr (HwConnection) control = control_database_open (job->profile, job->cancellable, error);
  guint from = (guint) hw_result_get_integer (source->facts, 0, "major"),
        to = profile_get_major (job->profile);
  char *bindir = NULL;

  if (control == NULL)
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

static void
add_options (HwProgram *program, const char *option, const HwJson *values)
{
  for (guint i = 0; i < hw_json_length (values); i++)
    hw_program_add (program, option, hw_json_string_at (values, i), NULL);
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
  /* The plan has named the tables in which this leaves rows out. */
  hw_program_add (program, "--enable-row-security", NULL);
  /* A large object belongs to no column, so no mask could cover it. */
  if (clone->transfer.hides_messages)
    hw_program_add (program, "--no-blobs", NULL);
  add_options (program, "--exclude-schema", source->hidden_schemas);
  add_options (program, "--exclude-table", hw_json_get (source->plan, "absent"));
  add_options (program, "--exclude-table-data", hw_json_get (source->plan, "unset"));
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

  if (connection == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (tables); i++)
    if (hw_json_get_boolean (hw_json_at (tables, i), "excluded")
        && !hw_connection_execute_alone (connection, error, "DROP TABLE IF EXISTS %S CASCADE",
                                         hw_json_get_string (hw_json_at (tables, i), "sql")))
      return FALSE;
  if (clone->schema_only)
    return TRUE;
  return hw_connection_execute_alone (connection, error, "ANALYZE");
}

/* The sandbox's role stands in for the source's, so it must see the rows that that one saw. */
static gboolean
lift_forced_security (const Clone *clone, GError **error)
{
  const HwJson *tables = hw_json_get (clone->source->plan, "bypassed");
  g_autoptr (HwConnection) connection = NULL;
  g_autofree char *names = NULL;

  if (hw_json_length (tables) == 0)
    return TRUE;
  connection = sandbox_connect (clone->sandbox, clone->transfer.job->cancellable, error);
  if (connection == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (tables); i++)
    if (!hw_connection_execute_alone (connection, error,
                                      "ALTER TABLE %S NO FORCE ROW LEVEL SECURITY",
                                      hw_json_string_at (tables, i)))
      return FALSE;
  names = join_first_names (tables, MAX_NAMED);
  job_warn (clone->transfer.job,
            "The source's role bypasses row security, so it is not forced on the sandbox's in %s.",
            names);
  return TRUE;
}

static gboolean
has_tables_to_fill (const HwJson *tables)
{
  for (guint i = 0; i < hw_json_length (tables); i++)
    if (hw_json_length (hw_json_get (hw_json_at (tables, i), "columns")) > 0)
      return TRUE;
  return FALSE;
}

static gboolean
transfer (Clone *clone, Source *source, const HwJson *extensions, const HwJson *skipped,
          GError **error)
{
  RestorePlan plan = { extensions, skipped, hw_json_get (source->plan, "omitted"),
                       .from_project = source->project != NULL, .data = clone };

  if (!clone->schema_only && has_tables_to_fill (hw_json_get (source->plan, "tables")))
    plan.before_data = fill_masked_tables;
  if (!dump (clone, error))
    return FALSE;
  /* An open snapshot holds back the source's vacuum. */
  if (plan.before_data == NULL)
    g_clear_pointer (&source->connection, hw_connection_release);
  if (!restore_dump (&clone->transfer, clone->sandbox, &plan, error))
    return FALSE;
  if (!lift_forced_security (clone, error))
    return FALSE;
  return drop_excluded (clone, error);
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

static HwJson *
read_skipped_extensions (const Job *job, GError **error)
{
  HwJson *skipped = read_extension_names (job, "excludeSourceExtensions", error);

  if (skipped != NULL && !hw_json_contains (skipped, ALWAYS_SKIPPED))
    hw_json_append_string (skipped, ALWAYS_SKIPPED);
  return skipped;
}

/* Unless the caller has chosen, the job's profile becomes one of the source's major version. */
static gboolean
choose_target_profile (Job *job, const Source *source, const HwJson *skipped, gboolean same_version,
                       GError **error)
{
  g_autoptr (GError) failure = NULL;
  Profile *matching;

  if (names_profile (job))
    return TRUE;
  matching = find_matching_profile (job, source, skipped, TRUE, &failure);
  if (matching != NULL) {
    source->origin->diverted = matching != job->profile;
    job->profile = matching;
    return TRUE;
  }
  if (same_version) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  job_warn (job, "It could not have the source's version: %s. %s", failure->message,
            hw_error_get_hint (failure));
  return TRUE;
}

/* Masks, grants and policies do not keep to the snapshot, and may have changed during the copy. */
static gboolean
admit_again (const Job *job, const Sandbox *sandbox, GError **error)
{
  if (origin_admit (job, sandbox->origin, sandbox, error))
    return TRUE;
  g_prefix_error (error, "the clone was given up: ");
  hw_error_set_hint (error, "The project changed meanwhile. Call again.");
  return FALSE;
}

static void
show_clone (Job *job, const Clone *clone, const HwJson *extensions, const HwJson *skipped)
{
  const Source *source = clone->source;
  guint major = (guint) hw_result_get_integer (source->facts, 0, "major");

  hw_json_set_copy (job->result, "installedExtensions", extensions);
  hw_json_set_string (job->result, "source", source->project != NULL ? "project" : "external");
  hw_json_set_boolean (job->result, "schemaOnly", clone->schema_only);
  hw_json_set_integer (job->result, "sourceSizeBytes",
                       hw_result_get_integer (source->facts, 0, "bytes"));
  set_major (job->result, "sourcePostgresVersion", major);
  hw_json_set_copy (job->result, "excludedSourceExtensions", skipped);
  show_gaps (source->origin->gaps, job->result);
  warn_of_gaps (job, source->origin->gaps);
  if (major != profile_get_major (job->profile))
    job_warn (
        job,
        "The clone is on PostgreSQL %u and its source on %u, so what works here may fail there.",
        profile_get_major (job->profile), major);
}

static Sandbox *
fill_sandbox (Job *job, Source *source, const HwJson *skipped, gint64 deadline, GError **error)
{
  g_autoptr (HwJson) extensions = read_wanted_extensions (job, error);
  g_autofree char *bindir = extensions != NULL ? choose_programs (job, source, error) : NULL;
  g_autoptr (TemporaryFile) file =
      bindir != NULL ? temporary_file_new (job->state, NULL, error) : NULL;
  g_autoptr (Sandbox) sandbox =
      file != NULL ? sandbox_begin (job, job->profile, NULL, error) : NULL;
  Clone clone;

  if (sandbox == NULL)
    return NULL;
  sandbox_set_origin (sandbox, source->origin);
  clone = (Clone){
    .transfer = { job, bindir, file->path, deadline, CODE_OTHER,
                  .hides_messages = source->has_masks },
    .source = source,
    .sandbox = sandbox,
    .schema_only = hw_json_get_boolean (job->arguments, "schemaOnly"),
  };
  if (!sandbox_make_database (sandbox, NULL, job->cancellable, error))
    return NULL;
  if (!transfer (&clone, source, extensions, skipped, error))
    return NULL;
  g_clear_pointer (&source->connection, hw_connection_release);
  if (!admit_again (job, sandbox, error) || !sandbox_show_new (sandbox, job->result, error))
    return NULL;
  show_clone (job, &clone, extensions, skipped);
  return g_steal_pointer (&sandbox);
}

Sandbox *
make_clone (Job *job, CloneOptions options, GError **error)
{
  gint64 seconds = job_get_seconds (job, DEFAULT_SECONDS), deadline = deadline_after (seconds);
  g_autoptr (HwJson) skipped = NULL;
  g_auto (Source) source = { 0 };
  Sandbox *sandbox;

  if (resolve_profile (job, error) == NULL)
    return NULL;
  skipped = read_skipped_extensions (job, error);
  if (skipped == NULL)
    return NULL;
  if (!source_open (&source, job, options.project, (guint) seconds * 1000, error))
    return NULL;
  if (!source_check_policies (&source, error))
    return NULL;
  if (!choose_target_profile (job, &source, skipped, options.same_version, error))
    return NULL;
  sandbox = fill_sandbox (job, &source, skipped, deadline, error);
  if (hw_error_is (*error, "command_timeout"))
    explain_timeout (job, &source, seconds, error);
  return sandbox;
}

HwJson *
preview_clone (Job *job, CloneOptions options, GError **error)
{
  g_autoptr (HwJson) skipped = read_skipped_extensions (job, error);
  g_auto (Source) source = { 0 };
  g_autofree char *caveat = NULL;
  HwJson *preview;

  if (skipped == NULL || !source_open (&source, job, options.project, PREVIEW_MILLISECONDS, error))
    return NULL;
  if (options.same_version && find_matching_profile (job, &source, skipped, FALSE, error) == NULL)
    return NULL;
  caveat = describe_gaps (source.origin->gaps);
  preview = hw_json_new_object ();
  hw_json_set_integer (preview, "postgres_version",
                       hw_result_get_integer (source.facts, 0, "major"));
  hw_json_set_integer (preview, "size_bytes", hw_result_get_integer (source.facts, 0, "bytes"));
  show_gaps (source.origin->gaps, preview);
  hw_json_set_string (preview, "caveat", caveat);
  return preview;
}

gboolean
clone_database (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = make_clone (job, (CloneOptions){ 0 }, error);

  if (sandbox == NULL || !sandbox_finish (sandbox, NULL, error))
    return FALSE;
  return job_succeed (job, "Cloned %s into the sandbox %s.",
                      hw_json_length (sandbox->origin->gaps) > 0 ? "part of the source"
                                                                 : "the source",
                      sandbox->database);
}
