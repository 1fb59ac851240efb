/* What a user has asked to be embedded, and how. */
#pragma once

#include "model/chunks.h"
#include "source.h"

typedef enum {
  EMBEDDING_AUTOMATIC,
  EMBEDDING_MANUAL,
} EmbeddingMode;

typedef struct {
  const HwJson *document; /* as it is stored and shown; the other members point into it */
  const char *name;
  const char *schema, *table, *text_column;
  const HwJson *key_columns;
  const char *vector_column; /* whose vectors are copied at first, or NULL */
  const char *model_id;
  guint dimensions;
  Chunking chunking;
  EmbeddingMode mode;
  gboolean use_credits;
} EmbeddingSettings;

/* @document must outlive @settings. */
void settings_read (EmbeddingSettings *settings, const HwJson *document);
/* Checks the call's arguments and fills in @settings. Returns their document, with its defaults. */
HwJson *settings_from_call (EmbeddingSettings *settings, HwCall *call, Source *source,
                            const Model **model, GError **error);
/* Fails with @code unless the key and the text are there to be read. */
gboolean settings_open_source (const EmbeddingSettings *settings, Source *source,
                               HwConnection *connection, const char *code, GError **error);
/* Fails if it is no longer the model that made the vectors. */
const Model *settings_find_model (const EmbeddingSettings *settings, HwPlugin *plugin,
                                  const char *revision, GError **error);
