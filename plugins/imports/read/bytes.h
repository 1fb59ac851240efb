/* The file's bytes, inflated if it is gzipped. */
#pragma once

#include "input.h"

typedef struct Bytes Bytes;

Bytes *bytes_open (Input *input, GError **error);
void bytes_free (Bytes *bytes);
/* Returns fewer than @size bytes only at the end, or -1 with @error set. */
gssize bytes_read (Bytes *bytes, char *buffer, gsize size, GError **error);
