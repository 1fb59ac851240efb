#include "json-lines.h"

typedef struct {
  Reader reader;
  Text *text;
  guint64 line;
  gboolean by_line;  /* otherwise an object may span lines, and ends where its braces do */
  gboolean in_array; /* its closing bracket is still to come */
  gboolean lost;
  GHashTable *places; /* a key to its cell's number, from 1 */
  HwJson *object;
  GPtrArray *nested;
} JsonLines;

static gboolean
ends_line (const char *byte)
{
  return byte[0] == '\n' || (byte[0] == '\r' && byte[1] != '\n');
}

/* Stops before the last byte of an unfinished window, which may be half a line end. */
static void
skip_between (JsonLines *self)
{
  Text *text = self->text;

  for (; text->next < text->end - !text->finished; text->next++) {
    if (self->in_array && *text->next == ']')
      self->in_array = FALSE;
    else if (!g_ascii_isspace (*text->next) && (self->by_line || *text->next != ','))
      return;
    self->line += ends_line (text->next);
  }
}

/* Returns the end of the value at the start of the window, or the window's end. */
static char *
find_end (const JsonLines *self)
{
  char *byte = self->text->next;
  gboolean in_string = FALSE;
  int depth = 0;

  for (; byte < self->text->end; byte++)
    if ((*byte == '\n' || *byte == '\r') && (self->by_line || depth == 0))
      break;
    else if (self->by_line)
      byte += strcspn (byte + 1, "\r\n");
    else if (in_string && *byte == '\\' && byte + 1 < self->text->end)
      byte++;
    else if (*byte == '"')
      in_string = !in_string;
    else if (!in_string && (*byte == '{' || *byte == '['))
      depth++;
    else if (!in_string && (*byte == '}' || *byte == ']') && --depth <= 0)
      return byte + 1;
  return byte;
}

static Cell
make_cell (JsonLines *self, const HwJson *value)
{
  const char *text = NULL;
  CellKind kind = CELL_BARE;

  switch (hw_json_kind (value)) {
  case HW_JSON_NULL:
    return empty_cell;
  case HW_JSON_BOOLEAN:
    text = hw_json_as_boolean (value) ? "true" : "false";
    break;
  case HW_JSON_NUMBER:
    text = hw_json_as_digits (value);
    kind = CELL_NUMBER;
    break;
  case HW_JSON_STRING:
    text = hw_json_as_string (value);
    kind = CELL_STRING;
    break;
  default:
    g_ptr_array_add (self->nested, hw_json_to_string (value, HW_JSON_COMPACT));
    text = self->nested->pdata[self->nested->len - 1];
    kind = CELL_JSON;
  }
  return (Cell){ (char *) text, (guint32) strlen (text), kind,
                 kind == CELL_BARE || kind == CELL_NUMBER };
}

static void
fill_record (JsonLines *self, Record *record)
{
  GPtrArray *keys = self->reader.keys;

  for (guint i = 0; i < keys->len; i++)
    record->cells[i] = empty_cell;
  for (guint i = 0; i < hw_json_length (self->object); i++) {
    const char *key = hw_json_key_at (self->object, i);
    guint place = GPOINTER_TO_UINT (g_hash_table_lookup (self->places, key));

    if (place == 0 && (keys->len == MAX_COLUMNS || strlen (key) > 1000)) {
      record_set_fault (record, -1, "the objects have more than 1600 keys, or a very long one");
      break;
    }
    if (place == 0) {
      g_ptr_array_add (keys, g_strdup (key));
      place = keys->len;
      g_hash_table_insert (self->places, keys->pdata[place - 1], GUINT_TO_POINTER (place));
    }
    record->cells[place - 1] = make_cell (self, hw_json_at (self->object, i));
  }
  record->count = keys->len;
}

static gboolean
stop_at_fault (JsonLines *self, Record *record, const char *fault)
{
  record_set_fault (record, -1, fault);
  self->lost = TRUE;
  return TRUE;
}

static gboolean
read_next (Reader *reader, Record *record, GError **error)
{
  JsonLines *self = (JsonLines *) reader;
  Text *text = self->text;
  char *end;

  g_clear_pointer (&self->object, hw_json_free);
  g_ptr_array_set_size (self->nested, 0);
  for (;;) {
    skip_between (self);
    *record = (Record){ .cells = reader->cells, .line = self->line };
    if (self->lost)
      return FALSE;
    if (text->finished && text->next == text->end) {
      if (self->in_array)
        return stop_at_fault (self, record, "the array is cut short");
      return FALSE;
    }
    end = find_end (self);
    if (end + 1 < text->end || text->finished)
      break;
    if ((gsize) (text->end - text->next) > MAX_ROW_BYTES)
      return stop_at_fault (self, record, FAULT_TOO_LONG);
    if (!text_extend (text, error))
      return FALSE;
  }

  /* A comma after each line is what is left of an array. */
  self->object = hw_json_parse (text->next, end - text->next - (end[-1] == ','), NULL);
  if (hw_json_kind (self->object) == HW_JSON_OBJECT)
    fill_record (self, record);
  else
    record_set_fault (record, -1,
                      self->object != NULL ? "the row is not a JSON object"
                                           : "the row is not valid JSON, or repeats a key");
  for (; !self->by_line && text->next < end; text->next++)
    self->line += ends_line (text->next);
  text->next = end;
  return TRUE;
}

static void
free_reader (Reader *reader)
{
  JsonLines *self = (JsonLines *) reader;

  text_free (self->text);
  hw_json_free (self->object);
  g_hash_table_unref (self->places);
  g_ptr_array_unref (self->nested);
  g_ptr_array_unref (reader->keys);
  g_free (self);
}

Reader *
json_lines_open (Text *text)
{
  JsonLines *self = g_new0 (JsonLines, 1);
  const char *after;

  self->reader.next = read_next;
  self->reader.free = free_reader;
  self->reader.keys = g_ptr_array_new_with_free_func (g_free);
  self->text = text;
  self->line = 1;
  self->places = g_hash_table_new (g_str_hash, g_str_equal);
  self->nested = g_ptr_array_new_with_free_func (g_free);

  skip_between (self);
  self->in_array = *text->next == '[';
  after = text->next + (*text->next == '{');
  after += strspn (after, " \t");
  self->by_line = !self->in_array && *after != '\r' && *after != '\n';
  text->next += self->in_array;
  return &self->reader;
}
