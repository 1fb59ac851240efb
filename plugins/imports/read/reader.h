/* A file as a sequence of records, whatever its format. */
#pragma once

#include "input.h"

/* A row must fit in memory several times over, so this is what bounds an import's memory. */
#define MAX_ROW_BYTES ((gsize) 8 * 1024 * 1024)
#define FAULT_TOO_LONG "the row is longer than 8 MB"
/* PostgreSQL's limit for a table. */
#define MAX_COLUMNS 1600
#define FAULT_TOO_WIDE "the row has more than 1600 columns"

typedef enum {
  CELL_BARE,   /* text that may spell any type; if empty, NULL */
  CELL_QUOTED, /* the same, but its spaces are meant, and it may be an empty string */
  CELL_STRING, /* a JSON string, which is no number whatever it spells */
  CELL_NUMBER, /* a number in JSON's notation */
  CELL_JSON,   /* an object or an array */

  /* A workbook's cells whose value is not known. Their text is a stand-in, so that they can be
   * part of a title, of totals or of a column that is left out. */
  CELL_UNCALCULATED,
  CELL_UNDATABLE,
} CellKind;

typedef struct {
  char *text; /* ends in NUL */
  guint32 length;
  guint8 kind;
  guint8 plain; /* known to be printable ASCII without a backslash */
} Cell;

/* Valid until the next one is read. */
typedef struct {
  Cell *cells; /* the reader has room for MAX_COLUMNS */
  guint count;
  guint64 line;      /* on which it begins */
  const char *fault; /* why it cannot be imported, as static text */
  int fault_cell;    /* or -1 */
  gboolean after_gap;
  gboolean spaced; /* a space was cut from behind a delimiter, as if that were a comma in prose */
} Record;

typedef struct Reader Reader;

struct Reader {
  /* Returns FALSE at the end, or with @error set. */
  gboolean (*next) (Reader *reader, Record *record, GError **error);
  void (*free) (Reader *reader);

  GPtrArray *keys;  /* for a format that names each value: the names so far, by cell */
  gboolean counted; /* every record should have the same number of cells */
  char delimiter;   /* of delimited text with more than one column */
  Cell cells[MAX_COLUMNS];
};

/* Tells the format from the file's content. */
Reader *reader_open (Input *input, GError **error);
void reader_free (Reader *reader);

/* Why the cell cannot be imported, as static text, or NULL. */
static inline const char *
cell_get_fault (const Cell *cell)
{
  if (G_LIKELY (cell->kind < CELL_UNCALCULATED))
    return NULL;
  if (cell->kind == CELL_UNCALCULATED)
    return "the formula was never calculated, for all that the file shows; open the workbook, set "
           "calculation to automatic, recalculate it and save it again";
  return "the date is one that Excel cannot show, such as one before 1900; store it as text";
}

/* Keeps the first fault. */
void record_set_fault (Record *record, int cell, const char *fault);
/* Returns one allocation, for g_free(). */
Record *record_copy (const Record *record);

extern const Cell empty_cell;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, reader_free)
