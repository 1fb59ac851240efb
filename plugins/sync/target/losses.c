/* What a snapshot would take from the project. It is told to whoever approves, and a snapshot that
 * something of the user's stands in the way of is refused before it has changed anything. */
#include "target.h"

/* Statistics lag, which shows most in small tables. */
#define MAX_COUNTED_ROWS 10000

void
losses_clear (Losses *losses)
{
  hw_json_free (losses->emptied_tables);
  hw_json_free (losses->dropped_tables);
  hw_json_free (losses->dropped_columns);
  hw_json_free (losses->own_columns);
  *losses = (Losses){ 0 };
}

static gboolean
count_rows (const Target *target, const HwJson *copy, const HwJson *table, Losses *losses,
            GError **error)
{
  gint64 estimate = hw_json_get_integer (copy, "estimated_rows");
  g_autoptr (HwQuery) query = NULL;
  g_autoptr (HwResult) counted = NULL;

  if (estimate >= MAX_COUNTED_ROWS) {
    losses->rows += estimate;
    return TRUE;
  }
  query = hw_query_new ("SELECT count (*) FROM (SELECT FROM ONLY %I.%I LIMIT %d) AS first",
                        NAME_OF (table), MAX_COUNTED_ROWS);
  hw_query_vouch (query);
  counted = hw_connection_run (target->connection, query, error);
  if (counted == NULL)
    return FALSE;
  losses->rows += hw_result_get_integer (counted, 0, "count");
  return TRUE;
}

static gboolean
predict_column_loss (const HwJson *column, const HwJson *entry, const HwJson *old, Losses *losses,
                     GError **error)
{
  const char *name = hw_json_get_string (column, "name");
  const HwJson *dependents = hw_json_get (column, "dependents");
  const HwJson *before = find_column (old, "name", hw_json_get (column, "name"));
  const HwJson *after = before != NULL ? find_column_successor (entry, old, before)
                                       : find_column (entry, "name", hw_json_get (column, "name"));

  if (!is_ours (column)) {
    add_name (losses->own_columns, entry, name);
    return TRUE;
  }
  if (after == NULL) {
    add_name (losses->dropped_columns, entry, name);
    return check_unneeded (dependents, entry, name, "dropped", error);
  }
  if (before == NULL || hw_json_equal (hw_json_get (before, "type"), hw_json_get (after, "type")))
    return TRUE;
  return check_unneeded (dependents, entry, name, "given another type", error);
}

static gboolean
predict_reset (const Target *target, const HwJson *entry, const HwJson *old, Losses *losses,
               GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, entry, error);
  const HwJson *columns = hw_json_get (copy, "columns");

  if (hw_json_length (copy) == 0)
    return copy != NULL;
  if (!check_names_free (copy, entry, error))
    return FALSE;
  if (!check_unneeded (hw_json_get (copy, "referrers"), entry, NULL, "emptied", error))
    return FALSE;
  if (must_remake (entry, old) && !check_droppable (copy, entry, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (!predict_column_loss (hw_json_at (columns, i), entry, old, losses, error))
      return FALSE;
  add_name (losses->emptied_tables, entry, NULL);
  return count_rows (target, copy, entry, losses, error);
}

static gboolean
predict_drop (const Target *target, const HwJson *old, Losses *losses, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, old, error);

  if (!is_ours (copy))
    return copy != NULL;
  add_name (losses->dropped_tables, old, NULL);
  return check_droppable (copy, old, error);
}

gboolean
predict_losses (const Target *target, const HwJson *mirror, const HwJson *old_mirror,
                Losses *losses, GError **error)
{
  *losses = (Losses){ .emptied_tables = hw_json_new_array (),
                      .dropped_tables = hw_json_new_array (),
                      .dropped_columns = hw_json_new_array (),
                      .own_columns = hw_json_new_array () };
  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i);

    if (!predict_reset (target, entry, find_table (old_mirror, entry), losses, error))
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (old_mirror); i++) {
    const HwJson *old = hw_json_at (old_mirror, i);

    if (find_table (mirror, old) == NULL && !predict_drop (target, old, losses, error))
      return FALSE;
  }
  return TRUE;
}
