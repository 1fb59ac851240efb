/* Foresees what PostgreSQL's input functions would round or cut off a scalar without a word.
 *
 * Text that they refuse needs no verdict here, so these readers are lenient. */
#include "internal.h"

#include <float.h>
#include <math.h>

#define DIGITS "0123456789"
/* PostgreSQL adds this to the modifiers of numeric and of the character types. */
#define MODIFIER_OFFSET 4
#define MAX_NAME_BYTES 63
/* No double has more significant digits, even when it is written out in full. */
#define MAX_DIGITS 767
#define MAX_EXPONENT 1000000
#define HALF_MANTISSA_BITS 11
#define HALF_LOWEST_BIT (-24)

#define LOSES_PLACES "has more decimal places than the column keeps"

/* A number without its sign, as digits times a power of ten. Zero has no digits. */
typedef struct {
  char digits[MAX_DIGITS + 1];
  gint64 n_digits; /* may be more than were kept */
  gint64 power;
} Decimal;

static void
add_digit (Decimal *decimal, char digit)
{
  if (decimal->n_digits < MAX_DIGITS)
    decimal->digits[decimal->n_digits] = digit;
  decimal->n_digits++;
}

/* Returns what follows the number. */
static const char *
read_decimal (const char *text, Decimal *decimal)
{
  gboolean in_fraction = FALSE;
  gint64 zeros = 0;

  decimal->n_digits = decimal->power = 0;
  text += strspn (text, " \t\n\r+-");
  for (; g_ascii_isdigit (*text) || *text == '_' || (*text == '.' && !in_fraction); text++) {
    if (!g_ascii_isdigit (*text)) {
      in_fraction |= *text == '.';
      continue;
    }
    decimal->power -= in_fraction;
    if (*text == '0') {
      zeros += decimal->n_digits > 0;
      continue;
    }
    for (; zeros > 0; zeros--)
      add_digit (decimal, '0');
    add_digit (decimal, *text);
  }
  decimal->digits[MIN (decimal->n_digits, MAX_DIGITS)] = '\0';
  decimal->power += zeros;
  if (*text == 'e' || *text == 'E') {
    char *end;
    gint64 exponent = g_ascii_strtoll (text + 1, &end, 10);

    decimal->power += CLAMP (exponent, -MAX_EXPONENT, MAX_EXPONENT);
    return end;
  }
  return text;
}

gboolean
hw_number_fits_scale (const char *text, int scale)
{
  Decimal decimal;
  const char *end = read_decimal (text, &decimal);

  /* 0x, 0o and 0b begin whole numbers. */
  if (*end != '\0' && strchr ("xXoObB", *end) != NULL)
    return scale >= 0;
  return decimal.n_digits == 0 || decimal.power >= -scale;
}

static const char *
find_numeric_loss (int modifier, const char *text)
{
  /* The scale is the lowest 11 bits, with a sign. */
  int scale = (((modifier - MODIFIER_OFFSET) & 0x7FF) ^ 0x400) - 0x400;

  if (modifier < MODIFIER_OFFSET || hw_number_fits_scale (text, scale))
    return NULL;
  return scale >= 0 ? LOSES_PLACES : "is not as round a number as the column keeps";
}

static double
round_to_half (double number)
{
  int exponent, lowest_bit;

  frexp (number, &exponent);
  lowest_bit = MAX (exponent - HALF_MANTISSA_BITS, HALF_LOWEST_BIT);
  return ldexp (nearbyint (ldexp (number, -lowest_bit)), lowest_bit);
}

static double
store_as_binary (const Decimal *decimal, HwInput input)
{
  char text[sizeof decimal->digits + HW_DIGITS_SIZE];

  /* With no decimal point, the locale has no say. */
  g_snprintf (text, sizeof text, "%se%" G_GINT64_FORMAT, decimal->digits, decimal->power);
  if (input == HW_INPUT_HALVES)
    return round_to_half (strtof (text, NULL));
  return input == HW_INPUT_REAL ? strtof (text, NULL) : strtod (text, NULL);
}

/* Hardly any decimal is a binary number exactly. One survives if the stored number, given to as
 * many digits as were written, has those digits. */
static const char *
find_binary_loss (const Decimal *written, HwInput input)
{
  int safe_digits = input == HW_INPUT_HALVES ? 0 : input == HW_INPUT_REAL ? FLT_DIG : DBL_DIG;
  const char *loss = "has more digits than the column's floating-point type keeps";
  char format[16], text[MAX_DIGITS + 16];
  Decimal kept;
  double stored;

  if (written->n_digits == 0 || (written->n_digits <= safe_digits && ABS (written->power) < 30))
    return NULL;
  if (written->n_digits > MAX_DIGITS)
    return loss;
  stored = store_as_binary (written, input);
  if (stored == 0 || isinf (stored))
    return "is too large or too small for the column's floating-point type";

  g_snprintf (format, sizeof format, "%%.%de", (int) written->n_digits - 1);
  read_decimal (g_ascii_formatd (text, sizeof text, format, stored), &kept);
  if (strcmp (kept.digits, written->digits) == 0)
    return NULL;
  /* Below a power of two the numbers lie closer, so the nearest digits may mean a neighbour. */
  return store_as_binary (&kept, input) == stored ? loss : NULL;
}

/* Every number in @text, which may be a list of coordinates. */
static const char *
find_floating_loss (HwInput input, const char *text)
{
  for (text = strpbrk (text, DIGITS "."); text != NULL; text = strpbrk (text, DIGITS ".")) {
    Decimal decimal;
    const char *loss;

    text = read_decimal (text, &decimal);
    loss = find_binary_loss (&decimal, input);
    if (loss != NULL)
      return loss;
  }
  return NULL;
}

/* The digits after the point of the seconds, or NULL. A date may have points too. */
static const char *
find_second_fraction (const char *text)
{
  const char *colon = strchr (text, ':');
  const char *point = colon != NULL ? strchr (colon, '.') : strrchr (text, '.');
  const char *whole = point;

  if (point == NULL)
    return NULL;
  while (whole > text && g_ascii_isdigit (whole[-1]))
    whole--;
  if (colon != NULL ? whole[-1] == ':' : point - whole >= (gssize) strlen ("hhmmss"))
    return point + 1;
  return NULL;
}

static const char *
find_money_fraction (const HwMoney *money, const char *text)
{
  /* A currency's symbol may end in a point. */
  for (text = strchr (text, money->point); text != NULL; text = strchr (text + 1, money->point))
    if (g_ascii_isdigit (text[1]))
      return text + 1;
  return NULL;
}

const char *
hw_scalar_find_excess (const HwPrecision *precision, const char *text)
{
  gboolean money = precision->input == HW_INPUT_MONEY;
  const char *fraction =
      money ? find_money_fraction (&precision->money, text) : find_second_fraction (text);
  gsize places = money                      ? precision->money.places
                 : precision->modifier >= 0 ? (gsize) precision->modifier
                                            : HW_SECOND_PLACES;

  if (fraction == NULL || strspn (fraction, DIGITS) <= places)
    return NULL;
  fraction += places;
  return g_ascii_isdigit (fraction[strspn (fraction, "0")]) ? fraction : NULL;
}

static const char *
find_time_loss (const HwPrecision *precision, const char *text)
{
  const char *colon = strchr (text, ':');

  if (colon != NULL && strspn (colon + 1, DIGITS) == 2 && g_str_has_prefix (colon + 3, ":60"))
    return "has a leap second, which the column cannot hold";
  if (hw_scalar_find_excess (precision, text) != NULL)
    return "has a finer fraction of a second than the column keeps";
  return NULL;
}

/* PostgreSQL skips the separator of thousands wherever it stands, so 1,5 would be fifteen. */
gboolean
hw_money_is_misgrouped (const HwMoney *money, const char *text)
{
  const char *separator = strrchr (text, money->point == '.' ? ',' : '.');

  return separator != NULL && g_ascii_isdigit (separator[1]) && strspn (separator + 1, DIGITS) != 3;
}

static const char *
find_money_loss (const HwPrecision *precision, const char *text)
{
  if (hw_money_is_misgrouped (&precision->money, text))
    return "has another decimal mark than the database's lc_monetary";
  return hw_scalar_find_excess (precision, text) != NULL ? LOSES_PLACES : NULL;
}

/* Any other character beyond the length is PostgreSQL's to refuse. */
static const char *
find_length_loss (int modifier, const char *text)
{
  if (modifier < MODIFIER_OFFSET || !g_str_has_suffix (text, " "))
    return NULL;
  if (g_utf8_strlen (text, -1) <= modifier - MODIFIER_OFFSET)
    return NULL;
  return "is longer than the column, with its trailing spaces";
}

static gboolean
is_one_byte (const char *text)
{
  return strlen (text) <= 1
         || (text[0] == '\\' && strlen (text) == 4 && strspn (text + 1, "01234567") == 3);
}

const char *
hw_scalar_find_loss (const HwPrecision *precision, const char *text)
{
  switch (precision->input) {
  case HW_INPUT_NUMERIC:
    return find_numeric_loss (precision->modifier, text);
  case HW_INPUT_REAL:
  case HW_INPUT_DOUBLE:
  case HW_INPUT_HALVES:
  case HW_INPUT_GEOMETRY:
    return find_floating_loss (precision->input, text);
  case HW_INPUT_MONEY:
    return find_money_loss (precision, text);
  case HW_INPUT_TIME:
  case HW_INPUT_TIME_WITH_ZONE:
  case HW_INPUT_TIMESTAMP:
  case HW_INPUT_TIMESTAMP_WITH_ZONE:
    return find_time_loss (precision, text);
  case HW_INPUT_INTERVAL:
    return hw_interval_find_loss (precision->modifier, text);
  case HW_INPUT_VARYING:
  case HW_INPUT_PADDED:
    return find_length_loss (precision->modifier, text);
  case HW_INPUT_BYTE:
    return is_one_byte (text) ? NULL : "is longer than the one byte that the column keeps";
  case HW_INPUT_NAME:
    return strlen (text) <= MAX_NAME_BYTES ? NULL : "is longer than the 63 bytes of a name";
  default:
    return NULL;
  }
}
