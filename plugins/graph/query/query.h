/* Walking a view, and telling what was found. */
#pragma once

#include "upkeep/upkeep.h"

/* A tenant that no row has. NO_NODE is none at all. */
#define UNKNOWN_TENANT (NO_NODE - 1)
/* Counts of paths stop here, at the first number that a client's JSON may not keep apart from the
 * next. */
#define TOO_MANY_PATHS (G_GUINT64_CONSTANT (1) << 53)

typedef struct {
  Node node;
  guint32 tenant;
  guint32 parent; /* among the visits; NO_NODE for a start */
  guint16 step, anchor;
  guint8 depth;
  guint8 hidden; /* by row-level security */
} Visit;

/* Breadth first, a level at a time. Each node is visited once for each tenant, or on a route once
 * for each level. */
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

  GPtrArray *plan; /* for each level, what takes the place of @allowed; or NULL */
  gboolean on_route;
  guint forgotten; /* the visits before this one have left the hash table */
  GArray *paths;   /* by visit, how many lead to it, as a guint64; or NULL if nobody asks */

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
/* Call it before walk_start(). */
void walk_count_paths (Walk *walk);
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

/* Returns 0 if they are not counted. */
static inline guint64
walk_get_paths (const Walk *walk, guint32 visit)
{
  return walk->paths != NULL ? g_array_index (walk->paths, guint64, visit) : 0;
}

/* plan.c */

/* Holds @walk to the hops that @route names, from a row of @start. Sets *end to the space in which
 * they end, or to -1 if there are several. */
gboolean plan_route (Walk *walk, guint start, const HwJson *route, int *end, GError **error);
/* Spares @walk the steps after which it could not reach @target within @max_depth. */
void plan_towards (Walk *walk, guint target, guint max_depth);

/* entities.c */

/* Whether @name is `table` or `schema.table`. */
gboolean space_is_named (const Space *space, const char *name);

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

/* columns.c */

/* Fails unless each of the call's `columns` is one that the caller can be shown. */
gboolean columns_check (const View *view, GError **error);
/* Whether @column belongs in the properties of the rows of @space. */
gboolean columns_include (const View *view, guint space, const HwColumn *column);

/* room.c */

/* The bytes that an answer's list may take. */
gsize room_for_list (HwCall *call);
gsize room_taken_by (const HwJson *value);
/* Sets the `properties` of @item to as many of @row's as fit in @bytes, and `omitted_columns` to
 * the number of the others. Takes @row, and returns whether all did fit. */
gboolean room_fit_properties (HwJson *item, HwJson *row, gsize bytes);
/* Adds a sentence to the result's `hint`. */
void add_hint (HwCall *call, const char *sentence);

#define HINT_OMITTED_COLUMNS "Some rows are too wide to show whole: name what you need in columns."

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

/* @route_end is as plan_route() sets it, or -1. */
gboolean scope_read (Scope *scope, const View *view, int route_end, GError **error);
void scope_clear (Scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scope, scope_clear)

/* hits.c */

/* Where a page ends: its last hit, whose row may be gone by the time of the next page. */
typedef struct {
  gint64 rank, depth;
  guint64 paths;
  guint space;
  const char *id;
} Position;

/* Leaves @position at the beginning if @decoded, a cursor's content, is NULL. It borrows from that.
 */
gboolean position_read (Position *position, const View *view, const HwJson *decoded,
                        GError **error);
/* Answers with a page of the visits in @found, which has one more than the limit if there are more.
 * With @grouped, it also counts them by depth and table. */
gboolean hits_answer (const Walk *walk, const GArray *found, const Position *after,
                      const char *cursor_scope, gboolean grouped, GError **error);
