/* Counting delimiters does not do: a file with semicolons may hold more commas, in its numbers,
 * and one with commas more semicolons, in its lists. The right delimiter is the one under which a
 * run of records has one width, and begins with a line that could be a header. */
#include "dialect.h"

#define MAX_RECORDS 200

/* Commas turn up in values most often, so on a tie they come last. */
static const char delimiters[] = "\t;|,";

typedef struct {
  guint width;
  gboolean after_gap;
  gboolean has_number;
  gboolean has_prose;  /* a delimiter is followed by a space */
  double header_score; /* from 0 to 1 */
} Shape;

typedef struct {
  Shape shapes[MAX_RECORDS];
  guint count;
  guint strays;
} Trial;

static gboolean
is_digits (const Cell *cell)
{
  guint digits = 0;

  for (guint i = 0; i < cell->length; i++)
    if (g_ascii_isdigit (cell->text[i]))
      digits++;
    else if (strchr ("-+. ", cell->text[i]) == NULL)
      return FALSE;
  return digits > 0;
}

static Shape
measure (const Record *record)
{
  Shape shape = { .width = record->count, .header_score = 1 };

  for (const Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
    shape.has_number = shape.has_number || is_digits (cell);
    shape.has_prose = shape.has_prose || (cell > record->cells && cell->text[0] == ' ');
    for (const char *other = delimiters; cell->kind == CELL_BARE && *other != '\0'; other++)
      if (memchr (cell->text, *other, cell->length) != NULL)
        shape.header_score = MIN (shape.header_score, *other == ',' ? 0.6 : 0);
  }
  shape.header_score *= shape.has_number ? 0.5 : 1;
  return shape;
}

static void
try_dialect (const Dialect *dialect, const Text *text, Trial *trial)
{
  g_autofree Cell *cells = g_new (Cell, MAX_COLUMNS);
  Record record = { .cells = cells };
  Split split = { .next = text->next };
  gboolean after_gap = FALSE;

  trial->count = 0;
  trial->strays = 0;
  while (trial->count < MAX_RECORDS && split.next < text->end
         && split_record (dialect, split.next, text->end, text->finished, &record, &split)) {
    gboolean blank = record.count == 1 && strspn (cells[0].text, " \t") >= cells[0].length;

    if (!blank) {
      trial->shapes[trial->count] = measure (&record);
      trial->shapes[trial->count++].after_gap = after_gap;
    }
    trial->strays += split.strays;
    after_gap = blank;
  }
}

/* The width above 1 that accounts for the most cells, or 0. One record alone counts for little. */
static guint
find_usual_width (const Trial *trial)
{
  guint usual = 0, best = 0;

  for (guint i = 0; i < trial->count; i++) {
    guint width = trial->shapes[i].width, records = 0, score;

    for (guint j = 0; j < trial->count; j++)
      records += trial->shapes[j].width == width;
    score = records > 1 ? records * width : 1;
    if (width > 1 && score > best) {
      usual = width;
      best = score;
    }
  }
  return usual;
}

/* Where the first run of records of @width begins. A header may lack a trailing delimiter. */
static guint
find_start (const Trial *trial, guint width)
{
  const Shape *shapes = trial->shapes;
  guint start = G_MAXUINT;

  for (guint i = 0; i < trial->count; i++)
    if (shapes[i].width == width) {
      start = MIN (start, i);
      if (i + 1 < trial->count && shapes[i + 1].width == width) {
        start = i;
        break;
      }
    }
  while (start > 0 && shapes[start - 1].width > 1 && shapes[start].has_number
         && shapes[start - 1].header_score >= shapes[start].header_score)
    start--;
  return start;
}

/* Returns 0 if the delimiter divides nothing. */
static double
score_trial (const Trial *trial)
{
  guint width = find_usual_width (trial), start, agreeing = 0, divided = 0, rest;
  const Shape *first;

  if (width == 0)
    return 0;
  start = find_start (trial, width);
  first = &trial->shapes[start];
  rest = trial->count - start;
  for (const Shape *shape = first; shape < first + rest; shape++) {
    agreeing += shape->width == width;
    divided += shape->width > 1;
  }
  /* One column of decimal commas, or of "Doe, Jane", below its header. */
  if (start > 0 && first[-1].width == 1
      && (divided * 2 <= rest || rest == 1
          || (!first->after_gap && width == 2 && (first->has_number || first->has_prose))))
    return 0;
  return 1 + (double) (agreeing + divided) / (2 * rest) + first->header_score / 2
         + 0.2 / (1 + start) - (double) MIN (trial->strays, rest) / (2 * rest);
}

void
dialect_detect (Dialect *dialect, const Options *options, const Text *text)
{
  const char chosen[] = { options->delimiter, '\0' };
  g_autofree Trial *trial = g_new (Trial, 1);
  Dialect candidate;
  double best = 0;
  guint strays;

  dialect_init (dialect, options->delimiter, options->quote, options->escape);
  for (const char *delimiter = *chosen != '\0' ? chosen : delimiters; *delimiter != '\0';
       delimiter++) {
    double score;

    dialect_init (&candidate, *delimiter, options->quote, options->escape);
    try_dialect (&candidate, text, trial);
    /* MySQL and PHP write \" for a quote, which otherwise seems to close its field early. */
    strays = trial->strays;
    if (strays > 0 && options->escape == '\0') {
      dialect_init (&candidate, *delimiter, options->quote, '\\');
      try_dialect (&candidate, text, trial);
      if (trial->strays >= strays) {
        dialect_init (&candidate, *delimiter, options->quote, '\0');
        try_dialect (&candidate, text, trial);
      }
    }
    score = score_trial (trial);
    if (score > best) {
      best = score;
      *dialect = candidate;
    }
  }
}
