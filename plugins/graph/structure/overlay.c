#include "overlay.h"

/* About what a hash table and the allocator add to an entry. */
#define ENTRY_BYTES 48

typedef struct {
  gboolean present;
  struct {
    guint32 target;
    guint32 place; /* among the target's added sources, or NO_NODE if the base has this edge */
  } edges[];
} Change;

void
overlay_init (Overlay *overlay, Base *base)
{
  const Layout *layout = base->layout;

  *overlay = (Overlay){ base, layout, g_new0 (Patch, layout->n_spaces),
                        .added = g_new (GHashTable *, layout->links->len) };
  for (guint i = 0; i < layout->n_spaces; i++)
    overlay->patches[i] = (Patch){ { .integers = layout->spaces[i].integers },
                                   g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  for (guint i = 0; i < layout->links->len; i++)
    overlay->added[i] = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
}

void
overlay_clear (Overlay *overlay)
{
  if (overlay->base == NULL)
    return;
  for (guint i = 0; i < overlay->layout->n_spaces; i++) {
    keys_clear (&overlay->patches[i].keys);
    g_hash_table_unref (overlay->patches[i].changes);
  }
  for (guint i = 0; i < overlay->layout->links->len; i++)
    g_hash_table_unref (overlay->added[i]);
  g_free (overlay->patches);
  g_free (overlay->added);
  base_free (overlay->base);
}

static inline guint32
count_in_base (const Overlay *overlay, guint space)
{
  return overlay->base->nodes[space].keys.count;
}

guint32
overlay_count (const Overlay *overlay, guint space)
{
  return count_in_base (overlay, space) + overlay->patches[space].keys.count;
}

guint32
overlay_find (const Overlay *overlay, guint space, const char *id)
{
  guint32 index = keys_find (&overlay->base->nodes[space].keys, id);

  if (index != NO_NODE)
    return index;
  index = keys_find (&overlay->patches[space].keys, id);
  return index != NO_NODE ? index + count_in_base (overlay, space) : NO_NODE;
}

/* Sets @node's index to its number there. */
static inline const Keys *
locate (const Overlay *overlay, Node *node)
{
  if (node->index < count_in_base (overlay, node->space))
    return &overlay->base->nodes[node->space].keys;
  node->index -= count_in_base (overlay, node->space);
  return &overlay->patches[node->space].keys;
}

const char *
overlay_get_id (const Overlay *overlay, Node node, char *buffer)
{
  const Keys *keys = locate (overlay, &node);

  return keys_get (keys, node.index, buffer);
}

int
overlay_compare (const Overlay *overlay, Node one, Node other)
{
  const Keys *first, *second;
  gint64 left, right;

  if (one.space != other.space)
    return one.space < other.space ? -1 : 1;
  first = locate (overlay, &one);
  second = locate (overlay, &other);
  left = first->values[one.index];
  right = second->values[other.index];
  return first->integers ? (left > right) - (left < right)
                         : strcmp (first->texts + left, second->texts + right);
}

static inline Change *
find_change (const Overlay *overlay, guint space, guint32 index)
{
  return overlay->n_changes > 0
             ? g_hash_table_lookup (overlay->patches[space].changes, GUINT_TO_POINTER (index))
             : NULL;
}

gboolean
overlay_is_present (const Overlay *overlay, Node node)
{
  const Change *change = find_change (overlay, node.space, node.index);

  return change != NULL ? change->present
                        : node.index < count_in_base (overlay, node.space)
                              && overlay->base->nodes[node.space].present[node.index];
}

static inline guint32
get_base_target (const Overlay *overlay, const Link *link, guint32 source)
{
  gsize width = overlay->layout->spaces[link->from].links->len;

  return source < count_in_base (overlay, link->from)
             ? overlay->base->nodes[link->from].targets[source * width + link->slot]
             : NO_NODE;
}

guint32
overlay_get_target (const Overlay *overlay, const Link *link, guint32 source)
{
  const Change *change = find_change (overlay, link->from, source);

  return change != NULL ? change->edges[link->slot].target
                        : get_base_target (overlay, link, source);
}

static inline GArray *
find_added (const Overlay *overlay, const Link *link, guint32 target)
{
  return overlay->n_changes > 0
             ? g_hash_table_lookup (overlay->added[link->number], GUINT_TO_POINTER (target))
             : NULL;
}

static guint32
add_node (Overlay *overlay, guint space, const char *id)
{
  guint32 index = overlay_find (overlay, space, id);

  if (index != NO_NODE)
    return index;
  index = keys_add (&overlay->patches[space].keys, id);
  if (index == NO_NODE)
    return NO_NODE;
  overlay->bytes += ENTRY_BYTES + strlen (id);
  return index + count_in_base (overlay, space);
}

/* The last source takes its place. */
static void
detach (Overlay *overlay, const Link *link, const Change *change)
{
  guint32 place = change->edges[link->slot].place;
  GArray *sources = find_added (overlay, link, change->edges[link->slot].target);
  Change *last =
      find_change (overlay, link->from, g_array_index (sources, guint32, sources->len - 1));

  last->edges[link->slot].place = place;
  g_array_remove_index_fast (sources, place);
}

/* Returns the place. */
static guint32
attach (Overlay *overlay, const Link *link, guint32 source, guint32 target)
{
  GArray *sources = find_added (overlay, link, target);

  if (sources == NULL) {
    sources = g_array_new (FALSE, FALSE, sizeof (guint32));
    g_hash_table_insert (overlay->added[link->number], GUINT_TO_POINTER (target), sources);
    overlay->bytes += (gsize) 2 * ENTRY_BYTES;
  }
  g_array_append_val (sources, source);
  return sources->len - 1;
}

void
overlay_put (Overlay *overlay, guint space, const char *const *ids, gboolean present)
{
  const GPtrArray *links = overlay->layout->spaces[space].links;
  guint32 index =
      present ? add_node (overlay, space, ids[0]) : overlay_find (overlay, space, ids[0]);
  Change *change = find_change (overlay, space, index);
  gsize size = sizeof (Change) + links->len * sizeof change->edges[0];

  if (index == NO_NODE)
    return;
  if (change == NULL) {
    /* So every target and every place is NO_NODE. */
    change = memset (g_malloc (size), 0xFF, size);
    g_hash_table_insert (overlay->patches[space].changes, GUINT_TO_POINTER (index), change);
    overlay->n_changes++;
    overlay->bytes += ENTRY_BYTES + 2 * size;
  }
  change->present = present;
  for (guint slot = 0; slot < links->len; slot++) {
    const Link *link = links->pdata[slot];
    guint32 target = present ? add_node (overlay, link->to, ids[slot + 1]) : NO_NODE;

    if (change->edges[slot].place != NO_NODE)
      detach (overlay, link, change);
    change->edges[slot].target = target;
    change->edges[slot].place =
        target != NO_NODE && target != get_base_target (overlay, link, index)
            ? attach (overlay, link, index, target)
            : NO_NODE;
  }
}

gboolean
overlay_follow (const Overlay *overlay, const Step *step, guint32 index, NeighbourFunc func,
                gpointer data)
{
  const Link *link = step->backward;
  const Sources *inverse;
  const GArray *added;

  if (step->forward != NULL) {
    index = overlay_get_target (overlay, step->forward, index);
    if (index == NO_NODE)
      return TRUE;
  }
  if (link == NULL)
    return !overlay_is_present (overlay, (Node){ step->to, index }) || func (index, data);
  inverse = &overlay->base->sources[link->number];
  if (index < count_in_base (overlay, link->to))
    for (guint32 i = inverse->starts[index]; i < inverse->starts[index + 1]; i++) {
      const Change *change = find_change (overlay, link->from, inverse->sources[i]);

      if ((change == NULL || change->edges[link->slot].target == index)
          && !func (inverse->sources[i], data))
        return FALSE;
    }
  added = find_added (overlay, link, index);
  for (guint i = 0; added != NULL && i < added->len; i++)
    if (!func (g_array_index (added, guint32, i), data))
      return FALSE;
  return TRUE;
}

gsize
overlay_estimate (const Overlay *overlay, const Step *step, guint32 index)
{
  const Link *link = step->backward;
  const guint32 *starts;
  const GArray *added;

  if (link == NULL)
    return 1;
  if (step->forward != NULL) {
    index = overlay_get_target (overlay, step->forward, index);
    if (index == NO_NODE)
      return 1;
  }
  starts = overlay->base->sources[link->number].starts;
  added = find_added (overlay, link, index);
  return (gsize) (index < count_in_base (overlay, link->to) ? starts[index + 1] - starts[index] : 0)
         + (added != NULL ? added->len : 0);
}
