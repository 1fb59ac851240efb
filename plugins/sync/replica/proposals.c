/* What pause, resume, retry and resnapshot would do, for the person who approves them. */
#include "replica.h"

static char *
dup_subject (const Look *look)
{
  g_autofree char *source = dup_source_name (hw_json_get (look->record, "source"));
  g_autofree char *tables =
      hw_format_count (hw_json_length (hw_json_get (look->record, "mirror")), "table", "tables");

  return g_strdup_printf ("the sync of %s from %s into the project \"%s\"", tables, source,
                          hw_project_get_name (look->project));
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
add_dropped_column (const Target *target, const HwJson *change, HwJson *names, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, change, error);
  const HwJson *column = find_column (copy, "name", hw_json_get (change, "column"));
  const char *name = hw_json_get_string (change, "column");

  if (!is_ours (column))
    return copy != NULL;
  add_name (names, change, name);
  return check_unneeded (hw_json_get (column, "dependents"), change, name, "dropped", error);
}

static gboolean
propose_drops (HwCall *call, const Look *look, GError **error)
{
  g_autoptr (HwJson) chores = accept_drops (look), names = hw_json_new_array ();
  g_auto (Target) target = { 0 };

  for (guint i = 0; i < hw_json_length (chores); i++) {
    if (!hw_json_has_string (hw_json_at (chores, i), "task", "drop"))
      continue;
    if (target.connection == NULL && !look_enter (look, NULL, &target, error))
      return FALSE;
    if (!add_dropped_column (&target, hw_json_at (chores, i), names, error))
      return FALSE;
  }
  summarize_names (call, "This drops from the project, with all their values,", names, "column",
                   "columns");
  return TRUE;
}

static void
propose_takeover (HwCall *call, const Look *look)
{
  gboolean in_use = may_feed_another_home (look) && hw_json_get_boolean (look->slot, "active");

  if (!is_restored (look) || !is_same_source (look))
    return;
  hw_call_pin (call, "%s", in_use ? "beside the old home" : "in place of the old home");
  if (in_use)
    hw_call_summarize (
        call,
        "The slot %s feeds another home and stays. The source gets a second slot and publication.",
        look->name);
  else
    hw_call_summarize (call,
                       "The slot and the publication %s are replaced, so the home that was backed "
                       "up can no longer follow the source.",
                       look->name);
}

/* The project's rows go only when it is clear that the source can give new ones. */
static gboolean
propose_reset (HwCall *call, const Look *look, GError **error)
{
  const HwJson *old = hw_json_get (look->record, "mirror");
  g_autoptr (HwJson) renewed = NULL;
  g_autofree char *emptying = NULL, *rows = NULL;
  g_auto (Target) target = { 0 };
  g_auto (Losses) losses = { 0 };

  if (look->source_failure != NULL) {
    g_propagate_error (error, g_error_copy (look->source_failure));
    return FALSE;
  }
  renewed = mirror_renew (old, look->tables, error);
  if (renewed == NULL)
    return FALSE;
  if (!look_enter (look, NULL, &target, error))
    return FALSE;
  if (!foresee_losses (&target, renewed, old, &losses, error))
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
  propose_takeover (call, look);
  return TRUE;
}

gboolean
propose_action (HwCall *call, const Look *look, const char *action, GError **error)
{
  g_autofree char *subject = dup_subject (look);

  if (strcmp (action, "pause") == 0) {
    hw_call_summarize (
        call, "Pause %s. The copy falls behind, and the source keeps WAL for it meanwhile.",
        subject);
    return TRUE;
  }
  if (strcmp (action, "resume") == 0) {
    hw_call_summarize (call, "Resume %s, from where it was paused.", subject);
    return TRUE;
  }
  if (strcmp (action, "resnapshot") == 0) {
    hw_call_summarize (
        call, "Start over %s. The project cannot be read until the new copy is whole.", subject);
    return propose_reset (call, look, error);
  }
  hw_call_summarize (call, "Retry %s.", subject);
  /* What failed was a snapshot, which is begun again. */
  return is_snapshot_due (look) && look->tables != NULL ? propose_reset (call, look, error)
                                                        : propose_drops (call, look, error);
}
