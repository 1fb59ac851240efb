/* A base, and over it the rows that have changed since: the graph as it is now. It takes no lock.
 */
#pragma once

#include "base.h"

typedef struct {
  guint32 space, index;
} Node;

typedef struct {
  Keys keys;           /* of the nodes that the base lacks, which are numbered after its own */
  GHashTable *changes; /* by node */
} Patch;

typedef struct {
  Base *base;
  const Layout *layout;
  Patch *patches;     /* by space */
  GHashTable **added; /* by link and then by target: a GArray of the sources that the base lacks */
  guint n_changes;
  gsize bytes;
} Overlay;

/* Returns FALSE to stop. */
typedef gboolean (*NeighbourFunc) (guint32 index, gpointer data);

/* Takes @base. */
void overlay_init (Overlay *overlay, Base *base);
void overlay_clear (Overlay *overlay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Overlay, overlay_clear)

/* Like base_put(), for a row that is new or changed, or else without @present one that is gone. */
void overlay_put (Overlay *overlay, guint space, const char *const *ids, gboolean present);

/* Of a node that may be absent; or NO_NODE. */
guint32 overlay_find (const Overlay *overlay, guint space, const char *id);
guint32 overlay_count (const Overlay *overlay, guint space);
/* @buffer has HW_DIGITS_SIZE bytes. */
const char *overlay_get_id (const Overlay *overlay, Node node, char *buffer);
/* By schema, table and id. */
int overlay_compare (const Overlay *overlay, Node one, Node other);
gboolean overlay_is_present (const Overlay *overlay, Node node);
guint32 overlay_get_target (const Overlay *overlay, const Link *link, guint32 source);

/* Calls @func for each row that @step leads to from the node @index. Returns whether it saw all. */
gboolean overlay_follow (const Overlay *overlay, const Step *step, guint32 index,
                         NeighbourFunc func, gpointer data);
/* How many that are, or a few more. */
gsize overlay_estimate (const Overlay *overlay, const Step *step, guint32 index);

/* totals.c */

/* Sets `nodes` and `edges` of @facts. */
void overlay_total (const Overlay *overlay, HwJson *facts);
/* Returns a finished base that holds the same. */
Base *overlay_fold (const Overlay *overlay);
