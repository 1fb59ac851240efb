/* Searches that also walk the graph, which another plugin holds. The graph knows rows, so all the
 * chunks of a row share its evidence. */
#pragma once

#include "search.h"

/* traversal.c */

/* Walks from @starts and from @seeds, which may be NULL. Returns the points that it reaches with
 * their exact distances, by depth and then by anchor. It may add to the search's warnings. */
Lane *traverse_graph (const Search *search, const DenseQuery *request, const HwJson *starts,
                      const Lane *seeds, gint64 *anchors, GError **error);
/* Fails if such a walk would be refused, so that no text is embedded for it. */
gboolean check_traversal (const Search *search, const HwJson *starts, GError **error);
/* Sets `graph` of @evidence to the shortest link that leads to @hit from another record of @others.
 */
gboolean find_link (const Search *search, const Hit *hit, const Lane *others, HwJson *evidence,
                    GError **error);
/* Returns the hits of @pool that are still there, by their exact distances. */
Lane *rescore (const Search *search, const DenseQuery *request, const Lane *pool, GError **error);

/* evidence.c */

/* Each adds its member to the evidence of @hit, if @lane has that point or record, and returns the
 * rank there or 0. */
guint add_context_evidence (const Search *search, Hit *hit, const Lane *lane,
                            const DenseQuery *request);
guint add_lexical_evidence (const Search *search, Hit *hit, const Lane *lane);
guint add_graph_evidence (const Search *search, Hit *hit, const Lane *lane);

typedef struct {
  const char *name;
  double weight;
} Weight;

/* Replaces the defaults in @weights by those of the call, and scales them to add up to 1. */
gboolean read_weights (const Search *search, Weight *weights, guint count, GError **error);

/* strategies.c and joint.c */

gboolean search_graph_first (Search *search, GError **error);
gboolean search_vector_first (Search *search, GError **error);
gboolean search_rank_fusion (Search *search, GError **error);
gboolean search_jointly (Search *search, GError **error);
