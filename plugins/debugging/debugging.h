/* What all the files of the debugging plugin share. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  guint interval_seconds, kept_samples;

  /* Only the task in sampling.c uses these. */
  GHashTable *readings; /* of each project's processes, as of its last sample */
  GHashTable *admins;   /* during a pass, a connection to each profile's server */
  HwJson *unsaved;      /* samples by project id, or NULL before a pass has taken any */
  gint64 slot;          /* the time that this pass's samples are filed under */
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
/* Sets memory_bytes for the processes @pids, and cpu_percent since the reading of
 * @project_id in @readings, which it replaces. Returns FALSE if there was none. */
gboolean measure_processes (GHashTable *readings, const char *project_id, const HwJson *pids,
                            HwJson *metrics);

/* metrics.c */

/* The time over which the use of CPU is measured. */
typedef enum {
  CPU_FROM_NOW, /* for a moment, which the caller waits out */
  CPU_SINCE_LAST_SAMPLE,
} CpuSpan;

/* With a NULL @database, it measures the one that @connection is in. */
HwJson *measure_project (HwPlugin *plugin, HwConnection *connection, const HwProject *project,
                         const char *database, CpuSpan span, GError **error);
gboolean get_project_metrics (HwCall *call, GError **error);
gboolean get_project_metrics_history (HwCall *call, GError **error);

/* sampling.c */

GHashTable *new_admins (void);
void add_sampling (HwPlugin *plugin);

/* prometheus.c */

gboolean serve_metrics (HwRequest *request, GError **error);
