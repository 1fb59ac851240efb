/* JSON to text that PostgreSQL can bind.
 *
 * PostgreSQL refuses most bad values itself. The checks here are for those it would accept with
 * another meaning: 01/02/2031 by its DateStyle, an offset it drops, a time it cuts off a date. */
#include "internal.h"

#define MAX_DIMENSIONS 6

/* Takes the text that fits @pattern, in which 9 stands for a digit. */
static gboolean
take_pattern (const char **text, const char *pattern)
{
  gsize i = 0;

  for (; pattern[i] != '\0'; i++)
    if (pattern[i] == '9' ? !g_ascii_isdigit ((*text)[i]) : (*text)[i] != pattern[i])
      return FALSE;
  *text += i;
  return TRUE;
}

typedef struct {
  gboolean valid, has_time, has_offset;
} Moment;

static Moment
read_moment (const char *text)
{
  Moment moment = { 0 };
  gsize year_digits = strspn (text, "0123456789");

  text += year_digits;
  if (year_digits < 4 || !take_pattern (&text, "-99-99"))
    return moment;
  if (take_pattern (&text, "T99:99") || take_pattern (&text, " 99:99")) {
    moment.has_time = TRUE;
    if (take_pattern (&text, ":99") && take_pattern (&text, ".9"))
      text += strspn (text, "0123456789");
    if (take_pattern (&text, "+99") || take_pattern (&text, "-99")) {
      moment.has_offset = TRUE;
      text += strspn (text, ":0123456789");
    } else {
      moment.has_offset = take_pattern (&text, "Z");
    }
  }
  moment.valid = *text == '\0' || strcmp (text, " BC") == 0;
  return moment;
}

static const char *
check_moment (HwForm form, const char *text, HwValuePurpose purpose)
{
  Moment moment = read_moment (text);

  if (g_ascii_strcasecmp (text + (*text == '-'), "infinity") == 0)
    return NULL;
  if (form == HW_FORM_DATE)
    return moment.valid && !moment.has_time ? NULL : "a date such as 2031-03-09";
  if (form == HW_FORM_TIMESTAMP)
    return moment.valid && !moment.has_offset
               ? NULL
               : "a timestamp without an offset, such as 2031-03-09T02:30:00";
  if (moment.valid && (moment.has_offset || (purpose == HW_VALUE_TO_COMPARE && !moment.has_time)))
    return NULL;
  return "a timestamp with an offset, such as 2031-03-09T02:30:00Z";
}

gboolean
hw_value_is_bare_date (const char *text)
{
  Moment moment = read_moment (text);

  return moment.valid && !moment.has_time;
}

/* Returns what follows a time of day, or NULL if @text begins with something else. */
static const char *
skip_time (const char *text)
{
  text += *text == 'T';
  if (!g_ascii_isdigit (*text) || take_pattern (&text, "9999-99-"))
    return NULL;
  text += strspn (text, "0123456789:.");
  text += strspn (text, " ");
  if (g_ascii_strncasecmp (text, "am", 2) == 0 || g_ascii_strncasecmp (text, "pm", 2) == 0)
    text += 2;
  return text;
}

/* Inside a literal, a moment may name its zone in any way or leave it to the database. */
static const char *
check_inner_moment (HwInput input, const char *text)
{
  g_autofree char *bare = g_strstrip (g_strdup (text));
  const char *after_year = bare + strspn (bare, "0123456789");

  if (input == HW_INPUT_DATE)
    return check_moment (HW_FORM_DATE, bare, HW_VALUE_TO_STORE);
  if (input == HW_INPUT_TIMESTAMP)
    return check_moment (HW_FORM_TIMESTAMP, bare, HW_VALUE_TO_STORE);
  if (after_year - bare >= 4 && take_pattern (&after_year, "-99-99"))
    return NULL;
  return check_moment (HW_FORM_TIMESTAMP_WITH_ZONE, bare, HW_VALUE_TO_STORE);
}

const char *
hw_scalar_check_meaning (const HwPrecision *precision, const char *text)
{
  text += strspn (text, " ");
  switch (precision->input) {
  case HW_INPUT_DATE:
  case HW_INPUT_TIMESTAMP:
  case HW_INPUT_TIMESTAMP_WITH_ZONE:
    return check_inner_moment (precision->input, text);
  case HW_INPUT_TIME:
    return g_strcmp0 (skip_time (text), "") == 0
               ? NULL
               : "a time without a date or an offset, such as 02:30:00";
  case HW_INPUT_TIME_WITH_ZONE:
    return skip_time (text) != NULL ? NULL : "a time without a date, such as 02:30:00+01:00";
  case HW_INPUT_INTERVAL:
    return hw_interval_lacks_unit (precision->modifier, text)
               ? "a unit after each number, as in 5 days"
               : NULL;
  case HW_INPUT_MONEY:
    if (!hw_money_is_misgrouped (&precision->money, text))
      return NULL;
    return precision->money.point == '.' ? "an amount with a decimal point, such as 1.50"
                                         : "an amount with a decimal comma, such as 1,50";
  case HW_INPUT_UNSIGNED:
    return *text == '-' ? "a number that is not negative" : NULL;
  default:
    return NULL;
  }
}

static gboolean
is_hex_bytes (const char *text)
{
  return g_str_has_prefix (text, "\\x") && strlen (text) % 2 == 0
         && text[2 + strspn (text + 2, "0123456789abcdefABCDEF")] == '\0';
}

static const char *
check_string (HwForm form, const char *text, HwValuePurpose purpose)
{
  switch (form) {
  case HW_FORM_BOOLEAN:
    return purpose == HW_VALUE_TO_STORE
                   && (strcmp (text, "true") == 0 || strcmp (text, "false") == 0)
               ? NULL
               : "true or false";
  case HW_FORM_INTEGER:
    return purpose == HW_VALUE_TO_STORE ? NULL : "a number";
  case HW_FORM_FLOAT:
    return purpose == HW_VALUE_TO_STORE || strcmp (text, "NaN") == 0
                   || g_str_has_suffix (text, "Infinity")
               ? NULL
               : "a number";
  case HW_FORM_BYTES:
    return is_hex_bytes (text) ? NULL : "\\x followed by pairs of hex digits";
  case HW_FORM_DATE:
  case HW_FORM_TIMESTAMP:
  case HW_FORM_TIMESTAMP_WITH_ZONE:
    return check_moment (form, text, purpose);
  default:
    return NULL;
  }
}

static const char *
check_other_kind (HwForm form, HwJsonKind kind, HwValuePurpose purpose)
{
  switch (form) {
  case HW_FORM_BOOLEAN:
    return kind == HW_JSON_BOOLEAN ? NULL : "true or false";
  case HW_FORM_INTEGER:
  case HW_FORM_FLOAT:
  case HW_FORM_DECIMAL:
    return kind == HW_JSON_NUMBER ? NULL : "a number";
  case HW_FORM_VECTOR:
    return kind == HW_JSON_ARRAY ? NULL : "an array of numbers";
  case HW_FORM_TEXT:
    return kind == HW_JSON_NUMBER && purpose == HW_VALUE_TO_STORE ? NULL : "a string";
  default:
    return "a string";
  }
}

static const char *
get_marked (const HwJson *value, const char *mark)
{
  return hw_json_length (value) == 1 ? hw_json_get_string (value, mark) : NULL;
}

static void
write_number (const HwType *type, const HwJson *number, GString *output)
{
  gint64 whole = hw_json_as_integer (number, G_MININT64);
  gsize start = output->len;

  if (type->form == HW_FORM_INTEGER && whole != G_MININT64
      && hw_number_fits_scale (hw_json_as_digits (number), 0))
    g_string_append (output, HW_DIGITS (whole)); /* 5.0 */
  else
    hw_json_write (number, HW_JSON_COMPACT, output);
  if (type->input == HW_INPUT_MONEY)
    g_strdelimit (output->str + start, ".", type->money.point);
}

static const char *
encode_scalar (const HwType *type, const HwJson *value, HwValuePurpose purpose, GString *output)
{
  HwForm form = type->form;
  const char *string = hw_json_as_string (value);
  const char *rule = NULL;

  if (get_marked (value, HW_TRUNCATED_MARK) != NULL)
    return "a whole value, not one that was shortened for reading; leave the column out to keep it";
  if (hw_value_is_masked_mark (value))
    return "a real value, not the mark of a masked one; leave the column out to keep it";
  if (form == HW_FORM_JSON)
    string = get_marked (value, HW_JSON_MARK);
  else if (string != NULL)
    rule = check_string (form, string, purpose);
  else
    rule = check_other_kind (form, hw_json_kind (value), purpose);

  if (string != NULL)
    g_string_append (output, string);
  else if (hw_json_kind (value) == HW_JSON_NUMBER)
    write_number (type, value, output);
  else
    hw_json_write (value, HW_JSON_COMPACT, output);
  return rule;
}

static const char *
encode_dimension (const HwType *type, const HwJson *array, HwValuePurpose purpose, guint dimensions,
                  GString *output)
{
  g_autoptr (GString) element = g_string_new (NULL);
  const char *rule = NULL;

  if (dimensions > MAX_DIMENSIONS)
    return "an array of at most 6 dimensions";
  g_string_append_c (output, '{');
  for (guint i = 0; rule == NULL && i < hw_json_length (array); i++) {
    const HwJson *item = hw_json_at (array, i);

    if (i > 0)
      g_string_append_c (output, ',');
    if (hw_json_kind (item) == HW_JSON_NULL) {
      g_string_append (output, "NULL");
    } else if (hw_json_kind (item) == HW_JSON_ARRAY && type->form != HW_FORM_VECTOR) {
      rule = encode_dimension (type, item, purpose, dimensions + 1, output);
    } else {
      rule = encode_scalar (type, item, purpose, g_string_truncate (element, 0));
      g_string_append_c (output, '"');
      for (const char *byte = element->str; *byte != '\0'; byte++) {
        if (*byte == '"' || *byte == '\\')
          g_string_append_c (output, '\\');
        g_string_append_c (output, *byte);
      }
      g_string_append_c (output, '"');
    }
  }
  g_string_append_c (output, '}');
  return rule;
}

const char *
hw_value_encode (const HwType *type, const HwJson *value, HwValuePurpose purpose, char **text)
{
  static const HwType literal = { .form = HW_FORM_TEXT };
  g_autoptr (GString) output = g_string_new (NULL);
  const char *rule;

  *text = NULL;
  if (hw_json_kind (value) == HW_JSON_NULL)
    return NULL;
  if (!type->array)
    rule = encode_scalar (type, value, purpose, output);
  else if (hw_json_kind (value) == HW_JSON_ARRAY)
    rule = encode_dimension (type, value, purpose, 1, output);
  else if (hw_json_kind (value) == HW_JSON_STRING || get_marked (value, HW_TRUNCATED_MARK) != NULL
           || hw_value_is_masked_mark (value))
    rule = encode_scalar (&literal, value, purpose, output); /* PostgreSQL's own */
  else
    rule = "an array";
  if (rule == NULL)
    *text = g_string_free (g_steal_pointer (&output), FALSE);
  return rule;
}

gboolean
hw_value_from_json (const HwColumn *column, const HwJson *value, HwValuePurpose purpose,
                    char **text, GError **error)
{
  const char *rule = hw_value_encode (&column->type, value, purpose, text);

  if (*text != NULL)
    rule = hw_precision_walk (&column->precision, *text, hw_scalar_check_meaning);
  if (rule == NULL)
    return TRUE;
  g_clear_pointer (text, g_free);
  hw_fail (error, HW_CODE_VALUE, "Send the value in the form in which reads return it.",
           "column \"%s\" (%s) takes %s", column->name, column->type_sql, rule);
  hw_error_set_detail (error, "column", hw_json_new_string (column->name));
  return FALSE;
}
