/* Runs a BERT model on the processor. Any number of threads may do so at once. */
#pragma once

#include "bert.h"

/* Opens oneDNN, which takes tens of megabytes and so is left until it is needed. */
gboolean encoder_prepare (GError **error);
/* Writes one vector of the model's width for each text, of which it reads as much as the model
 * takes. Returns the number of tokens. It needs encoder_prepare(). */
gint64 encoder_embed (const Bert *bert, const char *const *texts, guint count, float *vectors);
