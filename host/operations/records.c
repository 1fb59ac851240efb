/* Reads operations, and turns their rows into descriptions. */
#include "masking/operations.h"
#include "operations/internal.h"

#define DEFAULT_LIMIT 50

HwJson *
hw_operation_describe (const HwResult *rows, guint row)
{
  static const char *const texts[] = { "id",      "project_id", "operation_kind", "kind",
                                       "subject", "status",     "stage",          "retry_of" };
  static const char *const numbers[] = { "processed_units", "total_units", "attempts" };
  static const char *const documents[] = { "details", "result", "error" };
  static const char *const times[] = { "retry_until", "created_at", "started_at", "finished_at",
                                       "updated_at" };
  HwJson *description = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    hw_json_set_string (description, texts[i], hw_result_get_text (rows, row, texts[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (hw_result_get_text (rows, row, numbers[i]) != NULL)
      hw_json_set_integer (description, numbers[i], hw_result_get_integer (rows, row, numbers[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (documents); i++) {
    const char *text = hw_result_get_text (rows, row, documents[i]);

    if (text != NULL)
      hw_json_set (description, documents[i],
                   hw_json_parse (text, -1, NULL) ?: hw_json_new_object ());
  }
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    if (hw_result_get_text (rows, row, times[i]) != NULL)
      hw_json_set (description, times[i], hw_result_get_json (rows, row, times[i]));
  if (hw_result_get_boolean (rows, row, "unattended"))
    hw_json_set_boolean (description, "unattended", TRUE);
  return description;
}

gboolean
hw_operation_has_ended (const HwJson *description)
{
  return hw_json_get (description, "finished_at") != NULL;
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

static HwResult *
require_row (HwResult *rows, GError **error)
{
  if (rows != NULL && hw_result_count_rows (rows) > 0)
    return rows;
  hw_result_free (rows);
  hw_fail (error, HW_CODE_OPERATION_NOT_FOUND,
           "Check the id, the kind and the project. Operations are kept for 30 days.",
           "the project has no such operation");
  return NULL;
}

HwResult *
hw_operations_find (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                    GError **error)
{
  HwStore *store = HW_SERVER (host)->store;
  HwResult *rows;

  if ((key->id != NULL && !g_uuid_string_is_valid (key->id)) || !hw_store_exists (store))
    return require_row (NULL, error);
  rows = hw_store_query (store, cancellable, hw_operations_sql ("find.sql"),
                         HW_PARAMETERS (key->project->id, key->family, key->id), error);
  return rows != NULL ? require_row (rows, error) : NULL;
}

HwJson *
hw_operations_get (HwHost *host, const HwOperationKey *key, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (HwResult) found = hw_operations_find (host, key, cancellable, error);

  if (found == NULL)
    return NULL;
  return hw_masking_screen_operation (HW_SERVER (host), hw_operation_describe (found, 0));
}

HwJson *
hw_operations_describe_id (HwOperations *operations, const char *id, GError **error)
{
  g_autoptr (HwResult) found = hw_store_query (
      operations->server->store, NULL, "SELECT * FROM howdah.described_operations WHERE id = $1",
      HW_PARAMETERS (id), error);

  if (found == NULL || (found = require_row (found, error)) == NULL)
    return NULL;
  return hw_operation_describe (found, 0);
}

HwJson *
hw_operations_list_latest (HwServer *server, const HwJson *reach, const char *project_id,
                           guint limit, GCancellable *cancellable, GError **error)
{
  g_autofree char *projects = hw_store_join (reach);
  g_autoptr (HwResult) rows = NULL;
  HwJson *operations;

  if (!hw_store_exists (server->store))
    return hw_json_new_array ();
  rows = hw_store_query (server->store, cancellable, hw_operations_sql ("list-latest.sql"),
                         HW_PARAMETERS (projects, project_id, HW_DIGITS (limit)), error);
  operations = rows != NULL ? hw_json_new_array () : NULL;
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++)
    hw_json_append (operations,
                    hw_masking_screen_operation (server, hw_operation_describe (rows, row)));
  return operations;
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
hw_operations_list (HwCall *call, const char *family, const HwJson *filter, GError **error)
{
  HwServer *server = HW_SERVER (hw_call_get_host (call));
  HwStore *store = server->store;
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

  if (before == 0
      || (hw_store_exists (store)
          && (rows =
                  hw_store_query (store, call->cancellable, hw_operations_sql ("list.sql"),
                                  HW_PARAMETERS (call->project->id, family, status, kind, subject,
                                                 HW_DIGITS (before), HW_DIGITS (limit + 1)),
                                  error))
                 == NULL))
    return NULL;
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++)
    hw_page_add (page, hw_masking_screen_operation (server, hw_operation_describe (rows, row)));
  if (hw_page_count (page) > 0) {
    g_autoptr (HwJson) last =
        hw_json_new_integer (hw_result_get_integer (rows, hw_page_count (page) - 1, "position"));

    next = hw_cursor_encode (scope, last);
  }
  hw_page_finish (page, call->result, "operations", next);
  return hw_json_steal (call->result, "operations");
}
