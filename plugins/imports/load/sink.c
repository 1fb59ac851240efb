/* COPY fires triggers but ignores rules, so a table that has rules gets INSERT statements. */
#include "sink.h"

#define MAX_PARAMETERS 10000

struct Sink {
  const Plan *plan;
  HwConnection *connection;
  HwCopy *copy; /* or NULL */
};

Sink *
sink_open (const Plan *plan, HwConnection *connection, gboolean first, GError **error)
{
  g_autoptr (Sink) sink = g_new (Sink, 1);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  *sink = (Sink){ plan, connection, NULL };
  if (plan->has_rules)
    return g_steal_pointer (&sink);
  if (plan->numbering != NULL)
    g_ptr_array_add (names, plan->numbering);
  for (guint i = 0; i < plan->columns->len; i++)
    g_ptr_array_add (names, plan_get (plan, i)->name);
  g_ptr_array_add (names, NULL);
  /* Frozen rows need no second writing when the key's index, or the first reader, visits them. */
  sink->copy = hw_copy_begin (connection, plan->table_sql, (const char *const *) names->pdata,
                              first && plan->table == NULL ? "FREEZE" : NULL, error);
  return sink->copy != NULL ? g_steal_pointer (&sink) : NULL;
}

/* Returns the next line. */
static const char *
append_row (HwQuery *query, const char *line, guint width)
{
  for (guint i = 0; i < width; i++) {
    g_autofree char *escaped = g_strndup (line, strcspn (line, "\t\n"));
    g_autofree char *value = strcmp (escaped, "\\N") != 0 ? g_strcompress (escaped) : NULL;

    hw_query_append (query, i == 0 ? "(%V" : ", %V", value);
    line += strlen (escaped) + 1;
  }
  hw_query_append (query, ")");
  return line;
}

/* Inserts the first of the lines, as many as one statement takes, and returns the rest or NULL. */
static const char *
insert_some (const Sink *sink, const char *line, const char *end, GError **error)
{
  const Plan *plan = sink->plan;
  guint width = plan->columns->len;
  g_autoptr (HwQuery) query = hw_query_new ("INSERT INTO %S", plan->table_sql);
  g_autoptr (HwResult) result = NULL;

  for (guint i = 0; i < width; i++)
    hw_query_append (query, i == 0 ? " (%I" : ", %I", plan_get (plan, i)->name);
  hw_query_append (query, ") OVERRIDING SYSTEM VALUE VALUES ");
  for (guint count = 0; line < end && count < MAX_PARAMETERS; count += width) {
    if (count > 0)
      hw_query_append (query, ", ");
    line = append_row (query, line, width);
  }
  result = hw_connection_run (sink->connection, query, error);
  return result != NULL ? line : NULL;
}

gboolean
sink_write (Sink *sink, const char *rows, gsize length, GError **error)
{
  const char *end = rows + length;

  if (sink->copy != NULL)
    return hw_copy_write (sink->copy, rows, length, error);
  while (rows != NULL && rows < end)
    rows = insert_some (sink, rows, end, error);
  return rows != NULL;
}

gint64
sink_finish (Sink *sink, GError **error)
{
  /* Under rules, an INSERT's own count may be that of any table. */
  return sink->copy != NULL ? hw_copy_finish (sink->copy, error) : 0;
}

void
sink_free (Sink *sink)
{
  if (sink != NULL)
    hw_copy_free (sink->copy);
  g_free (sink);
}
