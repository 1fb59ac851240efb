/* What is kept of a change so that it can be undone: an entry for each effect.
 *
 * Each row of an entry is written as its fingerprint after the change, the image of its key after
 * the change, and the image of the values to put back. What does not apply is 0 or `()`. */
#pragma once

#include "../base/relation.h"

/* What a proposal pins if it says that there will be an undo. */
#define RECORD_PROMISE "it can be undone"
#define RECORD_TOO_LARGE "it is too large to be undone"
/* What it pins if only the write can tell. */
#define RECORD_CHANCE "it may turn out that it can be undone"

typedef struct {
  gint64 fingerprint;
  const char *key;
  const char *before;
} RecordRow;

typedef struct {
  guint step;
  HwWriteEvents action;
  gboolean cascaded;
  Relation *relation;

  /* Of Column. */
  const GPtrArray *fingerprinted;
  const GPtrArray *key;
  const GPtrArray *restored;
  const GPtrArray *assigned; /* by an update */

  const char *text; /* of all its rows */
  GArray *rows;     /* of RecordRow; once there, it counts instead of the text */
} RecordEntry;

/* Returns an array of RecordRow, which may be changed. */
GArray *record_entry_get_rows (Session *session, RecordEntry *entry);

/* Returns why a change of that size is not recorded, as a clause, or NULL if it is. */
const char *record_find_excess (Session *session, gint64 rows, gint64 bytes);

/* @entries is a list of RecordEntry. */
const char *record_write (Session *session, const GPtrArray *entries);
/* Also puts the record's text settings in force. Fails with CHANGE_NOT_UNDOABLE if a table is no
 * longer as it was. */
GPtrArray *record_read (Session *session, const char *text, GError **error);

/* A row whose restored values a trigger alters gets another fingerprint than an earlier change left
 * it with. @aliases has those pairs between spaces, and this brings that change's entries up to
 * date. */
void record_apply_aliases (Session *session, const GPtrArray *entries, const char *aliases);
