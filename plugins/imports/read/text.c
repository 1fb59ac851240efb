#include "text.h"

#include <errno.h>

#define BLOCK_BYTES ((gsize) 256 * 1024)
/* No character of one byte takes more in UTF-8. */
#define MAX_GROWTH 4
#define ENCODING_HINT                                                                              \
  "Name it with --encoding, such as windows-1250, windows-1251, macintosh, cp850, gbk or "         \
  "shift_jis, or save the file as UTF-8."

static const struct {
  const char *bytes;
  gsize length;
  const char *encoding;
} byte_order_marks[] = {
  { "\xEF\xBB\xBF", 3, "utf-8" },    { "\xFF\xFE\0\0", 4, "utf-32le" },
  { "\0\0\xFE\xFF", 4, "utf-32be" }, { "\xFF\xFE", 2, "utf-16le" },
  { "\xFE\xFF", 2, "utf-16be" },
};

static gboolean
set_encoding (Text *text, const char *encoding, GError **error)
{
  GIConv converter;

  text->decided = TRUE;
  hw_json_set_string (text->input->findings, "encoding", encoding);
  if (g_regex_match_simple ("^utf-?8(-sig)?$", encoding, G_REGEX_CASELESS, 0))
    return TRUE;
  converter = g_iconv_open ("UTF-8", encoding);
  if (converter == (GIConv) -1)
    return hw_fail_field (error, "CSV_ENCODING_UNSUPPORTED", "encoding", ENCODING_HINT,
                          "that encoding is not known");
  text->converter = converter;
  return TRUE;
}

/* Delimiters and line ends are ASCII, so UTF-16 has many NULs, and nearly all on one side. */
static const char *
recognize_utf16 (const GString *block)
{
  gsize length = MIN (block->len, 4096), nuls[2] = { 0, 0 };

  for (gsize i = 0; i < length; i++)
    nuls[i % 2] += block->str[i] == '\0';
  if (nuls[0] + nuls[1] <= length / 16)
    return NULL;
  return nuls[1] > 4 * nuls[0] + 1 ? "utf-16le" : nuls[0] > 4 * nuls[1] + 1 ? "utf-16be" : NULL;
}

static gboolean
read_beginning (Text *text, GError **error)
{
  GString *block = text->undecoded;
  const char *encoding = text->input->options->encoding;

  for (gsize i = 0; i < G_N_ELEMENTS (byte_order_marks); i++)
    if (block->len >= byte_order_marks[i].length
        && memcmp (block->str, byte_order_marks[i].bytes, byte_order_marks[i].length) == 0) {
      g_string_erase (block, 0, (gssize) byte_order_marks[i].length);
      return set_encoding (text, byte_order_marks[i].encoding, error);
    }
  if (encoding == NULL)
    encoding = recognize_utf16 (block);
  if (hw_json_get (text->input->findings, "encoding") == NULL)
    hw_json_set_string (text->input->findings, "encoding", "utf-8");
  if (encoding == NULL)
    return TRUE;
  return set_encoding (text, encoding, error);
}

static gboolean
is_ascii (const GString *block)
{
  guint64 seen = 0, word;
  gsize i = 0;

  for (; i + sizeof word <= block->len; i += sizeof word) {
    memcpy (&word, block->str + i, sizeof word);
    seen |= word;
  }
  for (; i < block->len; i++)
    seen |= (guchar) block->str[i];
  return (seen & G_GUINT64_CONSTANT (0x8080808080808080)) == 0;
}

/* In Western text an accented letter mostly stands among plain ones, and these bytes, which are
 * letters for Mac OS and DOS, never follow a small letter. */
static gboolean
could_be_western (const GString *block)
{
  static const char unlikely[] = "\x81\x82\x83\x87\x88\x89\x8A\x8C\x8D\x8E\x8F\x90\x98\x9D\x9F";
  const guchar *bytes = (const guchar *) block->str;
  gsize high = 0, crowded = 0;

  for (gsize i = 1; i < block->len; i++) {
    if (bytes[i] < 0x80)
      continue;
    if (g_ascii_islower (bytes[i - 1]) && strchr (unlikely, bytes[i]) != NULL)
      return FALSE;
    high++;
    crowded += i > 1 && bytes[i - 1] > 0xA0 && bytes[i - 2] > 0xA0 && bytes[i] != bytes[i - 1];
  }
  return crowded * 4 <= high;
}

/* ASCII reads the same either way, so the choice waits for the first block that holds more. */
static gboolean
choose_encoding (Text *text, GError **error)
{
  const GString *block = text->undecoded;
  const char *end = block->str + block->len;
  gsize valid = 0, invalid = 0;

  for (const char *byte = block->str; byte < end; byte++) {
    gunichar character = (guchar) *byte < 0x80 ? 0 : g_utf8_get_char_validated (byte, end - byte);

    if (character == (gunichar) -2 && !text->finished && end - byte < 4)
      break;
    if (character >= (gunichar) -2) {
      invalid++;
    } else if (character != 0) {
      valid++;
      byte = g_utf8_next_char (byte) - 1;
    }
  }
  if (valid >= invalid)
    return set_encoding (text, "utf-8", error);
  if (!could_be_western (block))
    return hw_fail_field (error, "CSV_ENCODING_UNSUPPORTED", "encoding", ENCODING_HINT,
                          "the file's encoding is neither UTF-8, UTF-16 nor Windows-1252");
  input_note (text->input, "The file is not UTF-8, and was read as Windows-1252; --encoding names "
                           "another encoding.");
  return set_encoding (text, "windows-1252", error);
}

static void
make_room (Text *text, gsize room)
{
  gsize kept = text->end - text->next;

  if (kept > 0)
    memmove (text->window, text->next, kept);
  if (text->window == NULL || kept + room + 1 > text->capacity) {
    text->capacity = kept + room + 1;
    text->window = g_realloc (text->window, text->capacity);
  }
  text->next = text->window;
  text->end = text->window + kept;
}

/* What cannot be decoded becomes a byte that UTF-8 forbids, and so a fault of its row. */
static void
decode (Text *text)
{
  char *from = text->undecoded->str;
  gsize left = text->undecoded->len, room = left * MAX_GROWTH;
  const char *encoding = hw_json_get_string (text->input->findings, "encoding");
  gsize unit = g_ascii_strncasecmp (encoding, "utf-16", 6) == 0 ? 2 : 1;

  make_room (text, room);
  if (text->converter == NULL) {
    text->end = mempcpy (text->end, from, left);
    left = 0;
  }
  while (left > 0 && g_iconv (text->converter, &from, &left, &text->end, &room) == (gsize) -1
         && room > 0 && (errno != EINVAL || text->finished)) {
    *text->end++ = '\xFF';
    room--;
    from += MIN (unit, left);
    left -= MIN (unit, left);
  }
  *text->end = '\0';
  g_string_erase (text->undecoded, 0, (gssize) (text->undecoded->len - left));
}

static gboolean
read_block (Text *text, GError **error)
{
  GString *block = text->undecoded;
  gsize kept = block->len;
  gssize count;

  g_string_set_size (block, kept + BLOCK_BYTES);
  count = bytes_read (text->bytes, block->str + kept, BLOCK_BYTES, error);
  if (count < 0)
    return FALSE;
  g_string_truncate (block, kept + count);
  text->finished = (gsize) count < BLOCK_BYTES;
  return TRUE;
}

static gboolean
decode_block (Text *text, GError **error)
{
  if (!text->decided && !is_ascii (text->undecoded) && !choose_encoding (text, error))
    return FALSE;
  decode (text);
  return TRUE;
}

gboolean
text_extend (Text *text, GError **error)
{
  if (!read_block (text, error))
    return FALSE;
  return decode_block (text, error);
}

Text *
text_open (Input *input, GError **error)
{
  g_autoptr (Text) text = g_new0 (Text, 1);

  text->input = input;
  text->undecoded = g_string_new (NULL);
  text->bytes = bytes_open (input, error);
  if (text->bytes == NULL)
    return NULL;
  if (!read_block (text, error))
    return NULL;
  if (!read_beginning (text, error))
    return NULL;
  if (!decode_block (text, error))
    return NULL;
  return g_steal_pointer (&text);
}

void
text_free (Text *text)
{
  if (text == NULL)
    return;
  if (text->converter != NULL)
    g_iconv_close (text->converter);
  bytes_free (text->bytes);
  g_string_free (text->undecoded, TRUE);
  g_free (text->window);
  g_free (text);
}
