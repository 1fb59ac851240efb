/* explain_sql. */
#include "reading/reading.h"

#define MAX_NAMED 3
#define MIN_SHARE 0.1
/* How far an estimate must be off, and for how many rows, to be worth a word. */
#define MISJUDGED_FACTOR 10
#define MANY_ROWS 1000

typedef struct {
  const HwJson *node;
  double own; /* milliseconds, or cost, without its children's */
} Share;

static gboolean
take_plan (const HwResult *result, guint row, gpointer explained)
{
  *(HwJson **) explained = hw_json_parse (hw_result_get_text_at (result, row, 0), -1, NULL);
  return TRUE;
}

static double
get_number (const HwJson *node, const char *key)
{
  return hw_json_as_double (hw_json_get (node, key), 0);
}

/* Below a Gather, the loops are those of processes that ran side by side. */
static double
count_processes (const HwJson *nodes, const HwJson *node)
{
  while (hw_json_get (node, "parent") != NULL) {
    node = hw_json_at (nodes, (guint) hw_json_get_integer (node, "parent"));
    if (hw_json_get (node, "Workers Launched") != NULL)
      return get_number (node, "Workers Launched") + 1;
  }
  return 1;
}

static int
compare_largest_first (gconstpointer first, gconstpointer second)
{
  double difference = ((const Share *) second)->own - ((const Share *) first)->own;

  return (difference > 0) - (difference < 0);
}

static GArray *
rank_nodes (const HwJson *nodes, gboolean analyzed, double *sum)
{
  GArray *shares = g_array_new (FALSE, FALSE, sizeof (Share));

  for (guint i = 0; i < hw_json_length (nodes); i++) {
    const HwJson *node = hw_json_at (nodes, i);
    const Share share = { node, analyzed ? get_number (node, "Actual Total Time")
                                               * get_number (node, "Actual Loops")
                                               / count_processes (nodes, node)
                                         : get_number (node, "Total Cost") };

    g_array_append_val (shares, share);
    if (i > 0)
      g_array_index (shares, Share, hw_json_get_integer (node, "parent")).own -= share.own;
  }
  for (guint i = 0; i < shares->len; i++)
    *sum += MAX (g_array_index (shares, Share, i).own, 0);
  g_array_sort (shares, compare_largest_first);
  return shares;
}

static void
describe_share (const Share *share, double sum, gboolean analyzed, HwJson *summary)
{
  const HwJson *node = share->node;
  double loops = get_number (node, "Actual Loops"), rows = get_number (node, "Actual Rows"),
         expected = get_number (node, "Plan Rows");
  double removed = get_number (node, "Rows Removed by Filter") * loops;
  g_autoptr (GString) text = g_string_new (hw_json_get_string (node, "Node Type"));

  if (hw_json_get (node, "Relation Name") != NULL)
    g_string_append_printf (text, " on %s", hw_json_get_string (node, "Relation Name"));
  g_string_append_printf (text, " (node %d) %s %.0f%% of the %s.",
                          (int) hw_json_get_integer (node, "id"), analyzed ? "takes" : "has",
                          100 * share->own / sum, analyzed ? "time" : "estimated cost");
  if (removed > MAX (MANY_ROWS, MISJUDGED_FACTOR * rows * loops))
    g_string_append_printf (text,
                            " Its filter discards %.0f rows to keep %.0f, so an index may help.",
                            removed, rows * loops);
  if (hw_json_has_string (node, "Sort Space Type", "Disk") || get_number (node, "Hash Batches") > 1
      || get_number (node, "Disk Usage") > 0)
    g_string_append (
        text, " It spills to disk; more work_mem, or fewer rows or columns, would spare that.");
  if (analyzed && rows > MAX (MANY_ROWS, MISJUDGED_FACTOR * expected))
    g_string_append_printf (text, " The planner expected %.0f rows and got %.0f; ANALYZE may help.",
                            expected, rows);
  if (loops > MANY_ROWS)
    g_string_append_printf (text, " It runs %.0f times.", loops);
  hw_json_append_string (summary, text->str);
}

static void
show_nodes (HwCall *call, const HwJson *nodes)
{
  g_autoptr (HwPage) page = hw_page_new (G_MAXUINT16, hw_call_get_page_bytes (call));
  HwJson *result = hw_call_get_result (call);

  for (guint i = 0; i < hw_json_length (nodes) && !hw_page_has_more (page); i++) {
    const HwJson *node = hw_json_at (nodes, i);
    HwJson *shown = hw_json_new_object ();

    /* Most of a node is counters at zero. */
    for (guint j = 0; j < hw_json_length (node); j++)
      if (strstr (hw_json_key_at (node, j), " Blocks") == NULL
          || hw_json_as_double (hw_json_at (node, j), 1) != 0)
        hw_json_set_copy (shown, hw_json_key_at (node, j), hw_json_at (node, j));
    hw_page_add (page, shown);
  }
  hw_json_set_copy (result, "plan", hw_page_get_items (page));
  hw_json_set_boolean (result, "truncated", hw_page_has_more (page));
}

gboolean
explain_sql (HwCall *call, GError **error)
{
  gboolean analyzed = hw_call_get_boolean (call, "analyze"), more;
  const char *prefix =
      analyzed ? "EXPLAIN (FORMAT JSON, ANALYZE, BUFFERS) " : "EXPLAIN (FORMAT JSON) ";
  g_autofree char *statement = dup_only_statement (hw_call_get_string (call, "sql"), "sql", error),
                  *sql = NULL;
  HwJson *result = hw_call_get_result (call), *summary = hw_json_set_array (result, "summary");
  g_autoptr (HwJson) explained = NULL, nodes = NULL;
  g_autoptr (GArray) shares = NULL;
  double sum = 0;

  if (statement == NULL)
    return FALSE;
  if (!is_query (statement))
    return hw_fail_field (error, CODE_NOT_READ_ONLY, "sql",
                          "Give the query itself, without EXPLAIN.",
                          "the statement is no query, and SQL is read-only");
  sql = g_strconcat (prefix, statement, NULL);
  if (!read_for_caller (call, sql, 1, take_plan, &explained, &more, error)) {
    if (analyzed && hw_error_is (*error, HW_CODE_TIMEOUT))
      hw_error_set_hint (error, "Set analyze to false for the plan alone.");
    return explain_failure (call, prefix, error);
  }
  if (explained == NULL)
    return hw_fail (error, HW_CODE_DATABASE, "Use execute_sql with EXPLAIN.",
                    "the plan is nested too deeply to show");
  nodes = flatten_plan (explained);
  shares = rank_nodes (nodes, analyzed, &sum);
  for (guint i = 0; sum > 0 && i < MIN (shares->len, MAX_NAMED)
                    && (i == 0 || g_array_index (shares, Share, i).own >= MIN_SHARE * sum);
       i++)
    describe_share (&g_array_index (shares, Share, i), sum, analyzed, summary);
  hw_json_set_copy (result, "planning_ms",
                    hw_json_get (hw_json_at (explained, 0), "Planning Time"));
  hw_json_set_copy (result, "execution_ms",
                    hw_json_get (hw_json_at (explained, 0), "Execution Time"));
  show_nodes (call, nodes);
  return TRUE;
}
