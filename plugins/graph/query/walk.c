#include "query.h"

#define FIRST_SLOTS 256
/* Edges to nodes that were seen before cost no node, but they do cost time. */
#define EDGES_PER_NODE 10

typedef struct {
  Walk *walk;
  const Link *tenant_link;
  Visit next;
} Advance;

static gboolean
check_labels (const Layout *layout, const HwJson *labels, GError **error)
{
  for (guint i = 0; i < hw_json_length (labels); i++) {
    guint step = 0;

    while (step < layout->steps->len
           && strcmp (((Step *) layout->steps->pdata[step])->label, hw_json_string_at (labels, i))
                  != 0)
      step++;
    if (step == layout->steps->len)
      return hw_fail_field (error, CODE_RELATIONSHIP_TYPE_NOT_FOUND, "relationship_types",
                            "get_graph_configuration shows the labels.",
                            "item %u of relationship_types is the label of no relationship", i + 1);
  }
  return TRUE;
}

gboolean
walk_init (Walk *walk, const View *view, const HwJson *request, gboolean backwards, guint max_nodes,
           GError **error)
{
  const HwJson *labels = hw_json_get (request, "relationship_types");
  const char *direction = hw_json_get_string (request, "direction");
  gboolean inwards = g_strcmp0 (direction, "in") == 0,
           either = !inwards && g_strcmp0 (direction, "out") != 0;
  const GPtrArray *steps = view->layout->steps;

  *walk = (Walk){ view,
                  g_new0 (gboolean, steps->len + 1),
                  g_array_sized_new (FALSE, FALSE, sizeof (Visit), FIRST_SLOTS / 2),
                  .slots = g_new0 (guint32, FIRST_SLOTS),
                  .n_slots = FIRST_SLOTS,
                  .max_nodes = max_nodes,
                  .edges_left = (gint64) MAX (max_nodes, MAX_NODES) * EDGES_PER_NODE,
                  .meeting = NO_NODE };
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];

    walk->allowed[i] =
        (either || view_is_bidirectional (view, step) || step->reversed == (inwards != backwards))
        && (hw_json_length (labels) == 0 || hw_json_contains (labels, step->label));
  }
  return check_labels (view->layout, labels, error);
}

void
walk_clear (Walk *walk)
{
  g_free (walk->allowed);
  g_free (walk->slots);
  g_clear_pointer (&walk->visits, g_array_unref);
  g_clear_pointer (&walk->plan, g_ptr_array_unref);
  g_clear_pointer (&walk->paths, g_array_unref);
}

void
walk_count_paths (Walk *walk)
{
  walk->paths = g_array_new (FALSE, FALSE, sizeof (guint64));
}

/* Returns the slot that has a visit like @wanted, or else the empty one where it belongs. */
static inline guint32 *
probe (const Walk *walk, const Visit *wanted)
{
  guint64 bits = ((guint64) wanted->node.space << 32 | wanted->node.index)
                 * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);

  for (guint32 place = (guint32) (bits >> 36);; place++) {
    guint32 *slot = &walk->slots[place & (walk->n_slots - 1)];
    const Visit *visit = *slot != 0 ? walk_get (walk, *slot - 1) : NULL;

    if (visit == NULL
        || (visit->node.index == wanted->node.index && visit->node.space == wanted->node.space
            && visit->tenant == wanted->tenant))
      return slot;
  }
}

static void
add_visit (Walk *walk, guint32 *slot, const Visit *visit)
{
  *slot = g_array_append_vals (walk->visits, visit, 1)->len;
  if (walk->paths != NULL) {
    guint64 paths = visit->parent != NO_NODE ? walk_get_paths (walk, visit->parent) : 1;

    g_array_append_val (walk->paths, paths);
  }
  if (walk->visits->len - walk->forgotten < walk->n_slots / 2)
    return;
  g_free (walk->slots);
  walk->n_slots *= 4;
  walk->slots = g_new0 (guint32, walk->n_slots);
  for (guint i = walk->forgotten; i < walk->visits->len; i++)
    *probe (walk, walk_get (walk, i)) = i + 1;
}

gboolean
walk_start (Walk *walk, Node node, guint32 tenant)
{
  Visit visit = { node, tenant, NO_NODE, .anchor = (guint16) walk->visits->len };
  guint32 *slot = probe (walk, &visit);

  if (*slot != 0)
    return FALSE;
  add_visit (walk, slot, &visit);
  return TRUE;
}

/* Returns the visit at which the walk from the other end has reached @visit's node, or NO_NODE. */
static inline guint32
find_meeting (const Walk *walk, const Visit *visit)
{
  guint32 slot;

  if (walk->other == NULL)
    return NO_NODE;
  slot = *probe (walk->other, visit);
  if (slot == 0 || walk_get (walk->other, slot - 1)->hidden)
    return NO_NODE;
  return slot - 1;
}

/* Another edge has led from @parent to @visit. If that is of an earlier level, these paths are
 * longer than its own. */
static void
add_paths (Walk *walk, guint32 visit, guint32 parent)
{
  guint64 *paths = &g_array_index (walk->paths, guint64, visit);

  if (walk_get (walk, visit)->depth == walk->depth)
    *paths = MIN (*paths + walk_get_paths (walk, parent), TOO_MANY_PATHS);
}

/* A search for a path that has no room for more nodes still looks for the other end. */
static gboolean
arrive (guint32 index, gpointer data)
{
  Advance *advance = data;
  Walk *walk = advance->walk;
  Visit *next = &advance->next;
  guint32 *slot, meeting;

  if (walk->edges_left-- <= 0) {
    walk->truncated = TRUE;
    return FALSE;
  }
  if (advance->tenant_link != NULL
      && (next->tenant == NO_NODE
          || overlay_get_target (walk->view->overlay, advance->tenant_link, index)
                 != next->tenant)) {
    walk->wants_tenant = walk->wants_tenant || next->tenant == NO_NODE;
    return TRUE;
  }
  next->node.index = index;
  slot = probe (walk, next);
  if (*slot != 0) {
    if (walk->paths != NULL)
      add_paths (walk, *slot - 1, next->parent);
    return TRUE;
  }
  meeting = find_meeting (walk, next);
  if (meeting != NO_NODE) {
    walk->meeting = meeting;
  } else if (walk->visits->len >= walk->max_nodes) {
    walk->truncated = TRUE;
    return walk->other != NULL;
  }
  add_visit (walk, slot, next);
  return walk->meeting == NO_NODE;
}

static gboolean
leave (Walk *walk, guint32 parent)
{
  Visit from = *walk_get (walk, parent);
  const Layout *layout = walk->view->layout;
  const GPtrArray *steps = layout->spaces[from.node.space].steps;
  const gboolean *allowed = walk->plan != NULL ? walk->plan->pdata[walk->depth - 1] : walk->allowed;

  for (guint i = 0; !from.hidden && i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    Advance advance = { walk,
                        layout->spaces[step->to].tenant,
                        { { step->to, 0 },
                          from.tenant,
                          parent,
                          (guint16) step->number,
                          from.anchor,
                          .depth = (guint8) walk->depth } };

    if (allowed[step->number]
        && !overlay_follow (walk->view->overlay, step, from.node.index, arrive, &advance))
      return FALSE;
  }
  return TRUE;
}

/* The graph has the rows that could be seen when they last changed, but a policy can depend on
 * anything. */
static gboolean
recheck (Walk *walk, guint space, GError **error)
{
  guint count = walk->visits->len - walk->frontier;
  g_autofree Node *nodes = g_new (Node, count + 1);
  g_autofree gboolean *passed = g_new0 (gboolean, count + 1);

  for (guint i = 0; i < count; i++)
    nodes[i] = walk_get (walk, walk->frontier + i)->node;
  if (!rows_check (walk->view, space, nodes, count, NULL, passed, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    walk_get (walk, walk->frontier + i)->hidden |= nodes[i].space == space && !passed[i];
  return TRUE;
}

gboolean
walk_advance (Walk *walk, GError **error)
{
  guint end = walk->visits->len;

  walk->depth++;
  /* Like a join, a route may come back to a row that it has passed. */
  if (walk->on_route) {
    memset (walk->slots, 0, walk->n_slots * sizeof *walk->slots);
    walk->forgotten = end;
  }
  for (guint32 parent = walk->frontier; parent < end && leave (walk, parent);)
    parent++;
  walk->frontier = end;
  for (guint space = 0; walk->meeting == NO_NODE && space < walk->view->layout->n_tables; space++)
    if (view_is_guarded (walk->view, space) && !recheck (walk, space, error))
      return FALSE;
  return TRUE;
}

gboolean
walk_is_over (const Walk *walk)
{
  return walk->frontier == walk->visits->len || (walk->truncated && walk->other == NULL);
}

gsize
walk_estimate (const Walk *walk)
{
  gsize edges = 0;

  for (guint visit = walk->frontier; visit < walk->visits->len; visit++) {
    Node node = walk_get (walk, visit)->node;
    const GPtrArray *steps = walk->view->layout->spaces[node.space].steps;

    for (guint i = 0; i < steps->len; i++)
      if (walk->allowed[((Step *) steps->pdata[i])->number])
        edges += overlay_estimate (walk->view->overlay, steps->pdata[i], node.index);
  }
  return edges;
}

gboolean
walk_check_tenant (const Walk *walk, GError **error)
{
  if (!walk->wants_tenant)
    return TRUE;
  return hw_fail_field (
      error, "GRAPH_TENANT_REQUIRED", "tenant",
      "Give tenant, or leave those tables out with relationship_types.",
      "the walk begins in a table that all tenants share, and leads to rows of tenants");
}

void
walk_trace (const Walk *walk, guint32 visit, gboolean towards_start, GArray *trail)
{
  const GPtrArray *steps = walk->view->layout->steps;
  guint first = trail->len;

  if (towards_start && trail->len == 0)
    g_array_append_vals (trail, &(Hop){ .node = walk_get (walk, visit)->node }, 1);
  for (const Visit *at = walk_get (walk, visit);; at = walk_get (walk, at->parent)) {
    const Step *step = at->parent != NO_NODE ? steps->pdata[at->step] : NULL;

    if (!towards_start)
      g_array_insert_vals (
          trail, first,
          &(Hop){ at->node, step != NULL ? step->label : NULL, step != NULL && step->reversed }, 1);
    if (step == NULL)
      return;
    if (towards_start)
      g_array_append_vals (
          trail, &(Hop){ walk_get (walk, at->parent)->node, step->label, !step->reversed }, 1);
  }
}
