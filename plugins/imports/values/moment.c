#include "moment.h"
#include "calendar-words.h"

#include <string.h>

#define MAX_BYTES 64
/* Two digits stand for a year from 1950 to 2049. */
#define CENTURY_PIVOT 50

typedef struct {
  int value;
  int length;
} Digits;

static Digits
take_digits (const char **text)
{
  Digits digits = { 0, 0 };

  for (; g_ascii_isdigit (**text) && digits.length < 9; ++*text, digits.length++)
    digits.value = digits.value * 10 + (**text - '0');
  return digits;
}

static gboolean
take (const char **text, const char *word)
{
  gsize length = strlen (word);

  if (g_ascii_tolower (**text) != *word || g_ascii_strncasecmp (*text, word, length) != 0)
    return FALSE;
  *text += length;
  return TRUE;
}

/* Recent systems put a narrow no-break space before AM and PM. */
static void
skip_spaces (const char **text)
{
  while (take (text, " ") || take (text, "\xC2\xA0") || take (text, "\xE2\x80\xAF"))
    ;
}

static void
skip_filler (const char **text)
{
  while (take (text, " de ") || take (text, ",") || take (text, ".") || take (text, "-")
         || take (text, "/") || take (text, " ") || take (text, "\xC2\xA0"))
    ;
}

static void
skip_ordinal (const char **text)
{
  (void) (take (text, "st") || take (text, "nd") || take (text, "rd") || take (text, "th")
          || take (text, "er"));
}

static gboolean
make_day (Day *day, Digits year, Digits month, Digits date)
{
  if ((year.length != 2 && year.length != 4) || month.length > 2 || date.length > 2)
    return FALSE;
  *day = (Day){ year.value, month.value, date.value };
  if (year.length == 2)
    day->year += year.value < CENTURY_PIVOT ? 2000 : 1900;
  return g_date_valid_dmy ((GDateDay) day->day, day->month, (GDateYear) day->year);
}

static gboolean
set_certain_day (Moment *moment, Digits year, Digits month, Digits date)
{
  moment->short_year = year.length == 2;
  if (!make_day (&moment->days[0], year, month, date))
    return FALSE;
  moment->days[1] = moment->days[0];
  moment->days[2] = moment->days[0];
  return TRUE;
}

static gboolean
take_numeric_date (Moment *moment, const char **text, Digits first)
{
  char separator = *(*text)++;
  Digits second, third;

  *text += separator == '.' && **text == ' ';
  second = take_digits (text);
  if (**text != separator)
    return FALSE;
  *text += separator == '.' && (*text)[1] == ' ' ? 2 : 1;
  third = take_digits (text);
  *text += separator == '.' && **text == '.';
  if (first.length == 4) {
    moment->iso = separator == '-' && second.length == 2 && third.length == 2;
    return set_certain_day (moment, first, second, third);
  }

  moment->short_year = third.length == 2;
  moment->orders = (make_day (&moment->days[0], third, second, first) ? ORDER_DMY : 0)
                   | (make_day (&moment->days[1], third, first, second) ? ORDER_MDY : 0)
                   | (make_day (&moment->days[2], first, second, third) ? ORDER_YMD : 0);
  /* Only the day ever comes first before a full stop, and 1.2.10 is a version. */
  if (separator == '.')
    moment->usual_orders = moment->short_year && first.length + second.length < 4 ? 0 : ORDER_DMY;
  else if (separator == '/')
    moment->usual_orders = ORDER_DMY | ORDER_MDY;
  moment->usual_orders &= moment->orders;
  return moment->orders != 0;
}

/* 2026年4月3日, after the year. */
static gboolean
take_eastern_date (Moment *moment, const char **text, Digits year)
{
  Digits month = take_digits (text), date;

  if (!take (text, "月"))
    return FALSE;
  date = take_digits (text);
  return take (text, "日") && year.length == 4 && set_certain_day (moment, year, month, date);
}

static gboolean
take_date (Moment *moment, const char **text)
{
  Digits first, month = { 0, 2 }, last;

  if (!g_ascii_isdigit (**text)) {
    month.value = take_month (text);
    if (month.value == 0) {
      if (!take_weekday (text))
        return FALSE;
      skip_filler (text);
      month.value = take_month (text);
    }
  }
  if (month.value != 0)
    skip_filler (text);
  first = take_digits (text);
  if (first.length == 0)
    return FALSE;
  if (month.value == 0 && (**text == '-' || **text == '/' || **text == '.')
      && g_ascii_isdigit ((*text)[1 + ((*text)[1] == ' ')]))
    return take_numeric_date (moment, text, first);
  if (month.value == 0 && take (text, "年"))
    return take_eastern_date (moment, text, first);

  skip_ordinal (text);
  skip_filler (text);
  if (month.value == 0)
    month.value = take_month (text);
  if (month.value == 0)
    return FALSE;
  skip_filler (text);
  last = take_digits (text);
  return first.length == 4 ? set_certain_day (moment, first, month, last)
                           : set_certain_day (moment, last, month, first);
}

static gboolean
take_pair (const char **text, int limit, int *value)
{
  Digits digits = take_digits (text);

  *value = digits.value;
  return digits.length == 2 && digits.value < limit;
}

static gboolean
take_half_day (Moment *moment, const char **text)
{
  const char *next = *text;
  gboolean morning;

  skip_spaces (&next);
  morning = take (&next, "am") || take (&next, "a.m.") || take (&next, "a. m.");
  if (!morning && !take (&next, "pm") && !take (&next, "p.m.") && !take (&next, "p. m."))
    return TRUE;
  if (moment->hour > 12)
    return FALSE;
  moment->hour = moment->hour % 12 + (morning ? 0 : 12);
  moment->iso = FALSE;
  *text = next;
  return TRUE;
}

static gboolean
take_time (Moment *moment, const char **text)
{
  Digits hour = take_digits (text);

  moment->has_time = TRUE;
  moment->hour = hour.value;
  if (hour.length == 0 || hour.length > 2 || hour.value > 23 || *(*text)++ != ':'
      || !take_pair (text, 60, &moment->minute))
    return FALSE;
  if (**text == ':') {
    ++*text;
    if (!take_pair (text, 60, &moment->second))
      return FALSE;
    if ((**text == '.' || **text == ',') && g_ascii_isdigit ((*text)[1])) {
      moment->iso = moment->iso && **text == '.';
      moment->fraction = ++*text;
      for (; g_ascii_isdigit (**text); ++*text)
        if (**text != '0')
          moment->fraction_length = (guint) (*text + 1 - moment->fraction);
    }
  }
  return **text == '\0' || take_half_day (moment, text);
}

static gboolean
take_zone (Moment *moment, const char **text)
{
  Digits digits;
  int sign, minutes = 0;

  moment->has_zone = TRUE;
  /* To PostgreSQL, GMT+2 lies west of Greenwich. */
  moment->iso = moment->iso && (**text == 'Z' || **text == '+' || **text == '-');
  skip_spaces (text);
  if (take (text, "z") || ((take (text, "utc") || take (text, "gmt")) && **text == '\0'))
    return TRUE;
  if (**text != '+' && **text != '-')
    return FALSE;
  sign = *(*text)++ == '-' ? -1 : 1;
  digits = take_digits (text);
  if (digits.length == 4) {
    minutes = digits.value % 100;
    digits = (Digits){ digits.value / 100, 2 };
  } else if (take (text, ":") && !take_pair (text, 60, &minutes)) {
    return FALSE;
  }
  moment->offset_minutes = sign * (digits.value * 60 + minutes);
  return digits.length > 0 && digits.length <= 2 && digits.value <= 15 && minutes < 60;
}

gboolean
moment_parse (Moment *moment, const char *text, gsize length)
{
  const char *end = text + length;

  *moment = (Moment){ .orders = ORDER_ANY, .usual_orders = ORDER_ANY };
  if (length < 4 || length > MAX_BYTES)
    return FALSE;
  if (text[1] == ':' || text[2] == ':')
    return take_time (moment, &text) && text == end;

  moment->has_date = TRUE;
  if (!take_date (moment, &text))
    return FALSE;
  if (text == end)
    return TRUE;
  if ((*text == 'T' || *text == ' ') && g_ascii_isdigit (text[1])) {
    text++;
  } else {
    moment->iso = FALSE;
    (void) (take (&text, ",") || take (&text, " at") || take (&text, " um"));
    skip_spaces (&text);
  }
  return take_time (moment, &text) && (text == end || (take_zone (moment, &text) && text == end));
}

gboolean
moment_is_ambiguous (const Moment *moment, guint orders)
{
  const Day *first = &moment->days[g_bit_nth_lsf (orders, -1)];

  for (guint i = 0; i < G_N_ELEMENTS (moment->days); i++)
    if ((orders & 1U << i) != 0 && memcmp (first, &moment->days[i], sizeof *first) != 0)
      return TRUE;
  return FALSE;
}

gboolean
moment_is_midnight (const Moment *moment)
{
  return moment->hour == 0 && moment->minute == 0 && moment->second == 0
         && moment->fraction_length == 0;
}

/* printf() would take longer than all the rest of a row. */
static void
append_pair (GString *output, char before, int value)
{
  if (before != '\0')
    g_string_append_c (output, before);
  g_string_append_c (output, (char) ('0' + value / 10));
  g_string_append_c (output, (char) ('0' + value % 10));
}

void
moment_write (const Moment *moment, guint orders, GString *output)
{
  const Day *day = &moment->days[g_bit_nth_lsf (orders, -1)];

  if (moment->has_date) {
    append_pair (output, '\0', day->year / 100);
    append_pair (output, '\0', day->year % 100);
    append_pair (output, '-', day->month);
    append_pair (output, '-', day->day);
  }
  if (moment->has_time) {
    append_pair (output, moment->has_date ? ' ' : '\0', moment->hour);
    append_pair (output, ':', moment->minute);
    append_pair (output, ':', moment->second);
  }
  if (moment->fraction_length > 0)
    g_string_append_len (g_string_append_c (output, '.'), moment->fraction,
                         moment->fraction_length);
  if (moment->has_zone) {
    append_pair (output, moment->offset_minutes < 0 ? '-' : '+', ABS (moment->offset_minutes) / 60);
    append_pair (output, ':', ABS (moment->offset_minutes) % 60);
  }
}
