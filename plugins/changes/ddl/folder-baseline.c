/* --baseline: the files whose work a database had before Howdah came to it. They are not parsed. */
#include "folder.h"
#include "run.h"
#include "session.h"

#include <glib/gi18n-lib.h>

static gboolean
has_name (gconstpointer item, gconstpointer name)
{
  const DdlFile *file = item;

  return strcmp (file->name, name) == 0 || strcmp (file->path, name) == 0;
}

gboolean
ddl_folder_mark_baseline (GPtrArray *files, const char *name, GError **error)
{
  const DdlFile *last;
  guint index;

  if (!g_ptr_array_find_with_equal_func (files, name, has_name, &index))
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Give a whole name, as `howdah migrations list DIR` shows it."),
                    _ ("the folder has no migration named \"%s\" for --baseline"), name);
  last = files->pdata[index];
  for (guint i = 0; i <= index; i++) {
    DdlFile *file = files->pdata[i];

    if (file->state != DDL_FILE_PENDING && file->state != DDL_FILE_INCOMPLETE)
      continue;
    /* The option may have stayed in a deploy script, and a merge may have brought this file. */
    if (last->state == DDL_FILE_APPLIED)
      return hw_fail (error, HW_CODE_VALIDATION,
                      _ ("Leave out --baseline to run it, or make it the baseline to record it."),
                      _ ("%s is pending, although the baseline %s is already applied"), file->path,
                      last->path);
    file->state = DDL_FILE_BASELINE;
  }
  return TRUE;
}

static gboolean
write_entries (const DdlTarget *target, const GPtrArray *baseline, GError **error)
{
  g_autoptr (GPtrArray) ledger = ddl_ledger_read (target, error);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (DdlEntry));
  g_autofree char *author = g_strconcat (g_get_user_name (), " (baseline)", NULL);

  if (ledger == NULL)
    return FALSE;
  for (guint i = 0; i < baseline->len; i++) {
    const DdlFile *file = baseline->pdata[i];
    const DdlEntry *known = ddl_ledger_find (ledger, file->name);
    const DdlEntry entry = { file->name, file->checksum, .applied = TRUE, .applied_by = author };

    if (known == NULL || !known->applied)
      g_array_append_val (entries, entry);
    else if (strcmp (known->checksum, file->checksum) != 0)
      return hw_fail (error, DDL_CODE_CHANGED, _ ("Nothing has changed. Read it, and try again."),
                      _ ("%s was edited after it ran at %s"), file->path, known->applied_at);
  }
  return ddl_ledger_write (target, ledger, (const DdlEntry *) (gpointer) entries->data,
                           entries->len, error);
}

gboolean
ddl_folder_record_baseline (const DdlTarget *target, const GPtrArray *baseline, HwJson *outcomes,
                            GError **error)
{
  DdlTurn turn = { 0 };

  if (!ddl_session_take_turn (target, TRUE, &turn, error))
    return FALSE;
  if (!write_entries (target, baseline, error))
    return FALSE;
  if (!hw_connection_commit (target->connection, error))
    return FALSE;
  for (guint i = 0; i < baseline->len; i++) {
    const DdlFile *file = baseline->pdata[i];
    HwJson *outcome = hw_json_append (outcomes, hw_json_new_object ());

    hw_json_set_string (outcome, "name", file->name);
    hw_json_set_string (outcome, "status", "recorded");
    hw_json_set_string (outcome, "file", file->path);
    ddl_audit (target, "migration baseline", file->name, NULL, NULL);
  }
  return TRUE;
}
