/* Whatever PostgreSQL would take with a changed meaning is refused here. The rest it checks itself.
 * Each function that writes a value returns NULL, or the reason why it cannot. */
#include "convert.h"
#include "values/moment.h"
#include "values/number.h"
#include "values/words.h"

static const char undecided[] =
    "the value can be read in two ways; --decimal-mark or --date-order settles it";

static void
write_escaped (GString *output, const char *text)
{
  static const char special[] = "\\\t\n\r";

  for (;; text++) {
    gsize run = strcspn (text, special);

    g_string_append_len (output, text, (gssize) run);
    text += run;
    if (*text == '\0')
      return;
    g_string_append_c (output, '\\');
    g_string_append_c (output, "\\tnr"[strchr (special, *text) - special]);
  }
}

static inline const char *
write_text (const Cell *cell, GString *output)
{
  if (!cell->plain) {
    write_escaped (output, cell->text);
  } else if (G_LIKELY (output->len + cell->length < output->allocated_len)) {
    /* g_string_append_len() is general enough to cost a tenth of an import. */
    memcpy (output->str + output->len, cell->text, cell->length + 1);
    output->len += cell->length;
  } else {
    g_string_append_len (output, cell->text, cell->length);
  }
  return NULL;
}

static inline gboolean
is_digits (const Cell *cell)
{
  const char *byte = cell->text + (*cell->text == '-' && cell->length > 1);

  while (*byte >= '0' && *byte <= '9')
    byte++;
  return *byte == '\0';
}

static const char *
write_number (Column *column, const Cell *cell, GString *output)
{
  gsize start = output->len;
  guint marks;
  Number number;

  if (is_digits (cell))
    return write_text (cell, output);
  if (!number_parse (&number, cell->text, cell->length))
    return column->conversion == CONVERT_DECIMAL && number_is_special (cell->text)
               ? write_text (cell, output)
               : "the value is not a number";
  marks = cell->kind == CELL_NUMBER ? MARK_POINT : column->marks & number.marks;
  if (marks == 0)
    return "the number has another decimal mark than the rest of the column";
  if (marks == MARK_ANY && number.ambiguous)
    return undecided;
  if (cell->kind != CELL_NUMBER)
    column->marks = marks;
  if (column->conversion == CONVERT_WHOLE)
    return number_write_whole (&number, marks, output) ? NULL : "the value is not a whole number";
  number_write (&number, marks, output);
  if (G_UNLIKELY (column->point != '.'))
    g_strdelimit (output->str + start, ".", column->point);
  return NULL;
}

static const char *
write_boolean (const Cell *cell, GString *output)
{
  Boolean boolean = words_parse_lenient_boolean (cell->text);

  g_string_append_c (output, boolean == BOOLEAN_TRUE ? 't' : 'f');
  return boolean == BOOLEAN_NONE ? "the value is neither true nor false" : NULL;
}

/* What begins with its year means the same to PostgreSQL under any setting, unlike `today`. */
static gboolean
is_safe_for_postgres (const Column *column, const Cell *cell)
{
  if (column->conversion == CONVERT_TIME)
    return strcmp (cell->text, "24:00:00") == 0;
  return g_strcmp0 (cell->text + (*cell->text == '-'), "infinity") == 0
         || (cell->length == 8 && is_digits (cell) && strchr ("12", *cell->text) != NULL)
         || (strspn (cell->text, G_CSET_DIGITS) >= 4 && g_str_has_suffix (cell->text, " BC"));
}

static const char *
write_moment (Column *column, const Cell *cell, GString *output)
{
  gboolean wants_date = column->conversion != CONVERT_TIME;
  guint orders;
  Moment moment;

  if (!moment_parse (&moment, cell->text, cell->length) || moment.has_date != wants_date)
    return is_safe_for_postgres (column, cell) ? write_text (cell, output)
           : wants_date                        ? "the value is not a date"
                                               : "the value is not a time of day";
  orders = column->orders & moment.orders;
  if (orders == 0)
    return "the date has its day and month in another order than the rest of the column";
  if (!moment.iso && wants_date && moment_is_ambiguous (&moment, orders))
    return undecided;
  if (column->conversion == CONVERT_DATE && !moment_is_midnight (&moment))
    return "the value has a time of day, which a column of dates would drop";
  if (column->conversion == CONVERT_TIMESTAMP && moment.offset_minutes != 0)
    return "the value has a time zone, which this column would drop";
  column->orders = orders;
  if (moment.iso)
    return write_text (cell, output);
  moment_write (&moment, orders, output);
  return NULL;
}

/* In a delimited file the text is the JSON. In JSON, a string is a string. */
static const char *
write_json (const Cell *cell, GString *output)
{
  g_autoptr (HwJson) string = cell->kind == CELL_STRING ? hw_json_new_string (cell->text) : NULL;
  g_autofree char *text = string != NULL ? hw_json_to_string (string, HW_JSON_COMPACT) : NULL;

  write_escaped (output, text ?: cell->text);
  return NULL;
}

static void
format_array (const HwJson *array, GString *literal)
{
  g_string_append_c (literal, '{');
  for (guint i = 0; i < hw_json_length (array); i++) {
    const HwJson *item = hw_json_at (array, i);
    g_autofree char *text = hw_json_to_string (item, HW_JSON_COMPACT);

    if (i > 0)
      g_string_append_c (literal, ',');
    if (hw_json_kind (item) == HW_JSON_ARRAY) {
      format_array (item, literal);
    } else if (hw_json_kind (item) == HW_JSON_NULL) {
      g_string_append (literal, "NULL");
    } else {
      g_autoptr (GString) element = g_string_new (hw_json_as_string (item) ?: text);

      g_string_replace (element, "\\", "\\\\", 0);
      g_string_replace (element, "\"", "\\\"", 0);
      g_string_append_printf (literal, "\"%s\"", element->str);
    }
  }
  g_string_append_c (literal, '}');
}

/* An array in JSON's notation, or in PostgreSQL's. */
static const char *
write_array (const Cell *cell, GString *output)
{
  g_autoptr (HwJson) array =
      *cell->text == '[' ? hw_json_parse (cell->text, cell->length, NULL) : NULL;
  g_autoptr (GString) literal = NULL;

  if (array == NULL)
    return write_text (cell, output);
  literal = g_string_new (NULL);
  format_array (array, literal);
  write_escaped (output, literal->str);
  return NULL;
}

static inline gboolean
is_null (const Column *column, const Cell *cell)
{
  if (column->conversion == CONVERT_TEXT
      || (column->conversion == CONVERT_JSON && cell->kind == CELL_STRING))
    return cell->length == 0 && cell->kind == CELL_BARE;
  return cell->length == 0 || (*cell->text > '9' && words_is_null (cell->text));
}

static inline const char *
write_value (Column *column, const Cell *cell, GString *output)
{
  switch (column->conversion) {
  case CONVERT_WHOLE:
  case CONVERT_DECIMAL:
    return write_number (column, cell, output);
  case CONVERT_BOOLEAN:
    return write_boolean (cell, output);
  case CONVERT_DATE:
  case CONVERT_TIME:
  case CONVERT_TIMESTAMP:
  case CONVERT_INSTANT:
    return write_moment (column, cell, output);
  case CONVERT_JSON:
    return write_json (cell, output);
  case CONVERT_ARRAY:
    return write_array (cell, output);
  default:
    return write_text (cell, output);
  }
}

/* @written is as COPY gets it. */
static const char *
find_loss (const Column *column, const char *written, gsize length, gboolean plain)
{
  g_autofree char *value = NULL, *reason = NULL;
  const char *loss;

  if (!plain && memchr (written, '\\', length) != NULL) {
    value = g_strcompress (written);
    written = value;
    length = strlen (value);
  }
  loss = hw_precision_find_loss (column->precision, written, length);
  if (G_LIKELY (loss == NULL))
    return NULL;
  reason = g_strdup_printf ("the value %s; --allow-rounding accepts that", loss);
  return g_intern_string (reason);
}

static inline const char *
write_exactly (const Plan *plan, Column *column, const Cell *cell, GString *output)
{
  gsize start = output->len;
  const char *reason = write_value (column, cell, output);

  if (reason != NULL || column->precision == NULL || plan->options->allow_rounding)
    return reason;
  return find_loss (column, output->str + start, output->len - start,
                    cell->plain && column->conversion != CONVERT_ARRAY);
}

static inline const char *
write_cell (const Plan *plan, Column *column, const Cell *cell, GString *output)
{
  char meant[G_ASCII_DTOSTR_BUF_SIZE];
  gsize start = output->len;
  const char *reason = cell_get_fault (cell);

  if (reason != NULL)
    return reason;
  if (is_null (column, cell)) {
    g_string_append_len (output, "\\N", 2);
    return NULL;
  }
  reason = write_exactly (plan, column, cell, output);
  /* A workbook's numbers are binary, and JSON's are as they were written. */
  if (G_LIKELY (reason == NULL) || cell->kind != CELL_NUMBER || plan->survey.heading->keyed
      || !number_remove_noise (cell->text, meant))
    return reason;
  return write_exactly (plan, column, &(Cell){ meant, (guint32) strlen (meant), CELL_NUMBER, TRUE },
                        g_string_truncate (output, start));
}

static const char *
name_source (const Plan *plan, int source)
{
  const Column *column = plan_find_source (plan, source);
  const GPtrArray *names = plan->survey.heading->names;

  if (column != NULL)
    return column->name;
  return source >= 0 && (guint) source < names->len ? names->pdata[source] : NULL;
}

static void
write_row_number (guint64 number, GString *output)
{
  char digits[24], *first = digits + sizeof digits;

  *--first = '\t';
  do {
    *--first = (char) ('0' + number % 10);
    number /= 10;
  } while (number > 0);
  g_string_append_len (output, first, digits + sizeof digits - first);
}

static Rejection
write_row (const Converter *converter, const Record *record, GString *output)
{
  const Plan *plan = converter->plan;

  if (record->fault != NULL)
    return (Rejection){ name_source (plan, record->fault_cell), record->fault };
  for (guint i = 0; i < plan->vacant->len; i++)
    if (record->cells[g_array_index (plan->vacant, guint, i)].length > 0)
      return (Rejection){ name_source (plan, (int) g_array_index (plan->vacant, guint, i)),
                          "the value is in a column that has no header" };
  if (plan->numbering != NULL)
    write_row_number (converter->count, output);
  for (guint i = 0; i < plan->columns->len; i++) {
    Column *column = plan_get (plan, i);
    /* A row of JSON has no cell for a key that only later rows have. */
    const char *reason = write_cell (
        plan, column, column->source < record->count ? &record->cells[column->source] : &empty_cell,
        output);

    if (reason != NULL)
      return (Rejection){ column->name, reason };
    g_string_append_c (output, i + 1 < plan->columns->len ? '\t' : '\n');
  }
  return (Rejection){ NULL, NULL };
}

gboolean
converter_open (Converter *converter, Plan *plan, GError **error)
{
  *converter =
      (Converter){ .plan = plan, .rows = rows_open (plan->survey.input, plan->expected, error) };
  return converter->rows != NULL;
}

void
converter_clear (Converter *converter)
{
  rows_free (converter->rows);
}

gboolean
converter_next (Converter *converter, GString *output, GError **error)
{
  const Record *record = rows_next (converter->rows, error);
  gsize start = output->len;

  if (record == NULL)
    return FALSE;
  converter->count++;
  converter->line = record->line;
  converter->rejection = write_row (converter, record, output);
  if (G_UNLIKELY (converter->rejection.reason == undecided) && !converter->plan->survey.complete) {
    if (!plan_settle_by_whole_file (converter->plan, error))
      return FALSE;
    converter->rejection = write_row (converter, record, g_string_truncate (output, start));
  }
  if (converter->rejection.reason != NULL)
    g_string_truncate (output, start);
  return TRUE;
}

const char *
converter_get_hint (const char *reason)
{
  if (g_regex_match_simple (" --[a-z]", reason, 0, 0))
    return "Repeat the import with that option, if it does what you want.";
  return "Mend the file, and import it again.";
}
