/* BM25 over a few thousand short English texts in memory. Once filled, any thread may read it. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwRanking:
 *
 * Texts that can be scored against a query.
 *
 * Since: 1.1
 */
typedef struct HwRanking HwRanking;

/**
 * hw_ranking_new:
 *
 * Returns: (transfer full): a ranking of no texts
 * Since: 1.1
 */
HW_API HwRanking *hw_ranking_new (void);

/**
 * hw_ranking_free:
 * @ranking: (transfer full) (nullable): a ranking
 *
 * Since: 1.1
 */
HW_API void hw_ranking_free (HwRanking *ranking);

/**
 * hw_ranking_add:
 * @item: counted from 0; one item may be given several texts
 * @text: (nullable): such as a title or a body
 * @weight: how many times each of its words counts
 *
 * Since: 1.1
 */
HW_API void hw_ranking_add (HwRanking *ranking, guint item, const char *text, guint weight);

/**
 * hw_ranking_score:
 *
 * Returns: (transfer full) (element-type double): each item's score; 0 if no word matches
 * Since: 1.1
 */
HW_API GArray *hw_ranking_score (const HwRanking *ranking, const char *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwRanking, hw_ranking_free)

G_END_DECLS
