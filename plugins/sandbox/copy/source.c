/* The source of a clone: whether the caller may read it, and what must stay behind. */
#include "copy.h"

/* Howdah's own state in a project, which also holds copies of rows. */
#define PROJECT_SCHEMAS "howdah, polygres_embeddings"
/* The keywords that name no file of this machine, and no second address. */
#define REMOTE_KEYWORDS                                                                            \
  "host, port, user, dbname, sslmode, channel_binding, connect_timeout, application_name, options"
/* libpq takes a path under a file for one that is simply absent. */
#define NO_FILE "/dev/null/none"

void
source_clear (Source *source)
{
  hw_result_free (source->facts);
  hw_connection_release (source->connection);
  hw_project_unref (source->project);
  hw_json_free (source->plan);
  hw_json_free (source->hidden_schemas);
  g_clear_pointer (&source->origin, origin_free);
  g_free (source->url);
}

static gboolean
is_allowed_host (const State *state, const char *host, const char *port)
{
  g_autofree char *address =
      g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%s" : "%s:%s", host, port);

  for (guint i = 0; strpbrk (host, ",/@") == NULL && i < hw_json_length (state->source_hosts);
       i++) {
    const char *allowed = hw_json_string_at (state->source_hosts, i);

    if (g_ascii_strcasecmp (allowed, host) == 0 || g_ascii_strcasecmp (allowed, address) == 0)
      return TRUE;
  }
  return FALSE;
}

/* It is written anew from the parts that were checked, and with nothing for which libpq would fall
 * back on this machine's credentials. */
static char *
confine_url (const State *state, const char *given, const HwJson *parts, GError **error)
{
  g_autoptr (HwJson) keywords = hw_split_items (REMOTE_KEYWORDS);
  g_autofree char *password = NULL, *url = hw_url_split (given, &password, NULL);
  const char *port = hw_json_get_string (parts, "port") ?: "5432";

  if (!is_allowed_host (state, hw_json_get_string (parts, "host"), port)) {
    hw_fail (error, "permission_denied",
             "Use sourceProjectId, or have the operator add it to [sandbox] source_hosts.",
             "sourceDatabaseUrl names a host that may not be cloned from");
    return NULL;
  }
  if (*(password ?: "") == '\0' || hw_json_get (parts, "user") == NULL) {
    hw_fail (error, "permission_denied", "Put them in it.",
             "over HTTP, sourceDatabaseUrl must have a user and a password");
    return NULL;
  }
  g_free (url);
  url = hw_url_change (NULL, NULL, "port", port, "password", password, "passfile", NO_FILE,
                       "sslcert", NO_FILE, "gssencmode", "disable", NULL);
  for (guint i = 0; i < hw_json_length (parts); i++) {
    g_autofree char *before = g_steal_pointer (&url);

    if (!hw_json_contains (keywords, hw_json_key_at (parts, i))) {
      hw_fail (error, "permission_denied", "Leave it out.",
               "over HTTP, sourceDatabaseUrl may not set %s", hw_json_key_at (parts, i));
      return NULL;
    }
    url =
        hw_url_change (before, NULL, hw_json_key_at (parts, i), hw_json_string_at (parts, i), NULL);
  }
  return g_steal_pointer (&url);
}

static gboolean
connect_by_url (Source *source, const Job *job, const char *given, GError **error)
{
  g_autoptr (HwJson) parts = hw_url_describe (given, error);

  if (parts == NULL)
    return FALSE;
  if (hw_json_get (parts, "host") == NULL)
    return hw_fail (error, "invalid_arguments",
                    "Use postgresql://USER:PASSWORD@HOST:PORT/DATABASE.",
                    "sourceDatabaseUrl names no host");
  source->url =
      job->caller != NULL ? confine_url (job->state, given, parts, error) : g_strdup (given);
  if (source->url == NULL)
    return FALSE;
  source->connection = hw_connection_open (source->url, job->cancellable, error);
  if (source->connection == NULL) {
    hw_error_set_hint (error, "Check sourceDatabaseUrl, and that this machine can reach it.");
    return FALSE;
  }
  return TRUE;
}

static Origin *
new_origin_of (const HwProject *project)
{
  g_autofree char *masks = hw_project_record_masks (project);
  Origin *origin = origin_new ();

  hw_json_set_string (origin->projects, hw_project_get_id (project), masks);
  origin->unrecorded = hw_project_get_created_at (project) == NULL;
  return origin;
}

static gboolean
connect_to_project (Source *source, const Job *job, const char *id, GError **error)
{
  HwProjectState state;

  if (source->project == NULL) {
    if (!hw_call_require_scope (job->call, SOURCE_SCOPE, error))
      return FALSE;
    source->project = hw_call_find_project (job->call, id, error);
  }
  if (source->project == NULL) {
    if (hw_error_is (*error, "PROJECT_NOT_FOUND"))
      hw_error_set_code (error, "database_not_found");
    return FALSE;
  }
  state = hw_project_get_state (source->project);
  if (state != HW_PROJECT_READY && state != HW_PROJECT_READ_ONLY)
    return hw_fail (error, CODE_OTHER, "Call get_project_status.",
                    "the project cannot be read, since its status is %s",
                    hw_project_get_status (source->project));
  source->origin = new_origin_of (source->project);
  source->has_masks = hw_project_has_masks (source->project);
  source->url = hw_project_dup_url (source->project, error);
  if (source->url == NULL)
    return FALSE;
  source->connection = hw_project_connect (source->project, job->cancellable, error);
  return source->connection != NULL;
}

static gboolean
make_plan (Source *source, const Job *job, GError **error)
{
  const HwJson *excluded = hw_json_get (job->arguments, "excludeTables");
  g_autoptr (HwJson) masks = source->project != NULL
                                 ? hw_masks_list (source->connection, NULL, error)
                                 : hw_json_new_array ();
  g_autofree char *tables_text =
      excluded != NULL ? hw_json_to_string (excluded, HW_JSON_COMPACT) : g_strdup ("[]");
  g_autofree char *masks_text = hw_json_to_string (masks, HW_JSON_COMPACT);
  g_autofree char *schemas_text = hw_json_to_string (source->hidden_schemas, HW_JSON_COMPACT);
  g_autofree char *sql =
      g_strconcat (hw_plugin_get_sql (job->state->plugin, "readable.sql"),
                   hw_plugin_get_sql (job->state->plugin, "plan-clone.sql"), NULL);
  const char *with_rows = hw_json_get_boolean (job->arguments, "schemaOnly") ? "false" : "true";
  g_autoptr (HwResult) row = NULL;
  const char *unknown;

  if (masks == NULL)
    return FALSE;
  row = hw_connection_query (source->connection, sql,
                             HW_PARAMETERS (tables_text, masks_text, schemas_text, with_rows,
                                            source->has_masks ? "true" : "false"),
                             error);
  if (row == NULL)
    return FALSE;
  source->plan = hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, error);
  if (source->plan == NULL)
    return FALSE;
  /* A table that was meant to stay behind must not be copied for a slip of the pen. */
  unknown = hw_json_get_string (source->plan, "unknown");
  if (unknown != NULL)
    return hw_fail (error, "undefined_table",
                    "Give each as \"name\" or \"schema.name\", in its exact case.",
                    "excludeTables has %.200s, which is no table of the source", unknown);
  return TRUE;
}

/* A URL may be that of a sandbox, whose clone is then a copy of whatever that is a copy of. */
static gboolean
trace_origin (Source *source, const Job *job, GError **error)
{
  const HwJson *gaps = hw_json_get (source->plan, "gaps");
  const HwJson *contents = hw_json_get (source->plan, "contents");
  gboolean schema_only = hw_json_get_boolean (job->arguments, "schemaOnly");
  Origin *origin;

  if (source->project == NULL
      && !find_origin_of (job, hw_result_get_text (source->facts, 0, "name"), &source->origin,
                          error))
    return FALSE;
  if (source->origin == NULL)
    source->origin = origin_new ();
  origin = source->origin;
  origin->rowless |= schema_only;
  origin->diverted = FALSE;
  for (guint i = 0; source->project != NULL && i < hw_json_length (contents); i++)
    hw_json_append (origin->contents, hw_json_copy (hw_json_at (contents, i)));
  for (guint i = 0; i < hw_json_length (gaps); i++)
    hw_json_append (origin->gaps, hw_json_copy (hw_json_at (gaps, i)));
  return TRUE;
}

static gboolean
try_policies (const Source *source, const HwJson *gap, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hw_connection_execute (source->connection, &failure, "SELECT FROM %S LIMIT 1",
                             hw_json_get_string (gap, "sql")))
    return TRUE;
  /* A setting that is missing, one that is of no use, or a function that raises an exception. */
  if (!hw_error_has_sqlstate (failure, "42704") && !hw_error_has_sqlstate (failure, "22")
      && !hw_error_has_sqlstate (failure, "P0")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  return hw_fail (error, CODE_OTHER,
                  "Give the source's role the settings that the policy reads, with ALTER ROLE ... "
                  "SET. clone_database can also leave the table out, with excludeTables.",
                  "a row security policy of %s fails for the source's role: %s",
                  hw_json_get_string (gap, "table"),
                  source->has_masks ? "the cause is withheld, since it may quote masked values"
                                    : failure->message);
}

gboolean
source_check_policies (const Source *source, GError **error)
{
  const HwJson *gaps = hw_json_get (source->plan, "gaps");

  for (guint i = 0; i < hw_json_length (gaps); i++) {
    const HwJson *gap = hw_json_at (gaps, i);

    if (hw_json_has_string (gap, "reason", "row_security") && !try_policies (source, gap, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
source_open (Source *source, Job *job, const HwProject *project, guint milliseconds, GError **error)
{
  const char *id = project != NULL ? hw_project_get_id (project)
                                   : job_get_text (job, "sourceProjectId"),
             *url = job_get_text (job, "sourceDatabaseUrl");

  if ((id == NULL) == (url == NULL))
    return hw_fail (error, "invalid_arguments", "Give either sourceProjectId or sourceDatabaseUrl.",
                    "there must be exactly one source");
  source->project = project != NULL ? hw_project_ref (project) : NULL;
  source->hidden_schemas = hw_split_items (id != NULL ? PROJECT_SCHEMAS : NULL);
  if (!(id != NULL ? connect_to_project (source, job, id, error)
                   : connect_by_url (source, job, url, error)))
    return FALSE;
  hw_connection_set_timeouts (source->connection, milliseconds, 0);
  /* The masks are resolved in the snapshot, so that no table can slip in between. */
  if (!hw_connection_begin (source->connection, HW_ACCESS_SNAPSHOT, error))
    return FALSE;
  if (!hw_connection_execute (source->connection, error, "SET LOCAL jit = off"))
    return FALSE;
  source->facts = hw_connection_query (source->connection,
                                       hw_plugin_get_sql (job->state->plugin, "inspect-source.sql"),
                                       HW_NO_PARAMETERS, error);
  if (source->facts == NULL || !make_plan (source, job, error))
    return FALSE;
  if (!trace_origin (source, job, error))
    return FALSE;
  if (hw_json_get_boolean (job->arguments, "acceptPartial"))
    return TRUE;
  return refuse_gaps (hw_json_get (source->plan, "gaps"), error);
}
