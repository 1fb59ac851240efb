/* A copy has none of the source's policies. When a table gets row-level security that no operator
 * has accepted, the rows that it hides are in the project already, and in its indexes. So the
 * project is closed, and nothing is lost: the stream goes on, and it opens again as it is. */
#include "handlers.h"
#include "replica.h"

static const HwJson *
get_accepted (const Look *look)
{
  return hw_json_get (hw_json_get (look->record, "accepted"), "row_security");
}

/* A table that cannot be seen, because it or the source is gone, stays as it was. */
static gboolean
must_withhold (const Look *look, const HwJson *entry)
{
  const HwJson *table = find_successor (look->tables, entry);

  if (table == NULL)
    return find_table (hw_json_get (look->record, "withheld"), entry) != NULL
           && find_table (get_accepted (look), entry) == NULL;
  return hw_json_get_boolean (table, "row_security")
         && find_table (get_accepted (look), table) == NULL;
}

HwJson *
list_withheld (const Look *look)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");
  HwJson *withheld = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (must_withhold (look, hw_json_at (mirror, i)))
      hw_json_carry (hw_json_append (withheld, hw_json_new_object ()), hw_json_at (mirror, i),
                     "schema_name table_name");
  return withheld;
}

static char *
dup_table_names (const HwJson *tables)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (tables); i++)
    add_name (names, hw_json_at (tables, i), NULL);
  return dup_counted (names, "table", "tables");
}

gboolean
check_protected (const Look *look, GError **error)
{
  g_autofree char *names = dup_table_names (look->withheld);

  if (hw_json_length (look->withheld) == 0)
    return TRUE;
  return hw_fail (error, CODE_ROW_SECURITY,
                  "An operator can open it with `howdah sync accept-row-security`, or delete it.",
                  "the project is closed, since it would show rows that row-level security hides "
                  "on the source, in %s",
                  names);
}

char *
dup_protection_warning (const Look *look)
{
  g_autoptr (HwJson) protected = list_protected (look->tables);
  const HwJson *tables = look->tables != NULL ? protected : get_accepted (look);
  g_autoptr (HwJson) synced = hw_json_new_array ();
  g_autofree char *names = NULL;

  for (guint i = 0; i < hw_json_length (tables); i++)
    if (find_successor (hw_json_get (look->record, "mirror"), hw_json_at (tables, i)) != NULL)
      hw_json_append (synced, hw_json_copy (hw_json_at (tables, i)));
  if (hw_json_length (synced) == 0)
    return NULL;
  names = dup_table_names (synced);
  return g_strdup_printf ("The source has row-level security on %s, and the copy has none: all who "
                          "can read this project see every row.",
                          names);
}

static gboolean
examine (HwCall *call, Look *look, GError **error)
{
  if (!look_for_call (look, call, error))
    return FALSE;
  if (hw_json_length (look->withheld) > 0)
    return TRUE;
  return hw_fail (error, "SYNC_ACTION_INVALID_FOR_STAGE", "Nothing needs to be done.",
                  "no table of this sync has row-level security that is not accepted");
}

gboolean
check_acceptance (HwCall *call, GError **error)
{
  g_auto (Look) look = { 0 };
  g_autofree char *names = NULL;

  if (!examine (call, &look, error))
    return FALSE;
  names = dup_table_names (look.withheld);
  hw_call_summarize (call,
                     "Open the project \"%s\". All who can read it will see every row of %s, "
                     "including those that row-level security hides on the source.",
                     hw_project_get_name (look.project), names);
  pin_json (call, look.withheld);
  return TRUE;
}

gboolean
accept_synchronized_row_security (HwCall *call, GError **error)
{
  g_auto (Look) look = { 0 };
  g_autoptr (HwJson) changes = hw_json_new_object ();
  HwJson *tables;

  if (!examine (call, &look, error))
    return FALSE;
  hw_json_carry (changes, look.record, "accepted");
  tables = hw_json_ensure_array (hw_json_ensure_object (changes, "accepted"), "row_security");
  for (guint i = 0; i < hw_json_length (look.withheld); i++) {
    const HwJson *entry =
        find_table (hw_json_get (look.record, "mirror"), hw_json_at (look.withheld, i));

    hw_json_carry (hw_json_append (tables, hw_json_new_object ()),
                   find_successor (look.tables, entry) ?: entry, "schema_name table_name");
  }
  return change_course (call, &look, changes, "generation", error);
}
