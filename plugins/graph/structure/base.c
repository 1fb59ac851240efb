#include "base.h"

Base *
base_new (const HwJson *definition)
{
  Base *base = g_new0 (Base, 1);

  base->layout = layout_new (definition);
  base->nodes = g_new0 (Nodes, base->layout->n_spaces);
  base->sources = g_new0 (Sources, base->layout->links->len);
  base->facts = hw_json_new_object ();
  for (guint i = 0; i < base->layout->n_spaces; i++)
    base->nodes[i].keys.integers = base->layout->spaces[i].integers;
  return base;
}

void
base_free (Base *base)
{
  for (guint i = 0; base->file == NULL && i < base->layout->n_spaces; i++) {
    keys_clear (&base->nodes[i].keys);
    g_free (base->nodes[i].present);
    g_free (base->nodes[i].targets);
  }
  for (guint i = 0; base->file == NULL && i < base->layout->links->len; i++) {
    g_free (base->sources[i].starts);
    g_free (base->sources[i].sources);
  }
  g_clear_pointer (&base->file, g_mapped_file_unref);
  g_free (base->nodes);
  g_free (base->sources);
  hw_json_free (base->facts);
  layout_free (base->layout);
  g_free (base);
}

static guint32
add_node (Base *base, guint space, const char *id)
{
  Nodes *nodes = &base->nodes[space];
  gsize width = base->layout->spaces[space].links->len;
  guint32 count = nodes->keys.count, node = keys_add (&nodes->keys, id);

  if (nodes->keys.count == count)
    return node;
  if (nodes->room == count) {
    nodes->room = keys_get_room (&nodes->keys);
    nodes->present = g_renew (guint8, nodes->present, nodes->room);
    nodes->targets = g_renew (guint32, nodes->targets, nodes->room * width);
  }
  nodes->present[node] = FALSE;
  for (gsize slot = 0; slot < width; slot++)
    nodes->targets[node * width + slot] = NO_NODE;
  return node;
}

void
base_put (Base *base, guint space, const char *const *ids)
{
  const GPtrArray *links = base->layout->spaces[space].links;
  guint32 node = add_node (base, space, ids[0]);

  if (node == NO_NODE)
    return;
  base->nodes[space].present[node] = TRUE;
  for (guint slot = 0; slot < links->len; slot++) {
    /* Apart, since adding a node may move the targets. */
    guint32 target = add_node (base, ((Link *) links->pdata[slot])->to, ids[slot + 1]);

    base->nodes[space].targets[(gsize) node * links->len + slot] = target;
  }
}

void
base_put_rows (Base *base, guint space, const char *const *ids, guint count)
{
  const GPtrArray *links = base->layout->spaces[space].links;
  guint width = links->len + 1;

  keys_prefetch (&base->nodes[space].keys, ids, count, width);
  for (guint slot = 0; slot < links->len; slot++)
    keys_prefetch (&base->nodes[((Link *) links->pdata[slot])->to].keys, ids + slot + 1, count,
                   width);
  for (gsize row = 0; row < count; row++)
    base_put (base, space, ids + row * width);
}

gsize
base_measure (const Base *base)
{
  gsize bytes = 0;

  for (guint i = 0; i < base->layout->n_spaces; i++)
    bytes += keys_measure (&base->nodes[i].keys) + base->nodes[i].keys.count;
  for (guint i = 0; i < base->layout->links->len; i++) {
    const Link *link = base->layout->links->pdata[i];

    bytes += sizeof (guint32)
             * (2 * (gsize) base->nodes[link->from].keys.count + base->nodes[link->to].keys.count);
  }
  return bytes;
}

/* A counting sort. Filling from the back leaves each start where it belongs. */
static void
invert (Base *base, const Link *link)
{
  const Nodes *from = &base->nodes[link->from];
  gsize width = base->layout->spaces[link->from].links->len,
        n_targets = base->nodes[link->to].keys.count;
  Sources *inverse = &base->sources[link->number];

  inverse->starts = g_new0 (guint32, n_targets + 1);
  for (gsize node = 0; node < from->keys.count; node++) {
    guint32 target = from->targets[node * width + link->slot];

    if (target != NO_NODE)
      inverse->starts[target]++;
  }
  for (gsize i = 0; i <= n_targets; i++) {
    inverse->count += inverse->starts[i];
    inverse->starts[i] = inverse->count;
  }
  inverse->sources = g_new (guint32, (gsize) inverse->count + 1);
  for (gsize node = from->keys.count; node-- > 0;) {
    guint32 target = from->targets[node * width + link->slot];

    if (target != NO_NODE)
      inverse->sources[--inverse->starts[target]] = (guint32) node;
  }
}

void
base_finish (Base *base)
{
  for (guint i = 0; i < base->layout->links->len; i++)
    invert (base, base->layout->links->pdata[i]);
}
