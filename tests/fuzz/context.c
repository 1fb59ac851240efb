/* Plans, formulas, the tokenizer and a model's files. */
#include "fuzz.h"
#include "model/bert.h"
#include "search/search.h"

#define VOCABULARY                                                                                 \
  "{\"normalizer\": {\"type\": \"BertNormalizer\"}, \"model\": {\"vocab\": {\"[UNK]\": 0, "        \
  "\"[CLS]\": 1, \"[SEP]\": 2, \"a\": 3, \"##a\": 4, \"ab\": 5, \"##b\": 6, \"東\": 7, \",\": "   \
  "8}}}"

static void
fuzz_plan (const char *text, gsize size)
{
  const Search search = { .collection.max_search_limit = 100 };
  g_autoptr (HwJson) plan = parse_argument (text, size);
  g_autoptr (GError) error = NULL;

  if (plan != NULL && !plan_check (&search, plan, &error))
    g_assert_nonnull (hw_error_get_hint (error));
}

static void
fuzz_formula (const char *text, G_GNUC_UNUSED gsize size)
{
  double value;

  g_assert_true (formula_evaluate (text, 0.5, &value) == formula_evaluate (text, -2, &value));
}

static void
check_tokens (GArray *tokens, const char *text, gsize size, guint32 n_words)
{
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index (tokens, Token, i);

    g_assert_true (token->id < n_words && token->start <= token->end && token->end <= size);
    g_assert_true (g_utf8_validate (text + token->start, token->end - token->start, NULL));
  }
  g_array_unref (tokens);
}

static void
fuzz_tokenizer (const char *text, gsize size)
{
  g_autoptr (HwJson) definition = hw_json_parse (VOCABULARY, -1, NULL);
  Tokenizer tokenizer = { 0 };

  g_assert_true (tokenizer_init (&tokenizer, definition, NULL));
  if (g_utf8_validate (text, (gssize) size, NULL)) {
    check_tokens (tokenizer_split (&tokenizer, text), text, size, tokenizer.size);
    check_tokens (tokenizer_estimate (text), text, size, G_MAXUINT32);
  }
  tokenizer_clear (&tokenizer);
}

/* The input is config.json, tokenizer.json, the weights' header and their data, with a NUL between
 * each and the next. A leading NUL leaves the header's length to the input too. */
static void
fuzz_model (const char *text, gsize size)
{
  const char *end = text + size, *config = text + (size > 0 && *text == '\0');
  const char *tokenizer = MIN (config + strlen (config) + 1, end);
  const char *header = MIN (tokenizer + strlen (tokenizer) + 1, end);
  guint64 length = GUINT64_TO_LE (strlen (header));
  g_autoptr (GString) weights = g_string_new_len ((char *) &length, config == text ? 8 : 0);
  g_autoptr (GError) error = NULL;
  g_autoptr (Bert) bert = NULL;
  const char *data = MIN (header + strlen (header) + (config == text), end);

  g_string_append_len (g_string_append (weights, header), data, end - data);
  put_file ("config.json", config, strlen (config));
  put_file ("tokenizer.json", tokenizer, strlen (tokenizer));
  put_file (BERT_WEIGHTS_FILE, weights->str, weights->len);
  bert = bert_load (".", NULL, &error);
  g_assert_true ((bert == NULL) == (error != NULL));
  if (bert != NULL)
    check_tokens (tokenizer_split (&bert->tokenizer, "a b"), "a b", 3, bert->shape.n_words);
}

const Target targets[] = {
  { "plan", fuzz_plan },
  { "formula", fuzz_formula },
  { "tokenizer", fuzz_tokenizer },
  { "model", fuzz_model },
  { NULL, NULL },
};
