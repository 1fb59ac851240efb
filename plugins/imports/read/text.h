/* A window onto the file as UTF-8. Text that claims to be UTF-8 is not checked here, so that a bad
 * byte can be reported with its line and column. */
#pragma once

#include "bytes.h"

typedef struct {
  char *next; /* the first byte that the reader has not used; it may change those before @end */
  char *end;  /* holds a NUL */
  gboolean finished;

  /* Private. */
  Input *input;
  Bytes *bytes;
  char *window;
  gsize capacity;
  gboolean decided;
  GIConv converter; /* NULL for UTF-8 */
  GString *undecoded;
} Text;

/* The window starts out with the beginning of the file, without a byte-order mark. */
Text *text_open (Input *input, GError **error);
void text_free (Text *text);
/* Adds to the window, and may move it. */
gboolean text_extend (Text *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Text, text_free)
