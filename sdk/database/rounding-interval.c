/* What an interval column would lose of a value.
 *
 * PostgreSQL keeps months, days and microseconds apart, and then drops whatever lies below the
 * column's last field. So the text is added up into those three, from any notation that it takes.
 */
#include "internal.h"

#include <math.h>

#define SECOND 1e6L
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define DAYS_PER_MONTH 30
#define MONTHS_PER_YEAR 12

/* The upper half of a modifier has a bit for each field, and the lower half is the precision. */
#define MONTH_BIT (1 << 1)
#define DAY_BIT (1 << 3)
#define HOUR_BIT (1 << 10)
#define MINUTE_BIT (1 << 11)
#define SECOND_BIT (1 << 12)
#define PRECISION_BITS 0xFFFF

typedef enum {
  FIELD_YEAR,
  FIELD_MONTH,
  FIELD_DAY,
  FIELD_HOUR,
  FIELD_MINUTE,
  FIELD_SECOND,
} Field;

typedef struct {
  long double months, days, microseconds;
  gboolean has_bare_number;
} Span;

/* By their beginnings, so the longer of two that begin alike comes first. */
static const struct {
  const char *prefix;
  Field field;
  long double factor;
} units[] = {
  { "micro", FIELD_SECOND, 1e-6L },
  { "us", FIELD_SECOND, 1e-6L },
  { "millis", FIELD_SECOND, 1e-3L },
  { "ms", FIELD_SECOND, 1e-3L },
  { "mil", FIELD_YEAR, 1000 },
  { "mon", FIELD_MONTH, 1 },
  { "m", FIELD_MINUTE, 1 },
  { "s", FIELD_SECOND, 1 },
  { "h", FIELD_HOUR, 1 },
  { "dec", FIELD_YEAR, 10 },
  { "d", FIELD_DAY, 1 },
  { "w", FIELD_DAY, 7 },
  { "y", FIELD_YEAR, 1 },
  { "c", FIELD_YEAR, 100 },
};

static Field
get_last_field (int modifier)
{
  int fields = modifier >> 16;

  if (modifier < 0 || (fields & SECOND_BIT) != 0)
    return FIELD_SECOND;
  if ((fields & (MINUTE_BIT | HOUR_BIT)) != 0)
    return (fields & MINUTE_BIT) != 0 ? FIELD_MINUTE : FIELD_HOUR;
  if ((fields & DAY_BIT) != 0)
    return FIELD_DAY;
  return (fields & MONTH_BIT) != 0 ? FIELD_MONTH : FIELD_YEAR;
}

/* Allows for the error of binary arithmetic, and for no more. */
static gboolean
is_multiple (long double amount, long double step)
{
  return fabsl (remainderl (amount, step)) <= 1e-9L + fabsl (amount) * 1e-18L;
}

static long double
get_whole_part (long double amount)
{
  return is_multiple (amount, 1) ? nearbyintl (amount) : truncl (amount);
}

/* A fraction of a month or of a day spills into the next field, but one of a year does not. */
static void
add (Span *span, long double amount, Field field)
{
  long double whole = get_whole_part (amount);
  long double rest = is_multiple (amount, 1) ? 0 : amount - whole;

  if (field == FIELD_YEAR) {
    span->months += amount * MONTHS_PER_YEAR;
  } else if (field == FIELD_MONTH) {
    span->months += whole;
    add (span, rest * DAYS_PER_MONTH, FIELD_DAY);
  } else if (field == FIELD_DAY) {
    span->days += whole;
    /* To the thousandth, since the subtraction has left its own error in the rest. */
    span->microseconds += nearbyintl (rest * DAY * 1000) / 1000;
  } else {
    span->microseconds += amount
                          * (field == FIELD_HOUR     ? HOUR
                             : field == FIELD_MINUTE ? MINUTE
                                                     : SECOND);
  }
}

static const char *
read_amount (const char *text, long double *amount)
{
  long double divisor = *text == '-' ? -1 : 1;

  *amount = 0;
  for (text += strspn (text, "+- "); g_ascii_isdigit (*text); text++)
    *amount = *amount * 10 + (*text - '0');
  for (text += *text == '.'; g_ascii_isdigit (*text); text++) {
    *amount = *amount * 10 + (*text - '0');
    divisor *= 10;
  }
  *amount /= divisor;
  return text;
}

/* Amounts of one field after another, as in 1-2 and 4:05:06. The first one's sign holds for all. */
static const char *
read_series (Span *span, const char *text, char separator, Field field)
{
  long double sign = *text == '-' ? -1 : 1;

  for (;; text++, field++) {
    long double amount;

    text = read_amount (text, &amount);
    add (span, sign * fabsl (amount), field);
    if (*text != separator || field == FIELD_SECOND)
      return text;
  }
}

/* 4:05 has hours, and 4:05.5 does not. */
static const char *
read_clock (Span *span, const char *text)
{
  const char *second = strchr (text, ':') + 1;
  gboolean short_form = second[strspn (second, "0123456789")] == '.';

  return read_series (span, text, ':', short_form ? FIELD_MINUTE : FIELD_HOUR);
}

static void
add_with_unit (Span *span, long double amount, const char *word, Field last_field)
{
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strncasecmp (word, units[i].prefix, strlen (units[i].prefix)) == 0) {
      add (span, amount * units[i].factor, units[i].field);
      return;
    }
  /* Before a time it is days, as in "3 4:05:06". */
  if (strpbrk (word, "0123456789") != NULL) {
    add (span, amount, FIELD_DAY);
    return;
  }
  span->has_bare_number = amount != 0;
  add (span, amount, last_field);
}

static void
read_words (Span *span, const char *text, Field last_field)
{
  static const char starts[] = "0123456789.+-";

  for (text = strpbrk (text, starts); text != NULL; text = strpbrk (text, starts)) {
    long double amount;
    const char *end = read_amount (text, &amount);

    if (*end == ':') {
      text = read_clock (span, text);
    } else if (*end == '-' && g_ascii_isdigit (end[1])) {
      text = read_series (span, text, '-', FIELD_YEAR);
    } else {
      add_with_unit (span, amount, end + strspn (end, " \t"), last_field);
      text = end;
    }
  }
}

/* Three fields in one number, as in P00010203T040506. */
static void
add_packed (Span *span, long double amount, Field first)
{
  add (span, truncl (amount / 10000), first);
  add (span, truncl (fmodl (amount, 10000) / 100), first + 1);
  add (span, fmodl (amount, 100), first + 2);
}

/* Reads one item of the part of ISO 8601's notation that begins with the field @first. */
static const char *
read_iso_item (Span *span, const char *text, Field first)
{
  const char *designators = first == FIELD_YEAR ? "YMD" : "HMS";
  long double amount;
  const char *end = read_amount (text, &amount);
  const char *designator;

  if (*end == 'e' || *end == 'E') {
    long double exponent;

    end = read_amount (end + 1, &exponent);
    amount *= powl (10, exponent);
  }
  designator = *end != '\0' ? strchr (designators, *end) : NULL;
  if (designator != NULL) {
    add (span, amount, first + (Field) (designator - designators));
    return end + 1;
  }
  if (*end == 'W') {
    add (span, amount * 7, FIELD_DAY);
    return end + 1;
  }
  if (strspn (text, "0123456789") == strlen (first == FIELD_YEAR ? "yyyymmdd" : "hhmmss")) {
    add_packed (span, amount, first);
    return end;
  }
  end = read_series (span, text, first == FIELD_YEAR ? '-' : ':', first);
  return MAX (end, text + 1);
}

static Span
read_span (const char *text, Field last_field)
{
  Span span = { 0 };
  Field first = FIELD_YEAR;

  if (*text != 'P') {
    read_words (&span, text, last_field);
    return span;
  }
  for (text++; *text != '\0';)
    if (*text == 'T') {
      first = FIELD_HOUR;
      text++;
    } else {
      text = read_iso_item (&span, text, first);
    }
  return span;
}

const char *
hw_interval_find_loss (int modifier, const char *text)
{
  Field last = get_last_field (modifier);
  Span span = read_span (text, last);
  int places = MIN (modifier & PRECISION_BITS, HW_SECOND_PLACES);
  const char *loss = "has a part that is smaller than the column's last field";

  if (!is_multiple (span.months, 1))
    return "has a fraction of a year that is no whole number of months";
  if (last == FIELD_SECOND)
    return is_multiple (span.microseconds, powl (10, HW_SECOND_PLACES - places))
               ? NULL
               : "has a finer fraction of a second than the column keeps";
  if (last >= FIELD_HOUR)
    return is_multiple (span.microseconds, last == FIELD_HOUR ? HOUR : MINUTE) ? NULL : loss;
  if (span.microseconds != 0 || (last < FIELD_DAY && span.days != 0))
    return loss;
  return last > FIELD_YEAR || is_multiple (span.months, MONTHS_PER_YEAR) ? NULL : loss;
}

gboolean
hw_interval_lacks_unit (int modifier, const char *text)
{
  Field last = get_last_field (modifier);

  return last != FIELD_SECOND && read_span (text, last).has_bare_number;
}
