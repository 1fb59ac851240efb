/* A sync's row in the store. Processes change it side by side, each only if what it went by holds.
 */
#include "replica.h"

#include <howdah/lifecycle.h>

Record *
load_record (HwPlugin *plugin, const char *project_id, GError **error)
{
  g_autoptr (HwJson) row =
      query_store (plugin,
                   "SELECT jsonb_strip_nulls (to_jsonb (sync) || jsonb_build_object ('watched', "
                   "watched_until > now ()))::text FROM howdah.syncs AS sync WHERE project_id = $1",
                   HW_PARAMETERS (project_id), error);

  return row != NULL ? record_from_json (row) : NULL;
}

static char *
dup_columns (const Record *record, Fields fields)
{
  g_autoptr (HwJson) columns = record_to_json (record, fields);

  return hw_json_to_string (columns, HW_JSON_COMPACT);
}

gboolean
save_record (Replica *replica, const Record *changes, Fields changed, Fields expected,
             GError **error)
{
  g_autofree char *wanted = dup_columns (changes, changed);
  g_autofree char *known = dup_columns (replica->record, expected);
  g_autoptr (HwJson) saved =
      query_store (replica->plugin, hw_plugin_get_sql (replica->plugin, "save.sql"),
                   HW_PARAMETERS (replica->project_id, wanted, known), error);

  if (saved == NULL)
    return FALSE;
  if (hw_json_length (saved) == 0)
    return hw_fail (error, CODE_GENERATION, SEE_STATUS, "the sync was changed meanwhile");
  record_update (replica->record, changes, changed);
  return TRUE;
}

gboolean
save_failure (Replica *replica, Stage stage, const GError *cause, GError **error)
{
  g_autoptr (Failure) failure = failure_new (stage, cause);
  Record changes = { .failure = failure };

  return save_record (replica, &changes, FIELD_FAILURE, FIELD_GENERATION | FIELD_BEGUN, error);
}

/* Foreign keys come and go, and files are rewritten, with no effect on the project's tables. */
static HwJson *
refresh_mirror (const Replica *replica)
{
  const HwJson *mirror = replica->record->mirror;
  HwJson *fresh = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i);
    const HwJson *table = find_table (replica->tables, entry);
    HwJson *again = NULL;

    if (table != NULL && !has_changes (replica->changes, entry))
      again = mirror_again (table, entry, NULL);
    hw_json_append (fresh, again ?: hw_json_copy (entry));
  }
  return fresh;
}

static gboolean
set_project_state (Replica *replica, HwProjectState state, const char *reason, GError **error)
{
  HwHost *host = hw_plugin_get_host (replica->plugin);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  HwProject *changed = lifecycle->set_state (host, replica->project, state, reason, NULL, error);

  if (changed == NULL)
    return FALSE;
  hw_project_unref (replica->project);
  replica->project = changed;
  return TRUE;
}

static gboolean
close_project (Replica *replica, const char *reason, GError **error)
{
  if (has_project_state (replica, HW_PROJECT_SYNCING)
      && g_strcmp0 (hw_project_get_status_reason (replica->project), reason) == 0)
    return TRUE;
  return set_project_state (replica, HW_PROJECT_SYNCING, reason, error);
}

static gboolean
update_project_state (Replica *replica, GError **error)
{
  HwProjectState state = hw_project_get_state (replica->project);
  g_autoptr (GError) exposure = NULL;

  if (state != HW_PROJECT_SYNCING && state != HW_PROJECT_READY && state != HW_PROJECT_READ_ONLY)
    return TRUE;
  /* A full project can still be read, so it must be closed too. */
  if (!check_row_security (replica, &exposure))
    return close_project (replica, exposure->message, error);
  if (state == HW_PROJECT_READ_ONLY)
    return TRUE;
  if (!replica->copied)
    return close_project (replica, SYNCING_REASON, error);
  if (state == HW_PROJECT_READY)
    return TRUE;
  return set_project_state (replica, HW_PROJECT_READY, NULL, error);
}

/* PostgreSQL would read the whole table from the source again and again. And a source that has gone
 * back looks right again once it has written enough. */
static gboolean
must_keep_failure (const Replica *replica)
{
  if (replica->failure == NULL)
    return FALSE;
  return (!replica->copied && has_failure (replica, FAILURE_APPLY)) || was_source_rewound (replica);
}

gboolean
save_findings (Replica *replica, GError **error)
{
  g_autoptr (HwJson) mirror = is_snapshot_due (replica) ? NULL : refresh_mirror (replica);
  Record changes = { .progress = replica->progress,
                     .withheld = replica->withheld,
                     .restored = is_restored (replica),
                     .mirror = mirror,
                     .copied = replica->record->wanted,
                     .failure = replica->failure };
  Fields changed = FIELD_PROGRESS | FIELD_WITHHELD | FIELD_RESTORED;
  Fields expected = FIELD_GENERATION | FIELD_BEGUN | FIELD_MIRROR | FIELD_MADE | FIELD_WITHHELD;

  if (mirror != NULL && !hw_json_equal (mirror, replica->record->mirror))
    changed |= FIELD_MIRROR;
  if (replica->copied)
    changed |= FIELD_COPIED;
  if (must_keep_failure (replica))
    changed |= FIELD_FAILURE;
  if (!save_record (replica, &changes, changed, expected, error))
    return FALSE;
  return update_project_state (replica, error);
}
