/* Nothing says which column a value in a result or a message came from, so it cannot be masked in
 * part. What stays is what the host wrote, and what the operation's kind vouches for. */
#include "masking/operations.h"
#include "loader/registry.h"
#include "masking/masking.h"
#include "private/operation-private.h"
#include "store/directory.h"
#include "store/store.h"

#define REASON "it is older than one of the project's masks, and may hold a masked value"

gboolean
hw_masking_begin_operation (HwConnection *store, const char *id, const HwProject *project,
                            GError **error)
{
  g_autofree char *record = hw_project_record_masks (project);

  return !hw_project_has_masks (project)
         || hw_connection_execute (store, error,
                                   "UPDATE howdah.operations SET masks = ARRAY[%V] WHERE id = %V",
                                   record, id);
}

gboolean
hw_masking_note_operation (HwServer *server, const char *id, const HwProject *project,
                           GError **error)
{
  g_autofree char *record = hw_project_record_masks (project);
  g_autoptr (HwResult) changed =
      hw_store_write (server->store, NULL,
                      "UPDATE howdah.operations SET masks = masks || $2::text"
                      " WHERE id = $1 AND $2 <> ALL (masks)",
                      HW_PARAMETERS (id, record), error);

  return changed != NULL;
}

static gboolean
is_value_free (HwServer *server, const char *plugin_name, const char *kind_name)
{
  const HwPlugin *plugin = hw_registry_find_plugin (server->registry, plugin_name);
  const HwOperationKind *kind =
      plugin != NULL ? hw_plugin_find_operation_kind (plugin, kind_name) : NULL;

  return kind != NULL && (kind->flags & HW_OPERATION_VALUE_FREE) != 0;
}

/* Each returns whether it took anything out. */

static gboolean
drop (HwJson *object, const char *key)
{
  g_autoptr (HwJson) value = hw_json_steal (object, key);

  return value != NULL;
}

static gboolean
empty (HwJson *description, const char *key)
{
  if (hw_json_length (hw_json_get (description, key)) == 0)
    return FALSE;
  hw_json_set_object (description, key);
  return TRUE;
}

static gboolean
keep_numbers (HwJson *result)
{
  gboolean changed = FALSE;

  for (guint i = hw_json_length (result); i-- > 0;) {
    g_autofree char *key = g_strdup (hw_json_key_at (result, i));

    if (hw_json_kind (hw_json_at (result, i)) != HW_JSON_NUMBER)
      changed = drop (result, key);
  }
  return changed;
}

static gboolean
keep_code (HwJson *failure)
{
  if (failure == NULL || hw_json_has_string (failure, "code", HW_CODE_OPERATION_CANCELLED))
    return FALSE;
  drop (failure, "details");
  hw_json_set_string (failure, "message",
                      "the operation failed, and the message is withheld: " REASON);
  hw_json_set_string (failure, "hint", "Start the work again to see whether it still fails.");
  return TRUE;
}

static void
withhold (HwJson *description, gboolean value_free)
{
  gboolean changed = keep_code (hw_json_edit (description, "error"));

  if (value_free) {
    changed |= keep_numbers (hw_json_edit (description, "result"));
  } else {
    changed |= empty (description, "details");
    changed |= empty (description, "result");
  }
  if (changed)
    hw_json_set_string (description, "withheld",
                        "What the operation stored is not all shown: " REASON ".");
}

/* If the store cannot say, everything is withheld. */
HwJson *
hw_masking_screen_operation (HwServer *server, HwJson *description)
{
  g_autoptr (HwProject) project = NULL;
  g_autoptr (HwResult) records = NULL;
  gboolean older;

  if (description == NULL || !hw_masking_has_patterns (server->masking))
    return description;
  project =
      hw_directory_find_project (server->directory, hw_json_get_string (description, "project_id"),
                                 HW_LOOKUP_RECENT, NULL, NULL);
  if (project != NULL && !hw_project_has_masks (project))
    return description;
  records = hw_store_query (server->store, NULL,
                            "SELECT plugin, kind, record FROM howdah.operations"
                            " LEFT JOIN unnest (masks) AS record ON true WHERE id = $1",
                            HW_PARAMETERS (hw_json_get_string (description, "id")), NULL);
  if (records == NULL || hw_result_count_rows (records) == 0) {
    withhold (description, FALSE);
    return description;
  }
  older = project == NULL;
  for (guint row = 0; !older && row < hw_result_count_rows (records); row++)
    older = hw_project_masks_more (project, hw_result_get_text (records, row, "record"));
  if (older)
    withhold (description, is_value_free (server, hw_result_get_text (records, 0, "plugin"),
                                          hw_result_get_text (records, 0, "kind")));
  return description;
}
