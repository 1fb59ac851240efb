/* Each fuzzer is a table of targets, of which HOWDAH_FUZZ_TARGET names the one to run. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  const char *name;
  /* @text is followed by a NUL, and may hold more. */
  void (*func) (const char *text, gsize size);
} Target;

/* Ends with a NULL name. */
extern const Target targets[];

/* Writes a file in the working folder, and returns @name. */
const char *put_file (const char *name, const char *content, gsize size);
/* As the host would let it through to a handler, or NULL. */
HwJson *parse_argument (const char *text, gsize size);
