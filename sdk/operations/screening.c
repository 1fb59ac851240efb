/* Keeps what an operation has stored from showing a value that has been masked since.
 *
 * Nothing says which column a value in a result or a message came from, so it cannot be masked in
 * part. What stays is what the host wrote, and what the operation's kind vouches for. */
#include "internal.h"
#include "private/mask-private.h"

#define REASON "it is older than one of the project's masks, and may hold a masked value"
#define WITHHELD "What the operation stored is not all shown: " REASON "."

gboolean
hw_screening_note_first_masks (HwConnection *store, const char *id, const HwProject *project,
                               GError **error)
{
  g_autofree char *masks = hw_project_record_masks (project);

  if (!hw_project_has_masks (project))
    return TRUE;
  return hw_connection_execute (
      store, error, "UPDATE howdah.operations SET masks = ARRAY[%V] WHERE id = %V", masks, id);
}

gboolean
hw_screening_note_masks (HwAttempt *attempt, GError **error)
{
  const HwOperation *operation = &attempt->operation;
  g_autofree char *masks = NULL;

  /* One that began under no mask has none to lose. */
  if (operation->project == NULL || !attempt->claim.began_under_masks)
    return TRUE;
  masks = hw_project_record_masks (operation->project);
  return hw_operations_write (attempt->operations,
                              "UPDATE howdah.operations SET masks = masks || $2::text"
                              " WHERE id = $1 AND $2 <> ALL (masks)",
                              HW_PARAMETERS (operation->id, masks), NULL, error);
}

static void
withhold_members (HwOperationRecord *record, HwJson *object, gboolean keep_numbers)
{
  for (guint i = hw_json_length (object); i-- > 0;) {
    g_autofree char *key = g_strdup (hw_json_key_at (object, i));

    if (keep_numbers && hw_json_kind (hw_json_at (object, i)) == HW_JSON_NUMBER)
      continue;
    hw_json_free (hw_json_steal (object, key));
    record->withheld = WITHHELD;
  }
}

static void
withhold (HwOperationRecord *record, gboolean value_free)
{
  if (!value_free)
    withhold_members (record, record->details, FALSE);
  withhold_members (record, record->result, value_free);

  if (record->error == NULL
      || hw_json_has_string (record->error, "code", HW_CODE_OPERATION_CANCELLED))
    return;
  hw_json_free (hw_json_steal (record->error, "details"));
  hw_json_set_string (record->error, "message",
                      "the operation failed, and the message is withheld: " REASON);
  hw_json_set_string (record->error, "hint", "Start the work again to see whether it still fails.");
  record->withheld = WITHHELD;
}

/* Whether @project has a mask that the operation has at some time worked without. */
static gboolean
has_newer_mask (const HwProject *project, const HwResult *noted)
{
  for (guint row = 0; row < hw_result_count_rows (noted); row++)
    if (hw_project_masks_more (project, hw_result_get_text (noted, row, "masks")))
      return TRUE;
  return FALSE;
}

/* If the store cannot say, everything is withheld. */
static void
screen (HwOperations *operations, HwOperationRecord *record)
{
  g_autoptr (HwProject) project =
      hw_host_find_project (operations->host, record->project_id, NULL, NULL);
  g_autoptr (HwResult) noted = NULL;
  const HwOperationKind *kind;

  if (project != NULL && !hw_project_has_masks (project))
    return;
  noted = hw_host_query_store (operations->host, NULL,
                               "SELECT plugin, noted AS masks FROM howdah.operations"
                               " LEFT JOIN unnest (masks) AS noted ON true WHERE id = $1",
                               HW_PARAMETERS (record->id), NULL);
  if (noted == NULL || hw_result_count_rows (noted) == 0) {
    withhold (record, FALSE);
    return;
  }
  if (project != NULL && !has_newer_mask (project, noted))
    return;
  kind =
      hw_operations_find_kind (operations, hw_result_get_text (noted, 0, "plugin"), record->kind);
  withhold (record, kind != NULL && (kind->flags & HW_OPERATION_VALUE_FREE));
}

HwJson *
hw_screening_describe (HwOperations *operations, HwOperationRecord *record)
{
  if (hw_host_has_masks (operations->host))
    screen (operations, record);
  return hw_record_describe (record);
}
