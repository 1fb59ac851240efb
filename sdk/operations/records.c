/* Reads the records of operations, and describes them as JSON. */
#include "internal.h"

#define DEFAULT_LIMIT 50

static HwJson *
parse_document (const HwJson *row, const char *column)
{
  const char *text = hw_json_get_string (row, column);

  if (text == NULL)
    return NULL;
  return hw_json_parse (text, -1, NULL) ?: hw_json_new_object ();
}

HwOperationRecord *
hw_record_read (const HwResult *rows, guint index)
{
  HwJson *row = hw_result_get_object (rows, index);
  gboolean has_total = hw_json_get (row, "total_units") != NULL;
  const HwOperationRecord record = {
    .row = row,
    .id = hw_json_get_string (row, "id"),
    .project_id = hw_json_get_string (row, "project_id"),
    .family = hw_json_get_string (row, "operation_kind"),
    .kind = hw_json_get_string (row, "kind"),
    .subject = hw_json_get_string (row, "subject"),
    .stage = hw_json_get_string (row, "stage"),
    .state = hw_operation_state_parse (hw_json_get_string (row, "status")),
    .processed = hw_result_get_integer (rows, index, "processed_units"),
    .total = has_total ? hw_result_get_integer (rows, index, "total_units") : -1,
    .attempts = hw_json_get_integer (row, "attempts"),
    .retries = hw_json_get_integer (row, "retries"),
    .details = parse_document (row, "details"),
    .result = parse_document (row, "result"),
    .error = parse_document (row, "error"),
    .retry_of = hw_json_get_string (row, "retry_of"),
    .retry_until = hw_json_get_string (row, "retry_until"),
    .created_at = hw_json_get_string (row, "created_at"),
    .started_at = hw_json_get_string (row, "started_at"),
    .finished_at = hw_json_get_string (row, "finished_at"),
    .updated_at = hw_json_get_string (row, "updated_at"),
    .committing = hw_json_get_boolean (row, "committing"),
    .unattended = hw_json_get_boolean (row, "unattended"),
    .retried_as = hw_json_get_string (row, "retried_as"),
    .too_late_to_retry = hw_json_get_boolean (row, "too_late"),
  };

  return g_memdup2 (&record, sizeof record);
}

void
hw_record_free (HwOperationRecord *record)
{
  hw_json_free (record->details);
  hw_json_free (record->result);
  hw_json_free (record->error);
  hw_json_free (record->row);
  g_free (record);
}

HwJson *
hw_record_describe (const HwOperationRecord *record)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "id", record->id);
  hw_json_set_string (description, "project_id", record->project_id);
  hw_json_set_string (description, "operation_kind", record->family);
  hw_json_set_string (description, "kind", record->kind);
  hw_json_set_string (description, "subject", record->subject);
  hw_json_set_string (description, "status", hw_operation_state_get_name (record->state));
  hw_json_set_string (description, "stage", record->stage);
  hw_json_set_string (description, "retry_of", record->retry_of);
  hw_json_set_integer (description, "processed_units", record->processed);
  if (record->total >= 0)
    hw_json_set_integer (description, "total_units", record->total);
  hw_json_set_integer (description, "attempts", record->attempts);
  hw_json_set_copy (description, "details", record->details);
  hw_json_set_copy (description, "result", record->result);
  hw_json_set_copy (description, "error", record->error);
  hw_json_set_string (description, "retry_until", record->retry_until);
  hw_json_set_string (description, "created_at", record->created_at);
  hw_json_set_string (description, "started_at", record->started_at);
  hw_json_set_string (description, "finished_at", record->finished_at);
  hw_json_set_string (description, "updated_at", record->updated_at);
  if (record->unattended)
    hw_json_set_boolean (description, "unattended", TRUE);
  hw_json_set_string (description, "withheld", record->withheld);
  return description;
}

gboolean
hw_operation_fail_cancelled (GError **error)
{
  return hw_fail (error, HW_CODE_OPERATION_CANCELLED, "Start it again if it is still wanted.",
                  "the operation was cancelled");
}

char *
hw_operation_dup_error_text (const GError *error)
{
  g_autoptr (HwJson) object = hw_error_to_json (error);

  return hw_json_to_string (object, HW_JSON_COMPACT);
}

static HwOperationRecord *
fail_not_found (GError **error)
{
  hw_fail (error, HW_CODE_OPERATION_NOT_FOUND,
           "Check the id, the kind and the project. Operations are kept for 30 days.",
           "the project has no such operation");
  return NULL;
}

static HwOperationRecord *
query_record (HwOperations *operations, GCancellable *cancellable, const char *sql,
              gsize n_parameters, const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_host_query_store (operations->host, cancellable, sql, n_parameters, parameters, error);

  if (rows == NULL)
    return NULL;
  if (hw_result_count_rows (rows) == 0)
    return fail_not_found (error);
  return hw_record_read (rows, 0);
}

HwOperationRecord *
hw_operations_find (HwOperations *operations, const HwOperationKey *key, GCancellable *cancellable,
                    GError **error)
{
  if ((key->id != NULL && !g_uuid_string_is_valid (key->id))
      || !hw_host_has_store (operations->host))
    return fail_not_found (error);
  return query_record (operations, cancellable, hw_operations_sql ("find.sql"),
                       HW_PARAMETERS (key->project->id, key->family, key->id), error);
}

HwOperationRecord *
hw_operations_find_id (HwOperations *operations, const char *id, GError **error)
{
  return query_record (operations, NULL, "SELECT * FROM howdah.described_operations WHERE id = $1",
                       HW_PARAMETERS (id), error);
}

HwJson *
hw_operations_get (HwOperations *operations, const HwOperationKey *key, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (HwOperationRecord) record = hw_operations_find (operations, key, cancellable, error);

  return record != NULL ? hw_screening_describe (operations, record) : NULL;
}

static HwJson *
describe_row (HwOperations *operations, const HwResult *rows, guint row)
{
  g_autoptr (HwOperationRecord) record = hw_record_read (rows, row);

  return hw_screening_describe (operations, record);
}

HwJson *
hw_operations_list_latest (HwOperations *operations, const HwJson *reach, const char *project_id,
                           guint limit, GCancellable *cancellable, GError **error)
{
  g_autofree char *projects = reach != NULL ? hw_json_join (reach, " ") : NULL;
  g_autoptr (HwResult) rows = NULL;
  HwJson *descriptions;

  if (!hw_host_has_store (operations->host))
    return hw_json_new_array ();
  rows = hw_host_query_store (operations->host, cancellable, hw_operations_sql ("list-latest.sql"),
                              HW_PARAMETERS (projects, project_id, HW_DIGITS (limit)), error);
  if (rows == NULL)
    return NULL;
  descriptions = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (descriptions, describe_row (operations, rows, row));
  return descriptions;
}

/* Returns the position before which to go on, or 0 with @error set. */
static gint64
read_cursor (HwCall *call, const char *scope, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  g_autoptr (HwJson) position =
      cursor != NULL ? hw_cursor_decode (scope, cursor, error) : hw_json_new_integer (G_MAXINT64);

  if (hw_json_as_integer (position, 0) > 0)
    return hw_json_as_integer (position, 0);
  if (position != NULL)
    hw_cursor_refuse (error);
  return 0;
}

HwJson *
hw_operations_list (HwOperations *operations, HwCall *call, const char *family,
                    const HwJson *filter, GError **error)
{
  const char *status = hw_json_get_string (filter, "status");
  const char *kind = hw_json_get_string (filter, "kind");
  const char *subject = hw_json_get_string (filter, "subject");
  guint limit = (guint) hw_call_get_integer (call, "limit") ?: DEFAULT_LIMIT;
  g_autofree char *scope = g_strjoin ("\n", "operations", call->project->id, family, status ?: "",
                                      kind ?: "", subject ?: "", NULL);
  gint64 before = read_cursor (call, scope, error);
  g_autoptr (HwPage) page = hw_page_new (limit, call->page_bytes);
  g_autoptr (HwResult) rows = NULL;
  g_autofree char *next = NULL;

  if (before == 0)
    return NULL;
  if (hw_host_has_store (operations->host)) {
    rows = hw_host_query_store (operations->host, call->cancellable, hw_operations_sql ("list.sql"),
                                HW_PARAMETERS (call->project->id, family, status, kind, subject,
                                               HW_DIGITS (before), HW_DIGITS (limit + 1)),
                                error);
    if (rows == NULL)
      return NULL;
    for (guint row = 0; row < hw_result_count_rows (rows); row++)
      hw_page_add (page, describe_row (operations, rows, row));
  }
  if (hw_page_count (page) > 0) {
    g_autoptr (HwJson) last =
        hw_json_new_integer (hw_result_get_integer (rows, hw_page_count (page) - 1, "position"));

    next = hw_cursor_encode (scope, last);
  }
  hw_page_finish (page, call->result, "operations", next);
  return hw_json_steal (call->result, "operations");
}
