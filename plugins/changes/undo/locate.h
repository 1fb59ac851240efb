/* Finds the rows that a recorded insert or update left, as they are now. It goes by their values,
 * so neither a rewrite of the table nor a later change that was undone stands in the way. */
#pragma once

#include "../forecast/overlay.h"
#include "record.h"

typedef struct {
  const char *part;
  const char *place;
  gboolean is_new;
  gint64 fingerprint;
  const char *values; /* the image of the entry's restored columns */
} Located;

/* Returns a Located for each row of @entry, or NULL in its place if there is none with that key,
 * or in a table without a key none with that fingerprint. It passes over the rows that are in
 * @taken, a set of what located_name() gives, and adds the others. */
GPtrArray *locate_rows (Overlay *overlay, RecordEntry *entry, gboolean lock, GHashTable *taken,
                        GError **error);
const char *located_name (Session *session, const Located *located);
GHashTable *located_new_set (Session *session);
/* Makes @rows, a list of Located, those of @effect. */
void located_give_rows (Session *session, Effect *effect, const GPtrArray *rows);
