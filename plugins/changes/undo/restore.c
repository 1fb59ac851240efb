/* One statement restores all the tables of a step. Foreign keys are checked at its end, so rows
 * that refer to each other come back in any order, and no key finds anything to cascade to. */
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

/* It returns each row's number, or 0 if they come in order, and its image. */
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
  hw_query_append (query, " RETURNING %S, %S",
                   effect->action == HW_WRITE_UPDATE ? "\"howdah row\"" : "0::pg_catalog.int8",
                   image_sql (session, reversal->entry->restored));
}

static const HwResult *
write_all (Session *session, const GPtrArray *reversals, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("WITH ");

  for (guint i = 0; i < reversals->len; i++) {
    hw_query_append (query, "%S\"howdah reversal %d\" AS (", i > 0 ? ", " : "", (int) i);
    append_statement (session, reversals->pdata[i], query);
    hw_query_append (query, ")");
  }
  for (guint i = 0; i < reversals->len; i++)
    hw_query_append (query, "%S SELECT %d, * FROM \"howdah reversal %d\"",
                     i > 0 ? " UNION ALL" : "", (int) i, (int) i);
  return session_run (session, query, error);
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

static gboolean
check_written (Restoration *restoration, const Reversal *reversal, const HwResult *rows,
               guint first, guint end, GError **error)
{
  const Effect *effect = reversal->effect;
  g_autoptr (GPtrArray) pairs = g_ptr_array_new ();

  if (end - first != effect->count && (effect->relation->early_triggers & effect->action) == 0)
    return hw_fail (
        error, HW_CODE_OUTDATED,
        "Nothing has changed. Try again, unless a policy keeps the role from these rows.",
        "some rows of %s could not be put back", effect->relation->sql);
  if (end - first != effect->count)
    return hw_fail (error, "ROW_WRITE_FAILED",
                    "Nothing has changed. Ask the table's owner what it expects.",
                    "a trigger on %s skipped some of the rows", effect->relation->sql);
  for (guint row = first; row < end && effect->action != HW_WRITE_DELETE; row++) {
    guint64 number = g_ascii_strtoull (hw_result_get_text_at (rows, row, 1), NULL, 10);
    const char *wanted = reversal->images->pdata[number > 0 ? number - 1 : row - first];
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

/* Sets *count to the writes that the tables of those keys have had, or to -1 if none are counted.
 */
static gboolean
count_changed (Session *session, const GPtrArray *unseen, gint64 *count, GError **error)
{
  g_autoptr (GPtrArray) oids = g_ptr_array_new_with_free_func (g_free);
  const HwResult *counted;

  *count = 0;
  if (unseen->len == 0)
    return TRUE;
  for (guint i = 0; i < unseen->len; i++)
    g_ptr_array_add (oids,
                     g_strdup (HW_DIGITS (((const ForeignKey *) unseen->pdata[i])->child.oid)));
  counted = session_ask (session, "count-changed.sql",
                         HW_PARAMETERS (image_join_array (session, oids)), error);
  if (counted == NULL)
    return FALSE;
  *count = g_ascii_strtoll (hw_result_get_text_at (counted, 0, 0) ?: "-1", NULL, 10);
  return TRUE;
}

static gboolean
check_unseen (Session *session, const GPtrArray *reversals, const GPtrArray *unseen,
              gint64 expected, GError **error)
{
  const ForeignKey *key = unseen->pdata[0];
  gint64 count;

  for (guint i = 0; i < reversals->len; i++) {
    const Effect *effect = ((const Reversal *) reversals->pdata[i])->effect;
    gboolean is_counted = FALSE;

    for (guint j = 0; j < unseen->len; j++)
      is_counted |= ((const ForeignKey *) unseen->pdata[j])->child.oid == effect->relation->oid;
    if (is_counted && effect->action != HW_WRITE_INSERT)
      expected += effect->count;
  }
  if (!count_changed (session, unseen, &count, error))
    return FALSE;
  if (count >= 0 && count <= expected)
    return TRUE;
  hw_fail (error, "CHANGE_CONFLICT",
           "Nothing has changed. Ask the database's owner to see to those rows.",
           "undoing %s cascade to rows that the project's role cannot see, as in %s",
           count >= 0 ? "would" : "might", foreign_key_quote_side (session, &key->child));
  hw_error_set_variant (error, "referred_to");
  return FALSE;
}

gboolean
restore_step (Restoration *restoration, const GPtrArray *reversals, const GPtrArray *unseen,
              GError **error)
{
  Session *session = restoration->session;
  const HwResult *rows;
  gint64 changed_before;
  guint end = 0;

  if (reversals->len == 0)
    return TRUE;
  if (!count_changed (session, unseen, &changed_before, error))
    return FALSE;
  rows = write_all (session, reversals, error);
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
  if (unseen->len == 0)
    return TRUE;
  return check_unseen (session, reversals, unseen, changed_before, error);
}
