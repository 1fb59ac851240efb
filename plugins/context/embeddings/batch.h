/* Some rows of the queue, on their way through the model. */
#pragma once

#include "configuration.h"

typedef struct {
  HwOperation *operation;
  HwConnection *connection;
  Configuration configuration;
  Source source;
  const Model *model;
  guint max_texts; /* in one request; it shrinks when the provider refuses that many */
} Run;

typedef struct {
  HwJson *chunks;   /* of {entry, chunk_index, content, tokens, embedding} */
  HwJson *keys;     /* of the rows */
  GString *entries; /* the same rows in the queue, as an SQL array */
  gint64 tokens;
  gboolean prepaid;
  gboolean exhausted; /* the queue has nothing more */

  /* After a failure. */
  guint refused_count; /* the texts of the request that failed */
  guint retry_seconds;
} Batch;

/* Takes the next rows. One whose text cannot be cut is marked as failed, so it may stay empty. */
gboolean batch_fill (Batch *batch, const Run *run, GError **error);
void batch_clear (Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

/* Reserves, embeds, stores and settles. After a failure its rows are pending again, unless the
 * outcome is unknown. */
gboolean batch_process (Batch *batch, const Run *run, GError **error);
gboolean batch_mark (const Batch *batch, const Run *run, const char *state, const char *code,
                     const char *charge_id, GError **error);
