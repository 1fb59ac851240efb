#include "number.h"

#include <math.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define NARROW_SPACE "\xE2\x80\xAF"
#define THIN_SPACE "\xE2\x80\x89"
#define MINUS_SIGN "\xE2\x88\x92"
#define EN_DASH "\xE2\x80\x93"
#define MAX_DIGITS 1000

/* A difference of two numbers keeps their noise, which can lie well within its own 15 digits. So a
 * number that is longer than people type is also taken for a short one that it is very near to. */
#define NOISY_DIGITS 14
#define NOISE_PER_UNIT 1e-9
#define MAX_NOISY_DECIMALS 6

static const char *const spaces[] = { " ", NO_BREAK_SPACE, NARROW_SPACE, THIN_SPACE, NULL };
static const char *const minuses[] = { "-", MINUS_SIGN, EN_DASH, NULL };
static const char *const separators[] = { ".",          ",",        " ", "'", NO_BREAK_SPACE,
                                          NARROW_SPACE, THIN_SPACE, "’", NULL };
static const char *const currencies[] = { "$",  "€",  "£",   "¥",   "₹",   "₩",   "₽",
                                          "₺",  "R$", "US$", "CHF", "EUR", "USD", "GBP",
                                          "zł", "Kč", "kr.", "kr",  NULL };

/* The runs of digits, and what lies between them. */
typedef struct {
  guint count;
  guint first;           /* the length of the first run */
  guint last;            /* and of the last */
  guint before_last;     /* and of the one before */
  gboolean odd_middle;   /* one before those has neither 2 nor 3 digits */
  gboolean short_middle; /* or has 2, as in India */
  gboolean mixed;        /* the separators before the last one differ */
  const char *first_separator;
  const char *last_separator;
} Groups;

static const char *
take (const char **text, const char *const *choices)
{
  for (; *choices != NULL; choices++)
    if (**text == **choices && g_str_has_prefix (*text, *choices)) {
      *text += strlen (*choices);
      return *choices;
    }
  return NULL;
}

static guint
take_digits (const char **text)
{
  const char *start = *text;

  while (g_ascii_isdigit (**text))
    ++*text;
  return (guint) (*text - start);
}

static void
take_groups (const char **text, Groups *groups)
{
  *groups = (Groups){ .count = 1 };
  groups->first = take_digits (text);
  groups->last = groups->first;
  while (**text != '\0') {
    const char *next = *text, *separator = take (&next, separators);

    if (separator == NULL || !g_ascii_isdigit (*next))
      return;
    if (groups->count > 2) {
      groups->odd_middle = groups->odd_middle || groups->before_last < 2 || groups->before_last > 3;
      groups->short_middle = groups->short_middle || groups->before_last == 2;
      groups->mixed = groups->mixed || groups->last_separator != groups->first_separator;
    }
    if (groups->count++ == 1)
      groups->first_separator = separator;
    groups->last_separator = separator;
    groups->before_last = groups->last;
    groups->last = take_digits (&next);
    *text = next;
  }
}

static gboolean
fits (const Groups *groups, char first_digit, char mark)
{
  gboolean has_fraction = groups->last_separator[0] == mark;
  gboolean indian = groups->first_separator[0] == ',' && groups->first <= 2;

  if (groups->count == 2 && has_fraction)
    return TRUE;
  if (groups->first_separator[0] == mark || groups->mixed || groups->odd_middle
      || (groups->short_middle && !indian) || groups->first == 0 || groups->first > 3
      || first_digit == '0')
    return FALSE;
  if (has_fraction)
    return groups->before_last == 3;
  return groups->last == 3 && groups->last_separator == groups->first_separator
         && (groups->count == 2 || groups->before_last == 3
             || (groups->before_last == 2 && indian));
}

static gboolean
take_body (Number *number, const char **text)
{
  Groups groups;

  number->digits = *text;
  take_groups (text, &groups);
  number->digits_end = *text;
  if (groups.first > 1 && number->digits[0] == '0')
    number->doubts |= DOUBT_PADDED;
  if (groups.count == 1) {
    number->marks = MARK_ANY;
    return groups.first > 0;
  }
  number->marks = (fits (&groups, number->digits[0], '.') ? MARK_POINT : 0)
                  | (fits (&groups, number->digits[0], ',') ? MARK_COMMA : 0);
  if (groups.last_separator[0] == '.' || groups.last_separator[0] == ',')
    number->last_mark = groups.last_separator[0];
  number->ambiguous = number->marks == MARK_ANY && number->last_mark != '\0';
  if (groups.last_separator[0] == ' '
      || (groups.count == 4 && groups.first_separator[0] == '.' && number->last_mark == '.'))
    number->doubts |= DOUBT_GROUPS;
  return number->marks != 0;
}

static void
take_exponent (Number *number, const char **text)
{
  gboolean has_sign = (*text)[1] == '+' || (*text)[1] == '-';
  const char *end = *text + 1 + has_sign;
  guint length = take_digits (&end);

  if (length == 0 || length > 3)
    return;
  number->exponent = *text + 1;
  *text = end;
  if (!has_sign && number->last_mark == '\0')
    number->doubts |= DOUBT_EXPONENT;
  /* Nobody groups thousands before an exponent. */
  if (number->ambiguous)
    number->marks = number->last_mark == '.' ? MARK_POINT : MARK_COMMA;
  number->ambiguous = FALSE;
}

/* A number has only one. */
static gboolean
take_currency (Number *number, const char **text)
{
  if (number->unit != NULL)
    return FALSE;
  number->unit = take (text, currencies);
  return number->unit != NULL;
}

static void
take_prefix (Number *number, const char **text, gboolean *bracketed)
{
  for (gboolean has_sign = FALSE;;) {
    if (!has_sign && (**text == '(' || **text == '+')) {
      *bracketed = **text == '(';
      number->negative = *bracketed;
      number->doubts |= **text == '+' ? DOUBT_PLUS : 0;
      has_sign = TRUE;
      ++*text;
    } else if (!has_sign && take (text, minuses) != NULL) {
      number->negative = TRUE;
      has_sign = TRUE;
    } else if (take_currency (number, text)) {
      /* EUR100 is as likely a product's code. */
      number->doubts |= g_ascii_isalpha ((*text)[-1]) && g_ascii_isdigit (**text) ? DOUBT_PLUS : 0;
    } else if (number->unit == NULL || take (text, spaces) == NULL) {
      return;
    }
  }
}

static void
take_suffix (Number *number, const char **text, gboolean *bracketed)
{
  for (;;)
    if (*bracketed && **text == ')') {
      *bracketed = FALSE;
      ++*text;
    } else if (!number->negative && take (text, minuses) != NULL) {
      number->negative = TRUE;
    } else if (take (text, spaces) == NULL && !take_currency (number, text)) {
      return;
    }
}

gboolean
number_parse (Number *number, const char *text, gsize length)
{
  const char *end = text + length;
  gboolean bracketed = FALSE;

  *number = (Number){ 0 };
  if (!g_ascii_isdigit (*text))
    take_prefix (number, &text, &bracketed);
  if (length > MAX_DIGITS || !take_body (number, &text))
    return FALSE;
  if (*text == 'e' || *text == 'E')
    take_exponent (number, &text);
  if (text < end)
    take_suffix (number, &text, &bracketed);
  return text == end && !bracketed;
}

gboolean
number_has_fraction (const Number *number, guint mark)
{
  return number->last_mark == (mark == MARK_COMMA ? ',' : '.');
}

void
number_write (const Number *number, guint mark, GString *output)
{
  char point = mark == MARK_COMMA ? ',' : '.';

  if (number->negative)
    g_string_append_c (output, '-');
  for (const char *byte = number->digits; byte < number->digits_end; byte++)
    if (g_ascii_isdigit (*byte) || *byte == point)
      g_string_append_c (output, *byte == point ? '.' : *byte);
  if (number->exponent != NULL)
    g_string_append_len (g_string_append_c (output, 'e'), number->exponent,
                         1 + (gssize) strspn (number->exponent + 1, G_CSET_DIGITS));
}

gboolean
number_write_whole (const Number *number, guint mark, GString *output)
{
  gint64 shift = number->exponent != NULL ? g_ascii_strtoll (number->exponent, NULL, 10) : 0;
  gsize start = g_string_append (output, number->negative ? "-0" : "0")->len;
  gboolean in_fraction = FALSE;

  for (const char *byte = number->digits; byte < number->digits_end; byte++)
    if (g_ascii_isdigit (*byte)) {
      g_string_append_c (output, *byte);
      shift -= in_fraction;
    } else {
      in_fraction = *byte == (mark == MARK_COMMA ? ',' : '.');
    }
  for (; shift > 0; shift--)
    g_string_append_c (output, '0');
  for (; shift < 0 && output->len > start; shift++) {
    if (output->str[output->len - 1] != '0')
      return FALSE;
    g_string_truncate (output, output->len - 1);
  }
  return TRUE;
}

static guint
count_significant_digits (const char *text)
{
  guint count = 0;

  for (text += strspn (text, "-0."); *text != '\0' && *text != 'e'; text++)
    count += g_ascii_isdigit (*text);
  return count;
}

gboolean
number_remove_noise (const char *text, char buffer[G_ASCII_DTOSTR_BUF_SIZE])
{
  double number = g_ascii_strtod (text, NULL), scale = 1;

  if (count_significant_digits (text) < NOISY_DIGITS || strchr (text, '.') == NULL)
    return FALSE;
  for (int decimals = 0; decimals <= MAX_NOISY_DECIMALS; decimals++) {
    double units = round (number * scale);

    if (fabs (number * scale - units) < NOISE_PER_UNIT) {
      /* Adding 0 takes the sign off a negative zero. */
      number = units / scale + 0.0;
      break;
    }
    scale *= 10;
  }
  return strcmp (g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", number), text) != 0;
}

gboolean
number_is_special (const char *text)
{
  const char *word = text + (*text == '-' || *text == '+');

  return g_ascii_strcasecmp (text, "nan") == 0 || g_ascii_strcasecmp (word, "inf") == 0
         || g_ascii_strcasecmp (word, "infinity") == 0;
}
