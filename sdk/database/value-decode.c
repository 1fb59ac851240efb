/* PostgreSQL's text to JSON. value.h has the forms; session.c fixes the settings they rely on. */
#include "internal.h"
#include "private/json-private.h"

#include <math.h>

/* Writing a cell back nests it one level deeper, in the form {arguments: {row: {cell}}}. */
#define JSON_CELL_DEPTH (HW_CELL_DEPTH + 1)
/* Every decimal of so few digits survives a double. */
#define SAFE_DIGITS 15

static void
write_quoted (GString *output, const char *text, gsize length)
{
  g_string_append_c (output, '"');
  hw_string_append (output, text, length);
  g_string_append_c (output, '"');
}

/* "2031-03-09 02:30:00+01" becomes "2031-03-09T02:30:00+01:00". Infinities and " BC" stay. */
static void
write_timestamp (GString *output, const char *text, gsize length, gboolean zoned)
{
  const char *space = memchr (text, ' ', length);
  gsize start = output->len + 1;
  gsize end = length - (length > 3 && text[length - 1] == 'C' ? 3 : 0);

  /* A caller's SQL can change DateStyle, and give its time zone any name. */
  if (strspn (text, "0123456789-:.+ BC") < length) {
    hw_json_write_string (output, text, length);
    return;
  }
  write_quoted (output, text, length);
  if (space == NULL)
    return;
  output->str[start + (gsize) (space - text)] = 'T';
  if (zoned && (text[end - 3] == '+' || text[end - 3] == '-'))
    g_string_insert (output, (gssize) (start + end), ":00");
}

static char *
dup_significant_digits (const char *number)
{
  GString *digits = g_string_new (NULL);

  for (; *number != '\0' && g_ascii_tolower (*number) != 'e'; number++)
    if (g_ascii_isdigit (*number) && (*number != '0' || digits->len > 0))
      g_string_append_c (digits, *number);
  while (digits->len > 0 && digits->str[digits->len - 1] == '0')
    g_string_truncate (digits, digits->len - 1);
  return g_string_free (digits, FALSE);
}

static gboolean
survives_a_double (const char *number)
{
  g_autoptr (HwJson) nearest = NULL;
  g_autofree char *before = NULL, *after = NULL;
  double value;

  if (strlen (number) <= SAFE_DIGITS && strpbrk (number, "eE") == NULL)
    return TRUE;
  value = g_ascii_strtod (number, NULL);
  if (fabs (value) >= 0x1p53 && strpbrk (number, ".eE") == NULL)
    return FALSE;
  nearest = hw_json_new_double (value);
  if (hw_json_as_digits (nearest) == NULL)
    return FALSE;
  before = dup_significant_digits (number);
  after = dup_significant_digits (hw_json_as_digits (nearest));
  return strcmp (before, after) == 0;
}

static gboolean
numbers_survive (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_NUMBER)
    return survives_a_double (hw_json_as_digits (value));
  for (guint i = 0; i < hw_json_length (value); i++)
    if (!numbers_survive (hw_json_at (value, i)))
      return FALSE;
  return TRUE;
}

gboolean
hw_value_is_masked_mark (const HwJson *value)
{
  return hw_json_length (value) == 1 && hw_json_get_boolean (value, HW_MASKED_MARK);
}

/* Whether writing the bare value back would store something else: null would be SQL NULL, a mark
 * would be unwrapped, and an array inside an array would be one more dimension. */
static gboolean
is_ambiguous (const HwJson *value, guint dimensions)
{
  if (hw_json_kind (value) == HW_JSON_ARRAY)
    return dimensions > 0;
  return hw_json_kind (value) == HW_JSON_NULL || hw_value_is_masked_mark (value)
         || (hw_json_length (value) == 1
             && (hw_json_get (value, HW_JSON_MARK) != NULL
                 || hw_json_get (value, HW_TRUNCATED_MARK) != NULL));
}

static void
write_json (GString *output, const char *text, gsize length, guint dimensions)
{
  g_autoptr (HwJson) value = hw_json_parse (text, (gssize) length, NULL);

  if (!is_ambiguous (value, dimensions)
      && hw_json_check_shape (value, JSON_CELL_DEPTH + dimensions, NULL)
      && numbers_survive (value)) {
    hw_json_write (value, HW_JSON_COMPACT, output);
    return;
  }
  g_string_append (output, "{\"" HW_JSON_MARK "\":");
  hw_json_write_string (output, text, length);
  g_string_append_c (output, '}');
}

static gsize
count_commas (const char *text, gsize length)
{
  gsize commas = 0;

  for (gsize i = 0; i < length; i++)
    commas += text[i] == ',';
  return commas;
}

static void
write_scalar (GString *output, HwForm form, const char *text, gsize length, guint dimensions)
{
  switch (form) {
  case HW_FORM_BOOLEAN:
    g_string_append (output, *text == 't' ? "true" : "false");
    break;
  case HW_FORM_INTEGER:
  case HW_FORM_FLOAT:
    /* NaN and the infinities end in a letter. */
    if (g_ascii_isdigit (text[length - 1]))
      hw_string_append (output, text, length);
    else
      write_quoted (output, text, length);
    break;
  case HW_FORM_DECIMAL:
  case HW_FORM_DATE:
    write_quoted (output, text, length);
    break;
  case HW_FORM_TIMESTAMP:
  case HW_FORM_TIMESTAMP_WITH_ZONE:
    write_timestamp (output, text, length, form == HW_FORM_TIMESTAMP_WITH_ZONE);
    break;
  case HW_FORM_JSON:
    write_json (output, text, length, dimensions);
    break;
  case HW_FORM_VECTOR:
    if (*text == '[' && dimensions == 0 && count_commas (text, length) < HW_MAX_ITEMS)
      hw_string_append (output, text, length);
    else
      hw_json_write_string (output, text, length);
    break;
  default:
    hw_json_write_string (output, text, length);
  }
}

/* Reads one element of an array's text into @element, and returns what follows it. */
static const char *
read_element (const char *text, GString *element)
{
  gboolean quoted = *text == '"';

  g_string_truncate (element, 0);
  for (text += quoted; *text != '\0' && (quoted ? *text != '"' : *text != ',' && *text != '}');
       text++) {
    if (*text == '\\' && text[1] != '\0')
      text++;
    g_string_append_c (element, *text);
  }
  return *text == '"' ? text + 1 : text;
}

/* Returns what follows the closing brace, or NULL if this cannot be a JSON array. */
static const char *
write_dimension (GString *output, HwForm form, const char *text, guint dimensions)
{
  g_autoptr (GString) element = g_string_new (NULL);

  if (*text++ != '{')
    return NULL;
  g_string_append_c (output, '[');
  for (guint count = 0; *text != '}'; count++) {
    if (count == HW_MAX_ITEMS || *text == '\0' || (count > 0 && *text++ != ','))
      return NULL;
    if (count > 0)
      g_string_append_c (output, ',');
    if (*text == '{') {
      text = write_dimension (output, form, text, dimensions + 1);
      if (text == NULL)
        return NULL;
    } else if (g_str_has_prefix (text, "NULL,") || g_str_has_prefix (text, "NULL}")) {
      g_string_append (output, "null");
      text += strlen ("NULL");
    } else {
      text = read_element (text, element);
      write_scalar (output, form, element->str, element->len, dimensions);
    }
  }
  g_string_append_c (output, ']');
  return text + 1;
}

void
hw_value_write (GString *output, const HwType *type, const char *text, gsize length)
{
  gsize start = output->len;

  if (type->masked) {
    g_string_append (output, HW_MASKED_TEXT);
  } else if (text == NULL) {
    g_string_append (output, "null");
  } else if (!type->array) {
    write_scalar (output, type->form, text, length, 0);
  } else if (write_dimension (output, type->form, text, 1) == NULL) {
    /* Too many items, or bounds that do not start at 1: the literal keeps everything. */
    g_string_truncate (output, start);
    hw_json_write_string (output, text, length);
  }
}

HwJson *
hw_value_decode (const HwType *type, const char *text)
{
  g_autoptr (GString) output = g_string_new (NULL);
  HwJson *value;

  hw_value_write (output, type, text, text != NULL ? strlen (text) : 0);
  value = hw_json_parse (output->str, (gssize) output->len, NULL);
  return value != NULL ? value : hw_json_new_string (text);
}

HwJson *
hw_value_to_json (const HwColumn *column, const char *text)
{
  return hw_value_decode (&column->type, text);
}
