/* What pause, resume, retry and resnapshot would do, for the person who approves them. */
#include "replica.h"

static char *
dup_subject (const Replica *replica)
{
  g_autofree char *source = dup_source_name (replica->record->source);
  g_autofree char *tables =
      hw_format_count (hw_json_length (replica->record->mirror), "table", "tables");

  return g_strdup_printf ("the sync of %s from %s into the project \"%s\"", tables, source,
                          hw_project_get_name (replica->project));
}

/* Ends @opening with @names, if there are any, and pins them. */
static void
summarize_names (HwCall *call, const char *opening, const HwJson *names, const char *singular,
                 const char *plural)
{
  g_autofree char *counted = dup_counted (names, singular, plural);

  pin_json (call, names);
  if (hw_json_length (names) > 0)
    hw_call_summarize (call, "%s %s.", opening, counted);
}

static gboolean
add_dropped_column (const Target *target, const Deferred *drop, HwJson *names, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, drop->table, error);
  const HwJson *column = find_named_column (copy, drop->column);

  if (copy == NULL)
    return FALSE;
  if (!is_ours (column))
    return TRUE;
  add_name (names, drop->table, drop->column);
  return check_unneeded (hw_json_get (column, "dependents"), drop->table, drop->column, "dropped",
                         error);
}

static gboolean
propose_drops (HwCall *call, const Replica *replica, GError **error)
{
  g_autoptr (GPtrArray) list = accept_drops (replica);
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_auto (Target) target = { 0 };

  for (guint i = 0; i < list->len; i++) {
    const Deferred *deferred = list->pdata[i];

    if (deferred->kind != DEFERRED_DROP)
      continue;
    if (target.connection == NULL && !replica_open_target (replica, NULL, &target, error))
      return FALSE;
    if (!add_dropped_column (&target, deferred, names, error))
      return FALSE;
  }
  summarize_names (call, "This drops from the project, with all their values,", names, "column",
                   "columns");
  return TRUE;
}

static void
propose_takeover (HwCall *call, const Replica *replica)
{
  gboolean in_use = may_feed_another_home (replica) && replica->slot.active;

  if (!is_restored (replica) || !is_same_source (replica))
    return;
  hw_call_pin (call, "%s", in_use ? "beside the old home" : "in place of the old home");
  if (in_use)
    hw_call_summarize (
        call,
        "The slot %s feeds another home and stays. The source gets a second slot and publication.",
        replica->name);
  else
    hw_call_summarize (call,
                       "The slot and the publication %s are replaced, so the home that was backed "
                       "up can no longer follow the source.",
                       replica->name);
}

/* The project's rows go only when it is clear that the source can give new ones. */
static gboolean
propose_reset (HwCall *call, const Replica *replica, GError **error)
{
  const HwJson *old = replica->record->mirror;
  g_autoptr (HwJson) renewed = NULL;
  g_autofree char *emptying = NULL, *rows = NULL;
  g_auto (Target) target = { 0 };
  g_auto (Losses) losses = { 0 };

  if (replica->source_failure != NULL) {
    g_propagate_error (error, g_error_copy (replica->source_failure));
    return FALSE;
  }
  renewed = mirror_renew (old, replica->tables, error);
  if (renewed == NULL)
    return FALSE;
  if (!replica_open_target (replica, NULL, &target, error))
    return FALSE;
  if (!predict_losses (&target, renewed, old, &losses, error))
    return FALSE;
  rows = hw_format_count (losses.rows, "row", "rows");
  emptying = g_strdup_printf ("This removes about %s, to be copied again, from", rows);
  summarize_names (call, "This drops from the project, since the source has none of that name,",
                   losses.dropped_tables, "table", "tables");
  summarize_names (call, "This drops from the project", losses.dropped_columns, "column",
                   "columns");
  summarize_names (call, "This loses for good the values of what was added in the project:",
                   losses.own_columns, "column", "columns");
  summarize_names (call, emptying, losses.emptied_tables, "table", "tables");
  propose_takeover (call, replica);
  return TRUE;
}

gboolean
propose_action (HwCall *call, const Replica *replica, Action action, GError **error)
{
  g_autofree char *subject = dup_subject (replica);

  if (action == ACTION_PAUSE) {
    hw_call_summarize (
        call, "Pause %s. The copy falls behind, and the source keeps WAL for it meanwhile.",
        subject);
    return TRUE;
  }
  if (action == ACTION_RESUME) {
    hw_call_summarize (call, "Resume %s, from where it was paused.", subject);
    return TRUE;
  }
  if (action == ACTION_RESNAPSHOT) {
    hw_call_summarize (
        call, "Start over %s. The project cannot be read until the new copy is whole.", subject);
    return propose_reset (call, replica, error);
  }
  hw_call_summarize (call, "Retry %s.", subject);
  /* What failed was a snapshot, which is begun again. */
  if (is_snapshot_due (replica) && replica->tables != NULL)
    return propose_reset (call, replica, error);
  return propose_drops (call, replica, error);
}
