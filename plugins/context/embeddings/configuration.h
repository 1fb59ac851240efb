/* An embedding configuration: which text is embedded, by which model, and how far that has got.
 *
 * Each row of its source that has text is either in the queue or among the chunks, with the hash of
 * the text that it had then. */
#pragma once

#include "settings.h"

#define CONFIGURATIONS "howdah.embedding_configurations"
#define CODE_SOURCE_CHANGED "EMBEDDING_SOURCE_CHANGED"
#define CODE_SOURCE_INVALID "EMBEDDING_SOURCE_INVALID"

/* Why the last run stopped. */
typedef struct {
  const char *code; /* NULL if it did not fail */
  const char *message, *hint;
  const char *masks; /* those that the project had then */
  gboolean retryable;
} RunFailure;

typedef struct {
  HwJson *storage; /* owns what the constant members point to */
  const char *id;
  gint64 number, version;
  EmbeddingSettings settings;
  const HwJson *model_description; /* as the model was when it was chosen */
  const char *model_revision;
  const char *pgvector; /* the extension's schema */
  char *chunks, *queue; /* the tables, as SQL */

  gboolean paused, removed, output_deleted;
  gboolean run_requested, rescan_requested, initial_scan_complete;
  const char *feed_position; /* NULL while the source is not watched */
  RunFailure last_error;
  const char *next_retry_at, *created_at, *updated_at;
} Configuration;

gboolean configuration_load (Configuration *configuration, HwPlugin *plugin,
                             HwConnection *connection, const char *id, GError **error);
/* Takes @record, which is a row of find-configurations.sql. */
void configuration_read (Configuration *configuration, HwJson *record);
void configuration_clear (Configuration *configuration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Configuration, configuration_clear)

char *dup_chunks_name (gint64 number);
/* The contract's form. */
HwJson *configuration_present (const Configuration *configuration, HwCall *call, GError **error);

/* queue.c */
gboolean queue_create_tables (const Configuration *configuration, HwConnection *connection,
                              const Source *source, GError **error);
/* Drops the queue, and @with_chunks those too. */
gboolean queue_drop_tables (const Configuration *configuration, HwPlugin *plugin,
                            HwConnection *connection, gboolean with_chunks, GError **error);
/* Brings the queue and the chunks into line with the source's rows that have @keys. */
gboolean queue_refresh (const Configuration *configuration, HwConnection *connection,
                        const Source *source, const HwJson *keys, GError **error);

/* generate.c */
gboolean run_generation (HwOperation *operation, GError **error);

/* summaries.c */
void summarize_embedding (HwCall *call, const EmbeddingSettings *settings, const Model *model);
void summarize_embedding_change (HwCall *call, const Configuration *configuration);
