/* Moves a column's sequence past a value that was written without it.
 *
 * PostgreSQL has no way to set a sequence only if that moves it forwards. So a short way is covered
 * by drawing values, which is safe whatever others do, and setval() is kept for a way so long that
 * nobody can cover it between the look and the leap of one statement. */
#include "internal.h"

#define MAX_DRAWS_BEFORE_LEAP 100000
/* For a role that may not leap. It takes about a second. */
#define MAX_DRAWS 1000000

typedef struct {
  HwConnection *connection;
  const HwTable *table;
  const HwColumn *column;
  gboolean moving; /* otherwise it is only found out whether it could be moved */

  const char *sql;
  const char *oid;
  gint64 increment, cache;
  gboolean may_select, may_peek, may_draw, may_set, is_owner;
} Sequence;

typedef struct {
  gboolean known;
  gboolean issued; /* otherwise the value is the next one */
  gint64 value;
} Position;

/* Takes @statement. */
static HwResult *
run (const Sequence *sequence, HwQuery *statement, GError **error)
{
  g_autoptr (HwQuery) query = statement;

  hw_query_vouch (query);
  return hw_connection_run (sequence->connection, query, error);
}

static gboolean
execute (const Sequence *sequence, HwQuery *statement, GError **error)
{
  g_autoptr (HwResult) result = run (sequence, statement, error);

  return result != NULL;
}

static const char *
get_reached_operator (const Sequence *sequence)
{
  return sequence->increment > 0 ? ">=" : "<=";
}

/* Finds the value to get past. The sequence never gives a fraction or one outside its range, and to
 * move it to the end of that range would only use it up. */
static HwResult *
find_goal (const Sequence *sequence, const char *value, GError **error)
{
  gboolean rising = sequence->increment > 0;
  HwQuery *query = hw_query_new ("SELECT pg_catalog.%S (written)::int8 AS goal FROM (SELECT ",
                                 rising ? "max" : "min");

  if (value != NULL)
    hw_query_append (query, "%V::numeric", value);
  else
    hw_query_append (query, "%I FROM %S", sequence->column->name, sequence->table->sql);
  hw_query_append (query,
                   ") AS t (written), pg_catalog.pg_sequence AS s WHERE s.seqrelid = %V"
                   " AND written %S s.seqmin AND written %S s.seqmax",
                   sequence->oid, rising ? ">=" : ">", rising ? "<" : "<=");
  if (sequence->column->type.form != HW_FORM_INTEGER)
    hw_query_append (query, " AND written::numeric %% 1 = 0");
  return run (sequence, query, error);
}

static gboolean
read_position (const Sequence *sequence, Position *position, GError **error)
{
  g_autoptr (HwResult) result = NULL;
  HwQuery *query;

  if (sequence->may_select)
    query = hw_query_new ("SELECT last_value, is_called FROM %S", sequence->sql);
  else
    /* A sequence that has given no value yet does not show where it will begin. */
    query = hw_query_new (
        "SELECT COALESCE (%S, %S) AS last_value, true AS is_called"
        " FROM (SELECT %V::oid::regclass) AS s (id)",
        sequence->may_peek ? "pg_catalog.pg_sequence_last_value (id)" : "NULL",
        sequence->may_draw && sequence->moving ? "pg_catalog.nextval (id)" : "NULL", sequence->oid);
  result = run (sequence, query, error);
  if (result == NULL)
    return FALSE;
  position->known = hw_result_get_text (result, 0, "last_value") != NULL;
  position->issued = hw_result_get_boolean (result, 0, "is_called");
  position->value = hw_result_get_integer (result, 0, "last_value");
  return TRUE;
}

static gboolean
refuse (const Sequence *sequence, GError **error)
{
  hw_fail (error, HW_CODE_SEQUENCE, NULL,
           "the role may not move the sequence %s past the value of column \"%s\", so a later "
           "insert could be given the same value",
           sequence->sql, sequence->column->name);
  hw_error_set_hint (error,
                     "Nothing was written. Leave the column out, or ask the database's owner for "
                     "GRANT SELECT, UPDATE ON SEQUENCE %s.",
                     sequence->sql);
  hw_error_set_detail (error, "column", hw_json_new_string (sequence->column->name));
  return FALSE;
}

static gboolean
draw (const Sequence *sequence, guint64 draws, gint64 target, GError **error)
{
  /* This session's cached values come first. */
  gint64 most = (gint64) draws + MIN (sequence->cache, MAX_DRAWS);

  return execute (sequence,
                  hw_query_new ("SELECT FROM (SELECT pg_catalog.generate_series (1, %V::int8)) AS n"
                                " WHERE pg_catalog.nextval (%V::oid::regclass) %S %V::int8 LIMIT 1",
                                HW_DIGITS (most), sequence->oid, get_reached_operator (sequence),
                                HW_DIGITS (target)),
                  error);
}

static gboolean
leap (const Sequence *sequence, gint64 target, GError **error)
{
  /* Two that leap at once could land in the wrong order. */
  if (!execute (sequence,
                hw_query_new ("SELECT pg_catalog.pg_advisory_xact_lock"
                              " (pg_catalog.hashtextextended ('howdah sequence ' || %V, 0))",
                              sequence->oid),
                error))
    return FALSE;
  return execute (sequence,
                  hw_query_new ("SELECT pg_catalog.setval (id, target)"
                                " FROM (SELECT %V::oid::regclass, %V::int8) AS s (id, target)"
                                " WHERE (pg_catalog.%S (id) %S target) IS NOT TRUE",
                                sequence->oid, HW_DIGITS (target),
                                sequence->may_peek ? "pg_sequence_last_value" : "nextval",
                                get_reached_operator (sequence)),
                  error);
}

/* A value behind the sequence may still wait in some session's cache. Altering the sequence, even
 * to what it is, makes every session drop its cache. */
static gboolean
drop_caches (const Sequence *sequence, GError **error)
{
  if (sequence->cache == 1 || !sequence->is_owner || !sequence->moving)
    return TRUE;
  return execute (
      sequence,
      hw_query_new ("ALTER SEQUENCE %S CACHE %S", sequence->sql, HW_DIGITS (sequence->cache)),
      error);
}

static gboolean
get_past (const Sequence *sequence, gint64 goal, GError **error)
{
  gboolean rising = sequence->increment > 0;
  guint64 stride = rising ? (guint64) sequence->increment : -(guint64) sequence->increment;
  guint64 distance, steps;
  Position position;
  gint64 target;

  if (!read_position (sequence, &position, error))
    return FALSE;
  if (!position.known)
    return sequence->may_draw || refuse (sequence, error);
  if (rising ? goal < position.value : goal > position.value)
    return drop_caches (sequence, error);

  /* Whole steps, since sequences that interleave must each keep to their own values. */
  distance = (guint64) MAX (goal, position.value) - (guint64) MIN (goal, position.value);
  steps = distance / stride;
  target = (gint64) ((guint64) position.value + steps * (guint64) sequence->increment);
  if (steps == 0 && position.issued)
    return drop_caches (sequence, error);
  if (!sequence->may_draw || (!sequence->may_set && steps > MAX_DRAWS))
    return refuse (sequence, error);
  if (!sequence->moving)
    return TRUE;
  if (sequence->may_set && steps > MAX_DRAWS_BEFORE_LEAP)
    return leap (sequence, target, error);
  return draw (sequence, steps + 1, target, error);
}

static void
read_sequence (const HwResult *found, guint row, Sequence *sequence)
{
  sequence->sql = hw_result_get_text (found, row, "sql");
  sequence->oid = hw_result_get_text (found, row, "oid");
  sequence->increment = hw_result_get_integer (found, row, "increment");
  sequence->cache = hw_result_get_integer (found, row, "cache");
  sequence->may_select = hw_result_get_boolean (found, row, "may_select");
  sequence->may_peek = hw_result_get_boolean (found, row, "may_peek");
  sequence->may_draw = hw_result_get_boolean (found, row, "may_draw");
  sequence->may_set = hw_result_get_boolean (found, row, "may_set");
  sequence->is_owner = hw_result_get_boolean (found, row, "is_owner");
}

static gboolean
visit_sequences (Sequence *sequence, const char *value, GError **error)
{
  g_autoptr (HwResult) found = NULL;

  if (!hw_column_is (sequence->column, HW_COLUMN_SEQUENCED))
    return TRUE;
  found = hw_connection_query_catalog (sequence->connection, "find-sequences.sql",
                                       HW_PARAMETERS (sequence->table->sql, sequence->column->name),
                                       error);
  if (found == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (found); row++) {
    g_autoptr (HwResult) goal = NULL;

    read_sequence (found, row, sequence);
    goal = find_goal (sequence, value, error);
    if (goal == NULL)
      return FALSE;
    if (hw_result_get_text (goal, 0, "goal") == NULL)
      continue;
    if (!get_past (sequence, hw_result_get_integer (goal, 0, "goal"), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_sequence_advance (HwConnection *connection, const HwTable *table, const HwColumn *column,
                     const char *value, GError **error)
{
  Sequence sequence = { connection, table, column, .moving = TRUE };

  return visit_sequences (&sequence, value, error);
}

gboolean
hw_sequence_check (HwConnection *connection, const HwTable *table, const HwColumn *column,
                   const char *value, GError **error)
{
  Sequence sequence = { connection, table, column, .moving = FALSE };

  return visit_sequences (&sequence, value, error);
}
