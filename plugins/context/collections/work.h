/* One operation on a collection, while it runs. */
#pragma once

#include "collection.h"

typedef struct {
  HwOperation *operation;
  HwPlugin *plugin;
  const HwProject *project;
  const HwJson *parameters;
  HwConnection *connection;
  Collection collection;
  Source source;
  const char *stage;
} Work;

static inline void
work_set_stage (Work *work, const char *stage)
{
  work->stage = stage;
  hw_operation_set_stage (work->operation, stage);
}

static inline gboolean
work_open_source (Work *work, GError **error)
{
  return collection_open_source (&work->collection, &work->source, work->connection, error);
}

/* Makes all that the collection owns, in one transaction. */
gboolean work_build (Work *work, GError **error);

/* These run inside the caller's transaction. */
gboolean work_allow_memory (const Work *work, GError **error);
gboolean work_build_index (const Work *work, const Vector *vector, const char *name,
                           GError **error);
gboolean work_mark_index (const Work *work, const Vector *vector, GError **error);
/* These drop only what the collection made; see marked-relation.h. */
gboolean work_drop_index (const Work *work, const Vector *vector, GError **error);
gboolean work_drop_tables (const Work *work, GError **error);
gboolean work_reconcile_points (Work *work, GError **error);
