/* Tells the formats apart. */
#include "reader.h"
#include "delimited.h"
#include "json-lines.h"
#include "sheet.h"

#define SAVE_AS "Save it as CSV, JSON Lines or .xlsx."
#define UNPACK "Unpack it, or compress it with gzip instead."

const Cell empty_cell = { (char *) "", 0, CELL_BARE, TRUE };

static const struct {
  const char *magic, *what, *hint;
} foreign_formats[] = {
  { "\xD0\xCF\x11\xE0", "an old .xls workbook, or one with a password",
    "Save it as .xlsx without a password, or as CSV." },
  { "%PDF-", "a PDF document", SAVE_AS },
  { "PAR1\x15", "in Parquet format", SAVE_AS },
  { "SQLite format 3", "an SQLite database", SAVE_AS },
  { "\x89PNG", "an image", SAVE_AS },
  { "\xFF\xD8\xFF", "an image", SAVE_AS },
  { "BZh91AY", "compressed with bzip2", UNPACK },
  { "\xFD"
    "7zXZ",
    "compressed with xz", UNPACK },
  { "\x28\xB5\x2F\xFD", "compressed with zstd", UNPACK },
  { "7z\xBC\xAF", "a 7-Zip archive", UNPACK },
};

static const char *const markup[] = { "<?xml", "<!doctype", "<html", "<table", "{\\rtf" };

static const char *
skip_space (const char *text)
{
  return text + strspn (text, " \t\r\n");
}

static gboolean
is_json (const char *filename, const char *text)
{
  if (g_regex_match_simple ("\\.(jsonl?|ndjson)(\\.gz)?$", filename, G_REGEX_CASELESS, 0))
    return TRUE;
  if (*text == '[')
    text = skip_space (text + 1);
  return *text == '{' && *skip_space (text + 1) == '"';
}

/* Some programs export a web page and call it a spreadsheet. */
static gboolean
check_is_table (const Text *text, GError **error)
{
  const char *start = skip_space (text->next);

  for (gsize i = 0; i < G_N_ELEMENTS (markup); i++)
    if (g_ascii_strncasecmp (start, markup[i], strlen (markup[i])) == 0)
      return hw_fail (error, CODE_FILE_INVALID,
                      "Open it in a spreadsheet, and save it as CSV or .xlsx.",
                      "the file is HTML, XML or rich text, whatever its name says");
  /* Text has no NUL on its first line, and a tar archive has. */
  if (text->next + strcspn (text->next, "\r\n") < text->end
      && text->next[strcspn (text->next, "\r\n")] == '\0')
    return hw_fail (error, CODE_FILE_INVALID, SAVE_AS, "the file is not text");
  return TRUE;
}

static Reader *
open_text (Input *input, GError **error)
{
  const char *format = input->options->format;
  g_autoptr (Text) text = text_open (input, error);

  if (text == NULL)
    return NULL;
  if (format != NULL ? strcmp (format, "jsonl") == 0
                     : is_json (input->options->filename, skip_space (text->next))) {
    hw_json_set_string (input->findings, "format", "jsonl");
    return json_lines_open (g_steal_pointer (&text));
  }
  if (format == NULL && !check_is_table (text, error))
    return NULL;
  hw_json_set_string (input->findings, "format", "csv");
  return delimited_open (input, g_steal_pointer (&text));
}

Reader *
reader_open (Input *input, GError **error)
{
  char start[16] = "";

  if (input_read (input, 0, start, sizeof start - 1, error) < 0)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (foreign_formats); i++)
    if (g_str_has_prefix (start, foreign_formats[i].magic)) {
      hw_fail (error, CODE_FILE_INVALID, foreign_formats[i].hint, "the file is %s",
               foreign_formats[i].what);
      return NULL;
    }
  if (!g_str_has_prefix (start, "PK\3\4") && g_strcmp0 (input->options->format, "xlsx") != 0)
    return open_text (input, error);
  hw_json_set_string (input->findings, "format", "xlsx");
  return sheet_open (input, error);
}

void
reader_free (Reader *reader)
{
  if (reader != NULL)
    reader->free (reader);
}

void
record_set_fault (Record *record, int cell, const char *fault)
{
  if (record->fault == NULL) {
    record->fault = fault;
    record->fault_cell = cell;
  }
}

Record *
record_copy (const Record *record)
{
  gsize size = sizeof (Record) + record->count * sizeof (Cell);
  gsize text_offset = size;
  Record *copy;
  char *text;

  for (guint i = 0; i < record->count; i++)
    size += record->cells[i].length + 1;
  copy = g_malloc (size);
  *copy = *record;
  copy->cells = (Cell *) (copy + 1);
  text = (char *) copy + text_offset;
  for (guint i = 0; i < record->count; i++) {
    copy->cells[i] = record->cells[i];
    copy->cells[i].text = text;
    text = mempcpy (text, record->cells[i].text, record->cells[i].length + 1);
  }
  return copy;
}
