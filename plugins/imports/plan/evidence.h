/* What the values of one column of a file have shown so far. */
#pragma once

#include "read/reader.h"

/* The types that could hold every value, as a set. Text holds any. */
enum {
  FITS_BOOLEAN = 1 << 0,
  FITS_NUMBER = 1 << 1,
  FITS_DAY = 1 << 2, /* a date, with or without a time */
  FITS_TIME = 1 << 3,
  FITS_UUID = 1 << 4,
  FITS_ANY = (1 << 5) - 1,
};

/* How many marks or orders there are, and so how many pairs of orders. */
#define N_MARKS 2
#define N_ORDERS 3

typedef struct {
  guint64 refusals[N_MARKS]; /* the values that are no number under each mark */
  gboolean fraction[N_MARKS];
  guint64 ambiguous_line; /* the first that is another number under each mark, or 0 */
  gboolean ambiguous_comma;
  guint doubts;
  gboolean seen, negative, inexact, mixed_units;
  const char *unit;
  guint64 largest;
  guint fewest_digits, most_digits;
} NumberEvidence;

typedef struct {
  guint64 refusals[N_ORDERS];
  guint unusual_orders;
  guint64 ambiguous_lines[N_ORDERS]; /* where the two other orders first make different days */
  gboolean zoned, unzoned, timed, short_year;
} DayEvidence;

typedef struct {
  guint fits;
  gboolean has_value; /* other than a word for NULL */
  gboolean has_null_word, has_null, has_empty_string, has_json;
  NumberEvidence numbers;
  DayEvidence days;
} Evidence;

/* Unless @thorough, a kind of value is not looked for once it has been ruled out. */
void evidence_add (Evidence *evidence, const Cell *cell, guint64 line, gboolean thorough);
/* Of the marks or orders @allowed, those that suit the most values. */
guint evidence_best_marks (const Evidence *evidence, guint allowed);
guint evidence_best_orders (const Evidence *evidence, guint allowed);
/* A line that two of @orders read differently, or 0. */
guint64 evidence_find_ambiguous_day (const Evidence *evidence, guint orders);
/* Whether every value is a number or a date in one notation, and no code that looks like one. */
gboolean evidence_shows_numbers (const Evidence *evidence, const Options *options);
gboolean evidence_shows_days (const Evidence *evidence, const Options *options);
