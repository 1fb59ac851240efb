/* BERT's tokenizer: its normalization of Unicode, and WordPiece. */
#pragma once

#include <howdah/howdah.h>

#define CODE_MODEL_UNAVAILABLE "EMBEDDING_MODEL_UNAVAILABLE"

typedef struct {
  guint32 id;
  guint32 start, end; /* bytes of the text */
  gboolean begins_word;
} Token;

typedef struct {
  GHashTable *vocabulary;
  guint32 size, unknown, first, last;
  gboolean lowercase, strip_accents, split_ideographs;
} Tokenizer;

/* @definition is the content of tokenizer.json. */
gboolean tokenizer_init (Tokenizer *tokenizer, const HwJson *definition, GError **error);
void tokenizer_clear (Tokenizer *tokenizer);
/* Returns Tokens, without the two that enclose a text. */
GArray *tokenizer_split (const Tokenizer *tokenizer, const char *text);
/* For a model whose vocabulary is not known: about as many Tokens as it would find, with no ids. */
GArray *tokenizer_estimate (const char *text);
