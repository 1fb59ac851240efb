#include "split.h"

enum {
  ENDS_BARE = 1 << 0,
  ENDS_QUOTED = 1 << 1,
  UNUSUAL = 1 << 2,
};

/* Marks, in a cell's kind, one whose escapes are still to be removed. */
#define ESCAPED 0x80

typedef struct {
  const Dialect *dialect;
  const char *end;
  gboolean last;
  Record *record;
  Split *split;
} Scan;

void
dialect_init (Dialect *dialect, char delimiter, char quote, char escape)
{
  *dialect = (Dialect){ .delimiter = delimiter, .quote = quote };
  dialect->escape = (char) (escape != quote ? escape : '\0');
  for (guint byte = 0; byte < 256; byte++)
    dialect->classes[byte] = byte < ' ' || byte > '~' || byte == '\\' ? UNUSUAL : 0;
  for (const char *byte = "\r\n"; byte[0] != '\0'; byte++)
    dialect->classes[(guchar) *byte] |= ENDS_BARE | ENDS_QUOTED;
  dialect->classes[0] |= ENDS_BARE | ENDS_QUOTED;
  dialect->classes[(guchar) delimiter] |= ENDS_BARE;
  dialect->classes[(guchar) quote] |= ENDS_QUOTED;
  dialect->classes[(guchar) dialect->escape] |= ENDS_QUOTED;
}

/* Returns the first byte of the class @stop, and adds the classes of those before it to *@seen. */
static inline char *
skip_to (const Dialect *dialect, char *byte, guint stop, guint *seen)
{
  guint all = 0;

  for (;; byte++) {
    guint class = dialect->classes[(guchar) *byte];

    if ((class & stop) != 0)
      break;
    all |= class;
  }
  *seen |= all;
  return byte;
}

static inline char *
scan_bare (const Scan *scan, char *start, Cell *cell)
{
  guint seen = 0;
  char *byte = skip_to (scan->dialect, start, ENDS_BARE, &seen);

  while (G_UNLIKELY (*byte == '\0') && byte < scan->end) {
    seen |= UNUSUAL;
    byte = skip_to (scan->dialect, byte + 1, ENDS_BARE, &seen);
  }
  *cell = (Cell){ start, (guint32) (byte - start), CELL_BARE, (seen & UNUSUAL) == 0 };
  return byte;
}

/* Returns the closing quote, or the end. */
static char *
find_closing_quote (const Scan *scan, char *start, Cell *cell, guint *lines)
{
  const Dialect *dialect = scan->dialect;
  guint seen = 0, kind = CELL_QUOTED;
  char *byte = skip_to (dialect, start, ENDS_QUOTED, &seen);

  while (byte < scan->end) {
    gboolean escapes = *byte != '\0' && (*byte == dialect->quote || *byte == dialect->escape);

    if (escapes && (byte[1] == dialect->quote || byte[1] == *byte)) {
      kind |= ESCAPED;
      seen |= dialect->classes[(guchar) *byte++];
    } else if (*byte == dialect->quote) {
      break;
    }
    *lines += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
    seen |= dialect->classes[(guchar) *byte];
    byte = skip_to (dialect, byte + 1, ENDS_QUOTED, &seen);
  }
  *cell = (Cell){ start, (guint32) (byte - start), (guint8) kind, (seen & UNUSUAL) == 0 };
  return byte;
}

/* Returns the end of the field, or NULL if it only happens to begin with a quote. */
static char *
scan_quoted (const Scan *scan, char *quote, Cell *cell)
{
  guint lines = 0;
  char *byte = find_closing_quote (scan, quote + 1, cell, &lines);
  gboolean closed = byte < scan->end;

  if (!closed && !scan->last)
    return byte;
  if (closed) {
    byte += 1 + strspn (byte + 1, " ");
    if (byte == scan->end
        || (*byte != '\0' && (scan->dialect->classes[(guchar) *byte] & ENDS_BARE) != 0)) {
      scan->split->lines += lines;
      return byte;
    }
  }
  /* Tab-separated text is often written with no thought of quoting. */
  if ((!closed || lines > 0) && scan->dialect->delimiter != '\t')
    record_set_fault (scan->record, (int) scan->record->count,
                      "the quote that opens the value is not closed; inside quotes, a quote must "
                      "be doubled");
  scan->split->strays++;
  return NULL;
}

gboolean
split_record (const Dialect *dialect, char *start, const char *end, gboolean last, Record *record,
              Split *split)
{
  const Scan scan = { dialect, end, last, record, split };
  char *byte = start;

  *split = (Split){ .lines = 1 };
  record->count = 0;
  record->fault = NULL;
  for (;; byte++) {
    char *first = byte, *after = NULL;
    Cell cell;

    while (*first == ' ')
      first++;
    if (*first == dialect->quote && *first != '\0')
      after = scan_quoted (&scan, first, &cell);
    byte = after != NULL ? after : scan_bare (&scan, byte, &cell);
    if (G_LIKELY (record->count < MAX_COLUMNS))
      record->cells[record->count++] = cell;
    else if (cell.length > 0)
      record_set_fault (record, -1, FAULT_TOO_WIDE);
    if (*byte != dialect->delimiter || byte == end)
      break;
  }
  if (!last && (byte == end || (*byte == '\r' && byte + 1 == end)))
    return FALSE;
  split->next = byte + (byte[0] == '\r' && byte[1] == '\n' ? 2 : byte < end);
  return TRUE;
}

static void
remove_escapes (const Dialect *dialect, Cell *cell)
{
  char *to = cell->text;

  for (const char *from = to, *end = to + cell->length; from < end; from++) {
    if (*from != '\0' && (*from == dialect->quote || *from == dialect->escape)
        && (from[1] == dialect->quote || from[1] == *from))
      from++;
    *to++ = *from;
  }
  cell->length = (guint32) (to - cell->text);
  cell->kind = CELL_QUOTED;
}

void
split_finish (const Dialect *dialect, Record *record)
{
  for (Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
    if (G_UNLIKELY (cell->kind & ESCAPED))
      remove_escapes (dialect, cell);
    cell->text[cell->length] = '\0';
  }
}
