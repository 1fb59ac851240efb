/* Cuts a text into the pieces that are embedded. */
#pragma once

#include "models.h"

#define CODE_INPUT_TOO_LONG "EMBEDDING_INPUT_TOO_LONG"
#define MAX_TEXT_BYTES (4 * 1024 * 1024)

typedef enum {
  CHUNKING_AUTOMATIC,
  CHUNKING_CUSTOM,
  CHUNKING_OFF,
} ChunkingMode;

typedef struct {
  ChunkingMode mode;
  guint size_tokens, overlap_tokens;
} Chunking;

/* Returns an array of `{content, tokens}`, which has at least one. */
HwJson *chunks_cut (const Model *model, const Chunking *chunking, const char *text, GError **error);
