/* The JSON writer. Its output depends on no locale. */
#include "private/json-private.h"

#define NUL_LEAD 0xC0
#define LONGEST_ESCAPE 6
#define BLOCK 4096

/* The letter after the backslash, or 0 for a byte that stands for itself. */
static const char escapes[256] = {
  [0x00 ... 0x07] = 'u', ['\b'] = 'b',  ['\t'] = 't',     ['\n'] = 'n',
  ['\v'] = 'u',          ['\f'] = 'f',  ['\r'] = 'r',     [0x0E ... 0x1F] = 'u',
  ['"'] = '"',           ['\\'] = '\\', [NUL_LEAD] = 'u',
};

/* Every byte of every result passes through here, some twice, so it writes straight into room
 * that it reserved a block at a time. */
void
hw_json_write_string (GString *output, const char *text, gsize length)
{
  const guchar *next = (const guchar *) text, *end = next + length;

  g_string_append_c (output, '"');
  while (next < end) {
    const guchar *block_end = next + MIN (end - next, BLOCK);
    gsize used = output->len, needed = used + LONGEST_ESCAPE * (gsize) (block_end - next);
    char *out;

    if (needed >= output->allocated_len)
      g_string_set_size (output, needed);
    for (out = output->str + used; next < block_end; next++) {
      char escape = escapes[*next];

      if (G_LIKELY (escape == 0)) {
        *out++ = (char) *next;
        continue;
      }
      *out++ = '\\';
      *out++ = escape;
      if (escape == 'u')
        out += g_snprintf (out, 5, "%04x", *next == NUL_LEAD ? 0 : *next);
      if (*next == NUL_LEAD)
        next++;
    }
    output->len = (gsize) (out - output->str);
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
