/* The JSON writer. Its output depends on no locale. */
#include "private/json-private.h"

#define NUL_LEAD 0xC0
#define LONGEST_ESCAPE 6
#define BLOCK 1024

/* The letter after the backslash, or 0 for a byte that stands for itself. */
static const char escapes[256] = {
  [0x00 ... 0x07] = 'u', ['\b'] = 'b',  ['\t'] = 't',     ['\n'] = 'n',
  ['\v'] = 'u',          ['\f'] = 'f',  ['\r'] = 'r',     [0x0E ... 0x1F] = 'u',
  ['"'] = '"',           ['\\'] = '\\', [NUL_LEAD] = 'u',
};

#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

/* Not zero if any byte is below @limit. */
static guint64
has_below (guint64 word, guchar limit)
{
  return (word - EACH_BYTE (limit)) & ~word & EACH_BYTE (0x80);
}

/* Writes eight bytes and returns the new end, or NULL if one of them is a control character. A
 * result's text is itself JSON, with a quote every few bytes, so quotes take no branch. */
static char *
escape_word (char *out, const guchar *next)
{
  guint64 word;

  memcpy (&word, next, sizeof word);
  if (has_below (word, ' ') | has_below (word ^ EACH_BYTE (NUL_LEAD), 1))
    return NULL;
  if (!(has_below (word ^ EACH_BYTE ('"'), 1) | has_below (word ^ EACH_BYTE ('\\'), 1))) {
    memcpy (out, &word, sizeof word);
    return out + sizeof word;
  }
#pragma GCC unroll 8
  for (gsize i = 0; i < sizeof word; i++) {
    guchar byte = next[i];

    *out = '\\';
    out += escapes[byte] != 0;
    *out++ = (char) byte;
  }
  return out;
}

/* Returns the end of what it wrote. */
static char *
escape_block (char *out, const guchar **position, const guchar *end)
{
  const guchar *next = *position;

  while (next < end) {
    char *after = end - next >= 8 ? escape_word (out, next) : NULL;

    if (after != NULL) {
      out = after;
      next += 8;
      continue;
    }
    if (escapes[*next] == 0) {
      *out++ = (char) *next++;
      continue;
    }
    *out++ = '\\';
    *out++ = escapes[*next];
    if (G_UNLIKELY (out[-1] == 'u')) {
      out += g_snprintf (out, 5, "%04x", *next == NUL_LEAD ? 0 : *next);
      next += *next == NUL_LEAD;
    }
    next++;
  }
  *position = next;
  return out;
}

/* Every byte of every result passes through here, some twice, so it writes straight into room
 * that it reserved a block at a time. */
void
hw_json_write_string (GString *output, const char *text, gsize length)
{
  const guchar *next = (const guchar *) text, *end = next + length;

  g_string_append_c (output, '"');
  while (next < end) {
    gsize count = MIN (end - next, BLOCK), used = output->len;

    if (used + LONGEST_ESCAPE * count >= output->allocated_len)
      g_string_set_size (output, used + LONGEST_ESCAPE * count);
    output->len = (gsize) (escape_block (output->str + used, &next, next + count) - output->str);
  }
  g_string_append_c (output, '"');
}

static void
break_line (GString *output, HwJsonStyle style, guint depth)
{
  if (style == HW_JSON_PRETTY)
    g_string_append_printf (output, "\n%*s", (int) (2 * depth), "");
}

static void write_value (const HwJson *value, HwJsonStyle style, guint depth, GString *output);

static void
write_container (const HwJson *container, HwJsonStyle style, guint depth, GString *output)
{
  gboolean object = container->kind == HW_JSON_OBJECT;
  guint length = hw_json_length (container);
  g_autofree HwJsonMember *sorted =
      object && style == HW_JSON_CANONICAL ? hw_json_sort_members (container) : NULL;
  const HwJsonMember *members = sorted != NULL ? sorted : container->members;

  g_string_append_c (output, object ? '{' : '[');
  for (guint i = 0; i < length; i++) {
    if (i > 0)
      g_string_append_c (output, ',');
    break_line (output, style, depth + 1);
    if (object) {
      hw_json_write_string (output, members[i].key, strlen (members[i].key));
      g_string_append_c (output, ':');
      if (style == HW_JSON_PRETTY)
        g_string_append_c (output, ' ');
    }
    write_value (members[i].value, style, depth + 1, output);
  }
  if (length > 0)
    break_line (output, style, depth);
  g_string_append_c (output, object ? '}' : ']');
}

static void
write_value (const HwJson *value, HwJsonStyle style, guint depth, GString *output)
{
  if (value == NULL)
    g_string_append (output, "null");
  else if (value->kind == HW_JSON_STRING)
    hw_json_write_string (output, value->text, value->length);
  else if (value->kind < HW_JSON_ARRAY || (value->rendered_depth > 0 && style == HW_JSON_COMPACT))
    g_string_append_len (output, value->text, value->length);
  else
    write_container (value, style, depth, output);
}

void
hw_json_write (const HwJson *value, HwJsonStyle style, GString *output)
{
  write_value (value, style, 0, output);
}

char *
hw_json_to_string (const HwJson *value, HwJsonStyle style)
{
  GString *output = g_string_new (NULL);

  hw_json_write (value, style, output);
  return g_string_free (output, FALSE);
}

static gboolean
shows_as_itself (gunichar character)
{
  GUnicodeType type = g_unichar_type (character);

  return g_unichar_isprint (character) && type != G_UNICODE_LINE_SEPARATOR
         && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void
hw_append_visible (GString *output, const char *text, gboolean keep_lines)
{
  for (const char *next = text; *next != '\0'; next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next);

    if (shows_as_itself (character) || (keep_lines && character == '\n'))
      g_string_append_unichar (output, character);
    else
      g_string_append_printf (output, "\\u{%x}", character);
  }
}

char *
hw_json_to_visible_text (const HwJson *value, HwJsonStyle style)
{
  g_autofree char *json = hw_json_to_string (value, style);
  GString *text = g_string_new (NULL);

  hw_append_visible (text, json, TRUE);
  return g_string_free (text, FALSE);
}

gsize
hw_json_measure (const HwJson *value, gboolean ascii)
{
  g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);
  gsize size = 0;

  if (!ascii)
    return strlen (text);
  for (const guchar *byte = (const guchar *) text; *byte != '\0'; byte++)
    if (*byte < 0x80)
      size++;
    else if (*byte >= 0xC0)
      size += *byte >= 0xF0 ? 2 * LONGEST_ESCAPE : LONGEST_ESCAPE;
  return size;
}
