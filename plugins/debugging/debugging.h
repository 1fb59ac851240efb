/* What all the files of the debugging plugin share. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  gint64 interval_seconds, kept_samples;
  GMutex mutex;
  GHashTable *readings; /* the last look at each project's processes; see processes.c */
} State;

/* findings.c */

/* Appends `{action?, message, tool?, arguments?}` and returns it. */
HwJson *add_action (HwJson *actions, const char *action, const char *message, const char *tool);
/* Sets @key to null, and says why in the member `unmeasured`. */
void set_unmeasured (HwJson *object, const char *key, const char *reason);

/* collections.c */

const HwContextInterface *get_context (HwCall *call);
gboolean get_retrieval_readiness (HwCall *call, GError **error);
gboolean get_context_diagnostics (HwCall *call, GError **error);
gboolean get_context_query_stats (HwCall *call, GError **error);

/* indexes.c */

gboolean get_context_index_diagnostics (HwCall *call, GError **error);
gboolean get_context_index_advice (HwCall *call, GError **error);

/* capacity.c */

gboolean get_project_capacity (HwCall *call, GError **error);
gboolean get_project_storage_usage (HwCall *call, GError **error);

/* processes.c */

GHashTable *new_readings (void);
/* Sets memory_bytes for the processes @pids, and cpu_percent since the last call with @project_id.
 * Returns FALSE if there was no such call. */
gboolean measure_processes (State *state, const char *project_id, const HwJson *pids,
                            HwJson *metrics);

/* metrics.c */

gboolean get_project_metrics (HwCall *call, GError **error);
gboolean get_project_metrics_history (HwCall *call, GError **error);
gboolean sample_projects (HwPlugin *plugin, GCancellable *cancellable, GError **error);

/* prometheus.c */

gboolean serve_metrics (HwRequest *request, GError **error);
