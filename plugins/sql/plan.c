/* Plans as lists, since a result may be only twelve levels deep. */
#include "sql.h"

#include <math.h>

double
round_milliseconds (double milliseconds)
{
  return round (milliseconds * 1000) / 1000;
}

static void
add_node (HwJson *nodes, const HwJson *node, gint64 parent)
{
  const HwJson *children = hw_json_get (node, "Plans");
  HwJson *flat = hw_json_append (nodes, hw_json_new_object ());
  gint64 id = hw_json_length (nodes) - 1;

  hw_json_set_integer (flat, "id", id);
  if (parent >= 0)
    hw_json_set_integer (flat, "parent", parent);
  for (guint i = 0; i < hw_json_length (node); i++)
    if (hw_json_at (node, i) != children)
      hw_json_set_copy (flat, hw_json_key_at (node, i), hw_json_at (node, i));
  for (guint i = 0; i < hw_json_length (children); i++)
    add_node (nodes, hw_json_at (children, i), id);
}

HwJson *
flatten_plan (const HwJson *explained)
{
  const HwJson *top = hw_json_get (hw_json_at (explained, 0), "Plan");
  HwJson *nodes = hw_json_new_array ();

  if (top != NULL)
    add_node (nodes, top, -1);
  return nodes;
}
