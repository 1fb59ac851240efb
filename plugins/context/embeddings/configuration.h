/* An embedding configuration: which text is embedded, by which model, and how far that has got.
 *
 * Each row of its source that has text is either in the queue or among the chunks, with the hash of
 * the text that it had then. */
#pragma once

#include "origin.h"

#define CONFIGURATIONS "howdah.embedding_configurations"
#define CODE_SOURCE_CHANGED "EMBEDDING_SOURCE_CHANGED"
#define CODE_SOURCE_INVALID "EMBEDDING_SOURCE_INVALID"

typedef struct {
  HwJson *record; /* of find-configurations.sql */
  const HwJson *settings;
  const char *id, *text_column;
  guint dimensions;
  char *chunks, *queue; /* the tables, as SQL */
} Configuration;

gboolean configuration_load (Configuration *configuration, HwPlugin *plugin,
                             HwConnection *connection, const char *id, GError **error);
/* Takes @record. */
void configuration_init (Configuration *configuration, HwJson *record);
void configuration_clear (Configuration *configuration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Configuration, configuration_clear)

char *dup_chunks_name (gint64 number);
/* Fails with @code unless the key and the text are there to be read. */
gboolean open_source (Origin *origin, HwConnection *connection, const HwJson *settings,
                      const char *code, GError **error);
/* Fails if it is no longer the model that made the vectors. */
const Model *find_configured_model (HwPlugin *plugin, const HwJson *settings, const char *revision,
                                    GError **error);
/* The contract's form. */
HwJson *configuration_present (const Configuration *configuration, HwCall *call, GError **error);

/* queue.c */
gboolean queue_create_tables (const Configuration *configuration, HwConnection *connection,
                              const Origin *origin, GError **error);
/* Drops the queue, and @with_chunks those too. */
gboolean queue_drop_tables (const Configuration *configuration, HwPlugin *plugin,
                            HwConnection *connection, gboolean with_chunks, GError **error);
/* Brings the queue and the chunks into line with the source's rows that have @keys. */
gboolean queue_refresh (const Configuration *configuration, HwConnection *connection,
                        const Origin *origin, const HwJson *keys, GError **error);

/* generate.c */
gboolean run_generation (HwOperation *operation, GError **error);

/* summaries.c */
void summarize_embedding (HwCall *call, const HwJson *settings, const Model *model);
void summarize_embedding_change (HwCall *call, const Configuration *configuration);

/* settings.c */
/* Checks the call's arguments, and returns them in full. */
HwJson *read_settings (HwCall *call, Origin *origin, const Model **model, GError **error);
