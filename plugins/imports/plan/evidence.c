#include "evidence.h"
#include "values/moment.h"
#include "values/number.h"
#include "values/words.h"

/* PostgreSQL would round what is finer. */
#define MAX_SECOND_DECIMALS 6
#define UUID_LENGTH 36

static void
add_magnitude (NumberEvidence *numbers, const Number *number)
{
  guint64 value = 0;
  guint count = 0;

  for (const char *byte = number->digits; byte < number->digits_end; byte++)
    if (g_ascii_isdigit (*byte))
      value = ++count < 20 ? value * 10 + (guint) (*byte - '0') : G_MAXUINT64;
  numbers->largest = MAX (numbers->largest, value);
  numbers->fewest_digits = numbers->seen ? MIN (numbers->fewest_digits, count) : count;
  numbers->most_digits = MAX (numbers->most_digits, count);
  numbers->seen = TRUE;
}

static gboolean
add_number (NumberEvidence *numbers, const Cell *cell, guint64 line)
{
  Number number;

  if (cell->kind == CELL_JSON)
    return FALSE;
  if (!number_parse (&number, cell->text, cell->length)) {
    gboolean special = number_is_special (cell->text);

    numbers->inexact |= special;
    return special;
  }
  add_magnitude (numbers, &number);
  numbers->negative |= number.negative;
  numbers->inexact |= number.exponent != NULL;
  /* A number that the format marks as one says nothing of how people wrote the others. */
  if (cell->kind == CELL_NUMBER) {
    numbers->inexact |= number.last_mark != '\0';
    return TRUE;
  }
  numbers->doubts |= number.doubts;
  for (guint i = 0; i < N_MARKS; i++) {
    numbers->refusals[i] += (number.marks & 1U << i) == 0;
    numbers->fraction[i] |= number.last_mark == ".,"[i];
  }
  if (number.ambiguous) {
    numbers->ambiguous_line = numbers->ambiguous_line ?: line;
    numbers->ambiguous_comma |= number.last_mark == ',';
  }
  if (number.unit != NULL) {
    numbers->mixed_units |= numbers->unit != NULL && numbers->unit != number.unit;
    numbers->unit = number.unit;
  }
  return cell->kind != CELL_STRING;
}

/* Returns FITS_DAY, FITS_TIME or 0. */
static guint
add_moment (DayEvidence *days, const Cell *cell, guint64 line)
{
  Moment moment;

  if (!moment_parse (&moment, cell->text, cell->length))
    return 0;
  for (guint i = 0; moment.has_date && i < N_ORDERS; i++) {
    guint others = ORDER_ANY & ~(1U << i);

    days->refusals[i] += (moment.orders & 1U << i) == 0;
    if (days->ambiguous_lines[i] == 0 && (moment.orders & others) == others
        && moment_is_ambiguous (&moment, others))
      days->ambiguous_lines[i] = line;
  }
  days->unusual_orders |= moment.orders & ~moment.usual_orders;
  days->zoned |= moment.has_zone;
  days->unzoned |= !moment.has_zone;
  days->timed |= !moment_is_midnight (&moment);
  days->short_year |= moment.short_year;
  return moment.fraction_length > MAX_SECOND_DECIMALS ? 0 : moment.has_date ? FITS_DAY : FITS_TIME;
}

/* In lower case only, since that is how PostgreSQL would give it back. */
static gboolean
is_uuid (const Cell *cell)
{
  return cell->length == UUID_LENGTH && strspn (cell->text, "0123456789abcdef-") == UUID_LENGTH
         && g_uuid_string_is_valid (cell->text);
}

void
evidence_add (Evidence *evidence, const Cell *cell, guint64 line, gboolean thorough)
{
  guint sought = thorough ? FITS_ANY : evidence->fits, found = 0;

  if (cell->length == 0) {
    if (cell->kind == CELL_BARE)
      evidence->has_null = TRUE;
    else
      evidence->has_empty_string = TRUE;
    return;
  }
  if (cell->kind != CELL_STRING && words_is_null (cell->text)) {
    evidence->has_null_word = TRUE;
    return;
  }
  evidence->has_value = TRUE;
  evidence->has_json |= cell->kind == CELL_JSON;
  if ((sought & FITS_NUMBER) && add_number (&evidence->numbers, cell, line))
    found = FITS_NUMBER;
  else if (sought & (FITS_DAY | FITS_TIME))
    found = add_moment (&evidence->days, cell, line);
  if ((evidence->fits & FITS_BOOLEAN) && cell->kind != CELL_STRING
      && words_parse_boolean (cell->text) != BOOLEAN_NONE)
    found |= FITS_BOOLEAN;
  if ((evidence->fits & FITS_UUID) && is_uuid (cell))
    found |= FITS_UUID;
  evidence->fits &= found;
}

static guint
find_least_refused (const guint64 *refusals, guint count, guint allowed)
{
  guint64 least = G_MAXUINT64;
  guint best = 0;

  for (guint i = 0; i < count; i++)
    if ((allowed & 1U << i) != 0 && refusals[i] <= least) {
      best = (refusals[i] < least ? 0 : best) | 1U << i;
      least = refusals[i];
    }
  return best;
}

guint
evidence_best_marks (const Evidence *evidence, guint allowed)
{
  return find_least_refused (evidence->numbers.refusals, N_MARKS, allowed);
}

guint
evidence_best_orders (const Evidence *evidence, guint allowed)
{
  guint orders = find_least_refused (evidence->days.refusals, N_ORDERS, allowed);

  return (orders & ~evidence->days.unusual_orders) ?: orders;
}

guint64
evidence_find_ambiguous_day (const Evidence *evidence, guint orders)
{
  for (guint i = 0; i < N_ORDERS; i++)
    if ((orders | 1U << i) == ORDER_ANY && evidence->days.ambiguous_lines[i] != 0)
      return evidence->days.ambiguous_lines[i];
  return 0;
}

gboolean
evidence_shows_numbers (const Evidence *evidence, const Options *options)
{
  const NumberEvidence *numbers = &evidence->numbers;
  guint index = g_bit_nth_lsf (evidence_best_marks (evidence, options->marks), -1);
  guint excused = numbers->fraction[index] ? DOUBT_PLUS | DOUBT_EXPONENT | DOUBT_GROUPS : 0;

  /* Telephone numbers are neither negative nor of many lengths. */
  excused |= numbers->negative ? DOUBT_PLUS : 0;
  excused |= numbers->fewest_digits < 7 && numbers->fewest_digits != numbers->most_digits
                 ? DOUBT_GROUPS
                 : 0;
  return (evidence->fits & FITS_NUMBER) && numbers->seen && numbers->refusals[index] == 0
         && (numbers->doubts & ~excused) == 0 && !numbers->mixed_units;
}

gboolean
evidence_shows_days (const Evidence *evidence, const Options *options)
{
  const DayEvidence *days = &evidence->days;
  guint orders = evidence_best_orders (evidence, options->orders);

  return (evidence->fits & FITS_DAY) && evidence->has_value
         && days->refusals[g_bit_nth_lsf (orders, -1)] == 0
         && ((orders & days->unusual_orders) == 0 || options->orders != ORDER_ANY)
         && (!days->zoned || !days->unzoned || options->time_zone != NULL);
}
