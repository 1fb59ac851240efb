/* Which of the project's tables and columns are copies that Howdah made. The project's URL lets a
 * person add others, even under the same names, so they are known by oid and by number. */
#include "target.h"

void
target_clear (Target *target)
{
  g_clear_pointer (&target->connection, hw_connection_release);
}

gboolean
claim_parts (HwPlugin *plugin, const char *project_id, const HwJson *parts, GError **error)
{
  g_autofree char *text = hw_json_to_string (parts, HW_JSON_COMPACT);
  g_autoptr (HwJson) saved = query_store (plugin, hw_plugin_get_sql (plugin, "claim-copies.sql"),
                                          HW_PARAMETERS (project_id, text), error);

  return saved != NULL;
}

static gboolean
is_listed (const HwJson *numbers, gint64 number)
{
  for (guint i = 0; i < hw_json_length (numbers); i++)
    if (hw_json_as_integer (hw_json_at (numbers, i), -1) == number)
      return TRUE;
  return FALSE;
}

HwJson *
describe_copy (const Target *target, const HwJson *table, GError **error)
{
  g_autoptr (HwJson) copy =
      query_json (target->connection, hw_plugin_get_sql (target->plugin, "describe-copy.sql"),
                  HW_PARAMETERS (NAME_OF (table)), error);
  g_autoptr (HwJson) numbers = NULL, columns = NULL;
  HwJson *marked;

  if (hw_json_length (copy) == 0)
    return g_steal_pointer (&copy);
  numbers =
      query_store (target->plugin,
                   "SELECT to_json (ARRAY (SELECT column_number FROM howdah.sync_copies "
                   "WHERE project_id = $1 AND table_oid = $2))::text",
                   HW_PARAMETERS (target->project_id, hw_json_get_string (copy, "oid")), error);
  if (numbers == NULL)
    return NULL;
  hw_json_set_boolean (copy, "ours", is_listed (numbers, 0));
  columns = hw_json_steal (copy, "columns");
  marked = hw_json_set_array (copy, "columns");
  for (guint i = 0; i < hw_json_length (columns); i++) {
    HwJson *column = hw_json_append (marked, hw_json_copy (hw_json_at (columns, i)));

    hw_json_set_boolean (column, "ours",
                         is_listed (numbers, hw_json_get_integer (column, "number")));
  }
  return g_steal_pointer (&copy);
}

gboolean
is_ours (const HwJson *table_or_column)
{
  return hw_json_get_boolean (table_or_column, "ours");
}

static void
add_part (HwJson *parts, const HwJson *copy, gint64 number)
{
  HwJson *part = hw_json_append (parts, hw_json_new_array ());

  hw_json_append_string (part, hw_json_get_string (copy, "oid"));
  hw_json_append (part, hw_json_new_integer (number));
}

/* Noted first, since a crash in between must not leave a copy that counts as somebody else's. */
gboolean
commit_copy (const Target *target, const HwJson *entry, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, entry, error), parts = hw_json_new_array ();
  const HwJson *columns = hw_json_get (copy, "columns");

  if (copy == NULL)
    return FALSE;
  add_part (parts, copy, 0);
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (find_column (entry, "name", hw_json_get (hw_json_at (columns, i), "name")) != NULL)
      add_part (parts, copy, hw_json_get_integer (hw_json_at (columns, i), "number"));
  if (!claim_parts (target->plugin, target->project_id, parts, error))
    return FALSE;
  return hw_connection_commit (target->connection, error);
}

gboolean
check_names_free (const HwJson *copy, const HwJson *entry, GError **error)
{
  const char *hint = "Have the user rename it, or drop it; then try again.";
  const HwJson *columns = hw_json_get (copy, "columns");

  if (hw_json_length (copy) > 0 && !is_ours (copy))
    return hw_fail (error, CODE_IN_THE_WAY, hint,
                    "the project has a table %s.%s that this sync did not make", NAME_OF (entry));
  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i), *name = hw_json_get (column, "name");

    if (!is_ours (column) && find_column (entry, "name", name) != NULL)
      return hw_fail (error, CODE_IN_THE_WAY, hint,
                      "the project has a column %s.%s.%s that this sync did not make",
                      NAME_OF (entry), hw_json_as_string (name));
  }
  return TRUE;
}

gboolean
check_unneeded (const HwJson *dependents, const HwJson *table, const char *column, const char *fate,
                GError **error)
{
  g_autofree char *listed = dup_enumeration (dependents);
  g_autofree char *name = g_strjoin (".", NAME_OF (table), column, NULL);

  if (hw_json_length (dependents) == 0)
    return TRUE;
  return hw_fail (error, CODE_IN_THE_WAY, "Have the user drop or change those; then try again.",
                  "%s must be %s, and the project has objects of its own that need it: %s", name,
                  fate, listed);
}

gboolean
check_droppable (const HwJson *copy, const HwJson *table, GError **error)
{
  g_autoptr (HwJson) dependents = hw_json_copy (hw_json_get (copy, "dependents"));
  const HwJson *columns = hw_json_get (copy, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i);
    g_autofree char *name = g_strconcat ("column ", hw_json_get_string (column, "name"), NULL);

    if (!is_ours (column))
      hw_json_append_string (dependents, name);
  }
  return check_unneeded (dependents, table, NULL, "dropped", error);
}
