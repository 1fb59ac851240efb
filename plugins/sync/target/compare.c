/* Compares a copy with its source, while both are written to and without locking either for long.
 *
 * First the digests of all rows are compared. Those that differ are only suspects, since the stream
 * lags. So each is read on the source, then in the copy once the stream has come that far, and on
 * the source again. A cell is cleared if the copy has it, or if the source changed it meanwhile,
 * since the stream then brings it whole. One that is cleared in none of many rounds is wrong. */
#include "target.h"

#define PAGES_AT_ONCE 256
#define PAGES_BETWEEN_WAITS 16384
#define SUSPECTS_AT_ONCE 2000
/* A cell that flips to and fro can look settled, but not that often in a row. The rounds also
 * outlast an asynchronous commit, which can be read before it can be sent. */
#define ROUNDS 16
#define ROUND_PAUSE_MILLISECONDS 60
#define STREAM_POLLS 400
#define STREAM_POLL_MILLISECONDS 50
#define DIGEST_LENGTH 16

/* Values are compared as their types print them, which is how they travel. Only functions are used
 * on them, since the operators of a type may be outside the search path, or not exist. */
static void
append_digest (HwQuery *query, const HwJson *columns, guint first, guint count)
{
  hw_query_append (query, "encode (substr (sha256 (convert_to (array_to_string (ARRAY[''");
  for (guint i = first; i < first + count; i++)
    hw_query_append (query, ", format ('%%L', t.%I)", hw_json_string_at (columns, i));
  hw_query_append (query, "], ','), 'UTF8')), 1, %d), 'hex')", DIGEST_LENGTH / 2);
}

/* Selects `key`, a JSON array of texts, and `digest`. */
static void
append_rows (HwQuery *query, const Comparison *comparison)
{
  const HwJson *key = hw_json_get (comparison->entry, "sync_key");

  hw_query_append (query, "SELECT to_json (ARRAY[");
  for (guint i = 0; i < hw_json_length (key); i++)
    hw_query_append (query, "%Sformat ('%%s', t.%I)", i > 0 ? ", " : "",
                     hw_json_string_at (key, i));
  hw_query_append (query, "])::text COLLATE \"C\" AS key, ");
  append_digest (query, comparison->columns, 0, hw_json_length (comparison->columns));
  hw_query_append (query, " COLLATE \"C\" AS digest FROM ONLY %I.%I AS t",
                   NAME_OF (comparison->entry));
}

/* Takes @query. Keys and digests go no further than this file, so masks have no say. */
static HwResult *
run (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  hw_query_vouch (query);
  return hw_connection_run (connection, query, error);
}

/* The copy may hold such a value as text, with any time in it in the source's own zone. */
static gboolean
has_foreign_type (const HwJson *entry)
{
  const HwJson *columns = hw_json_get (entry, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *base = hw_json_get (hw_json_at (columns, i), "base");

    if (hw_json_get (base, "sql") == NULL && hw_json_get (base, "enum") == NULL)
      return TRUE;
  }
  return FALSE;
}

static gboolean
print_alike (const Comparison *comparison, GError **error)
{
  const char *settings =
      "SELECT pg_catalog.set_config (name, value, %V::boolean) FROM (VALUES ('TimeZone', %V), "
      "('lc_monetary', 'C'), ('search_path', 'pg_catalog')) AS setting (name, value)";
  g_autoptr (HwResult) own = hw_connection_query (
      comparison->source, "SELECT current_setting ('TimeZone')", HW_NO_PARAMETERS, error);
  const char *zone;

  if (own == NULL)
    return FALSE;
  zone = has_foreign_type (comparison->entry) ? hw_result_get_text_at (own, 0, 0) : "UTC";
  if (!run_statement (comparison->source, hw_query_new (settings, "false", zone), error))
    return FALSE;
  return run_statement (comparison->copy, hw_query_new (settings, "true", zone), error);
}

static gboolean
await_stream (const Comparison *comparison, GError **error)
{
  g_autoptr (HwResult) now = hw_connection_query (
      comparison->source, "SELECT pg_current_wal_lsn ()", HW_NO_PARAMETERS, error);

  if (now == NULL)
    return FALSE;
  for (guint poll = 0; poll < STREAM_POLLS; poll++) {
    g_autoptr (HwResult) slot = hw_connection_query (
        comparison->source,
        "SELECT confirmed_flush_lsn >= $2 AS passed FROM pg_replication_slots WHERE slot_name = $1 "
        "AND active",
        HW_PARAMETERS (comparison->slot, hw_result_get_text_at (now, 0, 0)), error);

    if (slot == NULL)
      return FALSE;
    if (hw_result_count_rows (slot) == 0)
      break;
    if (hw_result_get_boolean (slot, 0, "passed"))
      return TRUE;
    if (!sleep_unless_cancelled (STREAM_POLL_MILLISECONDS, comparison->cancellable, error))
      return FALSE;
  }
  return hw_fail (error, CODE_STREAM_BEHIND, "Try again shortly.", "the stream has not caught up");
}

/* Each statement reads a few pages, so that the source's next migration never queues behind one. A
 * row that moves meanwhile may be missed, and is then a suspect. */
static gboolean
fetch_digests (const Comparison *comparison, GError **error)
{
  g_autoptr (HwResult) size = hw_connection_query (
      comparison->source,
      "SELECT pg_relation_size ($1::oid) / current_setting ('block_size')::int AS pages",
      HW_PARAMETERS (hw_json_get_string (comparison->entry, "oid")), error);

  if (size == NULL)
    return FALSE;
  if (!run_statement (
          comparison->copy,
          hw_query_new ("CREATE TEMPORARY TABLE howdah_digests (key text COLLATE \"C\", "
                        "digest text COLLATE \"C\") ON COMMIT DROP"),
          error))
    return FALSE;
  for (gint64 page = 0; page < hw_result_get_integer (size, 0, "pages"); page += PAGES_AT_ONCE) {
    g_autoptr (HwResult) digests = NULL;
    HwQuery *query;

    /* A stream that stalls needs the reconciler more than this does. */
    if (page > 0 && page % PAGES_BETWEEN_WAITS == 0 && !await_stream (comparison, error))
      return FALSE;
    query = hw_query_new ("SELECT json_object_agg (key, digest) FROM (");
    append_rows (query, comparison);
    hw_query_append (query, " WHERE ctid >= '(%S,0)' AND ctid < '(%S,0)') AS part",
                     HW_DIGITS (page), HW_DIGITS (page + PAGES_AT_ONCE));
    digests = run (comparison->source, query, error);
    if (digests == NULL)
      return FALSE;
    if (!run_statement (
            comparison->copy,
            hw_query_new ("INSERT INTO pg_temp.howdah_digests SELECT * FROM json_each_text (%V)",
                          hw_result_get_text_at (digests, 0, 0)),
            error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
declare_suspects (const Comparison *comparison, GError **error)
{
  HwQuery *query = hw_query_new ("DECLARE suspects NO SCROLL CURSOR FOR SELECT key "
                                 "FROM pg_temp.howdah_digests AS source FULL JOIN (");

  append_rows (query, comparison);
  hw_query_append (query, ") AS copy USING (key) WHERE source.digest IS DISTINCT FROM copy.digest");
  return run_statement (comparison->copy, query, error);
}

/* A key of a built-in type is matched as that, so that its index serves. */
static void
append_match (HwQuery *query, const HwJson *entry)
{
  const HwJson *key = hw_json_get (entry, "sync_key");

  for (guint i = 0; i < hw_json_length (key); i++) {
    const HwJson *base = hw_json_get (find_column (entry, "name", hw_json_at (key, i)), "base");
    const char *type =
        hw_json_get_boolean (base, "array") ? NULL : hw_json_get_string (base, "sql");

    hw_query_append (query, i > 0 ? " AND " : " ON ");
    if (type != NULL)
      hw_query_append (query, "t.%I = (wanted.key ->> %d)::%S", hw_json_string_at (key, i), i,
                       type);
    else
      hw_query_append (query, "format ('%%s', t.%I) COLLATE \"C\" = wanted.key ->> %d",
                       hw_json_string_at (key, i), i);
  }
}

/* Returns, in the place of each of @suspects, NULL if there is no such row, and otherwise a digest
 * for each of its cells. Cell 0 is the same in all rows, and stands for being there. */
static GPtrArray *
read_cells (const Comparison *comparison, HwConnection *connection, const HwResult *suspects,
            GError **error)
{
  HwQuery *query = hw_query_new ("SELECT wanted.place, array_to_string (ARRAY[");
  g_autoptr (GString) keys = g_string_new ("[");
  g_autoptr (HwResult) found = NULL;
  GPtrArray *rows;

  for (guint i = 0; i < hw_result_count_rows (suspects); i++)
    g_string_append_printf (keys, "%s%s", i > 0 ? "," : "", hw_result_get_text_at (suspects, i, 0));
  g_string_append_c (keys, ']');
  append_digest (query, comparison->columns, 0, 0);
  for (guint i = 0; i < hw_json_length (comparison->columns); i++) {
    hw_query_append (query, ", ");
    append_digest (query, comparison->columns, i, 1);
  }
  hw_query_append (
      query,
      "], '') AS cells FROM jsonb_array_elements (%V) WITH ORDINALITY AS wanted (key, place) "
      "JOIN ONLY %I.%I AS t",
      keys->str, NAME_OF (comparison->entry));
  append_match (query, comparison->entry);
  found = run (connection, query, error);
  if (found == NULL)
    return NULL;
  rows = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_set_size (rows, (gint) hw_result_count_rows (suspects));
  for (guint i = 0; i < hw_result_count_rows (found); i++) {
    gpointer *row = &rows->pdata[hw_result_get_integer (found, i, "place") - 1];

    if (*row == NULL)
      *row = g_strdup (hw_result_get_text (found, i, "cells"));
  }
  return rows;
}

static gboolean
agree (const GPtrArray *first, const GPtrArray *second, gsize row, gsize cell)
{
  const char *one = first->pdata[row], *other = second->pdata[row];

  if (one == NULL || other == NULL)
    return one == other;
  return memcmp (one + cell * DIGEST_LENGTH, other + cell * DIGEST_LENGTH, DIGEST_LENGTH) == 0;
}

/* Sets @cleared, which has @width cells for each row. Returns the first cell of the first row that
 * is not, or -1. */
static gssize
clear_cells (guint8 *cleared, gsize width, const GPtrArray *before, const GPtrArray *copy,
             const GPtrArray *after)
{
  gssize first = -1;

  for (gsize i = 0; i < before->len * width; i++) {
    gsize row = i / width, cell = i % width;

    cleared[i] |= agree (before, copy, row, cell) || !agree (before, after, row, cell);
    if (!cleared[i] && first < 0)
      first = (gssize) cell;
  }
  return first;
}

static gboolean
recheck_suspects (const Comparison *comparison, const HwResult *suspects, Difference *difference,
                  GError **error)
{
  gsize width = hw_json_length (comparison->columns) + 1;
  g_autofree guint8 *cleared = g_new0 (guint8, hw_result_count_rows (suspects) * width);
  g_autoptr (GPtrArray) before = read_cells (comparison, comparison->source, suspects, error);
  gssize cell = -1;

  if (before == NULL)
    return FALSE;
  for (guint round = 0; round < ROUNDS; round++) {
    g_autoptr (GPtrArray) copy = NULL, after = NULL;

    if (!await_stream (comparison, error))
      return FALSE;
    copy = read_cells (comparison, comparison->copy, suspects, error);
    if (copy == NULL)
      return FALSE;
    after = read_cells (comparison, comparison->source, suspects, error);
    if (after == NULL)
      return FALSE;
    cell = clear_cells (cleared, width, before, copy, after);
    if (cell < 0)
      return TRUE;
    g_ptr_array_unref (before);
    before = g_steal_pointer (&after);
    if (!sleep_unless_cancelled (ROUND_PAUSE_MILLISECONDS, comparison->cancellable, error))
      return FALSE;
  }
  difference->found = TRUE;
  difference->column = cell > 0 ? hw_json_string_at (comparison->columns, (guint) cell - 1) : NULL;
  return TRUE;
}

gboolean
compare_copy (const Comparison *comparison, Difference *difference, GError **error)
{
  *difference = (Difference){ 0 };
  /* Rows that were sent before the change must not arrive after they were found right. */
  if (!await_stream (comparison, error))
    return FALSE;
  if (!hw_connection_begin (comparison->copy, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!print_alike (comparison, error))
    return FALSE;
  if (!fetch_digests (comparison, error))
    return FALSE;
  if (!declare_suspects (comparison, error))
    return FALSE;
  while (!difference->found) {
    g_autoptr (HwResult) suspects =
        run (comparison->copy, hw_query_new ("FETCH %d FROM suspects", SUSPECTS_AT_ONCE), error);

    if (suspects == NULL)
      return FALSE;
    if (hw_result_count_rows (suspects) == 0)
      break;
    if (!recheck_suspects (comparison, suspects, difference, error))
      return FALSE;
  }
  hw_connection_rollback (comparison->copy);
  return TRUE;
}
