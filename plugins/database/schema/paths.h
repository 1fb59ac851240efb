/* Paths between tables, along their foreign keys. */
#pragma once

#include "schema.h"

#define MAX_JOINS 30

/* A foreign key, as it is seen from one of its ends. */
typedef struct {
  const Reference *reference;
  guint to;
  gboolean along; /* towards the table that it refers to */
} Edge;

typedef struct {
  Edge edges[MAX_JOINS];
  guint length;
  guint detours; /* tables that both of their neighbours refer to */
  guint shared;  /* the relation of the last of them */
} Path;

typedef struct {
  char *obstacle;    /* why there is no path, or NULL */
  GArray *paths;     /* the best of the shortest, then the bypasses, then the other shortest */
  guint n_bypasses;  /* longer paths, which avoid the best one's detour */
  gboolean has_more; /* whether the search may have stopped before it had them all */
} Ways;

/* @references and @masks are those of @all. The paths borrow from @references. */
void ways_find (Ways *ways, const GPtrArray *all, const GArray *references, const HwJson *masks,
                const GPtrArray *stops);
void ways_clear (Ways *ways);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ways, ways_clear)
