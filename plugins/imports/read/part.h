/* One XML part of a zip package, parsed as it is inflated. */
#pragma once

#include "input.h"

typedef struct Part Part;

/* Names come without their namespace's prefix. Any of these may be NULL. */
typedef struct {
  void (*start) (Part *part, const char *name, const char **attributes, gpointer data);
  void (*end) (Part *part, const char *name, gpointer data);
  void (*text) (Part *part, const char *text, gsize length, gpointer data);
} PartHandlers;

/* Returns NULL, and leaves @error unset, if the package has no such part. A part must stay on the
 * thread that opened it. */
Part *part_open (Input *input, const char *name, const PartHandlers *handlers, gpointer data,
                 GError **error);
void part_free (Part *part);
/* Returns TRUE when a handler has paused it, and FALSE at the end or with @error set. */
gboolean part_parse (Part *part, GError **error);
void part_pause (Part *part);
/* Ends the parsing with @error, which it takes. */
void part_fail (Part *part, GError *error);

const char *part_find_attribute (const char **attributes, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Part, part_free)
