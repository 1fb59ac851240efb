/* A sync's row in the store. Processes change it side by side, each only if what it went by holds.
 */
#include "replica.h"

HwJson *
record_load (HwPlugin *plugin, const char *project_id, GError **error)
{
  return ask_store (
      plugin,
      "SELECT jsonb_strip_nulls (to_jsonb (sync) || jsonb_build_object ('watched', "
      "watched_until > now ()))::text FROM howdah.syncs AS sync WHERE project_id = $1",
      HW_PARAMETERS (project_id), error);
}

gboolean
is_snapshot_due (const Look *look)
{
  return hw_json_get_integer (look->record, "begun") < hw_json_get_integer (look->record, "wanted");
}

gboolean
record_save (Look *look, const HwJson *changes, const char *unchanged, GError **error)
{
  g_autoptr (HwJson) expected = hw_json_new_object (), saved = NULL;
  g_autofree char *wanted = hw_json_to_string (changes, HW_JSON_COMPACT), *known = NULL;
  g_auto (GStrv) members = g_strsplit (unchanged, " ", -1);

  for (char **member = members; *member != NULL; member++)
    hw_json_set (expected, *member, hw_json_copy (hw_json_get (look->record, *member)));
  known = hw_json_to_string (expected, HW_JSON_COMPACT);
  saved = ask_store (look->plugin, hw_plugin_get_sql (look->plugin, "save.sql"),
                     HW_PARAMETERS (look->project_id, wanted, known), error);
  if (saved != NULL && hw_json_length (saved) == 0)
    return hw_fail (error, CODE_GENERATION, SEE_STATUS, "the sync was changed meanwhile");
  if (saved != NULL)
    hw_json_merge (look->record, changes);
  return saved != NULL;
}

gboolean
record_failure (Look *look, const HwJson *failure, GError **error)
{
  g_autoptr (HwJson) changes = hw_json_new_object ();

  hw_json_set_copy (changes, "failure", failure);
  return record_save (look, changes, "generation begun", error);
}

/* Foreign keys come and go, and files are rewritten, with no effect on the project's tables. */
static HwJson *
refresh_mirror (const Look *look)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");
  HwJson *fresh = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i), *table = find_table (look->tables, entry);
    HwJson *again = table != NULL && find_change (look->changes, entry, NULL) == NULL
                        ? mirror_again (table, entry, NULL)
                        : NULL;

    hw_json_append (fresh, again ?: hw_json_copy (entry));
  }
  return fresh;
}

static void
suit_project_status (Look *look)
{
  g_autoptr (GError) closure = NULL;
  gboolean open = check_protected (look, &closure) && look->copied;
  const char *reason = closure != NULL ? closure->message : open ? NULL : SYNCING_REASON;
  HwProject *changed;

  /* A full project can still be read, so it must be closed too. */
  if (!has_project_status (look, "syncing") && !has_project_status (look, "ready")
      && !(has_project_status (look, "read_only") && closure != NULL))
    return;
  if (has_project_status (look, open ? "ready" : "syncing")
      && (open || g_strcmp0 (hw_project_get_status_reason (look->project), reason) == 0))
    return;
  changed = hw_host_set_project_status (hw_plugin_get_host (look->plugin), look->project,
                                        open ? "ready" : "syncing", reason, NULL, NULL);
  if (changed != NULL) {
    hw_project_unref (look->project);
    look->project = changed;
  }
}

/* What is not stored now, the next look finds again. */
void
record_progress (Look *look)
{
  g_autoptr (HwJson) changes = hw_json_new_object ();

  hw_json_set_copy (changes, "progress", look->progress);
  hw_json_set_copy (changes, "withheld", look->withheld);
  hw_json_set_boolean (changes, "restored", is_restored (look));
  if (!is_snapshot_due (look)) {
    g_autoptr (HwJson) mirror = refresh_mirror (look);

    if (!hw_json_equal (mirror, hw_json_get (look->record, "mirror")))
      hw_json_set (changes, "mirror", g_steal_pointer (&mirror));
  }
  if (look->copied)
    hw_json_set_copy (changes, "copied", hw_json_get (look->record, "wanted"));
  /* PostgreSQL would read the whole table from the source again and again. And a source that has
   * gone back looks right again once it has written enough. */
  if ((!look->copied && has_failure_code (look, CODE_APPLY_FAILED)) || was_source_rewound (look))
    hw_json_set_copy (changes, "failure", look->failure);
  if (record_save (look, changes, "generation begun mirror made withheld", NULL))
    suit_project_status (look);
}
