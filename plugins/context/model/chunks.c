#include "chunks.h"

#define MAX_CHUNKS 1024
/* A prefix is taken to need a token for every so many bytes. */
#define PREFIX_TOKEN_BYTES 2

static void
add_chunk (HwJson *chunks, const char *text, gsize length, guint tokens)
{
  g_autofree char *content = g_strndup (text, length);
  HwJson *chunk = hw_json_append (chunks, hw_json_new_object ());

  hw_json_set_string (chunk, "content", content);
  hw_json_set_integer (chunk, "tokens", MAX (tokens, 1));
}

/* Returns the last token after @least, up to @index, that begins a word; failing that, @index. */
static guint
back_to_word (const GArray *tokens, guint index, guint least)
{
  for (guint candidate = index; candidate > least; candidate--)
    if (candidate == tokens->len || g_array_index (tokens, Token, candidate).begins_word)
      return candidate;
  return index;
}

static void
cut (const GArray *tokens, const char *text, guint size, guint overlap, HwJson *chunks)
{
  for (guint first = 0, end = 0; end < tokens->len && hw_json_length (chunks) <= MAX_CHUNKS;) {
    const Token *start = &g_array_index (tokens, Token, first);

    end = back_to_word (tokens, MIN (first + size, tokens->len), first + overlap);
    add_chunk (chunks, text + start->start,
               g_array_index (tokens, Token, end - 1).end - start->start, end - first);
    first = back_to_word (tokens, end - MIN (overlap, end), first);
  }
}

static HwJson *
refuse (GError **error, const char *cause)
{
  hw_fail (error, CODE_INPUT_TOO_LONG, "Shorten the text, or embed it under other chunking.",
           "the text %s", cause);
  return NULL;
}

HwJson *
chunks_cut (const Model *model, const Chunking *chunking, const char *text, GError **error)
{
  guint room = model->max_tokens
               - MIN (strlen (model->source_prefix) / PREFIX_TOKEN_BYTES, model->max_tokens / 2);
  guint overlap = chunking->overlap_tokens;
  guint size = chunking->mode == CHUNKING_CUSTOM ? MIN (chunking->size_tokens, room) : room;
  g_autoptr (GArray) tokens = NULL;
  g_autoptr (HwJson) chunks = hw_json_new_array ();

  if (strlen (text) > MAX_TEXT_BYTES)
    return refuse (error, "is longer than 4 MiB");
  tokens = model_split (model, text, error);
  if (tokens == NULL)
    return NULL;
  if (tokens->len <= size)
    add_chunk (chunks, text, strlen (text), tokens->len);
  else if (chunking->mode == CHUNKING_OFF)
    return refuse (error, "is longer than the model takes, and chunking is off");
  else
    cut (tokens, text, size, overlap < size ? overlap : size / 2, chunks);
  if (hw_json_length (chunks) > MAX_CHUNKS)
    return refuse (error, "needs more than 1,024 chunks");
  return g_steal_pointer (&chunks);
}
