#include "bert.h"

#include <math.h>

#define MAX_SIZE (1 << 20)
#define MAX_LAYERS 64
#define HEADER_LENGTH_BYTES 8

typedef struct {
  Bert *bert;
  HwJson *header;
  const guint8 *data;
  gsize size;
  GError *failure; /* the first */
} Safetensors;

static HwJson *
read_json (const char *folder, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  gsize length;
  gboolean there = g_file_get_contents (path, &text, &length, NULL);
  HwJson *document = there ? hw_json_parse (text, (gssize) length, NULL) : NULL;

  if (document == NULL)
    hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL, "%s is %s", name,
             there ? "not valid JSON" : "missing");
  return document;
}

static int
get_size (const HwJson *config, const char *key)
{
  gint64 size = hw_json_get_integer (config, key);

  return size > 0 && size <= MAX_SIZE ? (int) size : 0;
}

/* Without sentence-transformers' own files, the vector is the mean, of length 1. */
static gboolean
read_pooling (BertShape *shape, const char *folder, GError **error)
{
  g_autoptr (HwJson) pooling = read_json (folder, "1_Pooling/config.json", NULL);
  g_autoptr (HwJson) sentence = read_json (folder, "sentence_bert_config.json", NULL);
  g_autoptr (HwJson) modules = read_json (folder, "modules.json", NULL);

  shape->max_tokens =
      MIN (get_size (sentence, "max_seq_length") ?: shape->n_positions, shape->n_positions);
  shape->pools_first = hw_json_get_boolean (pooling, "pooling_mode_cls_token");
  shape->normalizes = modules == NULL;
  for (guint i = 0; i < hw_json_length (modules); i++) {
    const char *type = hw_json_get_string (hw_json_at (modules, i), "type") ?: "";

    if (g_str_has_suffix (type, "Normalize"))
      shape->normalizes = TRUE;
    else if (!g_str_has_suffix (type, "Transformer") && !g_str_has_suffix (type, "Pooling"))
      return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                      "modules.json has a step that Howdah lacks: %s", type);
  }
  if (pooling == NULL
      || shape->pools_first != hw_json_get_boolean (pooling, "pooling_mode_mean_tokens"))
    return TRUE;
  return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                  "it pools by neither the mean nor the first token");
}

gboolean
bert_read_shape (BertShape *shape, const char *folder, GError **error)
{
  g_autoptr (HwJson) config = read_json (folder, "config.json", error);

  if (config == NULL)
    return FALSE;
  *shape = (BertShape){
    .width = get_size (config, "hidden_size"),
    .inner_width = get_size (config, "intermediate_size"),
    .n_heads = get_size (config, "num_attention_heads"),
    .n_layers = get_size (config, "num_hidden_layers"),
    .n_positions = get_size (config, "max_position_embeddings"),
    .n_words = get_size (config, "vocab_size"),
    .epsilon = (float) hw_json_as_double (hw_json_get (config, "layer_norm_eps"), 1e-12),
  };
  if (!hw_json_has_string (config, "model_type", "bert")
      || strcmp (hw_json_get_string (config, "hidden_act") ?: "gelu", "gelu") != 0
      || strcmp (hw_json_get_string (config, "position_embedding_type") ?: "absolute", "absolute")
             != 0)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                    "config.json is not that of a plain BERT model");
  if (shape->width == 0 || shape->inner_width == 0 || shape->n_heads == 0
      || shape->width % shape->n_heads != 0 || shape->n_layers == 0 || shape->n_layers > MAX_LAYERS
      || shape->n_words == 0)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL, "config.json has sizes that cannot be");
  if (!read_pooling (shape, folder, error))
    return FALSE;
  if (shape->max_tokens < 8)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL, "it takes fewer than 8 tokens");
  return TRUE;
}

static float
from_bits (guint32 bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static float
read_number (const guint8 *bytes, const char *type)
{
  guint32 low = bytes[0] | (guint32) bytes[1] << 8;

  if (type[1] == '3')
    return from_bits (low | (guint32) bytes[2] << 16 | (guint32) bytes[3] << 24);
  if (type[0] == 'B')
    return from_bits (low << 16);
  /* Scaling moves a half's exponent to its place, and is right for the smallest numbers too. */
  return (low & 0x7C00) == 0x7C00
             ? NAN
             : from_bits ((low & 0x8000) << 16 | (low & 0x7FFF) << 13) * 0x1p112F;
}

static float *
refuse_tensor (Safetensors *file, const char *name, const char *fault)
{
  if (file->failure == NULL)
    hw_fail (&file->failure, CODE_MODEL_UNAVAILABLE, NULL, BERT_WEIGHTS_FILE " is damaged: %s %s",
             name, fault);
  return NULL;
}

/* A tensor may have more rows than are read. */
static float *
read_tensor (Safetensors *file, const char *stem, const char *part, int rows, int columns)
{
  g_autofree char *prefixed = g_strconcat ("bert.", stem, part, NULL);
  const char *name = prefixed + strlen ("bert.");
  const HwJson *entry = hw_json_get (file->header, name) ?: hw_json_get (file->header, prefixed);
  const HwJson *offsets = hw_json_get (entry, "data_offsets"),
               *shape = hw_json_get (entry, "shape");
  const char *type = hw_json_get_string (entry, "dtype") ?: "";
  guint64 start = hw_json_as_integer (hw_json_at (offsets, 0), -1),
          end = hw_json_as_integer (hw_json_at (offsets, 1), -1);
  gsize count = (gsize) rows * columns, step = strcmp (type, "F32") == 0 ? 4 : 2;
  float *numbers;

  if (!g_strv_contains ((const char *const[]){ "F32", "F16", "BF16", NULL }, type))
    return refuse_tensor (file, name, "is missing, or not of floating-point numbers");
  if (hw_json_as_integer (hw_json_at (shape, hw_json_length (shape) - 1), 0) != columns
      || start > end || end - start < count * step)
    return refuse_tensor (file, name, "has another shape than config.json says");
  if (end > file->size)
    return refuse_tensor (file, name, "lies beyond the end of the file");
  numbers = g_new (float, count);
  g_ptr_array_add (file->bert->tensors, numbers);
  for (gsize i = 0; i < count; i++) {
    numbers[i] = read_number (file->data + start + i * step, type);
    if (!isfinite (numbers[i]))
      return refuse_tensor (file, name, "holds what is not a number");
  }
  return numbers;
}

/* The file has a row for each output, which oneDNN would rearrange again for every product. */
static float *
transpose (float *numbers, gsize rows, gsize columns)
{
  g_autofree float *old =
      numbers != NULL ? g_memdup2 (numbers, rows * columns * sizeof (float)) : NULL;

  for (gsize row = 0; old != NULL && row < rows; row++)
    for (gsize column = 0; column < columns; column++)
      numbers[column * rows + row] = old[row * columns + column];
  return numbers;
}

/* With no @inputs, it is a normalization. */
static Affine
read_affine (Safetensors *file, int layer, const char *name, int outputs, int inputs)
{
  g_autofree char *stem =
      layer >= 0 ? g_strdup_printf ("encoder.layer.%d.%s", layer, name) : g_strdup (name);
  int rows = inputs > 0 ? outputs : 1, columns = inputs ?: outputs;

  return (Affine){ transpose (read_tensor (file, stem, ".weight", rows, columns), rows, columns),
                   read_tensor (file, stem, ".bias", 1, outputs) };
}

static void
read_tensors (Safetensors *file)
{
  Bert *bert = file->bert;
  int width = bert->shape.width, inner = bert->shape.inner_width;

  bert->words =
      read_tensor (file, "embeddings.word_embeddings", ".weight", bert->shape.n_words, width);
  bert->positions = read_tensor (file, "embeddings.position_embeddings", ".weight",
                                 bert->shape.max_tokens, width);
  bert->segments = read_tensor (file, "embeddings.token_type_embeddings", ".weight", 1, width);
  bert->embedded_norm = read_affine (file, -1, "embeddings.LayerNorm", width, 0);
  bert->layers = g_new0 (BertLayer, bert->shape.n_layers);
  for (int i = 0; i < bert->shape.n_layers; i++)
    bert->layers[i] = (BertLayer){
      .query = read_affine (file, i, "attention.self.query", width, width),
      .key = read_affine (file, i, "attention.self.key", width, width),
      .value = read_affine (file, i, "attention.self.value", width, width),
      .attended = read_affine (file, i, "attention.output.dense", width, width),
      .attended_norm = read_affine (file, i, "attention.output.LayerNorm", width, 0),
      .widened = read_affine (file, i, "intermediate.dense", inner, width),
      .narrowed = read_affine (file, i, "output.dense", width, inner),
      .narrowed_norm = read_affine (file, i, "output.LayerNorm", width, 0),
    };
}

static gboolean
read_weights (Bert *bert, const char *folder, const char *checksum, GError **error)
{
  g_autofree char *path = g_build_filename (folder, BERT_WEIGHTS_FILE, NULL), *content = NULL,
                  *actual = NULL;
  g_autoptr (HwJson) header = NULL;
  guint64 length = G_MAXUINT64;
  Safetensors file;
  gsize size;

  if (!g_file_get_contents (path, &content, &size, NULL))
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                    BERT_WEIGHTS_FILE " is missing, or cannot be read");
  if (checksum != NULL)
    actual = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (guchar *) content, size);
  if (g_strcmp0 (checksum, actual) != 0)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                    BERT_WEIGHTS_FILE " is damaged: its checksum has changed");
  if (size >= HEADER_LENGTH_BYTES)
    memcpy (&length, content, sizeof length);
  length = GUINT64_FROM_LE (length);
  if (length < size && length + HEADER_LENGTH_BYTES <= size)
    header = hw_json_parse (content + HEADER_LENGTH_BYTES, (gssize) length, NULL);
  if (header == NULL)
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                    BERT_WEIGHTS_FILE " is damaged: it has no header");
  length += HEADER_LENGTH_BYTES;
  file = (Safetensors){ bert, header, (guint8 *) content + length, size - length, NULL };
  read_tensors (&file);
  if (file.failure != NULL)
    g_propagate_error (error, file.failure);
  return file.failure == NULL;
}

Bert *
bert_load (const char *folder, const char *checksum, GError **error)
{
  g_autoptr (Bert) bert = g_new0 (Bert, 1);
  g_autoptr (HwJson) definition = NULL;

  bert->tensors = g_ptr_array_new_with_free_func (g_free);
  if (!bert_read_shape (&bert->shape, folder, error))
    return NULL;
  definition = read_json (folder, "tokenizer.json", error);
  if (definition == NULL)
    return NULL;
  if (!tokenizer_init (&bert->tokenizer, definition, error))
    return NULL;
  if (bert->tokenizer.size > (guint32) bert->shape.n_words) {
    hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL, "tokenizer.json has more words than the model");
    return NULL;
  }
  if (!read_weights (bert, folder, checksum, error))
    return NULL;
  return g_steal_pointer (&bert);
}

void
bert_free (Bert *bert)
{
  tokenizer_clear (&bert->tokenizer);
  g_ptr_array_unref (bert->tensors);
  g_free (bert->layers);
  g_free (bert);
}
