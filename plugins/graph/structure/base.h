/* The graph as it was at one snapshot. Once finished, it never changes.
 *
 * Both directions are compressed sparse rows. Forwards, every row has one target for each link, and
 * so needs no offsets. A target that has no row is a node all the same, but absent: if its row
 * comes later, its edges are there already. */
#pragma once

#include "keys.h"
#include "layout.h"

typedef struct {
  Keys keys;
  guint8 *present;
  guint32 *targets; /* for each node, one for each link of its space */
  guint32 room;
} Nodes;

typedef struct {
  guint32 *starts; /* for each target and one more, where its sources begin */
  guint32 *sources;
  guint32 count;
} Sources;

typedef struct {
  Layout *layout;
  Nodes *nodes;     /* by space */
  Sources *sources; /* by link */
  HwJson *facts;    /* {positions, nodes, edges}; a position of the feed for each table */
  GMappedFile *file;
} Base;

Base *base_new (const HwJson *definition);
void base_free (Base *base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Base, base_free)

/* Adds a row, from the ids of itself and of each link's target. */
void base_put (Base *base, guint space, const char *const *ids);
/* The same for @count rows, at most KEYS_AHEAD, and faster. */
void base_put_rows (Base *base, guint space, const char *const *ids, guint count);
/* The bytes that it takes, or will once it is finished. */
gsize base_measure (const Base *base);
/* Works out the sources. */
void base_finish (Base *base);

/* file.c */

/* Replaces @path at once. */
gboolean base_save (Base *base, const char *path, GError **error);
/* Returns NULL if it is missing, damaged or of another version. */
Base *base_open (const char *path);
