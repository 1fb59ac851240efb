/* The handlers that the manifests name, by the file that has them. */
#pragma once

#include "source.h"

/* collections/changes.c */
gboolean preflight_context_collection (HwCall *call, GError **error);
gboolean check_collection_create (HwCall *call, GError **error);
gboolean create_context_collection (HwCall *call, GError **error);
gboolean check_collection_change (HwCall *call, GError **error);
gboolean change_collection (HwCall *call, GError **error);

/* collections/point-changes.c */
gboolean check_point_change (HwCall *call, GError **error);
gboolean change_context_points (HwCall *call, GError **error);
gboolean check_backfill (HwCall *call, GError **error);
gboolean backfill_context_points (HwCall *call, GError **error);

/* collections/status.c */
gboolean list_context_collections (HwCall *call, GError **error);
gboolean get_context_collection (HwCall *call, GError **error);
gboolean get_context_collection_status (HwCall *call, GError **error);
gboolean get_context_point_status (HwCall *call, GError **error);
gboolean list_context_filters (HwCall *call, GError **error);
gboolean list_context_points (HwCall *call, GError **error);

/* collections/verify.c */
gboolean verify_context_collection (HwCall *call, GError **error);
gboolean get_context_index_status (HwCall *call, GError **error);

/* discovery.c */
gboolean discover_context_sources (HwCall *call, GError **error);
gboolean get_context_capabilities (HwCall *call, GError **error);
/* Answers with a list under @key of what @describe, which may return NULL, makes of each table. */
gboolean discover_tables (HwCall *call, const char *key, HwJson *(*describe) (const HwTable *table),
                          GError **error);

/* embeddings/reconcile.c */
gboolean check_usage_reconciliation (HwCall *call, GError **error);
gboolean reconcile_embedding_usage (HwCall *call, GError **error);

/* embeddings/settings.c */
gboolean discover_embedding_sources (HwCall *call, GError **error);
gboolean preview_embeddings (HwCall *call, GError **error);

/* embeddings/tools.c */
gboolean list_embedding_models (HwCall *call, GError **error);
gboolean get_embedding_usage (HwCall *call, GError **error);
gboolean get_embedding_configuration (HwCall *call, GError **error);
gboolean list_embedding_configurations (HwCall *call, GError **error);
gboolean check_embedding_configuration (HwCall *call, GError **error);
gboolean create_embedding_configuration (HwCall *call, GError **error);
gboolean check_embedding_change (HwCall *call, GError **error);
gboolean update_embedding_configuration (HwCall *call, GError **error);
gboolean process_embeddings (HwCall *call, GError **error);
gboolean remove_embedding_configuration (HwCall *call, GError **error);
gboolean get_embedding_context_handoff (HwCall *call, GError **error);

/* search/analysis.c */
gboolean count_context_points (HwCall *call, GError **error);
gboolean get_context_facets (HwCall *call, GError **error);
gboolean check_context_recall (HwCall *call, GError **error);
gboolean explain_context_query (HwCall *call, GError **error);

/* search/plan.c */
gboolean search_full_text (HwCall *call, GError **error);

/* search/traversal.c. With @may_wait it may wait for a rebuild, as hw_call_wait() does. */
gboolean require_graph (HwCall *call, gboolean may_wait, GError **error);

/* search/tools.c */
gboolean context_search (HwCall *call, GError **error);
gboolean search_by_strategy (HwCall *call, GError **error);
gboolean hybrid_search (HwCall *call, GError **error);
gboolean group_context_results (HwCall *call, GError **error);
gboolean search_context_by_examples (HwCall *call, GError **error);
