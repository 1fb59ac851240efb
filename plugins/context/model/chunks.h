/* Cuts a text into the pieces that are embedded. */
#pragma once

#include "models.h"

#define CODE_INPUT_TOO_LONG "EMBEDDING_INPUT_TOO_LONG"
#define MAX_TEXT_BYTES (4 * 1024 * 1024)

/* Returns an array of `{content, tokens}`, which has at least one. @chunking is the setting. */
HwJson *chunks_cut (const Model *model, const HwJson *chunking, const char *text, GError **error);
