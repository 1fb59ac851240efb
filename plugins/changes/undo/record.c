/* A record is one line of JSON that describes the entries, followed by the text of each. */
#include "record.h"
#include "../base/image.h"

#define CODE_NOT_UNDOABLE "CHANGE_NOT_UNDOABLE"
#define BY_HAND_HINT "Nothing has changed. Mend the rows with a new change."

static const char *
take_image (GStringChunk *strings, const char **text)
{
  const char *start = *text;

  *text = image_skip (start);
  return g_string_chunk_insert_len (strings, start, *text - start);
}

GArray *
record_entry_get_rows (Session *session, RecordEntry *entry)
{
  GStringChunk *strings;

  if (entry->rows != NULL)
    return entry->rows;
  strings = session_own (session, g_string_chunk_new (65536), (GDestroyNotify) g_string_chunk_free);
  entry->rows = session_own (session, g_array_new (FALSE, FALSE, sizeof (RecordRow)),
                             (GDestroyNotify) g_array_unref);
  for (const char *text = entry->text; *text != '\0';) {
    RecordRow row;

    row.fingerprint = g_ascii_strtoll (text, (char **) &text, 10);
    row.key = take_image (strings, &text);
    row.before = take_image (strings, &text);
    g_array_append_val (entry->rows, row);
  }
  return entry->rows;
}

const char *
record_find_excess (Session *session, gint64 rows, gint64 bytes)
{
  const Settings *settings = session->settings;
  g_autofree char *size = hw_format_count (settings->undo_bytes, "byte", "bytes");

  if (rows > settings->undo_rows)
    return session_format (session, "the change is of more than %s",
                           session_count_rows (session, settings->undo_rows));
  if (bytes > settings->undo_bytes)
    return session_format (session, "the old rows take more than %s", size);
  return NULL;
}

static void
write_columns (HwJson *object, const char *name, const GPtrArray *columns)
{
  HwJson *array = hw_json_set_array (object, name);

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];
    HwJson *item = hw_json_append (array, hw_json_new_object ());

    hw_json_set_integer (item, "number", column->number);
    hw_json_set_string (item, "name", column->name);
    hw_json_set_string (item, "type", column->type);
  }
}

static void
write_computed (HwJson *object, const Relation *relation)
{
  HwJson *numbers = hw_json_set_array (object, "computed");

  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    if (column->computed)
      hw_json_append (numbers, hw_json_new_integer (column->number));
  }
}

static void
write_rows (const RecordEntry *entry, GString *output)
{
  if (entry->rows == NULL) {
    g_string_append (output, entry->text);
    return;
  }
  for (guint i = 0; i < entry->rows->len; i++) {
    const RecordRow *row = &g_array_index (entry->rows, RecordRow, i);

    g_string_append (output, HW_DIGITS (row->fingerprint));
    g_string_append (output, row->key);
    g_string_append (output, row->before);
  }
}

const char *
record_write (Session *session, const GPtrArray *entries)
{
  g_autoptr (HwJson) header = hw_json_new_object ();
  HwJson *items = hw_json_set_array (header, "entries");
  g_autofree char *line = NULL;
  GString *output = g_string_new ("\n");

  hw_json_set_copy (header, "settings", session->text_settings);
  for (guint i = 0; i < entries->len; i++) {
    const RecordEntry *entry = entries->pdata[i];
    HwJson *item = hw_json_append (items, hw_json_new_object ());
    gsize start = output->len;

    write_rows (entry, output);
    hw_json_set_integer (item, "bytes", (gint64) (output->len - start));
    hw_json_set_integer (item, "step", entry->step);
    hw_json_set_integer (item, "action", entry->action);
    hw_json_set_boolean (item, "cascaded", entry->cascaded);
    hw_json_set_integer (item, "oid", entry->relation->oid);
    hw_json_set_string (item, "table", entry->relation->sql);
    write_columns (item, "fingerprinted", entry->fingerprinted);
    write_columns (item, "key", entry->key);
    write_columns (item, "restored", entry->restored);
    write_columns (item, "assigned", entry->assigned);
    write_computed (item, entry->relation);
  }
  line = hw_json_to_string (header, HW_JSON_COMPACT);
  g_string_prepend (output, line);
  return session_own (session, g_string_free (output, FALSE), g_free);
}

static gboolean
refuse_column (const Relation *relation, const char *name, const char *fate, GError **error)
{
  hw_fail (error, CODE_NOT_UNDOABLE, BY_HAND_HINT, "column \"%s\" of %s %s since the change", name,
           relation->sql, fate);
  hw_error_set_variant (error, "column_changed");
  return FALSE;
}

/* Their values were not kept, since they would have been computed again. */
static gboolean
check_computed (const Relation *relation, const HwJson *numbers, GError **error)
{
  for (guint i = 0; i < hw_json_length (numbers); i++) {
    const Column *column =
        relation_find_number (relation, hw_json_as_integer (hw_json_at (numbers, i), 0));

    if (column != NULL && !column->computed)
      return refuse_column (relation, column->name, "has ceased to be generated", error);
  }
  return TRUE;
}

/* By their numbers, so that a new name does no harm. */
static const GPtrArray *
read_columns (Session *session, const Relation *relation, const HwJson *items, GError **error)
{
  GPtrArray *columns = session_new_list (session);

  for (guint i = 0; i < hw_json_length (items); i++) {
    const HwJson *item = hw_json_at (items, i);
    const Column *column = relation_find_number (relation, hw_json_get_integer (item, "number"));
    const char *fate = column == NULL ? "has been dropped"
                       : !hw_json_has_string (item, "type", column->type)
                           ? "has been given another type"
                       : !column->readable ? "has been hidden from the project's role"
                                           : NULL;

    if (fate != NULL) {
      refuse_column (relation, hw_json_get_string (item, "name"), fate, error);
      return NULL;
    }
    g_ptr_array_add (columns, (gpointer) column);
  }
  return columns;
}

static gboolean
read_entry (Session *session, const HwJson *item, RecordEntry *entry, GError **error)
{
  entry->step = (guint) hw_json_get_integer (item, "step");
  entry->action = (HwWriteEvents) hw_json_get_integer (item, "action");
  entry->cascaded = hw_json_get_boolean (item, "cascaded");
  if (!relation_find (session, hw_json_get_integer (item, "oid"), &entry->relation, error))
    return FALSE;
  if (entry->relation == NULL) {
    hw_fail (error, CODE_NOT_UNDOABLE, BY_HAND_HINT,
             "the table %s has been dropped or replaced since the change, or privileges or masks "
             "now hide it",
             hw_json_get_string (item, "table"));
    hw_error_set_variant (error, "table_changed");
    return FALSE;
  }
  if (!check_computed (entry->relation, hw_json_get (item, "computed"), error))
    return FALSE;
  entry->fingerprinted =
      read_columns (session, entry->relation, hw_json_get (item, "fingerprinted"), error);
  if (entry->fingerprinted == NULL)
    return FALSE;
  entry->key = read_columns (session, entry->relation, hw_json_get (item, "key"), error);
  if (entry->key == NULL)
    return FALSE;
  entry->assigned = read_columns (session, entry->relation, hw_json_get (item, "assigned"), error);
  if (entry->assigned == NULL)
    return FALSE;
  entry->restored = read_columns (session, entry->relation, hw_json_get (item, "restored"), error);
  return entry->restored != NULL;
}

GPtrArray *
record_read (Session *session, const char *text, GError **error)
{
  gsize length = strcspn (text, "\n");
  const HwJson *header = session_own_json (session, hw_json_parse (text, (gssize) length, error));
  const HwJson *items = hw_json_get (header, "entries");
  GPtrArray *entries = session_new_list (session);

  if (header == NULL || !session_adopt_settings (session, hw_json_get (header, "settings"), error))
    return NULL;
  text += length + 1;
  for (guint i = 0; i < hw_json_length (items); i++) {
    RecordEntry *entry = session_new (session, RecordEntry, 1);

    if (!read_entry (session, hw_json_at (items, i), entry, error))
      return NULL;
    length = (gsize) hw_json_get_integer (hw_json_at (items, i), "bytes");
    entry->text = session_own (session, g_strndup (text, length), g_free);
    text += length;
    g_ptr_array_add (entries, entry);
  }
  return entries;
}

void
record_apply_aliases (Session *session, const GPtrArray *entries, const char *aliases)
{
  g_auto (GStrv) words = g_strsplit (aliases, " ", -1);
  g_autoptr (GHashTable) successors = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; words[i] != NULL && words[i + 1] != NULL; i += 2)
    g_hash_table_insert (successors, words[i], words[i + 1]);
  for (guint i = 0; i < entries->len; i++) {
    GArray *rows = record_entry_get_rows (session, entries->pdata[i]);

    for (guint j = 0; j < rows->len; j++) {
      RecordRow *row = &g_array_index (rows, RecordRow, j);
      const char *successor = g_hash_table_lookup (successors, HW_DIGITS (row->fingerprint));

      if (successor != NULL)
        row->fingerprint = g_ascii_strtoll (successor, NULL, 10);
    }
  }
}
