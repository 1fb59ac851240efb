#include "delimited.h"
#include "dialect.h"

typedef struct {
  Reader reader;
  Text *text;
  Dialect dialect;
  guint64 line;
  gboolean lost; /* nobody can tell where the next record begins */
} Delimited;

static gboolean
read_next (Reader *reader, Record *record, GError **error)
{
  Delimited *self = (Delimited *) reader;
  Text *text = self->text;
  Split split;

  *record = (Record){ .cells = reader->cells, .line = self->line };
  for (;;) {
    /* DOS ended a file with Ctrl-Z. */
    if (self->lost || (text->finished && text->next + (*text->next == '\x1A') == text->end))
      return FALSE;
    if (split_record (&self->dialect, text->next, text->end, text->finished, record, &split))
      break;
    if ((gsize) (text->end - text->next) > MAX_ROW_BYTES) {
      *record = (Record){ .cells = reader->cells, .line = self->line };
      record_set_fault (record, -1, FAULT_TOO_LONG ", or a quote in it is not closed");
      self->lost = TRUE;
      return TRUE;
    }
    if (!text_extend (text, error))
      return FALSE;
  }
  split_finish (&self->dialect, record);
  text->next = split.next;
  self->line += split.lines;
  return TRUE;
}

static void
free_reader (Reader *reader)
{
  text_free (((Delimited *) reader)->text);
  g_free (reader);
}

/* A first line `sep=;` tells Excel the delimiter. Returns it, or NUL. */
static char
take_delimiter_line (Delimited *self)
{
  char *line = self->text->next, *hint = line + (*line == '"');
  char *end = line + strcspn (line, "\r\n");

  if (g_ascii_strncasecmp (hint, "sep=", 4) != 0 || hint + 5 + (hint - line) != end
      || (hint[4] != '\t' && !g_ascii_ispunct (hint[4])))
    return '\0';
  self->text->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
  self->line++;
  return hint[4];
}

Reader *
delimited_open (Input *input, Text *text)
{
  Delimited *self = g_new0 (Delimited, 1);
  Options options = *input->options;
  char declared;

  self->reader.next = read_next;
  self->reader.free = free_reader;
  self->reader.counted = TRUE;
  self->text = text;
  self->line = 1;
  declared = take_delimiter_line (self);
  if (declared != '\0' && options.delimiter == '\0')
    options.delimiter = declared;
  dialect_detect (&self->dialect, &options, text);
  self->reader.delimiter = self->dialect.delimiter;
  if (self->dialect.delimiter != '\0')
    hw_json_set_string (input->findings, "delimiter", (char[]){ self->dialect.delimiter, '\0' });
  return &self->reader;
}
