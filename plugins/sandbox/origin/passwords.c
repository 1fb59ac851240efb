/* A connection string lets its holder in without a call. So while one is out for a copy of a
 * project, the host keeps asking whether a call would be admitted, and ends it when none would. */
#include "origin.h"

#include <glib/gi18n-lib.h>

#define WATCHING_SECONDS 1
/* For those that another process has handed out. */
#define IDLE_SECONDS 60
/* A round that takes long is followed by a pause that many times as long. */
#define PAUSE_FACTOR 10

gboolean
note_handing_out (const Job *job, const Sandbox *sandbox, GError **error)
{
  g_autoptr (HwConnection) control = NULL;
  g_autoptr (HwResult) noted = NULL;

  if (hw_json_length (sandbox->origin->projects) == 0)
    return TRUE;
  control = control_database_open (sandbox->profile, job->cancellable, error);
  if (control == NULL)
    return FALSE;
  noted =
      hw_connection_write (control, "UPDATE howdah.sandboxes SET handed_out = true WHERE id = $1",
                           HW_PARAMETERS (sandbox->id), error);
  g_atomic_int_set (&job->state->handed_out, TRUE);
  return noted != NULL;
}

static gboolean
store_password (HwConnection *control, const Sandbox *sandbox, GError **error)
{
  g_autofree char *password = hw_password_new ();
  g_autofree char *sealed = hw_host_seal (sandbox->profile->state->host, password, error);
  g_autofree char *verifier =
      sealed != NULL ? hw_connection_hash_password (control, sandbox->role, password, error) : NULL;

  if (verifier == NULL || !hw_connection_begin (control, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER ROLE %I PASSWORD %L", sandbox->role, verifier))
    return FALSE;
  if (!hw_connection_execute (
          control, error,
          "UPDATE howdah.sandboxes SET sealed_password = %V, handed_out = false WHERE id = %V",
          sealed, sandbox->id))
    return FALSE;
  return hw_connection_commit (control, error);
}

static gboolean
replace_password (const Job *job, const Sandbox *sandbox, GError **error)
{
  g_autoptr (HwConnection) control =
      control_database_open (sandbox->profile, job->cancellable, error);

  if (control == NULL)
    return FALSE;
  /* A session may hold a lock on its role, and another may begin before the commit. */
  if (!end_sessions (control, sandbox->role, error))
    return FALSE;
  if (!store_password (control, sandbox, error))
    return FALSE;
  return end_sessions (control, sandbox->role, error);
}

/* Deployments can share a server for sandboxes, and each knows only its own projects. */
static gboolean
is_ours (const Sandbox *sandbox)
{
  g_autofree char *password = sandbox_dup_password (sandbox, NULL);

  return password != NULL && hw_json_get_boolean (sandbox->record, "has_role");
}

static gboolean
is_tended (const Job *job, const Origin *origin)
{
  for (guint i = 0; i < hw_json_length (origin->projects); i++) {
    const char *id = hw_json_key_at (origin->projects, i);
    g_autoptr (HwProject) project = NULL;

    if (!hw_host_tends_project (job->state->host, id))
      return FALSE;
    if (!origin->unrecorded)
      continue;
    project = hw_host_find_project (job->state->host, id, job->cancellable, NULL);
    if (project == NULL)
      return FALSE;
  }
  return hw_json_length (origin->projects) > 0;
}

/* Sets @watching if the password stays out, and is this process's to watch. */
static gboolean
review (const Job *job, Profile *profile, const char *id, gboolean *watching, GError **error)
{
  g_autoptr (HwJson) records = find_records (job, profile, (Filter){ id, .limit = 1 }, error);
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (GError) failure = NULL;
  Job makers = *job;

  if (hw_json_length (records) == 0)
    return records != NULL;
  sandbox = sandbox_new (profile, hw_json_copy (hw_json_at (records, 0)));
  if (!is_ours (sandbox))
    return TRUE;
  if (!sandbox_read_origin (sandbox, job, error))
    return FALSE;
  if (!is_tended (job, sandbox->origin))
    return TRUE;

  makers.caller = hw_json_get_string (sandbox->record, "caller");
  if (origin_admit (&makers, sandbox->origin, sandbox, &failure)) {
    *watching = TRUE;
    return TRUE;
  }
  if (!hw_error_is (failure, CODE_DENIED)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (!replace_password (job, sandbox, error))
    return FALSE;
  g_message (_ ("the sandbox %s has a new password: %s"), sandbox->database, failure->message);
  return TRUE;
}

static void
log_failure (const Job *job, const char *subject, const GError *failure)
{
  if (!g_cancellable_is_cancelled (job->cancellable) && !job->state->watch_failed)
    g_message (_ ("the connection strings of %s could not be checked: %s"), subject,
               failure->message);
}

static HwResult *
list_handed_out (const Job *job, Profile *profile, GError **error)
{
  g_autoptr (HwConnection) control = NULL;

  if (!control_database_open_existing (profile, job->cancellable, &control, error)
      || control == NULL)
    return NULL;
  return hw_connection_query (control,
                              hw_plugin_get_sql (job->state->plugin, "list-handed-out.sql"),
                              HW_PARAMETERS (profile->name), error);
}

/* Returns FALSE if anything failed. */
static gboolean
review_profile (const Job *job, Profile *profile, gboolean *watching)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) ids = list_handed_out (job, profile, &failure);
  gboolean succeeded = failure == NULL;

  if (!succeeded)
    log_failure (job, profile->name, failure);
  for (guint i = 0; ids != NULL && i < hw_result_count_rows (ids); i++) {
    const char *id = hw_result_get_text_at (ids, i, 0);

    if (review (job, profile, id, watching, &failure))
      continue;
    log_failure (job, id, failure);
    g_clear_error (&failure);
    succeeded = FALSE;
    *watching = TRUE;
  }
  return succeeded;
}

void
withdraw_passwords (Job *job)
{
  State *state = job->state;
  gint64 began = g_get_monotonic_time (), ended;
  gboolean has_new_password = g_atomic_int_compare_and_exchange (&state->handed_out, TRUE, FALSE);
  gboolean watching = FALSE, succeeded = TRUE;
  g_autoptr (GPtrArray) profiles = NULL;

  if (!has_new_password && began < state->next_watch)
    return;
  profiles = list_running_profiles (state);
  for (guint i = 0; i < profiles->len; i++)
    succeeded &= review_profile (job, profiles->pdata[i], &watching);
  state->watch_failed = !succeeded;
  ended = g_get_monotonic_time ();
  state->next_watch =
      MAX (began + (watching ? WATCHING_SECONDS : IDLE_SECONDS) * G_TIME_SPAN_SECOND,
           ended + PAUSE_FACTOR * (ended - began));
}
