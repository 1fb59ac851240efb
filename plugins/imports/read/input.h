/* The file, and what has been learnt about it. Several readers may be at work on it at once. */
#pragma once

#include "options.h"

#define CODE_FILE_INVALID "IMPORT_FILE_INVALID"

typedef struct Input Input;

struct Input {
  int descriptor;
  guint64 size;
  const Options *options;
  GCancellable *cancellable;

  /* Called after every read, if set. FALSE stops the reader. */
  gboolean (*watch) (gpointer data, guint64 offset, GError **error);
  gpointer watch_data;

  HwJson *findings; /* {format, encoding, delimiter, ...} */
  HwJson *notes;    /* sentences about what was assumed or left out; they never quote a value */
  guint64 proven_totals; /* the line whose sums an earlier pass has checked, or 0 */
};

gboolean input_open (Input *input, const char *path, const Options *options,
                     GCancellable *cancellable, GError **error);
void input_clear (Input *input);
/* What differs once the file has been written to or replaced. */
char *input_dup_stamp (const Input *input);
/* Returns fewer than @size bytes only at the end, or -1 with @error set. */
gssize input_read (Input *input, guint64 offset, void *buffer, gsize size, GError **error);
/* Every pass over the file makes the same notes, so a repeated one is dropped. */
void input_note (Input *input, const char *format, ...) G_GNUC_PRINTF (2, 3);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)
