/* The texts of a batch lie one after another, without padding: only attention needs to know where
 * each ends. oneDNN does the matrix products, and the compiler vectorizes the rest. */
#include "encoder.h"

#include <dlfcn.h>
#include <dnnl.h>
#include <math.h>

#define LIBRARY "libdnnl.so." G_STRINGIFY (DNNL_VERSION_MAJOR)
/* Below this many tokens, waking other threads takes longer than they save. */
#define MIN_SHARED_TOKENS 64

#ifdef __x86_64__
#define VECTORIZED __attribute__ ((target_clones ("avx512f", "avx2", "default")))
#else
#define VECTORIZED
#endif

static __typeof__ (dnnl_sgemm) *multiply;
static void (*set_threads) (int count); /* NULL unless oneDNN was built for OpenMP */

typedef struct {
  const Bert *bert;
  int rows;
  const int *ends; /* of each text, in rows */
  guint count;
  float *state, *queries, *keys, *values, *mixed, *wide, *scores;
} Pass;

/* One thread's part of a batch. */
typedef struct {
  const Bert *bert;
  GArray *ids, *ends;
  GPtrArray *vectors; /* where each text's goes */
  int threads;        /* for oneDNN */
  GThread *thread;
} Share;

static gpointer
open_library (G_GNUC_UNUSED gpointer data)
{
  void *handle = dlopen (LIBRARY, RTLD_NOW | RTLD_LOCAL);

  if (handle != NULL) {
    multiply = dlsym (handle, "dnnl_sgemm");
    set_threads = dlsym (handle, "omp_set_num_threads");
  }
  return NULL;
}

gboolean
encoder_prepare (GError **error)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, open_library, NULL);
  if (multiply == NULL)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE,
                    "The operator must install it: on Debian, libdnnl-dev.",
                    "the library " LIBRARY " (oneDNN) is missing");
  return TRUE;
}

typedef union {
  float value;
  guint32 bits;
} Float;

/* e to the power of what is at most 0, within 3 parts in ten million. Unlike expf(), it inlines.
 * The power is kept above -80 by its bits, since comparing floats becomes a branch. */
static inline float
decay (float power)
{
  Float given = { power }, least = { -80 }, kept = { .bits = MIN (given.bits, least.bits) };
  float twos = kept.value * (float) (1 / G_LN2);
  int whole = (int) (twos - 0.5F);
  float rest = (twos - (float) whole) * (float) G_LN2, series = 1;
  Float scale = { .bits = (guint32) (whole + 127) << 23 };

  for (int term = 6; term > 0; term--)
    series = 1 + series * rest * (1.0F / (float) term);
  return series * scale.value;
}

/* GELU, with the error function of Abramowitz and Stegun's formula 7.1.26. */
VECTORIZED static void
activate (float *values, gsize count)
{
#pragma omp simd
  for (gsize i = 0; i < count; i++) {
    float size = fabsf (values[i]) * (float) (G_SQRT2 / 2), base = 1 / (1 + 0.3275911F * size);
    float tail =
        base
        * (0.254829592F
           + base
                 * (-0.284496736F
                    + base * (1.421413741F + base * (-1.453152027F + base * 1.061405429F))))
        * decay (-size * size) / 2;

    values[i] = values[i] / 2 + fabsf (values[i]) * (0.5F - tail);
  }
}

VECTORIZED static void
take_softmax (float *scores, int length)
{
  for (float *row = scores; row < scores + (gsize) length * length; row += length) {
    float highest = row[0], sum = 0;

#pragma omp simd reduction(max : highest)
    for (int i = 0; i < length; i++)
      highest = row[i] > highest ? row[i] : highest;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < length; i++) {
      row[i] = decay (row[i] - highest);
      sum += row[i];
    }
#pragma omp simd
    for (int i = 0; i < length; i++)
      row[i] *= 1 / sum;
  }
}

/* Adds @addend to the state first, unless it is NULL. */
VECTORIZED static void
normalize (const Pass *pass, const Affine *norm, const float *addend)
{
  int width = pass->bert->shape.width;

  for (gsize start = 0; start < (gsize) pass->rows * width; start += width) {
    float *row = pass->state + start, mean = 0, variance = 0, factor;

    for (int i = 0; addend != NULL && i < width; i++)
      row[i] += addend[start + i];
#pragma omp simd reduction(+ : mean)
    for (int i = 0; i < width; i++)
      mean += row[i];
    mean /= (float) width;
#pragma omp simd reduction(+ : variance)
    for (int i = 0; i < width; i++)
      variance += (row[i] - mean) * (row[i] - mean);
    factor = 1 / sqrtf (variance / (float) width + pass->bert->shape.epsilon);
#pragma omp simd
    for (int i = 0; i < width; i++)
      row[i] = (row[i] - mean) * factor * norm->weight[i] + norm->bias[i];
  }
}

static void
apply (const Pass *pass, const Affine *affine, const float *input, int inputs, float *output,
       int outputs)
{
  for (int row = 0; row < pass->rows; row++)
    memcpy (output + (gsize) row * outputs, affine->bias, outputs * sizeof (float));
  multiply ('N', 'N', pass->rows, outputs, inputs, 1, input, inputs, affine->weight, outputs, 1,
            output, outputs);
}

static void
attend (const Pass *pass, int first, int length)
{
  int width = pass->bert->shape.width, part = width / pass->bert->shape.n_heads;

  for (gsize head = (gsize) first * width; head < (gsize) (first + 1) * width; head += part) {
    multiply ('N', 'T', length, length, part, 1 / sqrtf ((float) part), pass->queries + head, width,
              pass->keys + head, width, 0, pass->scores, length);
    take_softmax (pass->scores, length);
    multiply ('N', 'N', length, part, length, 1, pass->scores, length, pass->values + head, width,
              0, pass->mixed + head, width);
  }
}

static void
run_layer (const Pass *pass, const BertLayer *layer)
{
  int width = pass->bert->shape.width, inner = pass->bert->shape.inner_width;
  float *addend = pass->queries; /* which is free again once attention is done */

  apply (pass, &layer->query, pass->state, width, pass->queries, width);
  apply (pass, &layer->key, pass->state, width, pass->keys, width);
  apply (pass, &layer->value, pass->state, width, pass->values, width);
  for (int text = 0, first = 0; text < (int) pass->count; first = pass->ends[text++])
    attend (pass, first, pass->ends[text] - first);
  apply (pass, &layer->attended, pass->mixed, width, addend, width);
  normalize (pass, &layer->attended_norm, addend);

  apply (pass, &layer->widened, pass->state, width, pass->wide, inner);
  activate (pass->wide, (gsize) pass->rows * inner);
  apply (pass, &layer->narrowed, pass->wide, inner, addend, width);
  normalize (pass, &layer->narrowed_norm, addend);
}

static void
look_up (const Pass *pass, const guint32 *ids)
{
  const Bert *bert = pass->bert;
  gsize width = bert->shape.width;

  for (int text = 0, first = 0; text < (int) pass->count; first = pass->ends[text++])
    for (int row = first; row < pass->ends[text]; row++)
      for (gsize i = 0; i < width; i++)
        pass->state[row * width + i] = bert->words[ids[row] * width + i]
                                       + bert->positions[(row - first) * width + i]
                                       + bert->segments[i];
  normalize (pass, &bert->embedded_norm, NULL);
}

static void
pool (const Pass *pass, int first, int length, float *vector)
{
  const BertShape *shape = &pass->bert->shape;
  int rows = shape->pools_first ? 1 : length;
  double squares = 0;

  memset (vector, 0, shape->width * sizeof (float));
  for (int row = first; row < first + rows; row++)
    for (int i = 0; i < shape->width; i++)
      vector[i] += pass->state[(gsize) row * shape->width + i] / (float) rows;
  for (int i = 0; i < shape->width; i++)
    squares += (double) vector[i] * vector[i];
  for (int i = 0; shape->normalizes && squares > 0 && i < shape->width; i++)
    vector[i] /= (float) sqrt (squares);
}

static void
append_ids (const Bert *bert, const char *text, GArray *ids)
{
  g_autoptr (GArray) tokens = tokenizer_split (&bert->tokenizer, text);

  g_array_append_val (ids, bert->tokenizer.first);
  for (guint i = 0; i < MIN (tokens->len, (guint) bert->shape.max_tokens - 2); i++)
    g_array_append_val (ids, g_array_index (tokens, Token, i).id);
  g_array_append_val (ids, bert->tokenizer.last);
}

static gpointer
encode (gpointer data)
{
  Share *share = data;
  const Bert *bert = share->bert;
  const BertShape *shape = &bert->shape;
  const int *ends = (const int *) share->ends->data;
  gsize rows = share->ids->len, cells = rows * shape->width,
        longest = MIN (rows, (gsize) shape->max_tokens);
  g_autofree float *memory =
      g_new0 (float, 5 * cells + longest * longest + rows * shape->inner_width);
  Pass pass = { bert,
                (int) rows,
                ends,
                share->ends->len,
                .state = memory,
                .queries = memory + cells,
                .keys = memory + 2 * cells,
                .values = memory + 3 * cells,
                .mixed = memory + 4 * cells,
                .scores = memory + 5 * cells,
                .wide = memory + 5 * cells + longest * longest };

  if (set_threads != NULL)
    set_threads (share->threads);
  look_up (&pass, (const guint32 *) share->ids->data);
  for (int i = 0; i < shape->n_layers; i++)
    run_layer (&pass, &bert->layers[i]);
  for (int text = 0, first = 0; text < (int) pass.count; first = ends[text++])
    pool (&pass, first, ends[text] - first, share->vectors->pdata[text]);
  g_array_unref (share->ids);
  g_array_unref (share->ends);
  g_ptr_array_unref (share->vectors);
  return NULL;
}

/* Gives the text to the share that has the fewest tokens, and returns how many it has itself. */
static guint
deal (Share *shares, guint n_shares, const char *text, float *vector)
{
  Share *lightest = shares;
  guint before;

  for (Share *share = shares; share < shares + n_shares; share++)
    if (share->ids->len < lightest->ids->len)
      lightest = share;
  before = lightest->ids->len;
  append_ids (lightest->bert, text, lightest->ids);
  g_array_append_vals (lightest->ends, &(int){ (int) lightest->ids->len }, 1);
  g_ptr_array_add (lightest->vectors, vector);
  return lightest->ids->len - before;
}

/* Threads that each take whole texts never wait for one another, as oneDNN's do at every product.
 * Those serve only a long text that comes alone. */
gint64
encoder_embed (const Bert *bert, const char *const *texts, guint count, float *vectors)
{
  guint processors = g_get_num_processors (),
        n_shares = set_threads != NULL ? CLAMP (count, 1, processors) : 1;
  g_autofree Share *shares = g_new (Share, n_shares);
  gint64 tokens = 0;

  for (guint i = 0; i < n_shares; i++)
    shares[i] =
        (Share){ bert, g_array_new (FALSE, FALSE, sizeof (guint32)),
                 g_array_new (FALSE, FALSE, sizeof (int)), g_ptr_array_new (), .threads = 1 };
  for (guint i = 0; i < count; i++)
    tokens += deal (shares, n_shares, texts[i], vectors + (gsize) i * bert->shape.width);
  if (count == 1 && tokens >= MIN_SHARED_TOKENS)
    shares[0].threads = (int) processors;
  for (guint i = 1; i < n_shares; i++)
    shares[i].thread = g_thread_new ("encoder", encode, &shares[i]);
  encode (&shares[0]);
  for (guint i = 1; i < n_shares; i++)
    g_thread_join (shares[i].thread);
  return tokens;
}
