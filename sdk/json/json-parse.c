/* The strict JSON reader. json.c says why it is ours. */
#include "private/json-private.h"

#include <howdah/error.h>

/* Far beyond the contract's bounds, so that breaking those gets the contract's error, yet small
 * enough to keep the stack and the heap safe. 1 MiB holds at most 524,288 values. */
#define MAX_NESTING 128
#define MAX_VALUES 600000
#define FEW_MEMBERS 12

typedef struct {
  const char *next;
  const char *end;
  guint values;
  const char *problem;
} Reader;

static HwJson *read_value (Reader *reader, guint depth);

static gpointer
refuse (Reader *reader, const char *problem)
{
  reader->problem = problem;
  return NULL;
}

static char
peek (const Reader *reader)
{
  return (char) (reader->next < reader->end ? *reader->next : 0);
}

static gboolean
take (Reader *reader, char expected)
{
  if (peek (reader) != expected)
    return FALSE;
  reader->next++;
  return TRUE;
}

static void
skip_space (Reader *reader)
{
  while (take (reader, ' ') || take (reader, '\n') || take (reader, '\r') || take (reader, '\t'))
    continue;
}

static gboolean
take_digits (Reader *reader)
{
  const char *start = reader->next;

  while (g_ascii_isdigit (peek (reader)))
    reader->next++;
  return reader->next > start;
}

static HwJson *
read_number (Reader *reader)
{
  const char *start = reader->next;

  take (reader, '-');
  if (!take (reader, '0') && !take_digits (reader))
    return refuse (reader, "a value is expected");
  if (take (reader, '.') && !take_digits (reader))
    return refuse (reader, "a digit must follow the decimal point");
  if (take (reader, 'e') || take (reader, 'E')) {
    if (!take (reader, '+'))
      take (reader, '-');
    if (!take_digits (reader))
      return refuse (reader, "an exponent needs digits");
  }
  return hw_json_new_scalar (HW_JSON_NUMBER, start, (gsize) (reader->next - start));
}

static HwJson *
read_word (Reader *reader, HwJsonKind kind, const char *word)
{
  gsize length = strlen (word);

  if ((gsize) (reader->end - reader->next) < length || memcmp (reader->next, word, length) != 0)
    return refuse (reader, "a value is expected");
  reader->next += length;
  return hw_json_new_scalar (kind, word, length);
}

static gboolean
read_code_unit (Reader *reader, gunichar *unit)
{
  *unit = 0;
  for (int i = 0; i < 4; i++, reader->next++) {
    if (!g_ascii_isxdigit (peek (reader)))
      return FALSE;
    *unit = *unit << 4 | (gunichar) g_ascii_xdigit_value (*reader->next);
  }
  return TRUE;
}

/* Reads what follows a backslash, and returns the end of what it wrote to @output. */
static char *
read_escape (Reader *reader, char *output)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr (letters, peek (reader), sizeof letters - 1);
  gunichar character, low;

  if (letter != NULL) {
    reader->next++;
    *output = meanings[letter - letters];
    return output + 1;
  }
  if (!take (reader, 'u') || !read_code_unit (reader, &character))
    return refuse (reader, "a string has an unknown escape");
  if (character == 0)
    return g_stpcpy (output, HW_JSON_NUL);
  if (character >= 0xD800 && character <= 0xDFFF) {
    if (character > 0xDBFF || !take (reader, '\\') || !take (reader, 'u')
        || !read_code_unit (reader, &low) || low < 0xDC00 || low > 0xDFFF)
      return refuse (reader, "a string has half of a surrogate pair");
    character = 0x10000 + ((character - 0xD800) << 10) + (low - 0xDC00);
  }
  return output + g_unichar_to_utf8 (character, output);
}

static HwJson *
read_string (Reader *reader)
{
  g_autoptr (HwJson) string = NULL;
  const char *close = ++reader->next;
  gboolean escaped = FALSE;
  guchar all_bits = 0;
  char *output;

  for (; close < reader->end && *close != '"'; close++) {
    if ((guchar) *close < 0x20) {
      reader->next = close;
      return refuse (reader, "a string has a control character that is not escaped");
    }
    if (*close == '\\' && close + 1 < reader->end) {
      escaped = TRUE;
      close++;
    }
    all_bits |= (guchar) *close;
  }
  if (close == reader->end)
    return refuse (reader, "a string is not closed");
  if (all_bits >= 0x80 && !g_utf8_validate_len (reader->next, (gsize) (close - reader->next), NULL))
    return refuse (reader, "a string is not valid UTF-8");

  /* No escape grows when it is read, so the copy has room for the result. */
  string = hw_json_new_scalar (HW_JSON_STRING, reader->next, (gsize) (close - reader->next));
  if (escaped) {
    for (output = string->text; output != NULL && reader->next < close;)
      if (take (reader, '\\'))
        output = read_escape (reader, output);
      else
        *output++ = *reader->next++;
    if (output == NULL)
      return NULL;
    *output = '\0';
    string->length = (guint32) (output - string->text);
  }
  reader->next = close + 1;
  return g_steal_pointer (&string);
}

static gboolean
has_duplicate_key (const HwJson *object)
{
  g_autofree HwJsonMember *sorted = NULL;

  if (object->length <= FEW_MEMBERS) {
    for (guint i = 1; i < object->length; i++)
      if (hw_json_get (object, object->members[i].key) != object->members[i].value)
        return TRUE;
    return FALSE;
  }
  sorted = hw_json_sort_members (object);
  for (guint i = 1; i < object->length; i++)
    if (strcmp (sorted[i - 1].key, sorted[i].key) == 0)
      return TRUE;
  return FALSE;
}

static char *
read_key (Reader *reader)
{
  g_autoptr (HwJson) key = NULL;

  skip_space (reader);
  if (peek (reader) != '"')
    return refuse (reader, "a key in double quotes is expected");
  key = read_string (reader);
  if (key == NULL)
    return NULL;
  skip_space (reader);
  if (!take (reader, ':'))
    return refuse (reader, "a colon is expected");
  return g_strndup (key->text, key->length);
}

static HwJson *
read_container (Reader *reader, HwJsonKind kind, guint depth)
{
  g_autoptr (HwJson) container = hw_json_new_scalar (kind, "", 0);
  char closer = kind == HW_JSON_OBJECT ? '}' : ']';

  if (depth >= MAX_NESTING)
    return refuse (reader, "the nesting is deeper than " G_STRINGIFY (MAX_NESTING) " levels");
  reader->next++;
  skip_space (reader);
  if (take (reader, closer))
    return g_steal_pointer (&container);

  do {
    g_autofree char *key = NULL;
    HwJson *value;

    if (kind == HW_JSON_OBJECT) {
      key = read_key (reader);
      if (key == NULL)
        return NULL;
    }
    value = read_value (reader, depth + 1);
    if (value == NULL)
      return NULL;
    hw_json_push (container, g_steal_pointer (&key), value);
    skip_space (reader);
  } while (take (reader, ','));

  if (!take (reader, closer))
    return refuse (reader, "a comma or a closing bracket is expected");
  if (kind == HW_JSON_OBJECT && has_duplicate_key (container))
    return refuse (reader, "an object has the same key twice");
  return g_steal_pointer (&container);
}

static HwJson *
read_value (Reader *reader, guint depth)
{
  if (++reader->values > MAX_VALUES)
    return refuse (reader, "there are more than " G_STRINGIFY (MAX_VALUES) " values");
  skip_space (reader);
  switch (peek (reader)) {
  case '{':
    return read_container (reader, HW_JSON_OBJECT, depth);
  case '[':
    return read_container (reader, HW_JSON_ARRAY, depth);
  case '"':
    return read_string (reader);
  case 't':
    return read_word (reader, HW_JSON_BOOLEAN, "true");
  case 'f':
    return read_word (reader, HW_JSON_BOOLEAN, "false");
  case 'n':
    return read_word (reader, HW_JSON_NULL, "null");
  default:
    return read_number (reader);
  }
}

HwJson *
hw_json_parse (const char *text, gssize length, GError **error)
{
  Reader reader = { .next = text, .end = text + (length < 0 ? strlen (text) : (gsize) length) };
  g_autoptr (HwJson) document = read_value (&reader, 0);

  if (document != NULL) {
    skip_space (&reader);
    if (reader.next == reader.end)
      return g_steal_pointer (&document);
    reader.problem = "text follows the document";
  }
  hw_fail (error, HW_CODE_VALIDATION, "Send one strict JSON document in UTF-8.",
           "invalid JSON at byte %" G_GSIZE_FORMAT ": %s", (gsize) (reader.next - text),
           reader.problem);
  hw_error_set_variant (error, "argument_format");
  return NULL;
}
