/* Moves a column's sequence past a value that was written without it.
 *
 * PostgreSQL has no way to set a sequence only if that moves it forwards. So a short way is covered
 * by drawing values, which is safe whatever others do, and setval() is kept for a way so long that
 * nobody can cover it between the look and the leap of one statement. */
#include "internal.h"

#define MAX_DRAWS_BEFORE_LEAP 100000
/* For a role that may not leap. It takes about a second. */
#define MAX_DRAWS 1000000
/* The last tenth of what a sequence has left is its far end, which no single value moves it to. */
#define FAR_END_DIVISOR 10
/* How many of its next numbers are tried in a default that does not show their digits. */
#define NUMBERS_TRIED 10000

typedef struct {
  HwConnection *connection;
  const HwTable *table;
  const HwColumn *column;
  const char *value; /* NULL for all that the column holds */
  gboolean moving;   /* otherwise it is only found out whether it could be moved */

  const char *sql;
  const char *oid;
  const char *formula; /* see find-sequences.sql */
  gboolean plain;
  gint64 increment, cache, start, minimum, maximum;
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

static gint64
get_end (const Sequence *sequence)
{
  return sequence->increment > 0 ? sequence->maximum : sequence->minimum;
}

static guint64
measure (gint64 from, gint64 to)
{
  return (guint64) MAX (from, to) - (guint64) MIN (from, to);
}

static void
append_written (const Sequence *sequence, const char *type, HwQuery *query)
{
  if (sequence->value != NULL)
    hw_query_append (query, "(SELECT %V::%S)", sequence->value, type);
  else
    hw_query_append (query, "(SELECT %I%S FROM %S)", sequence->column->name,
                     sequence->column->type.form == HW_FORM_TEXT ? "::text" : "",
                     sequence->table->sql);
  hw_query_append (query, " AS written (value)");
}

/* The sequence's next numbers, and those that a value suggests: the ends of its runs of digits, or
 * for a number, what it would be made from if the formula were a straight line. */
static void
append_guesses (const Sequence *sequence, gboolean is_text, HwQuery *query)
{
  hw_query_append (query,
                   "SELECT COALESCE (CASE WHEN %S THEN pg_catalog.pg_sequence_last_value"
                   " (%V::oid::regclass) END, %V::int8) + step * %V::numeric"
                   " FROM pg_catalog.generate_series (0, %d) AS step UNION ALL ",
                   sequence->may_peek ? "true" : "false", sequence->oid,
                   HW_DIGITS (sequence->start), HW_DIGITS (sequence->increment), NUMBERS_TRIED);
  if (is_text) {
    hw_query_append (query, "SELECT %Spg_catalog.right (run[1], size)::numeric FROM ",
                     sequence->maximum < 0 ? "-" : "");
    append_written (sequence, "text", query);
    hw_query_append (query,
                     ", pg_catalog.regexp_matches (value COLLATE \"C\", '[0-9]+', 'g') AS run,"
                     " pg_catalog.generate_series (1, LEAST (pg_catalog.length (run[1]), 19))"
                     " AS size");
    return;
  }
  hw_query_append (
      query, "SELECT pg_catalog.round (1 + (value::numeric - one) / NULLIF (two - one, 0)) FROM ");
  append_written (sequence, "numeric", query);
  hw_query_append (query,
                   ", (SELECT (%S)::numeric FROM (SELECT 1::int8) AS drawn (number)) AS a (one),"
                   " (SELECT (%S)::numeric FROM (SELECT 2::int8) AS drawn (number)) AS b (two)",
                   sequence->formula, sequence->formula);
}

/* A guess counts if the default makes a written value of it. Of several, the first is meant. */
static void
append_confirmed_guesses (const Sequence *sequence, HwQuery *query)
{
  gboolean is_text = sequence->column->type.form == HW_FORM_TEXT;
  const char *type = is_text ? "text" : "numeric";

  hw_query_append (query,
                   "(SELECT pg_catalog.%S (number) FROM (SELECT number, (%S)::%S AS made"
                   " FROM (SELECT guess::int8 FROM (",
                   sequence->increment > 0 ? "min" : "max", sequence->formula, type);
  append_guesses (sequence, is_text, query);
  hw_query_append (query,
                   ") AS guesses (guess) WHERE guess BETWEEN %V::int8 AND %V::int8 OFFSET 0)"
                   " AS drawn (number)) AS tried WHERE made IN (SELECT value::%S FROM ",
                   HW_DIGITS (sequence->minimum), HW_DIGITS (sequence->maximum), type);
  append_written (sequence, type, query);
  hw_query_append (query, ") GROUP BY made) AS written (value)");
}

/* The sequence's numbers that are taken, as `value`. It never gives a fraction or a number outside
 * its range, and to move it to the very end of that range would only use it up. */
static void
append_taken (const Sequence *sequence, HwQuery *query)
{
  gboolean rising = sequence->increment > 0;

  hw_query_append (query, " FROM ");
  if (sequence->plain)
    append_written (sequence, "numeric", query);
  else
    append_confirmed_guesses (sequence, query);
  hw_query_append (query, " WHERE value %S %V::int8 AND value %S %V::int8", rising ? ">=" : ">",
                   HW_DIGITS (sequence->minimum),
                   rising ? "<" : "<=", HW_DIGITS (sequence->maximum));
  if (sequence->column->type.form != HW_FORM_INTEGER)
    hw_query_append (query, " AND value::numeric %% 1 = 0");
}

static HwResult *
find_goal (const Sequence *sequence, GError **error)
{
  HwQuery *query = hw_query_new ("SELECT pg_catalog.%S (value)::int8 AS goal",
                                 sequence->increment > 0 ? "max" : "min");

  append_taken (sequence, query);
  return run (sequence, query, error);
}

/* A load has numbers within @far of the end. The sequence stops short of those, unless it has more
 * room after them than before them. */
static HwResult *
find_roomiest_goal (const Sequence *sequence, gint64 position, gint64 far, GError **error)
{
  const char *sign = sequence->increment > 0 ? "1" : "-1";
  gint64 end = get_end (sequence);
  HwQuery *query = hw_query_new (
      "SELECT (%V::int8 - %S * CASE WHEN before - beginning - 1 > after THEN before ELSE after END)"
      "::int8 AS goal FROM (SELECT pg_catalog.min (rest) AS after,"
      " pg_catalog.max (rest) FILTER (WHERE rest < %V::int8) AS beginning,"
      " LEAST (pg_catalog.min (rest) FILTER (WHERE rest >= %V::int8),"
      " pg_catalog.abs (%V::numeric - %V::numeric)) AS before"
      " FROM (SELECT pg_catalog.abs (%V::numeric - value::numeric) AS rest",
      HW_DIGITS (end), sign, HW_DIGITS (far), HW_DIGITS (far), HW_DIGITS (end),
      HW_DIGITS (position), HW_DIGITS (end));

  append_taken (sequence, query);
  hw_query_append (query, ") AS taken) AS rests");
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
blame_column (const Sequence *sequence, GError **error)
{
  hw_error_set_detail (error, "column", hw_json_new_string (sequence->column->name));
  return FALSE;
}

static gboolean
refuse (const Sequence *sequence, const char *privileges, GError **error)
{
  hw_fail (error, HW_CODE_SEQUENCE, NULL,
           "the role may not move the sequence %s past the value of column \"%s\", so a later "
           "insert could be given the same value",
           sequence->sql, sequence->column->name);
  hw_error_set_hint (error,
                     "Nothing was written. Leave the column out, or ask the database's owner for "
                     "GRANT %s ON SEQUENCE %s.",
                     privileges, sequence->sql);
  return blame_column (sequence, error);
}

/* Changes @goal, or refuses it, if it lies at the far end of the sequence. */
static gboolean
spare_far_end (const Sequence *sequence, gint64 position, gint64 *goal, GError **error)
{
  guint64 far = measure (position, get_end (sequence)) / FAR_END_DIVISOR;
  g_autoptr (HwResult) roomiest = NULL;

  if (measure (*goal, get_end (sequence)) >= far)
    return TRUE;
  if (sequence->value != NULL) {
    hw_fail (
        error, HW_CODE_SEQUENCE,
        "Nothing was written. Leave the column out, or use a value nearer to those in use. If "
        "this one is meant, the database's owner can move the sequence with setval() first.",
        "the value of column \"%s\" would use up more than nine tenths of what the sequence %s "
        "has left",
        sequence->column->name, sequence->sql);
    return blame_column (sequence, error);
  }
  roomiest = find_roomiest_goal (sequence, position, (gint64) far, error);
  if (roomiest == NULL)
    return FALSE;
  *goal = hw_result_get_integer (roomiest, 0, "goal");
  return TRUE;
}

/* Nothing tells which number the default would make this value from. Only in a key could that make
 * a later insert fail, and a load must be able to bring a table's own rows back. */
static gboolean
check_unforeseeable (const Sequence *sequence, GError **error)
{
  const HwJson *keys = hw_table_get_keys (sequence->table);

  for (guint i = 0; sequence->value != NULL && i < hw_json_length (keys); i++)
    if (hw_json_contains (hw_json_get (hw_json_at (keys, i), "columns"), sequence->column->name)) {
      hw_fail (error, HW_CODE_SEQUENCE,
               "Nothing was written. Leave the column out, or ask the database's owner to declare "
               "the functions in its default STABLE, if they are.",
               "the default of column \"%s\" passes the sequence %s through volatile functions, so "
               "a later insert could be given the same value",
               sequence->column->name, sequence->sql);
      return blame_column (sequence, error);
    }
  return TRUE;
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
  guint64 steps;
  Position position;
  gint64 target;

  if (!read_position (sequence, &position, error))
    return FALSE;
  if (!position.known)
    return sequence->may_draw || refuse (sequence, "USAGE", error);
  if (rising ? goal < position.value : goal > position.value)
    return drop_caches (sequence, error);
  if (!spare_far_end (sequence, position.value, &goal, error))
    return FALSE;

  /* Whole steps, since sequences that interleave must each keep to their own values. */
  steps = measure (position.value, goal) / stride;
  target = (gint64) ((guint64) position.value + steps * (guint64) sequence->increment);
  if (steps == 0 && position.issued)
    return drop_caches (sequence, error);
  if (!sequence->may_draw || (!sequence->may_set && steps > MAX_DRAWS))
    return refuse (sequence, steps > MAX_DRAWS ? "USAGE, UPDATE" : "USAGE", error);
  if (!sequence->moving)
    return TRUE;
  if (sequence->may_set && steps > MAX_DRAWS_BEFORE_LEAP)
    return leap (sequence, target, error);
  return draw (sequence, steps + 1, target, error);
}

/* A sequence may be wider than the column that it fills. */
static void
narrow_to_column (Sequence *sequence)
{
  static const Oid smallint = 21;
  gint64 most = sequence->column->type.base == smallint ? G_MAXINT16 : G_MAXINT32;

  if (!sequence->plain || sequence->column->type.form != HW_FORM_INTEGER)
    return;
  sequence->minimum = MAX (sequence->minimum, -most - 1);
  sequence->maximum = MIN (sequence->maximum, most);
}

static void
read_sequence (const HwResult *found, guint row, Sequence *sequence)
{
  sequence->formula = hw_result_get_text (found, row, "formula");
  sequence->plain =
      hw_result_get_boolean (found, row, "plain") && sequence->column->type.form != HW_FORM_TEXT;
  sequence->start = hw_result_get_integer (found, row, "start");
  sequence->minimum = hw_result_get_integer (found, row, "minimum");
  sequence->maximum = hw_result_get_integer (found, row, "maximum");
  sequence->sql = hw_result_get_text (found, row, "sql");
  sequence->oid = hw_result_get_text (found, row, "oid");
  sequence->increment = hw_result_get_integer (found, row, "increment");
  sequence->cache = hw_result_get_integer (found, row, "cache");
  sequence->may_select = hw_result_get_boolean (found, row, "may_select");
  sequence->may_peek = hw_result_get_boolean (found, row, "may_peek");
  sequence->may_draw = hw_result_get_boolean (found, row, "may_draw");
  sequence->may_set = hw_result_get_boolean (found, row, "may_set");
  sequence->is_owner = hw_result_get_boolean (found, row, "is_owner");
  narrow_to_column (sequence);
}

static gboolean
visit_sequences (Sequence *sequence, GError **error)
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
    if (!sequence->plain && sequence->formula == NULL)
      return check_unforeseeable (sequence, error);
    goal = find_goal (sequence, error);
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
  Sequence sequence = { connection, table, column, value, .moving = TRUE };

  return visit_sequences (&sequence, error);
}

gboolean
hw_sequence_check (HwConnection *connection, const HwTable *table, const HwColumn *column,
                   const char *value, GError **error)
{
  Sequence sequence = { connection, table, column, value, .moving = FALSE };

  return visit_sequences (&sequence, error);
}
