/* What takes a pass over the whole graph. */
#include "overlay.h"

static gint64
count_edges (const Overlay *overlay, const Step *step)
{
  const Link *first = step->forward, *second = step->backward;
  g_autofree guint32 *ends = g_new0 (guint32, (gsize) overlay_count (overlay, first->to) + 1);
  gint64 edges = 0;

  for (guint32 index = 0; index < overlay_count (overlay, step->to); index++) {
    guint32 target;

    if (second == NULL) {
      ends[index] = overlay_is_present (overlay, (Node){ step->to, index });
      continue;
    }
    target = overlay_get_target (overlay, second, index);
    if (target != NO_NODE)
      ends[target]++;
  }
  for (guint32 index = 0; index < overlay_count (overlay, first->from); index++) {
    guint32 target = overlay_get_target (overlay, first, index);

    if (target != NO_NODE)
      edges += ends[target];
  }
  return edges;
}

void
overlay_total (const Overlay *overlay, HwJson *facts)
{
  const Layout *layout = overlay->layout;
  gint64 nodes = 0, edges = 0;

  if (overlay->n_changes == 0 && overlay->base->file != NULL) {
    hw_json_carry (facts, overlay->base->facts, "nodes edges");
    return;
  }
  for (Node node = { 0 }; node.space < layout->n_tables; node.space++)
    for (node.index = 0; node.index < overlay_count (overlay, node.space); node.index++)
      nodes += overlay_is_present (overlay, node);
  for (guint i = 0; i < layout->steps->len; i++)
    if (!((Step *) layout->steps->pdata[i])->reversed)
      edges += count_edges (overlay, layout->steps->pdata[i]);
  hw_json_set_integer (facts, "nodes", nodes);
  hw_json_set_integer (facts, "edges", edges);
}

static void
copy_rows (const Overlay *overlay, guint space, Base *base)
{
  const GPtrArray *links = overlay->layout->spaces[space].links;
  g_autofree const char **ids = g_new (const char *, links->len + 1);
  g_autofree char *buffers = g_malloc_n (links->len + 1, HW_DIGITS_SIZE);

  for (Node node = { space, 0 }; node.index < overlay_count (overlay, space); node.index++) {
    if (!overlay_is_present (overlay, node))
      continue;
    ids[0] = overlay_get_id (overlay, node, buffers);
    for (gsize i = 1; i <= links->len; i++) {
      const Link *link = links->pdata[i - 1];
      Node target = { link->to, overlay_get_target (overlay, link, node.index) };

      ids[i] = target.index != NO_NODE
                   ? overlay_get_id (overlay, target, buffers + i * HW_DIGITS_SIZE)
                   : NULL;
    }
    base_put (base, space, ids);
  }
}

Base *
overlay_fold (const Overlay *overlay)
{
  Base *base = base_new (overlay->layout->definition);

  for (guint space = 0; space < overlay->layout->n_tables; space++)
    copy_rows (overlay, space, base);
  base_finish (base);
  return base;
}
