/* A BERT sentence model in memory, from a folder in its makers' layout. */
#pragma once

#include "tokenizer.h"

#define BERT_WEIGHTS_FILE "model.safetensors"

/* The weight has a row for each input. That of a normalization has one number for each. */
typedef struct {
  float *weight, *bias;
} Affine;

typedef struct {
  Affine query, key, value, attended, attended_norm, widened, narrowed, narrowed_norm;
} BertLayer;

/* What the small files tell, without the weights being read. */
typedef struct {
  int width, inner_width, n_heads, n_layers, n_positions, n_words;
  int max_tokens; /* with the two that enclose a text */
  float epsilon;
  gboolean pools_first, normalizes;
} BertShape;

typedef struct {
  BertShape shape;
  Tokenizer tokenizer;
  float *words, *positions, *segments;
  Affine embedded_norm;
  BertLayer *layers;
  GPtrArray *tensors;
} Bert;

gboolean bert_read_shape (BertShape *shape, const char *folder, GError **error);
/* @checksum, unless NULL, is the SHA-256 that the weights must have. */
Bert *bert_load (const char *folder, const char *checksum, GError **error);
void bert_free (Bert *bert);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Bert, bert_free)
