#include "count.h"

#define MAX_NAMED_TABLES 10

/* Whether @written rows of one table can be those of the @missing that were sent there. A log has
 * instead one for each row that was @kept, or for each that was sent. */
static gboolean
may_be_routed (gint64 written, gint64 kept, gint64 missing)
{
  return written != kept && (kept == 0 || written <= missing);
}

static gint64
count_routed (const HwRowCounts *counts, gint64 kept, gint64 missing)
{
  const HwJson *others = counts->others;
  gint64 merged = counts->changed;
  gint64 routed = may_be_routed (merged, kept, missing) ? merged : 0;

  for (guint i = 0; i < hw_json_length (others); i++) {
    gint64 inserted = hw_json_get_integer (hw_json_at (others, i), "inserted");

    if (may_be_routed (inserted, kept, missing))
      routed += inserted;
  }
  return MIN (routed, missing);
}

static void
append_writes (GString *text, const char *table, gint64 inserted, gint64 changed)
{
  g_autofree char *added = hw_format_count (inserted, "row", "rows");
  g_autofree char *altered = hw_format_count (changed, "row", "rows");

  g_string_append_printf (text, "%s%s got %s", text->len > 0 ? "; " : "", table, added);
  if (changed > 0)
    g_string_append_printf (text, " and had %s changed", altered);
}

static void
note_writes (const Plan *plan, const HwRowCounts *counts, gint64 sent, gint64 kept, gint64 skipped)
{
  const HwJson *others = counts->others;
  g_autofree char *all = hw_format_count (sent, "row", "rows");
  g_autofree char *lost = hw_format_count (skipped, "row", "rows");
  g_autoptr (GString) writes = g_string_new (NULL);
  Input *input = plan->survey.input;

  append_writes (writes, plan->table_sql, kept, counts->changed);
  for (guint i = 0; i < MIN (hw_json_length (others), MAX_NAMED_TABLES); i++) {
    const HwJson *other = hw_json_at (others, i);

    append_writes (writes, hw_json_get_string (other, "table"),
                   hw_json_get_integer (other, "inserted"), hw_json_get_integer (other, "changed"));
  }
  input_note (input, "The table's triggers or rules were given %s: %s.", all, writes->str);
  if (skipped > 0 && counts->complete)
    input_note (input, "They skipped %s.", lost);
}

gint64
count_imported (const Plan *plan, const HwRowCounts *counts, gint64 sent, gint64 reported)
{
  gint64 kept = CLAMP (counts->inserted, reported, sent), imported;

  if (kept == sent)
    return sent;
  imported = kept + count_routed (counts, kept, sent - kept);
  note_writes (plan, counts, sent, kept, sent - imported);
  if (imported == sent || counts->complete)
    return imported;
  /* Too low a count would invite a second run. */
  input_note (plan->survey.input,
              "PostgreSQL does not count what went to a foreign table, or anything while "
              "track_counts is off, so all the rows that were accepted count as imported.");
  return sent;
}
