/* BERT as its paper writes it, in plain loops: the oracle for the real encoder. */
#pragma once

#include "model/bert.h"

/* The mean of the tokens' states, scaled to length 1. */
void plain_embed (const Bert *bert, const char *text, float *vector);
double measure_cosine (const float *one, const float *other, int count);
