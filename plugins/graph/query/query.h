/* Walking a view, and telling what was found. */
#pragma once

#include "upkeep/upkeep.h"

/* A tenant that no row has. NO_NODE is none at all. */
#define UNKNOWN_TENANT (NO_NODE - 1)

typedef struct {
  Node node;
  guint32 tenant;
  guint32 parent; /* among the visits; NO_NODE for a start */
  guint16 step, anchor;
  guint8 depth;
  guint8 hidden; /* by row-level security */
} Visit;

/* Breadth first, a level at a time. Each node is visited once for each tenant. */
typedef struct Walk Walk;

struct Walk {
  const View *view;
  gboolean *allowed; /* by step */
  GArray *visits;
  guint frontier; /* where the last level begins */
  guint depth;
  guint32 *slots, n_slots; /* a hash table of the visits, each one higher */
  guint max_nodes;
  gint64 edges_left;
  gboolean truncated;
  gboolean wants_tenant; /* it has had to turn away from a tenant's row, since it has no tenant */

  /* For a path: the walk from its other end, and once the last visit has met it, where. */
  const Walk *other;
  guint32 meeting;
};

typedef struct {
  Node node;
  const char *label; /* of the edge that led here; NULL at first */
  gboolean reversed;
} Hop;

/* walk.c */

/* @request has `direction` and `relationship_types`. @backwards walks each edge the other way. */
gboolean walk_init (Walk *walk, const View *view, const HwJson *request, gboolean backwards,
                    guint max_nodes, GError **error);
void walk_clear (Walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_clear)
/* Returns FALSE if it is a start already. */
gboolean walk_start (Walk *walk, Node node, guint32 tenant);
/* Visits the next level. */
gboolean walk_advance (Walk *walk, GError **error);
gboolean walk_is_over (const Walk *walk);
/* About how many edges the next level would take. */
gsize walk_estimate (const Walk *walk);
/* Fails if the walk wanted a tenant. */
gboolean walk_check_tenant (const Walk *walk, GError **error);
/* Appends to @trail the Hops from the start to that visit, or with @towards_start from there to the
 * start, and then without the first if @trail has one. */
void walk_trace (const Walk *walk, guint32 visit, gboolean towards_start, GArray *trail);

static inline Visit *
walk_get (const Walk *walk, guint32 visit)
{
  return &g_array_index (walk->visits, Visit, visit);
}

/* entities.c */

/* The node of a row; its index is NO_NODE if there is none. */
gboolean locate_node (const View *view, guint space, const char *id, Node *node, GError **error);
/* The same, if the row may be seen. */
gboolean find_node (const View *view, guint space, const char *id, Node *node, GError **error);
/* The same for `{schema, table, id}`, which must exist. */
gboolean require_entity (const View *view, const HwJson *entity, const char *field, Node *node,
                         GError **error);
/* @given is a string, a number or NULL. */
guint32 find_tenant (const View *view, const HwJson *given);
guint32 get_tenant (const View *view, Node node);
/* Makes *tenant that of @node, if it has one. Fails if they differ. */
gboolean join_tenant (const View *view, Node node, guint32 *tenant, GError **error);
HwJson *describe_entity (const View *view, Node node);
/* Sets `path`, `edge_path` and `readable_path`. */
void describe_trail (const View *view, const GArray *trail, HwJson *shown);

/* rows.c */

/* Sets passed[i] for each of @nodes in @space whose row may be seen and passes @filter, which may
 * be NULL. */
gboolean rows_check (const View *view, guint space, const Node *nodes, guint count,
                     const HwJson *filter, gboolean *passed, GError **error);
/* Returns the properties of each of @nodes, or NULL for a row that is gone. @depth is as for
 * hw_page_read_row(), and @bytes is the room for each. */
GPtrArray *rows_read (const View *view, const Node *nodes, guint count, guint depth, gsize bytes,
                      GError **error);

/* scope.c */

/* Which nodes an expansion returns. */
typedef struct {
  int space; /* or -1 for all */
  HwJson *filter;
  guint32 tenant;
} Scope;

gboolean scope_read (Scope *scope, const View *view, GError **error);
void scope_clear (Scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scope, scope_clear)
