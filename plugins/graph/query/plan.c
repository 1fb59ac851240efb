/* Works out from the tables alone which steps a walk takes at each level. */
#include "query.h"

#define MAX_SUGGESTIONS 12
#define UNREACHABLE (MAX_DEPTH + 1)

/* One hop of a route. */
typedef struct {
  const Walk *walk;
  const gboolean *here; /* by space: whether the route may have led there */
  gboolean *taken;      /* by step */
  gboolean *there;      /* by space */
} Leg;

static guint
get_origin (const Step *step)
{
  return step->forward != NULL ? step->forward->from : step->backward->to;
}

static gboolean *
add_level (Walk *walk)
{
  gboolean *steps = g_new0 (gboolean, walk->view->layout->steps->len + 1);

  if (walk->plan == NULL)
    walk->plan = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (walk->plan, steps);
  return steps;
}

static gboolean
is_open (const Leg *leg, const Step *step)
{
  return leg->here[get_origin (step)] && leg->walk->allowed[step->number];
}

static const char *
get_direction (const Step *step)
{
  return step->reversed ? "in:" : "out:";
}

static gboolean
is_called (const Leg *leg, const Step *step, const char *name, gboolean by_label)
{
  if (by_label)
    return strcmp (name, step->label) == 0;
  return space_is_named (&leg->walk->view->layout->spaces[step->to], name);
}

/* Returns whether @hop names any step. */
static gboolean
take_steps (Leg *leg, const char *hop, gboolean by_label)
{
  const GPtrArray *steps = leg->walk->view->layout->steps;
  gboolean found = FALSE;

  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    const char *direction = get_direction (step);
    const char *name = g_str_has_prefix (hop, direction) ? hop + strlen (direction) : hop;

    if (!is_open (leg, step) || !is_called (leg, step, name, by_label))
      continue;
    leg->taken[i] = TRUE;
    leg->there[step->to] = TRUE;
    found = TRUE;
  }
  return found;
}

static gboolean
refuse_hop (const Leg *leg, guint index, const char *hop, GError **error)
{
  const Layout *layout = leg->walk->view->layout;
  g_autoptr (HwJson) ways = hw_json_new_array ();
  g_autofree char *list = NULL;

  for (guint i = 0; i < layout->steps->len && hw_json_length (ways) < MAX_SUGGESTIONS; i++) {
    const Step *step = layout->steps->pdata[i];
    g_autofree char *way = g_strdup_printf ("%s (%s%s)", layout->spaces[step->to].table,
                                            get_direction (step), step->label);

    if (is_open (leg, step))
      hw_json_append_string (ways, way);
  }
  list = hw_json_join (ways, ", ");
  hw_fail_field (error, CODE_RELATIONSHIP_TYPE_NOT_FOUND, "route", NULL,
                 "item %u of route, \"%s\", is no table or relationship one hop from %s", index + 1,
                 hop, index == 0 ? "start" : "the item before it");
  hw_error_set_hint (error, "Within direction and relationship_types, the next can be: %s.",
                     hw_json_length (ways) > 0 ? list : "none");
  return FALSE;
}

/* Returns the one space that is set, or -1 if there are several. */
static int
find_only_space (const Layout *layout, const gboolean *spaces)
{
  int only = -1;

  for (guint i = 0; i < layout->n_tables; i++) {
    if (spaces[i] && only >= 0)
      return -1;
    if (spaces[i])
      only = (int) i;
  }
  return only;
}

gboolean
plan_route (Walk *walk, guint start, const HwJson *route, int *end, GError **error)
{
  const Layout *layout = walk->view->layout;
  g_autofree gboolean *here = g_new0 (gboolean, layout->n_tables);

  here[start] = TRUE;
  walk->on_route = TRUE;
  for (guint i = 0; i < hw_json_length (route); i++) {
    const char *hop = hw_json_string_at (route, i);
    g_autofree gboolean *there = g_new0 (gboolean, layout->n_tables);
    Leg leg = { walk, here, add_level (walk), there };

    /* A label goes before a table of the same name, which can still be named with its schema. */
    if (!take_steps (&leg, hop, TRUE) && !take_steps (&leg, hop, FALSE))
      return refuse_hop (&leg, i, hop, error);
    memcpy (here, there, layout->n_tables * sizeof *here);
  }
  *end = find_only_space (layout, here);
  return TRUE;
}

/* Returns for each table the fewest hops from it to @target. */
static guint *
measure_distances (const Walk *walk, guint target, guint max_depth)
{
  const Layout *layout = walk->view->layout;
  guint *distances = g_new (guint, layout->n_tables);

  for (guint i = 0; i < layout->n_tables; i++)
    distances[i] = i == target ? 0 : UNREACHABLE;
  for (guint hops = 1; hops < max_depth; hops++)
    for (guint i = 0; i < layout->steps->len; i++) {
      const Step *step = layout->steps->pdata[i];

      if (walk->allowed[i] && distances[step->to] == hops - 1)
        distances[get_origin (step)] = MIN (distances[get_origin (step)], hops);
    }
  return distances;
}

void
plan_towards (Walk *walk, guint target, guint max_depth)
{
  const GPtrArray *steps = walk->view->layout->steps;
  g_autofree guint *distances = measure_distances (walk, target, max_depth);

  for (guint depth = 1; depth <= max_depth; depth++) {
    gboolean *taken = add_level (walk);

    for (guint i = 0; i < steps->len; i++)
      taken[i] = walk->allowed[i] && depth + distances[((Step *) steps->pdata[i])->to] <= max_depth;
  }
}
