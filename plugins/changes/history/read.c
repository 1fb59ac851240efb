/* list_changes, and finding a change to undo. */
#include "../changes.h"
#include "store.h"

void
history_describe_undo (HwJson *object, const char *no_undo, const char *expires_at)
{
  HwJson *undo = hw_json_set_object (object, "undo");

  hw_json_set_boolean (undo, "available", no_undo == NULL);
  hw_json_set_string (undo, no_undo == NULL ? "until" : "reason", no_undo ?: expires_at);
}

static const HwResult *
list (Session *session, const char *before, const char *id, GError **error)
{
  if (!store_settle (session, NULL, id, error))
    return NULL;
  return store_query (session, "list-changes.sql",
                      HW_PARAMETERS (store_get_project_id (session), session->database, before, id),
                      error);
}

static gboolean
refuse_undo (const char *id, const char *status, const char *reason, GError **error)
{
  gboolean undone = strcmp (status, "undone") == 0;

  hw_fail_field (error, "CHANGE_NOT_UNDOABLE", "change_id",
                 undone ? "To have the change again, make it anew."
                        : "Read the rows, and mend them with a new change.",
                 "the change %s cannot be undone: %s", id, reason);
  hw_error_set_variant (error, undone ? "already_undone" : "not_kept");
  return FALSE;
}

static gboolean
check_undoable (Session *session, const char *id, GError **error)
{
  const HwResult *change = list (session, NULL, id, error);

  if (change == NULL)
    return FALSE;
  if (hw_result_count_rows (change) == 0)
    return hw_fail_field (error, "CHANGE_NOT_FOUND", "change_id",
                          "list_changes has the ids of this project's changes.",
                          "the project has no change with that id");
  if (hw_result_get_text (change, 0, "no_undo") == NULL)
    return TRUE;
  return refuse_undo (id, hw_result_get_text (change, 0, "status"),
                      hw_result_get_text (change, 0, "no_undo"), error);
}

const GPtrArray *
history_read_record (Session *session, const char *id, GError **error)
{
  GPtrArray *texts = session_new_list (session);
  const HwResult *sealed;

  if (!store_lock (session, "undo", id, error) || !check_undoable (session, id, error))
    return NULL;
  sealed = store_query (session, "read-record.sql", HW_PARAMETERS (id), error);
  if (sealed == NULL)
    return NULL;
  if (hw_result_count_rows (sealed) == 0) {
    refuse_undo (id, "applied", "its old rows are no longer kept", error);
    return NULL;
  }
  for (guint row = 0; row < hw_result_count_rows (sealed); row++) {
    char *text = hw_host_unseal (hw_call_get_host (session->call),
                                 hw_result_get_text (sealed, row, "sealed"), error);

    if (text == NULL)
      return NULL;
    g_ptr_array_add (texts, session_own (session, text, g_free));
  }
  return texts;
}

static HwJson *
describe_change (const HwResult *changes, guint row)
{
  g_autoptr (HwJson) cells = hw_result_get_object (changes, row);
  HwJson *item = hw_json_new_object ();

  hw_json_set_copy (item, "change_id", hw_json_get (cells, "id"));
  hw_json_carry (item, cells, "at caller tool status undone_at undone_by");
  hw_json_carry (item, hw_json_get (cells, "outline"), "row_count changes");
  history_describe_undo (item, hw_json_get_string (cells, "no_undo"),
                         hw_json_get_string (cells, "expires_at"));
  return item;
}

static gboolean
read_cursor (Session *session, const char **before, GError **error)
{
  const char *cursor = hw_call_get_string (session->call, "cursor");
  g_autoptr (HwJson) position = NULL;

  *before = NULL;
  if (cursor == NULL)
    return TRUE;
  position = hw_cursor_decode (store_get_project_id (session), cursor, error);
  if (position == NULL)
    return FALSE;
  if (hw_json_as_integer (position, 0) <= 0)
    return hw_cursor_refuse (error);
  *before = session_keep (session, HW_DIGITS (hw_json_as_integer (position, 0)));
  return TRUE;
}

static gboolean
fill_page (Session *session, HwPage *page, char **cursor, GError **error)
{
  g_autoptr (HwJson) position = NULL;
  const HwResult *changes;
  const char *before;

  if (!read_cursor (session, &before, error))
    return FALSE;
  /* Someone who only looks must not have a store made for them. */
  if (!hw_host_has_store (hw_call_get_host (session->call)))
    return TRUE;
  if (!history_purge (hw_call_get_plugin (session->call), hw_call_get_cancellable (session->call),
                      error))
    return FALSE;
  changes = list (session, before, NULL, error);
  if (changes == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (changes); row++)
    if (!hw_page_add (page, describe_change (changes, row)))
      break;
  if (!hw_page_has_more (page))
    return TRUE;
  position =
      hw_json_new_integer (hw_result_get_integer (changes, hw_page_count (page) - 1, "position"));
  *cursor = hw_cursor_encode (store_get_project_id (session), position);
  return TRUE;
}

gboolean
changes_list (HwCall *call, GError **error)
{
  g_autoptr (Session) session = session_begin (call, HW_ACCESS_SNAPSHOT, error);
  g_autoptr (HwPage) page =
      hw_page_new ((guint) hw_call_get_integer (call, "limit"), hw_call_get_page_bytes (call));
  g_autofree char *cursor = NULL;

  if (session == NULL || !fill_page (session, page, &cursor, error))
    return FALSE;
  hw_page_finish (page, hw_call_get_result (call), "changes", cursor);
  return TRUE;
}
