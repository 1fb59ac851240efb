/* The handlers that the manifests name, by the file that has them. */
#pragma once

#include "graph.h"

/* query/expand.c */
gboolean expand_graph (HwCall *call, GError **error);
gboolean get_graph_neighborhood (HwCall *call, GError **error);

/* query/path.c */
gboolean find_graph_path (HwCall *call, GError **error);
gboolean find_graph_connection (HwCall *call, GError **error);

/* setup/configure.c */
gboolean check_graph_configuration (HwCall *call, GError **error);
gboolean configure_graph (HwCall *call, GError **error);

/* setup/discovery.c */
gboolean discover_graph_schema (HwCall *call, GError **error);

/* setup/status.c */
gboolean get_graph_configuration (HwCall *call, GError **error);
gboolean get_graph_status (HwCall *call, GError **error);

/* setup/system.c */
gboolean get_graph_system (HwCall *call, GError **error);
gboolean check_graph_system (HwCall *call, GError **error);
gboolean update_graph_system (HwCall *call, GError **error);

/* upkeep/jobs.c */
gboolean check_graph_job (HwCall *call, GError **error);
gboolean build_graph (HwCall *call, GError **error);
gboolean run_graph_maintenance (HwCall *call, GError **error);
