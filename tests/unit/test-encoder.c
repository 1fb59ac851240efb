/* The built-in model's tokenizer and encoder. */
#include "model/encoder.h"
#include "plain-encoder.h"

#include <math.h>

#define WIDTH 384

static Bert *bert;

static gboolean
have_model (void)
{
  if (bert == NULL)
    g_test_skip ("HOWDAH_TEST_MODEL names no model");
  return bert != NULL;
}

static void
assert_ids (const char *text, const char *expected)
{
  g_autoptr (GArray) tokens = tokenizer_split (&bert->tokenizer, text);
  g_autoptr (GString) ids = g_string_new (NULL);

  for (guint i = 0; i < tokens->len; i++)
    g_string_append_printf (ids, "%s%u", i > 0 ? " " : "", g_array_index (tokens, Token, i).id);
  g_assert_cmpstr (ids->str, ==, expected);
}

/* The ids are those of Hugging Face's library `tokenizers`. */
static void
test_unicode (void)
{
  g_autofree char *long_word = g_strdup_printf ("%0101d end", 0);

  if (!have_model ())
    return;
  assert_ids ("Crème Brûlée, NAÏVE façade", "13675 21382 7987 9307 2063 1010 15743 8508");
  assert_ids ("Cre\u0300me", "13675 21382");
  assert_ids ("İstanbul ΟΔΟΣ Straße", "9960 1169 29722 29730 29733 2358 27807");
  assert_ids ("東京タワー 한국어",
              "1879 1755 1709 30262 30265 1469 30006 30021 29991 30014 30020 29999 30008");
  assert_ids ("no\u00a0break zero\u200bwidth soft\u00adhyphen",
              "2053 3338 5717 9148 11927 2232 3730 10536 8458 2368");
  assert_ids ("“quoted” — it’s €5… ½ ﬁne",
              "1523 9339 1524 1517 2009 1521 1055 1574 2629 1529 1092 1984 2638");
  assert_ids ("ok 😀 unaffable", "7929 100 14477 20961 3468");
  assert_ids ("ab\u0378cd \u0378", "100 100");
  assert_ids (long_word, "100 2203");
}

static void
test_marks_stay_text (void)
{
  if (have_model ())
    assert_ids ("a [SEP] b", "1037 1031 19802 1033 1038");
}

static void
test_oracle (void)
{
  const char *texts[] = {
    "", "How do aeroplanes fly?", "東京 naïve ☃",
    "A longer sentence, so that the texts of one batch differ in their lengths."
  };
  float together[G_N_ELEMENTS (texts)][WIDTH], alone[WIDTH], plain[WIDTH];

  if (!have_model ())
    return;
  encoder_embed (bert, texts, G_N_ELEMENTS (texts), together[0]);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    encoder_embed (bert, &texts[i], 1, alone);
    plain_embed (bert, texts[i], plain);
    for (int j = 0; j < WIDTH; j++) {
      g_assert_cmpfloat_with_epsilon (alone[j], plain[j], 1e-5);
      g_assert_cmpfloat_with_epsilon (together[i][j], plain[j], 1e-5);
    }
  }
}

/* The sentence-transformers documentation gives these two cosines for this model. */
static void
test_published (void)
{
  const char *texts[] = { "The weather is lovely today.", "It's so sunny outside!",
                          "He drove to the stadium." };
  float vectors[3][WIDTH];

  if (!have_model ())
    return;
  encoder_embed (bert, texts, 3, vectors[0]);
  g_assert_cmpfloat_with_epsilon (measure_cosine (vectors[0], vectors[1], WIDTH), 0.6660, 0.002);
  g_assert_cmpfloat_with_epsilon (measure_cosine (vectors[0], vectors[2], WIDTH), 0.1046, 0.002);
}

static void
test_long_text (void)
{
  g_autofree char *text = g_strnfill (1000, '!');
  float vector[WIDTH];

  if (have_model ())
    g_assert_cmpint (encoder_embed (bert, (const char *[]){ text }, 1, vector), ==, 256);
}

int
main (int argc, char **argv)
{
  g_autoptr (Bert) loaded = bert = bert_load (g_getenv ("HOWDAH_TEST_MODEL") ?: "", NULL, NULL);

  g_test_init (&argc, &argv, NULL);
  g_assert_true (encoder_prepare (NULL));
  g_test_add_func ("/encoder/unicode", test_unicode);
  g_test_add_func ("/encoder/marks-stay-text", test_marks_stay_text);
  g_test_add_func ("/encoder/oracle", test_oracle);
  g_test_add_func ("/encoder/published", test_published);
  g_test_add_func ("/encoder/long-text", test_long_text);
  return g_test_run ();
}
