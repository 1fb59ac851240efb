/* One search. A lane ranks points, and only those that come out on top are read in full. Every
 * statement joins the points to the source as it is now, so nothing deleted or changed comes back.
 */
#pragma once

#include "collections/collection.h"

#define CODE_EMBEDDING_INVALID "CONTEXT_EMBEDDING_INVALID"
#define CODE_FILTER_INVALID "CONTEXT_FILTER_INVALID"
#define RRF_K 60
/* Shallower lanes lose what only fusion would have lifted. */
#define MIN_LANE_DEPTH 100

typedef struct Search Search;
typedef gboolean (*SearchFunc) (Search *search, GError **error);

struct Search {
  HwCall *call;
  const HwJson *arguments;
  HwJson *result;
  HwConnection *connection;
  Collection collection;
  Source source;
  guint limit;
  gboolean folding; /* the chunks of a record count as one hit */
  HwJson *warnings;
  SearchTrace *trace;

  /* Set while the collection is a remembered one; nothing is found if that is old. */
  const char *stamp;
  SearchFunc func;
  HwJson *embedded; /* vectors by text, since @func may have to run again */
  GError *embedding_failure;
};

typedef struct {
  gint64 point;
  double score;
  char *key;
  char *group;
  gint64 group_rank;
  HwJson *properties; /* once they have been read */
  gboolean any_chunk; /* it stands for its record, whose best chunk is yet to be chosen */
  HwJson *reached;    /* its row in the graph's answer */
  HwJson *evidence;   /* further members of the hit as it is shown */
} Hit;

/* Hits, the best first. */
typedef struct {
  GArray *hits;
  gboolean ascending;
} Lane;

/* search.c */

/* Runs @func on the collection that @arguments name. */
gboolean search_run (HwCall *call, const HwJson *arguments, SearchFunc func, GError **error);
/* The same, for a @func that costs nothing to repeat and gives `results`. It saves a round trip. */
gboolean search_run_cached (HwCall *call, SearchFunc func, GError **error);
void release_collection (gpointer box);
gboolean search_check_limit (const Search *search, gint64 limit, GError **error);
/* Appends the condition of @filter, where only the source's columns are in sight. */
gboolean search_append_filter (const Search *search, HwQuery *query, const HwJson *filter,
                               GError **error);
/* Appends FROM: the visible points as `p`, their rows as `s` and any chunks as `c`. @filter may be
 * NULL. */
gboolean search_append_from (const Search *search, HwQuery *query, const HwJson *filter,
                             GError **error);
/* Appends an item of a select list that gives a row for each value of the filter @key that a match
 * would find, as text: the elements of an array, or else the value itself. */
gboolean search_append_values (const Search *search, HwQuery *query, const char *key,
                               const char *field, GError **error);
/* Takes @query. */
gboolean search_stream (const Search *search, HwQuery *query, HwRowFunc func, gpointer data,
                        GError **error);
/* Takes @query, and returns the number in its one cell, or -1. */
gint64 search_count (const Search *search, HwQuery *query, GError **error);
/* @ids as an SQL array, or NULL unless they are whole numbers. */
char *format_ids (const HwJson *ids);

/* lane.c */

Lane *lane_new (gboolean ascending);
void lane_free (Lane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Lane, lane_free)

static inline Hit *
lane_get (const Lane *lane, guint index)
{
  return &g_array_index (lane->hits, Hit, index);
}

/* From the cells point, key and score, which begin at @first. It may be left out. */
Hit *lane_add (Lane *lane, const HwResult *result, guint row, guint first);
/* An HwRowFunc for the cells point, key, score and perhaps group and rank in it. */
gboolean lane_add_row (const HwResult *result, guint row, gpointer lane);
/* Ties go to the lower point. */
void lane_sort (Lane *lane);
void lane_cut (Lane *lane, guint limit);
/* Keeps the first hit of each record. */
void lane_fold (Lane *lane);
/* Adds up the scores that each point, or with @folding each record, has in @lanes. */
Lane *lane_sum (Lane *const *lanes, guint count, gboolean folding);
/* The same with reciprocal ranks, each times its lane's weight, for scores. */
Lane *lane_fuse (Lane *const *lanes, const double *weights, guint count, gboolean folding);
/* Has the points and their scores, and nothing that was read about them. */
Lane *lane_copy (const Lane *lane);
/* Returns the rank from 1 of @hit's point, or with @folding of its record; or 0. */
guint lane_find (const Lane *lane, const Hit *hit, gboolean folding);
/* Keeps the hits that lane_find() would find in @other. */
void lane_intersect (Lane *lane, const Lane *other, gboolean folding);
/* Replaces the scores by those of reciprocal rank fusion. */
void lane_score_by_rank (Lane *lane);

/* vectors.c: these return a vector as pgvector reads it. */

char *read_vector (const Vector *vector, const HwJson *numbers, const char *field, GError **error);
/* From whichever of @numbers and @text is given. */
char *resolve_query_vector (Search *search, const Vector *vector, const HwJson *numbers,
                            const char *text, GError **error);
/* The mean of some examples, less that of some others; each is a list of point ids or of vectors.
 */
char *combine_examples (const Search *search, const Vector *vector, const HwJson *positive,
                        const HwJson *negative, GError **error);

/* dense.c */

typedef enum {
  DENSE_BEST,
  DENSE_EXACT,
  DENSE_INDEXED,
  DENSE_FARTHEST,
} DenseMode;

typedef struct {
  const Vector *vector;
  const char *target;
  const HwJson *filter;
  guint limit;
  DenseMode mode;
  const char *excluded; /* point ids, or NULL */
  gboolean shown; /* the hits are the answer, so their properties may as well be read at once */
} DenseQuery;

void append_vector_column (const Search *search, HwQuery *query, const Vector *vector);
void append_distance (const Search *search, HwQuery *query, const Vector *vector,
                      const char *target);
/* Whether an unfiltered search would use the index. */
gboolean dense_uses_index (const Search *search, const Vector *vector);
Lane *dense_search (const Search *search, const DenseQuery *request, GError **error);
/* The call's `context_limit` nearest; that becomes the limit of @request. */
Lane *search_candidates (const Search *search, DenseQuery *request, GError **error);
/* Fills in @request from the call, and returns its target. @fallback is embedded if the call gives
 * nothing else. */
char *read_query (Search *search, DenseQuery *request, const char *fallback, GError **error);
/* Exact, near some examples or far from them, without the examples themselves. */
Lane *dense_search_by_examples (const Search *search, const char *vector_name,
                                const HwJson *positive, const HwJson *negative, DenseMode mode,
                                guint limit, GError **error);

/* lexical.c */

gboolean lexical_check (const Search *search, const char *column, GError **error);
Lane *lexical_search (const Search *search, const char *text, const HwJson *filter, guint limit,
                      GError **error);
/* Gives each hit that stands for a record the chunk of it that has most of the words. */
gboolean lexical_choose_chunks (const Search *search, Lane *lane, const char *text, GError **error);

/* properties.c */

/* Gives the hits the properties that they lack. */
gboolean properties_fill (const Search *search, Lane *lane, GError **error);
/* A statement that ranks can read them as well. The caller appends the score after the first of
 * these, and everything from FROM on after the second. The third takes @query; @count hits share
 * the room. */
HwQuery *properties_begin (const Search *search);
void properties_append_cells (const Search *search, HwQuery *query);
gboolean properties_finish (const Search *search, HwQuery *query, guint count, Lane *lane,
                            GError **error);

/* hits.c */

/* The contract's ranked result. @metric may be NULL. */
gboolean answer_ranked (const Search *search, Lane *lane, const char *mode, const char *score_kind,
                        const char *metric, GError **error);
/* Its short form, `results[{point_id, source_key, score}]`. */
void answer_scored (const Search *search, const Lane *lane);

/* plan.c */

/* It also takes out the members that are null. */
gboolean plan_check (const Search *search, HwJson *plan, GError **error);

/* formula.c */

/* Returns FALSE if @text is no formula. */
gboolean formula_evaluate (const char *text, double score, double *value);
