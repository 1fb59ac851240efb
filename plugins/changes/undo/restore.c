/* One statement restores several tables. Foreign keys are checked at its end, so rows that refer to
 * each other come back in any order, and no key finds anything to cascade to. */
#include "restore.h"
#include "../base/image.h"

static void
append_table (const Relation *relation, HwQuery *query)
{
  hw_query_append (query, "%S%S", relation_is_inherited (relation) ? "ONLY " : "", relation->sql);
}

/* Appends each value that has cells: as its column's name, as its expression, or as both. */
static void
append_values (const Effect *effect, gboolean names, gboolean expressions, HwQuery *query)
{
  const char *separator = "";

  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    if (value->kind != VALUE_CELLS)
      continue;
    hw_query_append (query, "%S", separator);
    if (names)
      hw_query_append (query, "%I%S", value->column->name, expressions ? " = " : "");
    if (expressions)
      overlay_append_value (effect, value, query);
    separator = ", ";
  }
}

/* It returns each row's number, or 0 if they come in order, its image and that of its key. */
static void
append_statement (Session *session, const Reversal *reversal, HwQuery *query)
{
  const Effect *effect = reversal->effect;
  const Relation *relation = effect->relation;
  gboolean has_columns = reversal->entry->restored->len > 0;

  if (effect->action == HW_WRITE_DELETE) {
    hw_query_append (query, "DELETE FROM ");
    append_table (relation, query);
    effect_append_where (effect, query);
  } else if (effect->action == HW_WRITE_INSERT) {
    hw_query_append (query, "INSERT INTO %S %S", relation->sql, has_columns ? "(" : "");
    append_values (effect, TRUE, FALSE, query);
    hw_query_append (query, has_columns ? ") OVERRIDING SYSTEM VALUE SELECT " : "SELECT");
    append_values (effect, FALSE, TRUE, query);
    hw_query_append (query, " FROM ");
    overlay_append_cells (session, effect, query);
  } else {
    hw_query_append (query, "UPDATE ");
    append_table (relation, query);
    hw_query_append (query, " SET ");
    append_values (effect, TRUE, TRUE, query);
    hw_query_append (query, " FROM ");
    overlay_append_cells (session, effect, query);
    effect_append_where (effect, query);
    hw_query_append (query, " AND %S = \"howdah cell part\" AND %S = \"howdah cell place\"",
                     relation->part_sql, relation->place_sql);
  }
  hw_query_append (query, " RETURNING %S, %S, %S",
                   effect->action == HW_WRITE_UPDATE ? "\"howdah row\"" : "0::pg_catalog.int8",
                   image_sql (session, reversal->entry->restored),
                   image_sql (session, relation->key));
}

static HwQuery *
make_query (Session *session, const GPtrArray *reversals)
{
  HwQuery *query = hw_query_new ("WITH ");

  for (guint i = 0; i < reversals->len; i++) {
    hw_query_append (query, "%S\"howdah reversal %d\" AS (", i > 0 ? ", " : "", (int) i);
    append_statement (session, reversals->pdata[i], query);
    hw_query_append (query, ")");
  }
  for (guint i = 0; i < reversals->len; i++)
    hw_query_append (query, "%S SELECT %d, * FROM \"howdah reversal %d\"",
                     i > 0 ? " UNION ALL" : "", (int) i, (int) i);
  return query;
}

static void
name_altered_columns (Session *session, const GPtrArray *columns, const GPtrArray *pairs,
                      HwJson *names)
{
  for (guint row = 0; row < pairs->len; row += 2) {
    const char **wanted = image_split (session, pairs->pdata[row], columns->len);
    const char **written = image_split (session, pairs->pdata[row + 1], columns->len);

    for (guint i = 0; i < columns->len; i++) {
      const char *name = ((const Column *) columns->pdata[i])->name;

      if (g_strcmp0 (wanted[i], written[i]) != 0 && !hw_json_contains (names, name))
        hw_json_append_string (names, name);
    }
  }
}

/* @pairs has, in turn, what each altered row should have become and what it has. A table with
 * triggers has its whole rows recorded, so these give the rows' fingerprints. */
static gboolean
note_altered (Restoration *restoration, const RecordEntry *entry, const GPtrArray *pairs,
              GError **error)
{
  Session *session = restoration->session;
  HwJson *altered = hw_json_append (restoration->altered, hw_json_new_object ());
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT pg_catalog.string_agg (%S::pg_catalog.text, ' ') FROM ",
                    image_fingerprint_sql (session, entry->restored));
  const HwResult *fingerprints;

  relation_describe (entry->relation, altered);
  name_altered_columns (session, entry->restored, pairs, hw_json_set_array (altered, "columns"));
  hw_json_set_integer (altered, "count", pairs->len / 2);
  image_append_rows (session, entry->restored, pairs, query);
  hw_query_append (query, " AS pairs");
  fingerprints = session_run (session, query, error);
  if (fingerprints == NULL)
    return FALSE;
  restoration->aliases = session_format (session, "%s%s ", restoration->aliases ?: "",
                                         hw_result_get_text_at (fingerprints, 0, 0));
  return TRUE;
}

/* Which of the reversal's rows a returned one is. */
static guint
get_index (const HwResult *rows, guint first, guint row)
{
  guint64 number = g_ascii_strtoull (hw_result_get_text_at (rows, row, 1), NULL, 10);

  return number > 0 ? (guint) number - 1 : row - first;
}

/* Describes the written rows as if an update had made them what they are. Reversing that update
 * then finds whatever triggers have altered, even after the statement. */
static RecordEntry *
describe_returned (Session *session, const Reversal *reversal, const HwResult *rows, guint first)
{
  RecordEntry *entry = session_new (session, RecordEntry, 1);

  *entry = *reversal->entry;
  entry->action = HW_WRITE_UPDATE;
  entry->key = entry->relation->key;
  entry->assigned = session_new_list (session);
  entry->rows = NULL;
  entry->text = "";
  for (guint row = first; row < first + reversal->images->len; row++) {
    RecordRow returned = { 0, hw_result_get_text_at (rows, row, 3),
                           reversal->images->pdata[get_index (rows, first, row)] };

    g_array_append_val (record_entry_get_rows (session, entry), returned);
  }
  return entry;
}

static gboolean
check_written (Restoration *restoration, const Reversal *reversal, const HwResult *rows,
               guint first, guint end, GError **error)
{
  const Effect *effect = reversal->effect;
  g_autoptr (GPtrArray) pairs = g_ptr_array_new ();

  if (end - first != effect->count && !effect_may_be_diverted (effect))
    return hw_fail (
        error, HW_CODE_OUTDATED,
        "Nothing has changed. Try again, unless a policy keeps the role from these rows.",
        "some rows of %s could not be put back", effect->relation->sql);
  if (end - first != effect->count) {
    hw_fail (error, "CHANGE_NOT_UNDOABLE", "Nothing has changed. Mend the rows with a new change.",
             "a trigger on %s skips or redirects the rows that the undo would %s",
             effect->relation->sql, effect_name_action (effect->action));
    hw_error_set_variant (error, "trigger");
    return FALSE;
  }
  if (effect->action == HW_WRITE_DELETE)
    return TRUE;
  if (restoration->inserted != NULL && effect->relation->key->len > 0) {
    g_ptr_array_add (effect->action == HW_WRITE_INSERT ? restoration->inserted
                                                       : restoration->updated,
                     describe_returned (restoration->session, reversal, rows, first));
    return TRUE;
  }
  for (guint row = first; row < end; row++) {
    const char *wanted = reversal->images->pdata[get_index (rows, first, row)];
    const char *written = hw_result_get_text_at (rows, row, 2);

    if (strcmp (wanted, written) == 0)
      continue;
    g_ptr_array_add (pairs, (gpointer) wanted);
    g_ptr_array_add (pairs, (gpointer) written);
  }
  if (pairs->len == 0)
    return TRUE;
  return note_altered (restoration, reversal->entry, pairs, error);
}

gboolean
restore_together (Restoration *restoration, const GPtrArray *reversals, GError **error)
{
  g_autoptr (HwQuery) query = make_query (restoration->session, reversals);
  const HwResult *rows;
  guint end = 0;

  if (reversals->len == 0)
    return TRUE;
  rows = session_run (restoration->session, query, error);
  if (rows == NULL)
    return FALSE;
  for (guint i = 0; i < reversals->len; i++) {
    guint first = end;

    while (end < hw_result_count_rows (rows)
           && strcmp (hw_result_get_text_at (rows, end, 0), HW_DIGITS (i)) == 0)
      end++;
    if (!check_written (restoration, reversals->pdata[i], rows, first, end, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
find_altered (Session *session, RecordEntry *entry, GPtrArray **reversals, GError **error)
{
  GPtrArray *alone = session_new_list (session);

  g_ptr_array_add (alone, entry);
  *reversals = reversal_plan (overlay_new (session), alone, entry->step, NULL, error);
  return *reversals != NULL;
}

/* Whether the update that returned @rows has brought back any value. */
static gboolean
has_helped (Session *session, const Reversal *reversal, const HwResult *rows)
{
  guint n_columns = reversal->entry->restored->len;

  if (rows == NULL || hw_result_count_rows (rows) != reversal->images->len)
    return FALSE;
  for (guint row = 0; row < reversal->images->len; row++) {
    guint index = get_index (rows, 0, row);
    const char **wanted = image_split (session, reversal->images->pdata[index], n_columns);
    const char **earlier = image_split (session, reversal->present->pdata[index], n_columns);
    const char **written = image_split (session, hw_result_get_text_at (rows, row, 2), n_columns);

    for (guint i = 0; i < n_columns; i++)
      if (g_strcmp0 (wanted[i], earlier[i]) != 0 && g_strcmp0 (wanted[i], written[i]) == 0)
        return TRUE;
  }
  return FALSE;
}

/* The undo can do without this update. It may be refused, and if triggers only replace the values
 * once more it is taken back, along with whatever else they did. */
static gboolean
repair (Restoration *restoration, RecordEntry *entry, GError **error)
{
  Session *session = restoration->session;
  g_autoptr (HwQuery) query = NULL;
  const HwResult *rows;
  GPtrArray *reversals;
  const Reversal *reversal;

  if (!find_altered (session, entry, &reversals, error))
    return FALSE;
  if (reversals->len == 0)
    return TRUE;
  reversal = reversals->pdata[0];
  query = make_query (session, reversals);
  if (!hw_connection_execute (session->connection, error, "SAVEPOINT repair"))
    return FALSE;
  if (!session_try (session, query, &rows, error))
    return FALSE;
  if (has_helped (session, reversal, rows)) {
    g_ptr_array_add (restoration->updated, describe_returned (session, reversal, rows, 0));
    return hw_connection_execute (session->connection, error, "RELEASE repair");
  }
  g_ptr_array_add (restoration->updated, entry);
  return hw_connection_execute (session->connection, error, "ROLLBACK TO repair");
}

static gboolean
report (Restoration *restoration, RecordEntry *entry, GError **error)
{
  g_autoptr (GPtrArray) pairs = g_ptr_array_new ();
  GPtrArray *reversals;
  const Reversal *reversal;

  if (!find_altered (restoration->session, entry, &reversals, error))
    return FALSE;
  if (reversals->len == 0)
    return TRUE;
  reversal = reversals->pdata[0];
  for (guint i = 0; i < reversal->images->len; i++) {
    g_ptr_array_add (pairs, reversal->images->pdata[i]);
    g_ptr_array_add (pairs, reversal->present->pdata[i]);
  }
  return note_altered (restoration, entry, pairs, error);
}

gboolean
restore_settle (Restoration *restoration, GError **error)
{
  if (restoration->inserted == NULL)
    return TRUE;
  /* Children go first, since their triggers may write to their parents once more. */
  for (guint i = restoration->inserted->len; i > 0; i--)
    if (!repair (restoration, restoration->inserted->pdata[i - 1], error))
      return FALSE;
  for (guint i = 0; i < restoration->updated->len; i++)
    if (!report (restoration, restoration->updated->pdata[i], error))
      return FALSE;
  return TRUE;
}
