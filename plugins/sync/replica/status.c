#include "handlers.h"
#include "replica.h"

HwJson *
list_valid_actions (const Look *look)
{
  HwJson *actions = hw_json_new_array ();
  gboolean paused = g_strcmp0 (look->pause_reason, "requested") == 0,
           full = has_project_status (look, "read_only"),
           lost = has_failure_code (look, CODE_RESNAPSHOT);

  if (!lost)
    hw_json_append_string (actions, paused ? "resume" : "pause");
  if (look->failure != NULL && !lost && !full && !has_failure_code (look, CODE_ROW_SECURITY)
      && (!paused || strcmp (look->state, "failed") == 0)
      && !(has_failure_code (look, CODE_DRIFT)
           && find_change (look->changes, NULL, "resnapshot") != NULL))
    hw_json_append_string (actions, "retry");
  if (!full && (look->copied || paused || look->failure != NULL))
    hw_json_append_string (actions, "resnapshot");
  return actions;
}

static gboolean
is_at_fault (const Look *look, const HwJson *entry)
{
  const HwJson *named = hw_json_get (hw_json_get (look->failure, "details"), "table_name");

  if (has_failure_code (look, CODE_ROW_SECURITY))
    return find_table (look->withheld, entry) != NULL;
  if (has_failure_code (look, CODE_DRIFT))
    return find_change (look->changes, entry, "resnapshot") != NULL
           || find_change (look->changes, entry, "retry") != NULL;
  return look->failure != NULL
         && (named == NULL || hw_json_equal (named, hw_json_get (entry, "table_name")));
}

/* @letter is the table's srsubstate. */
static const char *
name_table_state (const Look *look, const HwJson *entry, char letter)
{
  if (strcmp (look->state, "paused") == 0)
    return "paused";
  if (is_at_fault (look, entry))
    return "failed";
  if (letter == 'i' || letter == 'd')
    return letter == 'i' ? "pending" : "snapshotting";
  if (!hw_json_get_boolean (look->subscription, "enabled") && look->failure != NULL)
    return "paused";
  return letter == 'r' && hw_json_get (look->progress, "goal") == NULL
                 && strcmp (look->state, "catching_up") != 0
                 && find_change (look->changes, entry, NULL) == NULL
             ? "streaming"
             : "catching_up";
}

static HwJson *
describe_table (const Look *look, const HwJson *entry)
{
  const HwJson *seen = is_snapshot_due (look)
                           ? NULL
                           : find_table (hw_json_get (look->subscription, "tables"), entry),
               *table = find_table (look->tables, entry);
  char letter = *(hw_json_get_string (seen, "state") ?: look->copied ? "r" : "i");
  gint64 done = hw_json_get_integer (seen, "copied_rows"),
         all = hw_json_get_integer (table, "estimated_rows");
  HwJson *shown = hw_json_new_object ();

  hw_json_carry (shown, entry, "schema_name table_name");
  hw_json_set_string (shown, "state", name_table_state (look, entry, letter));
  hw_json_set_integer (shown, "snapshot_percent",
                       letter != 'i' && letter != 'd' ? 100 : MIN (99, done * 100 / MAX (all, 1)));
  hw_json_carry (shown, seen, "copied_rows");
  hw_json_carry (shown, table, "estimated_rows");
  hw_json_carry (shown, hw_json_get (entry, "choice"), "included_columns");
  return shown;
}

/* A table that needs a new copy is neither compared nor altered until it gets one. */
static HwJson *
describe_changes (const Look *look)
{
  HwJson *shown = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (look->changes); i++) {
    const HwJson *change = hw_json_at (look->changes, i);

    if (find_change (look->changes, change, "resnapshot") == NULL)
      hw_json_append (shown, hw_json_copy (change));
    else if (!is_doubt (change))
      hw_json_set_string (hw_json_append (shown, hw_json_copy (change)), "recovery", "resnapshot");
  }
  return shown;
}

static void
add_warning (HwJson *warnings, const char *code, const char *message)
{
  HwJson *warning = hw_json_append (warnings, hw_json_new_object ());

  hw_json_set_string (warning, "code", code);
  hw_json_set_string (warning, "message", message);
}

static char *
dup_abandonment_warning (const Look *look)
{
  const HwJson *slots = hw_json_get (look->slot, "abandoned");
  g_autofree char *counted = dup_counted (slots, "idle slot", "idle slots");

  if (hw_json_length (slots) == 0)
    return NULL;
  return g_strdup_printf (
      "The source also keeps WAL for %s of this project in another home. If that "
      "home is gone, drop each with pg_drop_replication_slot(), and its publication.",
      counted);
}

static void
add_warnings (const Look *look, HwJson *warnings)
{
  const State *state = hw_plugin_get_data (look->plugin);
  g_autofree char *retention = dup_retention_warning (state, look->slot);
  g_autofree char *protection = dup_protection_warning (look);
  g_autofree char *abandoned = dup_abandonment_warning (look);
  gboolean watching =
      g_atomic_int_get (&state->watching)
      && hw_host_tends_project (hw_plugin_get_host (look->plugin), look->project_id);

  if (protection != NULL)
    add_warning (warnings, "SYNC_ROW_SECURITY_NOT_COPIED", protection);
  if (abandoned != NULL)
    add_warning (warnings, "SYNC_SLOT_ABANDONED", abandoned);
  if (hw_json_get_boolean (look->slot, "unlimited")
      && !is_local (hw_json_get (look->record, "source")))
    add_warning (warnings, "SYNC_WAL_UNLIMITED",
                 "The source has no max_slot_wal_keep_size, so while Howdah is off or cut off, "
                 "this sync can fill its disk with WAL.");
  if (retention != NULL)
    add_warning (warnings, "SYNC_WAL_RETAINED", retention);
  if (!hw_json_get_boolean (look->record, "watched") && !watching)
    add_warning (warnings, "SYNC_UNWATCHED",
                 "No Howdah server is running, so nothing follows the source's schema or limits "
                 "the WAL that it keeps. Run `howdah serve`.");
}

HwJson *
describe_sync (const Look *look)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");
  HwJson *sync = hw_json_new_object (), *tables;

  hw_json_carry (sync, look->record, "project_id");
  hw_json_set_string (sync, "state", look->state);
  hw_json_carry (sync, look->record, "desired_state");
  hw_json_set_copy (sync, "configuration_generation", hw_json_get (look->record, "generation"));
  hw_json_set (sync, "failure_stage", hw_json_copy (hw_json_get (look->failure, "stage")));
  hw_json_set_nullable (sync, "pause_reason", look->pause_reason);
  hw_json_set (sync, "last_error", hw_json_copy (look->failure));
  hw_json_set (sync, "lag_bytes", hw_json_copy (hw_json_get (look->slot, "lag")));
  hw_json_set (sync, "lag_seconds", hw_json_copy (hw_json_get (look->slot, "lag_seconds")));
  hw_json_set (sync, "retained_wal_bytes", hw_json_copy (hw_json_get (look->slot, "retained")));
  hw_json_carry (sync, look->record, "source");
  tables = hw_json_set_array (sync, "tables");
  for (guint i = 0; i < hw_json_length (mirror); i++)
    hw_json_append (tables, describe_table (look, hw_json_at (mirror, i)));
  hw_json_set (sync, "schema_changes", describe_changes (look));
  add_warnings (look, hw_json_set_array (sync, "warnings"));
  hw_json_set (sync, "valid_actions", list_valid_actions (look));
  return sync;
}

gboolean
get_synchronization_status (HwCall *call, GError **error)
{
  g_auto (Look) look = { 0 };

  if (!look_for_call (&look, call, error))
    return FALSE;
  hw_json_set (hw_call_get_result (call), "sync", describe_sync (&look));
  return TRUE;
}
