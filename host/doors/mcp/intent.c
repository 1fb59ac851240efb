/* Ranks tools by the words of their manifests. */
#include "doors/mcp/intent.h"

/* A tool's name begins with one verb, and people use any of its kin. Words of the subject matter
 * are each manifest's own `keywords`. */
static const struct {
  const char *verb, *kin;
} verbs[] = {
  { "list", "show all enumerate browse see available exist have" },
  { "get", "show fetch look see view details" },
  { "read", "show fetch get look see view browse" },
  { "search", "find look lookup" },
  { "find", "search look" },
  { "create", "make new add start set up" },
  { "update", "change edit modify set" },
  { "delete", "remove drop destroy erase" },
  { "remove", "delete drop" },
  { "cancel", "stop abort kill" },
  { "retry", "again rerun restart redo" },
  { "validate", "check test verify dry run" },
  { "preview", "estimate" },
  { "wait", "until finish done await" },
};

typedef struct {
  HwTool *tool;
  double score;
} Match;

static void
add_tool (HwRanking *ranking, guint item, const HwTool *tool)
{
  const HwJson *arguments = hw_json_get (tool->listed_input, "properties");

  hw_ranking_add (ranking, item, tool->name, 4);
  hw_ranking_add (ranking, item, hw_json_get_string (tool->manifest, "title"), 2);
  hw_ranking_add (ranking, item, hw_json_get_string (tool->manifest, "keywords"), 2);
  hw_ranking_add (ranking, item, hw_json_get_string (tool->manifest, "description"), 1);
  for (guint i = 0; i < hw_json_length (arguments); i++)
    hw_ranking_add (ranking, item, hw_json_key_at (arguments, i), 1);
  for (gsize i = 0; i < G_N_ELEMENTS (verbs); i++)
    if (g_str_has_prefix (tool->name, verbs[i].verb))
      hw_ranking_add (ranking, item, verbs[i].kin, 1);
}

static int
compare_matches (gconstpointer first, gconstpointer second)
{
  double difference = ((const Match *) second)->score - ((const Match *) first)->score;

  return (difference > 0) - (difference < 0);
}

void
hw_intent_select (GPtrArray *tools, const char *query, guint limit)
{
  g_autoptr (HwRanking) ranking = hw_ranking_new ();
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));
  g_autoptr (GArray) scores = NULL;

  for (guint i = 0; i < tools->len; i++)
    add_tool (ranking, i, tools->pdata[i]);
  scores = hw_ranking_score (ranking, query);
  for (guint i = 0; i < tools->len; i++) {
    Match match = { tools->pdata[i], g_array_index (scores, double, i) };

    if (strcmp (match.tool->name, query) == 0)
      match.score = G_MAXDOUBLE;
    if (match.score > 0)
      g_array_append_val (matches, match);
  }
  g_array_sort (matches, compare_matches);
  g_ptr_array_set_size (tools, 0);
  for (guint i = 0; i < MIN (matches->len, limit); i++)
    g_ptr_array_add (tools, g_array_index (matches, Match, i).tool);
}
