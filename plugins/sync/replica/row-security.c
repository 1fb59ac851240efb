/* A copy has none of the source's policies. When a table gets row-level security that no operator
 * has accepted, the rows that it hides are in the project already, and in its indexes. So the
 * project is closed, and nothing is lost: the stream goes on, and it opens again as it is. */
#include "handlers.h"
#include "replica.h"

static const HwJson *
get_accepted (const Replica *replica)
{
  return replica->record->accepted.row_security;
}

/* A table that cannot be seen, because it or the source is gone, stays as it was. */
static gboolean
must_withhold (const Replica *replica, const HwJson *entry)
{
  const HwJson *table = find_successor (replica->tables, entry);

  if (table == NULL)
    return find_table (replica->record->withheld, entry) != NULL
           && find_table (get_accepted (replica), entry) == NULL;
  return hw_json_get_boolean (table, "row_security")
         && find_table (get_accepted (replica), table) == NULL;
}

HwJson *
list_withheld (const Replica *replica)
{
  const HwJson *mirror = replica->record->mirror;
  HwJson *withheld = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (must_withhold (replica, hw_json_at (mirror, i)))
      hw_json_append (withheld, dup_table_name (hw_json_at (mirror, i)));
  return withheld;
}

static char *
dup_counted_tables (const HwJson *tables)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (tables); i++)
    add_name (names, hw_json_at (tables, i), NULL);
  return dup_counted (names, "table", "tables");
}

gboolean
check_row_security (const Replica *replica, GError **error)
{
  g_autofree char *names = dup_counted_tables (replica->withheld);

  if (hw_json_length (replica->withheld) == 0)
    return TRUE;
  return hw_fail (error, CODE_ROW_SECURITY,
                  "An operator can open it with `howdah sync accept-row-security`, or delete it.",
                  "the project is closed, since it would show rows that row-level security hides "
                  "on the source, in %s",
                  names);
}

char *
dup_row_security_warning (const Replica *replica)
{
  g_autoptr (HwJson) protected = list_protected (replica->tables);
  const HwJson *tables = replica->tables != NULL ? protected : get_accepted (replica);
  g_autoptr (HwJson) synced = hw_json_new_array ();
  g_autofree char *names = NULL;

  for (guint i = 0; i < hw_json_length (tables); i++)
    if (find_successor (replica->record->mirror, hw_json_at (tables, i)) != NULL)
      hw_json_append (synced, hw_json_copy (hw_json_at (tables, i)));
  if (hw_json_length (synced) == 0)
    return NULL;
  names = dup_counted_tables (synced);
  return g_strdup_printf ("The source has row-level security on %s, and the copy has none: all who "
                          "can read this project see every row.",
                          names);
}

static gboolean
observe_withheld (HwCall *call, Replica *replica, GError **error)
{
  if (!replica_observe_for_call (replica, call, error))
    return FALSE;
  if (hw_json_length (replica->withheld) > 0)
    return TRUE;
  return hw_fail (error, "SYNC_ACTION_INVALID_FOR_STAGE", "Nothing needs to be done.",
                  "no table of this sync has row-level security that is not accepted");
}

gboolean
check_acceptance (HwCall *call, GError **error)
{
  g_auto (Replica) replica = { 0 };
  g_autofree char *names = NULL;

  if (!observe_withheld (call, &replica, error))
    return FALSE;
  names = dup_counted_tables (replica.withheld);
  hw_call_summarize (call,
                     "Open the project \"%s\". All who can read it will see every row of %s, "
                     "including those that row-level security hides on the source.",
                     hw_project_get_name (replica.project), names);
  pin_json (call, replica.withheld);
  return TRUE;
}

gboolean
accept_synchronized_row_security (HwCall *call, GError **error)
{
  g_auto (Replica) replica = { 0 };
  g_autoptr (HwJson) tables = NULL;
  Record changes = { 0 };

  if (!observe_withheld (call, &replica, error))
    return FALSE;
  tables = get_accepted (&replica) != NULL ? hw_json_copy (get_accepted (&replica))
                                           : hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (replica.withheld); i++) {
    const HwJson *entry = find_table (replica.record->mirror, hw_json_at (replica.withheld, i));

    hw_json_append (tables, dup_table_name (find_successor (replica.tables, entry) ?: entry));
  }
  changes.accepted.unlimited_wal = replica.record->accepted.unlimited_wal;
  changes.accepted.row_security = tables;
  return reconfigure (call, &replica, &changes, FIELD_ACCEPTED, FIELD_GENERATION, error);
}
