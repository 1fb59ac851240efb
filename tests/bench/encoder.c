/* Embeds each line of standard input both ways, and prints the microseconds of each and the cosine.
 */
#include "model/encoder.h"
#include "plain-encoder.h"

#include <stdio.h>

int
main (G_GNUC_UNUSED int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Bert) bert = bert_load (argv[1], NULL, &error);
  g_autofree float *vectors = NULL;
  char line[4096];

  if (bert == NULL || !encoder_prepare (&error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  vectors = g_new0 (float, (gsize) 2 * bert->shape.width);
  while (fgets (line, sizeof line, stdin) != NULL) {
    gint64 start = g_get_monotonic_time (), middle;

    encoder_embed (bert, (const char *[]){ line }, 1, vectors);
    middle = g_get_monotonic_time ();
    plain_embed (bert, line, vectors + bert->shape.width);
    g_print ("%d %d %.7f\n", (int) (middle - start), (int) (g_get_monotonic_time () - middle),
             measure_cosine (vectors, vectors + bert->shape.width, bert->shape.width));
  }
  return 0;
}
