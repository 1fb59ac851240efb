/* Counts what a write really did, from the statistics that PostgreSQL keeps of the transaction.
 *
 * Those may still hold the session's earlier transactions, so only a difference means anything. */
#include "internal.h"

struct HwRowTally {
  HwConnection *connection;
  char *table_sql;
  HwJson *before; /* by the table's number, its row of tally-writes.sql */
  HwRowCounts counts;
};

void
hw_row_tally_free (HwRowTally *tally)
{
  if (tally == NULL)
    return;
  g_free (tally->table_sql);
  hw_json_free (tally->before);
  hw_json_free (tally->counts.others);
  g_free (tally);
}

static HwResult *
read_counts (const HwRowTally *tally, GError **error)
{
  return hw_connection_query_catalog (tally->connection, "tally-writes.sql",
                                      HW_PARAMETERS (tally->table_sql), error);
}

HwRowTally *
hw_row_tally_begin (HwConnection *connection, const HwTable *table, GError **error)
{
  g_autoptr (HwRowTally) tally = g_new0 (HwRowTally, 1);
  g_autoptr (HwResult) counts = NULL;

  g_return_val_if_fail (connection->in_transaction, NULL);

  tally->connection = connection;
  tally->table_sql = g_strdup (table->sql);
  tally->before = hw_json_new_object ();
  tally->counts.others = hw_json_new_array ();
  counts = read_counts (tally, error);
  if (counts == NULL)
    return NULL;
  for (guint row = 0; row < hw_result_count_rows (counts); row++) {
    HwJson *entry = hw_json_set_object (tally->before, hw_result_get_text (counts, row, "oid"));

    hw_json_set_integer (entry, "inserted", hw_result_get_integer (counts, row, "inserted"));
    hw_json_set_integer (entry, "changed", hw_result_get_integer (counts, row, "changed"));
  }
  return g_steal_pointer (&tally);
}

static gint64
count_since (const HwRowTally *tally, const HwResult *counts, guint row, const char *what)
{
  const HwJson *before = hw_json_get (tally->before, hw_result_get_text (counts, row, "oid"));

  return MAX (hw_result_get_integer (counts, row, what) - hw_json_get_integer (before, what), 0);
}

const HwRowCounts *
hw_row_tally_finish (HwRowTally *tally, GError **error)
{
  g_autoptr (HwResult) counts = read_counts (tally, error);

  if (counts == NULL)
    return NULL;
  tally->counts.complete = hw_result_get_boolean (counts, 0, "complete");
  for (guint row = 0; row < hw_result_count_rows (counts); row++) {
    gint64 inserted = count_since (tally, counts, row, "inserted");
    gint64 changed = count_since (tally, counts, row, "changed");

    if (hw_result_get_boolean (counts, row, "own")) {
      tally->counts.inserted += inserted;
      tally->counts.changed += changed;
    } else if (inserted + changed > 0) {
      HwJson *other = hw_json_append (tally->counts.others, hw_json_new_object ());

      hw_json_set_string (other, "table", hw_result_get_text (counts, row, "name"));
      hw_json_set_integer (other, "inserted", inserted);
      hw_json_set_integer (other, "changed", changed);
    }
  }
  return &tally->counts;
}
