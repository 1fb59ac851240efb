/* Dates and times as people write them: 2026-04-03, 3/4/26, 03.04.2026 14:30, 3 Apr 2026,
 * April 3rd, 2026 2:30 PM, 3. März 2026, 2026-04-03T14:30:00+02:00, 14:30. */
#pragma once

#include <glib.h>

/* The orders of day, month and year, as a set. */
enum {
  ORDER_DMY = 1 << 0,
  ORDER_MDY = 1 << 1,
  ORDER_YMD = 1 << 2,
  ORDER_ANY = ORDER_DMY | ORDER_MDY | ORDER_YMD,
};

typedef struct {
  int year, month, day;
} Day;

typedef struct {
  gboolean has_date, has_time, has_zone;
  gboolean iso; /* PostgreSQL reads the text as it is */

  Day days[3];        /* under each order; see moment_write() */
  guint orders;       /* those under which it is a date; all, if it spells out its own */
  guint usual_orders; /* those of them that people who write like this use */
  gboolean short_year;

  int hour, minute, second;
  const char *fraction;
  guint fraction_length; /* without trailing zeros */
  int offset_minutes;
} Moment;

/* @text ends in NUL, and must outlive @moment. */
gboolean moment_parse (Moment *moment, const char *text, gsize length);
/* Whether two of @orders make different days of it. */
gboolean moment_is_ambiguous (const Moment *moment, guint orders);
gboolean moment_is_midnight (const Moment *moment);
/* Appends it in ISO 8601, by the first of @orders. */
void moment_write (const Moment *moment, guint orders, GString *output);
