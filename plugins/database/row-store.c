/* An upsert is an UPDATE or a plain INSERT. ON CONFLICT would demand every required column even of
 * a row that exists, use up a sequence's values, and not say which it did; and it cannot be used
 * with rules or a temporal key. It remains for a row that the lookup cannot find. */
#include "row-store.h"
#include "row-lookup.h"

typedef struct {
  const RowPlan *plan;
  HwConnection *connection;
  gsize page_bytes;
  RowStored *stored;
  RowPlace place;
  gboolean unreadable;  /* a policy may keep the role from reading its new row */
  GPtrArray *sequenced; /* the cells whose sequences must be moved if the row is written */
} Write;

typedef gboolean (*CellTest) (const RowPlan *plan, const RowCell *cell);

void
row_stored_clear (RowStored *stored)
{
  g_clear_pointer (&stored->returned, hw_json_free);
  g_clear_pointer (&stored->written_to, hw_json_free);
}

static void
clear_write (Write *write)
{
  g_clear_pointer (&write->sequenced, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Write, clear_write)

/* Appends the cells that @wanted picks: each by @format, which gets the name and then the value. */
static void
append_cells (const RowPlan *plan, CellTest wanted, const char *format, HwQuery *query)
{
  const char *separator = "";

  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (wanted == NULL || wanted (plan, cell)) {
      hw_query_append (query, separator);
      hw_query_append (query, format, hw_column_get_name (cell->column), cell->text);
      separator = ", ";
    }
}

static gboolean
is_conflict (G_GNUC_UNUSED const RowPlan *plan, const RowCell *cell)
{
  return cell->conflict;
}

/* A row of nothing but its key is set to itself, if the role may, so that its triggers still run.
 */
static gboolean
is_assigned (const RowPlan *plan, const RowCell *cell)
{
  for (guint i = 0; i < plan->n_cells; i++)
    if (plan->cells[i].updated)
      return cell->updated;
  if (!hw_column_is (cell->column, HW_COLUMN_UPDATABLE))
    return FALSE;
  return plan->mode == ROW_UPSERT && cell->conflict
         && !hw_column_is (cell->column, HW_COLUMN_GENERATED);
}

static gboolean
has_assignment (const RowPlan *plan)
{
  for (guint i = 0; i < plan->n_cells; i++)
    if (is_assigned (plan, &plan->cells[i]))
      return TRUE;
  return FALSE;
}

static HwPage *
select_returning (const Write *write, HwQuery *query)
{
  HwPage *page = hw_page_new (1, write->page_bytes);

  for (guint i = 0; i < write->plan->returning->len; i++)
    hw_page_select (page, write->plan->returning->pdata[i], query);
  return page;
}

/* Returns how many rows @query gave or wrote, or -1. The first is kept if there is a @page. */
static gint64
run (Write *write, HwQuery *query, HwPage *page, GError **error)
{
  g_autoptr (HwResult) result = NULL;

  hw_query_vouch (query);
  result = hw_connection_run (write->connection, query, error);
  if (result == NULL)
    return -1;
  if (page != NULL && hw_result_count_rows (result) > 0 && hw_page_add_row (page, result, 0))
    write->stored->returned = hw_json_copy (hw_json_at (hw_page_get_items (page), 0));
  return (gint64) hw_result_count_affected (result);
}

static gboolean
execute (Write *write, const char *statement, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("%S", statement);

  return run (write, query, NULL, error) >= 0;
}

/* A rule may forbid RETURNING. */
static gboolean
can_return (const Write *write)
{
  return write->plan->returning->len > 0 && !write->plan->has_rules && !write->unreadable;
}

static void
classify_diverted (const HwRowCounts *counts, RowOutcome intended, RowStored *stored)
{
  const HwJson *others = counts->others;

  if (counts->inserted > 0) {
    stored->outcome = intended;
  } else if (counts->changed > 0) {
    stored->outcome = ROW_UPDATED;
  } else if (hw_json_length (others) > 0 || !counts->complete) {
    stored->outcome = ROW_REDIRECTED;
    stored->written_to = hw_json_new_array ();
    for (guint i = 0; i < hw_json_length (others); i++)
      hw_json_append_string (stored->written_to,
                             hw_json_get_string (hw_json_at (others, i), "table"));
  }
}

/* Runs an INSERT or an UPDATE, and sets the outcome unless it wrote nothing at all. */
static gboolean
run_write (Write *write, HwQuery *query, RowOutcome intended, GError **error)
{
  const RowPlan *plan = write->plan;
  g_autoptr (HwRowTally) tally = NULL;
  const HwRowCounts *counts;
  g_autoptr (HwPage) page = NULL;
  gint64 count;

  if (intended == ROW_INSERTED ? plan->diverts_inserts : plan->diverts_updates) {
    tally = hw_row_tally_begin (write->connection, plan->table, error);
    if (tally == NULL)
      return FALSE;
  }
  if (can_return (write)) {
    hw_query_append (query, " RETURNING ");
    page = select_returning (write, query);
  }
  count = run (write, query, page, error);
  if (count < 0)
    return FALSE;
  /* Under a rule the count may be that of another statement. */
  if (count > 0 && !plan->has_rules) {
    write->stored->outcome = intended;
    if (count == 1)
      return TRUE;
    return row_lookup_fail_several (error);
  }
  if (tally == NULL)
    return TRUE;
  counts = hw_row_tally_finish (tally, error);
  if (counts == NULL)
    return FALSE;
  classify_diverted (counts, intended, write->stored);
  return TRUE;
}

/* A trigger may skip an update because it would change nothing. */
static gboolean
detect_unchanged (Write *write, GError **error)
{
  const RowPlan *plan = write->plan;
  gboolean held = TRUE;

  for (const RowCell *cell = plan->cells; held && cell < plan->cells + plan->n_cells; cell++)
    if (cell->updated
        && !row_lookup_compare (plan, write->connection, write->place, cell, &held, error))
      return FALSE;
  if (held) {
    row_stored_clear (write->stored);
    write->stored->outcome = ROW_UNCHANGED;
  }
  return TRUE;
}

static gboolean
update (Write *write, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("UPDATE ");

  if (!has_assignment (write->plan)) {
    write->stored->outcome = write->plan->mode == ROW_IGNORE ? ROW_IGNORED : ROW_UNCHANGED;
    return TRUE;
  }
  row_lookup_append_table (write->plan, write->place, query);
  hw_query_append (query, " SET ");
  append_cells (write->plan, is_assigned, "%I = %V", query);
  row_lookup_append_match (write->plan, query);
  if (!run_write (write, query, ROW_UPDATED, error))
    return FALSE;
  if (write->stored->outcome == ROW_UPDATED)
    return TRUE;
  return detect_unchanged (write, error);
}

static gboolean
insert (Write *write, gboolean on_conflict, GError **error)
{
  const RowPlan *plan = write->plan;
  g_autoptr (HwQuery) query = hw_query_new ("INSERT INTO %S (", hw_table_get_sql (plan->table));
  gboolean updates = on_conflict && has_assignment (plan);

  if (!row_plan_check_insert (plan, error))
    return FALSE;
  append_cells (plan, NULL, "%I", query);
  for (guint i = 0; i < plan->n_cells; i++)
    hw_query_append (query, "%S%V", i == 0 ? ") VALUES (" : ", ", plan->cells[i].text);
  hw_query_append (query, ")");
  if (on_conflict) {
    hw_query_append (query, " ON CONFLICT (");
    append_cells (plan, is_conflict, "%I", query);
    hw_query_append (query, ") WHERE");
    row_lookup_append_conditions (plan, "AND", query);
    hw_query_append (query, updates ? " DO UPDATE SET " : " DO NOTHING");
    append_cells (plan, is_assigned, "%I = %V", query);
  }
  return run_write (write, query, updates ? ROW_UPDATED : ROW_INSERTED, error);
}

static gboolean
locate (Write *write, GError **error)
{
  if (!row_lookup_find (write->plan, write->connection, has_assignment (write->plan), &write->place,
                        error))
    return FALSE;
  clear_write (write);
  write->sequenced =
      row_lookup_list_sequenced (write->plan, write->connection, write->place, error);
  return write->sequenced != NULL;
}

/* The row may have been committed since the lookup. If it is still not found, a policy hides it or
 * its index compares in a way of its own, and ON CONFLICT has the answer. */
static gboolean
write_after_conflict (Write *write, GError **error)
{
  const RowPlan *plan = write->plan;

  if (!execute (write, "ROLLBACK TO attempt", error))
    return FALSE;
  if (!locate (write, error))
    return FALSE;
  if (write->place != ROW_ABSENT)
    return update (write, error);
  return insert (write, !plan->has_rules && !hw_json_get_boolean (plan->conflict_key, "temporal"),
                 error);
}

/* A row that is put into a child meets no index of the parent's, so writers of a key take turns. */
static gboolean
lock_key (Write *write, GError **error)
{
  const RowPlan *plan = write->plan;
  const HwJson *names = hw_json_get (plan->conflict_key, "columns");
  g_autoptr (GString) key = g_string_new (hw_table_get_sql (plan->table));
  g_autoptr (HwQuery) query = NULL;

  if (!plan->names_row || !plan->diverts_inserts || !hw_table_is (plan->table, HW_TABLE_INHERITED))
    return TRUE;
  for (guint i = 0; i < hw_json_length (names); i++)
    g_string_append_printf (key, " %s",
                            row_plan_find_cell (plan, hw_json_string_at (names, i))->text ?: "");
  query = hw_query_new (
      "SELECT pg_catalog.pg_advisory_xact_lock (pg_catalog.hashtextextended (%V, 0))", key->str);
  return run (write, query, NULL, error) >= 0;
}

static gboolean
write_row (Write *write, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!lock_key (write, error))
    return FALSE;
  if (!locate (write, error))
    return FALSE;
  if (write->place != ROW_ABSENT)
    return update (write, error);
  if (!write->plan->names_row && !write->plan->has_policies)
    return insert (write, FALSE, error);

  if (!execute (write, "SAVEPOINT attempt", error))
    return FALSE;
  if (insert (write, FALSE, &failure))
    return TRUE;
  if (write->plan->names_row
      && (hw_error_has_sqlstate (failure, "23505") || hw_error_has_sqlstate (failure, "23P01")))
    return write_after_conflict (write, error);
  if (write->plan->has_policies && can_return (write) && hw_error_has_sqlstate (failure, "42501")) {
    write->unreadable = TRUE;
    if (!execute (write, "ROLLBACK TO attempt", error))
      return FALSE;
    return insert (write, FALSE, error);
  }
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* Of the rows that can be seen, only this transaction's own are of one that is still in progress.
 * The highest key comes first, since that is where a sequence puts a new row. */
static void
append_own_row (const RowPlan *plan, HwQuery *query)
{
  const HwJson *key = plan->conflict_key ?: hw_json_at (hw_table_get_keys (plan->table), 0);
  const HwColumn *first =
      key != NULL
          ? hw_table_find_column (plan->table, hw_json_string_at (hw_json_get (key, "columns"), 0))
          : NULL;

  hw_query_append (query,
                   "%S AS t WHERE CASE WHEN pg_catalog.age (t.xmin) <= 0 THEN"
                   " pg_catalog.pg_xact_status ((pg_catalog.pg_current_xact_id ()::text::int8"
                   " - pg_catalog.age (t.xmin))::text::xid8) = 'in progress' END",
                   hw_table_get_sql (plan->table));
  if (first != NULL)
    hw_query_append (query, " ORDER BY t.%S DESC", hw_column_get_sql (first));
}

static gboolean
needs_reading_back (const Write *write)
{
  return write->plan->returning->len > 0 && write->stored->returned == NULL
         && write->stored->outcome != ROW_REDIRECTED && !write->unreadable;
}

/* For a row that RETURNING did not give. The write stands even if the row cannot be read. */
static gboolean
read_back (Write *write, GError **error)
{
  const RowPlan *plan = write->plan;
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");
  g_autoptr (HwPage) page = select_returning (write, query);
  g_autoptr (GError) failure = NULL;

  hw_query_append (query, " FROM ");
  if (plan->names_row) {
    row_lookup_append_table (plan, write->place == ROW_IN_TABLE ? ROW_IN_TABLE : ROW_IN_CHILD,
                             query);
    row_lookup_append_match (plan, query);
  } else {
    append_own_row (plan, query);
  }
  hw_query_append (query, " LIMIT 1");
  if (!execute (write, "SAVEPOINT reading", error))
    return FALSE;
  if (run (write, query, page, &failure) >= 0)
    return TRUE;
  return execute (write, "ROLLBACK TO reading", error);
}

static gboolean
advance_sequences (Write *write, GError **error)
{
  /* No rollback undoes the move, so a deferred constraint has its say first. */
  if (write->sequenced->len > 0 && !execute (write, "SET CONSTRAINTS ALL IMMEDIATE", error))
    return FALSE;
  for (guint i = 0; i < write->sequenced->len; i++) {
    const RowCell *cell = write->sequenced->pdata[i];

    if (!hw_sequence_advance (write->connection, write->plan->table, cell->column, cell->text,
                              error))
      return FALSE;
  }
  return TRUE;
}

gboolean
row_store (const RowPlan *plan, HwConnection *connection, gsize page_bytes, RowStored *stored,
           GError **error)
{
  g_auto (Write) write = { plan, connection, page_bytes, stored, .place = ROW_ABSENT };

  if (!write_row (&write, error))
    return FALSE;
  if (stored->outcome == ROW_SKIPPED && plan->mode == ROW_IGNORE)
    stored->outcome = ROW_IGNORED;
  if (stored->outcome == ROW_IGNORED)
    return TRUE;
  if (stored->outcome == ROW_SKIPPED)
    return hw_fail (error, "ROW_WRITE_FAILED",
                    "Nothing was written. Ask the table's owner what it expects.",
                    "a trigger or a rule on %s skipped the row", hw_table_get_sql (plan->table));
  if (needs_reading_back (&write) && !read_back (&write, error))
    return FALSE;
  return advance_sequences (&write, error);
}
