#include "plain-encoder.h"

#include <math.h>

static float *
project (const Affine *affine, const float *input, gsize rows, gsize inputs, gsize outputs)
{
  float *output = g_new0 (float, rows *outputs);

  for (gsize row = 0; row < rows; row++) {
    memcpy (output + row * outputs, affine->bias, outputs * sizeof (float));
    for (gsize in = 0; in < inputs; in++)
      for (gsize out = 0; out < outputs; out++)
        output[row * outputs + out] +=
            input[row * inputs + in] * affine->weight[in * outputs + out];
  }
  return output;
}

static void
add_and_normalize (const Bert *bert, const Affine *norm, float *state, const float *addend,
                   gsize rows)
{
  gsize width = bert->shape.width;

  for (gsize start = 0; start < rows * width; start += width) {
    double mean = 0, variance = 0;

    for (gsize i = start; i < start + width; i++) {
      state[i] += addend[i];
      mean += state[i] / (double) width;
    }
    for (gsize i = start; i < start + width; i++)
      variance += pow (state[i] - mean, 2) / (double) width;
    for (gsize i = 0; i < width; i++)
      state[start + i] = (float) ((state[start + i] - mean) / sqrt (variance + bert->shape.epsilon)
                                      * norm->weight[i]
                                  + norm->bias[i]);
  }
}

static float *
attend (const Bert *bert, const BertLayer *layer, const float *state, gsize rows)
{
  gsize width = bert->shape.width, part = width / bert->shape.n_heads;
  g_autofree float *queries = project (&layer->query, state, rows, width, width);
  g_autofree float *keys = project (&layer->key, state, rows, width, width);
  g_autofree float *values = project (&layer->value, state, rows, width, width);
  g_autofree float *mixed = g_new0 (float, rows *width);
  g_autofree double *weights = g_new0 (double, rows);

  for (gsize head = 0; head < width; head += part)
    for (gsize row = 0; row < rows; row++) {
      double total = 0;

      for (gsize other = 0; other < rows; other++) {
        double product = 0;

        for (gsize i = head; i < head + part; i++)
          product += queries[row * width + i] * keys[other * width + i];
        total += weights[other] = exp (product / sqrt ((double) part));
      }
      for (gsize other = 0; other < rows; other++)
        for (gsize i = head; i < head + part; i++)
          mixed[row * width + i] += (float) (weights[other] / total * values[other * width + i]);
    }
  return project (&layer->attended, mixed, rows, width, width);
}

static void
run_layer (const Bert *bert, const BertLayer *layer, float *state, gsize rows)
{
  gsize width = bert->shape.width, inner = bert->shape.inner_width;
  g_autofree float *attended = attend (bert, layer, state, rows), *wide = NULL, *narrow = NULL;

  add_and_normalize (bert, &layer->attended_norm, state, attended, rows);
  wide = project (&layer->widened, state, rows, width, inner);
  for (gsize i = 0; i < rows * inner; i++)
    wide[i] *= (1 + erff (wide[i] / (float) G_SQRT2)) / 2;
  narrow = project (&layer->narrowed, wide, rows, inner, width);
  add_and_normalize (bert, &layer->narrowed_norm, state, narrow, rows);
}

static double
multiply (const float *one, const float *other, int count)
{
  double sum = 0;

  for (int i = 0; i < count; i++)
    sum += (double) one[i] * other[i];
  return sum;
}

double
measure_cosine (const float *one, const float *other, int count)
{
  return multiply (one, other, count)
         / sqrt (multiply (one, one, count) * multiply (other, other, count));
}

void
plain_embed (const Bert *bert, const char *text, float *vector)
{
  g_autoptr (GArray) tokens = tokenizer_split (&bert->tokenizer, text);
  gsize width = bert->shape.width, rows = MIN (tokens->len + 2, (gsize) bert->shape.max_tokens);
  g_autofree float *state = g_new0 (float, rows *width);
  double length;

  for (gsize row = 0; row < rows; row++) {
    gsize id = row == 0          ? bert->tokenizer.first
               : row == rows - 1 ? bert->tokenizer.last
                                 : g_array_index (tokens, Token, row - 1).id;

    for (gsize i = 0; i < width; i++)
      state[row * width + i] = bert->words[id * width + i] + bert->segments[i];
  }
  add_and_normalize (bert, &bert->embedded_norm, state, bert->positions, rows);
  for (int i = 0; i < bert->shape.n_layers; i++)
    run_layer (bert, &bert->layers[i], state, rows);
  for (gsize i = width; i < rows * width; i++)
    state[i % width] += state[i];
  length = sqrt (multiply (state, state, (int) width));
  for (gsize i = 0; i < width; i++)
    vector[i] = (float) (state[i] / length);
}
